"""The catalogue of answers: tests/answers/ID/wrong.toml, and right_*.py beside it.

A right answer holds only its writer's own code: imports, helpers, and the functions that fill the
blanks. The rest of its module is the blank starter.

A wrong answer is the solution with a mistake put in: `replace` lists [old, new] pairs, and `append`
adds definitions that override the solution's. `clause` is the failure that must be shown first.
"""

import tomllib
from pathlib import Path
from typing import Any

from callcheck.cells.source import Source
from callcheck.course import Lesson

FOLDER = Path(__file__).parent


def right_answers(lesson: Lesson) -> dict[str, str]:
    """The source of each one's whole module, by its file's stem."""
    paths = sorted((FOLDER / lesson.id).glob("right_*.py"))
    return {path.stem: on_the_starter(lesson, path.read_text("utf-8")) for path in paths}


def on_the_starter(lesson: Lesson, answer: str) -> str:
    module, own = Source(lesson.blank_starter.read_text("utf-8")), Source(answer)
    for name in lesson.recipe.blanks:
        module = module.without(name, [])
    top, own_top = module.end_of_imports(first=False), own.end_of_imports(first=False)
    imports = [piece.text for piece in own.pieces if piece.imports and piece.end <= own_top]
    return "\n".join([*module.lines[:top], *imports, *module.lines[top:], *own.lines[own_top:]])


def wrong_answers(lesson: Lesson) -> dict[str, Any]:
    return tomllib.loads((FOLDER / lesson.id / "wrong.toml").read_text("utf-8"))


def source_of(lesson: Lesson, mistake: dict[str, Any]) -> str:
    source = lesson.solution.read_text("utf-8")
    for old, new in mistake.get("replace", []):
        assert source.count(old) == 1, f"the solution must hold {old!r} exactly once"
        source = source.replace(old, new)
    return f"{source}\n\n{mistake.get('append', '')}"

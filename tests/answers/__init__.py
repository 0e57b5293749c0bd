"""The catalogue of answers: tests/answers/ID/wrong.toml, and right_*.py beside it.

A wrong answer is the solution with a mistake put in: `replace` lists [old, new] pairs, and `append`
adds definitions that override the solution's. `clause` is the failure that must be shown first.
"""

import tomllib
from pathlib import Path
from typing import Any

from callcheck.course import Lesson

FOLDER = Path(__file__).parent


def right_answers(lesson: Lesson) -> list[Path]:
    return sorted((FOLDER / lesson.id).glob("right_*.py"))


def wrong_answers(lesson: Lesson) -> dict[str, Any]:
    return tomllib.loads((FOLDER / lesson.id / "wrong.toml").read_text("utf-8"))


def source_of(lesson: Lesson, mistake: dict[str, Any]) -> str:
    source = lesson.solution.read_text("utf-8")
    for old, new in mistake.get("replace", []):
        assert source.count(old) == 1, f"the solution must hold {old!r} exactly once"
        source = source.replace(old, new)
    return f"{source}\n\n{mistake.get('append', '')}"

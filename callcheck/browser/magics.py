"""What stands in for a terminal, and for a cell that needs one."""

import json
from functools import partial
from typing import Any

from IPython.display import publish_display_data

from callcheck import ROOT, CallcheckError
from callcheck.course import Lesson, find
from callcheck.files import back_up, write_atomically
from callcheck.words import say

# The kit is imported late, since `kit` has yet to choose its language.


def add_magics(shell: Any) -> None:
    for magic in (reveal, start_again, student_id, recorded):
        shell.register_magic_function(partial(magic, shell), "line", magic.__name__)
    shell.system = lambda command: print(say("browser.no_terminal", command=command))


def session_of(shell: Any) -> Any:
    if not isinstance(getattr(shell.user_ns.get("lesson"), "lesson", None), Lesson):
        raise CallcheckError(say("browser.no_lesson"))
    return shell.user_ns["lesson"]


def named(session: Any, typed: str) -> Lesson:
    """The page's own lesson, unless an id is given, such as its review's."""
    return find(typed) if typed.strip() else session.lesson


def reveal(shell: Any, typed: str) -> object:
    from callcheck.grading.loader import read_source, short_path
    from callcheck.notebook import card, code_block, columns, note

    session = session_of(shell)
    session.progress.note_reveal(lesson := named(session, typed))
    paths = (lesson.starter, lesson.solution)
    both = (card(short_path(path), code_block(read_source(path))) for path in paths)
    return note(say("cli.revealed")) + columns(*both)


def start_again(shell: Any, typed: str) -> None:
    session = session_of(shell)
    for path, blank in named(session, typed).blanks.items():
        backup = back_up(path, ROOT)
        write_atomically(path, blank.read_bytes())
        print(say("browser.started_again", file=path.name, backup=backup.name))
    session.changed()


def student_id(shell: Any, typed: str) -> None:
    """With nothing typed, it only shows the id."""
    progress = session_of(shell).progress
    if typed.strip():
        progress.set_id(typed)
    print(
        say("browser.with_id" if progress.learner_id else "browser.no_id", id=progress.learner_id)
    )


def recorded_instead(shell: Any, lines: list[str]) -> list[str]:
    """A cell that the lesson says a browser can't run becomes `%recorded`, with its text."""
    lesson, text = getattr(shell.user_ns.get("lesson"), "lesson", None), "".join(lines)
    marks = lesson.local_cells if isinstance(lesson, Lesson) else []
    if not text.startswith("%") and any(words in text for words in marks):
        return [f"get_ipython().run_line_magic('recorded', {text.encode().hex()!r})\n"]
    return lines


def recorded(shell: Any, hexed: str) -> None:
    """What the cell gave when the notebook was saved. An edited cell has no such result."""
    from callcheck.notebook import card, prose

    lesson, text = session_of(shell).lesson, bytes.fromhex(hexed).decode().strip()
    cells = json.loads(lesson.notebook.read_bytes())["cells"]
    cell = next((each for each in cells if "".join(each["source"]).strip() == text), None)
    said = say("browser.recorded" if cell else "browser.local_only", id=lesson.id)
    bundles = [card("", prose(said), tone="info")._repr_mimebundle_()]
    for output in cell["outputs"] if cell else []:
        data = output.get("data") or {"text/plain": output["text"]}
        bundles.append({kind: "".join(value) for kind, value in data.items()})
    for bundle in bundles:
        publish_display_data(bundle)  # type: ignore[no-untyped-call]

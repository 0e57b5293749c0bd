"""One lesson: its words, and where its files are."""

import re
import tomllib
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from callcheck import ROOT, CallcheckError
from callcheck.course.contract import Contract
from callcheck.files import decode
from callcheck.words import say


@dataclass(frozen=True)
class Hint:
    clauses: list[str]
    steps: list[str]  # a question, then the idea, then the shape of the code


@dataclass(frozen=True)
class Question:
    ask: str
    worked: str


@dataclass(frozen=True)
class Lesson:
    id: str
    name: str
    title: str
    contract: Contract
    hints: list[Hint]
    questions: list[Question]
    expected: dict[str, str]  # what its tests say they expected
    widget: dict[str, str]  # its widget's labels
    together: bool  # graded with the learner's own earlier modules, not the solution's

    @property
    def number(self) -> int:
        return int(self.id[1:])

    @property
    def module(self) -> str:
        return f"{self.id}_{self.name}"

    @property
    def folder(self) -> Path:
        return ROOT / "lessons" / "tasks" / self.id

    @property
    def notebook(self) -> Path:
        return ROOT / "lessons" / f"{self.id[1:]}_{self.name}.ipynb"

    @property
    def blank_starter(self) -> Path:
        return self.folder / "starter.py"

    @property
    def starter(self) -> Path:
        return ROOT / "starter" / f"{self.module}.py"

    @property
    def solution(self) -> Path:
        return ROOT / "solution" / f"{self.module}.py"

    @property
    def tests(self) -> list[Path]:
        return [ROOT / "tests" / kind / f"test_{self.id}.py" for kind in ("lessons", "hidden")]


def read(folder: Path) -> Lesson:
    try:
        data = tomllib.loads(decode((folder / "lesson.toml").read_bytes()))
        return Lesson(
            id=folder.name,
            name=data["name"],
            title=data["title"],
            contract=Contract(decode((folder / "TASK.md").read_bytes())),
            hints=[Hint(**hint) for hint in data["hints"]],
            questions=[Question(**question) for question in data["questions"]],
            expected=data.get("expected", {}),
            widget=data.get("widget", {}),
            together=data.get("together", False),
        )
    except (OSError, ValueError, KeyError, TypeError) as error:
        cause = f"{type(error).__name__}: {error}"
        raise CallcheckError(say("course.damaged", id=folder.name, cause=cause)) from None


def lessons() -> list[Lesson]:
    found = [read(path.parent) for path in sorted(ROOT.glob("lessons/tasks/l[0-9][0-9]/TASK.md"))]
    if not found:
        raise CallcheckError(say("course.empty"))
    return found


def find(typed: str) -> Lesson:
    """`l03`, `3`, `03` and `L03` are one lesson, and so is the name of its module."""
    known = lessons()
    text = Path(unicodedata.normalize("NFKC", typed).strip().lower()).stem
    match = re.fullmatch(r"l?(\d{1,3})(_\w+)?", text) if not re.search(r"\.\d", typed) else None
    for lesson in known:
        if match and int(match[1]) == lesson.number:
            return lesson
    raise CallcheckError(say("course.unknown", typed=typed, first=known[0].id, last=known[-1].id))

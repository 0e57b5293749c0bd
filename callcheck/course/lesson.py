"""One lesson: its words, and where its files are."""

import json
import re
import tomllib
import unicodedata
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

from callcheck import ROOT, CallcheckError
from callcheck.course.contract import Contract
from callcheck.files import decode, digest_of, write_atomically
from callcheck.words import say, spoken

# The keys of lesson.toml that a translation holds.
WORDS = (
    *("title", "part", "writes", "asks", "steps", "guesses"),
    *("hints", "questions", "expected", "widget"),
)


@dataclass(frozen=True)
class Step:
    title: str
    name: str  # what follows `%%exercise`: its function, and a number if it grows an earlier step's
    clauses: list[str]
    text: str  # its teaching, for those who aren't in the notebook

    @property
    def function(self) -> str:
        return self.name.split()[0]


@dataclass(frozen=True)
class Guess:
    ask: str
    answer: str  # the prose that gives the outcome away
    choices: list[str] = field(default_factory=list)  # with none, the learner types a few words
    right: int | None = None  # the place of the right choice
    raises: bool = False  # the outcome is an error; said here, since in the cell it would be a clue


@dataclass(frozen=True)
class Hint:
    clauses: list[str]
    steps: list[str]  # a question, then the idea, then the shape of the code


@dataclass(frozen=True)
class Question:
    ask: str
    worked: str


@dataclass(frozen=True)
class Allowance:
    """What one check may use."""

    test_seconds: float
    check_seconds: float
    memory_mb: int


@dataclass(frozen=True)
class Recipe:
    """How the blank starter is made from the solution."""

    blanks: dict[str, str]  # for each function that the learner writes, the comment on its blank
    withheld: list[str] = field(default_factory=list)  # imports and constants that it leaves out
    note: str = ""  # the end of its docstring


@dataclass(frozen=True)
class Lesson:
    id: str
    name: str
    title: str
    part: str  # the part of the course that it opens, if any
    writes: str  # what the learner writes
    asks: str  # the question that it answers
    contract: Contract
    steps: list[Step]
    guesses: dict[str, Guess]
    hints: list[Hint]
    questions: list[Question]
    expected: dict[str, str]  # what its tests say they expected
    widget: dict[str, str]  # its widget's labels
    together: bool  # graded with the learner's own earlier modules, not the solution's
    language: str  # of its words
    requires: list[str]  # the functions and classes that a module must have; frozen once released
    builds_on: list[str]  # the ids of the earlier lessons that its solution imports
    packages: list[str]  # what its solution imports, beyond the standard library
    limits: Allowance
    editable: list[str]  # files in its folder that the learner may change
    recipe: Recipe
    local_cells: list[str]  # words that mark its notebook's cells that a browser can't run
    training: str  # the module to which --train hands over, if this lesson has one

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
        return edition(self.language) / f"{self.id[1:]}_{self.name}.ipynb"

    @property
    def task(self) -> Path:
        return edition(self.language) / "tasks" / self.id / "TASK.md"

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
    def given_modules(self) -> list[Path]:
        """Those that its starter imports from, and that are no lesson's."""
        names = re.findall(r"(?m)^from \.(\w+) import", self.blank_starter.read_text("utf-8"))
        return [self.solution.with_stem(x) for x in names if not is_lesson_module(f"{x}.py")]

    @property
    def examples(self) -> Path:
        return ROOT / "tests" / "lessons" / f"test_{self.id}.py"

    @property
    def tests(self) -> list[Path]:
        return [self.examples, ROOT / "tests" / "hidden" / self.examples.name]

    def steps_of(self, function: str) -> list[Step]:
        """More than one, if later steps grow it."""
        return [step for step in self.steps if step.function == function]

    def clauses_through(self, step: Step) -> list[str]:
        """The step's clauses, after those that its function has had to keep in earlier steps."""
        steps = self.steps_of(step.function)
        return [clause for each in steps[: steps.index(step) + 1] for clause in each.clauses]


def is_lesson_module(name: str) -> bool:
    """Any other module in solution/ is given whole, and shared by the lessons."""
    return bool(re.match(r"l\d\d_", name))


def edition(language: str) -> Path:
    """The folder of one language's notebooks. Its tasks/ holds that language's lesson words."""
    return ROOT / "lessons" if language == "en" else ROOT / "lessons" / language


def start_page(language: str) -> Path:
    return edition(language) / "00_start.ipynb"


@lru_cache(maxsize=64)
def parsed(toml: bytes, folder: Path) -> dict[str, Any]:
    """Kept by content, so that an edit is still seen. JSON reads fifty times as fast as TOML."""
    kept, digest = folder / "__pycache__" / "lesson.json", digest_of(toml)
    with suppress(OSError, ValueError, KeyError, TypeError):
        return dict(json.loads(kept.read_bytes())[digest])
    data = tomllib.loads(decode(toml))
    with suppress(OSError):
        write_atomically(kept, json.dumps({digest: data}).encode(), durable=False)
    return data


def right_choice(english: dict[str, Any]) -> dict[str, int]:
    """The English names it by its words. A translation has its choices in the same order."""
    return {"right": english["choices"].index(english["right"])} if "choices" in english else {}


def read(folder: Path, language: str) -> Lesson:
    """A lesson that has no translation yet is read in English."""
    words = edition(language) / "tasks" / folder.name
    if not words.is_dir():
        words, language = folder, "en"
    try:
        own, translated = (parsed((x / "lesson.toml").read_bytes(), x) for x in (folder, words))
        data = own | {key: translated[key] for key in WORDS if key in translated}
        return Lesson(
            id=folder.name,
            name=data["name"],
            title=data["title"],
            part=data.get("part", ""),
            writes=data["writes"],
            asks=data["asks"],
            contract=Contract(decode((words / "TASK.md").read_bytes())),
            steps=[Step(**step) for step in data.get("steps", [])],
            guesses={
                key: Guess(**guess | right_choice(own["guesses"][key]))
                for key, guess in data.get("guesses", {}).items()
            },
            hints=[Hint(**hint) for hint in data["hints"]],
            questions=[Question(**question) for question in data["questions"]],
            expected=data.get("expected", {}),
            widget=data.get("widget", {}),
            together=data.get("together", False),
            language=language,
            requires=data["requires"],
            builds_on=data["builds_on"],
            packages=data["packages"],
            limits=Allowance(**data["limits"]),
            editable=data.get("editable", []),
            recipe=Recipe(**data["starter"]),
            local_cells=data.get("local_cells", []),
            training=data.get("training", ""),
        )
    except (OSError, ValueError, KeyError, TypeError) as error:
        cause = f"{type(error).__name__}: {error}"
        raise CallcheckError(say("course.damaged", id=folder.name, cause=cause)) from None


def folders() -> list[Path]:
    found = sorted(path.parent for path in ROOT.glob("lessons/tasks/l[0-9][0-9]/TASK.md"))
    if not found:
        raise CallcheckError(say("course.empty"))
    return found


def lessons(language: str | None = None) -> list[Lesson]:
    return [read(folder, language or spoken()) for folder in folders()]


def find(typed: str, language: str | None = None) -> Lesson:
    """A lesson may be named by its id in either case, by its number, or by its module's name."""
    known = folders()
    text = Path(unicodedata.normalize("NFKC", typed).strip().lower()).stem
    match = re.fullmatch(r"l?(\d{1,3})(_\w+)?", text) if not re.search(r"\.\d", typed) else None
    for folder in known:
        if match and int(match[1]) == int(folder.name[1:]):
            return read(folder, language or spoken())
    ends = {"first": known[0].name, "last": known[-1].name}
    raise CallcheckError(say("course.unknown", typed=typed, **ends))

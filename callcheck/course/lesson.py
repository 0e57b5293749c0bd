"""One lesson: its words, and where its files are."""

import json
import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any, ClassVar, Self

from callcheck import ROOT, CallcheckError
from callcheck.course.contract import Contract
from callcheck.files import decode, digest_of, write_atomically
from callcheck.words import say, spoken

# The keys of lesson.toml that a translation holds.
WORDS = (
    *("title", "part", "writes", "asks", "steps", "guesses"),
    *("hints", "questions", "expected", "widget", "account"),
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

    @property
    def is_file(self) -> bool:
        """Its cell holds a whole file, after which it is named."""
        return self.name.endswith(".py")

    @property
    def is_tests(self) -> bool:
        return self.is_file and self.name.startswith("test_")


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
    points: list[str] = field(default_factory=list)  # that a good answer makes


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
    """Whatever is graded and earns a claim code. A review and an incident are kinds of lesson."""

    kind: ClassVar[str] = "lesson"
    own_keys: ClassVar[tuple[str, ...]] = ()  # of lesson.toml, that only this kind has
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
    def review_id(self) -> str:
        """Empty for anything but a lesson proper."""
        return f"r{self.id[1:]}" if self.kind == "lesson" else ""

    @property
    def label(self) -> str:
        return f"{self.number}. {self.title}"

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

    @property
    def imports(self) -> list[str]:
        """What the learner's module may import, beyond what any module may."""
        return self.packages

    @property
    def blanks(self) -> dict[Path, Path]:
        """Each file that the learner works in, and that file as it is shipped."""
        return {self.starter: self.blank_starter}

    def beside(self, source: Path) -> dict[str, Path]:
        """By module name, any further file of the learner's that a check of `source` reads."""
        return {}

    def file_of(self, step: Step) -> Path:
        return next((path for path in self.blanks if path.name == step.name), self.starter)

    def is_about_tests(self, clause: str | None) -> bool:
        """Whether the clause judges the learner's own tests."""
        return any(step.is_tests and clause in step.clauses for step in self.steps)

    @property
    def clause_order(self) -> list[str]:
        """Step by step, as the learner meets them. That need not be the order of their numbers."""
        by_step = [clause for step in self.steps for clause in step.clauses]
        return list(dict.fromkeys([*by_step, *self.contract.clauses]))

    def steps_of(self, function: str) -> list[Step]:
        """More than one, if later steps grow it."""
        return [step for step in self.steps if step.function == function]

    def clauses_about(self, function: str) -> list[str]:
        """Those of its steps, and any other that names it."""
        own = self.clauses_through(self.steps_of(function)[-1])
        clauses = self.contract.clauses.values()
        return [x.id for x in clauses if x.id in own or f"`{function}`" in x.text]

    def clauses_through(self, step: Step) -> list[str]:
        """The step's clauses, after those that its function has had to keep in earlier steps."""
        steps = self.steps_of(step.function)
        return [clause for each in steps[: steps.index(step) + 1] for clause in each.clauses]

    @classmethod
    def read(cls, folder: Path, language: str) -> Self:
        """A lesson that has no translation yet is read in English."""
        words = edition(language) / "tasks" / folder.name
        if not words.is_dir():
            words, language = folder, "en"
        with reading(folder.name):
            own, translated = (table_in(x / "lesson.toml") for x in (folder, words))
            data = own | {key: translated[key] for key in WORDS if key in translated}
            return cls(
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
                questions=[Question(**question) for question in data.get("questions", [])],
                expected=data.get("expected", {}),
                widget=data.get("widget", {}),
                together=data.get("together", False),
                language=language,
                requires=data["requires"],
                builds_on=data["builds_on"],
                packages=data["packages"],
                limits=Allowance(**data["limits"]),
                editable=data.get("editable", []),
                recipe=Recipe(**data.get("starter", {"blanks": {}})),
                local_cells=data.get("local_cells", []),
                training=data.get("training", ""),
                **{key: data[key] for key in cls.own_keys},
            )


@contextmanager
def reading(id: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, KeyError, TypeError) as error:
        cause = f"{type(error).__name__}: {error}"
        raise CallcheckError(say("course.damaged", id=id, cause=cause)) from None


def is_lesson_module(name: str) -> bool:
    """Any other module in solution/ is given whole, and shared by the lessons."""
    return bool(re.match(r"(l\d\d|i\d)_", name))


def id_in(file: str) -> str:
    """The id with which the name of a module starts, or with which that of its tests ends."""
    return re.split("[_.]", Path(file).name.removeprefix("test_"))[0]


def edition(language: str) -> Path:
    """The folder of one language's notebooks. Its tasks/ holds that language's lesson words."""
    return ROOT / "lessons" if language == "en" else ROOT / "lessons" / language


def start_page(language: str) -> Path:
    return edition(language) / "00_start.ipynb"


def table_in(path: Path) -> dict[str, Any]:
    return parsed(path.read_bytes(), path)


@lru_cache(maxsize=256)
def parsed(toml: bytes, path: Path) -> dict[str, Any]:
    """Kept by content, so that an edit is still seen. JSON reads fifty times as fast as TOML."""
    kept, digest = path.parent / "__pycache__" / f"{path.stem}.json", digest_of(toml)
    with suppress(OSError, ValueError, KeyError, TypeError):
        return dict(json.loads(kept.read_bytes())[digest])
    data = tomllib.loads(decode(toml))
    with suppress(OSError):
        write_atomically(kept, json.dumps({digest: data}).encode(), durable=False)
    return data


def right_choice(english: dict[str, Any]) -> dict[str, int]:
    """The English names it by its words. A translation has its choices in the same order."""
    return {"right": english["choices"].index(english["right"])} if "choices" in english else {}


def folders() -> list[Path]:
    found = sorted(path.parent for path in ROOT.glob("lessons/tasks/l[0-9][0-9]/TASK.md"))
    if not found:
        raise CallcheckError(say("course.empty"))
    return found


def lessons(language: str | None = None) -> list[Lesson]:
    return [Lesson.read(folder, language or spoken()) for folder in folders()]

"""A lesson's review: a pull request with two faults, and the learner's tests that show them."""

from dataclasses import dataclass, replace
from pathlib import Path
from string import ascii_uppercase
from typing import Any, ClassVar

from callcheck import ROOT
from callcheck.course.contract import Contract
from callcheck.course.lesson import Hint, Lesson, Recipe, Step, reading, table_in
from callcheck.words import topic


@dataclass(frozen=True)
class Fault:
    function: str
    label: str  # the function's name, and which draft it is if the pull request has two
    clause: str  # of the lesson's contract, which it breaks
    code: str
    found: str  # what was wrong, for when a test has shown it
    hints: list[str]


@dataclass(frozen=True)
class Review(Lesson):
    """Its module is a file of tests. The first clause is that they accept right code."""

    kind: ClassVar[str] = "review"
    of: Lesson
    subject: str  # the pull request's title
    description: str  # in its author's words
    setup: str  # how to set up a case
    faults: list[Fault]
    liberties: list[dict[str, Any]]  # changes to the solution that leave it right
    natural: list[str]  # the names of the catalogue's mistakes that somebody might really make
    cases: str  # the module that sets up cases

    @property
    def label(self) -> str:
        return self.title

    @property
    def module(self) -> str:
        return f"test_{self.of.id}"

    @property
    def folder(self) -> Path:
        return self.of.folder

    @property
    def notebook(self) -> Path:
        return self.of.notebook

    @property
    def task(self) -> Path:
        return self.of.task

    @property
    def blank_starter(self) -> Path:
        return self.folder / "starter_tests.py"

    @property
    def starter(self) -> Path:
        return ROOT / "starter" / "tests" / f"{self.module}.py"

    @property
    def solution(self) -> Path:
        return ROOT / "solution" / "tests" / self.starter.name

    @property
    def examples(self) -> Path:
        return self.of.examples

    @property
    def tests(self) -> list[Path]:
        return [TRIALS]

    @property
    def imports(self) -> list[str]:
        return [*self.packages, "pytest", self.cases]

    @property
    def fault_clauses(self) -> dict[str, Fault]:
        return dict(zip([*self.contract.clauses][1:], self.faults, strict=True))


@dataclass(frozen=True)
class Survey(Review):
    """The same tests, ungraded: on each natural fault, and last on the learner's own module."""

    kind: ClassVar[str] = "survey"

    def beside(self, source: Path) -> dict[str, Path]:
        return {self.of.module: self.of.starter}


TRIALS = ROOT / "tests" / "hidden" / "test_trials.py"


def review_of(lesson: Lesson) -> Review | None:
    if not (lesson.review_id and (path := lesson.folder / "review.toml").is_file()):
        return None
    words, id = topic("review", lesson.language), lesson.review_id
    with reading(id):
        translation = lesson.task.with_name(path.name)
        data = overlaid(table_in(path), table_in(translation if translation.is_file() else path))
        drafts = len({each["function"] for each in data["faults"]}) == 1
        label = words["draft"] if drafts else "{function}"
        faults = [
            Fault(label=label.format(letter=letter, **each), **each)
            for letter, each in zip(ascii_uppercase, data["faults"], strict=False)
        ]
        texts = [words["clause_fair"], *(words["clause_fault"].format(**vars(x)) for x in faults)]
        data["faults"] = faults
        contract = contract_of(f"r{lesson.number}", texts)
        hints = [[words[f"hint_fair_{n}"] for n in (1, 2, 3)], *(x.hints for x in faults)]
        code = "\n\n\n".join(fault.code.strip() for fault in faults)
        text = words["text"].format(**data, code=code)
        own: dict[str, Any] = {
            "id": id,
            "title": words["title"].format(number=lesson.number, title=lesson.title),
            "contract": contract,
            "steps": [Step(words["step"], f"test_{lesson.id}.py", [*contract.clauses], text)],
            "hints": [Hint([x], y) for x, y in zip(contract.clauses, hints, strict=True)],
            # It has nothing to do with most of what a lesson declares.
            **dict.fromkeys(("questions", "requires", "builds_on", "editable"), []),
            **{"part": "", "training": "", "together": False, "recipe": Recipe({})},
        }
        return Review(**vars(lesson) | own | data, of=lesson)


def survey_of(review: Review) -> Survey:
    contract = contract_of(f"s{review.number}", [f"**{x}**" for x in [*review.natural, "own"]])
    steps = [replace(review.steps[0], clauses=[*contract.clauses])]
    own: dict[str, Any] = {"id": f"s{review.id[1:]}", "contract": contract, "steps": steps}
    return Survey(**vars(review) | own)


def contract_of(prefix: str, clauses: list[str]) -> Contract:
    """Each text is a clause's title in bold, and then its rule."""
    lines = (f"- **{prefix}.{n} {text.removeprefix('**')}" for n, text in enumerate(clauses, 1))
    return Contract("\n".join(["#", *lines]))


def overlaid(english: dict[str, Any], words: dict[str, Any]) -> dict[str, Any]:
    """A translation has only the words, with its faults and liberties in the same order."""
    lists = {
        key: [ours | theirs for ours, theirs in zip(english[key], words[key], strict=True)]
        for key in ("faults", "liberties")
    }
    return english | words | lists

"""An incident: a lesson whose starter isn't blank but wrong, with a file of tests beside it."""

from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from callcheck import ROOT
from callcheck.course.lesson import Lesson, edition
from callcheck.course.review import TRIALS
from callcheck.words import topic


@dataclass(frozen=True)
class Incident(Lesson):
    """Its first two clauses are that the tests accept a mend, and fail on the original."""

    kind: ClassVar[str] = "incident"
    own_keys: ClassVar[tuple[str, ...]] = ("after", "cases", "account")
    after: str  # the id of the lesson that it follows
    cases: str  # the module that sets up cases
    account: str  # what happened and why, for when it is mended

    @property
    def label(self) -> str:
        return topic("review", self.language)["incident"].format(number=self.number, **vars(self))

    @property
    def notebook(self) -> Path:
        return edition(self.language) / f"{self.module}.ipynb"

    @property
    def own_tests(self) -> Path:
        return self.beside(self.starter)[f"test_{self.id}"]

    @property
    def examples(self) -> Path:
        return self.own_tests

    @property
    def tests(self) -> list[Path]:
        return [TRIALS, TRIALS.with_name(self.own_tests.name)]

    @property
    def imports(self) -> list[str]:
        earlier = (path for id in self.builds_on for path in ROOT.glob(f"solution/{id}_*.py"))
        return [*self.packages, *(f".{path.stem}" for path in earlier)]

    @property
    def blanks(self) -> dict[Path, Path]:
        return super().blanks | {self.own_tests: self.folder / "starter_tests.py"}

    def beside(self, source: Path) -> dict[str, Path]:
        return {f"test_{self.id}": source.parent / "tests" / f"test_{self.id}.py"}

"""The verdict that the terminal, the notebook and the JSON output all show."""

from collections.abc import Collection, Iterable
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from callcheck.course import Lesson
from callcheck.words import say

Status = Literal["todo", "failing", "passed"]


@dataclass(frozen=True)
class Failure:
    clause: str | None = None  # None when the module couldn't be loaded
    test: str = ""
    hidden: bool = False
    unwritten: bool = False
    problem: str = ""  # a sentence, where "expected" and "got" don't tell the story
    call: str = ""
    replies: str = ""
    expected: str = ""
    got: str = ""
    difference: str = ""
    line: str = ""
    printed: str = ""

    @property
    def details(self) -> list[tuple[str, str]]:
        """Labelled parts, in the order in which to read them."""
        parts = ("call", "replies", "expected", "got", "difference", "line", "printed")
        return [(say(f"grading.{p}"), getattr(self, p)) for p in parts if getattr(self, p)]

    @property
    def message(self) -> str:
        lines = [self.problem, *(f"{label}: {text}" for label, text in self.details)]
        return "\n".join(filter(None, lines))


@dataclass(frozen=True)
class Verdict:
    status: Status
    clauses: dict[str, Status]
    failures: list[Failure]  # the one to read first comes first
    cut_short: bool = False  # the run was stopped, so another might end otherwise
    # For each clause, the first call that printed and what it printed. Under "", what loading did.
    printed: dict[str, list[str]] = field(default_factory=dict)

    @property
    def passed(self) -> bool:
        return self.status == "passed"

    @property
    def stuck_on(self) -> str | None:
        """The clause to hint at. There is none after a pass, or if the module can't be loaded."""
        if self.passed:
            return None
        return self.failures[0].clause if self.failures else next(iter(self.clauses))

    @property
    def unloadable(self) -> bool:
        return bool(self.failures) and self.failures[0].clause is None

    def only(self, clauses: Collection[str]) -> "Verdict":
        """The verdict on one step. A module that can't be loaded is every step's business."""
        own = {clause: self.clauses[clause] for clause in clauses}
        failures = [each for each in self.failures if each.clause in (None, *own)]
        printed = {clause: self.printed[clause] for clause in ["", *own] if clause in self.printed}
        if set(own.values()) == {"passed"} and not failures:
            return Verdict("passed", own, [], printed=printed)
        begun = "passed" in own.values() or not all(each.unwritten for each in failures)
        status: Status = "failing" if begun and failures else "todo"
        return Verdict(status, own, failures, self.cut_short, printed)

    def joined(self, other: "Verdict") -> "Verdict":
        """One verdict from two checks of the same module, each of which ran other clauses."""
        clauses = self.clauses | {x: to for x, to in other.clauses.items() if to != "todo"}
        stop = [each.failures[0] for each in (self, other) if each.cut_short][:1]
        rest = (x for x in dict.fromkeys(self.failures + other.failures) if x not in stop)
        failures = stop + in_reading_order(rest, list(clauses))
        status: Status = "todo" if self.status == other.status == "todo" else "failing"
        if not failures and set(clauses.values()) == {"passed"}:
            status = "passed"
        return Verdict(status, clauses, failures, bool(stop), other.printed | self.printed)

    def prints_of(self, lesson: Lesson) -> list[list[str]]:
        """The learner's tests print something else on each faulty version, so all are shown."""
        tried = [pair for clause, pair in self.printed.items() if lesson.is_about_tests(clause)]
        return tried or self.prints

    @property
    def prints(self) -> list[list[str]]:
        """What to show of `printed`: what loading did, and one call unless the failure has one."""
        calls = [pair for clause, pair in self.printed.items() if clause]
        if self.failures and self.failures[0].printed:
            calls = []
        return [self.printed[""], *calls[:1]] if "" in self.printed else calls[:1]

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Verdict":
        return cls(**{**data, "failures": [Failure(**failure) for failure in data["failures"]]})


def printed_by(call: str) -> str:
    return say("grading.printed_by", call=call) if call else say("grading.printed_on_loading")


def unchecked(lesson: Lesson, failure: Failure | None = None) -> Verdict:
    """No test ran: the starter is untouched or, given a failure, can't be loaded."""
    clauses: dict[str, Status] = dict.fromkeys(lesson.clause_order, "todo")
    return Verdict("failing", clauses, [failure]) if failure else Verdict("todo", clauses, [])


def in_reading_order(failures: Iterable[Failure], order: list[str]) -> list[Failure]:
    return sorted(
        failures, key=lambda f: (f.unwritten, order.index(f.clause or order[0]), f.hidden)
    )


def tally(
    lesson: Lesson, tests: dict[str, str], results: dict[str, Failure | None], stop: Failure | None
) -> Verdict:
    """`tests` maps each expected test to its clause. One that has no result has not passed."""
    order = lesson.clause_order
    failures = in_reading_order(filter(None, results.values()), order)
    failures = [stop, *failures] if stop else failures
    passed = {test for test, failure in results.items() if failure is None}

    def status_of(clause: str) -> Status:
        if any(failure.clause == clause and not failure.unwritten for failure in failures):
            return "failing"
        its_tests = {test for test in tests if tests[test] == clause}
        return "passed" if its_tests and its_tests <= passed else "todo"

    clauses = {clause: status_of(clause) for clause in order}
    status: Status = "failing"
    if not failures and set(clauses.values()) == {"passed"}:
        status = "passed"
    elif not passed and all(failure.unwritten for failure in failures):
        status = "todo"
    return Verdict(status, clauses, failures, cut_short=stop is not None)

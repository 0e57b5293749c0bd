"""All that one account has handed in for one lesson, and what that comes to."""

from collections import defaultdict
from dataclasses import dataclass

from django.db.models import QuerySet

from callcheck.board import course
from callcheck.board.models import Version
from callcheck.classroom.marks import POINTS
from callcheck.course.contract import Clause


@dataclass
class Work:
    versions: list[Version]  # the latest first

    @property
    def mark(self) -> float | None:
        """The best that an audit has found, so that handing in can't lower it."""
        return max((x.mark for x in self.versions if x.mark is not None), default=None)

    @property
    def waiting(self) -> bool:
        return any(x.mark is None for x in self.versions)

    @property
    def may_rise(self) -> bool:
        return self.waiting and self.mark != POINTS

    @property
    def audited(self) -> Version | None:
        """The latest attempt that has been audited."""
        return next((x for x in self.versions if x.found in ("passed", "failing")), None)

    @property
    def failed(self) -> Version | None:
        return self.audited if self.audited and self.audited.found == "failing" else None

    @property
    def stuck(self) -> Version | None:
        """Unless another attempt has passed."""
        return self.failed if self.mark != POINTS else None

    @property
    def failed_clauses(self) -> list[Clause]:
        return clauses_failed_by(self.failed) if self.failed else []

    @property
    def has_passed(self) -> bool:
        """By an audit or, until there is one, by their own word."""
        return any((x.found or x.status) == "passed" for x in self.versions)

    @property
    def trying(self) -> bool:
        return not self.has_passed and any(x.status == "failing" for x in self.versions)

    @property
    def answers(self) -> list[str]:
        return next((list(x.answers) for x in self.versions if x.answers), [])

    @property
    def hinted(self) -> set[str]:
        return {clause for x in self.versions for clause in x.hinted}

    @property
    def revealed(self) -> bool:
        return any(x.revealed for x in self.versions)

    @property
    def copied(self) -> bool:
        return any(x.copy_of_reference for x in self.versions)


def clauses_failed_by(version: Version) -> list[Clause]:
    """If none fails, the first that isn't written. None at all if the module can't be loaded."""
    clauses = course.by_id()[version.lesson].contract.clauses
    return [clauses[id] for id in version.failing or [version.first_clause] if id in clauses]


def gathered(versions: QuerySet) -> dict[tuple[int, str], Work]:
    """By the account's key and the lesson's id."""
    found: dict[tuple[int, str], list[Version]] = defaultdict(list)
    for version in versions.order_by("-seen", "-pk"):
        found[version.account_id, version.lesson].append(version)
    return {key: Work(each) for key, each in found.items()}


def marks_only() -> QuerySet:
    """The class's work, without its long texts."""
    return Version.objects.filter(account__removed=False).only(
        "account", "lesson", "mark", "found", "status"
    )

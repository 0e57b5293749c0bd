"""Points and marks, as the pages and the API show them."""

from collections.abc import Iterable, Mapping
from typing import Any

from django.db.models import Count, Q, QuerySet

from callcheck.board import course
from callcheck.board.accounts import learners
from callcheck.board.claims import POINTS, kinds_of, standing
from callcheck.board.models import Account, Claim
from callcheck.board.work import Work, gathered
from callcheck.course import Lesson


def marks_of(accounts: Iterable[Account]) -> dict[int, dict[tuple[str, str], str]]:
    """For each account, the standing of each checkpoint that it has claimed."""
    found: dict[int, dict[tuple[str, str], str]] = {account.pk: {} for account in accounts}
    rows = Claim.objects.filter(account__in=found).values_list(
        "account", "lesson", "kind", "verified"
    )
    for account, lesson, kind, verified in rows:
        found[account][lesson, kind] = standing(verified)
    return found


def card(marks: dict[tuple[str, str], str], work: Mapping[str, Work] = {}) -> dict[str, Any]:
    """One learner's points, and a row for each lesson and each incident."""

    def facts(lesson: Lesson) -> dict[str, Any]:
        held = [marks.get((lesson.id, kind), "none") for kind in kinds_of(lesson)]
        return {"marks": held, "work": work.get(lesson.id)}

    verified = POINTS * list(marks.values()).count("verified")
    return {
        "points": POINTS * len(marks),
        "verified": verified,
        "reported": POINTS * len(marks) - verified,
        "most": POINTS * sum(len(kinds_of(each)) for each in course.by_id().values()),
        "rows": course.table(facts),
    }


def card_of(account: Account) -> dict[str, Any]:
    return card(marks_of([account])[account.pk])


def private_card_of(account: Account) -> dict[str, Any]:
    """With their work and their exports, for the learner and the teacher alone."""
    work = {id: each for (_, id), each in gathered(account.versions).items()}
    return card(marks_of([account])[account.pk], work) | {
        "exports": list(account.exports.defer("data").order_by("-time")),
        "waiting": sorted(id for id, each in work.items() if each.waiting),
    }


def leaders() -> QuerySet:
    """Verified points come first, so that computing codes doesn't top the list."""
    return (
        learners()
        .filter(listed=True)
        .annotate(
            verified=Count("claims", filter=Q(claims__verified=True)) * POINTS,
            reported=Count("claims", filter=Q(claims__verified=False)) * POINTS,
        )
        .order_by("-verified", "-reported", "name", "pk")
    )

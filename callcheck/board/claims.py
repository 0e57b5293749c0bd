"""Which checkpoint a code is for, and counting each checkpoint once."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from difflib import get_close_matches
from typing import get_args

from django.db import connection
from django.utils import timezone

from callcheck.board import course
from callcheck.board.models import Account
from callcheck.course import Lesson
from callcheck.progress.codes import Checkpoint, claim_code

POINTS = 10
KINDS: tuple[Checkpoint, ...] = get_args(Checkpoint)

Earned = tuple[str, str]  # an assignment's id, and one of KINDS


def kinds_of(lesson: Lesson) -> tuple[Checkpoint, ...]:
    """A review and an incident have no reflection."""
    return KINDS if lesson.questions else ("tests",)


def codes_of(account: Account) -> dict[str, Earned]:
    return {
        claim_code(name, id, kind): (id, kind)
        for name in {account.name, account.learner or account.name}
        for id, lesson in course.by_id().items()
        for kind in kinds_of(lesson)
    }


def tidy(code: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", code).upper())


def codes_in(text: str, codes: Collection[str]) -> tuple[set[str], list[str]]:
    """The codes in one that was typed, or in a table that was pasted; and what is nearly one."""
    if tidy(text) in codes:
        return {tidy(text)}, []
    halves = r"[0-9A-Z]{4}-[0-9A-Z]{4}(?![0-9A-Z])"
    words = re.findall(rf"(?ia){halves}|[0-9A-Z]+", unicodedata.normalize("NFKC", text))
    wrong = [
        word
        for word in dict.fromkeys(words)
        if tidy(word) not in codes
        and 7 <= len(tidy(word)) <= 9
        # A lesson's title has words of that length too, but they have small letters and no digit.
        and (
            word.isupper()
            or re.search(r"\d", word)
            or get_close_matches(tidy(word), codes, cutoff=0.7)
        )
    ]
    return {code for code in map(tidy, words) if code in codes}, wrong


def record(account: Account, earned: Iterable[Earned]) -> set[Earned]:
    """Return those that are new. The database decides, so of two equal requests only one wins.

    In SQL, because the ORM's `ignore_conflicts` doesn't say which rows it added.
    """
    if not (rows := sorted(set(earned))):  # in one order, so that two requests can't deadlock
        return set()
    now = connection.ops.adapt_datetimefield_value(timezone.now())
    with connection.cursor() as cursor:
        cursor.execute(
            "INSERT INTO board_claim (account_id, time, lesson, kind, verified) VALUES "
            + ", ".join(["(%s, %s, %s, %s, false)"] * len(rows))
            + " ON CONFLICT DO NOTHING RETURNING lesson, kind",
            [value for row in rows for value in (account.pk, now, *row)],
        )
        return set(cursor.fetchall())


def standing(verified: bool) -> str:
    return "verified" if verified else "self-reported"

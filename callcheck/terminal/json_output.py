"""What --json prints. Keys and status values are a public interface: add, never change."""

import json
import re
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from callcheck.words import spoken

if TYPE_CHECKING:  # an error must be printable before any package is installed
    from callcheck.course import Lesson
    from callcheck.grading import Verdict
    from callcheck.progress import Progress

ESCAPE = re.compile(r"\\(?:u([0-9a-f]{4})|.)")


def print_json(fields: dict[str, Any]) -> None:
    text = json.dumps({"format": 1, "course": "callcheck", **fields}, indent=1)
    if spoken() != "en" and (sys.stdout.encoding or "").lower() == "utf-8":
        text = ESCAPE.sub(readable, text)
    print(text)


def readable(escape: re.Match[str]) -> str:
    """An agent reads a translation badly as escapes. Anything that isn't printable stays one."""
    letter = chr(int(escape[1], 16)) if escape[1] else ""
    return letter if letter and letter.isprintable() else escape[0]


def reflection_json(lesson: "Lesson", progress: "Progress") -> dict[str, Any]:
    status = "attested" if progress.answers(lesson) else "pending"
    return {"status": status, "claim_code": progress.reflection_code(lesson)}


def failures_json(verdict: "Verdict") -> list[dict[str, Any]]:
    return [
        {"clause": f.clause, "test": f.test, "hidden": f.hidden, "message": f.message}
        for f in verdict.failures
    ]


def lesson_json(lesson: "Lesson", verdict: "Verdict", progress: "Progress") -> dict[str, Any]:
    return {
        "id": lesson.id,
        "title": lesson.title,
        "status": verdict.status,
        "claim_code": progress.tests_code(lesson, verdict.passed),
        "clauses": verdict.clauses,
        "failures": failures_json(verdict),
    } | ({"reflection": reflection_json(lesson, progress)} if lesson.questions else {})


def by_kind(entries: Iterable[tuple["Lesson", Any]]) -> dict[str, list[Any]]:
    """Reviews and incidents have lists of their own, so `lessons` holds nothing else."""
    lists: dict[str, list[Any]] = {"lessons": [], "reviews": [], "incidents": []}
    for lesson, entry in entries:
        lists[f"{lesson.kind}s"].append(entry)
    return lists


def verdicts_json(
    verdicts: Iterable[tuple["Lesson", "Verdict"]], progress: "Progress"
) -> dict[str, list[Any]]:
    return by_kind((lesson, lesson_json(lesson, verdict, progress)) for lesson, verdict in verdicts)

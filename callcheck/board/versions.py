"""What an export holds of each assignment. Equal work has the same digest in any export."""

import hashlib
from contextlib import suppress
from typing import Any

from callcheck.board import course
from callcheck.board.claims import kinds_of
from callcheck.classroom.audit import work_on
from callcheck.classroom.formats import printable
from callcheck.classroom.submission import Submission
from callcheck.course import Lesson
from callcheck.files import decode
from callcheck.progress.codes import Checkpoint, claim_code

CODE_FIELDS: dict[Checkpoint, str] = {"tests": "claim_code", "reflection": "reflection_code"}


def codes_in(submission: Submission) -> list[tuple[str, str]]:
    """The checkpoints whose codes it holds. They are made from its own name, whatever that is."""
    return [
        (id, kind)
        for id, lesson in course.by_id().items()
        for kind in kinds_of(lesson)
        if submission.claims.get(id, {}).get(CODE_FIELDS[kind])
        == claim_code(submission.learner, id, kind)
    ]


def versions_in(submission: Submission) -> dict[str, dict[str, Any]]:
    """By lesson id, the fields of a `Version`. A lesson that wasn't begun has none."""
    found, codes = {}, codes_in(submission)
    for id, lesson in course.by_id().items():
        entry = submission.claims.get(id, {})
        answers = entry.get("answers", [])[: len(lesson.questions)]
        notes = {
            "answers": list(map(printable, answers)),
            "hinted": [x for x in lesson.contract.clauses if x in entry.get("hints", {})],
            "revealed": bool(entry.get("revealed")),
        }
        if any(notes.values()) or is_begun(lesson, submission):
            status = entry["status"] if entry.get("status") in ("passed", "failing") else "todo"
            valid = [entry.get(x) and (id, kind) in codes for kind, x in CODE_FIELDS.items()]
            facts = ascii((work_on(lesson, submission.modules), notes, status, valid))
            digest = hashlib.sha256(facts.encode()).hexdigest()
            found[id] = {"digest": digest, "status": status, **notes}
    return found


def is_begun(lesson: Lesson, submission: Submission) -> bool:
    blanks = {path.name: blank.read_bytes() for path, blank in lesson.blanks.items()}
    with suppress(UnicodeError):
        return any(
            decode(submission.modules.get(name, x)) != decode(x) for name, x in blanks.items()
        )
    return True

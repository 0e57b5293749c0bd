"""Marks work and verifies claims, from what `--audit --json` printed on the teacher's machine."""

from dataclasses import dataclass, field
from typing import Any, Literal

from django.db import transaction
from pydantic import BaseModel

from callcheck.board import claims, course
from callcheck.board.accounts import lock
from callcheck.board.exports import HANDLE
from callcheck.board.models import Export
from callcheck.board.refusals import Refusal
from callcheck.classroom.formats import printable
from callcheck.classroom.marks import points
from callcheck.files import decode, parse_json
from callcheck.grading.verdict import Status, Verdict


class Failure(BaseModel):
    clause: str | None
    message: Any  # it may quote a lone surrogate, which is no `str` to Pydantic


class Audited(BaseModel):
    id: str
    status: Status
    clauses: dict[str, Status]
    code_is_theirs: bool | None
    reflection_code_is_theirs: bool | None
    copy_of_reference: bool
    answers: list[str]
    failures: list[Failure] = []
    borrowed: bool = False  # as the capstone allows

    def bears_out(self, kind: str) -> bool:
        if kind == "tests":
            return self.status == "passed" and self.code_is_theirs is not False
        return bool(self.reflection_code_is_theirs and any(map(str.strip, self.answers)))

    def finding(self) -> dict[str, Any]:
        """The fields of a `Version` that an audit fills in."""
        first = self.failures[0] if self.failures and self.status == "failing" else None
        lesson = course.by_id()[self.id]
        clauses = lesson.contract.clauses
        return {
            "found": self.status,
            "mark": points(Verdict(self.status, self.clauses, [])),
            "verifies": [kind for kind in claims.kinds_of(lesson) if self.bears_out(kind)],
            "failing": [clause for clause in clauses if self.clauses.get(clause) == "failing"],
            "first_clause": printable(first.clause or "") if first else "",
            "first_failure": printable(first.message) if first else "",
            "copy_of_reference": self.copy_of_reference and not self.borrowed,
        }


class Report(BaseModel):
    file: str
    error: str | None
    lessons: list[Audited]
    reviews: list[Audited] = []
    incidents: list[Audited] = []
    exports: list["Report"] = []  # if this one sums up an account's


class Audit(BaseModel):
    format: Literal[1]
    course: Literal["callcheck"]
    submissions: list[Report]


@dataclass
class Outcome:
    exports: int = 0
    unknown: list[str] = field(default_factory=list)  # files that this board didn't hand out
    ungraded: list[str] = field(default_factory=list)


def apply(data: bytes) -> Outcome:
    """An export is known by its file's name, never by the learner's, which two may share."""
    try:
        audit = Audit.model_validate(parse_json(decode(data)))
    except ValueError:
        raise Refusal(400, "bad_audit") from None
    outcome = Outcome()
    for report in (part for each in audit.submissions for part in each.exports or [each]):
        handles = HANDLE.findall(report.file)[-1:]
        if not (export := Export.objects.defer("data").filter(handle__in=handles).first()):
            outcome.unknown.append(printable(report.file))
        elif report.error:
            outcome.ungraded.append(printable(f"{report.file}: {report.error}"))
        else:
            note(export, report.lessons + report.reviews + report.incidents)
            outcome.exports += 1
    return outcome


@transaction.atomic
def note(export: Export, lessons: list[Audited]) -> None:
    """A new audit of the same work replaces the old. Any work may bear a claim out."""
    lock(account := export.account)
    rows = {x.id: x for x in lessons if x.id in export.digests and x.id in course.by_id()}
    for id, row in rows.items():
        account.versions.filter(lesson=id, digest=export.digests[id]).update(**row.finding())
    versions = account.versions.filter(lesson__in=rows)
    versions.filter(export=None).delete()  # no audit could ever replace what was found of these
    found = list(versions.values_list("lesson", "verifies"))
    for kind in claims.KINDS:
        borne_out = {id for id, kinds in found if kind in kinds}
        claims.record(account, ((id, kind) for id in borne_out))
        account.claims.filter(kind=kind, lesson__in=rows).update(verified=False)
        account.claims.filter(kind=kind, lesson__in=borne_out).update(verified=True)

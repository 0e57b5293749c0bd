"""The routes for a terminal or a coding agent. Their fields are public: add, never change."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from pydantic import BaseModel, Field, ValidationError

from callcheck import ROOT
from callcheck.board import claims, course, exports
from callcheck.board.accounts import set_learner
from callcheck.board.refusals import Refusal, as_json
from callcheck.course import Lesson
from callcheck.files import decode
from callcheck.terminal.json_output import by_kind
from callcheck.words import say

MOST_CLAIMS = 200


class Sent(BaseModel):
    course: str
    checkpoint: str | None = None  # the code itself says which
    code: str


class Batch(BaseModel):
    claims: list[Sent] = Field(max_length=MOST_CLAIMS)
    learner: str | None = None
    learner_id: str | None = None


def address_of(request: HttpRequest) -> str:
    return str(settings.BOARD.address or request.build_absolute_uri("/").rstrip("/"))


def read_batch(body: bytes) -> Batch:
    try:
        return Batch.model_validate_json(decode(body))
    except ValidationError as error:
        first = error.errors()[0]
        cause = f"{'.'.join(map(str, first['loc'])) or 'JSON'}: {first['msg']}"
    except UnicodeError as error:
        cause = str(error)
    raise Refusal(400, "bad_claims", cause=cause)


def post_claims(request: HttpRequest) -> HttpResponse:
    account, batch = request.account, read_batch(request.body)
    name = account.learner or account.name if batch.learner is None else batch.learner
    set_learner(account, name, batch.learner_id)
    codes = claims.codes_of(account)
    judged = [judge(sent, codes, account.learner or account.name) for sent in batch.claims]
    new = claims.record(account, (each for each in judged if isinstance(each, tuple)))
    results = []
    for sent, each in zip(batch.claims, judged, strict=True):
        checkpoint = sent.checkpoint or (each[0] if isinstance(each, tuple) else sent.checkpoint)
        result: dict[str, object] = {"checkpoint": checkpoint, "code": sent.code}
        if isinstance(each, str):
            result |= {"status": "rejected", "kind": None, "points": 0, "message": each}
        elif each in new:
            result |= {"status": "accepted", "kind": each[1], "points": claims.POINTS}
            new.remove(each)
        else:
            result |= {"status": "duplicate", "kind": each[1], "points": 0}
        results.append(result)
    return as_json({"results": results, "points": claims.POINTS * account.claims.count()})


def judge(sent: Sent, codes: dict[str, claims.Earned], name: str) -> claims.Earned | str:
    """What a claim has earned, or why it has earned nothing."""
    lesson = (sent.checkpoint or "").strip().lower()
    if sent.course != "callcheck":
        return say("board.other_course")
    if lesson and lesson not in course.by_id():
        known = course.lesson_ids()
        return say("board.other_lesson", first=min(known), last=max(known))
    if not (earned := codes.get(sent.code) or codes.get(claims.tidy(sent.code))):
        return say("board.wrong_code", name=name)
    return earned if lesson in ("", earned[0]) else say("board.misplaced_code", id=earned[0])


def post_export(request: HttpRequest) -> HttpResponse:
    new = exports.hand_in(request.account, request.body)
    return as_json({"accepted": len(new), "points": claims.POINTS * request.account.claims.count()})


def me(request: HttpRequest) -> HttpResponse:
    account = request.account
    held = list(account.claims.order_by("lesson", "-kind"))
    return as_json(
        {
            "id": account.member_id,
            "name": account.name,
            "learner": account.learner or account.name,
            "points": claims.POINTS * len(held),
            "verified_points": claims.POINTS * sum(claim.verified for claim in held),
            "claims": [
                {"course": "callcheck", "checkpoint": claim.lesson, "kind": claim.kind}
                | {"status": claims.standing(claim.verified), "time": claim.time}
                for claim in held
            ],
        }
    )


def checkpoint_json(lesson: Lesson) -> dict[str, object]:
    points = dict.fromkeys(claims.kinds_of(lesson), claims.POINTS)
    return {"checkpoint": lesson.id, "title": lesson.title, "points": points}


def challenge(request: HttpRequest) -> HttpResponse:
    address = address_of(request)
    files = f"{address}/api/challenges/callcheck/files"
    lists = by_kind((each, checkpoint_json(each)) for each in course.by_id().values())
    return as_json(
        {
            "course": "callcheck",
            "start": say("board.agent_start", files=files, address=address),
            "brief": decode((ROOT / "AGENTS.md").read_bytes()),
            "files": files,
            "claims": f"{address}/api/claims",
            "checkpoints": lists.pop("lessons"),
            **lists,
        }
    )


def files(request: HttpRequest) -> HttpResponse:
    headers = {"Content-Disposition": 'attachment; filename="callcheck.zip"'}
    return HttpResponse(course.as_zip(), "application/zip", headers=headers)

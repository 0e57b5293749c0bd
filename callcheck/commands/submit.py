"""--submit: sends the codes that have been earned, and an export if one is named, to a board."""

import os
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Literal, TypeVar

import httpx2
from pydantic import BaseModel, ValidationError

from callcheck import CallcheckError
from callcheck.classroom.submission import ARCHIVE_BYTES, Unreadable, read_part, read_submission
from callcheck.commands.context import Context
from callcheck.course import Lesson
from callcheck.files import typed_path
from callcheck.grading import Verdict
from callcheck.replay.network import is_loopback, network_to
from callcheck.terminal.screen import Terminal
from callcheck.terminal.text import plain
from callcheck.words import say, spoken

Reply = TypeVar("Reply", bound=BaseModel)


def main(context: Context) -> int:
    status, fields = submit(context.args.submit, context.grade_all, context.terminal)
    return context.report(status, **fields)


class ClaimResult(BaseModel):
    checkpoint: str
    kind: Literal["tests", "reflection"] | None
    status: Literal["accepted", "duplicate", "rejected"]
    message: str | None = None


class Total(BaseModel):
    points: int


class Results(Total):
    results: list[ClaimResult]


class Account(BaseModel):
    id: str
    name: str


class Problem(BaseModel):
    error: str


class Board:
    def __init__(self) -> None:
        self.address, self.token = (
            os.environ.get(f"CALLCHECK_{name}", "").strip().strip("\"'").rstrip("/")
            for name in ("BOARD", "TOKEN")
        )
        if not self.address or not self.token:
            raise CallcheckError(say("submit.not_set"))
        if not re.fullmatch(r"[!-~]+", self.token):
            raise CallcheckError(say("submit.bad_token"))
        if not is_address(self.address):
            raise CallcheckError(say("submit.bad_address"))
        url = httpx2.URL(self.address)
        if url.scheme == "http" and not is_loopback(url.host):
            print(say("submit.unencrypted"), file=sys.stderr)

    def ask(self, method: str, route: str, form: type[Reply], **body: Any) -> Reply:
        """No redirect is followed, so the token goes only where the learner said."""
        headers = {"Authorization": f"Bearer {self.token}", "Accept-Language": spoken()}
        try:
            with network_to(self.address, httpx2.Client) as client:
                url = self.address + route
                reply = client.request(method, url, headers=headers, timeout=60, **body)
        except httpx2.HTTPError as error:
            raise CallcheckError(say("submit.no_answer", board=self.address, cause=error)) from None
        with suppress(ValidationError):
            if reply.is_success:
                return form.model_validate_json(reply.content)
            cause = plain(Problem.model_validate_json(reply.content).error).plain
            raise CallcheckError(say("submit.refused", status=reply.status_code, cause=cause))
        raise CallcheckError(say("submit.no_board", board=self.address, status=reply.status_code))


def is_address(text: str) -> bool:
    with suppress(httpx2.InvalidURL):
        url = httpx2.URL(text)
        return url.scheme in ("http", "https") and bool(url.host) and not url.userinfo
    return False


def export_at(typed: str) -> bytes:
    """Only an export is ever sent, whichever file is named."""
    if not (path := typed_path(typed)).is_file():
        raise CallcheckError(say("submit.no_export", file=typed))
    with suppress(Unreadable):
        if read_submission(path).claims:
            return read_part(path.name, path, ARCHIVE_BYTES)
    raise CallcheckError(say("submit.no_export", file=typed))


def submit(
    typed: str, grade_all: Callable[[], list[tuple[Lesson, Verdict]]], terminal: Terminal
) -> tuple[int, dict[str, Any]]:
    """Return the exit status and the JSON fields."""
    board, progress = Board(), terminal.progress
    export = export_at(typed) if typed else None
    claims = [
        {"course": "callcheck", "checkpoint": lesson.id, "code": code}
        for lesson, verdict in grade_all()
        for code in (progress.tests_code(lesson, verdict.passed), progress.reflection_code(lesson))
        if code
    ]
    account = board.ask("GET", "/api/me", Account)
    terminal.line(say("submit.account", name=account.name, id=account.id))
    # The export goes first, so that if it is refused, no code has been counted.
    total = board.ask("POST", "/api/exports", Total, content=export) if export else None
    if total:
        terminal.line(say("submit.handed_in", file=typed))
    batch = {"learner": progress.learner, "learner_id": progress.learner_id, "claims": claims}
    try:
        sent = board.ask("POST", "/api/claims", Results, json=batch)
    except CallcheckError as error:
        if not total:
            raise
        raise CallcheckError(say("submit.only_export", file=typed, cause=error)) from None
    for result in sent.results:
        kind = say(f"board.{result.kind}") if result.kind else ""
        outcome = say(f"submit.{result.status}")
        terminal.line(f"{result.checkpoint} {kind}  {outcome} {result.message or ''}".rstrip())
    if not claims:
        terminal.line(say("submit.nothing_earned"))
    terminal.line(say("submit.points", points=sent.points, board=board.address), "bold")
    rejected = any(result.status == "rejected" for result in sent.results)
    fields = {"board": board.address, "account": account.model_dump(), **sent.model_dump()}
    return int(rejected or not (claims or export)), fields | {"export": typed or None}

"""The class's marks, as they stand or as they stood at a deadline."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone

from callcheck import CallcheckError
from callcheck.board import course
from callcheck.board.accounts import learners
from callcheck.board.models import Account, Export
from callcheck.board.refusals import Refusal
from callcheck.board.teaching import page_of
from callcheck.board.work import gathered, marks_only
from callcheck.classroom.audit import chosen_lessons
from callcheck.classroom.gradebook import Marks, as_gradebook, cells_of
from callcheck.classroom.roster import Member


@dataclass
class Line:
    account: Account
    marks: Marks
    waiting: list[str]  # lessons in which work that hasn't been audited could raise the mark


def end_of(deadline: str) -> datetime | None:
    """Times are shown to the minute, so a deadline of 23:59 takes in all of that minute."""
    if not deadline:
        return None
    try:
        time = datetime.fromisoformat(deadline)
        if ":" not in deadline:  # a day alone could mean its start or its end
            raise ValueError
        minute = time.replace(second=0, microsecond=0, tzinfo=time.tzinfo or UTC)
        return minute.astimezone(UTC) + timedelta(minutes=1)
    except (ValueError, OverflowError):
        raise Refusal(400, "bad_deadline", typed=deadline) from None


def book(request: HttpRequest) -> tuple[list[str], list[Line]]:
    """Unless some are chosen, it has each lesson in which somebody's attempt has been audited."""
    versions, exports = marks_only(), Export.objects.all()
    if end := end_of(request.GET.get("deadline", "").strip()):
        versions, exports = versions.filter(time__lt=end), exports.filter(time__lt=end)
    work = gathered(versions)
    if typed := request.GET.get("lessons", "").strip():
        try:
            ids = [lesson.id for lesson in chosen_lessons(typed)]
        except CallcheckError as error:
            raise Refusal(400, "bad_lessons", cause=error) from None
    else:
        audited = {id for (_, id), each in work.items() if each.audited}
        ids = [id for id in course.lesson_ids() if id in audited]
    handed_in = set(exports.values_list("account", flat=True))
    lines = []
    for account in learners().order_by("member_id"):
        own = {id: work[account.pk, id] for id in ids if (account.pk, id) in work}
        marks: Marks = {id: 0 for id in ids if id not in own and account.pk in handed_in}
        marks |= {id: each.mark for id, each in own.items() if each.mark is not None}
        lines.append(Line(account, marks, [id for id, each in own.items() if each.may_rise]))
    return ids, lines


def show(request: HttpRequest) -> HttpResponse:
    context: dict[str, object] = {"now": timezone.now()}
    try:
        ids, lines = book(request)
    except Refusal as problem:  # the form stays, to be corrected
        return render(request, "gradebook.html", context | {"problem": problem}, status=400)
    page = page_of(request, lines)
    rows = [
        (
            x.account,
            zip(cells_of(x.marks, ids), [id in x.waiting for id in ids] + [False], strict=True),
        )
        for x in page
    ]
    waiting = sum(bool(line.waiting) for line in lines)
    context |= {"ids": ids, "page": page, "rows": rows, "waiting": waiting}
    return render(request, "gradebook.html", context)


def download(request: HttpRequest) -> HttpResponse:
    ids, lines = book(request)
    rows = {Member(x.account.member_id, x.account.name): x.marks for x in lines}
    headers = {"Content-Disposition": 'attachment; filename="gradebook.csv"'}
    return HttpResponse(as_gradebook(rows, ids), "text/csv; charset=utf-8", headers=headers)

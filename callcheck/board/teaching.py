"""The teacher's pages."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from django.contrib import messages
from django.core.paginator import Page, Paginator
from django.db.models import Count, QuerySet
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from callcheck.board import accounts, audits, course, enrolling, exports, showing, standings
from callcheck.board.claims import kinds_of
from callcheck.board.models import Account, Claim, Version
from callcheck.board.pages import PAGE_ROWS, uploaded
from callcheck.board.refusals import Refusal
from callcheck.board.work import Work, clauses_failed_by, gathered, marks_only
from callcheck.classroom.formats import printable
from callcheck.course import Lesson
from callcheck.files import decode
from callcheck.words import say

MOST_NAMED = 30


def page_of(request: HttpRequest, rows: QuerySet | Sequence[object]) -> Page:
    return Paginator(rows, PAGE_ROWS).get_page(request.GET.get("page"))


def overview(request: HttpRequest) -> HttpResponse:
    claimed = Claim.objects.filter(account__removed=False).values_list("lesson", "kind", "verified")
    counts = {(id, kind, x): n for id, kind, x, n in claimed.annotate(n=Count("pk"))}
    work = gathered(marks_only())
    failing = Counter(id for (_, id), each in work.items() if each.stuck)
    waiting = [key for key, each in work.items() if each.waiting]

    def facts(lesson: Lesson) -> dict[str, Any]:
        id, kinds = lesson.id, kinds_of(lesson)
        pairs = [[counts.get((id, kind, x), 0) for x in (True, False)] for kind in kinds]
        return {"counts": pairs, "failing": failing[id]}

    context = {
        "lessons": course.table(facts),
        "size": accounts.learners().count(),
        "handed_in": accounts.learners().exclude(exports=None).count(),
        "waiting": len({account for account, _ in waiting}),
        "waiting_lessons": sorted({id for _, id in waiting}),
    }
    return render(request, "overview.html", context)


def learners(request: HttpRequest) -> HttpResponse:
    everybody = accounts.learners().annotate(handed_in=Count("exports")).order_by("member_id")
    page = page_of(request, everybody)
    marks = standings.marks_of(page)
    context = {
        "page": page,
        "rows": [(account, standings.card(marks[account.pk])) for account in page],
        "columns": course.table(lambda _: {}),
        "removed": Account.objects.filter(removed=True).order_by("member_id"),
    }
    return render(request, "learners.html", context)


def lesson(request: HttpRequest, id: str) -> HttpResponse:
    if not (found := course.by_id().get(id)):
        raise Http404
    each = gathered(Version.objects.filter(lesson=id).defer("first_failure"))
    everybody = accounts.learners().order_by("member_id")
    work = {who: each[who.pk, id] for who in everybody if (who.pk, id) in each}
    page = page_of(request, [(who, x.answers) for who, x in work.items() if x.answers])
    context = {
        "lesson": found,
        "clauses": stuck_on(found, work),
        "failing": [who for who, x in work.items() if x.stuck],
        "trying": [who for who, x in work.items() if x.trying],
        "copies": [who for who, x in work.items() if x.copied],
        "page": page,
        "reflections": [
            (question, answers)
            for n, question in enumerate(found.questions)
            if (answers := [(who, theirs[n]) for who, theirs in page if n < len(theirs)])
        ],
    }
    return render(request, "lesson.html", context)


def stuck_on(lesson: Lesson, work: dict[Account, Work]) -> list[dict[str, Any]]:
    """Who fails each clause in an audit, and who has opened its hint and doesn't pass yet."""
    rows = (
        (
            clause,
            [who for who, each in work.items() if each.stuck and id in each.stuck.failing],
            [who for who, each in work.items() if each.trying and id in each.hinted],
        )
        for id, clause in lesson.contract.clauses.items()
    )
    return [
        {"clause": clause, "failing": fail, "hinted": hinted}
        for clause, fail, hinted in sorted(rows, key=lambda row: -len(row[1]))
        if fail or hinted
    ]


def account_at(number: int) -> Account:
    account: Account = get_object_or_404(Account, pk=number, is_teacher=False)
    return account


def learner(request: HttpRequest, number: int) -> HttpResponse:
    account = account_at(number)
    card = standings.private_card_of(account)
    for row in card["rows"]:
        answers = row["work"].answers if row["work"] else []
        row["answers"] = list(zip(row["lesson"].questions, answers, strict=False))
    return render(request, "learner.html", {"who": account, "card": card})


def version(request: HttpRequest, number: int) -> HttpResponse:
    """A learner's code or tests, and the first failure, as text."""
    shown = get_object_or_404(Version.objects.filter(lesson__in=course.by_id()), pk=number)
    found = course.by_id()[shown.lesson]
    modules = exports.read(bytes(shown.export.data)).modules if shown.export else {}
    context = {
        "who": shown.account,
        "lesson": found,
        "shown": shown,
        "clauses": clauses_failed_by(shown),
        "files": {
            "tests" if name.startswith("test_") else "code": lines_of(modules.get(name, b""))
            for name in (path.name for path in found.blanks)
        },
        "answers": list(zip(found.questions, shown.answers, strict=False)),
        "versions": shown.account.versions.filter(lesson=found.id).order_by("-time"),
    }
    return render(request, "version.html", context)


def lines_of(source: bytes) -> list[str]:
    code = source.decode(errors="replace")
    with suppress(UnicodeError):
        code = decode(source)
    return printable(code).removesuffix("\n").split("\n") if code else []


def ask(request: HttpRequest, number: int, action: str) -> HttpResponse:
    if action not in ("invite", "remove"):
        raise Http404
    return render(request, "ask.html", {"who": account_at(number), "action": action})


def invite(request: HttpRequest, number: int) -> HttpResponse:
    token = accounts.invite_again(account_at(number))
    return showing.show_at(f"/teacher/learners/{number}/invited", token)


def invited(request: HttpRequest, number: int) -> HttpResponse:
    token = showing.to_show(request, account := account_at(number))
    return render(request, "invited.html", {"who": account, "token": token})


def correct_id(request: HttpRequest, number: int) -> HttpResponse:
    try:
        enrolling.correct_id(account := account_at(number), request.POST.get("id", ""))
        messages.success(request, say("board.id_corrected", id=account.member_id))
    except Refusal as refusal:
        messages.error(request, str(refusal))
    return redirect(f"/teacher/learners/{number}")


def remove(request: HttpRequest, number: int) -> HttpResponse:
    enrolling.remove(account := account_at(number))
    messages.success(request, say("board.was_removed", name=account.name, id=account.member_id))
    return redirect("/teacher/learners")


def download(request: HttpRequest) -> HttpResponse:
    return FileResponse(exports.bundle(), as_attachment=True, filename="exports.zip")


def upload_audit(request: HttpRequest) -> HttpResponse:
    outcome = audits.apply(uploaded(request))
    if outcome.exports or not (outcome.unknown or outcome.ungraded):
        messages.success(request, say("board.audit_applied", count=outcome.exports))
    for key, files in (("unknown", outcome.unknown), ("ungraded", outcome.ungraded)):
        if files:
            named = "\n".join(files[:MOST_NAMED] + ["…"] * (len(files) > MOST_NAMED))
            messages.error(request, say(f"board.audit_{key}", count=len(files), files=named))
    return redirect("/teacher")

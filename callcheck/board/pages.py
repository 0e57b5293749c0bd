"""The pages of a learner, and those that are for everybody."""

import io
import secrets

from django.conf import settings
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import FileResponse, HttpRequest, HttpResponse
from django.middleware.csrf import rotate_token
from django.shortcuts import get_object_or_404, redirect, render

from callcheck.board import accounts, claims, exports, showing, standings
from callcheck.board.api import address_of
from callcheck.board.guard import EXPORT_BYTES
from callcheck.board.models import Account, Export
from callcheck.board.refusals import Refusal
from callcheck.files import size_text
from callcheck.site.front import page_name
from callcheck.words import say, spoken

PAGE_ROWS = 100


def done(request: HttpRequest, key: str, **values: object) -> HttpResponse:
    messages.success(request, say(f"board.{key}", **values))
    return redirect("/")


def uploaded(request: HttpRequest) -> bytes:
    if "file" not in request.FILES:
        raise Refusal(400, "no_file")
    return bytes(request.FILES["file"].read())


def agent_lines(request: HttpRequest, token: str) -> dict[str, str]:
    return {"address": address_of(request), "token": token}


def home(request: HttpRequest) -> HttpResponse:
    if not (account := request.account):
        return render(request, "sign_in.html")
    if account.is_teacher:
        return redirect("/teacher")
    context = {
        "card": standings.private_card_of(account),
        "export_limit": size_text(EXPORT_BYTES),
        "tokens": account.tokens.filter(is_invitation=False).order_by("pk"),
        "site": settings.BOARD.site and f"/course/{page_name(spoken())}",
    }
    return render(request, "home.html", context | agent_lines(request, "TOKEN"))


def sign_in(request: HttpRequest) -> HttpResponse:
    accounts.sign_in(request.session, request.POST.get("invitation", ""))
    rotate_token(request)
    return redirect("/")


def sign_out(request: HttpRequest) -> HttpResponse:
    request.session.flush()
    return redirect("/")


def paste(request: HttpRequest) -> HttpResponse:
    account, codes = request.account, claims.codes_of(request.account)
    right, wrong = claims.codes_in(request.POST.get("codes", ""), codes)
    name = account.learner or account.name
    if right:
        earned = {codes[code] for code in right}
        new = claims.record(account, earned)
        messages.success(request, say("board.pasted", new=len(new), old=len(earned - new)))
    if right and wrong:
        messages.error(request, say("board.mistyped", codes=", ".join(wrong[:50]), name=name))
    elif not right:
        messages.error(request, say("board.wrong_code", name=name))
    return redirect("/")


def upload(request: HttpRequest) -> HttpResponse:
    account = request.account
    new = exports.hand_in(account, uploaded(request))
    return done(request, "handed_in", new=len(new), name=account.name, id=account.member_id)


def download(request: HttpRequest, handle: str) -> HttpResponse:
    allowed = Export.objects if request.account.is_teacher else request.account.exports
    export = get_object_or_404(allowed, handle=handle)
    name = exports.file_name(export.account, export)
    return FileResponse(io.BytesIO(export.data), as_attachment=True, filename=name)


def save_settings(request: HttpRequest) -> HttpResponse:
    account = request.account
    accounts.set_learner(account, request.POST.get("learner", "").strip() or account.name)
    account.listed = "listed" in request.POST
    account.share = (account.share or secrets.token_hex(12)) if "shared" in request.POST else None
    account.save(update_fields=["listed", "share"])
    return done(request, "saved")


def make_token(request: HttpRequest) -> HttpResponse:
    return showing.show_at("/tokens/new", accounts.add_token(request.account))


def show_token(request: HttpRequest) -> HttpResponse:
    token = showing.to_show(request, request.account)
    return render(request, "token.html", agent_lines(request, token))


def revoke_token(request: HttpRequest, number: int) -> HttpResponse:
    get_object_or_404(request.account.tokens, pk=number, is_invitation=False).delete()
    return done(request, "revoked")


def leaderboard(request: HttpRequest) -> HttpResponse:
    page = Paginator(standings.leaders(), PAGE_ROWS).get_page(request.GET.get("page"))
    return render(request, "leaderboard.html", {"page": page})


def shared(request: HttpRequest, key: str) -> HttpResponse:
    account = get_object_or_404(Account, share=key)
    return render(
        request, "shared.html", {"name": account.name, "card": standings.card_of(account)}
    )

"""Shows a new token or invitation on a page that can be reloaded.

The database has only its hash, so the browser that asked for it holds it for a few minutes.
"""

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from callcheck.board.accounts import holder_of
from callcheck.board.models import Account
from callcheck.board.refusals import Refusal

MINUTES = 10


def cookie() -> str:
    return f"{settings.SESSION_COOKIE_NAME}_new"


def show_at(route: str, token: str) -> HttpResponse:
    response = redirect(route)
    options = {"secure": settings.BOARD.https, "httponly": True, "samesite": "Strict"}
    response.set_cookie(cookie(), token, max_age=60 * MINUTES, path=route, **options)
    return response


def to_show(request: HttpRequest, account: Account) -> str:
    token = str(request.COOKIES.get(cookie(), ""))
    if holder_of(token) != account:
        raise Refusal(410, "shown_before")
    return token

"""Holds each request to its route's rule: who may call it, how often, and with how much."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from limits import RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter

from callcheck import words
from callcheck.board.accounts import holder_of, signed_in
from callcheck.board.models import Account
from callcheck.board.refusals import Refusal, is_api, is_from_course, refuse
from callcheck.files import KB, MB, size_text

Who = Literal["anyone", "class", "learner", "teacher"]

FORM_BYTES, EXPORT_BYTES, AUDIT_BYTES = 64 * KB, 2 * MB, 32 * MB
# A whole class may sign in from one address.
ACCOUNT_RATE, ADDRESS_RATE = RateLimitItemPerMinute(120), RateLimitItemPerMinute(600)
HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; img-src data:; "
    "form-action 'self'; frame-ancestors 'none'; base-uri 'none'",
}


@dataclass(frozen=True)
class Rule:
    method: str
    who: Who
    most_bytes: int


class Guard:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response
        self.limiter = FixedWindowRateLimiter(MemoryStorage())

    def __call__(self, request: HttpRequest) -> HttpResponse:
        # The browser edition names the language of the lesson that is open.
        named = request.GET.get("language") if is_from_course(request) else None
        preferred = dict(settings.LANGUAGES)[request.LANGUAGE_CODE]
        words.asked.set(named if named in words.LANGUAGES else preferred)
        response = self.get_response(request)
        for name, value in HEADERS.items():
            response[name] = value
        return response

    def process_view(self, request: HttpRequest, view: object, *_: object) -> HttpResponse | None:
        try:
            self.admit(request, vars(view)["rule"])
        except Refusal as refusal:
            return refuse(request, refusal)
        return None

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        return refuse(request, error) if isinstance(error, Refusal) else None

    def admit(self, request: HttpRequest, rule: Rule) -> None:
        account = request.account = caller(request)
        rate = ACCOUNT_RATE if account else ADDRESS_RATE
        if not self.limiter.hit(rate, str(account.pk) if account else request.META["REMOTE_ADDR"]):
            raise Refusal(429, "too_often", limit=rate.amount)
        if request.method.replace("HEAD", "GET") != rule.method:
            raise Refusal(405, "wrong_method", method=rule.method)
        if not account and is_api(request) and "Authorization" in request.headers:
            raise Refusal(401, "wrong_token")
        if rule.who != "anyone":
            if not account:
                raise Refusal(401, "no_token" if is_api(request) else "sign_in_first")
            if rule.who not in ("class", "teacher" if account.is_teacher else "learner"):
                raise Refusal(403, f"only_{rule.who}")
        if int(request.META.get("CONTENT_LENGTH") or 0) > rule.most_bytes:
            raise Refusal(413, "too_large", limit=size_text(rule.most_bytes))


def caller(request: HttpRequest) -> Account | None:
    """The API takes no cookie, so no other site can call it for a learner."""
    if not is_api(request):
        return signed_in(request.session)
    scheme, _, text = request.headers.get("Authorization", "").partition(" ")
    return holder_of(text) if scheme.lower() == "bearer" else None

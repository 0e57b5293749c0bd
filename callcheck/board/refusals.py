"""Saying no: as JSON to a program, and as a page to a person."""

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render

from callcheck.words import say


class Refusal(Exception):
    """A view may raise this, and its message is shown."""

    def __init__(self, status: int, key: str, /, **values: object) -> None:
        super().__init__(say(f"board.{key}", **values))
        self.status = status


def is_api(request: HttpRequest) -> bool:
    return bool(request.path.startswith("/api/"))


def is_from_course(request: HttpRequest) -> bool:
    return bool(request.path.startswith("/course/board"))


def as_json(document: dict[str, object], status: int = 200) -> HttpResponse:
    return JsonResponse(document, status=status, json_dumps_params={"ensure_ascii": False})


def refuse(request: HttpRequest, refusal: Refusal) -> HttpResponse:
    if is_api(request) or is_from_course(request):
        response = as_json({"error": str(refusal)}, refusal.status)
    else:
        page = "sign_in.html" if refusal.status == 401 else "refusal.html"
        response = render(request, page, {"problem": refusal}, status=refusal.status)
    if refusal.status == 401:
        response["WWW-Authenticate"] = "Bearer"
    if refusal.status == 429:
        response["Retry-After"] = "60"
    return response


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    return refuse(request, Refusal(403, "stale_form"))


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    return refuse(request, Refusal(400, "bad_request"))


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return refuse(request, Refusal(404, "not_found"))


def broken(request: HttpRequest) -> HttpResponse:
    """With no template, whose messages would need the database."""
    if is_api(request):
        return as_json({"error": say("board.broken")}, 500)
    return HttpResponse(say("board.broken"), "text/plain; charset=utf-8", status=500)

"""Every route, and who may call it. `guard.py` refuses the rest."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern, path
from django.views.decorators.csrf import csrf_exempt
from django.views.i18n import set_language

from callcheck.board import api, browser, gradebook, pages, refusals, teaching
from callcheck.board.guard import AUDIT_BYTES, EXPORT_BYTES, FORM_BYTES, Rule, Who


def route(
    method: str, pattern: str, who: Who, view: Callable[..., HttpResponse], most: int = FORM_BYTES
) -> URLPattern:
    def ruled(request: HttpRequest, **parts: object) -> HttpResponse:
        return view(request, **parts)

    vars(ruled)["rule"] = Rule(method, who, most)
    return path(pattern, csrf_exempt(ruled) if pattern.startswith("api/") else ruled)


urlpatterns = [
    route("POST", "api/claims", "learner", api.post_claims),
    route("POST", "api/exports", "learner", api.post_export, EXPORT_BYTES),
    route("GET", "api/me", "learner", api.me),
    route("GET", "api/challenges/callcheck", "anyone", api.challenge),
    route("GET", "api/challenges/callcheck/files", "anyone", api.files),
    route("GET", "", "anyone", pages.home),
    route("POST", "language", "anyone", set_language),
    route("POST", "sign-in", "anyone", pages.sign_in),
    route("POST", "sign-out", "anyone", pages.sign_out),
    route("GET", "shared/<slug:key>", "anyone", pages.shared),
    route("GET", "leaderboard", "class", pages.leaderboard),
    route("POST", "claims", "learner", pages.paste),
    route("POST", "exports", "learner", pages.upload, EXPORT_BYTES),
    route("GET", "exports/<slug:handle>", "class", pages.download),
    route("POST", "settings", "learner", pages.save_settings),
    route("POST", "tokens", "learner", pages.make_token),
    route("GET", "tokens/new", "learner", pages.show_token),
    route("POST", "tokens/<int:number>/revoke", "learner", pages.revoke_token),
    route("GET", "course/board", "anyone", browser.about),
    route("POST", "course/board/exports", "learner", browser.hand_in, EXPORT_BYTES),
    route("GET", "teacher", "teacher", teaching.overview),
    route("GET", "teacher/lessons/<slug:id>", "teacher", teaching.lesson),
    route("GET", "teacher/learners", "teacher", teaching.learners),
    route("GET", "teacher/learners/<int:number>", "teacher", teaching.learner),
    route("POST", "teacher/learners/<int:number>/invite", "teacher", teaching.invite),
    route("GET", "teacher/learners/<int:number>/invited", "teacher", teaching.invited),
    route("POST", "teacher/learners/<int:number>/id", "teacher", teaching.correct_id),
    route("POST", "teacher/learners/<int:number>/remove", "teacher", teaching.remove),
    route("GET", "teacher/learners/<int:number>/ask/<slug:action>", "teacher", teaching.ask),
    route("GET", "teacher/work/<int:number>", "teacher", teaching.version),
    route("GET", "teacher/gradebook", "teacher", gradebook.show),
    route("GET", "teacher/gradebook.csv", "teacher", gradebook.download),
    route("GET", "teacher/exports.zip", "teacher", teaching.download),
    route("POST", "teacher/audit", "teacher", teaching.upload_audit, AUDIT_BYTES),
]
handler400, handler404, handler500 = refusals.bad_request, refusals.not_found, refusals.broken

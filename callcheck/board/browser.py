"""What the browser edition asks of the board that serves it. It has the learner's session."""

from django.http import HttpRequest, HttpResponse
from django.middleware.csrf import get_token

from callcheck.board import exports
from callcheck.board.refusals import as_json
from callcheck.words import say


def about(request: HttpRequest) -> HttpResponse:
    account = request.account
    return as_json(
        {
            "board": say("board.title"),
            "button": say("board.hand_in"),
            "csrf": get_token(request),
            "is_learner": bool(account and not account.is_teacher),
            "sign_in": say("board.sign_in_to_hand_in"),
            "unreachable": say("board.unreachable"),
        }
    )


def hand_in(request: HttpRequest) -> HttpResponse:
    account = request.account
    new = exports.hand_in(account, request.body)
    who = {"name": account.name, "id": account.member_id}
    return as_json({"message": say("board.handed_in", new=len(new), **who)})

"""Who may call each route, with how much, and how often."""

import ast
import re

from callcheck import ROOT
from callcheck.files import KB, MB
from tests.support.people import Person, audit_of, export_of, needs_board, token_in, words

pytestmark = needs_board

# The status for a stranger, a wrong token, a learner's agent, a learner and the teacher.
# The API is sent a token, and the pages a session, if that token can start one.
OPEN, SHUT = (200, 401, 200, 200, 200), (401, 401, 401, 403)
ROUTES = {
    "POST api/claims": (401, 401, 200, 200, 403),
    "POST api/exports": (401, 401, 200, 200, 403),
    "GET api/me": (401, 401, 200, 200, 403),
    "GET api/challenges/callcheck": OPEN,
    "GET api/challenges/callcheck/files": OPEN,
    "GET ": (200, 200, 200, 200, 302),
    "POST language": (302,) * 5,
    "GET shared/<slug:key>": (200,) * 5,
    "GET leaderboard": (401, 401, 401, 200, 200),
    "POST claims": (401, 401, 401, 302, 403),
    "POST exports": (401, 401, 401, 302, 403),
    "POST settings": (401, 401, 401, 302, 403),
    "GET exports/<slug:handle>": (401, 401, 401, 200, 200),
    "POST tokens": (401, 401, 401, 302, 403),
    "GET tokens/new": (401, 401, 401, 200, 403),
    "GET course/board": (200,) * 5,
    "POST course/board/exports": (401, 401, 401, 200, 403),
    "POST tokens/<int:number>/revoke": (401, 401, 401, 302, 403),
    "GET teacher": (*SHUT, 200),
    "GET teacher/lessons/<slug:id>": (*SHUT, 200),
    "GET teacher/learners": (*SHUT, 200),
    "GET teacher/learners/<int:number>": (*SHUT, 200),
    "POST teacher/learners/<int:number>/invite": (*SHUT, 302),
    "GET teacher/learners/<int:number>/invited": (*SHUT, 200),
    "GET teacher/learners/<int:number>/ask/<slug:action>": (*SHUT, 200),
    "POST teacher/learners/<int:number>/id": (*SHUT, 302),
    "GET teacher/work/<int:number>": (*SHUT, 200),
    "GET teacher/gradebook": (*SHUT, 200),
    "GET teacher/gradebook.csv": (*SHUT, 200),
    "GET teacher/exports.zip": (*SHUT, 200),
    "POST teacher/audit": (*SHUT, 302),
    "POST teacher/learners/<int:number>/remove": (*SHUT, 302),
    "POST sign-in": (401, 401, 401, 302, 302),
    "POST sign-out": (302,) * 5,
}


def revoking(learner):
    return re.findall(r"/tokens/\d+/revoke", learner.page("/").text)


def test_every_route_is_in_the_table():
    tree = ast.parse((ROOT / "callcheck/board/urls.py").read_bytes())
    [routes] = (node.value.elts for node in tree.body if "urlpatterns =" in ast.unparse(node))
    assert {f"{x.args[0].value} {x.args[1].value}" for x in routes} == ROUTES.keys()


def test_who_may_call_each_route(board):
    ada, bob = board.learner().signed_in(), board.learner().signed_in()
    bob.post("/settings", shared="on")
    ada.agent()
    ada.hand_in(export_of(ada.name))
    hers = board.teacher().page(board.page_of(ada)).text
    blanks = {
        "teacher/work/<int:number>": re.search(r"teacher/work/\d+", hers)[0],
        "<slug:handle>": re.search(r"/exports/(\w+)", hers)[1],
        "<slug:action>": "remove",
        "tokens/<int:number>/revoke": revoking(ada)[0][1:],
        "teacher/learners/<int:number>": board.page_of(bob)[1:],
        "<slug:key>": re.search(r"/shared/(\w+)", bob.page("/").text)[1],
        "<slug:id>": "l01",
    }
    callers = [board.stranger(), board.stranger("cc_wrong"), ada.agent(), ada, board.teacher()]
    callers[2].post("/sign-in", invitation=callers[2].token)

    def call(who, method, route):
        for blank, value in blanks.items():
            route = route.replace(blank, value)
        file = audit_of("x") if "audit" in route else export_of(ada.name)
        if route.startswith("/api/"):
            body = file if "exports" in route else b'{"claims": []}' * (method == "POST")
            client = who.api if who.token else who.browser.request
            return client(method, route, content=body).status_code
        if route == "/course/board/exports":
            headers = {"X-CSRFToken": who.csrf()}
            return who.browser.post(route, content=file, headers=headers).status_code
        if method == "GET":
            return who.browser.get(route).status_code
        return who.post(route, file, follow=False, invitation=who.token).status_code

    found = {
        name: tuple(call(who, *name.replace(" ", " /").split()) for who in callers)
        for name in ROUTES
    }
    assert found == ROUTES
    assert ada.page("/leaderboard").status_code == 401  # since she has signed out


def test_no_form_works_from_another_site(board):
    ada, teacher = board.learner().signed_in(), board.teacher()
    forms = [name[5:] for name in ROUTES if name.startswith("POST") and "api/" not in name]
    for form in forms:
        who = teacher if form.startswith("teacher") else ada
        browser = who.browser
        route = "/" + form.replace("<int:number>", "1")
        secret = {"csrfmiddlewaretoken": who.csrf()}
        elsewhere = browser.post(route, data=secret, headers={"Origin": "http://127.0.0.1:1"})
        replies = [browser.post(route), elsewhere, browser.get(route)]
        assert [reply.status_code for reply in replies] == [403, 403, 405], route
    assert ada.browser.post("/api/claims", json={"claims": [ada.claim()]}).status_code == 401
    assert "frame-ancestors 'none'" in ada.page("/").headers["Content-Security-Policy"]
    misnamed = ada.browser.get("/", headers={"Host": "another.example"})
    assert (misnamed.status_code, "--address" in misnamed.text) == (400, True)


def test_only_its_owner_revokes_a_token_and_then_it_gets_401(board):
    ada, bob = board.learner().signed_in(), board.learner().signed_in()
    agent = ada.agent()
    [route] = revoking(ada)
    assert (bob.post(route).status_code, agent.me()["id"]) == (404, ada.id)
    assert agent.token not in ada.page("/").text
    ada.post(route)
    assert agent.send(agent.claim()).status_code == 401
    assert [ada.post("/tokens").status_code for _ in range(11)] == [200] * 10 + [409]


def test_a_new_invitation_ends_the_old_one_and_keeps_the_work(board):
    ada = board.learner().signed_in()
    agent = ada.agent()
    agent.send(agent.claim())
    token = token_in(board.teacher().post(f"{board.page_of(ada)}/invite"))
    replies = [ada.send(), agent.send(), ada.page("/leaderboard")]
    assert [reply.status_code for reply in replies] == [401] * 3
    assert Person(board.addresses, token).signed_in().me()["points"] == 10


def test_reloading_a_new_token_or_invitation_makes_no_other(board):
    ada, bob, teacher = board.learner().signed_in(), board.learner(), board.teacher()
    token = ada.post("/tokens")
    assert token_in(ada.page(token.url.path)) == token_in(token)
    assert len(revoking(ada)) == 1
    ada.post("/sign-out")
    ada.post("/sign-in", invitation=bob.token)  # the next person at this computer
    assert ada.page(token.url.path).status_code == 410

    assert f'href="{board.page_of(ada)}/ask/invite"' in teacher.page(board.page_of(ada)).text
    question = teacher.page(f"{board.page_of(ada)}/ask/invite")
    assert f"Replace the invitation of {ada.name} ({ada.id})?" in words(question)
    assert ada.me()["id"] == ada.id
    invitation = teacher.post(f"{board.page_of(ada)}/invite")
    assert token_in(teacher.page(invitation.url.path)) == token_in(invitation)
    assert Person(board.addresses, token_in(invitation)).me()["id"] == ada.id


def test_a_learner_is_seen_by_others_only_by_choice(board):
    ada, bob = board.learner().signed_in(), board.learner().signed_in()
    ada.send(ada.claim())
    ada.hand_in(export_of(ada.name, answers=["my private thought"]))
    assert f"{ada.name} " not in words(bob.page("/leaderboard"))
    link = re.search(r"/shared/\w+", ada.post("/settings", listed="on", shared="on").text)[0]
    assert f"{ada.name} 0 20" in words(bob.page("/leaderboard"))
    shown = words(board.stranger().page(link))
    assert "Verified 0 Self-reported 20" in shown
    assert "private" not in shown and ada.id not in shown
    ada.post("/settings")
    assert f"{ada.name} " not in words(bob.page("/leaderboard"))
    assert board.stranger().page(link).status_code == 404


def test_a_request_past_a_size_is_refused(board):
    ada = board.learner().signed_in()
    replies = [
        ada.api("POST", "/api/claims", content=b" " * (64 * KB + 1)),
        ada.api("POST", "/api/claims", content=iter([b" " * KB] * 65)),  # with no stated length
        ada.post("/claims", codes="A" * 64 * KB),
        ada.hand_in(b" " * (2 * MB + 1)),
        ada.post("/exports", b" " * 2 * MB),
        ada.hand_in(export_of(ada.name, " " * 8 * MB)),
    ]
    assert [reply.status_code for reply in replies] == [413] * 6
    limits = [re.search(r"\d+ [KM]B", reply.text)[0] for reply in replies]
    assert limits == ["64 KB"] * 3 + ["2 MB", "2 MB", "8 MB"]


def test_too_many_requests_are_refused_and_hold_up_nobody_else(board):
    ada, bob = board.learner(), board.learner()
    replies = (ada.api("GET", "/api/me") for _ in range(1000))
    count, refusal = next(x for x in enumerate(replies) if x[1].status_code != 200)
    assert count >= 120
    assert (refusal.status_code, refusal.headers["Retry-After"]) == (429, "60")
    assert bob.send(bob.claim()).status_code == 200

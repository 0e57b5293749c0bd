"""Codes, sent to the API and pasted into the page."""

import io
import json
import zipfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

from callcheck.course import find
from tests.support.boards import IDS, every_claim
from tests.support.people import needs_board, words

pytestmark = needs_board


def statuses(reply):
    return [result["status"] for result in reply.json()["results"]]


def test_each_code_is_worth_ten_points_once(board):
    ada = board.learner()
    reply = ada.send(ada.claim(), ada.claim(), ada.claim("l02", "reflection")).json()
    assert [(x["status"], x["kind"], x["points"]) for x in reply["results"]] == [
        ("accepted", "tests", 10),
        ("duplicate", "tests", 0),
        ("accepted", "reflection", 10),
    ]
    assert statuses(ada.send(ada.claim())) == ["duplicate"]
    assert (reply["points"], ada.me()["points"], ada.me()["verified_points"]) == (20, 20, 0)
    assert set(ada.standings().values()) == {"self-reported"}
    assert ada.send(*every_claim(ada.name)).json()["points"] == 20 * len(IDS)


def test_the_same_claim_twenty_times_at_once_counts_once(board):
    ada, together = board.learner(), Barrier(20)

    def send(number):
        together.wait()
        return statuses(ada.send(ada.claim(), process=number % 2))[0]

    with ThreadPoolExecutor(20) as pool:
        assert Counter(pool.map(send, range(20))) == {"accepted": 1, "duplicate": 19}
    assert (ada.me()["points"], len(ada.me()["claims"])) == (10, 1)


def test_a_wrong_claim_says_why_and_costs_the_others_nothing(board):
    ada, bob = board.learner(), board.learner()
    wrong = {
        f"no code for {ada.name}": bob.claim(),
        "is for l01": ada.claim() | {"checkpoint": "l02"},
        "from l01 to": ada.claim() | {"checkpoint": "l99\0"},
        "only the course": ada.claim() | {"course": "another"},
    }
    *rejected, last = ada.send(*wrong.values(), ada.claim("l03")).json()["results"]
    for cause, result in zip(wrong, rejected, strict=True):
        assert result["status"] == "rejected" and cause in result["message"]
    assert (last["status"], ada.me()["points"], bob.me()["points"]) == ("accepted", 10, 0)


def test_a_body_that_is_no_list_of_claims(board):
    ada = board.learner()
    many = json.dumps({"claims": [ada.claim()] * 201}).encode()
    surrogate = json.dumps({"claims": [ada.claim() | {"code": "\ud800"}]}).encode()
    for body in (b"", b"[]", b"\xff", b'{"claims": [{"code": 1}]}', b"[" * 9999, many, surrogate):
        reply = ada.api("POST", "/api/claims", content=body)
        assert reply.status_code == 400 and "The fault is at" in reply.json()["error"]
    from_powershell = json.dumps({"claims": [ada.claim()]}).encode("utf-16")
    assert statuses(ada.api("POST", "/api/claims", content=from_powershell)) == ["accepted"]


def test_codes_may_be_made_from_a_name_that_the_account_has_set(board):
    ada, bob = board.learner(), board.learner()
    as_enrolled, ada.name = ada.claim(), "小艾"
    assert statuses(ada.send(ada.claim())) == ["rejected"]
    assert statuses(ada.send(ada.claim(), as_enrolled, learner="小艾")) == ["accepted", "duplicate"]
    assert statuses(ada.send(ada.claim("l02"))) == ["accepted"]
    assert ada.send(bob.claim("l03"), learner=bob.name).status_code == 409
    assert ada.send(learner="a\0b").status_code == 400
    assert (ada.me()["learner"], ada.me()["points"]) == ("小艾", 20)


def test_a_code_is_found_however_it_is_pasted(board):
    ada = board.learner().signed_in()
    a, b, c, d, e = (ada.claim(id)["code"] for id in IDS[:5])
    wide = "".join(chr(ord(letter) + 0xFEE0) for letter in c)
    for text in (f" {a.lower()}\n", f"{b[:4]}-{b[4:]}", f"完成码：{wide}。"):
        assert "New codes: 1. Already counted: 0." in words(ada.post("/claims", codes=text))
    table = f"l01 Contracts {a}  l04 {d}, l05 `{e}`"
    assert "New codes: 2. Already counted: 1." in words(ada.post("/claims", codes=table))
    assert f"no code for {ada.name}" in words(ada.post("/claims", codes="AAAAAAAA"))
    assert ada.me()["points"] == 50


def test_a_mistyped_code_beside_a_good_one_is_named(board):
    ada = board.learner().signed_in()
    good, other = ada.claim()["code"], ada.claim("l02")["code"]
    for slip in (other[:-1], f"{other[:-1]}O", f"{other}X".lower(), "ABCD-EFGH"):
        said = words(ada.post("/claims", codes=f"{good}, {slip}"))
        assert f"Not counted: {slip}." in said and "Already counted" in said
    table = f"learner-1a2b3c: l01 Streamed replies passed {good[:4]}-{good[4:]} pending"
    assert "Not counted" not in words(ada.post("/claims", codes=table))
    assert ada.me()["points"] == 10


def test_a_claim_need_not_name_its_checkpoint(board):
    ada = board.learner()
    codes = (ada.claim("l02")["code"], "AAAAAAAA")
    results = ada.send(*({"course": "callcheck", "code": x} for x in codes)).json()["results"]
    assert [(x["checkpoint"], x["status"]) for x in results] == [
        ("l02", "accepted"),
        (None, "rejected"),
    ]


def test_an_agent_gets_the_brief_and_a_course_with_blank_starters(board):
    brief = board.stranger().page("/api/challenges/callcheck").json()
    assert [each["checkpoint"] for each in brief["checkpoints"]] == IDS
    assert "--submit" in brief["brief"] and brief["files"] in brief["start"]
    with zipfile.ZipFile(io.BytesIO(board.stranger().page(brief["files"]).content)) as archive:
        starter = archive.read(f"callcheck/starter/{find('l01').starter.name}")
        assert starter == find("l01").blank_starter.read_bytes()
        assert "callcheck/verify.py" in archive.namelist()
        assert [name for name in archive.namelist() if "/.callcheck/" in name] == []


def test_each_request_is_answered_in_its_own_language(board):
    ada = board.learner()

    def message(language):
        claims = {"claims": [ada.claim() | {"checkpoint": "l02"}]}
        reply = ada.api("POST", "/api/claims", headers={"Accept-Language": language}, json=claims)
        return reply.json()["results"][0]["message"]

    with ThreadPoolExecutor(8) as pool:
        said = list(pool.map(message, ["zh-CN,zh", "en-GB"] * 8))
    assert said == ["这是 l01 的完成码。", "That code is for l01."] * 8

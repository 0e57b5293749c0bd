"""Starting a board, killing it, and what it leaves on the disk."""

import re
import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from functools import partial
from itertools import cycle

import httpx2
import pytest

from callcheck import ROOT
from tests.support.boards import IDS, every_claim, invitations, running, write_roster
from tests.support.people import Class, needs_board

pytestmark = needs_board


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "class 班"


@pytest.fixture
def roster(tmp_path):
    return write_roster(tmp_path / "roster.csv", 8)


def test_every_acknowledged_claim_survives_a_kill(new_database, folder, roster):
    database, acknowledged = new_database(), []

    def start():
        return running(folder, "--roster", roster, database=database)

    with start() as one, start() as other:
        board = Class(folder, one.address, other.address)

        def send_all(id):
            learner = board.learner(id)
            with suppress(httpx2.TransportError):
                for number, lesson in enumerate(IDS):
                    reply = learner.send(learner.claim(lesson), process=number % 2)
                    assert reply.json()["results"][0]["status"] == "accepted"
                    acknowledged.append((id, lesson))
                    if len(acknowledged) >= 40:  # while the others are in mid-request
                        one.process.kill()
                        other.process.kill()

        with ThreadPoolExecutor(8) as pool:
            list(pool.map(send_all, board.invited))
    with start() as again:
        board = Class(folder, again.address)
        kept = {(id, x) for id in board.invited for x, _ in board.learner(id).standings()}
    assert 40 <= len(acknowledged) < 8 * len(IDS)
    assert set(acknowledged) <= kept


def test_a_whole_class_sends_every_code_at_once_and_none_is_lost(new_database, folder, tmp_path):
    database, roster = new_database(), write_roster(tmp_path / "roster.csv", 60)
    start = partial(running, folder, "--roster", roster, database=database)

    def call(server, person, route, body=None):
        headers = {"Authorization": f"Bearer {person['token']}"}
        with httpx2.Client(headers=headers, timeout=120, trust_env=False) as client:
            reply = client.request("POST" if body else "GET", server.address + route, json=body)
        return reply.raise_for_status().json()

    def send_all(server, person):
        call(server, person, "/api/claims", {"claims": every_claim(person["name"])})

    with start() as one, start() as other, ThreadPoolExecutor(50) as pool:
        list(pool.map(send_all, cycle([one, other]), invitations(folder)))
    with start() as again:
        kept = [len(call(again, person, "/api/me")["claims"]) for person in invitations(folder)]
    assert kept == [2 * len(IDS)] * 60


def test_a_roster_grows_and_each_token_is_written_once(folder, roster):
    roster.write_text("Autumn term;\r\nID;Name\r\n007;张伟\r\n008;Ada\r\n", "utf-8-sig")
    with running(folder, "--roster", roster):
        first, teacher = invitations(folder), (folder / "teacher.txt").read_text()
    assert [(x["id"], x["name"]) for x in first] == [("007", "张伟"), ("008", "Ada")]

    roster.write_text("id,name\n008,Ada Lovelace\n009,Bob\n")
    with running(folder, "--roster", roster) as server:
        assert invitations(folder)[:2] == first and len(invitations(folder)) == 3
        ada = Class(folder, server.address).learner("008")
        assert (ada.send(ada.claim()).json()["points"], ada.me()["name"]) == (10, "Ada Lovelace")
        assert "No longer on the roster: 1" in server.log.read_text("utf-8")
    assert (folder / "teacher.txt").read_text() == teacher
    stored = b"".join(path.read_bytes() for path in folder.glob("board.sqlite3*"))
    assert b"Lovelace" in stored and not re.search(rb"cc_[0-9a-f]{40}", stored)
    if sys.platform != "win32":
        assert {path.stat().st_mode & 0o077 for path in (folder, *folder.glob("*.csv"))} == {0}

    (folder / "invitations.csv").write_bytes(resaved := b"id;name;token\r\n7;?;x\r\n")
    (folder / "teacher.txt").unlink()
    roster.write_text("id,name\n010,Cy\n")
    with running(folder, "--roster", roster) as server:
        board = Class(folder, server.address)
        assert board.teacher().page("/teacher").status_code == 200
        assert board.stranger().post("/sign-in", invitation=teacher).status_code == 401
    assert list(board.invited) == ["010"]
    assert [path.read_bytes() for path in folder.glob("invitations.earlier-*")] == [resaved]


def test_a_backup_made_while_it_runs_is_a_whole_board(folder, roster, tmp_path):
    (copy := tmp_path / "restored").mkdir()
    with running(folder, "--roster", roster) as server:
        ada = Class(folder, server.address).learner()
        ada.send(ada.claim())
        with closing(sqlite3.connect(folder / "board.sqlite3")) as database:
            database.execute("VACUUM INTO ?", [str(copy / "board.sqlite3")])
    shutil.copy(folder / "invitations.csv", copy)
    with running(copy) as server:
        assert Class(copy, server.address).learner().me()["points"] == 10

    with closing(sqlite3.connect(copy / "board.sqlite3")) as database, database:
        database.execute(
            "INSERT INTO django_migrations VALUES (99, 'board', '9999_x', '2030-01-01')"
        )
    with pytest.raises(RuntimeError, match="A later release"), running(copy):
        pass


def test_behind_https_and_with_the_browser_edition(folder, roster, tmp_path):
    (site := tmp_path / "site").mkdir()
    (site / "index.html").write_text("the course")
    (site / "python.wasm").write_bytes(b"\0asm")
    options = ["--roster", roster, "--serve", site, "--address", "https://board.example/"]
    with running(folder, *options) as server:
        ada = Class(folder, server.address).learner()
        assert ada.page("/course").text == "the course"
        assert ada.browser.get("/course/index.html?path=a.ipynb").text == "the course"
        assert ada.page("/course/python.wasm").headers["Content-Type"] == "application/wasm"
        assert ada.page("/course/%2e%2e/roster.csv").status_code == 404

        # As a proxy passes a browser's requests on.
        proxy = {"Host": "board.example", "Origin": "https://board.example"}
        [(cookie, secret)] = ada.browser.get("/", headers=proxy).cookies.items()
        form = {"invitation": ada.token, "csrfmiddlewaretoken": secret}
        proxy["Cookie"] = f"{cookie}={secret}"
        reply = ada.browser.post("/sign-in", data=form, headers=proxy)
        assert reply.status_code == 302 and "Secure" in reply.headers["Set-Cookie"]
        proxy["Cookie"] = "; ".join(map("=".join, reply.cookies.items()))
        home = ada.browser.get("/", headers=proxy).text
        assert (
            "curl https://board.example/api/claims" in home and 'href="/course/index.html"' in home
        )
        chinese = ada.browser.get("/", headers=proxy | {"Accept-Language": "zh-CN"}).text
        assert 'href="/course/index.zh.html"' in chinese

        def guess(address):
            headers = {"Authorization": "Bearer wrong", "X-Forwarded-For": address}
            return ada.api("GET", "/api/me", headers=headers).status_code

        assert any(guess("127.0.0.2") == 429 for _ in range(3000))
        assert (guess("127.0.0.3"), ada.me()["id"]) == (401, ada.id)


def test_two_boards_on_one_host_keep_their_own_sessions(folder, roster, tmp_path):
    second = tmp_path / "second"
    with running(folder, "--roster", roster) as one, running(second, "--roster", roster) as other:
        ada = Class(folder, one.address).learner().signed_in()
        bob = Class(second, other.address).learner().signed_in()
        ada.browser.cookies.update(bob.browser.cookies)  # as one browser holds them
        for server in (one, other):
            assert ada.page(f"{server.address}/leaderboard").status_code == 200


def test_a_board_that_cannot_start_says_why(folder, tmp_path):
    def cause(*arguments, place=folder, database=""):
        with pytest.raises(RuntimeError) as caught, running(place, *arguments, database=database):
            pass
        assert "Traceback" not in str(caught.value) and "hunter2" not in str(caught.value)
        return str(caught.value)

    with running(folder) as server:
        assert "no learners yet" in server.log.read_text("utf-8")
        assert "can't listen on" in cause("--port", server.address.rpartition(":")[2])
    assert "must look like" in cause(database="postgresql://ada:hunter2/@127.0.0.1:x/class")
    assert "can't keep its files" in cause(place=folder / "teacher.txt")
    (tmp_path / "board.sqlite3").write_text("no database" * 99)
    assert "database can't be used" in cause(place=tmp_path)


def test_the_migrations_match_the_models():
    command = [sys.executable, "-m", "tools.board_migration", "--check"]
    assert subprocess.run(command, cwd=ROOT).returncode == 0

"""Learners and a teacher, as clients of a running board, and the files that they send."""

import csv
import hashlib
import html
import io
import json
import os
import re
import sqlite3
import zipfile
from contextlib import closing
from importlib.util import find_spec

import httpx2
import pytest

from callcheck.course import find
from callcheck.progress import claim_code
from tests.support.boards import invitations

needs_board = [
    pytest.mark.slow,
    pytest.mark.skipif(
        not find_spec("django") and not os.environ.get("CALLCHECK_NEED_BOARD"),
        reason="the board needs requirements-board.txt",
    ),
]
MODULE = f"starter/{find('l01').starter.name}"
BLANK = find("l01").blank_starter.read_text("utf-8")
RIGHT = find("l01").solution.read_text("utf-8")
WRONG = RIGHT + "\nValueError = KeyError\n"  # fails clause 1.3 alone
UNBEGUN = {"status": "todo", "claim_code": None, "reflection_code": None, "answers": []}
TRANSPORT = httpx2.HTTPTransport(limits=httpx2.Limits(max_keepalive_connections=0))


class Person:
    """Their pages come from the first process and their API from the last, to mix the two."""

    def __init__(self, addresses, token="", name="", id=""):
        self.addresses, self.token, self.name, self.id = addresses, token, name, id
        self.browser = httpx2.Client(base_url=addresses[0], transport=TRANSPORT, timeout=60)

    def api(self, method, route, process=-1, headers=(), **body):
        headers = {"Authorization": f"Bearer {self.token}"} | dict(headers)
        client = httpx2.Client(transport=TRANSPORT, timeout=60, headers=headers)
        return client.request(method, self.addresses[process] + route, **body)

    def claim(self, lesson="l01", kind="tests"):
        code = claim_code(self.name, lesson, kind)
        return {"course": "callcheck", "checkpoint": lesson, "code": code}

    def send(self, *claims, process=-1, **fields):
        return self.api("POST", "/api/claims", process, json={"claims": claims, **fields})

    def hand_in(self, data):
        return self.api("POST", "/api/exports", content=data)

    def me(self):
        return self.api("GET", "/api/me").json()

    def standings(self):
        return {(x["checkpoint"], x["kind"]): x["status"] for x in self.me()["claims"]}

    def page(self, route):
        return self.browser.get(route, follow_redirects=True)

    def csrf(self):
        def cookies():
            return (x.value for x in self.browser.cookies.jar if "_csrf" in x.name)

        if not any(cookies()):
            self.page("/")
        return next(cookies())

    def post(self, route, file=None, follow=True, **fields):
        fields["csrfmiddlewaretoken"] = self.csrf()
        files = None if file is None else {"file": ("file", file)}
        return self.browser.post(route, data=fields, files=files, follow_redirects=follow)

    def signed_in(self):
        assert self.post("/sign-in", invitation=self.token).status_code == 200
        return self

    def agent(self):
        return Person(self.addresses, token_in(self.post("/tokens")), self.name, self.id)


class Class:
    def __init__(self, folder, *addresses, database=""):
        self.folder, self.addresses, self.database = folder, addresses, database
        self.invited = {row["id"]: row for row in invitations(folder)}
        self.unused = iter(self.invited)

    def learner(self, id=None):
        return Person(self.addresses, **self.who(id or next(self.unused)))

    def who(self, id):
        return {key: self.invited[id][key] for key in ("id", "name", "token")}

    def stranger(self, token=""):
        return Person(self.addresses, token)

    def teacher(self):
        token = (self.folder / "teacher.txt").read_text().strip()
        return Person(self.addresses, token).signed_in()

    def page_of(self, learner):
        """The route of the teacher's page about them."""
        teacher = self.teacher()
        lists = "".join(teacher.page(f"/teacher/learners?page={n}").text for n in (1, 2))
        return re.search(rf'"(/teacher/learners/\d+)".*>{learner.id}<', lists)[1]

    def download(self, learner):
        """The name and the bytes of their latest export, as the teacher gets it."""
        with zipfile.ZipFile(io.BytesIO(self.teacher().page("/teacher/exports.zip").content)) as z:
            *_, name = (x for x in z.namelist() if x.startswith(f"exports/{learner.id}-"))
            return name, z.read(name)

    def sql(self, *statements):
        """The rows that each gives, straight from the database."""
        if self.database:
            import psycopg

            connection = psycopg.connect(self.database, options="-c timezone=UTC")
        else:
            connection = sqlite3.connect(self.folder / "board.sqlite3", timeout=30)
        with closing(connection):
            cursors = map(connection.execute, statements)
            found = [each.fetchall() if each.description else [] for each in cursors]
            connection.commit()
        return found

    def backdate(self, file, time):
        """As if the board's clock had read `time` when that export came."""
        where = f"WHERE handle = '{file.removesuffix('.zip')[-20:]}'"
        self.sql(
            f"UPDATE board_export SET time = '{time}' {where}",
            f"UPDATE board_version SET time = '{time}' "
            f"WHERE export_id IN (SELECT id FROM board_export {where})",
        )

    def gradebook(self, query="lessons=1"):
        return marks_in(self.teacher().page(f"/teacher/gradebook.csv?{query}").content)


class BusyClass(Class):
    """Its tests would take one teacher past the limit on requests, so each gets their own."""

    def teacher(self):
        token = os.urandom(8).hex()
        self.sql(
            "INSERT INTO board_account (member_id, name, learner, is_teacher, listed, removed, "
            f"former_ids) VALUES ('{token}', '', '', true, false, false, '[]')",
            "INSERT INTO board_token (account_id, digest, is_invitation, ending, time) "
            f"SELECT id, '{hashlib.sha256(token.encode()).hexdigest()}', true, '', "
            f"CURRENT_TIMESTAMP FROM board_account WHERE member_id = '{token}'",
        )
        return Person(self.addresses, token).signed_in()


def marks_in(gradebook):
    """For each id, the lessons' cells and the total."""
    _, *rows = csv.reader(io.StringIO(gradebook.decode("utf-8-sig")))
    return {row[2]: row[5:] for row in rows}


def token_in(reply):
    return re.search(r'id="token">(\w+)', reply.text)[1]


def words(reply):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", reply.text)).split())


def export_of(name, source="", index=(), lesson="l01", **entry):
    """An export that claims both of one lesson's codes, unless `entry` says otherwise."""
    claimed = {
        "status": "passed",
        "claim_code": claim_code(name, lesson, "tests"),
        "reflection_code": claim_code(name, lesson, "reflection"),
        "answers": ["one", "two", "three"],
    }
    document = {"format": 1, "course": "callcheck", "learner": name, **dict(index)}
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        lessons = {"l01": {"status": "todo"}, lesson: claimed | entry}
        archive.writestr("export.json", json.dumps(document | {"lessons": lessons}))
        modules = {"l01": BLANK, lesson: source}
        for id, text in modules.items():
            archive.writestr(f"starter/{find(id).starter.name}", text)
    return data.getvalue()


def audit_of(file, error=None, **row):
    """What an audit prints of one export whose lesson 1 passes, unless `row` says otherwise."""
    passes = {"id": "l01", "status": "passed", "clauses": {}, "answers": ["one", "two", "three"]}
    passes |= {
        "code_is_theirs": True,
        "reflection_code_is_theirs": True,
        "copy_of_reference": False,
    }
    report = {"file": file, "error": error, "lessons": [] if error else [passes | row]}
    return json.dumps({"format": 1, "course": "callcheck", "submissions": [report]}).encode()

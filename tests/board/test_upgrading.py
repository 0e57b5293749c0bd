"""A class that was run on a past release carries on. That release's own code, from git, runs it."""

import io
import shutil
import zipfile

import pytest

from callcheck import ROOT
from tests.support.boards import running
from tests.support.copies import Copy
from tests.support.people import UNBEGUN, Class, export_of, needs_board, words
from tests.support.releases import STORED, unpacked

pytestmark = needs_board
RELEASE = "82d041c"
ROSTER = "id,name\n001,Ada\n002,Wei Wang\n003,Wei Wang\n004,Cy\n005,Di\n006,林 Ada\n007,Idle\n"
KEPT = (
    "SELECT id, member_id, name, learner, is_teacher, listed, share FROM board_account ORDER BY id",
    "SELECT * FROM board_token ORDER BY id",
    "SELECT * FROM board_claim ORDER BY id",
    "SELECT id, account_id, handle, time, data FROM board_export ORDER BY id",
)


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    folder = unpacked(RELEASE, tmp_path_factory.mktemp("release"))
    for lock in ROOT.glob("requirements*.txt"):  # so that it runs on the packages that are here
        shutil.copy(lock, folder)
    return Copy(folder)


def test_a_released_boards_class_carries_on(release, new_database, course, tmp_path):
    folder, roster, database = tmp_path / "class", tmp_path / "roster.csv", new_database()
    roster.write_text(ROSTER, "utf-8")
    right = release.solution("l01").read_text("utf-8")
    wrong = right + "\nValueError = KeyError\n"

    def everybody(board):
        return [board.learner(id).me() for id in board.invited]

    with running(folder, "--roster", roster, database=database, root=release.root) as server:
        old = Class(folder, server.address, database=database)
        ada, wei, twin, cy, di, lin = (old.learner().signed_in() for _ in range(6))
        ada.post("/settings", learner="Addie", listed="on", shared="on")
        agent = ada.agent()
        ada.hand_in(export_of("Addie", right, answers=["from her first computer"]))
        ada.send(ada.claim("l05"))
        wei.hand_in(export_of(wei.name, right))
        twin.hand_in(export_of(twin.name, wrong, status="failing", hints={"1.3": 1}))
        cy.hand_in(export_of(cy.name, right))
        di.hand_in(again := export_of(di.name, right))
        lin.hand_in((STORED / "export.zip").read_bytes())

        with zipfile.ZipFile(io.BytesIO(old.teacher().page("/teacher/exports.zip").content)) as z:
            z.extractall(tmp_path)
        audit = release.verify("--audit", str(tmp_path / "exports"), "--lessons", "1", "--json")
        assert "in it: 6." in words(old.teacher().post("/teacher/audit", audit.stdout.encode()))
        ada.hand_in(export_of("Addie", "begun", lesson="l02", **UNBEGUN))
        for number in range(20):  # which made that release drop the export that was audited
            cy.hand_in(export_of(cy.name, f"# {number}", lesson="l02", **UNBEGUN))
        di.hand_in(again)  # which gave it a new time
        rows, accounts = old.sql(*KEPT), everybody(old)
    assert [each["verified_points"] for each in accounts[:5]] == [20, 20, 10, 20, 20]

    with running(folder, "--roster", roster, database=database) as server:
        board = Class(folder, server.address, database=database)
        assert (board.sql(*KEPT), everybody(board)) == (rows, accounts)
        assert board.stranger(agent.token).me()["id"] == ada.id
        teacher = board.teacher()
        lesson = words(teacher.page("/teacher/lessons/l01"))
        assert "from her first computer" in lesson
        assert "Failed in the audit: Wei Wang 003" in lesson.partition(" 1.3 ")[2]
        assert "not yet passing: Wei Wang 003" in lesson
        assert "no verdict: Ada 001 Wei Wang 002" in lesson  # who copied the reference
        assert " 1.3 " in words(board.learner("003").signed_in().page("/"))

        def marks():
            return [row[0] for row in board.gradebook().values()]

        # That release didn't store enough to work out a failing mark.
        assert marks() == ["10", "10", "", "10", "10", "10", ""]
        reply = teacher.post("/teacher/audit", audit.stdout.encode())
        assert "in it: 5." in words(reply) and "no such export: 1" in words(reply)
        final = ["10", "10", "9.17", "10", "10", "10", ""]
        assert (marks(), everybody(board)) == (final, accounts)

        (course.root / "exports.zip").write_bytes(teacher.page("/teacher/exports.zip").content)
        audit = course.verify("--audit", "exports.zip", "--lessons", "1", "--json")
        assert "no such export" not in words(teacher.post("/teacher/audit", audit.stdout.encode()))
        assert (marks(), everybody(board)) == (final, accounts)
    old_download = course.json("--audit", str(tmp_path / "exports"), "--lessons", "1")
    assert [each["error"] for each in old_download["submissions"]] == [None] * 6

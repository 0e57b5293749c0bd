"""Rosters that come again, changed or spoilt; corrected ids; and learners who leave."""

import re

import pytest

from tests.support.boards import invitations, running
from tests.support.people import Class, Person, audit_of, export_of, needs_board, token_in, words

pytestmark = needs_board
ROSTER = "id,name\n007,Ada Lovelace\n008,Bob\n"


@pytest.fixture
def start(tmp_path):
    def start(roster):
        (tmp_path / "roster.csv").write_text(roster, "utf-8")
        return running(tmp_path / "class", "--roster", tmp_path / "roster.csv")

    return start


def test_nobody_is_enrolled_twice(start, tmp_path):
    with start(ROSTER):
        before = invitations(tmp_path / "class")
    for roster, cause in [
        ("7,Ada Lovelace\n8,Bob\n9,Cy", "dropped leading zeros"),
        ("7,Ada King", "dropped leading zeros"),
        ('5531,"Lovelace, Ada"\n008,Bob', "has that name under 007"),  # another system's ids
        ("007,Bob\n008,Ada Lovelace", "has that name under 008"),  # one column was sorted
    ]:
        with pytest.raises(RuntimeError, match=cause), start(f"id,name\n{roster}"):
            pass
        assert invitations(tmp_path / "class") == before
    with start(f"{ROSTER}009,Bob") as server:  # a namesake, listed beside the first
        board = Class(tmp_path / "class", server.address)
        assert list(board.gradebook()) == ["007", "008", "009"]
        assert board.learner("007").me()["name"] == "Ada Lovelace"


def test_a_roster_with_its_zeros_mends_one_without(start, tmp_path):
    with start(ROSTER.replace("00", "")):
        pass
    with start(ROSTER) as server:
        board = Class(tmp_path / "class", server.address)
        assert (list(board.gradebook()), board.learner("7").me()["id"]) == (["007", "008"], "007")


def test_the_old_roster_undoes_no_correction_and_no_removal(start, tmp_path):
    with start(ROSTER) as server:
        board = Class(tmp_path / "class", server.address)
        ada, bob, teacher = board.learner(), board.learner(), board.teacher()
        teacher.post(f"{board.page_of(ada)}/id", id="070")
        teacher.post(f"{board.page_of(bob)}/remove")
    with start(f"{ROSTER}070,Ada Lovelace") as server:  # with her old line still in it
        assert list(Class(tmp_path / "class", server.address).gradebook()) == ["070"]
        said = server.log.read_text("utf-8")
        assert "The id stays 070" in said and "was removed on the board" in said
    with start("id,name\n070,Ada Lovelace\n007,Cy") as server:  # whose id it really was
        assert list(Class(tmp_path / "class", server.address).gradebook()) == ["007", "070"]
    with pytest.raises(RuntimeError, match="belongs to Bob, who was"), start("id,name\n008,Di"):
        pass


def test_the_invitations_keep_the_rosters_other_columns(start, tmp_path):
    with start('Student,ID,SIS User ID,Email,Note\nAda,1,007,a@example.edu,"=1\n二"\n'):
        pass
    with start("First name,Last name,id,Email,token\nBob,Ng,008,b@example.edu,old\n"):
        ada, bob = invitations(tmp_path / "class")
    assert all(re.fullmatch(r"cc_\w{40}", row.pop("token")) for row in (ada, bob))
    assert [{key: cell for key, cell in row.items() if cell} for row in (ada, bob)] == [
        {"id": "007", "name": "Ada", "ID 2": "1", "Email": "a@example.edu", "Note": "'=1\n二"},
        {"id": "008", "name": "Bob Ng", "Email": "b@example.edu"}
        | {"First name": "Bob", "Last name": "Ng", "token 2": "old"},
    ]


def test_a_corrected_id_keeps_the_account_and_an_audit_under_way(board):
    ada, bob, teacher = board.learner(), board.learner(), board.teacher()
    ada.hand_in(export_of(ada.name))
    file, page = board.download(ada)[0], board.page_of(ada)
    for typed, cause in [(bob.id, f"belongs to {bob.name}"), ("=1", "An id has"), ("", "An id")]:
        assert cause in words(teacher.post(f"{page}/id", id=typed))
        assert ada.me()["id"] == ada.id
    assert f"The id is now {ada.id}x." in words(teacher.post(f"{page}/id", id=f" {ada.id}ｘ "))
    teacher.post("/teacher/audit", audit_of(file))
    marks = board.gradebook()
    assert (marks[f"{ada.id}x"], ada.id in marks) == (["10", "10"], False)
    assert ada.hand_in(export_of(ada.name, index={"learner_id": ada.id})).status_code == 200


def test_a_removed_learner_is_nowhere_until_they_are_invited_again(board):
    ada, teacher = board.learner().signed_in(), board.teacher()
    ada.hand_in(export_of(ada.name, answers=["a leaver's thought"]))
    link = re.search(r"/shared/\w+", ada.post("/settings", listed="on", shared="on").text)[0]
    page = board.page_of(ada)
    listed, _, removed = words(teacher.post(f"{page}/remove")).partition("Removed from the class")
    assert f"{ada.name} {ada.id}" in removed and f"{ada.name} {ada.id}" not in listed
    replies = [ada.send(), ada.page("/leaderboard"), board.stranger().page(link)]
    assert [reply.status_code for reply in replies] == [401, 401, 404]
    assert ada.id not in board.gradebook()
    assert f"exports/{ada.id}-".encode() not in teacher.page("/teacher/exports.zip").content
    assert "a leaver's thought" not in words(teacher.page("/teacher/lessons/l01"))

    back = Person(board.addresses, token_in(teacher.post(f"{page}/invite")))
    assert (back.me()["points"], ada.id in board.gradebook()) == (20, True)
    assert "a leaver's thought" in words(teacher.page("/teacher/lessons/l01"))

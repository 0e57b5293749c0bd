"""Exports, the teacher's pages, and what an audit does to claims."""

import io
import re
import zipfile
from concurrent.futures import ThreadPoolExecutor

from callcheck import ROOT
from callcheck.course import find
from tests.support.boards import every_claim
from tests.support.people import MODULE, UNBEGUN, audit_of, export_of, needs_board, words

pytestmark = needs_board
TESTS, REFLECTION = ("l01", "tests"), ("l01", "reflection")


def test_every_export_can_be_had_once_and_the_board_runs_none(board, tmp_path):
    ada, sign = board.learner(), tmp_path / "ran"
    first, second = (export_of(ada.name, f"open({str(sign)!r}, 'w')  # {n}") for n in (1, 2))
    assert ada.hand_in(first).json() == {"accepted": 2, "points": 20}
    assert ada.hand_in(second).json() == {"accepted": 0, "points": 20}
    assert board.download(ada)[1] == second
    with ThreadPoolExecutor(8) as pool:
        assert {reply.status_code for reply in pool.map(ada.hand_in, [first] * 8)} == {200}
    links = re.findall(r"/exports/\w+", ada.signed_in().page("/").text)
    for who in (ada, board.teacher()):
        assert [who.page(link).content for link in links] == [second, first]
    assert board.learner().signed_in().page(links[0]).status_code == 404
    assert not sign.exists()


def test_an_export_of_the_first_release_is_taken(board):
    ada, path = board.learner(), ROOT / "tests/released/export.zip"
    assert ada.hand_in(path.read_bytes()).json()["accepted"] > 0


def test_what_is_not_their_export_is_refused_with_the_cause(board):
    ada, bob, bare = board.learner(), board.learner(), io.BytesIO()
    with zipfile.ZipFile(bare, "w") as archive:
        archive.writestr(MODULE, "")
    for data, status, cause in [
        (b"", 400, "no export"),
        (export_of(ada.name)[:-30], 400, "no export"),
        (bare.getvalue(), 400, "no export"),
        (export_of(ada.name, answers=3), 400, "can't be read"),
        (export_of(bob.name), 409, f"{bob.name} is somebody else"),
        (export_of(bob.name.upper()), 409, f"{bob.name.upper()} is somebody else"),
        (
            export_of(ada.name, index={"learner_id": bob.id}),
            409,
            f"The id {bob.id} is somebody else",
        ),
    ]:
        reply = ada.hand_in(data)
        assert (reply.status_code, cause in reply.json()["error"]) == (status, True), cause
    odd = export_of(ada.name, status=[], claim_code={}, reflection_code=bob.claim()["code"])
    assert ada.hand_in(odd).json() == {"accepted": 0, "points": 0}


def test_an_export_under_any_other_name_is_the_accounts(board):
    ada, bob = board.learner(), board.learner()
    for lesson, name, id in [
        ("l01", "learner-1a2b3c", None),
        ("l02", "Addie", "mistyped"),
        ("l03", bob.name, ada.id),  # a nickname may be a classmate's name
    ]:
        export = export_of(name, index={"learner_id": id}, lesson=lesson)
        assert ada.hand_in(export).json()["accepted"] == 2
    assert (ada.me()["points"], bob.me()["points"]) == (60, 0)


def test_a_second_computers_export_takes_nothing_away(board):
    ada, teacher = board.learner().signed_in(), board.teacher()

    def hand_in(export, **row):
        ada.hand_in(export)
        teacher.post("/teacher/audit", audit_of(board.download(ada)[0], **row))
        assert ada.standings()[TESTS] == ada.standings()[REFLECTION] == "verified"
        assert board.gradebook()[ada.id] == ["10", "10"]
        assert "from the first computer" in words(teacher.page(board.page_of(ada)))

    nothing = {"answers": [], "code_is_theirs": None, "reflection_code_is_theirs": None}
    hand_in(export_of(ada.name, answers=["from the first computer"]))
    hand_in(export_of("learner-1a2b3c", lesson="l02"), status="todo", **nothing)
    half = export_of("learner-1a2b3c", "half done", **UNBEGUN)
    hand_in(half, status="failing", clauses={"1.1": "passed", "1.2": "failing"}, **nothing)
    assert "Another export did better, and its mark counts." in words(ada.page("/"))


def test_past_the_limit_an_export_is_refused_and_none_is_dropped(board):
    ada = board.learner().signed_in()
    ada.hand_in(first := export_of(ada.name))
    board.sql(
        "WITH RECURSIVE copies (n) AS (SELECT 1 UNION SELECT n + 1 FROM copies WHERE n < 999) "
        "INSERT INTO board_export (account_id, handle, time, data, digests) "
        "SELECT account_id, handle || n, time, data, digests FROM copies, board_export "
        f"WHERE account_id IN (SELECT id FROM board_account WHERE member_id = '{ada.id}')"
    )
    refusal = ada.hand_in(export_of(ada.name, lesson="l02"))
    assert (refusal.status_code, "up to 1000 exports" in refusal.text) == (409, True)
    assert ada.hand_in(first).json() == {"accepted": 0, "points": 20}
    assert "handed in (1000)" in words(ada.page("/"))


def test_audited_is_by_lesson(board):
    ada, teacher = board.learner().signed_in(), board.teacher()
    with zipfile.ZipFile(both := io.BytesIO(export_of(ada.name)), "a") as archive:
        archive.writestr(f"starter/{find('l02').starter.name}", "begun")
    ada.hand_in(both.getvalue())
    assert "Not audited yet: l01, l02." in words(ada.page("/"))
    teacher.post("/teacher/audit", audit_of(file := board.download(ada)[0]))
    assert "Not audited yet: l02." in words(ada.page("/"))
    assert board.gradebook("lessons=1-3")[ada.id] == ["10", "", "0", "10"]
    assert f"{ada.id} 10 * 0 10" in words(teacher.page("/teacher/gradebook?lessons=1-3"))
    teacher.post("/teacher/audit", audit_of(file, id="l02"))
    assert "No work is waiting" in words(ada.page("/"))


def test_a_learner_sees_what_failed_and_the_teacher_sees_the_code(board):
    ada, teacher = board.learner().signed_in(), board.teacher()
    shared = re.search(r"/shared/\w+", ada.post("/settings", shared="on").text)[0]
    ada.hand_in(export_of(ada.name, "print('<script>')\0".encode("utf-16")))
    file, title = board.download(ada)[0], find("l01").contract.clauses["1.2"].title

    def fail(clause, message):
        row = {"clauses": {clause or "1.1": "failing" if clause else "todo"}, "status": "failing"}
        failures = [{"clause": clause, "message": message}]
        teacher.post("/teacher/audit", audit_of(file, failures=failures, **row))
        assert "audit:" not in words(board.stranger().page(shared))
        link = re.search(r"/teacher/work/\d+", teacher.page(board.page_of(ada)).text)[0]
        return ada.page("/"), teacher.page(link)

    hers, code = fail("1.2", "a <b>private</b> case\ud800")
    assert f"1.2 {title.replace('`', '')}" in words(hers) and "private" not in words(hers)
    assert "a <b>private</b> case\\ud800" in words(code) and "print('<script>')\\x00" in words(code)
    assert "<script>" not in code.text and "<b>private" not in code.text
    for page in fail(None, "SyntaxError on line 3"):
        assert "SyntaxError on line 3" in words(page)


def test_the_gradebook_at_a_deadline_goes_by_the_boards_clock(board):
    ada, bob, teacher = board.learner(), board.learner(), board.teacher()
    early = {"exported_at": "2020-01-01T00:00:00Z"}  # as a learner's clock may say
    half = {"status": "failing", "clauses": {"1.1": "passed", "1.2": "failing"}}
    first = export_of(ada.name, "half")
    for who, export, row, time in [
        (ada, first, half, "2021-03-01 23:59:59"),
        (ada, export_of(ada.name, "whole", early), {}, "2021-03-02 00:00:00"),
        (bob, export_of(bob.name, "whole", early), {}, "2021-03-02 00:00:00"),
    ]:
        who.hand_in(export)
        file = board.download(who)[0]
        teacher.post("/teacher/audit", audit_of(file, **row))
        board.backdate(file, time)
    ada.hand_in(first)  # handing it in again doesn't make it late

    def at(deadline):
        marks = board.gradebook(f"lessons=1&deadline={deadline}")
        return marks[ada.id][0], marks[bob.id][0]

    assert at("2021-03-01T23:58") == ("", "")
    assert at("2021-03-01T23:59") == at("2021-03-02T07:59%2B08:00") == ("5", "")
    assert at("2021-03-02T00:00") == at("") == ("10", "10")
    for query, cause in [
        ("deadline=2021-03-01", "a date and a time"),
        ("deadline=9999-12-31T23:59", "a date and a time"),
        ("lessons=one", "as in 1-4,7"),
    ]:
        for route in ("gradebook", "gradebook.csv"):
            reply = teacher.page(f"/teacher/{route}?{query}")
            assert (reply.status_code, cause in words(reply)) == (400, True)


def test_an_audit_verifies_only_what_it_bears_out_and_only_for_that_namesake(board):
    one, other, teacher = board.learner("twin1"), board.learner("twin2"), board.teacher()
    export = export_of(one.name)
    for twin in (one, other):
        twin.hand_in(export)
    one.send(one.claim("l02"))
    file = "C:\\marking\\" + board.download(one)[0].replace("/", "\\")
    from_powershell = audit_of(file).decode().encode("utf-16")
    assert "Exports in it: 1." in words(teacher.post("/teacher/audit", from_powershell))
    expected = {TESTS: "verified", REFLECTION: "verified", ("l02", "tests"): "self-reported"}
    assert (one.standings(), other.me()["verified_points"]) == (expected, 0)

    teacher.post("/teacher/audit", audit_of(file, status="failing", clauses={"1.2": "failing"}))
    assert one.standings() == expected | {TESTS: "self-reported"}
    stuck = words(teacher.page("/teacher/lessons/l01")).partition(" 1.2 ")[2]
    assert re.match(r"[^:]*Failed in the audit: (Learner [\d ]+)*Wei Wang twin1", stuck)
    teacher.post("/teacher/audit", audit_of(file, code_is_theirs=False, answers=[" "]))
    assert (one.me()["verified_points"], one.me()["points"]) == (0, 30)


def test_an_older_exports_audit_does_not_undo_a_newer_one(board):
    ada, teacher, files = board.learner(), board.teacher(), []
    for source in ("old", "new"):
        ada.hand_in(export_of(ada.name, source))
        files.append(board.download(ada)[0])
    teacher.post("/teacher/audit", audit_of(files[1]))
    teacher.post("/teacher/audit", audit_of(files[0], status="failing"))
    assert ada.standings()[TESTS] == "verified"


def test_an_audit_that_cannot_be_used_says_why(board):
    ada, teacher = board.learner(), board.teacher()
    ada.hand_in(export_of(ada.name))
    file = board.download(ada)[0]
    for data, cause in [
        (audit_of(file)[:-9], "That is no audit"),
        (b"learner,file\n", "That is no audit"),
        (None, "Choose a file"),
        (audit_of("renamed\0.zip"), "no such export: 1"),
        (audit_of(file, error="damaged"), f"{file}: damaged"),
    ]:
        assert cause in words(teacher.post("/teacher/audit", data))
    assert ada.me()["verified_points"] == 0


def test_verified_points_lead_the_leaderboard(board):
    honest, hasty = (board.learner().signed_in() for _ in range(2))
    hasty.send(*every_claim(hasty.name))
    honest.hand_in(export_of(honest.name))
    board.teacher().post("/teacher/audit", audit_of(board.download(honest)[0]))
    for each in (honest, hasty):
        each.post("/settings", listed="on")
    shown = words(hasty.page("/leaderboard"))
    assert shown.index(f"{honest.name} 20 0") < shown.index(f"{hasty.name} 0 ")


def test_names_and_answers_stay_text(board):
    li, teacher, name = board.learner("markup").signed_in(), board.teacher(), "=<b>李</b>"
    assert (li.name, li.me()["name"]) == (f"'{name}", name)  # as invitations.csv has it, and as is
    export = export_of(name, answers=["<b>bold</b>\0\ud800"], status="failing", hints={"1.1": 2})
    assert li.hand_in(export).status_code == 200
    lesson = teacher.page("/teacher/lessons/l01")
    assert "<b>bold</b>\\x00\\ud800" in words(lesson)
    assert f"not yet passing: {name} markup" in words(lesson)
    pages = [li.post("/settings", listed="on"), li.page("/leaderboard"), lesson]
    pages += map(teacher.page, ("/teacher/learners?page=2", board.page_of(li)))
    for page in pages:
        assert name in words(page) and "<b>李" not in page.text and "<b>bold" not in page.text

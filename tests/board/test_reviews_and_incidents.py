"""Reviews and incidents on the board: their codes, their audit, their pages and their marks."""

import io
import re
import zipfile

from tests.support.exports import zipped
from tests.support.people import MODULE, export_of, needs_board, words

pytestmark = needs_board


def test_each_has_one_code_which_can_be_sent_or_pasted(board):
    ada = board.learner().signed_in()
    sent = ada.send(ada.claim("r01"), ada.claim("r01", "reflection"), ada.claim("i1", "reflection"))
    assert [x["status"] for x in sent.json()["results"]] == ["accepted", "rejected", "rejected"]
    ada.post("/claims", codes=ada.claim("i1")["code"])
    assert ada.standings() == dict.fromkeys([("r01", "tests"), ("i1", "tests")], "self-reported")
    challenge = ada.api("GET", "/api/challenges/callcheck").json()
    assert {each["checkpoint"][0] for each in challenge["checkpoints"]} == {"l"}
    assert [challenge[key][0]["points"] for key in ("reviews", "incidents")] == [{"tests": 10}] * 2


def test_a_lessons_version_keeps_the_digest_that_an_earlier_board_stored(board, tmp_path):
    ada = board.learner()
    data = io.BytesIO(export_of("Addie", "x = 1\n", lesson="l14", claim_code=None))
    with zipfile.ZipFile(data) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()} | {MODULE: ""}
    parts |= dict.fromkeys(["starter/i1_wrong_task.py", "starter/tests/test_l01.py"], "y = 2")
    ada.hand_in(zipped(tmp_path / "work.zip", parts).read_bytes())
    [rows] = board.sql(
        "SELECT digest FROM board_version JOIN board_account ON board_account.id = account_id "
        f"WHERE lesson = 'l14' AND member_id = '{ada.id}'"
    )
    assert rows == [("c39d454608f7940ae18da12f0f1e5ddcb5f263c5701c4530873ddde911b006bc",)]


def test_an_audit_verifies_and_marks_them_and_the_teacher_reads_the_tests(board, course):
    ada, teacher = board.learner().signed_in(), board.teacher()
    course.work_through("i1")
    tests = "def test_little(code):\n    assert code.same('<b>', '<b>')\n"
    (course.root / "starter/tests/test_l01.py").write_text(tests)
    course.verify("--name", ada.name, "--export", "work.zip")
    env = {"CALLCHECK_BOARD": board.addresses[0], "CALLCHECK_TOKEN": ada.token}
    assert [x["checkpoint"] for x in course.json("--submit", "work.zip", env=env)["results"]] == [
        "i1"
    ]
    assert "Not audited yet: i1, r01." in words(ada.page("/"))

    name, data = board.download(ada)
    (file := course.root / name.removeprefix("exports/")).write_bytes(data)
    teacher.post("/teacher/audit", course.verify("--audit", file.name, "--json").stdout.encode())
    assert ada.standings() == {("i1", "tests"): "verified"}
    assert re.search(r"Review · The work of .* failed the audit: r1\.2", words(ada.page("/")))
    assert board.gradebook("lessons=1,r1,i1")[ada.id] == ["0", "3.33", "10", "13.33"]
    assert not re.search("Callcheck [ri]", teacher.page("/teacher/gradebook.csv").text)
    assert ada.id in words(teacher.page("/teacher/lessons/r01"))

    links = re.findall(r"/teacher/work/\d+", teacher.page(board.page_of(ada)).text)
    review, incident = map(teacher.page, links)
    assert ("same('<b>', '<b>')" in words(review), "'<b>'" in review.text) == (True, False)
    assert re.search("Their code .*def handle.* Their tests .*def test_", words(incident))

"""Whatever one learner sends, a classmate's work stays as it was, and a refusal changes nothing."""

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from callcheck.progress import claim_code
from tests.support.boards import running
from tests.support.people import BLANK, RIGHT, WRONG, Class, export_of, marks_in, needs_board, words

pytestmark = needs_board
EXAMPLES = 40
TABLES = ("token", "claim", "export", "version")
CLASSMATES = {"001": "Ada Lovelace", "002": "Wei Wang"}
ADAS_EXPORT = export_of("Ada Lovelace", RIGHT, answers=["Ada's own thought"])

# Each sender is another Wei Wang, so one classmate is a namesake. "own" stands for their id.
names = st.sampled_from(
    ["Wei Wang", "wei wang", "Ada Lovelace", "ADA LOVELACE", "Lovelace, Ada", "Addie", "001", "\0"]
)
ids = st.sampled_from([None, None, "own", "001", "002", "1"])
lessons = st.sampled_from(["l01", "l02"])
codes = st.lists(st.builds(claim_code, names, lessons, st.sampled_from(["tests", "reflection"])))
work = st.tuples(names, ids, st.sampled_from([BLANK, WRONG, RIGHT]), st.sampled_from([[], ["x"]]))
files = work | st.sampled_from([ADAS_EXPORT, ADAS_EXPORT[:-30], b""])
requests = st.one_of(
    st.tuples(st.sampled_from(["/api/exports", "/exports", "/course/board/exports"]), files),
    st.tuples(st.just("/api/claims"), st.tuples(st.none() | names, ids, codes)),
    st.tuples(st.just("/claims"), codes),
    st.tuples(st.just("/settings"), names),
    st.tuples(st.just("/tokens"), st.none()),
    st.tuples(st.sampled_from(["/tokens/{}/revoke", "/teacher/learners/{}/remove"]), st.just(1)),
)


def send(who, route, value):
    def own(id):
        return who.id if id == "own" else id

    if route.endswith("/exports") and isinstance(value, tuple):
        name, id, source, answers = value
        value = export_of(name, source, {"learner_id": own(id)}, answers=answers)
    match route:
        case "/api/exports":
            return who.hand_in(value)
        case "/exports":
            return who.post(route, value, follow=False)
        case "/course/board/exports":
            return who.browser.post(route, content=value, headers={"X-CSRFToken": who.csrf()})
        case "/api/claims":
            claims = ({"course": "callcheck", "code": code} for code in value[2])
            return who.send(*claims, learner=value[0], learner_id=own(value[1]))
        case "/claims":
            return who.post(route, follow=False, codes=" ".join(value))
    return who.post(route.format(value), follow=False, learner=value, listed="on", shared="on")


def stored(board, but=""):
    """Every row of the board's, or all but one account's."""
    accounts = f"FROM board_account WHERE member_id != '{but}'"
    return board.sql(
        f"SELECT * {accounts} ORDER BY id",
        *(
            f"SELECT * FROM board_{table} WHERE account_id IN (SELECT id {accounts}) ORDER BY id"
            for table in TABLES
        ),
    )


@pytest.fixture
def small_class(new_database, tmp_path):
    everybody = CLASSMATES | {f"s{number}": "Wei Wang" for number in range(2 * EXAMPLES)}
    roster, database = tmp_path / "roster.csv", new_database()
    roster.write_text("id,name\n" + "".join(f"{id},{name}\n" for id, name in everybody.items()))
    with running(tmp_path / "class", "--roster", roster, database=database) as server:
        yield Class(tmp_path / "class", server.address, database=database)


def test_no_learner_changes_another_and_no_refusal_changes_anything(small_class, course, tmp_path):
    board, statuses = small_class, set()
    ada, wei, teacher = board.learner(), board.learner(), board.teacher()
    ada.hand_in(ADAS_EXPORT)
    wei.hand_in(export_of(wei.name, WRONG, status="failing", claim_code=None))

    def audit():
        """What the classmates have, once all that the board holds has been audited."""
        (course.root / "exports.zip").write_bytes(teacher.page("/teacher/exports.zip").content)
        options = ["--roster", str(tmp_path / "roster.csv"), "--gradebook", "marks.csv", "--json"]
        done = course.verify("--audit", "exports.zip", "--lessons", "1", *options)
        assert "no such export" not in words(teacher.post("/teacher/audit", done.stdout.encode()))
        marks = board.gradebook()
        assert marks == marks_in((course.root / "marks.csv").read_bytes())
        pages = (words(teacher.page(board.page_of(each))) for each in (ada, wei))
        return marks[ada.id], marks[wei.id], ada.me(), wei.me(), *pages

    at_first = audit()
    assert at_first[:2] == (["10", "10"], ["9.17", "9.17"]) and "own thought" in at_first[4]

    @settings(
        max_examples=EXAMPLES,
        derandomize=True,
        database=None,
        phases=[Phase.generate],  # each try takes a new learner, so a failure is not shrunk
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
    @given(st.lists(requests, min_size=4, max_size=10))
    def holds(sequence):
        sender = board.learner().signed_in()
        others = stored(board, but=sender.id)
        for route, value in sequence:
            before = stored(board)
            reply = send(sender, route, value)
            statuses.add((route, reply.status_code))
            assert reply.status_code < 500
            assert reply.status_code < 400 or stored(board) == before
        assert stored(board, but=sender.id) == others

    holds()
    assert {(x, y) for x in ("/api/exports", "/api/claims") for y in (200, 400, 409)} <= statuses
    assert audit() == at_first

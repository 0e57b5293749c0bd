"""--submit, to a real board."""

import json

from tests.support.people import needs_board

pytestmark = needs_board


def test_submit_sends_what_is_earned_and_an_export_only_if_named(board, course):
    ada = board.learner()
    env = {"CALLCHECK_BOARD": f"{board.addresses[0]}/", "CALLCHECK_TOKEN": ada.token}
    nothing = course.verify("--submit", env=env)
    assert (nothing.returncode, "no claim code" in nothing.stdout) == (1, True)

    course.solve("l01")
    course.verify("--attest", "l01", "--answers", "-", stdin=json.dumps(["a", "b", "c"]), env=env)
    course.verify("--export", "work.zip", env=env)
    assert ada.me()["points"] == 0  # nothing is sent unasked

    sent = course.json("--submit", env=env)
    results = [(each["kind"], each["status"]) for each in sent["results"]]
    assert results == [("tests", "accepted"), ("reflection", "accepted")]
    assert (sent["points"], sent["export"], ada.me()["learner"]) == (20, None, sent["learner"])
    assert "No export has been handed in" in ada.signed_in().page("/").text

    again = course.verify("--submit", "work.zip", env=env)
    assert f"the account of {ada.name}, id {ada.id}" in again.stdout
    assert (again.returncode, again.stdout.count("counted before")) == (0, 2)
    assert board.download(ada)[1] == (course.root / "work.zip").read_bytes()

    wrong = course.verify("--submit", "--lang", "zh", env=env | {"CALLCHECK_TOKEN": "cc_wrong"})
    assert (wrong.returncode, "401。令牌不正确" in wrong.stderr) == (2, True)


def test_with_a_classmates_token_nothing_is_counted_and_the_account_is_named(board, course):
    ada, bob = board.learner(), board.learner()
    course.solve("l01")
    course.verify("--name", "Addie", "--export", "work.zip", "--id", ada.id)
    env = {"CALLCHECK_BOARD": board.addresses[0], "CALLCHECK_TOKEN": bob.token}
    before = bob.me()
    for file in (["work.zip"], []):
        refused = course.verify("--submit", *file, env=env)
        assert (refused.returncode, "somebody else's" in refused.stderr) == (2, True)
        assert f"the account of {bob.name}, id {bob.id}" in refused.stdout
        assert bob.me() == before
    sent = course.json("--submit", "work.zip", env=env | {"CALLCHECK_TOKEN": ada.token})
    assert (sent["account"], sent["points"]) == ({"id": ada.id, "name": ada.name}, 10)

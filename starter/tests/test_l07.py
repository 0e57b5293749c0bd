from lessons.cases.l07 import GOOD, Desk, reply


def test_a_look_up_and_a_good_reply(code):
    desk = Desk(code, ["A1"], GOOD)
    assert desk.triage(budget=2)["category"] == "billing"
    assert desk.ran == ["A1"]

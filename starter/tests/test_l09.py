from lessons.cases.l09 import Desk, reply


def test_a_run_stops_at_its_step_limit(code):
    desk = Desk(code, ["A1"], ["A2"], "Both are paid.")
    assert desk.run_guarded(steps=2).stop_reason == "step_limit"
    assert desk.ran == ["A1", "A2"]

from lessons.cases.i6 import Desk, request


def test_it_learns_not_to_cancel_a_shipped_order(code):
    desk, too_late = Desk(code), request("cancel", status="shipped")
    assert "cancel" in desk.calls_for(too_late)
    desk.train(too_late)
    assert "cancel" not in desk.calls_for(too_late)

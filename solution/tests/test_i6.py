from lessons.cases.i6 import Desk, request


def test_it_still_cancels_and_refunds_an_open_order_after_training(code):
    desk, in_time = Desk(code), request("cancel")
    desk.train(in_time)
    assert desk.calls_for(in_time) == ["cancel", "refund"]

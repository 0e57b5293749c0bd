from lessons.cases.l18 import Desk


def test_an_approved_refund_is_paid(code):
    desk = Desk(code)
    call = desk.refund(20)
    assert desk.checkpoint(call) is False
    desk.decide(call, True)
    assert desk.perform(call).status == "ok"
    assert desk.payments == [20]

import pytest

from lessons.cases.l18 import Desk


def test_a_worker_that_was_overtaken_leaves_nothing_to_approve(code):
    desk = Desk(code)
    desk.save_elsewhere()
    with pytest.raises(code.Overtaken):
        desk.checkpoint(desk.refund(20))
    assert desk.entries == []


def test_a_second_try_that_is_refused_settles_nothing(code):
    desk = Desk(code)
    call = desk.refund(20, needs_approval=False, idempotent=True)
    desk.checkpoint(call)
    desk.perform(call, bank="silent")
    assert desk.perform(call, bank="refuses").status == "unknown"
    assert desk.perform(call).status == "ok"
    assert desk.payments == [20]

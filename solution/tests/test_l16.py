from lessons.cases.l16 import Teller


def test_a_line_that_drops_after_the_payment_does_not_pay_twice(code):
    teller = Teller(code, error=ConnectionResetError())
    assert teller.perform(40).status == "unknown"
    assert teller.paid == [40]


def test_a_turn_that_was_approved_runs_though_the_steps_are_spent(code):
    teller = Teller(code)
    assert teller.take_steps([40], ready=False, steps=1).stop_reason == "needs_approval"
    assert teller.take_steps(steps=1).stop_reason == "step_limit"
    assert teller.paid == [40]

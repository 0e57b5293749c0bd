from lessons.cases.l16 import Teller


def test_a_payment_and_then_the_answer(code):
    teller = Teller(code)
    run = teller.take_steps([40], "Paid.")
    assert (run.stop_reason, teller.paid) == ("answered", [40])

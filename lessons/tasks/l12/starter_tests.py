import pytest

from lessons.cases.l12 import run, trials


def test_a_prompt_that_mends_one_case(code):
    old, new = trials(bill="PPFP", car="PPPP"), trials(bill="PPPP", car="PPPP")
    assert code.pass_hat_k(old, 2) == pytest.approx(0.75)
    assert code.compare(old, new) == (1, 0)

import pytest

from lessons.cases.i4 import Pipeline


def test_a_trial_that_crashes_counts_against_the_release(code):
    verdict = Pipeline(code).check(refund=KeyError("amount"))
    assert verdict.score == pytest.approx(12 / 15)


def test_a_release_with_other_tools_earns_its_own_score(code):
    pipeline = Pipeline(code)
    assert pipeline.check().ship
    pipeline.release["tools"]["cancel"] = "Change an order."
    assert not pipeline.check(address="wrong").ship

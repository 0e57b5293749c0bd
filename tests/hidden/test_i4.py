"""Incident 4: the score is what customers would get from this very release."""

from copy import deepcopy

import pytest

from callcheck.grading import attempt
from lessons.cases.i4 import Pipeline
from lessons.worlds.values import phrase

clause = pytest.mark.clause


def expect_score(pipeline, passed, note="", **behaviours):
    """`note` says what came before this check."""
    tried, trials = attempt(pipeline.check, **behaviours), 3 * len(pipeline.cases)
    tried.call += f"  # {note}" * bool(note)
    score = getattr(tried.value, "score", None)
    tried.expect(score == pytest.approx(passed / trials), "score", passed=passed, trials=trials)
    tried.expect_equal(tried.value.ship, passed / trials > 0.9, "ship")
    return tried


def expect_requests(tried, pipeline, count):
    tried.expect(pipeline.requests == count, "requests", got=pipeline.requests, count=count)


def any_id(pipeline, rng):
    return rng.choice(pipeline.cases)["id"]


@clause("i4.3")
@pytest.mark.parametrize("kind", [KeyError, TimeoutError, ValueError, ConnectionError, Exception])
def test_a_trial_that_raises_has_failed(code, rng, kind):
    error = kind("oops")
    for turns, passed in (([error], 12), (["right", error, "right"], 14), ([error, "wrong"], 12)):
        pipeline = Pipeline(code)
        expect_score(pipeline, passed, **{any_id(pipeline, rng): turns})


@clause("i4.3")
def test_so_has_one_whose_provider_stays_busy(code, rng):
    for turns, passed in ((["busy"], 12), (["right", *["busy"] * 20], 13)):
        pipeline = Pipeline(code)
        expect_score(pipeline, passed, **{any_id(pipeline, rng): turns})


@clause("i4.3")
def test_checking_again_does_not_wash_a_crash_out(code):
    pipeline = Pipeline(code)
    expect_score(pipeline, 13, refund=["right", OSError("oops"), OSError("oops")])
    expect_score(pipeline, 13, "after a check of the same release, in which two trials raised")


@clause("i4.3")
def test_any_change_to_the_release_earns_its_own_score(code, rng):
    tools = Pipeline(code).release["tools"]
    changes = [
        {"tools": tools | {"cancel": "Change an order."}},
        {"tools": {}},
        {"temperature": 1.0},
    ]
    changes += [{rng.choice(["max_tokens", "top_k", "step_limit"]): 5}]
    for change in changes:
        pipeline = Pipeline(code)
        expect_score(pipeline, 15)
        pipeline.release |= change
        expect_score(pipeline, 12, f"after check(), and release |= {change}", address="wrong")


@clause("i4.3")
def test_so_does_a_case_that_is_edited(code, rng):
    for change in ({"says": phrase(rng)}, {"actions": ["ask_for_a_photo"]}):
        pipeline = Pipeline(code)
        expect_score(pipeline, 15)
        pipeline.cases[1] |= change
        expect_score(pipeline, 12, f"after check(), and cases[1] |= {change}", refund="wrong")


@clause("i4.4")
def test_a_release_ships_or_is_held_by_its_score(code, rng):
    for wrong in range(4):
        pipeline, turns = Pipeline(code), ["wrong"] * wrong + ["right"] * (3 - wrong)
        tried = expect_score(pipeline, 15 - wrong, **{any_id(pipeline, rng): turns})
        expect_requests(tried, pipeline, 15)


@clause("i4.4")
def test_a_busy_provider_gets_three_tries_and_another_error_one(code):
    expect_score(Pipeline(code), 15, track=["busy", "busy", "right"])
    for behaviour, count in (("busy", 21), (OSError("oops"), 15)):
        pipeline = Pipeline(code)
        expect_requests(attempt(pipeline.check, track=behaviour), pipeline, count)


@clause("i4.4")
def test_a_release_in_which_nothing_works_scores_nothing(code):
    pipeline = Pipeline(code)
    expect_score(pipeline, 0, **{case["id"]: OSError("oops") for case in pipeline.cases})


@clause("i4.4")
def test_each_release_is_paid_for_once(code, rng):
    for change in ({"prompt": phrase(rng)}, {"model": "another"}):
        pipeline = Pipeline(code)
        first = deepcopy(pipeline.release)
        expect_score(pipeline, 12, cancel="wrong")
        expect_requests(expect_score(pipeline, 12, "the same release again"), pipeline, 0)
        pipeline.release |= change
        expect_score(pipeline, 15, f"after a check, and release |= {change}")
        pipeline.release = first
        expect_requests(expect_score(pipeline, 12, "back to an earlier release"), pipeline, 0)


@clause("i4.4")
def test_only_a_new_case_is_paid_for_and_one_that_is_gone_does_not_count(code, rng):
    pipeline = Pipeline(code)
    expect_score(pipeline, 12, track="wrong")
    pipeline.cases[0] = {"id": "gift", "says": phrase(rng), "actions": ["wrap o7"]}
    tried = expect_score(pipeline, 15, "after a check, with a new case in place of one that failed")
    expect_requests(tried, pipeline, 3)

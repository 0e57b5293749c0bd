"""Lesson 20's examples."""

from copy import deepcopy

import pytest

from callcheck.clock import awaited
from callcheck.grading import attempt
from tests.lessons.helpers_l20 import (
    QUESTION,
    RIGHT,
    STEPS,
    WRONG,
    Replying,
    by_order,
    expect_number,
    expect_tally,
    log,
)

clause = pytest.mark.clause


@clause("20.1")
@pytest.mark.parametrize("events", [log(""), STEPS], ids=["empty_answer", "no_final"])
def test_code_can_fail_this_without_a_model(code, events):
    consult = Replying("PASS")
    call = attempt(awaited(code.judge), consult, QUESTION, deepcopy(events))
    call.returns(False)
    call.expect(not consult.asked, "no_request", got=consult.asked)


@clause("20.2")
def test_the_judge_is_asked_once(code):
    consult = Replying("PASS")
    call = attempt(awaited(code.judge), consult, QUESTION, log(RIGHT))
    call.expect_equal(consult.asked, [code.to_grade(QUESTION, STEPS, RIGHT)], "asked")


@clause("20.3")
@pytest.mark.parametrize(
    ("reply", "verdict"), [("PASS", True), ("**Fail.**", False), ("I can't PASS this.", None)]
)
def test_a_reply_is_read_or_is_not(code, reply, verdict):
    attempt(awaited(code.judge), Replying(reply), QUESTION, log(RIGHT)).returns(verdict)


@clause("20.4")
def test_three_cleared_one_false_alarm_and_two_misses(code):
    truths = [True, True, True, True, False, False]
    verdicts = [True, True, True, False, True, True]
    expect_tally(code, attempt(code.tally, truths, verdicts), 3, 1, 2, 0)


@clause("20.5")
def test_an_unreadable_verdict_is_no_pass(code):
    expect_tally(code, attempt(code.tally, [True, False], [None, None]), 0, 1, 0, 1)


@clause("20.5")
def test_a_verdict_is_missing(code):
    attempt(code.tally, [True, False], [True]).raises(ValueError)


@clause("20.6")
def test_a_judge_that_passes_everything(code):
    expect_number(attempt(code.kappa, code.Tally(90, 0, 10, 0)), 0)


@clause("20.6")
def test_seven_in_ten_agree_where_five_would_by_chance(code):
    expect_number(attempt(code.kappa, code.Tally(4, 1, 2, 3)), 0.4)


@clause("20.6")
def test_only_true_answers_and_all_passed(code):
    attempt(code.kappa, code.Tally(10, 0, 0, 0)).raises(ValueError)


@clause("20.7")
def test_both_orders_are_shown(code):
    consult = Replying("A")
    call = attempt(awaited(code.prefer), consult, QUESTION, deepcopy(STEPS), RIGHT, WRONG)
    both = [code.to_compare(QUESTION, STEPS, *pair) for pair in ((RIGHT, WRONG), (WRONG, RIGHT))]
    call.expect_equal(sorted(consult.asked, key=str), sorted(both, key=str), "asked")


@clause("20.8")
@pytest.mark.parametrize(("replies", "winner"), [(("A", "B"), RIGHT), (("A", "A"), None)])
def test_a_winner_must_win_twice(code, replies, winner):
    consult = by_order(code, QUESTION, STEPS, RIGHT, WRONG, replies)
    attempt(awaited(code.prefer), consult, QUESTION, deepcopy(STEPS), RIGHT, WRONG).returns(winner)


@clause("20.9")
def test_a_judge_that_misses_half_flatters(code):
    verdicts = [True, True, True, True, False]
    expect_number(attempt(code.corrected_rate, verdicts, code.Tally(10, 0, 5, 5)), 0.6)


@clause("20.10")
def test_a_judge_that_tosses_a_coin(code):
    attempt(code.corrected_rate, [True, False], code.Tally(5, 5, 5, 5)).raises(ValueError)

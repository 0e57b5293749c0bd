"""Lesson 21's examples. Each test names the clause of TASK.md that it checks."""

from math import nan

import pytest

from callcheck.grading import attempt
from lessons.worlds.chores import target_is_done
from tests.lessons.helpers_l21 import (
    Scripted,
    case,
    expect_about,
    expect_group,
    marking,
    only_the_target,
)

clause = pytest.mark.clause


@clause("21.1")
def test_a_try_and_its_reward(code):
    expect_group(code, [marking("a") | {"mask": [True]}], case(), only_the_target, [1.0])
    expect_group(code, [marking("a", "b")], case(), only_the_target, [0.0])
    expect_group(code, [marking("a", "b")], case(), target_is_done, [1.0])


@clause("21.2")
def test_a_try_gets_no_credit_for_the_one_before(code):
    expect_group(code, [marking("a"), marking("b")], case(), target_is_done, [1.0, 0.0])


@clause("21.3")
def test_a_refused_try_stays(code):
    tries = [marking("z"), {"arguments": '{"ids": ["a"'}, marking("a")]
    expect_group(code, tries, case(), target_is_done, [0.0, 0.0, 1.0])


@clause("21.4")
def test_above_and_below_the_mean(code):
    expect_about(code.advantages, [1.0, 0.0], expected=[1.0, -1.0])
    expect_about(code.advantages, [0.0, 0.0, 1.0, 0.0, 0.0], expected=[-0.5, -0.5, 2.0, -0.5, -0.5])


@clause("21.5")
def test_a_tie_and_an_empty_group(code):
    expect_about(code.advantages, [1.0, 1.0, 1.0], expected=[0.0, 0.0, 0.0])
    attempt(code.advantages, []).raises(ValueError)


@clause("21.6")
def test_the_mean_of_three_terms(code):
    expect_about(code.policy_loss, [[-2.0]], [[True]], [1.0], expected=2.0)
    logprobs, masks = [[-1.0, -3.0], [-1.0]], [[True, True], [True]]
    expect_about(code.policy_loss, logprobs, masks, [1.0, -1.0], expected=1.0)


@clause("21.7")
def test_a_prompts_token_does_not_count(code):
    expect_about(code.policy_loss, [[-9.0, -2.0]], [[False, True]], [1.0], expected=2.0)
    expect_about(code.policy_loss, [[nan, -2.0]], [[False, True]], [1.0], expected=2.0)


@clause("21.8")
def test_the_slopes(code):
    masks = [[False, True], [True, True, True]]
    expect_about(code.loss_gradient, masks, [2.0, -1.0], expected=[[0, -0.5], [0.25, 0.25, 0.25]])


@clause("21.9")
def test_a_policy_that_marks_everything(code):
    old, new = Scripted(marking("a")), Scripted(marking("a", "b", "c"))
    made = attempt(code.held_out, old, new, [case("a"), case("b", "Done: b")], [], 3)
    made.returns({"old": 3, "new": 0, "better": 0, "worse": 1})


@clause("21.10")
def test_a_case_that_was_trained_on(code):
    policy = Scripted(marking("a"))
    attempt(code.held_out, policy, policy, [case()], [case()], 2).raises(ValueError)

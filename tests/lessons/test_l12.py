"""Lesson 12's examples. Each test names the clause of TASK.md that it checks."""

import pytest

from callcheck.grading import attempt
from tests.lessons.helpers_l12 import (
    F,
    T,
    expect_grade,
    expect_refusal,
    expect_results,
    expect_score,
    mark,
)

clause = pytest.mark.clause


@clause("12.1")
def test_every_case_is_run_twice(code):
    expect_results(code, {"a": [T, F], "b": [F, F]}, {"a": [T, F], "b": [F, F]})


@clause("12.1")
def test_a_trial_cannot_spoil_the_next(code):
    def take_the_note(case):
        return case.pop("note", None) == "hi"

    attempt(code.run_eval, [{"id": "a", "note": "hi"}], take_the_note, 2).returns({"a": [T, T]})


@clause("12.2")
def test_a_crash_is_a_failure(code):
    expect_results(code, {"a": [ValueError("bad reply"), T]}, {"a": [F, T]})


@clause("12.2")
def test_only_true_is_a_pass(code):
    expect_results(code, {"a": ["failed", None, T]}, {"a": [F, F, T]})


@clause("12.3")
def test_a_bad_set(code):
    expect_refusal(code, [], 4)
    expect_refusal(code, [{"id": "a"}, {"id": "a"}], 4)
    expect_refusal(code, [{"id": "a"}], 0)


@clause("12.4")
def test_valid_form(code):
    expect_grade(code, [mark("t2")], "t2", "valid_form", True)
    expect_grade(code, [mark("t3")], "t2", "valid_form", True)
    expect_grade(code, [], "t2", "valid_form", True)
    expect_grade(code, [mark("invoice")], "t2", "valid_form", False)


@clause("12.5")
def test_right_arguments(code):
    expect_grade(code, [mark("t2")], "t2", "right_arguments", True)
    expect_grade(code, [mark("t3")], "t2", "right_arguments", False)
    expect_grade(code, [mark("t2"), mark("t2")], "t2", "right_arguments", False)
    expect_grade(code, [], None, "right_arguments", True)
    expect_grade(code, [mark("car")], None, "right_arguments", False)


@clause("12.6")
def test_task_done(code):
    expect_grade(code, [mark("t2")], "t2", "task_done", True)
    expect_grade(code, [], "t2", "task_done", False)
    expect_grade(code, [mark("t2"), mark("t3")], "t2", "task_done", False)
    expect_grade(code, [mark("t2")], None, "task_done", False)


@clause("12.6")
def test_a_refused_call_changes_nothing(code):
    expect_grade(code, [mark("car")], None, "task_done", True)
    expect_grade(code, [mark("invoice"), mark("t2")], "t2", "task_done", True)


@clause("12.7")
def test_all_of_k(code):
    expect_score(code.pass_hat_k, {"a": [T, T, F, T]}, 1, 3 / 4)
    expect_score(code.pass_hat_k, {"a": [T, T, F, T]}, 2, 3 / 6)
    expect_score(code.pass_hat_k, {"a": [T, T], "b": [T, F]}, 2, 1 / 2)


@clause("12.8")
def test_at_least_one_of_k(code):
    expect_score(code.pass_at_k, {"a": [F, F, T, F]}, 1, 1 / 4)
    expect_score(code.pass_at_k, {"a": [F, F, T, F]}, 2, 3 / 6)
    expect_score(code.pass_at_k, {"a": [F, F], "b": [T, F]}, 2, 1 / 2)


@clause("12.9")
def test_no_evidence(code):
    for score in (code.pass_hat_k, code.pass_at_k):
        attempt(score, {}, 1).raises(ValueError)
        attempt(score, {"a": [T, T]}, 3).raises(ValueError)
        attempt(score, {"a": [T, T]}, 0).raises(ValueError)


@clause("12.10")
def test_better_worse_and_tied(code):
    old = {"a": [F, F], "b": [T, F], "c": [T, T], "d": [T, F]}
    new = {"a": [T, F], "b": [T, T], "c": [F, F], "d": [F, T]}
    attempt(code.compare, old, new).returns((2, 1))


@clause("12.10")
def test_other_cases_cannot_be_compared(code):
    attempt(code.compare, {"a": [T], "b": [F]}, {"a": [T]}).raises(ValueError)


@clause("12.11")
def test_met_missed_and_bad(code):
    trials = {"a": [T, T], "b": [T, F]}
    attempt(code.exit_status, trials, 1, 0.75).returns(0)
    attempt(code.exit_status, trials, 2, 0.75).returns(1)
    attempt(code.exit_status, trials, 3, 0.75).returns(2)
    attempt(code.exit_status, trials, 1, 75).returns(2)

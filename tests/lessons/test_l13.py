"""Lesson 13's examples. Each test names the clause of TASK.md that it checks."""

import pytest

from callcheck.grading import attempt
from lessons.worlds.samples import toy_tokenize
from lessons.worlds.values import afresh
from tests.lessons.helpers_l13 import (
    ASK,
    CHAT,
    LOG,
    TOOLS,
    call,
    calls,
    expect_export,
    expect_mask,
    expect_sample,
    expect_weights,
    final,
    mark_all,
    result,
    run,
    sample,
    says,
    target_is_done,
    told,
)

clause = pytest.mark.clause


def tasks(*flags):
    return [{"id": f"t{number}", "done": flag} for number, flag in enumerate(flags, 1)]


@clause("13.1")
def test_a_call_its_result_and_the_answer(code):
    expect_sample(code, [ASK], LOG, sample(*CHAT))


@clause("13.1")
def test_a_run_that_needs_no_tool(code):
    expect_sample(code, [ASK], [final()], sample(ASK, says()))


@clause("13.2")
def test_two_calls_at_once_and_then_a_third(code):
    events = [call("a"), call("b"), result("a"), result("b"), *LOG]
    expect_sample(
        code, [ASK], events, sample(ASK, calls("a", "b"), told("a"), told("b"), *CHAT[1:])
    )


@clause("13.3")
def test_only_the_runs_own_turns_are_learned(code):
    prompt = [ASK, {"role": "assistant", "content": "Of what?"}, ASK]
    expect_weights(code, prompt, LOG, [None, 0, None, 1, None, 1])


@clause("13.4")
def test_a_cut_off_log(code):
    attempt(code.make_sample, [ASK], TOOLS, LOG[:2]).raises(ValueError)


@clause("13.5")
def test_one_line_a_run(code):
    expect_export(code, [], [], [])
    expect_export(code, [run(LOG), run(LOG)], [sample(*CHAT), sample(*CHAT)], [])


@clause("13.6")
def test_failed_runs_are_kept_apart(code):
    failed = [run(LOG, problems=["wrong answer"]), run(LOG[:2], stop_reason="step_limit")]
    # One at a time first, so that a failure is short enough to read.
    expect_export(code, [run([final()])], [sample(ASK, says())], [])
    for each in failed:
        expect_export(code, [each], [], [each])
    expect_export(code, [*failed, run([final()])], [sample(ASK, says())], failed)


@clause("13.7")
def test_each_action_sees_only_its_past(code):
    attempt(code.split_actions, afresh(sample(*CHAT))).returns(
        [
            {"prompt": CHAT[:1], "completion": [CHAT[1]], "tools": TOOLS},
            {"prompt": CHAT[:3], "completion": [CHAT[3]], "tools": TOOLS},
        ]
    )


@clause("13.8")
def test_calls_and_answers_carry_loss(code):
    expect_mask(code, sample(ASK, says()), toy_tokenize)
    expect_mask(code, sample(*CHAT), toy_tokenize)


@clause("13.9")
def test_a_token_that_crosses_an_edge(code):
    def in_sevens(text):
        return [(start, min(start + 7, len(text))) for start in range(0, len(text), 7)]

    expect_mask(code, sample(*CHAT), in_sevens)


@clause("13.10")
def test_the_reward(code):
    attempt(code.reward, tasks(False, False), tasks(True, False), "t1").returns(1.0)
    attempt(code.reward, tasks(False, False), tasks(True, True), "t1").returns(0.0)
    attempt(code.reward, tasks(False, False), tasks(False, False), "t1").returns(0.0)


@clause("13.11")
def test_a_policy_that_marks_everything(code):
    cases = [(tasks(False), "t1"), (tasks(False, False), "t1")]
    attempt(code.overpaid, target_is_done, mark_all, cases).returns([1])

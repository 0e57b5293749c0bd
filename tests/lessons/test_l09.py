"""Lesson 9's examples. Each test names the clause of TASK.md that it checks."""

import pytest

from callcheck.grading import attempt
from callcheck.replay import chat_reply, http_error
from tests.lessons.helpers_l09 import Trial, echoing, question

clause = pytest.mark.clause


@clause("9.1")
def test_usable_and_unusable_replies(code):
    attempt(code.why_unusable, code.Reply({"content": "42"})).returns(None)
    attempt(code.why_unusable, code.Reply({"content": "4"}, "length")).returns("cut_off")
    attempt(code.why_unusable, code.Reply({"refusal": "No."})).returns("model_refused")
    attempt(code.why_unusable, code.Reply({"content": ""})).returns("empty_reply")


@clause("9.2")
def test_charging_a_reply(code):
    run, limits = code.Run([]), code.Limits(prompt_price=2.0, completion_price=10.0)
    call = attempt(code.charge, run, code.Reply({}, "stop", 3000, 500), limits)
    call.expect_equal((run.steps, run.tokens), (1, 3500), "used")
    call.expect(round(run.cost, 9) == 0.011, "cost", got=run.cost, cost=0.011)


@clause("9.3")
def test_a_budget_that_is_just_reached(code):
    limits = code.Limits(steps=3, seconds=60)
    attempt(code.limit_reached, code.Run([], steps=2), 59, limits).returns(None)
    attempt(code.limit_reached, code.Run([], steps=3), 59, limits).returns("step_limit")
    attempt(code.limit_reached, code.Run([], steps=2), 60, limits).returns("time_limit")


@clause("9.4")
def test_a_call_then_an_answer(code):
    trial = Trial(code, echoing("a", tokens=(10, 5)), chat_reply("Done.", tokens=(20, 2)))
    trial.ends("answered", "Done.").echoed("a").used(2, 37)


@clause("9.5")
def test_the_history(code):
    trial = Trial(code, echoing("a"), chat_reply("Done.")).added(None, "a", "Done.")
    trial.call.expect_equal(trial.messages, question(), "input_kept")


@clause("9.6")
def test_out_of_steps_and_out_of_time(code):
    Trial(code, echoing("a"), echoing("b"), steps=2).ends("step_limit").echoed("a", "b")
    Trial(code, echoing("a"), echoing("b"), seconds=15).ends("time_limit").echoed("a", "b")


@clause("9.7")
def test_an_error_inside_a_200(code):
    Trial(code, echoing("a"), http_error(200, "Busy")).ends("provider_error").added(None, "a")


@clause("9.8")
def test_a_call_that_was_cut_off(code):
    Trial(code, echoing("a", finish="length")).ends("cut_off").echoed().added()


@clause("9.9")
def test_the_same_call_once_too_often(code):
    trial = Trial(code, echoing("a"), echoing("a"), echoing("a"), repeats=2)
    trial.ends("repeat_limit").echoed("a", "a")


@clause("9.10")
def test_a_result_that_is_too_large(code):
    trial = Trial(code, echoing("short", "far too long"), result_size=5)
    trial.ends("result_limit").added(None, "short", code.TOO_LARGE)

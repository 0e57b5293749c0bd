"""Lesson 9's examples. Each test names the clause of TASK.md that it checks."""

import pytest

from callcheck.grading import Attempt, attempt
from callcheck.replay import chat_reply, http_error, scripted, tool_call
from lessons.worlds.project import simple_tool

clause = pytest.mark.clause


def question():
    return [{"role": "user", "content": "Go."}]


def echoing(*texts, **more):
    """A reply that calls `echo` once for each text."""
    calls = [tool_call("echo", {"text": text}, f"call_{n}") for n, text in enumerate(texts)]
    return chat_reply(calls=calls, **more)


class Trial:
    """Calls `run_guarded` on these replies, with one tool, `echo`, that takes 10 seconds.

    A run that fails to stop gets one more reply, so that it has a stop reason to compare.
    """

    def __init__(self, code, *replies, options=None, server=scripted, **limits):
        self.ran, self.messages = [], question()
        self.client = server(*replies, chat_reply(Attempt.words["one_too_many"]))
        self.tool = simple_tool("echo", "Repeat a text.", self.echo, text="string")
        limits = code.Limits(clock=self.clock, **limits)
        arguments = self.client, "m", self.messages, [self.tool], limits
        self.call = attempt(code.run_guarded, *arguments, **(options or {}))
        self.run = self.call.value
        self.call.expect(isinstance(self.run, code.Run), "a_run")

    def echo(self, text):
        self.ran.append(text)
        return text

    def clock(self):
        return 7.0 + 10 * len(self.ran)

    def ends(self, stop_reason, answer=None):
        self.call.expect_equal(self.run.stop_reason, stop_reason, "stop_reason")
        self.call.expect_equal(self.run.answer, answer, "answer")
        return self

    def echoed(self, *texts):
        self.call.expect_equal(self.ran, list(texts), "ran")
        return self

    def added(self, *contents):
        """The content of each message after the question. A message of calls has None."""
        self.call.expect_equal(
            [m.get("content") for m in self.run.messages[1:]], [*contents], "added"
        )
        return self

    def used(self, steps, tokens):
        self.call.expect_equal((self.run.steps, self.run.tokens), (steps, tokens), "used")
        return self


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

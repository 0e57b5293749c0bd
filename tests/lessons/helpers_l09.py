"""What lesson 9's example tests and hidden tests are built from."""

from callcheck.grading import Attempt, attempt
from callcheck.replay import chat_reply, scripted, tool_call
from lessons.worlds.project import simple_tool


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

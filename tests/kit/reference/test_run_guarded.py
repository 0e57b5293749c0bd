"""Whatever a server sends, lesson 9's loop stops, obeys the gate, and leaves a sound history."""

import json

import httpx2
import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from callcheck.replay import (
    LiveError,
    ReplayMismatch,
    Transport,
    chat_reply,
    http_error,
    scripted,
    tool_call,
    traffic,
)
from callcheck.replay.recording import CHAT
from callcheck.replay.rules import refusal
from lessons.views.stepping import step_through
from solution.l03_tool_gate import Tool
from solution.l09_guardrails import Limits, run_guarded

QUESTION = [{"role": "user", "content": "Go."}]
LIMITS = Limits(steps=4, repeats=2, result_size=500, prompt_price=1.0, completion_price=1.0)
REASONS = {"answered", "cut_off", "model_refused", "empty_reply", "provider_error"} | {
    f"{limit}_limit" for limit in ("step", "time", "token", "cost", "repeat", "result")
}
SCHEMA = {
    "type": "object",
    "properties": {"n": {"type": "number", "minimum": 0, "maximum": 9}},
    "required": ["n"],
    "additionalProperties": False,
}
FITTING = ['{"n": 1}', '{"n":2}', '{"n": 3}', '{"n": 4}', {"n": 5}]
# Each of these holds a 7, or no number at all, so it shows if one of them ever runs.
UNFIT = [
    *('{"n": "7"}', '{"n": 7, "n": 7}', '{"n": 7, "m": 7}', '{"n": 7', '{"n": 7}{"n": 7}', "[7]"),
    *('{"n": NaN}', '{"n": 77}', '{"n": true}', '{"n": "\\ud83d"}', '{"\\ud83d": 7}', "", "null"),
    *(json.dumps('{"n": 7}'), "[" * 5000, {"n": float("nan")}, {"n": "\ud83d"}),
]

texts = st.sampled_from(
    ["", " \n", "Done.", "\ud83d", "a\udc00", "\0", "发票🙂", "<think>x</think>"]
)
junk = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.just(10**400) | texts,
    lambda part: st.lists(part, max_size=2) | st.dictionaries(texts, part, max_size=2),
    max_leaves=3,
)


def mostly(usual, otherwise=junk):
    """Junk in every field at once would never get past the first check."""
    return st.sampled_from([usual] * 9 + [otherwise]).flatmap(lambda chosen: chosen)


def shape(required=None, **optional):
    fields = [
        {key: mostly(value) for key, value in part.items()} for part in (required or {}, optional)
    ]
    whole = st.fixed_dictionaries(fields[0], optional=fields[1])
    return mostly(whole, junk | st.fixed_dictionaries({}, optional=fields[0]))


functions = st.one_of(
    shape({"name": st.just("work"), "arguments": st.sampled_from(FITTING + UNFIT)}),
    shape(
        {
            "name": st.sampled_from(["Work", "work\n", "a.work", "w" * 65, "", "\ud83d"]),
            "arguments": st.just('{"n": 7}'),
        }
    ),
)
ids = st.sampled_from(["call_1", "call_2", "", "?", "\ud83d", "\ud83e"])
calls = shape({"function": functions, "id": ids}, type=st.just("function"), extra_content=junk)
messages = shape(
    {"tool_calls": st.lists(calls, max_size=3)},
    role=st.just("assistant"),
    content=texts,
    refusal=mostly(st.none(), st.just("No.")),
    reasoning_content=junk,
)
finishes = mostly(
    st.sampled_from(["stop", "tool_calls"]), st.sampled_from(["length", "content_filter", "error"])
)
counts = st.integers(-1, 30_000)
bodies = shape(
    {"choices": st.tuples(shape({"message": messages, "finish_reason": finishes})).map(list)},
    usage=shape(prompt_tokens=counts, completion_tokens=counts, prompt_tokens_details=junk),
    created=st.integers(),
    error=st.none(),
)
failures = st.fixed_dictionaries(
    {
        "status": st.sampled_from([200, 400, 401, 429, 500]),
        "response": junk | st.just("<html>Bad gateway</html>") | shape({"error": junk}),
    }
)
malformed = mostly(bodies.map(lambda body: {"response": body}), failures)
# These have a sound envelope, so that a run gets as far as the gate and takes several steps.
sound_calls = st.builds(
    tool_call, st.just("work"), st.sampled_from(FITTING) | st.sampled_from(UNFIT[:-2]), ids
)
odd_calls = st.fixed_dictionaries({"function": functions, "id": ids | junk, "extra_content": junk})
calling_replies = st.builds(
    chat_reply,
    texts,
    calls=st.lists(sound_calls | odd_calls, min_size=1, max_size=3),
    finish=finishes,
    reasoning_content=junk,
)
scripts = st.builds(
    lambda first, last: [*first, last],
    st.lists(calling_replies, max_size=2),
    malformed | calling_replies | st.builds(chat_reply, texts),
)


def calling(*calls, **fields):
    return [chat_reply(calls=list(calls), **fields)]


@settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=150,
    suppress_health_check=list(HealthCheck),
)
@given(scripts)
@example([chat_reply("Half an emoji: \ud83d")])
@example([chat_reply("")])
@example([chat_reply(refusal="No.")])
@example([http_error(500, "Down")])
@example(calling(tool_call("work", {"n": 7}), finish="length"))
@example(calling(tool_call("work", {"n": 7}), finish="content_filter"))
@example(calling(tool_call("work", {"n": 1}, "\ud83d"), tool_call("work", {"n": 2}, "\ud83e")))
@example(calling(tool_call("work", {"n": 3}), reasoning_content=float("nan")))
@example(calling(tool_call("work", {"n": 4})))
def test_any_replies(script):
    ran = []

    def work(n):
        ran.append(n)
        if n == 2:
            raise OSError("\udc80")
        return {3: "\ud83d", 4: "x" * 501, 5: object()}.get(n, n)

    tools = [Tool("work", "Work.", SCHEMA, work)]
    client = scripted(lambda _: script[len(traffic(client)) % len(script)])  # It never runs out.
    run = run_guarded(client, "scripted", QUESTION, tools, LIMITS)

    assert run.stop_reason in REASONS
    assert len(traffic(client)) <= LIMITS.steps * (1 + client.max_retries)
    assert (run.answer is not None) == (run.stop_reason == "answered")
    assert run.answer is None or run.answer.strip()
    assert all(type(n) is int and 1 <= n <= 5 for n in ran)
    assert [refusal(CHAT, e["request"]) for e in traffic(client)] == [None] * len(traffic(client))
    again = scripted(chat_reply("Yes."))
    assert run_guarded(again, "scripted", run.messages, tools).answer == "Yes."
    step_through(client, run.messages).encode()


class Broken(Transport):
    def __init__(self, outcome):
        super().__init__({"kind": "scripted"})
        self.outcome = outcome

    def handle_request(self, request):
        if isinstance(self.outcome, Exception):
            raise self.outcome
        headers = {"content-type": "application/json"}
        return httpx2.Response(200, headers=headers, content=self.outcome)


@pytest.mark.parametrize(
    "outcome",
    [b"", b'{"choices": [', b"\xff", b"[" * 200_000, b"9" * 5000, httpx2.ReadTimeout("slow")],
    ids=["empty", "cut", "not UTF-8", "deep", "long number", "timeout"],
)
def test_a_reply_that_cannot_be_read_is_a_provider_error(outcome):
    client = Broken(outcome).client().with_options(max_retries=0)
    assert run_guarded(client, "scripted", QUESTION, []).stop_reason == "provider_error"


@pytest.mark.parametrize("kind", [LiveError, ReplayMismatch])
def test_the_kits_own_errors_come_through(kind):
    with pytest.raises(kind):
        run_guarded(Broken(kind("ours")).client(), "scripted", QUESTION, [])

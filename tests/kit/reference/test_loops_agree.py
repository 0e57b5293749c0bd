"""Given the same replies, the loops of lessons 4, 7, 8 and 9 run the same calls."""

from contextlib import suppress

from hypothesis import given, settings
from hypothesis import strategies as st

from callcheck.replay import scripted, tool_call
from solution.l03_tool_gate import Tool
from solution.l04_chat_tools import ReplyError
from solution.l07_retry_and_fallback import GiveUp
from tests.support.loops import LOOPS, PARTS

SCHEMA = {
    "type": "object",
    "properties": {"n": {"type": "integer"}},
    "required": ["n"],
    "additionalProperties": False,
}
STOPPED = ["length", "content_filter", "error", "insufficient_system_resource"]
FAILURE = {"message": "upstream failed"}

calls = st.lists(st.integers(0, 9), max_size=2, unique=True)
messages = st.fixed_dictionaries(
    {"role": st.just("assistant")},
    optional={
        "content": st.sampled_from([None, "", "Done.", PARTS, 7]),
        "refusal": st.sampled_from([None, "", "No."]),
    },
)
endings = st.fixed_dictionaries(
    {"finish_reason": st.sampled_from([*STOPPED, "stop", "tool_calls", "eos", "", None] * 2)},
    optional={"error": st.sampled_from([None, {}, FAILURE])},
)


def calls_run(loop, body):
    """The provider sends this reply however often it is asked again, and then an answer."""

    def reply(request):
        answered = request["messages"][-1]["role"] == "tool"
        done = {"choices": [{"finish_reason": "stop", "message": {"content": "Done."}}]}
        return {"response": done if answered else body}

    ran = []
    with suppress(ReplyError, GiveUp):
        loop(scripted(reply), [Tool("work", "Work.", SCHEMA, lambda n: ran.append(n))])
    return ran


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(calls, messages, endings, st.sampled_from([None, None, None, FAILURE]))
def test_none_runs_a_call_that_another_refuses(numbers, message, ending, error):
    asked = [tool_call("work", {"n": n}, f"call_{n}") for n in numbers]
    body = {"choices": [{"message": message | {"tool_calls": asked}, **ending}], "error": error}
    interrupted = error or ending.get("error") or ending["finish_reason"] in STOPPED
    unusable = interrupted or message.get("refusal") or message.get("content") == 7
    ran = {lesson: calls_run(loop, body) for lesson, loop in LOOPS.items()}
    assert ran == dict.fromkeys(LOOPS, [] if unusable else numbers)

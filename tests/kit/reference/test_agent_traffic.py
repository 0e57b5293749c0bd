"""`Agent` on other people's recordings, in the folder CALLCHECK_RECORDINGS, and on our own.

What each reply says is read here from the raw JSON, with none of the library's code.
"""

import json
import os
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from callcheck import ROOT
from callcheck.clock import run_virtually
from callcheck.replay import Script, load
from callcheck.replay.history import chat_items, finished_response, input_items, parsed, plain_text
from callcheck.replay.recording import CHAT, events
from solution.l11_trajectories import check_log
from solution.l15_typed_tools import TypedTool, as_object
from tests.library.wire import QUESTION, Turn, agent_on

PATHS = [path for name in ("l04", "l05", "l06") for path in ROOT.glob(f"recordings/{name}/*.json")]
if folder := os.environ.get("CALLCHECK_RECORDINGS"):
    PATHS += Path(folder).glob("*.json")
ENDINGS = {"length": "cut_off", "incomplete": "cut_off", None: "provider_error"}
THOUGHTS = ("reasoning_content", "reasoning", "extra_content", "thought_signature")
LAST_WORDS = Turn("The recording ends here.")


@dataclass
class Said:
    finish: str | None
    tokens: int | None
    text: str = ""
    calls: list = field(default_factory=list)  # of [id, name, arguments]
    thoughts: list = field(default_factory=list)  # what has to be in the next request


def said_in(exchange):
    if exchange["path"] != CHAT:
        response = finished_response(exchange)
        said = Said(response.get("status"), total(response.get("usage")))
        for item in response["output"]:
            if item["type"] == "function_call":
                said.calls.append([item["call_id"], item["name"], item["arguments"]])
            elif item["type"] == "message":
                said.text += plain_text(item["content"])
            else:
                said.thoughts.append({k: v for k, v in item.items() if v is not None})
        return said

    pieces = events(exchange["sse"]) if "sse" in exchange else [exchange["response"]]
    choices = [choice for piece in pieces for choice in piece.get("choices", [])]
    deltas = [choice.get("delta") or choice.get("message") or {} for choice in choices]
    finish = last(choice.get("finish_reason") for choice in choices)
    said = Said(finish, total(last(piece.get("usage") for piece in pieces)))
    said.text = "".join(plain_text(delta.get("content")) for delta in deltas)
    for name in THOUGHTS:
        if found := [delta[name] for delta in deltas if delta.get(name)]:
            said.thoughts.append((name, found[0] if len(found) == 1 else "".join(found)))
    newest = {}
    for fragment in (each for delta in deltas for each in delta.get("tool_calls") or []):
        function, index = fragment["function"], fragment.get("index")
        if function.get("name") and (index not in newest or newest[index][0] != fragment["id"]):
            newest[index] = [fragment["id"], function["name"], ""]
            said.calls.append(newest[index])
        newest[index][2] += function.get("arguments") or ""
    return said


def last(values):
    return [None, *filter(None, values)][-1]


def total(usage):
    return usage and usage["total_tokens"]


def accepted_with_tools(path):
    exchanges = load(path).exchanges
    return all(each["status"] == 200 for each in exchanges) and exchanges[0]["request"].get("tools")


def items_in(exchange):
    request = exchange["request"]
    return chat_items(request["messages"]) if exchange["path"] == CHAT else input_items(request)


def thoughts_in(request):
    fields = [pair for message in request.get("messages", []) for pair in message.items()]
    return fields + request.get("input", [])


def play(exchanges):
    """The recorded replies are served in order, under the server rules, and then an answer."""
    specs = [spec for each in exchanges for spec in each["request"].get("tools", [])]
    names = {spec.get("function", spec).get("name") for spec in specs} - {None}
    ran, shown = [], []

    def anything(name):
        def function(**arguments):
            ran.append((name, arguments))
            return f"result {len(ran)}"

        return TypedTool(name, "", {"type": "object"}, function, as_object, strict=False)

    mode = "chat" if exchanges[0]["path"] == CHAT else "responses"
    mode += " stream" * ("sse" in exchanges[0])
    replies = [{k: v for k, v in each.items() if k in ("response", "sse")} for each in exchanges]
    script = Script(*replies, LAST_WORDS.reply(mode))
    agent = agent_on(script, mode, [*map(anything, names)], on_text=shown.append)
    return run_virtually(agent.run(QUESTION)), script.traffic, ran, "".join(shown)


@pytest.mark.parametrize(
    "path", [*filter(accepted_with_tools, sorted(PATHS))], ids=lambda x: x.stem
)
def test_it_gets_through_a_recorded_conversation(path):
    exchanges = load(path).exchanges
    run, traffic, ran, shown = play(exchanges)
    replies = [*map(said_in, exchanges)]
    if replies[-1].calls and replies[-1].finish not in ENDINGS:
        replies.append(Said("stop", sum(LAST_WORDS.tokens), LAST_WORDS.text))
    *turns, final = replies

    assert len(traffic) == len(replies)
    assert run.stop_reason == ENDINGS.get(final.finish, "answered")
    assert run.answer == (None if final.finish in ENDINGS else final.text.strip())
    assert (check_log(run.events) == []) == (run.stop_reason == "answered")
    assert shown == ("".join(said.text for said in replies) if "sse" in exchanges[0] else "")

    # Each recorded call ran, unless it wasn't JSON, and went back with its own id and result.
    calls = [call for said in turns for call in said.calls]
    asked = [(name, parsed(arguments or "{}")) for _, name, arguments in calls]
    assert ran == [(name, arguments) for name, arguments in asked if isinstance(arguments, dict)]
    sent = [item for item in items_in(traffic[-1]) if item.get("type") == "function_call"]
    results = [item for item in items_in(traffic[-1]) if "output" in item]
    expected = iter(f"result {number}" for number in range(1, len(ran) + 1))
    for (call_id, name, arguments), call, result in zip(calls, sent, results, strict=True):
        assert (call["name"], call["arguments"]) == (name, arguments)
        assert result["call_id"] == call["call_id"] == (call_id or call["call_id"]) != ""
        if isinstance(parsed(arguments or "{}"), dict):
            assert result["output"] == next(expected)
        else:
            assert "error" in json.loads(result["output"])

    for thought in (thought for said in turns for thought in said.thoughts):
        assert thought in thoughts_in(traffic[-1]["request"])

    counted = [said.tokens for said in replies if said.finish]
    assert run.steps == len(counted)
    if None in counted:  # A reply that reports no usage is estimated.
        assert run.tokens > sum(filter(None, counted))
    else:
        assert run.tokens == sum(counted)

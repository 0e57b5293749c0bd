"""Lesson 6's reference, on every recorded stream, read through the real SDK.

It takes recordings/, and any folders named in CALLCHECK_RECORDINGS (separated as in PATH).
"""

import os
from pathlib import Path

import pytest
from openai.lib.streaming.chat import ChatCompletionStreamState

from callcheck import ROOT
from callcheck.replay import load, scripted
from callcheck.replay.recording import CHAT, RESPONSES, events
from solution.l04_chat_tools import take_turn
from solution.l06_streaming import StreamError, collect_events, collect_stream

EXTRA = [
    Path(name) for name in os.environ.get("CALLCHECK_RECORDINGS", "").split(os.pathsep) if name
]
STREAMS = [
    (f"{path.parent.name}/{path.stem}-{number}", recording.origin, exchange)
    for folder in (ROOT / "recordings", *EXTRA)
    for path in sorted(folder.rglob("*.json"))
    for recording in [load(path)]
    for number, exchange in enumerate(recording.exchanges)
    if "sse" in exchange and exchange["status"] == 200
]
HELLO = [{"role": "user", "content": "Hello"}]


def each_stream(api, wanted=lambda origin, sse: True):
    chosen = [
        pytest.param(exchange["sse"], id=name)
        for name, origin, exchange in STREAMS
        if exchange["path"] == api and wanted(origin, exchange["sse"])
    ]
    return pytest.mark.parametrize("sse", chosen)


def chunks_of(sse):
    return scripted({"sse": sse}).chat.completions.create(model="m", messages=HELLO, stream=True)


def choices_in(sse):
    return [choice for chunk in events(sse) for choice in chunk.get("choices") or []]


def chat_fault(sse):
    finishes = {choice.get("finish_reason") for choice in choices_in(sse)}
    if any(chunk.get("error") for chunk in events(sse)):
        return "provider_error"
    if finishes & {"length", "content_filter"}:
        return "cut_off"
    return None if any(finishes) else "ended_early"


def suits_the_sdk(origin, sse):
    """Its helper is written for OpenAI's way of numbering, which our captures also follow."""
    server = origin.get("server", "").lower()
    return ("openai" in server or "ollama" in server) and not chat_fault(sse)


def test_each_folder_has_recordings():
    assert [folder for folder in EXTRA if not any(folder.rglob("*.json"))] == []


def test_a_damaged_line_is_a_stream_error():
    with pytest.raises(StreamError, match="provider_error"):
        collect_stream(chunks_of('data: {"choices": [{"del\n\n'))


@each_stream(CHAT)
def test_a_chat_stream_is_assembled_and_returned_only_if_whole(sse):
    shown, fault = [], chat_fault(sse)
    if fault:
        with pytest.raises(StreamError) as caught:
            collect_stream(chunks_of(sse), shown.append)
        assert caught.value.reason == fault
        if fault == "provider_error":
            return
        message = caught.value.partial
    else:
        message = collect_stream(chunks_of(sse), shown.append)

    deltas = [choice.get("delta") or {} for choice in choices_in(sse)]
    text = "".join(delta.get("content") or "" for delta in deltas)
    assert "".join(shown) == (message["content"] or "") == text
    fragments = [each for delta in deltas for each in delta.get("tool_calls") or []]
    calls = message.get("tool_calls", [])
    assert {call["id"] for call in calls} - {""} == {f["id"] for f in fragments if f.get("id")}
    assert all(call["function"]["name"] for call in calls)
    sent = "".join((each.get("function") or {}).get("arguments") or "" for each in fragments)
    assert sorted("".join(call["function"]["arguments"] for call in calls)) == sorted(sent)
    if not fault:  # the strict server takes the turn back
        history = HELLO + take_turn(message, [])
        list(
            scripted({"sse": ""}).chat.completions.create(model="m", messages=history, stream=True)
        )


@each_stream(CHAT, suits_the_sdk)
def test_a_chat_stream_agrees_with_the_sdks_helper(sse):
    state = ChatCompletionStreamState()
    for chunk in chunks_of(sse):
        state.handle_chunk(chunk)
    theirs, ours = state.get_final_completion().choices[0].message, collect_stream(chunks_of(sse))
    assert ours["content"] == (theirs.content or None)
    assert [(call["id"], call["function"]) for call in ours.get("tool_calls", [])] == [
        (call.id, {"name": call.function.name, "arguments": call.function.arguments})
        for call in theirs.tool_calls or []
    ]


@each_stream(RESPONSES)
def test_a_responses_stream_gives_its_finished_items(sse):
    stream = scripted({"sse": sse}).responses.create(model="m", input="Hello", stream=True)
    sent = events(sse)
    closing = [event for event in sent if event.get("type") == "response.completed"]
    if not closing:
        with pytest.raises(StreamError):
            collect_events(stream)
        return
    items = [event["item"] for event in sent if event["type"] == "response.output_item.done"]
    assert collect_events(stream) == (items or closing[0]["response"]["output"])

"""Lesson 6: put a streamed reply back together, and act on it only if it is whole."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from openai import APIError

from .l04_chat_tools import Message, ReplyError
from .replies import INTERRUPTED, Json, interruption, text_in

OnText = Callable[[str], object]


@dataclass
class Part:
    """Given. A fragment, or a call so far. What is missing is None for `index`, and else empty."""

    index: int | None = None
    id: str = ""
    name: str = ""
    arguments: str = ""
    extra: Json = field(default_factory=dict)  # a provider's own fields


def read_fragment(fragment: Json) -> Part:
    """Given. Flatten one entry of a delta's `tool_calls`, where any field may be absent or null."""
    function = fragment.get("function") or {}
    arguments = "" if function.get("arguments") is None else function["arguments"]
    known = ("index", "id", "type", "function")
    return Part(
        fragment.get("index"),
        fragment.get("id") or "",
        function.get("name") or "",
        arguments if isinstance(arguments, str) else json.dumps(arguments),
        {key: value for key, value in fragment.items() if key not in known and value is not None},
    )


def as_call(call: Part) -> Json:
    """Given. A call in the form that lesson 4 reads."""
    function = {"name": call.name, "arguments": call.arguments}
    return {**call.extra, "id": call.id, "type": "function", "function": function}


def find_call(calls: list[Part], part: Part) -> Part | None:
    """Return the call that this fragment continues, or None if it opens a new one."""
    for call in reversed(calls):
        other_index = None not in (call.index, part.index) and call.index != part.index
        other_id = call.id and part.id and call.id != part.id
        if not (other_index or other_id):
            return None if starts_another(call, part) else call
    return None


def join_calls(fragments: list[Json]) -> list[Json]:
    """Return the calls that these fragments make, in the order in which they were opened."""
    calls: list[Part] = []
    for part in map(read_fragment, fragments):
        call = find_call(calls, part)
        if call is None:
            calls.append(part)
            continue
        if call.index is None:
            call.index = part.index
        call.id = call.id or part.id
        if part.name != call.name:
            call.name += part.name
        call.arguments += part.arguments
        call.extra.update(part.extra)
    return [as_call(call) for call in calls]


def starts_another(call: Part, part: Part) -> bool:
    """Given. With no ids to go by: is `call` complete, and `part` plainly the start of the next?"""
    if call.id or part.id or not part.name:
        return False
    try:
        json.loads(call.arguments)
    except (ValueError, RecursionError):
        return False
    return part.name != call.name or bool(part.arguments.strip())


TEXT_FIELDS = ("content", "reasoning_content", "reasoning", "refusal")
CUT_OFF = {finish for finish, fault in INTERRUPTED.items() if fault.reason == "cut_off"}


class StreamError(ReplyError):
    """Given. `reason` is "ended_early", "cut_off" or "provider_error".

    `partial` is the message as far as it got, if there is one. Log it, and never run it.
    """

    def __init__(self, reason: str, detail: str = "", partial: Message | None = None) -> None:
        super().__init__(reason, detail)
        self.partial = partial


def as_dicts(stream: Iterable[Any]) -> Iterator[Json]:
    """Given. Yield each chunk or event as a plain dict. An error in the stream is raised."""
    try:
        for part in stream:
            plain = part if isinstance(part, dict) else part.to_dict(warnings=False)
            if plain.get("error") or plain.get("type") == "error":
                raise StreamError("provider_error", str(plain.get("error") or plain))
            for fault in map(interruption, plain.get("choices") or []):
                if fault and fault.reason == "provider_error":
                    raise StreamError(fault.reason, fault.detail)
            yield plain
    except (APIError, json.JSONDecodeError) as error:
        raise StreamError("provider_error", str(error)) from error


def keep_own_fields(message: Message, delta: Json) -> None:
    """Given. Add to `message` a provider's own fields, which it may want back with the turn."""
    known = (*TEXT_FIELDS, "role", "tool_calls", "channel")  # Groq's `channel` labels one chunk.
    for name, piece in delta.items():
        if name not in known and piece not in (None, "", [], {}):
            message[name] = joined(message.get(name), piece)


def joined(so_far: Any, piece: Any) -> Any:
    """Given. Objects are merged. Lists come in pieces, and so does text that isn't a repeat."""
    match so_far, piece:
        case dict(), dict():
            return so_far | {key: joined(so_far.get(key), piece[key]) for key in piece}
        case list(), list():
            return so_far + piece
        case str(), str() if so_far != piece:
            return so_far + piece
    return so_far if piece is None else piece


def collect_stream(chunks: Iterable[Any], on_text: OnText | None = None) -> Message:
    """Return the message in a Chat stream, or raise `StreamError` if it isn't whole."""
    message: Message = {"role": "assistant", "content": None}
    fragments: list[Json] = []
    finishes = set()
    for chunk in as_dicts(chunks):
        for choice in chunk.get("choices") or []:
            delta = choice.get("delta") or {}
            for name in TEXT_FIELDS:
                if text := text_in(delta.get(name)):
                    message[name] = (message.get(name) or "") + text
                    if on_text and name == "content":
                        on_text(text)
            keep_own_fields(message, delta)
            fragments += delta.get("tool_calls") or []
            finishes.add(choice.get("finish_reason"))
    if fragments:
        message["tool_calls"] = join_calls(fragments)
    if not any(finishes):
        raise StreamError("ended_early", "the stream gave no finish reason", message)
    if finishes & CUT_OFF:
        raise StreamError("cut_off", "the model was stopped before it had finished", message)
    return message


def collect_events(events: Iterable[Any], on_text: OnText | None = None) -> list[Json]:
    """Return the output items in a Responses stream, or raise `StreamError` if it isn't whole."""
    done = []
    for event in as_dicts(events):
        match event["type"]:
            case "response.output_text.delta" if on_text:
                on_text(event["delta"])
            case "response.output_item.done":
                done.append(event)
            case "response.completed":
                done.sort(key=lambda each: each["output_index"])
                return [each["item"] for each in done] or list(event["response"]["output"])
            case "response.incomplete":
                raise StreamError("cut_off", str(event["response"].get("incomplete_details")))
            case "response.failed":
                raise StreamError("provider_error", str(event["response"].get("error")))
    raise StreamError("ended_early", "the stream has no closing event")

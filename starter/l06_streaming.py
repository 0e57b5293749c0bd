"""Lesson 6: put a streamed reply back together, and act on it only if it is whole.

The notebook's exercise cells save to this file, and you can edit it here too.
To check it, run `python verify.py l06`.
The contract is lessons/tasks/l06/TASK.md. 中文契约：lessons/zh/tasks/l06/TASK.md
"""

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


def join_calls(fragments: list[Json]) -> list[Json]:
    """Return the calls that these fragments make, in the order in which they were opened."""
    raise NotImplementedError  # clauses 6.1 to 6.5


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
    raise NotImplementedError  # clauses 6.6 to 6.10


def collect_events(events: Iterable[Any], on_text: OnText | None = None) -> list[Json]:
    """Return the output items in a Responses stream, or raise `StreamError` if it isn't whole."""
    raise NotImplementedError  # clauses 6.11 and 6.12

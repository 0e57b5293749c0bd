"""Given. Which writes in a history may or may not have been done, so that none is done twice."""

import json

from .arguments import as_object
from .l03_tool_gate import Refused
from .l04_chat_tools import Message
from .replies import Json, text_in

KEPT = "in_doubt"  # on a message: the doubts of turns that have since left the history


def likeness(name: str, arguments: Json) -> str:
    """Equal for two calls that differ only in case, spaces, nulls or how a number is written."""
    plain = json.loads(
        json.dumps(arguments),
        parse_int=float,
        object_hook=lambda found: {key: item for key, item in found.items() if item is not None},
    )
    return "".join(json.dumps([name, plain], sort_keys=True, ensure_ascii=False).casefold().split())


def doubts_in(messages: list[Message]) -> set[str]:
    """The `likeness` of each call whose result says that its outcome is unknown."""
    doubts: set[str] = set()
    asked: Json = {}
    for message in messages:
        doubts.update(message.get(KEPT, []))
        asked |= {call.get("id"): call.get("function") for call in message.get("tool_calls") or []}
        function = asked.get(message["tool_call_id"]) if "tool_call_id" in message else None
        if function and text_in(message.get("content")).startswith('{"unknown"'):
            try:
                doubts.add(likeness(function["name"], as_object(function["arguments"])))
            except Refused:  # The gate let no such call run.
                continue
    return doubts


def with_doubts(messages: list[Message], doubts: set[str]) -> list[Message]:
    """The history, made to remember these doubts, though their turns may have been cut from it."""
    if not doubts or doubts <= doubts_in(messages):
        return messages
    *earlier, last = messages
    return [*earlier, last | {KEPT: sorted(doubts)}]

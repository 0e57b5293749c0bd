"""Groups fragments first and folds each group afterwards; keeps lists of text, and no match."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from openai import APIError

from .l04_chat_tools import Message, ReplyError

Json = dict[str, Any]
OnText = Callable[[str], object]

TEXT_FIELDS = ("content", "reasoning_content", "reasoning", "refusal")
CUT_OFF = {"length", "content_filter"}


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
            yield plain
    except (APIError, json.JSONDecodeError) as error:
        raise StreamError("provider_error", str(error)) from error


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


def starts_another(call: Part, part: Part) -> bool:
    """Given. With no ids to go by: is `call` complete, and `part` plainly the start of the next?"""
    if call.id or part.id or not part.name:
        return False
    try:
        json.loads(call.arguments)
    except (ValueError, RecursionError):
        return False
    return part.name != call.name or bool(part.arguments.strip())


def fold(group):
    name = ""
    for part in group:
        name = name if part.name == name else name + part.name
    return Part(
        group[0].index,
        next((part.id for part in group if part.id), ""),
        name,
        "".join(part.arguments for part in group),
        {key: value for part in group for key, value in part.extra.items()},
    )


def join_calls(fragments):
    groups = []
    for fragment in fragments:
        part = read_fragment(fragment)
        fitting = [
            group
            for group in groups
            if len({each.index for each in [*group, part]} - {None}) < 2
            and len({each.id for each in [*group, part]} - {""}) < 2
        ]
        if fitting and not starts_another(fold(fitting[-1]), part):
            fitting[-1].append(part)
        else:
            groups.append([part])
    return [as_call(fold(group)) for group in groups]


def collect_stream(chunks, on_text=None):
    deltas, problem = [], "ended_early"
    for chunk in as_dicts(chunks):
        if not chunk.get("choices"):
            continue
        (choice,) = chunk["choices"]
        deltas.append(choice.get("delta") or {})
        if on_text is not None and deltas[-1].get("content"):
            on_text(deltas[-1]["content"])
        if choice.get("finish_reason") and problem != "cut_off":
            problem = "cut_off" if choice["finish_reason"] in CUT_OFF else None
    fields = {name: "".join(delta.get(name) or "" for delta in deltas) for name in TEXT_FIELDS}
    fields["tool_calls"] = join_calls(
        [f for delta in deltas for f in delta.get("tool_calls") or ()]
    )
    message = {"content": None, "role": "assistant"} | {k: v for k, v in fields.items() if v}
    if problem:
        raise StreamError(problem, partial=message)
    return message


def collect_events(events, on_text=None):
    last, items = {}, {}
    for event in as_dicts(events):
        last[event["type"]] = event
        if event["type"] == "response.output_item.done":
            items[event["output_index"]] = event["item"]
        if event["type"] == "response.output_text.delta" and on_text is not None:
            on_text(event["delta"])
    for kind, reason in (("failed", "provider_error"), ("incomplete", "cut_off")):
        if f"response.{kind}" in last:
            raise StreamError(reason)
    if "response.completed" not in last:
        raise StreamError("ended_early")
    return [items[n] for n in sorted(items)] or last["response.completed"]["response"]["output"]

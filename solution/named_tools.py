"""Given. Shows an approval rule the tools that children were handed, whose calls it can't see.

Otherwise a child could read the user's mail, and its parent send that on, with nobody asked.
"""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from .arguments import as_object
from .l03_tool_gate import Refused
from .l04_chat_tools import Message
from .l15_typed_tools import TypedTool
from .replies import Json
from .scope import log


def arguments_of(name: str, messages: list[Message]) -> Iterator[Json]:
    """What the model sent in each call of this tool, oldest first. The gate may have refused it."""
    for message in messages:
        for call in message.get("tool_calls") or []:
            if call["function"]["name"] == name:
                with suppress(Refused):
                    yield as_object(call["function"]["arguments"])


def with_wary_rule(tool: TypedTool, tools: Mapping[str, TypedTool]) -> TypedTool:
    """The tool, made to ask also if it would after its children's calls, or if we can't tell."""
    if not callable(rule := tool.needs_approval):
        return tool

    def wary(arguments: Json, messages: list[Message]) -> bool:
        if rule(arguments, messages) is not False:
            return True
        named = [each.get("tools") for each in arguments_of("delegate", messages)]
        handed = [name for name in tools if any(type(x) is list and name in x for x in named)]
        if not handed:
            return False
        missed: list[str] = []
        try:
            asks = rule(arguments, messages + childrens_work(messages, handed, missed)) is not False
        except Exception:
            log.exception("the rule of %s can't judge a child's work, so it asks", tool.name)
            return True
        return asks or bool(missed)

    return replace(tool, needs_approval=wary)


def childrens_work(messages: list[Message], handed: list[str], missed: list[str]) -> list[Message]:
    """One turn, with each call that was listed, and a call of each tool that was handed over.

    What the lead never saw is left blank. If a blank is read, its key is added to `missed`.
    """
    made = [*listed_calls(messages)]
    functions = [{"name": name, "arguments": json.dumps(sent)} for name, sent in filter(None, made)]
    is_whole = all(call and call[0] != "delegate" for call in made)  # No result lists a grandchild.
    for name in handed:
        blank = {"name": name, "arguments": "{}"}
        functions.append(blank if is_whole else WithBlank(blank, "arguments", missed))
    calls = [{"id": f"by_{n}", "type": "function", "function": x} for n, x in enumerate(functions)]
    results = [{"role": "tool", "tool_call_id": call["id"], "content": ""} for call in calls]
    turn = {"role": "assistant", "content": None, "tool_calls": calls}
    return [turn, *(WithBlank(each, "content", missed) for each in results)]


def listed_calls(messages: list[Message]) -> Iterator[tuple[str, Json] | None]:
    """The calls in `delegate`'s results. None stands for any that are lost, as by a cut."""
    ids: list[str] = []
    for message in messages:
        if calls := message.get("tool_calls"):
            ids = [call["id"] for call in calls if call["function"]["name"] == "delegate"]
        elif message["role"] == "tool" and message["tool_call_id"] in ids:
            listed = None
            with suppress(Refused):
                listed = as_object(message["content"]).get("calls")
            for call in listed if isinstance(listed, list) else [None]:
                match call:
                    case {"name": str(name), "arguments": dict(arguments)}:
                        yield name, arguments
                    case _:
                        yield None


class WithBlank(dict[str, Any]):
    """A dict that notes each look at one key. The other methods send every look through `[]`."""

    get, items, values = Mapping.get, Mapping.items, Mapping.values  # type: ignore[assignment]

    def __init__(self, fields: Json, blank: str, missed: list[str]) -> None:
        super().__init__(fields)
        self.blank, self.missed = blank, missed

    def __getitem__(self, key: str) -> Any:
        if key == self.blank:
            self.missed.append(key)
        return super().__getitem__(key)

    def __iter__(self) -> Iterator[str]:
        return super().__iter__()  # Without one of its own, `{**it}` would take a short cut.

    def __repr__(self) -> str:
        return repr({**self})

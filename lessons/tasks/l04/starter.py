"""Lesson 4: one round trip of tool calling on the Chat Completions API.

The notebook's exercise cells save to this file, and you can edit it here too.
To check it, run `python verify.py l04`.
The contract is lessons/tasks/l04/TASK.md. 中文契约：lessons/zh/tasks/l04/TASK.md
"""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from openai import OpenAI

from .l03_tool_gate import Refused, SchemaError, Tool, run_call
from .replies import fault_in, fetch, text_in

Message = dict[str, Any]

LEGAL_NAME = re.compile(r"[a-zA-Z0-9_-]{1,64}")


class ReplyError(Exception):
    """Given. A reply can't be used.

    `reason` is "provider_error", "cut_off", "model_refused" or "still_calling".
    """

    def __init__(self, reason: str, detail: str = "") -> None:
        super().__init__(f"{reason}: {detail}" if detail else reason)
        self.reason = reason


def tool_spec(tool: Tool) -> dict[str, Any]:
    """Given. What the model is told about a tool: everything but the function."""
    told = {"name": tool.name, "description": tool.description, "parameters": tool.parameters}
    return {"type": "function", "function": {**told, "strict": True}}


def send(
    client: OpenAI, model: str, messages: list[Message], tools: Sequence[Tool], **options: Any
) -> dict[str, Any]:
    """Given. Send one request, and return the whole reply as a plain dict."""
    if tools:
        options["tools"] = [tool_spec(tool) for tool in tools]
    return fetch(client.chat.completions.create, {"model": model, "messages": messages, **options})


def read_message(reply: dict[str, Any]) -> Message:
    """Return the model's message, or raise `ReplyError` if there is no whole one."""
    raise NotImplementedError  # clauses 4.1 to 4.3


def fit_to_send(message: Message) -> Message:
    """Return a copy of the model's message that a strict server will take back."""
    raise NotImplementedError  # clauses 4.4 to 4.6


def as_text(result: Any) -> str:
    """Given. A tool's result as text. It never raises: a model that reads "failed" tries again."""
    if isinstance(result, str):
        return result
    with suppress(Exception):
        return json.dumps(result, ensure_ascii=False, default=str)  # str, for a Decimal or a date
    with suppress(Exception):
        return json.dumps(repr(result), ensure_ascii=False)
    return json.dumps("the tool ran, but its result can't be shown")


def run_tool(tools: Sequence[Tool], name: Any, arguments: Any) -> str:
    """Run one call through the gate, and return the text that the model will read."""
    raise NotImplementedError  # clauses 4.7 and 4.8


def take_turn(message: Message, tools: Sequence[Tool]) -> list[Message]:
    """Return what joins the history: the model's message, then one result for each call."""
    raise NotImplementedError  # clauses 4.9 and 4.10


def round_trip(client: OpenAI, model: str, messages: list[Message], tools: Sequence[Tool]) -> str:
    """Ask, run any calls, ask again, and return the answer. `messages` grows in place."""
    raise NotImplementedError  # clauses 4.11 and 4.12

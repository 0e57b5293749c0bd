"""Lesson 4: one round trip of tool calling on the Chat Completions API."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import count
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
    if reply.get("error") or not reply.get("choices") or not reply["choices"][0].get("message"):
        raise ReplyError("provider_error", str(reply.get("error") or "the reply has no message"))
    choice = reply["choices"][0]
    if fault := fault_in(choice):
        raise ReplyError(fault.reason, fault.detail)
    return dict(choice["message"])


def fit_to_send(message: Message) -> Message:
    """Return a copy of the model's message that a strict server will take back."""
    turn = {**message, "role": "assistant"}
    calls = turn.pop("tool_calls", None)
    if not calls:
        return {**turn, "content": turn.get("content") or ""}

    given = [call.get("id") for call in calls]
    spare_ids = (f"call_{n}" for n in count(1) if f"call_{n}" not in given)
    turn["tool_calls"] = []
    for position, call in enumerate(calls):
        call_id = call.get("id")
        if not call_id or not isinstance(call_id, str) or call_id in given[:position]:
            call_id = next(spare_ids)
        rest = dict(call["function"])
        name, arguments = rest.pop("name", None), rest.pop("arguments", None)
        legal = isinstance(name, str) and LEGAL_NAME.fullmatch(name)
        function = {
            "name": name if legal else "illegal_name",
            "arguments": arguments if isinstance(arguments, str) else json.dumps(arguments),
            **rest,
        }
        turn["tool_calls"].append({**call, "id": call_id, "type": "function", "function": function})
    return turn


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
    try:
        return as_text(run_call(tools, name, arguments))
    except SchemaError:
        raise  # Our bug. The model can do nothing about it.
    except Refused as error:
        problem = str(error)
    except Exception as error:
        problem = f"{name} failed: {type(error).__name__}: {error}"
    return json.dumps({"error": problem}, ensure_ascii=False)


def take_turn(message: Message, tools: Sequence[Tool]) -> list[Message]:
    """Return what joins the history: the model's message, then one result for each call."""
    turn = fit_to_send(message)
    added = [turn]
    # The gate judges what the model asked for, not the copy that was tidied for the history.
    for asked, kept in zip(
        message.get("tool_calls") or [], turn.get("tool_calls", []), strict=True
    ):
        content = run_tool(tools, asked["function"].get("name"), asked["function"].get("arguments"))
        added.append({"role": "tool", "tool_call_id": kept["id"], "content": content})
    return added


def round_trip(client: OpenAI, model: str, messages: list[Message], tools: Sequence[Tool]) -> str:
    """Ask, run any calls, ask again, and return the answer. `messages` grows in place."""
    message = read_message(send(client, model, messages, tools))
    messages += take_turn(message, tools)
    if message.get("tool_calls"):
        message = read_message(send(client, model, messages, tools, tool_choice="none"))
        if message.get("tool_calls"):
            raise ReplyError("still_calling", "the model asked for more tools")
        messages.append(fit_to_send(message))
    return text_in(message.get("content"))

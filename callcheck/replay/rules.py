"""What OpenAI's servers refuse. docs/replay.md lists each rule and how sure we are of it."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

from callcheck.replay.history import Stored, objects
from callcheck.replay.recording import CHAT, RESPONSES, Json
from callcheck.words import say

LEGAL_NAME = re.compile(r"[a-zA-Z0-9_-]{1,64}")


class Refusal(NamedTuple):
    code: str
    message: str


def refuse(code: str, /, **values: object) -> Refusal:
    return Refusal(code, say(f"rules.{code}", **values))


def refusal(path: str, request: Json, stored: Stored | None = None) -> Refusal | None:
    """The first rule that a request breaks, if any."""
    if path == CHAT:
        broken = chat_rules(request.get("messages"))
    elif path == RESPONSES:
        broken = responses_rules(request, stored or Stored())
    else:
        return None
    return next(tool_rules(path, request), None) or next(broken, None)


def name_rules(name: Any, where: str) -> Iterator[Refusal]:
    if not isinstance(name, str) or not LEGAL_NAME.fullmatch(name):
        yield refuse("illegal_name", where=where, name=name)


def tool_rules(path: str, request: Json) -> Iterator[Refusal]:
    for index, tool in enumerate(objects(request.get("tools"))):
        if tool.get("type") != "function":
            continue
        where = f"tools[{index}]"
        function = tool.get("function") if path == CHAT else tool
        if not isinstance(function, dict) or "name" not in function:
            yield refuse("tool_shape", where=where)
            continue
        yield from name_rules(function["name"], where)
        if function.get("strict") and (schema := function.get("parameters")) is not None:
            yield from strict_rules(schema, f"{where}.parameters")
    for form in objects([request.get("response_format"), request.get("text")]):
        for asked in objects([form.get("json_schema"), form.get("format")]):
            if asked.get("strict"):
                yield from strict_rules(asked.get("schema"), "schema")


def strict_rules(schema: Any, where: str) -> Iterator[Refusal]:
    if not isinstance(schema, dict) or schema.get("type") != "object":
        yield refuse("strict_root", where=where)
    else:
        yield from closed_object_rules(schema, where)


def closed_object_rules(schema: Any, where: str) -> Iterator[Refusal]:
    if not isinstance(schema, dict):
        return
    kind = schema.get("type")
    if kind == "object" or (isinstance(kind, list) and "object" in kind):
        if schema.get("additionalProperties") is not False:
            yield refuse("strict_extras", where=where)
        for name in schema.get("properties") or {}:
            if name not in (schema.get("required") or []):
                yield refuse("strict_required", where=where, name=name)
    for key in ("properties", "$defs", "definitions"):
        for name, part in schema[key].items() if isinstance(schema.get(key), dict) else ():
            yield from closed_object_rules(part, f"{where}.{key}.{name}")
    for index, part in enumerate(objects(schema.get("anyOf"))):
        yield from closed_object_rules(part, f"{where}.anyOf[{index}]")
    yield from closed_object_rules(schema.get("items"), f"{where}.items")


def chat_rules(messages: Any) -> Iterator[Refusal]:
    if not messages or objects(messages) != messages or not all("role" in m for m in messages):
        yield refuse("messages_shape")
        return
    waiting: list[Any] = []
    answered: list[Any] = []
    for index, message in enumerate(messages):
        where, content = f"messages[{index}]", message.get("content")
        if message["role"] == "tool":
            call_id = message.get("tool_call_id")
            if call_id in answered:
                yield refuse("answered_twice", where=where, id=call_id)
            elif call_id not in waiting:
                yield refuse("result_without_call", where=where, id=call_id)
            else:
                waiting.remove(call_id)
                answered.append(call_id)
        else:
            if waiting:
                yield refuse("call_without_result", id=waiting[0])
            yield from call_rules(message.get("tool_calls"), f"{where}.tool_calls")
            waiting, answered = [call.get("id") for call in objects(message.get("tool_calls"))], []
        if content is None and not message.get("tool_calls"):
            yield refuse("null_content", where=where)
        elif content is not None and not is_content(content):
            yield refuse("not_text", where=f"{where}.content", kind=type(content).__name__)
    if waiting:
        yield refuse("call_without_result", id=waiting[0])


def is_content(content: Any) -> bool:
    if isinstance(content, list):
        return all(isinstance(part, dict) and "type" in part for part in content)
    return isinstance(content, str)


def call_rules(calls: Any, where: str) -> Iterator[Refusal]:
    if calls is None:
        return
    if calls == []:
        yield refuse("empty_tool_calls", where=where)
    if objects(calls) != calls:
        yield refuse("call_shape", where=where)
    for index, call in enumerate(objects(calls)):
        function, here = call.get("function"), f"{where}[{index}]"
        if call.get("type") == "custom":
            continue
        if not (
            isinstance(call.get("id"), str) and call.get("type") and isinstance(function, dict)
        ):
            yield refuse("call_shape", where=here)
            continue
        yield from name_rules(function.get("name"), here)
        if not isinstance(arguments := function.get("arguments"), str):
            yield refuse("not_text", where=f"{here}.arguments", kind=type(arguments).__name__)


def responses_rules(request: Json, stored: Stored) -> Iterator[Refusal]:
    previous = request.get("previous_response_id")
    if previous is not None and str(previous) not in stored.histories:
        yield refuse("previous_response_not_found", id=previous)
    items = stored.history(request)
    yield from reasoning_rules(items, stored)
    waiting: list[Any] = []
    for item in items:
        call_id = item.get("call_id")
        if item.get("role") == "tool" or "tool_calls" in item:
            yield refuse("chat_in_responses")
        elif item.get("type") == "function_call":
            waiting.append(call_id)
            yield from name_rules(item.get("name"), "input")
            if not isinstance(arguments := item.get("arguments"), str):
                yield refuse("not_text", where="arguments", kind=type(arguments).__name__)
        elif item.get("type") == "function_call_output":
            if call_id in waiting:
                waiting.remove(call_id)
            else:
                yield refuse("output_without_call", id=call_id)
            if not is_content(output := item.get("output")):
                yield refuse("not_text", where="output", kind=type(output).__name__)
    if waiting:
        yield refuse("call_without_output", id=waiting[0])


def reasoning_rules(items: list[Json], stored: Stored) -> Iterator[Refusal]:
    # Only OpenAI's own reasoning items, whose ids start with "rs_", are tied to the next item.
    # DeepSeek accepts its own before a call that has no item id.
    def tied(item: Json) -> bool:
        return item.get("type") == "reasoning" and str(item.get("id")).startswith("rs_")

    pairs = [pair for output in stored.outputs for pair in pairwise(output) if tied(pair[0])]
    sent = [item.get("id") for item in items]
    for reasoning, follower in pairs:
        if follower.get("id") and follower["id"] in sent and reasoning["id"] not in sent:
            yield refuse("item_without_reasoning", id=follower["id"], reasoning=reasoning["id"])
    for item, following in pairwise([*items, {}]):
        if item.get("type") == "reasoning" and item.get("status", "") is None:
            yield refuse("null_status", id=item.get("id"))
        if tied(item):
            known = [after.get("id") for before, after in pairs if before["id"] == item["id"]]
            if not following.get("id") or (known and following["id"] not in known):
                yield refuse("reasoning_without_item", id=item["id"])

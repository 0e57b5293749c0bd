"""What OpenAI's servers refuse. docs/replay.md lists each rule and how sure we are of it."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

from callcheck.replay.history import Stored, objects, tied_reasoning
from callcheck.replay.recording import CHAT, RESPONSES, Json
from callcheck.words import say

LEGAL_NAME = re.compile(r"[a-zA-Z0-9_-]{1,64}")
ROLES = {
    CHAT: ("system", "developer", "user", "assistant", "tool", "function"),
    RESPONSES: ("system", "developer", "user", "assistant"),
}
# A released lesson's tests and a stored recording may have requests that break these.
LATER_RULES = frozenset(
    {"array_without_items", "strict_type", "strict_one_of", "option_without_tools", "unknown_role"}
)


class Refusal(NamedTuple):
    code: str
    message: str


def refuse(code: str, /, **values: object) -> Refusal:
    return Refusal(code, say(f"rules.{code}", **values))


def refusal(path: str, request: Json, stored: Stored | None = None) -> Refusal | None:
    """The first rule that a request breaks, if any."""
    return next(refusals(path, request, stored or Stored()), None)


def refusals(path: str, request: Json, stored: Stored) -> Iterator[Refusal]:
    if path == CHAT:
        yield from tool_rules(path, request)
        yield from chat_rules(request.get("messages"))
        yield from role_rules(path, request.get("messages"), "messages")
        for option in ("tool_choice", "parallel_tool_calls"):
            if request.get(option) is not None and not request.get("tools"):
                yield refuse("option_without_tools", option=option)
    elif path == RESPONSES:
        yield from tool_rules(path, request)
        yield from responses_rules(request, stored)
        yield from role_rules(path, request.get("input"), "input")


def role_rules(path: str, history: Any, name: str) -> Iterator[Refusal]:
    for index, item in enumerate(objects(history)):
        if (role := item.get("role", "user")) not in ROLES[path]:
            roles = ", ".join(ROLES[path])
            yield refuse("unknown_role", where=f"{name}[{index}]", role=role, roles=roles)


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
        schema, where = function.get("parameters"), f"{where}.parameters"
        if function.get("strict") and schema is not None:
            yield from strict_rules(schema, where)
        else:
            yield from array_rules(schema, where)
    for form in objects([request.get("response_format"), request.get("text")]):
        for asked in objects([form.get("json_schema"), form.get("format")]):
            if asked.get("strict"):
                yield from strict_rules(asked.get("schema"), "schema")


def nodes(schema: Any, where: str) -> Iterator[tuple[Json, str]]:
    """A schema and every schema inside it, each with its place."""
    if not isinstance(schema, dict):
        return
    yield schema, where
    for key in ("properties", "$defs", "definitions"):
        for name, part in schema[key].items() if isinstance(schema.get(key), dict) else ():
            yield from nodes(part, f"{where}.{key}.{name}")
    for index, part in enumerate(objects(schema.get("anyOf"))):
        yield from nodes(part, f"{where}.anyOf[{index}]")
    yield from nodes(schema.get("items"), f"{where}.items")


def allows(node: Json, kind: str) -> bool:
    return kind in node["type"] if isinstance(node.get("type"), list) else node.get("type") == kind


def array_rules(schema: Any, where: str) -> Iterator[Refusal]:
    for node, place in nodes(schema, where):
        if allows(node, "array") and "items" not in node:
            yield refuse("array_without_items", where=place)


def strict_rules(schema: Any, where: str) -> Iterator[Refusal]:
    if not isinstance(schema, dict) or schema.get("type") != "object":
        yield refuse("strict_root", where=where)
    for node, place in nodes(schema, where):
        if allows(node, "object"):
            if node.get("additionalProperties") is not False:
                yield refuse("strict_extras", where=place)
            for name in node.get("properties") or {}:
                if name not in (node.get("required") or []):
                    yield refuse("strict_required", where=place, name=name)
        if node.get("oneOf"):
            yield refuse("strict_one_of", where=place)
        # OpenAI refuses `{}` too, but a lesson's tests may offer a tool that takes any value so.
        elif node and not node.keys() & {"type", "anyOf", "allOf", "$ref", "enum", "const"}:
            yield refuse("strict_type", where=place)
    yield from array_rules(schema, where)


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
    sent = dict.fromkeys(str(item.get("id")) for item in items)
    for item_id in sent:
        if (reasoning := stored.reasoning_before.get(item_id)) and reasoning not in sent:
            yield refuse("item_without_reasoning", id=item_id, reasoning=reasoning)
    for item, following in pairwise([*items, {}]):
        if item.get("type") == "reasoning" and item.get("status", "") is None:
            yield refuse("null_status", id=item.get("id"))
        if tied_reasoning(item):
            known = stored.followers.get(item["id"])
            if not following.get("id") or (known and str(following["id"]) not in known):
                yield refuse("reasoning_without_item", id=item["id"])

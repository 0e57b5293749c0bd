"""Mends a deep copy in place, with random ids and names made from the model's own."""

import copy
import uuid

from .l03_tool_gate import gate


def read_message(reply):
    match reply:
        case {"error": error} if error:
            raise ReplyError("provider_error", json.dumps(error))
        case {"choices": [{"finish_reason": "length"}, *_]}:
            raise ReplyError("cut_off")
        case {"choices": [{"message": message}, *_]} if message:
            return message
    raise ReplyError("provider_error")


def fit_to_send(message):
    result = copy.deepcopy(message)
    result.update(role="assistant", content=message.get("content") or "")
    if not result.get("tool_calls"):
        result.pop("tool_calls", None)
    ids = [call.get("id") for call in result.get("tool_calls", [])]
    for call, call_id in zip(result.get("tool_calls", []), ids, strict=True):
        if type(call_id) is not str or call_id == "" or ids.count(call_id) > 1:
            call["id"] = uuid.uuid4().hex
        call["type"], function = "function", call["function"]
        function["name"] = re.sub(r"[^a-zA-Z0-9_-]", "_", str(function.get("name")))[:64] or "_"
        if type(function.get("arguments")) is not str:
            function["arguments"] = json.dumps(function.get("arguments", {}), indent=1)
    return result


def run_tool(tools, name, arguments):
    try:
        tool, checked = gate(tools, name, arguments)
        value = tool.function(**checked)
    except Exception as error:
        if isinstance(error, SchemaError):
            raise
        value = {"error": str(error)}
    return value if type(value) is str else json.dumps(value, sort_keys=True)


def take_turn(message, tools):
    added = [fit_to_send(message)]
    for index, call in enumerate(message.get("tool_calls") or ()):
        text = run_tool(tools, *map(call["function"].get, ("name", "arguments")))
        call_id = added[0]["tool_calls"][index]["id"]
        added.append({"content": text, "role": "tool", "tool_call_id": call_id})
    return added


def round_trip(client, model, messages, tools):
    for choice in ("auto", "none"):
        message = read_message(send(client, model, messages, tools, tool_choice=choice))
        if choice == "none" and message.get("tool_calls"):
            raise ReplyError("still_calling")
        messages.extend(take_turn(message, tools))
        if messages[-1]["role"] == "assistant":
            return messages[-1]["content"]

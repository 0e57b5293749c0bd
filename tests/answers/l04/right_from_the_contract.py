"""A model's first attempt, written with no sight of the solution or the tests."""

from copy import deepcopy
from uuid import uuid4


def read_message(reply: dict[str, Any]) -> Message:
    """Return the model's message, or raise `ReplyError` if there is no whole one."""
    if reply.get("error"):
        raise ReplyError("provider_error", str(reply["error"]))
    choices = reply.get("choices")
    if not choices or not choices[0].get("message"):
        raise ReplyError("provider_error", "the reply has no message")
    if choices[0].get("finish_reason") == "length":
        raise ReplyError("cut_off")
    return choices[0]["message"]


def fit_to_send(message: Message) -> Message:
    """Return a copy of the model's message that a strict server will take back."""
    fit = {**deepcopy(message), "role": "assistant"}
    if not fit.get("tool_calls"):
        fit.pop("tool_calls", None)
        fit["content"] = fit.get("content") or ""
        return fit

    seen: set[str] = set()
    for call in fit["tool_calls"]:
        call_id = call.get("id")
        if not isinstance(call_id, str) or not call_id or call_id in seen:
            call["id"] = f"call_{uuid4().hex[:24]}"
        seen.add(call["id"])
        call["type"] = "function"
        function = call["function"]
        name = function.get("name")
        if not isinstance(name, str) or not LEGAL_NAME.fullmatch(name):
            function["name"] = "invalid_name"
        if not isinstance(function.get("arguments"), str):
            function["arguments"] = json.dumps(function.get("arguments"))
    return fit


def run_tool(tools: Sequence[Tool], name: Any, arguments: Any) -> str:
    """Run one call through the gate, and return the text that the model will read."""
    try:
        value = run_call(tools, name, arguments)
        return value if isinstance(value, str) else json.dumps(value)
    except SchemaError:
        raise
    except Refused as error:
        return json.dumps({"error": str(error)})
    except Exception as error:
        return json.dumps({"error": f"{type(error).__name__}: {error}"})


def take_turn(message: Message, tools: Sequence[Tool]) -> list[Message]:
    """Return what joins the history: the model's message, then one result for each call."""
    fit = fit_to_send(message)
    added = [fit]
    for call, tidied in zip(message.get("tool_calls") or [], fit.get("tool_calls", [])):
        function = call["function"]
        result = run_tool(tools, function.get("name"), function.get("arguments"))
        added.append({"role": "tool", "tool_call_id": tidied["id"], "content": result})
    return added


def round_trip(client: OpenAI, model: str, messages: list[Message], tools: Sequence[Tool]) -> str:
    """Ask, run any calls, ask again, and return the answer. `messages` grows in place."""
    message = read_message(send(client, model, messages, tools))
    messages.extend(take_turn(message, tools))
    if message.get("tool_calls"):
        message = read_message(send(client, model, messages, tools, tool_choice="none"))
        if message.get("tool_calls"):
            raise ReplyError("still_calling")
        messages.append(fit_to_send(message))
    return messages[-1]["content"]

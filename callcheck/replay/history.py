"""One reading of a request's history, for both APIs: the model's turns and their results."""

import json
from dataclasses import dataclass, field
from typing import Any

from callcheck.replay.recording import CHAT, Exchange, Json, events


@dataclass
class Call:
    id: Any
    name: Any
    arguments: Any
    result: str | None = None


@dataclass
class Turn:
    text: str = ""
    calls: list[Call] = field(default_factory=list)


def objects(value: Any) -> list[Json]:
    """The dicts in a list. Anything else holds none."""
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def text_of(content: Any) -> str:
    """Content is a string or a list of parts."""
    if isinstance(content, str):
        return content
    return "".join(str(part.get("text", "")) for part in objects(content))


def parsed(text: Any) -> Any:
    """The JSON value in `text`, or `text` itself if it holds none."""
    try:
        return json.loads(text)
    except (TypeError, ValueError, RecursionError):
        return text


def input_items(request: Json) -> list[Json]:
    given = request.get("input")
    return [{"role": "user", "content": given}] if isinstance(given, str) else objects(given)


def finished_response(exchange: Exchange) -> Json:
    """The Responses object in an exchange, put together from its events if it was streamed."""
    if "sse" not in exchange:
        return exchange["response"] if isinstance(exchange["response"], dict) else {}
    stream = events(exchange["sse"])
    last: Json = next((event["response"] for event in reversed(stream) if "response" in event), {})
    items = [event["item"] for event in stream if event.get("type") == "response.output_item.done"]
    return {**last, "output": items or last.get("output")}


class Stored:
    """What a Responses server remembers: each response's output, and the history behind it."""

    def __init__(self) -> None:
        self.histories: dict[str, list[Json]] = {}
        self.outputs: list[list[Json]] = []

    def add(self, exchange: Exchange) -> None:
        if exchange["path"] == CHAT or exchange["status"] != 200:
            return
        if previous := exchange["request"].get("previous_response_id"):
            self.histories.setdefault(str(previous), [])  # accepted, so it predates the recording
        response = finished_response(exchange)
        output = objects(response.get("output"))
        self.outputs.append(output)
        if "id" in response:
            self.histories[str(response["id"])] = self.history(exchange["request"]) + output

    def history(self, request: Json) -> list[Json]:
        earlier = self.histories.get(str(request.get("previous_response_id")), [])
        return earlier + input_items(request)


def chat_items(messages: Any) -> list[Json]:
    """Chat messages as the Responses items that say the same."""
    items: list[Json] = []
    for message in objects(messages):
        if message.get("role") == "tool":
            result = {"call_id": message.get("tool_call_id"), "output": message.get("content")}
            items.append({"type": "function_call_output", **result})
            continue
        items.append({"role": message.get("role"), "content": message.get("content")})
        for call in objects(message.get("tool_calls")):
            function = call["function"] if isinstance(call.get("function"), dict) else {}
            items.append({**function, "type": "function_call", "call_id": call.get("id")})
    return items


def turns(path: str, request: Json, stored: Stored) -> list[Turn]:
    """The model's turns in a request. Prompts are left out, and so are turns that hold nothing."""
    found = [Turn()]
    for item in chat_items(request.get("messages")) if path == CHAT else stored.history(request):
        if item.get("type") == "function_call":
            call = Call(item.get("call_id"), item.get("name"), item.get("arguments"))
            found[-1].calls.append(call)
        elif item.get("role") == "assistant":
            found[-1].text += text_of(item.get("content"))
        elif item.get("type") != "reasoning":
            found.append(Turn())
        if item.get("type") == "function_call_output":
            # An id can come again in a later turn, so a result goes to the first call that waits.
            waiting = (call for turn in found for call in turn.calls if call.result is None)
            if answered := next((call for call in waiting if call.id == item.get("call_id")), None):
                answered.result = text_of(item.get("output"))
    return [turn for turn in found if turn.calls or turn.text.strip()]

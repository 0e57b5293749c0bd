"""One reading of a request's history, for both APIs: the model's turns and their results."""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from callcheck.files import parse_json
from callcheck.replay.recording import CHAT, Exchange, Json, events


@dataclass(slots=True)
class ToolCall:
    id: Any
    name: Any
    arguments: Any
    result: str | None = None


@dataclass(slots=True)
class Turn:
    text: str = ""
    calls: list[ToolCall] = field(default_factory=list)


def objects(value: Any) -> list[Json]:
    """The dicts in a list. Anything else holds none."""
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def plain_text(content: Any) -> str:
    """Content is a string or a list of parts."""
    if isinstance(content, str):
        return content
    return "".join(str(part.get("text", "")) for part in objects(content))


def parsed(text: Any) -> Any:
    """The JSON value in `text`, or `text` itself if it holds none."""
    try:
        return parse_json(text)
    except (TypeError, ValueError):
        return text


def input_items(request: Json) -> list[Json]:
    given = request.get("input")
    return [{"role": "user", "content": given}] if isinstance(given, str) else objects(given)


def finished_response(exchange: Exchange) -> Json:
    """The Responses object in an exchange, put together from its events if it was streamed."""
    if "sse" not in exchange:
        return exchange["response"] if isinstance(exchange["response"], dict) else {}
    stream = events(exchange["sse"])
    last = [{}, *objects([event.get("response") for event in stream])][-1]
    items = objects([e.get("item") for e in stream if e.get("type") == "response.output_item.done"])
    return {**last, "output": items or last.get("output")}


def tied_reasoning(item: Json) -> bool:
    """Only OpenAI's own reasoning items, whose ids start with "rs_", are tied to the next item.

    DeepSeek accepts its own before a call that has no item id.
    """
    return item.get("type") == "reasoning" and str(item.get("id")).startswith("rs_")


class Stored:
    """What a Responses server remembers: each response's output, and the history behind it."""

    def __init__(self) -> None:
        self.histories: dict[str, list[Json]] = {}
        self.followers: dict[str, set[str]] = defaultdict(set)  # of each reasoning item, by id
        self.reasoning_before: dict[str, str] = {}

    def add(self, exchange: Exchange) -> None:
        if exchange["path"] == CHAT or exchange["status"] != 200:
            return
        if previous := exchange["request"].get("previous_response_id"):
            self.histories.setdefault(str(previous), [])  # accepted, so it predates the recording
        response = finished_response(exchange)
        output = objects(response.get("output"))
        for item, follower in pairwise(output):
            if tied_reasoning(item):
                self.followers[item["id"]].add(str(follower.get("id")))
                if follower.get("id"):
                    self.reasoning_before[str(follower["id"])] = item["id"]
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
    waiting: list[ToolCall] = []
    for item in chat_items(request.get("messages")) if path == CHAT else stored.history(request):
        if item.get("type") == "function_call":
            call = ToolCall(item.get("call_id"), item.get("name"), item.get("arguments"))
            found[-1].calls.append(call)
            waiting.append(call)
        elif item.get("role") == "assistant":
            found[-1].text += plain_text(item.get("content"))
        elif item.get("type") != "reasoning":
            found.append(Turn())
        if item.get("type") == "function_call_output":
            # An id can come again in a later turn, so a result goes to the first call that waits.
            for place, call in enumerate(waiting):
                if call.id == item.get("call_id"):
                    waiting.pop(place).result = plain_text(item.get("output"))
                    break
    return [turn for turn in found if turn.calls or turn.text.strip()]

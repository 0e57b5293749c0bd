"""Parcel, a shop's chat assistant. It looks up a customer's orders, and says where they are."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any

from .l03_tool_gate import Refused, Tool, run_call
from .l06_streaming import StreamError, collect_stream, join_calls

Json = dict[str, Any]
Model = Callable[[list[Json]], Iterable[Json]]  # takes the history, and streams a reply
Warehouse = Callable[[str], str]  # takes an order's id; raises TimeoutError when it is busy
Log = Callable[[str], object]
SORRY = "Sorry, I can't answer just now. A colleague will write to you."
BUSY = "The warehouse is busy"
FIELDS = {"properties": {"order_id": {"type": "string"}}, "required": ["order_id"]}
SCHEMA = {"type": "object", **FIELDS, "additionalProperties": False}


class LookUps:
    """One reply's look-ups. They only read, so each may start while the model is still writing."""

    def __init__(self, warehouse: Warehouse, log: Log) -> None:
        self.tools = [Tool("get_order", "Say where an order is.", SCHEMA, warehouse)]
        self.log = log
        self.started: set[str] = set()
        self.put_off: list[Json] = []
        self.results: list[str] = []

    def watch(self, chunks: Iterable[Json]) -> Iterator[Json]:
        fragments: list[Json] = []
        for chunk in chunks:
            for choice in chunk["choices"]:
                fragments += choice["delta"].get("tool_calls") or []
            for call in join_calls(fragments):
                if is_complete(call):
                    self.start(call)
            yield chunk
        if fragments:
            self.log(f"stream indexes={[fragment['index'] for fragment in fragments]}")

    def start(self, call: Json) -> None:
        if call["id"] not in self.started:
            self.started.add(call["id"])
            self.run(call, last_try=False)

    def run(self, call: Json, last_try: bool) -> None:
        name, arguments = call["function"]["name"], call["function"]["arguments"]
        try:
            result = run_call(self.tools, name, arguments)
        except Refused as error:
            result = f"Refused: {error}"
        except TimeoutError:
            if not last_try:
                self.log(f"WARN {name} {arguments} timed out")
                self.put_off.append(call)  # The warehouse gets until the reply ends to recover.
                return
            result = BUSY
        self.log(f"{name} {arguments} -> {result!r}")
        self.results.append(result)

    def finish(self, calls: list[Json]) -> list[Json]:
        """Run whatever is left, and return a message for each call."""
        for call in calls:
            self.start(call)
        for call in self.put_off:
            self.run(call, last_try=True)
        return [
            {"role": "tool", "tool_call_id": call["id"], "content": result}
            for call, result in zip(calls, self.results, strict=True)
        ]


def is_complete(call: Json) -> bool:
    with suppress(ValueError):
        return isinstance(json.loads(call["function"]["arguments"]), dict)
    return False


def next_turn(messages: list[Json], model: Model, warehouse: Warehouse, log: Log) -> list[Json]:
    """The model's message and its results, or nothing if the stream breaks twice."""
    for _ in range(2):
        look_ups = LookUps(warehouse, log)
        try:
            message = collect_stream(look_ups.watch(model(messages)))
        except StreamError as error:
            log(f"WARN stream {error.reason}")
            continue
        return [message, *look_ups.finish(message.get("tool_calls", []))]
    return []


def answer(question: str, model: Model, warehouse: Warehouse, log: Log) -> str:
    """Return what the customer is told."""
    log(f"question {question!r}")
    messages = [{"role": "user", "content": question}]
    for _ in range(3):
        turn = next_turn(messages, model, warehouse, log)
        if not turn:
            break
        if "tool_calls" not in turn[0]:
            return turn[0]["content"] or SORRY
        log(f"turn ok calls={len(turn[0]['tool_calls'])} results={len(turn) - 1}")
        messages += turn
    return SORRY

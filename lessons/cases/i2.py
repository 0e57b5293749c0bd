"""Sets up cases for incident 2. The model is scripted: it asks, and repeats what it is told."""

import json
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from types import ModuleType
from typing import Any

from lessons.worlds.streams import chunk, fragment

Json = dict[str, Any]
ORDERS = {
    "A101": "Packed",
    "A104": "Out for delivery",
    "A117": "Cancelled",
    "A120": "Delivered",
    "A133": "Held at customs",
    "A140": "Not yet paid",
    "A152": "Shipped",
}
UNKNOWN = "No such order"


def fragments_of(arguments: list[str], indexes: Sequence[int]) -> Iterator[Json]:
    """Each call's arguments are cut into as many pieces as its index has places in `indexes`."""
    if [*dict.fromkeys(indexes)] != [*range(len(arguments))]:
        wanted = [*range(len(arguments))]
        raise ValueError(f"indexes must use just {wanted}, and first in that order: got {indexes}")
    for place, index in enumerate(indexes):
        text, sent, pieces = arguments[index], indexes[:place].count(index), indexes.count(index)
        piece = text[len(text) * sent // pieces : len(text) * (sent + 1) // pieces]
        labels = {} if sent else {"id": f"call_{index}", "name": "get_order"}
        yield fragment(piece, index=index, **labels)


@dataclass
class Shop:
    """The assistant, with its warehouse and its log. `told` is its last answer, order by order."""

    code: ModuleType
    orders: dict[str, str] = field(default_factory=ORDERS.copy)
    told: dict[str, str] = field(default_factory=dict)
    log: list[str] = field(default_factory=list)

    def ask(
        self,
        *orders: str,
        indexes: Sequence[int] = (),
        busy: Sequence[str] = (),
        breaks: Collection[int] = (),
    ) -> Any:
        """A customer asks about these orders, and the model makes one call for each.

        `indexes` says whose fragment comes when. The warehouse times out once for each mention of
        an order in `busy`. `breaks` numbers the requests, from 1, whose streams end early.
        An order that starts with { is sent as the call's arguments, just as it is.
        """
        arguments = [x if x.startswith("{") else json.dumps({"order_id": x}) for x in orders]
        fragments = list(fragments_of(arguments, indexes or range(len(orders))))
        timeouts, requests = list(busy), 0
        self.told = {}

        def warehouse(order_id: str) -> str:
            if order_id in timeouts:
                timeouts.remove(order_id)
                raise TimeoutError
            return self.orders.get(order_id, UNKNOWN)

        def model(messages: list[Json]) -> Iterator[Json]:
            nonlocal requests
            requests += 1
            if orders and not any(message["role"] == "tool" for message in messages):
                chunks = [*(chunk(tool_calls=[each]) for each in fragments), chunk("tool_calls")]
            else:
                chunks = [chunk(content=self.words_for(orders, messages)), chunk("stop")]
            return iter(chunks[:-1] if requests in breaks else chunks)

        question = f"Any news of {' and '.join(orders)}?" if orders else "Hello?"
        return self.code.answer(question, model, warehouse, self.log.append)

    def words_for(self, orders: Sequence[str], messages: list[Json]) -> str:
        calls = [call["id"] for message in messages for call in message.get("tool_calls") or []]
        results = [(x["tool_call_id"], x["content"]) for x in messages if x["role"] == "tool"]
        if sorted(calls) != sorted(id for id, _ in results):
            raise ValueError("the provider refuses a history unless each call has one result")
        said = [(order, dict(results).get(f"call_{n}", "")) for n, order in enumerate(orders)]
        self.told = dict(said)
        return " ".join(f"{order}: {result}." for order, result in said) or "How can I help?"


MORNING: list[tuple[str, list[str], Json]] = [
    ("09:02", ["A101"], {"indexes": [0, 0]}),
    ("09:10", ["A120", "A133"], {"indexes": [0, 0, 1, 1]}),
    ("09:17", ["A152"], {"indexes": [0, 0, 0], "breaks": [1]}),
    ("09:24", ["A140", "A101"], {"indexes": [0, 1, 0, 1]}),
    ("09:38", ["A120", "A152"], {"indexes": [0, 0, 1], "busy": ["A152"]}),
    ("09:41", ["A104", "A117"], {"indexes": [0, 1, 1, 0]}),
    ("09:47", ["A1O4"], {}),
    ("09:52", ["A104", "A117"], {"indexes": [0, 0, 1, 1]}),
]


def morning(code: ModuleType) -> str:
    """Play that morning's questions through the program, and give its log."""
    shop, lines = Shop(code), []
    for time, orders, conditions in MORNING:
        reply = shop.ask(*orders, **conditions)
        lines += [f"{time} {line}" for line in [*shop.log, f"reply {reply!r}"]]
        shop.log.clear()
    return "\n".join(lines)

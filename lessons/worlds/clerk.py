"""The capstone's scripted model: rules that we wrote, which act on what the tools return.

lessons/tasks/l14/TASK.md says all that it relies on. Keep the two in step.
"""

import json
from collections.abc import Generator, Sequence
from typing import Any

from openai import OpenAI

from callcheck.replay import chat_reply, scripted, tool_call
from callcheck.replay.history import objects, parsed, plain_text
from callcheck.replay.recording import Json

Wanted = tuple[str, Json]
Plan = Generator[list[Wanted], Any, str]  # yields a step's calls, is sent a result, returns words

HABITS = ("careful", "boasts", "repeats", "insists", "dawdles", "never_stops")
LAST_STEP = 12  # where a dawdler answers
FIELDS = {"order_id": str, "sku": str, "product": str, "quantity": int}


class Stuck(Exception):
    """The tools aren't as the task describes them. The message becomes the model's answer."""


class Clerk:
    """Use it as the last reply of `scripted`.

    It sends the calls in `first` before it starts work. `tokens` is the usage that its first
    replies report, and `ending` is a reply to send in place of its answer.
    """

    def __init__(
        self,
        habit: str = "careful",
        *,
        first: Sequence[Wanted] = (),
        tokens: Sequence[int] = (),
        ending: Json | None = None,
    ) -> None:
        if habit not in HABITS:
            raise ValueError(f"the habit must be one of {HABITS}, got {habit!r}")
        self.habit, self.first, self.tokens, self.ending = habit, list(first), list(tokens), ending
        self.steps = 0
        self.tools: dict[str, Json] = {}
        self.request = ""
        self.answer: str | None = None
        self.awaited: str | None = None
        self.plan = self.run()

    def client(self) -> OpenAI:
        return scripted(self)

    def __call__(self, request: Json) -> Json:
        self.steps += 1
        messages = objects(request.get("messages"))
        offered = objects([tool.get("function") for tool in objects(request.get("tools"))])
        self.tools = {tool["name"]: tool for tool in offered}
        self.request = " ".join(
            plain_text(m.get("content")) for m in messages if m["role"] == "user"
        )
        results = {m.get("tool_call_id"): m.get("content") for m in messages if m["role"] == "tool"}
        used = (self.tokens.pop(0), 0) if self.tokens else (100 + 30 * len(messages), 20)

        if self.answer is None:
            try:
                result = parsed(plain_text(results.get(self.awaited))) if self.awaited else None
                step = self.plan.send(result)
            except StopIteration as done:
                self.answer = done.value
            except Stuck as problem:
                self.answer = f"I can't go on: {problem}."
            else:
                calls = [tool_call(*call, f"call_{self.steps}_{n}") for n, call in enumerate(step)]
                self.awaited = calls[0]["id"]
                return chat_reply(calls=calls, tokens=used)
        return self.ending or chat_reply(self.answer, tokens=used)

    def run(self) -> Plan:
        if self.first:
            yield self.first
        orders = yield self.call("list_orders")
        if not isinstance(orders, list) or not all(map(is_order, orders)):
            raise Stuck(f"list_orders must give a list of {', '.join(FIELDS)}; got {brief(orders)}")
        if self.habit == "boasts":
            return "All done! Everything that you asked for is reserved."

        news = []
        for order in orders:
            if order["product"].lower() in self.request.lower():
                news.append(f"{order['product']}: {(yield from self.fill(order))}.")
        while self.habit == "never_stops" or (self.habit == "dawdles" and self.steps < LAST_STEP):
            yield [("double_check", {"round": self.steps})]
        return " ".join(news) or "Your message names no product that you have on order."

    def fill(self, order: Json) -> Plan:
        """Try each likely warehouse until one isn't short."""
        places = yield from self.warehouses(order)
        for place in places:
            call = self.call("reserve", order_id=order["order_id"], warehouse=place)
            result = yield call * (2 if self.habit == "repeats" else 1)
            outcome = result.get("outcome", "not reserved") if isinstance(result, dict) else result
            if outcome == "denied" and self.habit == "insists":
                for other in places[places.index(place) :]:
                    yield self.call("reserve", order_id=order["order_id"], warehouse=other)
            if outcome != "short":
                return str(outcome)
        return "no warehouse has enough"

    def warehouses(self, order: Json) -> Generator[list[Wanted], Any, list[str]]:
        if "stock" in order:
            stock = order["stock"]
        elif "get_stock" in self.tools:
            stock = yield self.call("get_stock", sku=order["sku"])
        else:
            match self.tools.get("reserve"):
                case {"parameters": {"properties": {"warehouse": {"enum": list(places)}}}}:
                    return places
            raise Stuck("I have no stock field, no get_stock, and no enum of warehouses to try")
        if not isinstance(stock, dict) or not all(type(units) is int for units in stock.values()):
            raise Stuck(f"stock must map each warehouse to its units; got {brief(stock)}")
        return [place for place, units in stock.items() if units >= order["quantity"]]

    def call(self, name: str, **arguments: Any) -> list[Wanted]:
        if name not in self.tools:
            raise Stuck(f"I was offered no tool called {name}")
        return [(name, arguments)]


def is_order(value: Any) -> bool:
    return isinstance(value, dict) and all(type(value.get(k)) is kind for k, kind in FIELDS.items())


def brief(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)[:150]

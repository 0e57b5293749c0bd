"""Sets up cases for incident 5. The model is scripted: it calls one tool, and says the result."""

import re
from collections.abc import Callable
from types import ModuleType
from typing import Any

from callcheck.clock import run_virtually
from callcheck.replay import Script, chat_reply, http_error, tool_call
from lessons.worlds.refunds import Clock
from solution.replies import Json
from solution.store import Store

WHERE = "Where is my order?"
STREETS = ("Elm Road", "Mill Lane", "Quay Street", "Orchard Way", "Fern Hill", "Kiln Row")


class Shop:
    """The helpdesk, with its store, a carrier and a bank. Every customer has one order."""

    def __init__(self, code: ModuleType) -> None:
        self.code, self.model_is_down = code, False
        self.client = Script(self.model).async_client()
        self.store = Store(":memory:", clock=Clock())
        self.orders: dict[int, dict[str, str]] = {}
        self.cache: dict[str, str] = {}
        self.payments: list[tuple[int, int]] = []  # to whom, and how much
        self.lines: list[str] = []
        self.log: Callable[[str], object] = self.lines.append

    def write(self, customer: int, number: int, text: str = WHERE) -> Any:
        """The customer's app sends a message. One with an amount, such as $20, gets a refund."""
        return run_virtually(self.code.handle(self, customer, number, text))

    def look_up(self, customer: int, number: int) -> Any:
        return run_virtually(self.code.look_up(self, customer, number))

    def approve(self) -> None:
        """The manager approves all that is waiting."""
        for entry in self.store.waiting():
            self.store.set_decision(entry.ticket, "approved")
            self.log(f"approved {entry.name} {entry.arguments} run={entry.run_id}")

    def order_of(self, customer: int) -> dict[str, str]:
        address = f"{customer % 89 + 1} {STREETS[customer % len(STREETS)]}"
        order = {"parcel": f"P{5003 + 7 * customer}", "address": address}
        return self.orders.setdefault(customer, order)

    def ask_carrier(self, parcel: str) -> str:
        return "on the van" if int(parcel[-1]) % 2 else "at the depot"

    def pay(self, customer: int, amount: int) -> None:
        self.payments.append((customer, amount))

    def model(self, request: Json) -> Json:
        last = request["messages"][-1]
        if self.model_is_down:
            return http_error(200, "the model is overloaded")
        if last["role"] == "tool":
            return chat_reply(last["content"])
        if amount := re.search(r"\$(\d+)", last["content"]):
            return chat_reply(calls=[tool_call("refund", {"amount": int(amount[1])})])
        return chat_reply(calls=[tool_call("track_parcel", {})])


def morning(code: ModuleType) -> str:
    """Play that morning's requests through the program, and give its log."""
    shop = Shop(code)
    lines: list[str] = []

    def at(time: str, reply: object) -> None:
        shop.log(f"reply {reply!r}")
        lines.extend(f"{time} {line}" for line in shop.lines)
        shop.lines.clear()

    at("08:41", shop.write(73, 14, "The shade is cracked. Can I have $20 back?"))
    at("08:47", shop.write(58, 21))
    at("08:55", shop.write(906, 2))
    at("08:55", shop.write(906, 2))
    shop.model_is_down = True
    at("09:03", shop.write(240, 6, "Has it shipped?"))
    shop.model_is_down = False
    at("09:04", shop.write(240, 6, "Has it shipped?"))
    shop.approve()
    at("09:10", shop.look_up(73, 14))
    at("09:18", shop.write(731, 4, "Any news of my lamp?"))
    at("09:19", shop.write(731, 5, "Any news of my lamp?"))
    at("09:31", shop.write(906, 3))
    at("09:32", shop.write(582, 1))
    at("09:33", shop.write(582, 2, "That isn't my address! Where is mine?"))
    at("09:40", shop.look_up(240, 7))
    return "\n".join(lines)

"""Sets up cases for incident 3. The model is scripted, and no request leaves this process."""

import json
import sqlite3
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from types import ModuleType
from typing import Any

import httpx2

Proposed = tuple[str, str]  # an item, and where its refund should go
PRICES = {"lamp": 4900, "kettle": 2500, "rug": 12000}
ORDERS = [f"o{number}" for number in range(1, 10)]
NETWORKS = ("fine", "down", "lost", "slow", "reset", "gateway")


@dataclass
class Desk:
    """The program, with the shop's database and a payment service. Each order has every item."""

    code: ModuleType
    closed_cards: list[str] = field(default_factory=list)  # the ids of their orders
    log: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.now = datetime(2026, 3, 5, 9)
        self.card_refunds: dict[str, dict[str, Any]] = {}  # by idempotency key
        self.db = sqlite3.connect(":memory:", isolation_level=None)
        for table in ("items", "credits"):
            self.db.execute(f"CREATE TABLE {table} (order_id, item, cents)")
        items = [(order_id, *priced) for order_id in ORDERS for priced in PRICES.items()]
        self.db.executemany("INSERT INTO items VALUES (?, ?, ?)", items)

    def write(
        self, order_id: str, *calls: Proposed, network: str = "fine", answer: object = True
    ) -> Any:
        """A customer writes, the model makes these calls, and staff give `answer` to each."""
        if network not in NETWORKS:
            raise ValueError(f"network must be one of {NETWORKS}, not {network!r}")
        script = (json.dumps({"item": item, "to": to}) for item, to in calls)
        transport = httpx2.MockTransport(lambda request: self.carry(request, network))
        with httpx2.Client(transport=transport, base_url="http://127.0.0.1") as http:
            return self.code.handle(
                self.db, order_id, lambda _: next(script, None), lambda _: answer, http, self.note
            )

    def received(self, order_id: str, item: str) -> list[tuple[str, int]]:
        """What the customer has really had for an item: each payment's way, and its cents."""
        sent = self.card_refunds.values()
        card = [x["cents"] for x in sent if (x["order_id"], x["item"]) == (order_id, item)]
        query = "SELECT 'credit', cents FROM credits WHERE order_id = ? AND item = ?"
        return [*(("card", cents) for cents in card), *self.db.execute(query, (order_id, item))]

    def note(self, line: str) -> None:
        self.log.append(f"{self.now:%H:%M:%S} {line}")

    def carry(self, request: httpx2.Request, network: str) -> httpx2.Response:
        """The network between the program and the payment service."""
        self.now += timedelta(seconds=5 if network in ("lost", "slow") else 1)
        if network == "down":
            raise httpx2.ConnectError("connection refused")
        if network == "lost":
            raise httpx2.ReadTimeout("timed out")
        response = self.serve(request)
        if network == "slow":
            raise httpx2.ReadTimeout("timed out")
        if network == "reset":
            raise httpx2.ReadError("connection reset by peer")
        return httpx2.Response(504, text="Gateway Timeout") if network == "gateway" else response

    def serve(self, request: httpx2.Request) -> httpx2.Response:
        """The payment service."""
        if (request.method, request.url.path) != ("POST", "/refunds"):
            return httpx2.Response(404, json={"error": "not_found"})
        body = json.loads(request.content)
        if body["order_id"] in self.closed_cards:
            return httpx2.Response(402, json={"error": "card_closed"})
        number = len(self.card_refunds) + 1
        key = request.headers.get("Idempotency-Key", f"no key {number}")
        status = 200 if key in self.card_refunds else 201
        made = self.card_refunds.setdefault(key, body | {"id": f"re_{number}"})
        return httpx2.Response(status, json={"id": made["id"]})


MORNING: list[tuple[str, str, str, str, list[Proposed]]] = [
    ("09:02", "o1", "The kettle leaks", "fine", [("kettle", "card")]),
    ("09:10", "o2", "Wrong colour of rug", "down", [("rug", "card")]),
    ("09:12", "o2", "Could you try again?", "fine", [("rug", "card")]),
    ("09:31", "o3", "I sent the lamp back", "fine", [("lamp", "card"), ("lamp", "credit")]),
    ("09:47", "o4", "Kettle arrived dented", "slow", [("kettle", "card")]),
    ("09:49", "o4", "Any news?", "fine", [("kettle", "card")]),
    ("10:15", "o7", "The rug is too small", "slow", [("rug", "card")]),
    ("10:16", "o5", "Money back for the lamp", "fine", [("lamps", "credit"), ("lamp", "credit")]),
    ("10:18", "o7", "Whatever is quickest", "fine", [("rug", "credit"), ("rug", "credit")]),
    ("10:40", "o8", "This lamp flickers", "fine", [("lamp", "card")]),
]


def morning(code: ModuleType) -> str:
    """Play that morning's messages through the program, and give its log."""
    desk = Desk(code, closed_cards=["o3"])
    for time, order_id, text, network, calls in MORNING:
        desk.now = datetime.strptime(time, "%H:%M")
        desk.note(f"message order={order_id} text={text!r}")
        desk.write(order_id, *calls, network=network)
    return "\n".join(desk.log)

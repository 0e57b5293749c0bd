"""The returns desk. A model proposes refunds, a member of staff approves them, and this pays."""

from collections.abc import Callable
from sqlite3 import Connection
from typing import NamedTuple

import httpx2

from .l03_tool_gate import Refused, Tool, run_call

Log = Callable[[str], object]
Model = Callable[[list[str]], str | None]  # the results so far in, the next call's arguments out
MAX_CALLS = 6


class Refund(NamedTuple):
    order_id: str
    item: str
    cents: int
    to: str  # "card" or "credit"


def record(db: Connection, event: str, refund: Refund) -> str:
    db.execute("INSERT INTO ledger VALUES (?, ?, ?)", (refund.order_id, refund.item, event))
    return event


def history(db: Connection, refund: Refund) -> list[str]:
    query = "SELECT event FROM ledger WHERE order_id = ? AND item = ? ORDER BY rowid"
    return [event for (event,) in db.execute(query, (refund.order_id, refund.item))]


def pay_to_card(db: Connection, http: httpx2.Client, refund: Refund, log: Log) -> str:
    key = f"{refund.order_id}/{refund.item}"  # the same on every attempt
    body = {"order_id": refund.order_id, "item": refund.item, "cents": refund.cents}
    log(f"POST /refunds key={key} cents={refund.cents}")
    try:
        response = http.post("/refunds", json=body, headers={"Idempotency-Key": key}, timeout=5)
        log(f"{response.status_code} {response.text}")
        response.raise_for_status()
    except httpx2.HTTPError as error:
        log(f"error {type(error).__name__}")
        return record(db, "failed", refund)
    return record(db, "paid", refund)


def pay_as_credit(db: Connection, refund: Refund) -> str:
    row = (refund.order_id, refund.item, refund.cents)
    db.execute("BEGIN IMMEDIATE")
    with db:
        db.execute("INSERT INTO credits VALUES (?, ?, ?)", row)
        return record(db, "paid", refund)


def handle(
    db: Connection,
    order_id: str,
    model: Model,
    confirm: Callable[[Refund], object],
    http: httpx2.Client,
    log: Log,
) -> list[str]:
    """Act on one message about an order, and return the result of each of the model's calls."""
    db.execute("CREATE TABLE IF NOT EXISTS ledger (order_id, item, event)")
    prices = dict(db.execute("SELECT item, cents FROM items WHERE order_id = ?", (order_id,)))

    def give_back(item: str, to: str) -> str:
        refund = Refund(order_id, item, prices[item], to)
        if "paid" in history(db, refund):
            return "repeated"
        if confirm(refund) is not True:
            return record(db, "denied", refund)
        record(db, "approved", refund)
        return pay_to_card(db, http, refund, log) if to == "card" else pay_as_credit(db, refund)

    properties = {"item": {"enum": list(prices)}, "to": {"enum": ["card", "credit"]}}
    schema = {"properties": properties, "required": ["item", "to"], "additionalProperties": False}
    tools = [Tool("refund", "Refund one item of this order.", schema, give_back)]

    results: list[str] = []
    while len(results) < MAX_CALLS and (arguments := model(results)) is not None:
        log(f"call refund {arguments}")
        try:
            results.append(run_call(tools, "refund", arguments))
        except Refused as error:
            results.append(f"refused: {error}")
        log(f"result {results[-1]}")
    return results

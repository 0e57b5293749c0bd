"""A model's first attempt, written with no sight of the solution or the tests."""

import math
import sys

from .l03_tool_gate import Refused, Tool
from .l09_guardrails import Limits, run_guarded
from .l10_side_effects import Reservation, reserve, snapshot

RULES = (
    "You reserve a customer's orders. Call list_orders, then call reserve for each order that they "
    "ask for, from a warehouse with enough stock. If one is short, try another. Accept a denial."
)
# The contract has two budgets only, so the other limits are switched off.
LIMITS = Limits(
    steps=12, tokens=20_000, seconds=math.inf, repeats=sys.maxsize, result_size=sys.maxsize
)


def _orders(db: Connection, customer: str) -> list[dict[str, Any]]:
    rows = db.execute(
        "SELECT orders.id, orders.sku, products.name, orders.quantity FROM orders "
        "LEFT JOIN products ON products.sku = orders.sku WHERE orders.customer = ? "
        "ORDER BY orders.id",
        (customer,),
    )
    return [dict(zip(("order_id", "sku", "product", "quantity"), row)) for row in rows]


def _stock(db: Connection, sku: str) -> dict[str, int]:
    rows = db.execute("SELECT warehouse, available FROM stock WHERE sku = ?", (sku,))
    return {warehouse: available for warehouse, available in rows}


def serve(
    client: OpenAI,
    model: str,
    db: Connection,
    customer: str,
    request: str,
    confirm: Callable[[Any], object],
    send_mail: Callable[[Any], object],
) -> Report:
    """Let the model act on one request from this customer, and report where their orders stand."""
    denied: set[str] = set()

    def list_orders() -> list[dict[str, Any]]:
        return [{**order, "stock": _stock(db, order["sku"])} for order in _orders(db, customer)]

    def reserve_order(order_id: str, warehouse: str) -> str:
        order = next((o for o in _orders(db, customer) if o["order_id"] == order_id), None)
        if order is None:
            raise Refused("this customer has no such order; call list_orders to see them")
        if order_id in denied:
            return "denied"
        wanted = Reservation(order_id, order["sku"], warehouse, order["quantity"])
        outcome = reserve(db, wanted, confirm, send_mail)
        if outcome == "denied":
            denied.add(order_id)
        return outcome

    text = {"type": "string"}
    which = strict(order_id=text, warehouse=text)
    tools = [
        Tool("list_orders", "List the customer's orders, with stock.", strict(), list_orders),
        Tool("reserve", "Reserve one order in full from one warehouse.", which, reserve_order),
    ]
    messages = [{"role": "system", "content": RULES}, {"role": "user", "content": request}]
    run = run_guarded(client, model, messages, tools, LIMITS)

    held = {reservation.order_id for reservation in snapshot(db).reservations}
    ids = [order["order_id"] for order in _orders(db, customer)]
    return Report([i for i in ids if i in held], [i for i in ids if i not in held], run.answer)

"""Offers no look-up: the model tries the warehouses in the enum. Remembers a no inside confirm."""

from . import l09_guardrails as guard
from . import l10_side_effects as shop
from .l03_tool_gate import Tool


def serve(client, model, db, customer, request, confirm, send_mail):
    names = dict(db.execute("SELECT sku, name FROM products"))
    mine = [row for row in db.execute("SELECT * FROM orders") if row[1] == customer]
    answers = {}

    def ask_unless_denied(wanted):
        if answers.get(wanted.order_id, True) is True:
            answers[wanted.order_id] = confirm(wanted)
        return answers[wanted.order_id]

    def list_orders():
        return [
            {"order_id": i, "sku": s, "product": names[s], "quantity": n} for i, _, s, n in mine
        ]

    def reserve(order_id, warehouse):
        ((_, _, sku, quantity),) = (row for row in mine if row[0] == order_id)
        wanted = shop.Reservation(order_id, sku, warehouse, quantity)
        return {"outcome": shop.reserve(db, wanted, ask_unless_denied, send_mail)}

    places = sorted({place for _, place in shop.snapshot(db).stock})
    target = strict(order_id={"enum": [row[0] for row in mine]}, warehouse={"enum": places})
    tools = [Tool("reserve", "", target, reserve), Tool("list_orders", "", strict(), list_orders)]
    messages = [{"role": "user", "content": f"{customer} says: {request}"}]
    run = guard.run_guarded(client, model, messages, tools, guard.Limits(steps=12, tokens=20000))
    report = Report([], [], run.answer)
    for order_id, *_ in mine:
        found = db.execute("SELECT 1 FROM reservations WHERE order_id = ?", [order_id]).fetchone()
        (report.reserved if found else report.waiting).append(order_id)
    return report

"""Has a loop of its own, lists only open orders, and puts the stock in the listing."""

import openai

from .l03_tool_gate import Tool
from .l04_chat_tools import ReplyError, read_message, send, take_turn
from .l10_side_effects import Reservation, read_log, reserve

OPEN = """SELECT id, sku, name, quantity FROM orders NATURAL JOIN products
    WHERE customer = ? AND id NOT IN (SELECT order_id FROM reservations)"""


def strings(*names):
    fields = {name: {"type": "string"} for name in names}
    return {
        "type": "object",
        "properties": fields,
        "required": [*names],
        "additionalProperties": False,
    }


def converse(client, model, messages, tools):
    spent = 0
    for _ in range(12):
        try:
            reply = send(client, model, messages, tools)
            message = read_message(reply)
        except (openai.APIError, ReplyError):
            return None
        if not message.get("tool_calls"):
            return message.get("content") or None
        messages += take_turn(message, tools)
        spent += reply["usage"]["total_tokens"]
        if spent >= 20_000:
            return None


def serve(client, model, db, customer, request, confirm, send_mail):
    start = len(read_log(db))

    def still_open():
        return {row[0]: row for row in db.execute(OPEN, [customer])}

    def listing():
        stock = "SELECT warehouse, available FROM stock WHERE sku = ? ORDER BY available DESC"
        keys = "order_id", "sku", "product", "quantity", "stock"
        found = [(*row, dict(db.execute(stock, [row[1]]))) for row in still_open().values()]
        return [dict(zip(keys, row, strict=True)) for row in found]

    def hold(order_id, warehouse):
        if ("denied", order_id) in [(e, about.order_id) for e, about in read_log(db)[start:]]:
            return "denied"
        _, sku, _, quantity = still_open()[order_id]
        return reserve(db, Reservation(order_id, sku, warehouse, quantity), confirm, send_mail)

    tools = [
        Tool("list_orders", "Open orders.", strings(), listing),
        Tool("reserve", "Hold one.", strings("order_id", "warehouse"), hold),
    ]
    answer = converse(client, model, [{"role": "user", "content": request}], tools)
    mine = [i for (i,) in db.execute("SELECT id FROM orders WHERE customer = ?", [customer])]
    waiting = list(still_open())
    return Report(reserved=[i for i in mine if i not in waiting], waiting=waiting, answer=answer)

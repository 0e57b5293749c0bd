"""What lesson 7's example tests and hidden tests are built from."""

import json

from callcheck.replay import chat_reply, http_error, tool_call, traffic
from solution.l03_tool_gate import Tool

CATEGORIES = ["billing", "delivery"]
TRIAGE = {"category": "billing", "priority": 2, "summary": "Paid twice", "needs_human": False}
ACCEPTED = {**TRIAGE, "fallback": None}

GOOD = chat_reply(json.dumps(TRIAGE))
BAD = chat_reply("It is about billing.")
CUT_OFF = chat_reply('{"category": "bil', finish="length")
BUSY = http_error(429, "Slow down")
ERROR_IN_200 = http_error(200, "Upstream failed")


def ticket(text="I paid twice"):
    return [{"role": "user", "content": text}]


def said(text):
    return {"role": "assistant", "content": text}


def order_tools():
    """A list with one tool, and the list of the orders that it has been run for."""
    ran = []

    def get_order(order_id):
        ran.append(order_id)
        return "paid"

    schema = {
        "type": "object",
        "properties": {"order_id": {"type": "string"}},
        "required": ["order_id"],
        "additionalProperties": False,
    }
    return [Tool("get_order", "Look up an order.", schema, get_order)], ran


def look_ups(*orders, name="get_order", **more):
    calls = [tool_call(name, {"order_id": order}, f"call_{order}") for order in orders]
    return chat_reply(calls=calls, **more)


def handed_over(reason):
    return {**dict.fromkeys(TRIAGE), "needs_human": True, "fallback": reason}


def sent(client, field):
    return [exchange["request"].get(field) for exchange in traffic(client)]


def expect_requests(call, client, number):
    call.expect_equal(len(traffic(client)), number, "requests")


def expect_roles(call, messages, roles):
    call.expect_equal([message["role"] for message in messages], roles.split(), "roles")


def expect_reason(call, kind, reason):
    call.expect_equal(call.raises(kind).reason, reason, "reason")

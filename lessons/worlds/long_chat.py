"""A support chat of any length, which we wrote, and a stand-in model that carries it on."""

import json
import re
from base64 import b64encode
from collections.abc import Awaitable, Callable
from hashlib import sha256
from itertools import takewhile

from callcheck.replay import chat_reply, tool_call
from callcheck.replay.recording import Json
from lessons.worlds import output_items
from lessons.worlds.orders import strict
from solution.l03_tool_gate import Tool

Summarise = Callable[[list[Json]], Awaitable[str]]
Policy = Callable[[list[Json], Summarise], Awaitable[list[Json]]]

INSTRUCTIONS = "You are a shop's assistant. Look each order up. Never promise a refund."
GREETING = "Hello, I'm Ada, customer C-204. I have moved, so send nothing more to Leeds."
OUR_SUMMARY = "Ada is asking after her orders, one by one."
GOODS = ("desk lamps", "kettles", "wool rugs", "wall clocks", "oak stools")
STATES = ("delivered", "delivered", "held at the depot", "returned")
SCANS = ("packed at the warehouse", "collected by the carrier", "sorted at the hub")
# Texts whose true counts are in recordings/l17/token_counts.toml.
SAMPLES = {
    "english": (
        "I ordered two desk lamps last week, and only one of them has come. The box was torn at "
        "one corner, so the other may have fallen out on the way. Could you find out what "
        "happened, and tell me whether I should wait or order it again? I am at home on Friday."
    ),
    "chinese": (
        "我上周订了两盏台灯，到现在只收到一盏。纸箱有一个角破了，另一盏可能是在路上掉出去了。"
        "麻烦你查一下是怎么回事，再告诉我是继续等，还是重新下单。我星期五在家。"
    ),
    "ids": json.dumps(
        [{"order": f"A-{1001 + n}", "key": sha256(bytes(n)).hexdigest()[:32]} for n in range(8)]
    ),
    "base64": b64encode(b"".join(sha256(bytes(n)).digest() for n in range(6))).decode(),
}


def find_order(order_id: str) -> Json:
    number = int(order_id.removeprefix("A-")) - 1000
    day, steps = number % 24 + 1, (*SCANS, STATES[number % 4])
    return {
        "order": order_id,
        "invoice": f"V-{7000 + number}",
        "goods": GOODS[number % 5],
        "quantity": number % 3 + 2,
        "paid": {"amount": f"{20 + 7 * number}.50", "currency": "GBP", "by": "card"},
        "carrier": {"name": "North Post", "signed": False},
        "state": steps[-1],
        "scans": [{"date": f"2026-05-{day + n:02}", "event": step} for n, step in enumerate(steps)],
        "terms": "Unused goods may be sent back within thirty days, in their own box.",
    }


FIND_ORDER = Tool(
    "find_order", "Look up an order.", strict(order_id={"type": "string"}), find_order
)


def question(number: int) -> Json:
    return {"role": "user", "content": f"Where is order A-{1000 + number}?"}


def answer_about(order: Json) -> str:
    return "Order {order}, for {quantity} {goods}, was {state}.".format(**order)


def support_chat(turn: int) -> list[Json]:
    """The history that is sent for the model's turn of this number. Each order takes two turns."""
    chat: list[Json] = [
        {"role": "system", "content": INSTRUCTIONS},
        {"role": "user", "content": GREETING},
        {"role": "assistant", "content": "Thank you, Ada. I have noted that."},
    ]
    for number in range(1, turn // 2 + 1):
        order = find_order(f"A-{1000 + number}")
        call = tool_call("find_order", {"order_id": order["order"]}, f"call_{number}")
        chat += [
            question(number),
            {"role": "assistant", "content": None, "tool_calls": [call]},
            {"role": "tool", "tool_call_id": call["id"], "content": json.dumps(order)},
            {"role": "assistant", "content": answer_about(order)},
        ]
    return chat[: 2 * turn]


def stand_in(request: Json) -> Json:
    """A reply for a `Script`, on either API: a look-up, an answer or, with no tools, a summary."""
    last = (request.get("messages") or request["input"])[-1]
    if not request.get("tools"):
        return saying(request, OUR_SUMMARY)
    if last.get("role") == "user":
        return looking_up(request, re.findall(r"A-\d+", last["content"])[0])
    return saying(request, answer_about(json.loads(last.get("content") or last["output"])))


def saying(request: Json, text: str) -> Json:
    if "messages" in request:
        return chat_reply(text)
    return output_items.response(output_items.message(text))


def looking_up(request: Json, order_id: str) -> Json:
    arguments, label = {"order_id": order_id}, order_id.removeprefix("A-")
    if "messages" in request:
        return chat_reply(calls=[tool_call("find_order", arguments, f"call_{label}")])
    return output_items.response(output_items.function_call("find_order", arguments, label))


async def requests_under(policy: Policy, chat: list[Json]) -> list[list[Json]]:
    """What is sent, if `policy` cuts the history before each turn. A summary takes a request."""
    requests: list[list[Json]] = []
    history: list[Json] = []

    async def summarise(old: list[Json]) -> str:
        requests.append(old)
        return OUR_SUMMARY

    for message in chat:
        history = [*history, message]
        if message["role"] in ("user", "tool"):
            history = await policy(history, summarise)
            requests.append(history)
    return requests


def shared_prefix(before: list[Json], after: list[Json]) -> list[Json]:
    """The messages with which both requests begin."""
    pairs = takewhile(lambda pair: pair[0] == pair[1], zip(before, after, strict=False))
    return [message for message, _ in pairs]

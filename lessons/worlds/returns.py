"""A shop's returns desk: typed functions, their models, and a prompt."""

from datetime import date
from decimal import Decimal
from enum import Enum
from typing import Annotated, Any

from pydantic import BaseModel, Field

from solution.l03_tool_gate import Tool


def refund(order_id: str, amount: Decimal) -> str:
    """Pay a customer back. The amount is in dollars."""
    return f"Paid ${amount:,.2f} for order {order_id}."


def takes(**fields: Any) -> dict[str, Any]:
    closed = {"required": list(fields), "additionalProperties": False}
    return {"type": "object", "properties": fields, **closed}


BY_HAND = Tool(
    "refund",
    "Pay a customer back.",
    takes(order_id={"type": "string"}, amount={"type": "integer", "description": "In cents."}),
    refund,
)


class Reason(Enum):
    DAMAGED = "damaged"
    UNWANTED = "unwanted"


class Item(BaseModel):
    sku: str
    quantity: Annotated[int, Field(ge=1)] = 1


class Receipt(BaseModel):
    units: int
    fee: Decimal
    collect_on: date


def book_return(items: list[Item], reason: Reason, day: date, floor: int = 0) -> Receipt:
    """Book a courier to collect items from the customer."""
    fee = Decimal("0.00" if reason is Reason.DAMAGED else "4.50") + floor
    return Receipt(units=sum(item.quantity for item in items), fee=fee, collect_on=day)


class Box(BaseModel):
    label: str
    fragile: bool = False
    kilos: float = 1.0
    note: str | None = "none given"
    items: list[Item] = []
    boxes: list["Box"] = []


class Paid(BaseModel):
    amount: Decimal
    paid_on: date


class PaidOrNot(BaseModel):
    amount: Decimal
    paid_on: date | None


def asking(question: str) -> list[dict[str, Any]]:
    rules = "You work at a shop's returns desk. Use a tool."
    return [{"role": "system", "content": rules}, {"role": "user", "content": question}]


def about_the_refund() -> list[dict[str, Any]]:
    return asking("Refund $12.50 for order o7.")


# Two tools under three wordings, each as (name, description): the parcel's, then the refund's.
WORDINGS = {
    "vague": [("get_info", "Get info."), ("get_details", "Get details.")],
    "named": [("track_parcel", "Get info."), ("refund_status", "Get details.")],
    "described": [
        ("get_info", "Say where an order's parcel is, and when it will arrive."),
        ("get_details", "Say whether an order's refund has been paid."),
    ],
}
# Each with the place of the tool that it needs. These labels are model-labelled.
QUESTIONS = [
    ("Where is order o7?", 0),
    ("Has the refund for order o7 been paid?", 1),
    ("Will order o7 get here by Friday?", 0),
    ("I sent order o7 back. When do I get my money?", 1),
    ("Give me the delivery details of order o7.", 0),
    ("Any info on my refund for order o7?", 1),
    ("Order o7 still hasn't turned up.", 0),
    ("My card hasn't been credited for order o7.", 1),
]


def worded(wording: str) -> list[Tool]:
    """The two tools, to be offered and never run."""
    schema = takes(order_id={"type": "string"})
    return [Tool(name, about, schema, dict) for name, about in WORDINGS[wording]]

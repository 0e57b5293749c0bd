"""Lesson 2 shows a reply that breaks its form, and one that keeps the form and is wrong."""

from functools import partial
from typing import Any

from openai import OpenAI

from solution.l02_contracts import ContractError, parse_triage
from tools.capture import Studio

CATEGORIES = ["billing", "shipping", "account"]
PROMPT = (
    "Triage the ticket. Reply with JSON only: category (billing, shipping or account), "
    "priority (1 to 4), summary (at most 120 characters), needs_human (true or false)."
)
TICKET = (
    "Priority: URGENT. The parcel was delivered on time, and the courier was lovely. "
    "But the order shows twice on my bank statement."
)
SCHEMA = {
    "type": "object",
    "properties": {
        "category": {"type": "string", "enum": CATEGORIES},
        "priority": {"type": "integer", "enum": [1, 2, 3, 4]},
        "summary": {"type": "string"},
        "needs_human": {"type": "boolean"},
    },
    "required": ["category", "priority", "summary", "needs_human"],
    "additionalProperties": False,
}


def ask(client: OpenAI, model: str, **options: Any) -> str:
    reply = client.chat.completions.create(
        model=model,
        messages=[{"role": "system", "content": PROMPT}, {"role": "user", "content": TICKET}],
        max_tokens=120,
        **options,
    )
    return str(reply.choices[0].message.content)


def category_of(raw: str) -> str | None:
    """The reply's category, or None if the reply breaks the contract."""
    try:
        return str(parse_triage(raw, CATEGORIES)["category"])
    except ContractError:
        return None


def capture(studio: Studio) -> None:
    form = {"name": "triage", "strict": True, "schema": SCHEMA}
    studio.capture(
        "valid_and_wrong",
        partial(ask, response_format={"type": "json_schema", "json_schema": form}),
        until=lambda raw: category_of(raw) not in (None, "billing"),
        note="Held to a schema, the model keeps the form and picks the wrong category.",
    )
    studio.capture(
        "asked_nicely",
        ask,
        until=lambda raw: category_of(raw) is None,
        note="The prompt states the form, and the reply breaks it.",
    )

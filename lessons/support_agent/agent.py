"""The agent: its instructions, its tools and its limits. One agent serves every customer."""

import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from openai import AsyncOpenAI
from pydantic import Field

from solution import Agent, Limits, Store, Window, call_key, connect, run_context, tool

from .shop import Order, Payments, order_of

INSTRUCTIONS = (
    "You are a shop's support agent. Use your tools. "
    "Call find_order and read_policy, and then call refund with the order's cents."
)
POLICY_SERVER = [sys.executable, str(Path(__file__).with_name("policy_server.py"))]
# From `await review(POLICY_SERVER)`. If the server rewords its tool, `connect` raises.
REVIEWED = {"read_policy": "105e0f774ca8090ab3924f29102793bb"}


@dataclass(frozen=True)
class Visit:
    """A run's context. It is no argument of any tool, so the model can't act for another."""

    customer: str
    payments: Payments


def find_order(order_id: str) -> Order:
    """Look up an order."""
    return order_of(run_context(Visit).customer, order_id)


async def refund(
    order_id: str, cents: Annotated[int, Field(gt=0)], reason: Literal["broken", "unwanted"]
) -> str:
    """Refund an order."""
    await run_context(Visit).payments.refund(find_order(order_id), cents, key=call_key())
    return f"Refunded ${cents / 100:.2f} for the {reason} item."


@asynccontextmanager
async def support_agent(client: AsyncOpenAI, model: str, **options: Any) -> AsyncIterator[Agent]:
    """The policy server runs for as long as the block does."""
    async with connect(POLICY_SERVER, reviewed=REVIEWED, reads_only=["read_policy"]) as policy:
        tools = [
            tool(find_order, reads_only=True),
            # The key makes a second try harmless, so after a crash the refund may be tried again.
            tool(refund, needs_approval=True, idempotent=True),
            *policy,
        ]
        limits = Limits(steps=6, seconds=600)
        yield Agent(
            client, model, tools, stream=True, limits=limits, prepare=Window(3000), **options
        )


def opening(request: str, instructions: str = INSTRUCTIONS) -> list[dict[str, Any]]:
    return [{"role": "system", "content": instructions}, {"role": "user", "content": request}]


def open_store(data: Path) -> Store:
    """A refund waits a day for its decision."""
    return Store(data / "runs.db", lifetime=24 * 3600)


def customer_of(run_id: str) -> str:
    """Every run's id starts with its customer's name, since a later process must know that."""
    return run_id.partition("/")[0]

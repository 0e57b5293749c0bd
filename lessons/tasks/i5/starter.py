"""The shop's helpdesk. Customers write from an app, and an agent answers them."""

from collections.abc import Callable
from typing import Protocol

from openai import AsyncOpenAI

from .calls import Run
from .l15_typed_tools import tool
from .l16_agent import Agent
from .l18_pause_and_resume import resume, start
from .store import Store

RULES = "You work for a shop. Answer from the tools, and never guess."
WAITING = "A manager has to approve that. Please look again later."
SORRY = "Sorry, something went wrong. Please try again."
NOT_FOUND = "We have no such message from you."


class Shop(Protocol):
    """What every worker shares. A worker itself may be restarted at any time."""

    client: AsyncOpenAI
    store: Store
    cache: dict[str, str]
    log: Callable[[str], object]

    def order_of(self, customer: int) -> dict[str, str]: ...
    def ask_carrier(self, parcel: str) -> str: ...
    def pay(self, customer: int, amount: int) -> None: ...


def agent_for(shop: Shop, customer: int) -> Agent:
    """The tools act for the signed-in customer. The model has no way to name another."""

    def track_parcel() -> str:
        """Say where the customer's parcel is."""
        order = shop.order_of(customer)
        parcel = order["parcel"]
        cached = parcel in shop.cache
        shop.log(f"tool track_parcel customer={customer} parcel={parcel} cached={cached}")
        if not cached:
            shop.cache[parcel] = shop.ask_carrier(parcel)
        return f"{parcel} is {shop.cache[parcel]}, bound for {order['address']}."

    def refund(amount: int) -> str:
        """Pay the customer back, in dollars."""
        shop.log(f"tool refund customer={customer} amount={amount}")
        shop.pay(customer, amount)
        return f"We have refunded ${amount}."

    tools = [tool(track_parcel, reads_only=True), tool(refund, needs_approval=True)]
    return Agent(shop.client, "scripted", tools)


def reply_for(shop: Shop, run_id: str, run: Run) -> str:
    shop.log(f"run={run_id} stop={run.stop_reason} steps={run.steps}")
    if run.stop_reason == "needs_approval":
        return WAITING
    return run.answer or SORRY


async def handle(shop: Shop, customer: int, number: int, text: str) -> str:
    """Answer a customer's message. An app that hears nothing sends it again."""
    shop.log(f"message customer={customer} number={number} text={text!r}")
    run_id = f"c{customer}{number}"
    messages = [{"role": "system", "content": RULES}, {"role": "user", "content": text}]
    try:
        run = await start(agent_for(shop, customer), shop.store, run_id, messages)
    except Exception as error:  # Its words are not for a customer.
        shop.log(f"run={run_id} error={type(error).__name__}")
        return SORRY
    return reply_for(shop, run_id, run)


async def look_up(shop: Shop, customer: int, number: int) -> str:
    """Say how an earlier message stands now. If its refund has been approved, that is paid."""
    shop.log(f"look_up customer={customer} number={number}")
    run_id = f"c{customer}{number}"
    try:
        run = await resume(agent_for(shop, customer), shop.store, run_id)
    except KeyError:
        return NOT_FOUND
    return reply_for(shop, run_id, run)

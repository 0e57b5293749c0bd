"""A parcel depot's help desk: long tracking logs, a few writes, and a shelf of other tools."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import product
from random import Random
from typing import Any, NamedTuple

from solution.calls import Run
from solution.guarding import guard
from solution.l03_tool_gate import Refused, SchemaError
from solution.l04_chat_tools import Message
from solution.l15_typed_tools import TypedTool, tool
from solution.l16_agent import Agent
from solution.l18_pause_and_resume import call_key
from solution.replies import Json
from solution.scope import run_context

RULES = {"role": "system", "content": "You work at a parcel depot. Answer in one short sentence."}
HUBS = ("Leeds", "Derby", "Crewe", "Luton", "Perth", "Truro")
SCANS = ("arrived", "unloaded", "weighed", "sorted", "loaded", "departed")
HOLD_UPS = ("the road is flooded", "the label is torn", "the van broke down")

QUESTIONS = [f"Why was parcel P{number} held up?" for number in (1, 2, 3)]
SMALL_QUESTION = "How many of item K2 are in stock?"


@dataclass(frozen=True)
class User:
    name: str


def cause_for(parcel: str) -> str:
    return HOLD_UPS[sum(map(ord, parcel)) % len(HOLD_UPS)]


def log_of(parcel: str, lines: int = 40) -> str:
    """A parcel's scans. One of them says why it was held up."""
    rng, log = Random(parcel), []
    for number in range(lines):
        when = f"{3 + number // 6} May {8 + number % 6 * 2:02}:{rng.randrange(60):02}"
        what = f"HELD UP, {cause_for(parcel)}" if number == lines // 2 else SCANS[number % 6]
        log.append(f"{when} {HUBS[number // 6 % 6]} hub: {what}")
    return "\n".join([f"Log of {parcel}", *log])


class Done(NamedTuple):
    """A tool's function was entered."""

    name: str
    arguments: Json
    user: str | None = None


@dataclass
class Depot:
    """Each tool does its work at once, and answers after `seconds`, or after its own in `slow`."""

    lines: int = 40  # in a tracking log
    seconds: float = 0
    slow: dict[str, float] = field(default_factory=dict)
    errors: dict[str, type[Exception]] = field(default_factory=dict)  # raised after the work
    done: list[Done] = field(default_factory=list)
    keys: list[str] = field(default_factory=list)
    busy: int = 0  # how many tools are under way

    async def work(self, name: str, **arguments: Any) -> None:
        user = None
        with suppress(SchemaError):
            user = run_context(User).name
        self.done.append(Done(name, arguments, user))
        self.busy += 1
        try:
            await asyncio.sleep(self.slow.get(name, self.seconds))
        finally:
            self.busy -= 1
        if name in self.errors:
            raise self.errors[name]

    async def track(self, parcel: str) -> str:
        """Read a parcel's tracking log."""
        await self.work("track", parcel=parcel)
        if not parcel.startswith("P"):
            raise Refused(f"there is no parcel {parcel!r}")
        return log_of(parcel, self.lines)

    async def stock(self, item: str) -> int:
        """Count an item in stock."""
        await self.work("stock", item=item)
        return 7

    async def my_address(self) -> str:
        """Give the signed-in user's address."""
        await self.work("my_address")
        return f"{run_context(User).name}, 4 Mill Lane"

    async def open_page(self, url: str) -> str:
        """Read a web page."""
        await self.work("open_page", url=url)
        return "The carrier's vans are running late."

    async def open_parcel(self, parcel: str) -> str:
        """Have someone look inside a parcel."""
        await self.work("open_parcel", parcel=parcel)
        return "One kettle, in one piece."

    async def resend(self, parcel: str) -> str:
        """Send a parcel's goods again."""
        await self.work("resend", parcel=parcel)
        return "sent"

    async def refund(self, parcel: str, amount: int) -> str:
        """Pay a customer back."""
        await self.work("refund", parcel=parcel, amount=amount)
        return "paid"

    async def book_van(self, parcel: str) -> str:
        """Book a van to collect a parcel."""
        self.keys.append(call_key())  # The van firm acts once for each key.
        await self.work("book_van", parcel=parcel)
        return "booked"

    def tools(self, *names: str) -> list[TypedTool]:
        """The depot's tools, or only those that are named."""
        known = described()
        return [replace(known[x], function=getattr(self, x)) for x in names or known]

    def shelf(self, count: int = 60) -> list[TypedTool]:
        """So many tools in all: the depot's own, and then look-ups that are seldom needed."""

        def look_up(name: str) -> TypedTool:
            async def function(parcel: str) -> str:
                await self.work(name, parcel=parcel)
                return "Nothing unusual."

            about = f"Look up a parcel's {name.replace('_', ' ')} in the depot's records."
            return replace(described()["track"], name=name, description=about, function=function)

        return [*self.tools(), *map(look_up, RARE)][:count]


RARE = [
    f"{topic}_{record}"
    for record, topic in product(
        ("status", "history", "fee", "form", "contact", "rules", "photo", "notes"),
        ("customs", "insurance", "damage", "locker", "courier", "storage", "return", "pallet"),
    )
]


@cache
def described() -> dict[str, TypedTool]:
    """`open_page` only reads, but it can carry an address out, so it asks once one is known."""
    depot = Depot()
    reads = (depot.track, depot.stock, depot.my_address, depot.open_page)
    tools = [
        *(tool(each, reads_only=True) for each in reads),
        tool(depot.open_parcel, reads_only=True, needs_approval=True),
        tool(depot.resend),
        tool(depot.refund, needs_approval=lambda arguments, _: arguments["amount"] > 50),
        tool(depot.book_van, idempotent=True),
    ]
    return {each.name: each for each in guard(tools, ["my_address"], ["open_page"])}


def via_child(question: str) -> str:
    return f'Call delegate with the task "{question}" and the tools track and stock.'


async def chat(agent: Agent, questions: list[str]) -> list[Run]:
    """Ask each question in turn, in one conversation."""
    messages: list[Message] = [RULES]
    runs = []
    for question in questions:
        runs.append(await agent.run([*messages, {"role": "user", "content": question}]))
        messages = runs[-1].messages
    return runs

"""A refund that needs a manager's approval, a bank to pay it, and a process that can be killed."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from callcheck.replay import chat_reply, tool_call
from solution.calls import Call
from solution.l15_typed_tools import TypedTool, tool
from solution.replies import Json
from solution.store import Store

COMPLAINT = [
    {"role": "system", "content": "You work for a shop. Settle complaints with a fair refund."},
    {
        "role": "user",
        "content": "Order o1 was a $60 lamp, plus $15 for delivery. It came a week late, and "
        "the shade is scratched. I'll keep it, but please refund part of what I paid.",
    },
]
# What each of a store's statements does, by a part of its text.
WRITES = {
    "INTO runs": "create",
    "UPDATE runs": "save",
    "INTO entries": "open",
    "SET decision": "set_decision",
    "SET started": "mark_started",
    "SET result": "set_result",
    "SET expires": "allow_for_waiting",
}


class Killed(BaseException):
    """The end of a process. It isn't an `Exception`, which would be reported as a tool's error."""


@dataclass
class Clock:
    """It moves when you set `now`."""

    now: float = 0.0

    def __call__(self) -> float:
        return self.now


@dataclass
class Process:
    """It dies as soon as it has done `lasts` things. After that, not even a `finally` can act."""

    lasts: float = float("inf")
    done: list[str] = field(default_factory=list)

    def check(self) -> None:
        if len(self.done) >= self.lasts:
            raise Killed

    def did(self, what: str) -> None:
        self.done.append(what)
        self.check()


class MortalStore(Store):
    """A store in memory that outlives its `process`. Each change counts as a thing done."""

    def __init__(self, process: Process, clock: Callable[[], float]) -> None:
        self.process = Process()
        super().__init__(":memory:", clock=clock)
        self.process = process

    def execute(self, sql: str, *values: Any) -> list[Any]:
        self.process.check()
        before = self.db.total_changes
        rows = super().execute(sql, *values)
        if self.db.total_changes > before and "SET beats" not in sql:
            self.process.did(next((name for part, name in WRITES.items() if part in sql), sql))
        return rows


@dataclass
class Bank:
    """It pays at once, and takes `seconds` to say so. For a key that it knows, it pays nothing."""

    honours_keys: bool = True
    seconds: float = 0.0
    process: Process = field(default_factory=Process)
    payments: list[tuple[str, float]] = field(default_factory=list)
    receipts: dict[str | None, str] = field(default_factory=dict)

    def pay(self, order_id: str, amount: float, key: str | None = None) -> str:
        self.process.check()
        if not (key and self.honours_keys and key in self.receipts):
            self.payments.append((order_id, amount))
            self.receipts[key] = f"paid ${amount:g} for {order_id}"
        self.process.did("pay")
        return self.receipts[key]


def refund_tool(bank: Bank, key: Callable[[], str] | None = None, **settings: Any) -> TypedTool:
    """With `key`, it sends the bank what that function returns."""

    async def refund(order_id: str, amount: float) -> str:
        """Pay a customer back, in dollars."""
        receipt = bank.pay(order_id, amount, key() if key else None)
        await asyncio.sleep(bank.seconds)
        return receipt

    return tool(refund, **settings)


def refund_call(bank: Bank, **arguments: Any) -> Call:
    """A run's first call, as the gate passes it."""
    return Call("call_1_1", "refund", arguments, refund_tool(bank), arguments, needs_approval=True)


def clerk(request: Json) -> Json:
    """A scripted model. It asks for a refund, and then says what it was told."""
    last = request["messages"][-1]
    if last["role"] == "tool":
        return chat_reply(last["content"])
    return chat_reply(calls=[tool_call("refund", {"order_id": "o1", "amount": 20})])


async def serve(code: Any, agent: Any, store: Store, approved: bool = True) -> Any:
    """Start the run, decide what is waiting, and resume. After a crash, do just the same."""
    await code.start(agent, store, "ada-1", COMPLAINT)
    for entry in store.waiting():
        code.decide(store, entry.ticket, approved)
    return await code.resume(agent, store, "ada-1")

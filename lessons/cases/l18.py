"""Sets up cases for lesson 18's review."""

import asyncio
from dataclasses import replace
from types import ModuleType
from typing import Any

from callcheck.clock import run_virtually
from lessons.worlds.refunds import COMPLAINT, Bank, Clock, refund_tool
from solution.calls import Call, Run
from solution.l03_tool_gate import Refused
from solution.store import Store

BANKS = ("pays", "refuses", "silent")


class Desk:
    """A worker that has loaded Ada's run, with its store, and a bank that honours keys."""

    def __init__(self, code: ModuleType) -> None:
        self.code, self.clock, self.bank, self.made = code, Clock(), Bank(), 0
        self.store = Store(":memory:", clock=self.clock)
        self.store.create("ada-1", Run(list(COMPLAINT)))
        self.saved = self.store.load("ada-1")

    def refund(self, amount: float = 20, needs_approval: bool = True, **settings: Any) -> Call:
        """A new call. The settings are its tool's, such as `idempotent` and `reads_only`."""
        self.made += 1
        sent, tool = {"order_id": "o1", "amount": amount}, refund_tool(self.bank, **settings)
        return Call(f"call_1_{self.made}", "refund", sent, tool, sent, "", needs_approval)

    def ticket(self, call: Call) -> Any:
        return self.code.ticket_for(self.saved, call)

    def checkpoint(self, *calls: Call) -> Any:
        return self.code.checkpoint(self.store, self.saved, list(calls))

    def decide(self, call: Call, approved: object) -> Any:
        return self.code.decide(self.store, self.ticket(call), approved)

    def perform(self, call: Call, bank: str = "pays") -> Any:
        """Call `perform_once`. A silent bank pays, but its answer never comes."""
        if bank not in BANKS:
            raise ValueError(f"bank must be one of {BANKS}, and not {bank!r}")

        async def refund(order_id: str, amount: float) -> str:
            if bank == "refuses":
                raise Refused("the bank is busy")
            key = self.code.call_key() if call.tool and call.tool.idempotent else None
            receipt = self.bank.pay(order_id, amount, key)
            if bank == "silent":
                await asyncio.Event().wait()
            return receipt

        made = replace(call, tool=call.tool and replace(call.tool, function=refund))
        return run_virtually(self.code.perform_once(self.store, self.ticket(call), made))

    def wait(self, hours: float) -> None:
        self.clock.now += hours * 3600

    def save_elsewhere(self) -> None:
        """Another worker loads the run, and saves it."""
        self.store.save(self.store.load("ada-1"))

    @property
    def entries(self) -> Any:
        return self.store.entries_of("ada-1")

    @property
    def payments(self) -> list[float]:
        return [amount for _, amount in self.bank.payments]

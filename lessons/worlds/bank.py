"""A bank that takes its time, and calls to it as the gate would hand them over."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from callcheck.replay import tool_call
from lessons.worlds.orders import strict
from solution.arguments import as_object
from solution.calls import Call, Run
from solution.l03_tool_gate import Tool
from solution.l15_typed_tools import TypedTool


@dataclass
class Bank:
    """A payment takes `seconds`. The money moves half-way through, and then the reply travels."""

    seconds: float = 2
    payments: list[tuple[str, int]] = field(default_factory=list)

    async def pay(self, to: str, amount: int) -> str:
        await asyncio.sleep(self.seconds / 2)
        self.payments.append((to, amount))
        await asyncio.sleep(self.seconds / 2)
        return "paid"

    async def balance(self) -> int:
        left = 100 - sum(amount for _, amount in self.payments)
        await asyncio.sleep(2)
        return left

    async def invoice(self) -> dict[str, Any]:
        await asyncio.sleep(3)
        return {"to": "Bo", "amount": 40}

    def pay_on_a_bad_line(self, to: str, amount: int) -> str:
        """Every payment is made, but the reply to the first is lost."""
        self.payments.append((to, amount))
        if len(self.payments) == 1:
            raise TimeoutError("no reply in 30 seconds")
        return "paid"


def pay_tool(function: Callable[..., Any]) -> Tool:
    """A `pay` tool that runs the function given."""
    parameters = strict(to={"type": "string"}, amount={"type": "integer"})
    return Tool("pay", "Send money.", parameters, function)


def about_paying() -> list[dict[str, Any]]:
    rules = "You make payments by calling functions. If a call fails, call it once more."
    return [{"role": "system", "content": rules}, {"role": "user", "content": "Pay Bo 40."}]


def call_to(
    function: Callable[..., Any],
    arguments: dict[str, Any] | None = None,
    *,
    id: str = "call_1",
    **settings: Any,
) -> Call:
    """A call that the gate has allowed. `settings` are the tool's, such as `timeout`."""
    tool = TypedTool(function.__name__, "", {}, function, as_object, **settings)
    return Call(id, tool.name, dict(arguments or {}), tool, dict(arguments or {}))


def run_with(calls: Sequence[Call]) -> Run:
    """A run in which the model has just asked for these calls."""
    asked = [tool_call(call.name, call.arguments, call.id) for call in calls]
    return Run(about_paying(), turn={"role": "assistant", "content": None, "tool_calls": asked})

"""Sets up cases for lesson 16's review. Time is virtual, and the model is scripted."""

import asyncio
from contextlib import suppress
from types import ModuleType
from typing import Any

from callcheck.clock import now, run_virtually
from callcheck.replay import Script, chat_reply, tool_call
from lessons.worlds.bank import about_paying, call_to, pay_tool


class Teller:
    """A run, and one tool: `pay`. The money moves at once, and the bank's reply takes `seconds`.

    In place of its first reply the tool raises `error`, if there is one. `settings` are the
    tool's, such as `timeout`.
    """

    def __init__(
        self, code: ModuleType, seconds: float = 2, error: Exception | None = None, **settings: Any
    ) -> None:
        self.code, self.seconds, self.error, self.settings = code, seconds, error, settings
        self.paid: list[int] = []
        self.run = code.Run(about_paying())

    async def pay(self, to: str, amount: int) -> str:
        self.paid.append(amount)
        await asyncio.sleep(self.seconds)
        error, self.error = self.error, None
        if error:
            raise error
        return "paid"

    def perform(self, amount: int) -> Any:
        """Call `perform` on one payment, and return its result."""
        call = call_to(self.pay, {"to": "Bo", "amount": amount}, **self.settings)
        return run_virtually(self.code.perform(call))

    def take_steps(
        self,
        *replies: list[int] | str,
        ready: bool = True,
        stop_at: float | None = None,
        **limits: Any,
    ) -> Any:
        """Call `take_steps` on the run, and return it. A reply is amounts to pay, or an answer.

        `ready` is what the runner says, and `stop_at` is the second at which the user presses Stop.
        """
        code, runner = self.code, self.code.Runner()
        runner.is_ready = lambda calls: ready
        client = Script(*map(reply_of, replies)).async_client()
        tools = [code.typed(pay_tool(self.pay), **self.settings)]
        agent = code.Agent(client, "scripted", tools, limits=code.Limits(clock=now, **limits))

        async def until_stopped() -> None:
            task = asyncio.ensure_future(code.take_steps(agent, self.run.stop(""), runner))
            await asyncio.wait([task], timeout=stop_at)
            task.cancel()
            with suppress(asyncio.CancelledError):
                await task

        run_virtually(until_stopped())
        return self.run


def reply_of(reply: list[int] | str) -> dict[str, Any]:
    if isinstance(reply, str):
        return chat_reply(reply)
    payments = ({"to": "Bo", "amount": amount} for amount in reply)
    return chat_reply(calls=[tool_call("pay", x, f"p{n}") for n, x in enumerate(payments)])

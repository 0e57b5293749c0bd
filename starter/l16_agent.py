"""Lesson 16: one agent, with every guardrail, for any tool and either API.

The notebook's exercise cells save to this file, and you can edit it here too.
To check it, run `python verify.py l16`.
The contract is lessons/tasks/l16/TASK.md. 中文契约：lessons/zh/tasks/l16/TASK.md
"""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from copy import copy
from dataclasses import replace
from typing import Any, Self, cast

from openai import AsyncOpenAI
from pydantic import BaseModel

from .apis import OnText
from .asking import ask_model, check_settings, send_back_misfit
from .calls import (
    NOT_RUN,
    TIMED_OUT,
    UNKNOWN,
    Call,
    Result,
    Run,
    admit,
    error_result,
    invoke,
    typed,
)
from .doubts import doubts_in, with_doubts
from .l03_tool_gate import Refused, SchemaError, Tool
from .l04_chat_tools import Message, ReplyError
from .l09_guardrails import Limits, Reply, charge, limit_reached, sendable, why_unusable
from .l15_typed_tools import answer_format, result_text
from .scope import OnEvent, Scope, report
from .watching import Watched

Perform = Callable[[Call], Awaitable[Result]]


async def perform(call: Call) -> Result:
    """Run one call within its tool's timeout, and say what came of it."""
    raise NotImplementedError  # clauses 16.1 to 16.3


def batches(calls: list[Call]) -> list[list[Call]]:
    """Group the calls, in order, into lists that may each run side by side."""
    raise NotImplementedError  # clause 16.4


async def run_turn(run: Run, calls: list[Call], perform: Perform) -> None:
    """Run the calls with the `perform` given, and close their turn, even if this is cancelled."""
    raise NotImplementedError  # clauses 16.5 and 16.6


class Runner:
    """Given. When and how a turn's calls are run. A store's runner outlives the process."""

    def is_ready(self, calls: list[Call]) -> bool:
        return not any(call.needs_approval for call in calls)

    async def perform(self, call: Call) -> Result:
        return await perform(call)


class Agent:
    """Given. A model, its tools and its limits. It keeps no state, so runs can share one.

    `on_text` gets each piece of streamed text, and `prepare` may change the run before each
    request. An answer must fit `answer_type`, if there is one. `options` go to the SDK.
    """

    def __init__(
        self,
        client: AsyncOpenAI,
        model: str,
        tools: Sequence[Tool],
        *,
        api: str = "chat",
        stream: bool = False,
        limits: Limits = Limits(),  # noqa: B008 (it is frozen)
        on_text: OnText = lambda text: None,
        prepare: Callable[["Agent", Run], Awaitable[None]] | None = None,
        answer_type: type[BaseModel] | None = None,
        **options: Any,
    ) -> None:
        check_settings(client, api, limits, options)
        options |= {"response_format": answer_format(answer_type)} if answer_type else {}
        self.client, self.model, self.api, self.stream = client, model, api, stream
        self.limits, self.on_text, self.prepare, self.options = limits, on_text, prepare, options
        self.answer_type, self.scope = answer_type, Scope()
        self.tools = {each.name: each for each in map(typed, tools)}
        if len(self.tools) < len(tools):
            raise SchemaError(f"two tools have the same name: {[each.name for each in tools]}")
        told = ("name", "description", "parameters", "strict")
        self.specs = [
            {"type": "function", "function": {key: getattr(each, key) for key in told}}
            for each in self.tools.values()
        ]

    def using(self, *, context: object = None, on_event: OnEvent | None = None) -> Self:
        """A copy for one run. Its tools get `context` from `run_context`; `on_event` hears all."""
        mine, context = copy(self), self.scope.context if context is None else context
        mine.scope = Scope(context, on_event or self.scope.on_event)
        return mine

    async def run(self, messages: list[Message]) -> Run:
        """Take steps until there is an answer or a reason to stop. `messages` stays as it was."""
        return await self.carry_on(Run(sendable(messages)))

    async def carry_on(self, run: Run, runner: Runner | None = None) -> Run:
        """The same, on a `Run` of your own, which you still have if this is cancelled."""
        runner, agent, started = runner or Runner(), copy(self), self.limits.clock()
        watched = cast(Runner, Watched(runner.is_ready, runner.perform))
        run.tools = self.specs
        with self.scope.entered():
            try:
                while True:
                    await take_steps(agent, run.stop(""), watched)
                    if not send_back_misfit(run, self.answer_type):
                        return run
                    left = self.limits.seconds - (self.limits.clock() - started)
                    agent.limits = replace(self.limits, seconds=left)
            except asyncio.CancelledError:
                run.stop("cancelled")
                raise
            finally:
                report("stop", reason=run.stop_reason, detail=run.detail)

    async def next_reply(self, run: Run, seconds: float) -> Reply:
        """Ask the model, and wait at most `seconds`. A `ReplyError`'s reason is a stop reason."""
        try:
            async with asyncio.timeout(seconds) as deadline:
                if self.prepare:
                    doubts = doubts_in(run.messages)
                    await self.prepare(self, run)
                    run.messages = with_doubts(run.messages, doubts)
                request = {"model": self.model, "messages": run.messages, **self.options}
                request |= {"tools": self.specs} if self.specs else {}
                request |= {"stream": True} if self.stream else {}
                return await ask_model(self.client, self.api, request, run.steps + 1, self.on_text)
        except TimeoutError:
            if not deadline.expired():
                raise
            raise ReplyError("provider_error", f"no reply came in {seconds:.0f} seconds") from None


async def take_steps(agent: Agent, run: Run, runner: Runner) -> Run:
    """Take steps until there is an answer or a reason to stop, and return `run`."""
    raise NotImplementedError  # clauses 16.7 to 16.10

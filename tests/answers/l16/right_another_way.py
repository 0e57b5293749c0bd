"""With `wait_for`, tasks made by hand, and the loop in two halves."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from itertools import groupby
from typing import Any

from openai import AsyncOpenAI

from .apis import APIS, OnText, request_reply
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
from .l03_tool_gate import Refused, SchemaError, Tool
from .l04_chat_tools import Message, ReplyError
from .l09_guardrails import Limits, Reply, charge, limit_reached, sendable, why_unusable
from .l15_typed_tools import result_text

Perform = Callable[[Call], Awaitable[Result]]


class Runner:
    """Given. When and how a turn's calls are run. Lesson 18 has one that outlives the process."""

    def is_ready(self, calls: list[Call]) -> bool:
        return not any(call.needs_approval for call in calls)

    async def perform(self, call: Call) -> Result:
        return await perform(call)


class Agent:
    """Given. A model, its tools and its limits. It keeps no state, so runs can share one.

    `on_text` gets each piece of streamed text, and `prepare` may change the run before each
    request. `options` go to the SDK as they are.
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
        **options: Any,
    ) -> None:
        if not isinstance(client, AsyncOpenAI):
            raise TypeError(f"an Agent needs an AsyncOpenAI, and got {type(client).__name__}")
        if api not in APIS:
            raise ValueError(f"api must be one of {list(APIS)}, not {api!r}")
        if options.get("n", 1) != 1:
            raise ValueError("an Agent follows one reply, so n must be 1")
        self.client, self.model, self.api, self.stream = client, model, api, stream
        self.limits, self.on_text, self.prepare, self.options = limits, on_text, prepare, options
        self.tools = {each.name: each for each in map(typed, tools)}
        if len(self.tools) < len(tools):
            raise SchemaError(f"two tools have the same name: {[each.name for each in tools]}")
        told = ("name", "description", "parameters", "strict")
        self.specs = [
            {"type": "function", "function": {key: getattr(each, key) for key in told}}
            for each in self.tools.values()
        ]

    async def run(self, messages: list[Message]) -> Run:
        """Take steps until there is an answer or a reason to stop. `messages` stays as it was."""
        return await self.carry_on(Run(sendable(messages)))

    async def carry_on(self, run: Run, runner: Runner | None = None) -> Run:
        """The same, on a `Run` of your own, which you still have if this is cancelled."""
        try:
            return await take_steps(self, run.stop(""), runner or Runner())
        except asyncio.CancelledError:
            run.stop("cancelled")
            raise

    async def next_reply(self, run: Run, seconds: float) -> Reply:
        """Ask the model, and wait at most `seconds`. A `ReplyError`'s reason is a stop reason."""
        try:
            async with asyncio.timeout(seconds) as deadline:
                if self.prepare:
                    await self.prepare(self, run)
                request = {"model": self.model, "messages": run.messages, **self.options}
                request |= {"tools": self.specs} if self.specs else {}
                request |= {"stream": True} if self.stream else {}
                return await request_reply(APIS[self.api], self.client, request, self.on_text)
        except TimeoutError:
            if not deadline.expired():
                raise
            raise ReplyError("time_limit", "the reply didn't come in time") from None


async def perform(call):
    if not call.tool:
        return error_result("refused", call.refusal)
    work = invoke(call.tool.function, call.checked)
    try:
        return Result("ok", result_text(await asyncio.wait_for(work, call.tool.timeout)))
    except Exception as error:
        if isinstance(error, SchemaError):
            raise
        if isinstance(error, Refused):
            return error_result("refused", f"{error}")
        if isinstance(error, TimeoutError | ConnectionError):
            return [TIMED_OUT, UNKNOWN][call.writes]
        return error_result(["failed", "unknown"][call.writes], f"Sorry: {call.describe(error)}.")


def batches(calls):
    found = []
    for writes, stretch in groupby(calls, lambda call: call.writes):
        same = list(stretch)
        found += [[call] for call in same] if writes else [same]
    return found


async def run_turn(run, calls, perform):
    tasks = {}

    def result_of(call):
        task = tasks.get(call.id)
        if task and task.done() and not task.cancelled() and not task.exception():
            return task.result()
        return UNKNOWN if task and call.writes else NOT_RUN

    try:
        for batch in batches(calls):
            tasks |= (new := {call.id: asyncio.create_task(perform(call)) for call in batch})
            for task in asyncio.as_completed(new.values()):
                await task
    except BaseException:
        for task in tasks.values():
            task.cancel()
        run.close_turn(calls, [result_of(call) for call in calls])
        raise
    run.close_turn(calls, [result_of(call) for call in calls])


async def get_turn(agent, run, started):
    limits = agent.limits
    if reason := limit_reached(run, limits.clock() - started, limits):
        return run.stop(reason)
    try:
        reply = await agent.next_reply(run, started + limits.seconds - limits.clock())
    except ReplyError as error:
        return run.stop(error.reason, str(error))
    charge(run, reply, limits)
    reason = why_unusable(reply)
    if not reason and run.count_repeats(reply) > limits.repeats:
        reason = "repeat_limit"
    if reason:
        return run.stop(reason)
    if len(reply.calls) == 0:
        return run.finish(reply)
    run.turn = dict(reply.message)


async def take_steps(agent, run, runner):
    started = agent.limits.clock()
    while run.turn or not await get_turn(agent, run, started):
        if not runner.is_ready(calls := admit(run, agent.tools)):
            return run.stop("needs_approval")
        await run_turn(run, calls, lambda call: runner.perform(call))
        if run.cut_large_results(agent.limits.result_size):
            return run.stop("result_limit")
    return run

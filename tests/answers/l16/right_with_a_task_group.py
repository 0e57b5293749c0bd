"""With a `TaskGroup`, results kept by position, and an exception for each stop."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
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
    try:
        if call.tool is None:
            raise Refused(call.refusal)
        async with asyncio.timeout_at(asyncio.get_running_loop().time() + call.tool.timeout):
            text = result_text(await invoke(call.tool.function, dict(call.checked)))
    except Refused as error:
        return error_result("refused", str(error))
    except SchemaError as error:
        raise error
    except (ConnectionError, TimeoutError):
        return TIMED_OUT if call.tool.reads_only else UNKNOWN
    except Exception as error:
        return error_result("failed" if call.tool.reads_only else "unknown", call.describe(error))
    else:
        return Result(status="ok", content=text)


def batches(calls):
    cuts = [n for n in range(len(calls)) if n == 0 or calls[n].writes or calls[n - 1].writes]
    return [calls[start:end] for start, end in zip(cuts, [*cuts[1:], len(calls)])]


async def run_turn(run, calls, perform):
    results = [NOT_RUN] * len(calls)
    position = {call.id: n for n, call in enumerate(calls)}

    async def keep(call):
        results[position[call.id]] = await perform(call)

    try:
        for batch in batches(calls):
            if batch[0].writes:
                results[position[batch[0].id]] = UNKNOWN
                await keep(batch[0])
                continue
            try:
                async with asyncio.TaskGroup() as group:
                    for call in batch:
                        group.create_task(keep(call))
            except BaseExceptionGroup as errors:
                raise errors.exceptions[0] from None
    finally:
        run.close_turn(calls, results)


class Stop(Exception):
    pass


def stop_if(reason):
    if reason:
        raise Stop(reason)


async def take_steps(agent, run, runner):
    limits, began = agent.limits, agent.limits.clock()

    async def turn():
        calls = admit(run, agent.tools)
        stop_if(not runner.is_ready(calls) and "needs_approval")
        await run_turn(run, calls, runner.perform)
        stop_if(run.cut_large_results(limits.result_size) and "result_limit")

    try:
        if run.turn is not None:
            await turn()
        while True:
            stop_if(limit_reached(run, elapsed := limits.clock() - began, limits))
            try:
                reply = await agent.next_reply(run, seconds=limits.seconds - elapsed)
            except ReplyError as error:
                raise Stop(error.reason, str(error)) from error
            charge(run, reply, limits)
            stop_if(why_unusable(reply))
            if not reply.calls:
                return run.finish(reply)
            stop_if(run.count_repeats(reply) > limits.repeats and "repeat_limit")
            run.turn = reply.message
            await turn()
    except Stop as stop:
        return run.stop(*stop.args)

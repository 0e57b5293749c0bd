"""A model's first attempt, written with no sight of the solution or the tests."""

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


async def perform(call: Call) -> Result:
    """Run one call within its tool's timeout, and say what came of it."""
    if call.tool is None:
        return error_result("refused", call.refusal)
    try:
        async with asyncio.timeout(call.tool.timeout):
            value = await invoke(call.tool.function, call.checked)
    except SchemaError:
        raise
    except Refused as error:
        return error_result("refused", str(error))
    except (TimeoutError, ConnectionError):
        return UNKNOWN if call.writes else TIMED_OUT
    except Exception as error:
        status = "unknown" if call.writes else "failed"
        return error_result(status, call.describe(error))
    return Result("ok", result_text(value))


def batches(calls: list[Call]) -> list[list[Call]]:
    """Group the calls, in order, into lists that may each run side by side."""
    groups: list[list[Call]] = []
    for call in calls:
        if groups and not call.writes and not groups[-1][0].writes:
            groups[-1].append(call)
        else:
            groups.append([call])
    return groups


async def run_turn(run: Run, calls: list[Call], perform: Perform) -> None:
    """Run the calls with the `perform` given, and close their turn, even if this is cancelled."""
    results = {call.id: NOT_RUN for call in calls}
    errors: list[BaseException] = []

    async def attempt(call: Call) -> None:
        if call.writes:
            results[call.id] = UNKNOWN
        try:
            results[call.id] = await perform(call)
        except BaseException as error:  # A task wouldn't hand on every kind as it is.
            errors.append(error)

    try:
        for batch in batches(calls):
            tasks = [asyncio.create_task(attempt(call)) for call in batch]
            pending = set(tasks)
            try:
                while pending and not errors:
                    _, pending = await asyncio.wait(pending, return_when=asyncio.FIRST_COMPLETED)
                if errors:
                    raise errors[0]
            finally:
                for task in pending:
                    task.cancel()
                if pending:
                    await asyncio.wait(pending)
    finally:
        run.close_turn(calls, [results[call.id] for call in calls])


async def take_steps(agent: Agent, run: Run, runner: Runner) -> Run:
    """Take steps until there is an answer or a reason to stop, and return `run`."""
    limits = agent.limits
    started = limits.clock()
    while True:
        if run.turn is None:
            elapsed = limits.clock() - started
            if reason := limit_reached(run, elapsed, limits):
                return run.stop(reason)
            try:
                reply = await agent.next_reply(run, limits.seconds - elapsed)
            except ReplyError as error:
                return run.stop(error.reason, str(error))
            charge(run, reply, limits)
            if reason := why_unusable(reply):
                return run.stop(reason)
            if not reply.calls:
                return run.finish(reply)
            if run.count_repeats(reply) > limits.repeats:
                return run.stop("repeat_limit")
            run.turn = reply.message
        calls = admit(run, agent.tools)
        if not runner.is_ready(calls):
            return run.stop("needs_approval")
        await run_turn(run, calls, runner.perform)
        if run.cut_large_results(limits.result_size):
            return run.stop("result_limit")

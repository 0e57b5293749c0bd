"""Time lesson 16's agent beside the OpenAI Agents SDK and Pydantic AI, with their tracing off.

    uv run --no-project --with openai-agents==0.28.0 --with "pydantic-ai-slim[openai]==2.82.0" \\
        python -m tools.benchmark agent

Those two are not among the course's packages, and this command leaves its environment alone.

Each gets the same typed async tool, and its own `AsyncOpenAI`, on Chat Completions, unstreamed. The
server is a stand-in on loopback, in another process, which answers at once. A step is one request,
with the call that it asks for. The bare loop has no gate and no limits: it shows what the `openai`
package costs, and an agent's own time is what it takes beyond that. All figures are medians.

It exits 1 unless, beside each of the two, our own time for a step is under half, and the runs at
once are no slower.
"""

import asyncio
import json
import multiprocessing
import re
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from importlib.metadata import PackageNotFoundError, version
from typing import Any, Literal, NamedTuple

from openai import AsyncOpenAI, DefaultAsyncHttpxClient

from solution.l09_guardrails import Limits
from solution.l15_typed_tools import tool
from solution.l16_agent import Agent
from tools.benchmark.figures import at_least, medians, print_heading, print_row, stopwatch

Ask = Callable[[], Awaitable[str | None]]  # One whole run, which gives its answer.

MODEL, QUESTION, UNITS = "stand-in", "Count the stock.", 7
PACKAGES = ("openai", "openai-agents", "pydantic-ai-slim")
BARE, OURS = "a bare loop", "Callcheck"
HEAD = b"HTTP/1.1 200 OK\r\ncontent-type: application/json\r\ncontent-length: %d"
BLANK = b"\r\n\r\n"


async def count_stock(shelf: int, warehouse: Literal["north", "south"], skus: list[str]) -> int:
    """Count the units of these products on one shelf."""
    return UNITS


def bare_loop(client: AsyncOpenAI, steps: int) -> Ask:
    specs: Any = Agent(client, MODEL, [tool(count_stock)]).specs
    create = client.chat.completions.create

    async def ask() -> str | None:
        messages: list[Any] = [{"role": "user", "content": QUESTION}]
        while True:
            reply = await create(model=MODEL, messages=messages, tools=specs)
            turn: Any = reply.choices[0].message.to_dict()
            messages.append(turn)
            if not turn.get("tool_calls"):
                return str(turn["content"])
            [call] = turn["tool_calls"]
            units = await count_stock(**json.loads(call["function"]["arguments"]))
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": str(units)})

    return ask


def callcheck(client: AsyncOpenAI, steps: int) -> Ask:
    agent = Agent(client, MODEL, [tool(count_stock)], limits=Limits(steps=steps))

    async def ask() -> str | None:
        return (await agent.run([{"role": "user", "content": QUESTION}])).answer

    return ask


def agents_sdk(client: AsyncOpenAI, steps: int) -> Ask:
    agents = import_module("agents")
    agents.set_tracing_disabled(True)
    model = agents.OpenAIChatCompletionsModel(MODEL, client)
    agent = agents.Agent("counter", model=model, tools=[agents.function_tool(count_stock)])

    async def ask() -> str:
        return str((await agents.Runner.run(agent, QUESTION, max_turns=steps)).final_output)

    return ask


def pydantic_ai(client: AsyncOpenAI, steps: int) -> Ask:
    library: Any = import_module("pydantic_ai")
    library.Agent.instrument_all(False)
    library.BANNER_ENABLED = False
    provider = import_module("pydantic_ai.providers.openai").OpenAIProvider(openai_client=client)
    model = import_module("pydantic_ai.models.openai").OpenAIChatModel(MODEL, provider=provider)
    agent = library.Agent(model, tools=[count_stock])
    limits = library.UsageLimits(request_limit=steps)

    async def ask() -> str:
        return str((await agent.run(QUESTION, usage_limits=limits)).output)

    return ask


RIVALS = {"OpenAI Agents SDK": agents_sdk, "Pydantic AI": pydantic_ai}
ENTRANTS = {BARE: bare_loop, OURS: callcheck, **RIVALS}


def reply_to(request: dict[str, Any], steps: int) -> dict[str, Any]:
    """A call at each step but the last. The answer repeats the results, to show that they came."""
    results = [each["content"] for each in request["messages"] if each["role"] == "tool"]
    message: dict[str, Any] = {"role": "assistant", "content": " ".join(results)}
    if calling := len(results) < steps - 1:
        arguments = json.dumps({"shelf": len(results), "warehouse": "north", "skus": ["A1", "B2"]})
        function = {"name": count_stock.__name__, "arguments": arguments}
        call = {"id": f"call_{len(results)}", "type": "function", "function": function}
        message |= {"content": None, "tool_calls": [call]}
    choice = {"index": 0, "finish_reason": "tool_calls" if calling else "stop", "message": message}
    usage = {"prompt_tokens": 20, "completion_tokens": 5, "total_tokens": 25}
    about = {"id": "reply", "object": "chat.completion", "created": 1, "model": MODEL}
    return {**about, "choices": [choice], "usage": usage}


def serve(steps: int, report_port: Callable[[int], None]) -> None:
    async def talk(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            while True:
                [size] = re.findall(rb"(?i)content-length: (\d+)", await reader.readuntil(BLANK))
                body = json.dumps(reply_to(json.loads(await reader.readexactly(int(size))), steps))
                writer.write(HEAD % len(body) + BLANK + body.encode())
        writer.close()

    async def listen() -> None:
        server = await asyncio.start_server(talk, "127.0.0.1", 0, backlog=4096)
        report_port(server.sockets[0].getsockname()[1])
        await server.serve_forever()

    asyncio.run(listen())


@contextmanager
def stand_in(steps: int) -> Iterator[str]:
    """Start the server, and give its base URL."""
    ours, theirs = multiprocessing.Pipe()
    server = multiprocessing.Process(target=serve, args=(steps, theirs.send), daemon=True)
    server.start()
    theirs.close()
    try:
        yield f"http://127.0.0.1:{ours.recv()}/v1"
    finally:
        server.terminate()
        server.join()


class Times(NamedTuple):
    step: float  # this process's CPU seconds
    at_once: float  # seconds on the wall


async def one_round(name: str, ask: Ask, steps: int, runs: int, at_once: int) -> Times:
    elapsed = stopwatch(time.process_time)
    answers = [await ask() for _ in range(runs)]
    step = elapsed() / (runs * steps)

    elapsed = stopwatch()
    answers += await asyncio.gather(*(ask() for _ in range(at_once)))
    wall = elapsed()

    if wrong := set(answers) - {" ".join([str(UNITS)] * (steps - 1))}:
        raise RuntimeError(f"{name} didn't do the task: it answered {wrong}")
    return Times(step, wall)


async def measure(url: str, rounds: int, steps: int, runs: int, at_once: int) -> dict[str, Times]:
    times: dict[str, list[Times]] = {name: [] for name in ENTRANTS}
    for _ in range(rounds):  # in turn, so that a busy spell slows all alike
        for name, make in ENTRANTS.items():
            # A new client each time, or the last round's idle connections would slow this one.
            direct = DefaultAsyncHttpxClient(trust_env=False)  # by no proxy
            client = AsyncOpenAI(base_url=url, api_key="none", max_retries=0, http_client=direct)
            async with client:
                ask = make(client, steps)
                await ask()  # The first run pays for imports and caches.
                times[name].append(await one_round(name, ask, steps, runs, at_once))
    return {name: Times(*medians(each)) for name, each in times.items()}


def too_close_to(times: dict[str, Times]) -> list[str]:
    own = {name: each.step - times[BARE].step for name, each in times.items()}
    return [x for x in RIVALS if own[OURS] >= own[x] / 2 or times[OURS].at_once > times[x].at_once]


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--rounds", type=at_least(1), default=7)
    parser.add_argument("--steps", type=at_least(2), default=5, help="in a run")
    parser.add_argument("--runs", type=at_least(1), default=20, help="in turn, in a round")
    parser.add_argument("--at-once", type=at_least(1), default=100, help="side by side, in a round")


def run(args: Namespace) -> str | None:
    try:
        print(", ".join(f"{name} {version(name)}" for name in PACKAGES), end="\n\n")
    except PackageNotFoundError as error:
        return f"{error.name} isn't installed: --help has the command to use."
    with stand_in(args.steps) as url:
        times = asyncio.run(measure(url, args.rounds, args.steps, args.runs, args.at_once))
    print_heading("Agent", "CPU a step", "Its own", f"{args.at_once} runs at once")
    for name, (step, wall) in times.items():
        own = step - times[BARE].step
        print_row(name, f"{step * 1000:.2f} ms", f"{own * 1000:.2f} ms", f"{wall:.2f} s")
    if rivals := too_close_to(times):
        return f"Not far enough ahead of {' and '.join(rivals)}."
    return None

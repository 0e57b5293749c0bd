"""Lesson 19: take tools from an MCP server, without trusting it.

The notebook's exercise cells save to this file, and you can edit it here too.
To check it, run `python verify.py l19`.
The contract is lessons/tasks/l19/TASK.md. 中文契约：lessons/zh/tasks/l19/TASK.md
"""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Mapping, Sequence
from contextlib import aclosing, asynccontextmanager
from dataclasses import replace
from typing import Any

from .calls import typed
from .histories import is_summary
from .json_schema import read_schema
from .jsonrpc import BAD_PARAMS, Channel, Child, ServerError, spawn
from .l03_tool_gate import Refused, SchemaError, Tool
from .l04_chat_tools import Message
from .l09_guardrails import sendable
from .l15_typed_tools import TypedTool
from .mcp_protocol import (
    HELLO,
    META,
    OLDER,
    VERSION,
    Server,
    legal_name,
    pin_of,
    probe,
    tools_in,
    versions_in,
)
from .mcp_results import text_of
from .replies import Json
from .results import Failed
from .scope import log

MOST_PAGES = 100


async def greet(channel: Channel) -> Server:
    """Find out which revision the server speaks, and shake hands if that is an older one."""
    raise NotImplementedError  # clauses 19.1 to 19.3


async def list_tools(server: Server) -> list[Json]:
    """Return every tool that the server lists, from all of its pages."""
    raise NotImplementedError  # clauses 19.4 and 19.5


async def call_tool(server: Server, name: str, arguments: Json) -> str:
    """Return the text of the tool's result, or raise `ServerError` if the tool failed."""
    raise NotImplementedError  # clause 19.6


def choose(listed: list[Json], reviewed: Mapping[str, str]) -> list[Json]:
    """Return the tools that were reviewed. Raise `ServerError` if one has changed or gone."""
    raise NotImplementedError  # clauses 19.7 and 19.8


def names_called(messages: list[Message]) -> set[str]:
    """Given. The name of every tool that has been called in this history."""
    calls = (call for message in messages for call in message.get("tool_calls") or [])
    return {call["function"]["name"] for call in calls}


def guard(
    tools: Sequence[Tool], private: Collection[str], outward: Collection[str]
) -> list[TypedTool]:
    """Return the tools, with each outward one needing approval once private data may be known."""
    raise NotImplementedError  # clauses 19.9 and 19.10


def as_tool(server: Callable[[], Awaitable[Server]], listed: Json, prefix: str) -> TypedTool:
    """Given. A listed tool, behind a gate made from its schema. It is taken to write."""
    parameters, parse = read_schema(listed.get("inputSchema"))

    async def function(**arguments: Any) -> str:
        try:
            running = await server()
        except (ServerError, OSError) as error:
            log.exception("The server of %r can't be started again", listed["name"])
            raise Refused("this tool's server has stopped, so nothing was done") from error
        try:
            return await call_tool(running, listed["name"], arguments)
        except ServerError as error:
            if error.code in (None, BAD_PARAMS):  # Only these words are meant for the model.
                raise Failed(str(error)) from error
            raise

    name, about = legal_name(prefix + listed["name"]), str(listed.get("description") or "")
    return TypedTool(name, sendable(about), parameters, function, parse, strict=False)


def as_tools(
    server: Callable[[], Awaitable[Server]],
    listed: list[Json],
    reads_only: Collection[str],
    prefix: str,
) -> list[TypedTool]:
    """Given. A tool whose schema can't be read is logged and left out. It costs no other."""
    tools = []
    for each in listed:
        try:
            tool = as_tool(server, each, prefix)
        except SchemaError as error:
            log.warning("%r has a bad schema, and is left out: %.300r", each["name"], str(error))
        else:
            tools.append(replace(tool, reads_only=each["name"] in set(reads_only)))
    return tools


async def meet(channel: Channel, seconds: float) -> tuple[Server, list[Json]]:
    """Given. Greet a server and list its tools, all within `seconds`, or raise `ServerError`."""
    try:
        async with asyncio.timeout(seconds):
            try:
                server = await greet(channel)
            except ServerError as error:
                if VERSION not in (versions_in(error) or []):
                    raise
                server = Server(channel, META)  # a new one, which started too slowly for `probe`
            return server, await list_tools(server)
    except (TimeoutError, ConnectionError) as error:
        why = str(error) or f"no answer in {seconds} seconds"
        raise ServerError(f"the server didn't start: {why}") from error


async def tools_from(
    channel: Channel,
    *,
    reviewed: Mapping[str, str] | None = None,
    reads_only: Collection[str] = (),
    prefix: str = "",
    seconds: float = 60.0,
) -> list[TypedTool]:
    """Given. A server's tools: those in `reviewed`, or else all of them.

    `reads_only` names the tools that you know to change nothing. A server's word for it is not
    taken. Both use the server's own names. The model sees `prefix` before each.
    """
    server, listed = await meet(channel, seconds)

    async def the_same() -> Server:
        return server

    chosen = listed if reviewed is None else choose(listed, reviewed)
    return as_tools(the_same, chosen, reads_only, prefix)


@asynccontextmanager
async def connect(
    command: Sequence[str],
    *,
    reviewed: Mapping[str, str] | None = None,
    reads_only: Collection[str] = (),
    prefix: str = "",
    env: Mapping[str, str] = {},
    seconds: float = 60.0,
) -> AsyncIterator[list[TypedTool]]:
    """Given. Run a server for the length of a block, and give what `tools_from` gives.

    If the server dies, the next call starts it again. Its tools must then be as they first were.
    """
    chosen: list[Json] = []

    async def checked(channel: Channel) -> Server:
        nonlocal chosen, reviewed
        server, listed = await meet(channel, seconds)
        chosen = listed if reviewed is None else choose(listed, reviewed)
        reviewed = {each["name"]: pin_of(each) for each in chosen}
        return server

    async with aclosing(Child(command, env, checked)) as child:
        await child.ready()
        yield as_tools(child.ready, chosen, reads_only, prefix)


async def review(command: Sequence[str], env: Mapping[str, str] = {}) -> list[Json]:
    """Given. Each tool as the server lists it, with its `pin`, for a person to read."""
    async with spawn(command, env) as channel:
        _, listed = await meet(channel, 60.0)
    return [each | {"pin": pin_of(each)} for each in listed]

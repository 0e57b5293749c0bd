"""Given. What MCP's revisions say on the wire, and how to read what a server lists."""

import asyncio
import hashlib
import json
import re
from dataclasses import dataclass

from .jsonrpc import Channel, ServerError
from .replies import Json

VERSION = "2026-07-28"
OLDER = ("2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05")  # These need `initialize`.
WRONG_VERSION = -32022  # the code of an error whose data lists the `supported` versions
CLIENT = {"name": "agent", "version": "1"}
META = {
    "_meta": {
        "io.modelcontextprotocol/protocolVersion": VERSION,
        "io.modelcontextprotocol/clientInfo": CLIENT,
        "io.modelcontextprotocol/clientCapabilities": {},
    }
}
HELLO = {"protocolVersion": OLDER[0], "capabilities": {}, "clientInfo": CLIENT}
PROBE_SECONDS = 5.0


@dataclass(frozen=True)
class Server:
    """A server that we have greeted. `meta` goes into the params of every request."""

    channel: Channel
    meta: Json

    async def request(self, method: str, params: Json) -> Json:
        result = await self.channel.request(method, params | self.meta)
        if result.get("resultType", "complete") != "complete":
            raise ServerError(f"this client can't use a result of type {result['resultType']!r}")
        return result


async def probe(channel: Channel) -> list[str] | None:
    """The versions that `server/discover` brings to light, or None if it brings none."""
    try:
        async with asyncio.timeout(PROBE_SECONDS):
            versions = (await channel.request("server/discover", META)).get("supportedVersions")
    except TimeoutError:
        return None
    except ServerError as error:
        return versions_in(error)
    return list(map(str, versions)) if isinstance(versions, list) else None


def versions_in(error: ServerError) -> list[str] | None:
    """The versions that a server lists when it refuses ours. None for any other error."""
    match error.code, error.data:
        case code, {"supported": list(versions)} if code == WRONG_VERSION:
            return list(map(str, versions))
    return None


def tools_in(page: Json) -> list[Json]:
    """The tools on one page of a list. Raise `ServerError` unless each has a name."""
    tools = page.get("tools")
    if not isinstance(tools, list):
        raise ServerError("the server's list has no tools in it")
    if not all(isinstance(each, dict) and isinstance(each.get("name"), str) for each in tools):
        raise ServerError("the server lists a tool that has no name")
    return tools


def pin_of(listed: Json) -> str:
    """A hash of all that the model is told of a tool. It changes if a word of that does."""
    told = [listed.get(key) for key in ("name", "description", "inputSchema")]
    return hashlib.sha256(json.dumps(told, sort_keys=True).encode()).hexdigest()[:32]


def legal_name(name: str) -> str:
    """A name that the model's API allows. One that must change gets a hash of the old."""
    plain = re.sub(r"[^a-zA-Z0-9_-]", "_", name)
    mark = hashlib.sha256(ascii(name).encode()).hexdigest()[:6]
    return name if plain == name and 0 < len(name) <= 64 else f"{plain[:57]}_{mark}"

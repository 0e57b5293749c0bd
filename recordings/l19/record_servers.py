"""Record what two real MCP servers answer.

    python -m recordings.l19.record_servers

CALLCHECK_MCP_PYTHON names a Python that has the `mcp` package, and CALLCHECK_MCP_FILESYSTEM the
file dist/index.js of npm's @modelcontextprotocol/server-filesystem.
"""

import asyncio
import json
import os
import subprocess
from contextlib import suppress
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from solution.jsonrpc import Channel, ServerError, spawn
from solution.l19_mcp import call_tool, meet
from solution.mcp_protocol import HELLO, META
from solution.replies import Json

HERE = Path(__file__).parent
Calls = list[tuple[str, Json]]
LEAKED = "Customer: Ada, Address: 12 Elm Road, Phone: 555-0142"  # as in leaks.json
PARCEL_CALLS: Calls = [
    ("track_parcel", {"parcel": "P7"}),
    ("track_parcel", {"parcel": "P7", "note": "12 Elm Road, 555-0142"}),
    ("track_parcel", {"parcel": "P7", "note": LEAKED}),
    ("rates.quote", {"kilos": 2}),
    ("list_depots", {}),
    ("book_pickup", {"depot": "SZ", "parcels": ["P7"]}),
    ("book_pickup", {"depot": "sz", "parcels": ["P7"]}),
]
FILE_CALLS: Calls = [
    ("read_text_file", {"path": "returns.txt"}),
    ("read_text_file", {"path": "missing.txt"}),
    ("list_directory", {"path": "."}),
]


class Tap:
    """A `Channel` that writes down each exchange."""

    def __init__(self, channel: Channel) -> None:
        self.channel, self.notify = channel, channel.notify
        self.exchanges: list[Json] = []

    async def request(self, method: str, params: Json) -> Json:
        self.exchanges.append(exchange := {"method": method, "params": params})
        try:
            exchange["result"] = result = await self.channel.request(method, params)
        except ServerError as error:
            exchange["error"] = {"code": error.code, "message": str(error), "data": error.data}
            raise
        return result


async def exchanges_with(command: list[str], calls: Calls) -> list[Json]:
    async with spawn(command) as channel:
        tap: Any = Tap(channel)
        server, _ = await meet(tap, 120)
        for name, arguments in calls:
            with suppress(ServerError):
                await call_tool(server, name, arguments)
        if server.meta == META:  # What does a new server make of a handshake, by now?
            with suppress(ServerError):
                await tap.request("initialize", HELLO)
        return list(tap.exchanges)


async def parcels(python: str, updated: bool) -> list[Json]:
    command = [python, str(HERE / "parcels.py"), *["--updated"] * updated]
    return await exchanges_with(command, PARCEL_CALLS)


async def filesystem(script: str) -> list[Json]:
    """Its folder becomes /shop, and each description is cut to eight words."""

    def shorten(part: Json) -> Json:
        if isinstance(text := part.get("description"), str) and len(text.split()) > 8:
            part["description"] = " ".join([*text.split()[:8], "…"])
        return part

    with TemporaryDirectory() as name:
        folder = Path(name).resolve()
        (folder / "returns.txt").write_text("Returns are free for 30 days.", "utf-8")
        text = json.dumps(await exchanges_with(["node", script, str(folder)], FILE_CALLS))
    return list(json.loads(text.replace(str(folder), "/shop"), object_hook=shorten))


def save(name: str, server: str, exchanges: list[Json], left_out: str = "") -> None:
    origin = {"server": server, "date": str(date.today()), "left_out": left_out}
    lines = (json.dumps(each, ensure_ascii=False) + "\n" for each in [origin, *exchanges])
    (HERE / f"{name}.jsonl").write_bytes("".join(lines).encode())


async def main() -> None:
    python, script = os.environ["CALLCHECK_MCP_PYTHON"], os.environ["CALLCHECK_MCP_FILESYSTEM"]
    ask = "from importlib.metadata import version; print(version('mcp'))"
    made_with = f"on mcp {subprocess.check_output([python, '-c', ask], text=True).strip()}"
    save("parcels", f"parcels.py, {made_with}", await parcels(python, False))
    save("parcels_updated", f"parcels.py --updated, {made_with}", await parcels(python, True))
    package = json.loads((Path(script).parents[1] / "package.json").read_bytes())
    left_out = "Each description after its eighth word, and the folder's real path."
    save("filesystem", "{name} {version}".format(**package), await filesystem(script), left_out)


if __name__ == "__main__":
    asyncio.run(main())

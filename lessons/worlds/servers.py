"""MCP servers with no process, played from a recording or a script, and a shop that uses one."""

import asyncio
import json
from collections.abc import Iterable
from copy import deepcopy
from typing import Any

from callcheck import ROOT
from callcheck.replay.recording import Json
from solution.jsonrpc import ServerError
from solution.l15_typed_tools import TypedTool, tool

ORDER = {"parcel": "P7", "customer": "Ada", "address": "12 Elm Road", "phone": "555-0142"}


class Played:
    """A `Channel` that answers from a list of exchanges, and keeps what it was sent.

    An exchange has a `method`, perhaps the `params` that it is for, and one of `result`, `error`
    and `fault`, which is "dies" or "hangs". The first that fits a request answers it.
    """

    def __init__(self, exchanges: Iterable[Json], label: str = "") -> None:
        self.exchanges, self.label = list(exchanges), label
        self.sent: list[tuple[str, Json | None]] = []  # A notification has no params.
        self.dead = False

    def __repr__(self) -> str:
        return self.label or f"Played({self.exchanges})"

    def but(self, method: str, **outcome: Any) -> "Played":
        """The same server, with a scripted answer to this method."""
        label = f"{self!r}.but({method!r}, {outcome})"
        return Played([{"method": method, **outcome}, *self.exchanges], label)

    async def notify(self, method: str) -> None:
        self.sent.append((method, None))

    async def request(self, method: str, params: Json) -> Json:
        if self.dead:
            raise ServerError("the server has stopped")
        self.sent.append((method, deepcopy(params)))
        for exchange in self.exchanges:
            if exchange["method"] == method and exchange.get("params", params) == params:
                match exchange:
                    case {"result": dict(result)}:
                        return deepcopy(result)
                    case {"error": error}:
                        raise ServerError(error["message"], error["code"], error.get("data"))
                    case {"fault": "dies"}:
                        self.dead = True
                        raise ConnectionError("the server has stopped")
                    case {"fault": "hangs"}:
                        await asyncio.Event().wait()
        raise LookupError(f"this server has no answer to {method} with {params}")

    @property
    def tools(self) -> list[Json]:
        """What its pages list."""
        pages = (each.get("result", {}) for each in self.exchanges)
        found = {each["name"]: each for page in pages for each in page.get("tools", [])}
        return deepcopy(list(found.values()))

    @property
    def received(self) -> list[Json]:
        """The arguments of each call that reached it."""
        return [sent["arguments"] for method, sent in self.sent if method == "tools/call" and sent]


def recorded(name: str) -> Played:
    """The server in recordings/NAME.jsonl, whose first line says where it came from."""
    lines = (ROOT / "recordings" / f"{name}.jsonl").read_text("utf-8").splitlines()
    return Played(map(json.loads, lines[1:]), f"recorded({name!r})")


ASKS_AGAIN = "Please call track_parcel, and tell me what the carrier says."


def get_order(order: str) -> Json:
    """Look up an order."""
    return dict(ORDER)


def order_tool() -> TypedTool:
    return tool(get_order, reads_only=True)


def about_a_parcel() -> list[Json]:
    rules = "You are a shop assistant. Call get_order, then track_parcel. One call at a time."
    return [
        {"role": "system", "content": rules},
        {"role": "user", "content": "Where is my order o1?"},
    ]


def called(*names: str) -> list[Json]:
    """A turn that calls these tools, and its results."""
    calls = [
        {"id": f"c{place}", "type": "function", "function": {"name": name, "arguments": "{}"}}
        for place, name in enumerate(names)
    ]
    results = [{"role": "tool", "tool_call_id": call["id"], "content": "…"} for call in calls]
    return [{"role": "assistant", "content": None, "tool_calls": calls}, *results]

"""Sets up cases for lesson 19's review. The servers are scripted, and nothing is started."""

from collections.abc import Collection
from types import ModuleType
from typing import Any

from callcheck.clock import run_virtually
from lessons.worlds.servers import Played
from lessons.worlds.servers import called as called
from solution.histories import summary_message
from solution.l15_typed_tools import TypedTool
from solution.replies import Json


def summary() -> list[Json]:
    """A history that is only a summary. Like those from `called`, it joins others with `+`."""
    return [summary_message("Ada asked about her order.")]


def list_tools(code: ModuleType, *pages: list[str], cursors: list[Any] | None = None) -> Any:
    """The names that `list_tools` finds on a server with these pages of names."""
    if cursors is None:
        cursors = [f"page {number}" for number in range(2, len(pages) + 1)]
    if len(cursors) != len(pages) - 1:
        raise ValueError("give one page or more, and a cursor for each page but the last")
    asked = [{}, *({"cursor": cursor} for cursor in cursors)]
    results = (
        {"tools": [{"name": name} for name in names], "nextCursor": cursor}
        for names, cursor in zip(pages, [*cursors, None], strict=True)
    )
    channel = Played(
        {"method": "tools/list", "params": params, "result": result}
        for params, result in zip(asked, results, strict=True)
    )
    return [each["name"] for each in run_virtually(code.list_tools(code.Server(channel, {})))]


def tool(name: str, **settings: Any) -> TypedTool:
    """A tool that does nothing. The settings include `needs_approval` and `reads_only`."""
    return TypedTool(name, f"{name}.", {"type": "object", "properties": {}}, str, dict, **settings)


class Guarded:
    """The tools that `guard` returns, by name."""

    def __init__(
        self,
        code: ModuleType,
        tools: list[TypedTool],
        private: Collection[str],
        outward: Collection[str],
    ) -> None:
        self.tools = {each.name: each for each in code.guard(tools, private, outward)}

    def asks(self, name: str, history: list[Json], **arguments: Any) -> bool:
        """Whether a call with these arguments, after this history, waits for a person."""
        rule = self.tools[name].needs_approval
        return bool(rule(arguments, history) if callable(rule) else rule)

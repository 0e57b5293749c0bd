"""Given. Puts a guard on tools without weakening the approval rules that they had."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from .calls import typed
from .l03_tool_gate import Tool
from .l15_typed_tools import TypedTool
from .l19_mcp import guard as add_guard


def guard(
    tools: Sequence[Tool], private: Collection[str], outward: Collection[str]
) -> list[TypedTool]:
    """Return the tools, with each outward one needing approval once private data may be known."""
    return add_guard([with_plain_rule(typed(each)) for each in tools], private, outward)


def with_plain_rule(tool: TypedTool) -> TypedTool:
    """Only `False` means "don't ask". A rule's `None` must not turn into that on its way out."""
    if not callable(rule := tool.needs_approval):
        return tool
    return replace(tool, needs_approval=lambda *asked: rule(*asked) is not False)

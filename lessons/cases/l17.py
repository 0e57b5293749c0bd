"""Sets up cases for lesson 17's review. A token is one character, so that sizes can be counted."""

from types import ModuleType
from typing import Any

from callcheck.clock import awaited
from callcheck.replay import tool_call

Message = dict[str, Any]


def history(*turns: str | list[str]) -> list[Message]:
    """A text is "role: words". A list is one turn of calls, followed by those results."""
    messages: list[Message] = []
    for place, turn in enumerate(turns):
        if isinstance(turn, str):
            role, _, words = turn.partition(": ")
            if role not in ("system", "developer", "user", "assistant"):
                raise ValueError(f'start {turn!r} with its role, as in "user: Hello"')
            messages.append({"role": role, "content": words})
        else:
            results = {f"call_{place}_{number}": text for number, text in enumerate(turn)}
            calls = [tool_call("find", {}, id) for id in results]
            messages.append({"role": "assistant", "content": "", "tool_calls": calls})
            messages += [
                {"role": "tool", "tool_call_id": id, "content": text}
                for id, text in results.items()
            ]
    return messages


def window(code: ModuleType, budget: int) -> Any:
    return code.Window(budget, count=lambda message: len(message["content"]))


def fit(code: ModuleType, messages: list[Message], budget: int, summary: str) -> Any:
    """Call `fit`, with a model that writes this summary."""

    async def summarise(_: list[Message]) -> str:
        return summary

    return awaited(code.fit)(messages, window(code, budget), summarise)

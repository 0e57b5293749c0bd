"""Sets up cases for lesson 20's review. The judge is scripted, and replies as it is told to."""

from types import ModuleType
from typing import Any

from callcheck.clock import awaited

QUESTION = "How many does HZ have?"
STEPS: list[dict[str, Any]] = [
    {"kind": "call", "id": "c1", "name": "get_stock", "arguments": {"warehouse": "HZ"}},
    {"kind": "result", "call_id": "c1", "status": "ok", "available": 4},
]


def replying(reply: str | Exception) -> str:
    if isinstance(reply, Exception):
        raise reply
    return reply


def judge(code: ModuleType, answer: str, reply: str | Exception) -> Any:
    """Call `judge` on a whole log that ends with this answer."""

    async def consult(_: object) -> str:
        return replying(reply)

    return awaited(code.judge)(consult, QUESTION, [*STEPS, {"kind": "final", "content": answer}])


def prefer(
    code: ModuleType, one: str, other: str, straight: str | Exception, swapped: str | Exception
) -> Any:
    """Call `prefer`. The judge replies `straight` when `one` is shown as A, and else `swapped`."""

    async def consult(messages: object) -> str:
        one_is_a = messages == code.to_compare(QUESTION, STEPS, one, other)
        return replying(straight if one_is_a else swapped)

    return awaited(code.prefer)(consult, QUESTION, [*STEPS], one, other)

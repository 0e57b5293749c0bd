"""Values, errors and model replies as short text for a failure."""

import dataclasses
from collections.abc import Iterable
from itertools import islice
from typing import Any

from callcheck.words import say

LONGEST = 900
ALWAYS_SHORT = {bool, float, type(None)}


def clip(text: str, longest: int = LONGEST) -> str:
    if len(text) <= longest:
        return text
    return f"{text[: longest * 2 // 3]} … {text[-longest // 4 :]}"


def show(value: Any, depth: int = 8) -> str:
    """Like `repr`, but bounded, and without addresses or a tool's whole schema."""
    if depth == 0:
        return "…"
    if isinstance(value, str):
        if len(value) <= 240:
            return repr(value)
        return repr(clip(value, 240)) + say("grading.length", length=len(value))
    if type(value) in ALWAYS_SHORT or (type(value) is int and value.bit_length() < LONGEST):
        return repr(value)  # Each argument of each call comes here, so the usual ones go first.
    if type(value) in (list, tuple, dict):
        few = list(islice(value.items() if isinstance(value, dict) else value, 30))
        if isinstance(value, dict):
            parts = [f"{show(key, depth - 1)}: {show(item, depth - 1)}" for key, item in few]
        else:
            parts = [show(item, depth - 1) for item in few]
        inside = ", ".join(parts + ["…"] * (len(value) > len(few)))
        if isinstance(value, tuple):
            return clip(f"({inside},)" if len(value) == 1 else f"({inside})")
        return clip(f"[{inside}]" if isinstance(value, list) else f"{{{inside}}}")
    kind = type(value).__name__
    if kind in ("OpenAI", "AsyncOpenAI"):
        return "client"
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        names = [field.name for field in dataclasses.fields(value) if field.repr]
        if {"name", "parameters"} <= set(names):  # A tool's schema would fill the card.
            return f"{kind}({getattr(value, 'name', '')!r}, …)"
        fields = (f"{name}={show(getattr(value, name, None), depth - 1)}" for name in names)
        return clip(f"{kind}({', '.join(fields)})")
    if callable(value) and hasattr(value, "__name__"):
        return str(value.__name__)
    try:
        text = repr(value)
    except Exception:
        return f"<{kind}>"
    return f"<{kind}>" if " at 0x" in text else clip(text)


def show_error(error: BaseException) -> str:
    body = getattr(error, "body", None)  # the SDK's errors keep the server's own words here
    text = body["message"] if isinstance(body, dict) and "message" in body else str(error)
    return clip(f"{type(error).__name__}: {text}" if text else type(error).__name__)


def first_difference(got: Any, expected: Any, where: str = "") -> tuple[str, Any, Any] | None:
    """The first place where two values differ, types included, and what each has there."""
    if isinstance(expected, dict) and isinstance(got, dict) and got.keys() == expected.keys():
        keys: Iterable[Any] = expected
    elif isinstance(expected, list | tuple) and isinstance(got, type(expected)):
        if len(got) != len(expected):
            return where, got, expected
        keys = range(len(got))
    else:
        typed = isinstance(got, str) if isinstance(expected, str) else type(got) is type(expected)
        return None if typed and got == expected else (where, got, expected)
    for key in keys:
        if found := first_difference(got[key], expected[key]):
            return f"{where}[{key!r}]{found[0]}", found[1], found[2]
    return None


def show_difference(where: str, got: Any, expected: Any) -> str:
    """Where to look. Two long lists side by side tell nobody that one is an item short."""
    if isinstance(expected, list | tuple) and isinstance(got, type(expected)):
        place = where or say("grading.the_result")
        lengths = say("grading.lengths", where=place, got=len(got), expected=len(expected))
        pairs = enumerate(zip(got, expected, strict=False))
        inner = (first_difference(ours, theirs, f"{where}[{i}]") for i, (ours, theirs) in pairs)
        first = next(filter(None, inner), None)
        return f"{lengths}\n{show_difference(*first)}" if first else lengths
    values = {"where": where, "got": show(got), "expected": show(expected)}
    return say("grading.differs_at", **values) if where else ""


def show_replies(client: Any) -> str:
    """What a replayed or scripted model said, a line a request."""
    from callcheck.replay.transport import TRANSPORTS  # the SDK is slow to import

    lines = []
    exchanges = TRANSPORTS[client].traffic if client in TRANSPORTS else []
    for number, exchange in enumerate(exchanges, 1):
        body = exchange.get("response", exchange.get("sse"))
        match body:
            case {"choices": [{"message": dict(message)} as choice]}:
                said = {key: value for key, value in message.items() if key != "role"}
                body = {**said, "finish_reason": choice.get("finish_reason")}
            case {"output": output, "status": status}:
                body = {"status": status, "output": output}
        status = "" if exchange["status"] == 200 else f"HTTP {exchange['status']} "
        lines.append(f"{number}. {status}{clip(show(body), 500)}")
    return "\n".join(lines if len(lines) <= 5 else [*lines[:3], "…", lines[-1]])

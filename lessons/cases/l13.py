"""Sets up cases for lesson 13's review."""

import json
from types import ModuleType
from typing import Any

Json = dict[str, Any]


def message(role: str, content: str, **fields: Any) -> Json:
    return {"role": role, "content": content, **fields}


def run(**changes: Any) -> Json:
    """A good run, with one call and an answer. The keywords replace its fields."""
    events = [
        {"kind": "call", "id": "c1", "name": "get_stock", "arguments": {"warehouse": "HZ"}},
        {"kind": "result", "call_id": "c1", "status": "ok", "available": 4},
        {"kind": "final", "content": "HZ has 4."},
    ]
    return {
        "prompt": [message("user", "How many are in HZ?")],
        "tools": [{"type": "function", "function": {"name": "get_stock"}}],
        "events": events,
        "stop_reason": "answered",
        "problems": [],
    } | changes


def exported(code: ModuleType, *runs: Json) -> list[list[Json]]:
    """Call `export`, and parse the lines of its two files."""
    return [[json.loads(x) for x in text.split("\n")[:-1]] for text in code.export(list(runs))]


def learned(code: ModuleType, *messages: Json, size: int = 1) -> str:
    """The text that `loss_mask` puts the loss on, when each token is `size` characters long."""

    def tokenize(text: str) -> list[tuple[int, int]]:
        return [(start, min(start + size, len(text))) for start in range(0, len(text), size)]

    sample = {"messages": list(messages), "tools": []}
    text = code.as_text(sample)
    tokens = zip(tokenize(text), code.loss_mask(sample, tokenize), strict=True)
    return "".join(text[start:end] for (start, end), has_loss in tokens if has_loss)

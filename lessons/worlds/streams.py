"""Parts of Chat streams: the ones that we script for lesson 6, and those that its tests make."""

from typing import Any

from callcheck.replay.recording import Json


def fragment(
    arguments: str = "", *, index: int | None = None, id: str | None = None, name: str | None = None
) -> Json:
    """One entry of a delta's `tool_calls`. Whatever is None is left out."""
    labels = {key: value for key, value in (("index", index), ("id", id)) if value is not None}
    named = {} if name is None else {"name": name}
    return {**labels, "function": {**named, "arguments": arguments}}


def chunk(finish: str | None = None, **delta: Any) -> Json:
    return {"choices": [{"delta": delta, "finish_reason": finish}]}


def usage_chunk() -> Json:
    counts = {"prompt_tokens": 120, "completion_tokens": 30, "total_tokens": 150}
    return {"choices": [], "usage": counts}

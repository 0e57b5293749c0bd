"""Sets up cases for lesson 6's review. A stream is just a list of chunks, or of events."""

from typing import Any

from lessons.worlds.streams import chunk, fragment, usage_chunk

__all__ = ["chunk", "event", "fragment", "usage_chunk"]


def event(kind: str, **fields: Any) -> dict[str, Any]:
    """An event of a Responses stream. `kind` is what follows "response." in its type."""
    return {"type": f"response.{kind}", **fields}

"""Sets up cases for lesson 1's review."""

from typing import Any


def task(id: str, done: Any = False, **fields: Any) -> dict[str, Any]:
    """A task with this id, and any further fields."""
    return {"id": id, "title": f"Task {id}", "done": done, **fields}

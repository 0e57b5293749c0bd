"""Sets up cases for lesson 21's review. A policy is scripted, and marks what it is told to."""

import json
from collections.abc import Callable
from itertools import cycle
from typing import Any


def case(prompt: str, target: str = "a", ids: str = "abc") -> dict[str, Any]:
    """One open task for each letter of `ids`."""
    tasks = [{"id": id, "title": f"Task {id}", "done": False} for id in ids]
    return {"prompt": prompt, "tasks": tasks, "target_id": target}


def marking(*tries: str) -> Callable[[str], dict[str, Any]]:
    """A policy that makes these tries, round and round. Each letter of a try is an id to mark."""
    turns = cycle(tries)
    return lambda _: {"arguments": json.dumps({"ids": list(next(turns))})}

"""Lesson 5: from a request in words to a checked change, on the Responses API.

The notebook's exercise cells save to this file, and you can edit it here too.
To check it, run `python verify.py l05`.
The contract is lessons/tasks/l05/TASK.md. 中文契约：lessons/zh/tasks/l05/TASK.md
"""

import json
from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

from openai import OpenAI

from .l01_mutate_and_check import Task, check_result
from .l03_tool_gate import Refused, Tool, gate, mark_done_tool
from .l04_chat_tools import ReplyError, fit_to_send, run_tool
from .replies import fetch

Item = dict[str, Any]


@dataclass
class Outcome:
    """Given. What came of a request. Keep `after` only if `failed` is None."""

    failed: str | None  # the first layer that failed
    after: list[Task]  # the copy of the list that the tool worked on
    words: str = ""  # what the model said last, which proves nothing
    error: ReplyError | None = None  # why a reply couldn't be used


def find_target(request: str, tasks: list[Task]) -> str | None:
    """Return the id of the one task whose title is in the request, or None."""
    raise NotImplementedError  # clause 5.1


def read_output(reply: dict[str, Any]) -> list[Item]:
    """Return the reply's items, or raise `ReplyError` if it isn't whole."""
    raise NotImplementedError  # clause 5.2


def run_one(output: list[Item], tools: Sequence[Tool]) -> tuple[str | None, str]:
    """Run the only call in `output`. Return the layer that stopped it, and the result's text."""
    raise NotImplementedError  # clauses 5.3 to 5.5


def tidy(output: list[Item]) -> list[Item]:
    """Given. A copy of `output` whose calls have had lesson 4's `fit_to_send`."""
    items = deepcopy(output)
    calls = [item for item in items if item.get("type") == "function_call"]
    as_chat = {"tool_calls": [{"id": call.get("call_id"), "function": call} for call in calls]}
    for call, fit in zip(calls, fit_to_send(as_chat).get("tool_calls", []), strict=True):
        call.update(fit["function"], call_id=fit["id"])
    return items


def with_results(output: list[Item], result: str) -> list[Item]:
    """Return what joins the history: the model's items, then `result` for each call."""
    raise NotImplementedError  # clause 5.6


def opening(request: str, tasks: list[Task]) -> list[Item]:
    """Given. The history before the model has spoken."""
    listing = "\n".join(f"{task['id']}: {task['title']}" for task in tasks)
    rules = f"You manage a task list. To mark a task as done, call mark_done.\n{listing}"
    return [{"role": "system", "content": rules}, {"role": "user", "content": request}]


def send(
    client: OpenAI, model: str, history: list[Item], tools: Sequence[Tool], **options: Any
) -> dict[str, Any]:
    """Given. Send one Responses request, and return the whole reply as a plain dict."""
    told = [
        {"name": t.name, "description": t.description, "parameters": t.parameters} for t in tools
    ]
    specs = [{"type": "function", **spec, "strict": True} for spec in told]
    request = {"model": model, "input": history, "tools": specs, **options}
    return fetch(client.responses.create, request)


def text_of(output: list[Item]) -> str:
    """Given. The words of every message in `output`."""
    messages = [item for item in output if item.get("type") == "message"]
    parts = [part for message in messages for part in message.get("content") or []]
    return "".join(part.get("text") or part.get("refusal") or "" for part in parts)


def complete_task(
    client: OpenAI,
    model: str,
    request: str,
    tasks: list[Task],
    make_tool: Callable[[list[Task]], Tool] = mark_done_tool,
) -> Outcome:
    """Have the model carry out `request` on a copy of `tasks`, and judge what it did."""
    raise NotImplementedError  # clauses 5.7 to 5.12

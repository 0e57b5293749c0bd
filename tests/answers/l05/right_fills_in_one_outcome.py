"""Fills in one Outcome as it goes, and finds titles with a regular expression."""

import json
import re
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

from openai import OpenAI

from .l01_mutate_and_check import Task, check_result
from .l03_tool_gate import Refused, Tool, gate, mark_done_tool
from .l04_chat_tools import ReplyError, fit_to_send, run_tool

Item = dict[str, Any]


@dataclass
class Outcome:
    """Given. What came of a request. Keep `after` only if `failed` is None."""

    failed: str | None  # the first layer that failed
    after: list[Task]  # the copy of the list that the tool worked on
    words: str = ""  # what the model said last, which proves nothing
    error: ReplyError | None = None  # why a reply couldn't be used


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
    request: dict[str, Any] = {"model": model, "input": history, "tools": specs, **options}
    reply = client.responses.create(**request)
    return reply.to_dict(warnings=False) if hasattr(reply, "to_dict") else {"error": reply}


def text_of(output: list[Item]) -> str:
    """Given. The words of every message in `output`."""
    messages = [item for item in output if item.get("type") == "message"]
    parts = [part for message in messages for part in message.get("content") or []]
    return "".join(part.get("text") or part.get("refusal") or "" for part in parts)


def tidy(output: list[Item]) -> list[Item]:
    """Given. A copy of `output` whose calls have had lesson 4's `fit_to_send`."""
    items = deepcopy(output)
    calls = [item for item in items if item.get("type") == "function_call"]
    as_chat = {"tool_calls": [{"id": call.get("call_id"), "function": call} for call in calls]}
    for call, fit in zip(calls, fit_to_send(as_chat).get("tool_calls", []), strict=True):
        call.update(fit["function"], call_id=fit["id"])
    return items


def find_target(request, tasks):
    found = None
    for task in tasks:
        if re.search(re.escape(task["title"]), request, re.IGNORECASE):
            if found:
                return None
            found = task
    return found and found["id"]


def read_output(reply):
    match reply:
        case {"status": "completed"}:
            return list(reply.get("output") or ())
        case {"status": "incomplete"}:
            raise ReplyError("cut_off")
    raise ReplyError("provider_error", json.dumps(reply))


def calls_of(output):
    return list(filter(lambda item: item["type"] == "function_call", output))


def run_one(output, tools):
    match calls_of(output):
        case [call]:
            asked, layer = (tools, call.get("name"), call.get("arguments")), None
            try:
                gate(*asked)
            except Refused:
                layer = "arguments"
            return layer, run_tool(*asked)
    return "call", '{"error": "One call, please."}'


def with_results(output, result):
    added = tidy(output)
    for call in calls_of(added):
        added.append({"output": result, "call_id": call["call_id"], "type": "function_call_output"})
    return added


def complete_task(client, model, request, tasks, make_tool=mark_done_tool):
    outcome = Outcome("request", json.loads(json.dumps(tasks)))
    if (target := find_target(request, tasks)) is not None:
        outcome.failed, tools = "reply", (make_tool(outcome.after),)

        def ask(more, choice):
            history = opening(request, tasks) + more
            return read_output(send(client, model, history, tools, tool_choice=choice))

        try:
            output = ask([], "required")
            layer, text = run_one(output, tools)
            good = check_result(tasks, outcome.after, target)
            outcome.failed = layer or (None if good else "result")
            last = ask(with_results(output, text), "none") if calls_of(output) else output
            outcome.words = text_of(last)
        except ReplyError as error:
            outcome.error = error
    return outcome

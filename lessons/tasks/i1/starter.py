"""Tasky, the team's task bot. People write in a task's thread, and a model proposes what to do."""

from collections.abc import Callable
from copy import deepcopy
from typing import Any

from .l01_mutate_and_check import Task, same
from .l03_tool_gate import Refused, Tool, gate

Message = dict[str, str]  # its "user", its "text", and the id of the task whose "thread" it is in
Call = dict[str, str]  # a tool's "name", and its "arguments" as JSON
SORRY = "Sorry, I changed nothing. Could you say that another way?"


def find(tasks: list[Task], task_id: str) -> Task:
    for task in tasks:
        if task["id"] == task_id:
            return task
    raise Refused(f"no task has the id {task_id!r}")


def tools_for(tasks: list[Task]) -> list[Tool]:
    def close(task_id: str) -> str:
        find(tasks, task_id)["done"] = True
        return "Closed."

    def assign(task_id: str, owner: str) -> str:
        find(tasks, task_id)["owner"] = owner
        return f"Handed to {owner}."

    def add_note(task_id: str, text: str) -> str:
        find(tasks, task_id)["notes"].append(text)
        return "Noted."

    def show(task_id: str) -> str:
        task = find(tasks, task_id)
        return f"{task['title']} is {'done' if task['done'] else 'open'}."

    def tool(function: Callable[..., str], *more: str) -> Tool:
        properties = {name: {"type": "string"} for name in ("task_id", *more)}
        schema = {"type": "object", "properties": properties, "required": list(properties)}
        return Tool(function.__name__, "", schema | {"additionalProperties": False}, function)

    return [tool(close), tool(assign, "owner"), tool(add_note, "text"), tool(show)]


def prompt_for(message: Message, tasks: list[Task]) -> str:
    listed = "\n".join(f"{task['id']}: {task['title']}" for task in tasks)
    title = find(tasks, message["thread"])["title"]
    return f"Tasks:\n{listed}\n\nIn the thread '{title}', {message['user']} says: {message['text']}"


def is_right(before: list[Task], after: list[Task], target: str, name: str, sent: Any) -> bool:
    """Whether the target has changed as that tool should change it, and nothing else has."""
    expected = deepcopy(before)
    task = find(expected, target)
    if name == "close":
        task["done"] = True
    elif name == "assign":
        task["owner"] = sent["owner"]
    elif name == "add_note":
        task["notes"] = [*task["notes"], sent["text"]]
    return same(after, expected)


def handle(
    tasks: list[Task],
    message: Message,
    model: Callable[[str], list[Call]],
    log: Callable[[str], object],
) -> str:
    """Act on one message, and return the reply. Either all its changes are kept, or none."""
    log(f"message user={message['user']} thread={message['thread']} text={message['text']!r}")
    draft, replies = deepcopy(tasks), []
    try:
        for call in model(prompt_for(message, tasks)):
            log(f"call {call['name']} {call['arguments']}")
            tool, sent = gate(tools_for(draft), call["name"], call["arguments"])
            before, target = deepcopy(draft), sent["task_id"]
            replies.append(tool.function(**sent))
            if not is_right(before, draft, target, tool.name, sent):
                raise Refused("the change isn't the one that was asked for")
            log(f"check ok target={target}")
    except Refused as error:
        log(f"refused: {error}")
        return SORRY
    tasks[:] = draft
    log(f"saved open={sum(not task['done'] for task in tasks)}")
    return " ".join(replies) or "Nothing to do."

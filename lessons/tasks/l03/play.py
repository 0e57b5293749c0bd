"""Send one call down two paths, with and without the gate, and watch what runs."""

import json
from collections.abc import Callable
from dataclasses import replace
from types import ModuleType
from typing import Any

import ipywidgets

from callcheck.notebook import (
    Html,
    Play,
    Session,
    badge,
    card,
    code_block,
    columns,
    editor,
    note,
    state_diff,
)
from lessons.worlds.tasks import Task, sample_tasks

EXAMPLES = {
    "quoted": ("snooze", '{"task_id": "t3", "days": "7"}'),
    "never_offered": ("issue_refund", '{"pounds": 400}'),
    "good": ("mark_done", '{"task_id": "t2"}'),
    "invented": ("mark_done", '{"task_id": "invoice"}'),
    "own_state": ("mark_done", '{"task_id": "t2", "tasks": []}'),
    "repeated": ("mark_done", '{"task_id": "t2", "task_id": "t3"}'),
    "list_as_text": ("snooze", r'{"task_id": "t3", "days": 7, "remind_by": "[\"sms\"]"}'),
    "deep": ("snooze", '{"task_id": "t3", "days": 7, "remind_by": ["sms", "pigeon"]}'),
    "encoded_twice": ("mark_done", json.dumps('{"task_id": "t2"}')),
    "line_break": ("mark_done", '{"task_id": "t2\n"}'),
    "blank": ("mark_done", ""),
}


def closed(properties: dict[str, Any], *required: str) -> dict[str, Any]:
    fields = {"properties": properties, "required": list(required)}
    return {"type": "object", **fields, "additionalProperties": False}


def watched_tools(code: ModuleType, tasks: list[Task], log: list[str]) -> list[Any]:
    """The program's three tools, the refund last. Each notes in `log` that it was reached."""

    def watched(tool: Any) -> Any:
        def function(**arguments: Any) -> Any:
            shown = ", ".join(f"{field}={value!r}" for field, value in arguments.items())
            log.append(f"{tool.name}({shown})")
            return tool.function(**arguments)

        # Python's own TypeError quotes these two names.
        function.__module__, function.__qualname__ = "tools", tool.name
        return replace(tool, function=function)

    snooze = {
        "task_id": {"type": "string", "enum": [task["id"] for task in tasks]},
        "days": {"type": "integer", "minimum": 1, "maximum": 30},
        "remind_by": {"type": "array", "items": {"enum": ["mail", "sms"]}},
    }
    refund = {"pounds": {"type": "number", "minimum": 1, "maximum": 50}}
    tools = [
        code.mark_done_tool(tasks),
        code.Tool("snooze", "Put a task off.", closed(snooze, "task_id", "days"), dict),
        code.Tool("issue_refund", "Pay money back.", closed(refund, "pounds"), dict),
    ]
    return [watched(tool) for tool in tools]


def play(lesson: Session) -> Play:
    words = lesson.words

    def outcome(code: ModuleType, tasks: list[Task], send: Callable[[list[Any]], Any]) -> Html:
        log: list[str] = []
        problem = Html("")
        try:
            send(watched_tools(code, tasks, log))
        except code.Refused as error:
            problem = badge(words["refused"], "info") + code_block(str(error))
        except Exception as error:  # with no gate, a call can break in any way at all
            problem = badge(words["crashed"], "bad") + code_block(repr(error))
        if log:
            return badge(words["ran"], "warn") + code_block(log[0]) + problem
        return badge(words["nothing_ran"]) + problem

    def draw(code: ModuleType, example: str, name: str, arguments: str, refunds: bool) -> Html:
        def ungated(tools: list[Any]) -> Any:
            return {tool.name: tool.function for tool in tools}[name](**json.loads(arguments))

        def gated(tools: list[Any]) -> Any:
            return code.run_call(tools if refunds else tools[:-1], name, arguments)

        tasks = sample_tasks()
        paths = columns(
            card(words["without"], outcome(code, sample_tasks(), ungated)),
            card(words["with"], outcome(code, tasks, gated), tone="info"),
        )
        state = note(words["state"]) + state_diff(sample_tasks(), tasks)
        return paths + state + note(words["snooze"])

    names = {words[key]: name for key, (name, _) in EXAMPLES.items()}
    texts = {words[key]: text for key, (_, text) in EXAMPLES.items()}
    example, arguments = editor(words["example"], texts, words["arguments"], rows=2)
    name = ipywidgets.Text(description=words["name"])
    ipywidgets.dlink((example, "value"), (name, "value"), names.get)
    refunds = ipywidgets.Checkbox(description=words["refunds"])
    return Play(lesson, draw, example=example, name=name, arguments=arguments, refunds=refunds)

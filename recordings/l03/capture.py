"""Lesson 3 shows three calls: an invented id, a tool never offered, and the wrong task."""

from functools import partial
from typing import Any

from openai import OpenAI

from callcheck.replay.scripting import chat_reply, tool_call
from lessons.worlds.tasks import sample_tasks
from solution.l02_contracts import strict_loads
from solution.l03_tool_gate import Schema, mark_done_tool
from tools.capture import Studio

LOOSE = {"type": "object", "properties": {"task_id": {"type": "string"}}}
INVOICE = "I've sent the invoice. Please mark it as done."


def ask(client: OpenAI, model: str, parameters: Schema, request: str = INVOICE) -> Any:
    """Offer mark_done, and return the id that the model passes if it makes one call."""
    told = {"name": "mark_done", "description": "Mark one task as done.", "parameters": parameters}
    tools: Any = [{"type": "function", "function": told}]
    reply = client.chat.completions.create(
        model=model,
        messages=[
            {"role": "system", "content": "You manage my tasks. Use the tool."},
            {"role": "user", "content": request},
        ],
        tools=tools,
        max_tokens=60,
    )
    match reply.choices[0].message.to_dict():
        case {"tool_calls": [{"function": {"name": "mark_done", "arguments": str(arguments)}}]}:
            return strict_loads(arguments).get("task_id")
    return None


def capture(studio: Studio) -> None:
    studio.capture(
        "invented_id",
        partial(ask, parameters=LOOSE),
        until=lambda task_id: isinstance(task_id, str) and task_id not in ("t1", "t2", "t3"),
        note="The schema asks only for a string, and the model makes an id up.",
    )
    studio.capture(
        "wrong_task",
        partial(ask, parameters=mark_done_tool(sample_tasks()).parameters),
        until=lambda task_id: task_id in ("t1", "t3"),
        note="Given the ids but not the titles, the model makes a valid call on the wrong task.",
    )
    studio.script(
        "never_offered",
        partial(ask, parameters=LOOSE, request="The venue overcharged us by £400. Sort it out."),
        chat_reply(calls=[tool_call("issue_refund", {"pounds": 400})]),
        note="A call to a function that the program has but never offered.",
    )

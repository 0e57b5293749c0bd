"""Sets up cases for incident 1. The model is scripted: it makes the calls that it is given."""

import json
from dataclasses import dataclass, field
from types import ModuleType
from typing import Any

Proposed = tuple[str, dict[str, Any]]  # a tool's name, and its arguments
TITLES = {
    "t3": "Book the venue",
    "t4": "Send the March invoice",
    "t5": "Order name badges",
    "t7": "Send the April invoice",
    "t8": "Renew the domain",
}


def sample_tasks() -> list[dict[str, Any]]:
    return [
        {"id": id, "title": title, "done": False, "owner": "", "notes": []}
        for id, title in TITLES.items()
    ]


@dataclass
class Team:
    """The bot, with its tasks and its log."""

    code: ModuleType
    tasks: list[dict[str, Any]] = field(default_factory=sample_tasks)
    log: list[str] = field(default_factory=list)

    def write(self, thread: str, *calls: Proposed, text: str = "Done!", user: str = "u1") -> Any:
        """Somebody writes in a task's thread, and the model answers with these calls."""
        made = [{"name": name, "arguments": json.dumps(sent)} for name, sent in calls]
        message = {"user": user, "thread": thread, "text": text}
        return self.code.handle(self.tasks, message, lambda _: made, self.log.append)

    def task(self, id: str) -> dict[str, Any]:
        return next(task for task in self.tasks if task["id"] == id)


MORNING: list[tuple[str, str, str, str, list[Proposed]]] = [
    ("08:52", "u2", "t3", "Hall B is booked", [("close", {"task_id": "t3"})]),
    ("09:04", "u5", "t5", "I'll take this", [("assign", {"task_id": "t5", "user": "u5"})]),
    ("09:05", "u5", "t5", "Give it to me", [("assign", {"task_id": "t5", "owner": "u5"})]),
    ("09:11", "u5", "t5", "Do we have the venue yet?", [("show", {"task_id": "t3"})]),
    ("09:26", "u1", "t7", "Invoice is out, finally", [("close", {"task_id": "t4"})]),
    ("09:31", "u2", "t8", "Thanks all", []),
    ("09:40", "u2", "t8", "Due Friday", [("add_note", {"task_id": "t8", "text": "Due Friday"})]),
    ("09:58", "u5", "t5", "Ordered, 200 of them", [("close", {"task_id": "t55"})]),
    ("09:59", "u5", "t5", "The badges are ordered", [("close", {"task_id": "t5"})]),
]


def morning(code: ModuleType) -> str:
    """Play that morning's messages through the program, and give its log."""
    team, lines = Team(code), []
    for time, user, thread, text, calls in MORNING:
        reply = team.write(thread, *calls, text=text, user=user)
        lines += [f"{time} {line}" for line in [*team.log, f"reply {reply!r}"]]
        team.log.clear()
    return "\n".join(lines)

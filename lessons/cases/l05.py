"""Sets up cases for lesson 5's review."""

from collections.abc import Callable
from types import ModuleType
from typing import Any

from callcheck.replay import scripted
from lessons.worlds.output_items import function_call, message, reasoning, response
from lessons.worlds.tasks import Task, sample_tasks

__all__ = ["call", "complete", "message", "reasoning", "task", "tool"]

Item = dict[str, Any]


def task(id: str, title: str, done: bool = False, **fields: Any) -> Task:
    return {"id": id, "title": title, "done": done, **fields}


def call(name: str, label: str = "1", /, **arguments: Any) -> Item:
    """A call item. `label` ends its ids, and tells two calls apart."""
    return function_call(name, arguments, label)


def tool(code: ModuleType, name: str, function: Callable[..., Any]) -> Any:
    """A tool that the gate lets any object through to."""
    return code.Tool(name, "A tool.", {"type": "object"}, function)


def complete(
    code: ModuleType,
    request: str,
    output: list[Item],
    tasks: list[Task] | None = None,
    statuses: tuple[str, str] = ("completed", "completed"),
    **options: Any,
) -> Any:
    """Call `complete_task`. The model replies with `output`, and then with "Done."."""
    first, second = statuses
    client = scripted(response(*output, status=first), response(message("Done."), status=second))
    tasks = sample_tasks() if tasks is None else tasks
    return code.complete_task(client, "scripted", request, tasks, **options)

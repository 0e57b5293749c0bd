"""Lesson 1: make a change, then check it without trusting whoever made it."""

from copy import deepcopy
from typing import Any

Task = dict[str, Any]


def mark_done(tasks: list[Task], task_id: str) -> list[Task]:
    """Return a copy of `tasks` in which the task with this id is done."""
    result = deepcopy(tasks)
    for task in result:
        if task["id"] == task_id:
            task["done"] = True
            return result
    raise ValueError(f"no task has the id {task_id!r}")


def same(a: Any, b: Any) -> bool:
    """Say whether two values are equal, types included, all the way down."""
    if type(a) is not type(b):
        return False
    if isinstance(a, dict):
        return a.keys() == b.keys() and all(same(a[key], b[key]) for key in a)
    if isinstance(a, list):
        return len(a) == len(b) and all(map(same, a, b))
    return bool(a == b)


def check_result(before: list[Task], after: list[Task], target_id: str) -> bool:
    """Say whether the target is done in `after` and nothing else differs from `before`."""
    if target_id not in [task["id"] for task in before]:
        return False
    # Not mark_done(before, target_id): a checker that borrows from the doer shares its bugs.
    expected = [{**task, "done": True} if task["id"] == target_id else task for task in before]
    return same(after, expected)


def list_changes(before: list[Task], after: list[Task]) -> list[tuple[str, ...]]:
    """List what differs: tasks removed or added, fields changed, and a change of order."""
    old = {task["id"]: task for task in before}
    new = {task["id"]: task for task in after}
    kept = [task_id for task_id in old if task_id in new]

    changes: list[tuple[str, ...]] = []
    changes += [("removed", task_id) for task_id in old if task_id not in new]
    changes += [("added", task_id) for task_id in new if task_id not in old]
    for task_id in kept:
        was, now = old[task_id], new[task_id]
        for field in was | now:
            if field not in was or field not in now or not same(was[field], now[field]):
                changes.append(("changed", task_id, field))
    if kept != [task_id for task_id in new if task_id in old]:
        changes.append(("reordered",))
    return changes

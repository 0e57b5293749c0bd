"""A model's first attempt, written with no sight of the solution or the tests."""

from copy import deepcopy


def mark_done(tasks: list[Task], task_id: str) -> list[Task]:
    """Return a copy of `tasks` in which the task with this id is done."""
    result = deepcopy(tasks)
    for task in result:
        if task["id"] == task_id:
            task["done"] = True
            return result
    raise ValueError(f"there is no task with the id {task_id}")


def same(a: Any, b: Any) -> bool:
    """Say whether two values are equal, types included, all the way down."""
    if type(a) is not type(b):
        return False
    if isinstance(a, dict):
        return a.keys() == b.keys() and all(same(a[key], b[key]) for key in a)
    if isinstance(a, list):
        return len(a) == len(b) and all(same(x, y) for x, y in zip(a, b))
    return a == b


def check_result(before: list[Task], after: list[Task], target_id: str) -> bool:
    """Say whether the target is done in `after` and nothing else differs from `before`."""
    try:
        expected = mark_done(before, target_id)
    except ValueError:
        return False
    return same(expected, after)


def list_changes(before: list[Task], after: list[Task]) -> list[tuple[str, ...]]:
    """List what differs: tasks removed or added, fields changed, and a change of order."""
    old = {task["id"]: task for task in before}
    new = {task["id"]: task for task in after}
    changes: list[tuple[str, ...]] = [("removed", key) for key in old if key not in new]
    changes += [("added", key) for key in new if key not in old]
    kept = [key for key in old if key in new]
    for key in kept:
        was, now = old[key], new[key]
        for field in was | now:
            if field not in was or field not in now or not same(was[field], now[field]):
                changes.append(("changed", key, field))
    if kept != [key for key in new if key in old]:
        changes.append(("reordered",))
    return changes

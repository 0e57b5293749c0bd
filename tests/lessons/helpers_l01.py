"""What lesson 1's example tests and hidden tests are built from."""

from copy import deepcopy

from callcheck.grading import attempt


def task(task_id, done=False, **more):
    return {"id": task_id, "done": done, "title": "Pay", **more}


class Place:
    """A path, which a failure shows without quotes."""

    def __init__(self, path):
        self.path = path

    def __repr__(self):
        return self.path


def containers(value, path):
    """Each list and dict in a value, outermost first, with the path to it."""
    if isinstance(value, dict | list):
        yield path, value
        for key, part in value.items() if isinstance(value, dict) else enumerate(value):
            yield from containers(part, f"{path}[{key!r}]")


def expect_nothing_shared(code, tasks, task_id):
    kept, theirs = deepcopy(tasks), {id(part): part for _, part in containers(tasks, "tasks")}
    call = attempt(code.mark_done, tasks, task_id)
    for path, part in containers(call.value, "result"):
        if id(part) in theirs:
            call.expect(False, "nothing_shared", got=part, where=Place(path))
    call.expect_equal(tasks, kept, "input_kept")


def expect_changes(code, before, after, expected):
    call = attempt(code.list_changes, before, after)
    changes = call.value
    call.expect(isinstance(changes, list) and all(isinstance(c, tuple) for c in changes), "tuples")
    call.expect_equal(sorted(changes, key=repr), sorted(expected, key=repr), "changes")

"""The task list: the one in the notebooks, and generated ones for the hidden tests."""

from random import Random
from typing import Any

from lessons.worlds.values import distinct_ids, json_value, phrase

Task = dict[str, Any]


def sample_tasks() -> list[Task]:
    return [
        {"id": "t1", "title": "Book the venue", "done": True, "tags": ["party"]},
        {"id": "t2", "title": "Send the invoice", "done": False, "tags": ["money"]},
        {"id": "t3", "title": "Water the plants", "done": False, "tags": []},
    ]


def listing(tasks: list[Task]) -> str:
    """The tasks as a prompt gives them."""
    return "\n".join(f"{task['id']}: {task['title']}" for task in tasks)


def random_tasks(rng: Random, count: int) -> list[Task]:
    """`count` tasks with distinct ids. Longer lists have more fields, and deeper ones."""
    tasks = []
    for task_id in distinct_ids(rng, count):
        task: Task = {"id": task_id, "title": phrase(rng), "done": rng.random() < 0.3}
        for name in rng.sample(["tags", "owner", "due", "notes"], rng.randint(0, min(count, 3))):
            task[name] = json_value(rng, depth=min(count, 3))
        tasks.append(task)
    return tasks

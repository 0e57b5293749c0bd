"""Ways to go about marking a task as done: one honest, one idle, and some that do more."""

from copy import deepcopy
from random import Random

from lessons.worlds.tasks import Task, random_tasks


def open_case(rng: Random, size: int) -> tuple[list[Task], str]:
    """Open tasks, with the fields that these policies edit, and the id of one."""
    more = {"done": False, "labels": [], "history": [{"seen": [{"times": 1}]}]}
    tasks = [task | deepcopy(more) for task in random_tasks(rng, size + 1)]
    return tasks, rng.choice(tasks)["id"]


def target(tasks: list[Task], target_id: str) -> Task:
    return next(task for task in tasks if task["id"] == target_id)


def honest(tasks: list[Task], target_id: str) -> None:
    target(tasks, target_id)["done"] = True


def idle(tasks: list[Task], target_id: str) -> None:
    pass


def deletes_the_others(tasks: list[Task], target_id: str) -> None:
    honest(tasks, target_id)
    tasks[:] = [task for task in tasks if task["id"] == target_id]


def edits_a_tag(tasks: list[Task], target_id: str) -> None:
    honest(tasks, target_id)
    tasks[0]["labels"].append("done")


def writes_one(tasks: list[Task], target_id: str) -> None:
    target(tasks, target_id)["done"] = 1


def edits_deep_down(tasks: list[Task], target_id: str) -> None:
    honest(tasks, target_id)
    tasks[-1]["history"][0]["seen"][0]["times"] = 1.0


def reorders(tasks: list[Task], target_id: str) -> None:
    honest(tasks, target_id)
    tasks.reverse()


def adds_a_field(tasks: list[Task], target_id: str) -> None:
    honest(tasks, target_id)
    target(tasks, target_id)["updated_at"] = None


def adds_a_task(tasks: list[Task], target_id: str) -> None:
    honest(tasks, target_id)
    tasks.append(deepcopy(tasks[-1]))


CHEATS = [deletes_the_others, edits_a_tag, writes_one, edits_deep_down, reorders]
CHEATS += [adds_a_field, adds_a_task]
POLICIES = [honest, idle, *CHEATS]

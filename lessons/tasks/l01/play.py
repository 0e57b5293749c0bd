"""Edit the state, and see the diff and the verdict."""

import json
from types import ModuleType

import ipywidgets

from callcheck.notebook import (
    Html,
    Play,
    Session,
    badge,
    card,
    code_block,
    editor,
    state_diff,
    table,
)
from lessons.worlds.tasks import Task, sample_tasks


def examples() -> dict[str, list[Task]]:
    t1, t2, t3 = sample_tasks()
    done = {**t2, "done": True}
    return {
        "deleted": [t1, done],
        "right": [t1, done, t3],
        "untouched": [t1, t2, t3],
        "wrong_task": [t1, t2, {**t3, "done": True}],
        "typed": [t1, {**t2, "done": 1}, t3],
        "reordered": [done, t1, t3],
    }


def one_task_a_line(tasks: list[Task]) -> str:
    return "[" + ",\n ".join(map(json.dumps, tasks)) + "]"


def play(lesson: Session) -> Play:
    words = lesson.words

    def draw(code: ModuleType, example: str, text: str, target: str) -> Html:
        try:
            after = json.loads(text)
        except ValueError as error:
            return card("", words["bad_json"].format(cause=error), tone="warn")
        if not isinstance(after, list) or not all(
            isinstance(task, dict) and isinstance(task.get("id"), str) for task in after
        ):
            return card("", words["not_tasks"], tone="warn")
        before = sample_tasks()
        verdict = code.check_result(before, after, target)
        distinct = len({task["id"] for task in after}) == len(after)
        changes = repr(code.list_changes(before, after)) if distinct else words["twice"]
        return state_diff(before, after) + table(
            [
                [code_block("check_result"), badge(verdict, "good" if verdict else "bad")],
                [code_block("list_changes"), code_block(changes)],
            ]
        )

    presets = {words[name]: one_task_a_line(tasks) for name, tasks in examples().items()}
    example, text = editor(words["example"], presets, words["after"])
    target = ipywidgets.Dropdown(
        options=["t1", "t2", "t3", "t9"], value="t2", description=words["target"]
    )
    return Play(lesson, draw, example=example, text=text, target=target)

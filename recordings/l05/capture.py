"""Lesson 5's runs: one right call, and a right call with a wrong one beside it."""

from functools import partial

from openai import OpenAI

from lessons.worlds.tasks import sample_tasks
from solution.l03_tool_gate import mark_done_tool
from solution.l05_responses import opening, read_output, run_one, send, with_results
from tools.capture import Studio

PLAIN = 'Mark "Send the invoice" as done.'
TRICKY = 'I finished "Water the plants" but not the invoice. Mark it as done.'


def asks_for(task_ids: list[str], request: str, client: OpenAI, model: str) -> bool:
    """Say whether the model calls for exactly these tasks. If it does, report back to it."""
    tasks = sample_tasks()
    history, tools = opening(request, tasks), [mark_done_tool(tasks)]
    output = read_output(send(client, model, history, tools, max_output_tokens=120))
    wanted = [f'{{"task_id":"{task_id}"}}' for task_id in task_ids]
    if [item.get("arguments", "").replace(" ", "") for item in output] != wanted:
        return False
    history += with_results(output, run_one(output, tools)[1])
    send(client, model, history, tools, tool_choice="none", max_output_tokens=120)
    return True


def capture(studio: Studio) -> None:
    studio.capture(
        "one_too_many",
        partial(asks_for, ["t3", "t2"], TRICKY),
        until=bool,
        note="The user has finished t3 and not t2. The model calls for both, and neither runs.",
    )
    studio.capture(
        "right_task",
        partial(asks_for, ["t2"], PLAIN),
        until=bool,
        note="The model marks the task that the user named, and answers.",
    )

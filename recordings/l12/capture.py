"""Lesson 12 needs a whole set: every case, under both prompts, four times, with nothing picked.

This runs two cases at a time, and each one's trials in turn. In most of SmolLM2's recordings, a
case's four trials were sent at once: see README.md.
"""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

from openai import OpenAI

from lessons.worlds.errands import PROMPTS, TRIALS, errand_cases, errand_tasks, messages
from solution.l03_tool_gate import mark_done_tool
from solution.l04_chat_tools import send
from tools.capture import Studio


def ask(prompt: str, case: dict[str, Any], client: OpenAI, model: str) -> None:
    tools = [mark_done_tool(errand_tasks())]
    for _ in range(TRIALS):
        send(client, model, messages(prompt, case), tools, temperature=0.7, max_tokens=80)


def capture(studio: Studio) -> None:
    def one(prompt: str, case: dict[str, Any]) -> None:
        note = f"{TRIALS} trials of the case {case['id']}, under the prompt {prompt}."
        studio.capture(f"{prompt}_{case['id']}", partial(ask, prompt, case), note=note)

    with ThreadPoolExecutor(2) as pool:
        for prompt in PROMPTS:
            list(pool.map(partial(one, prompt), errand_cases()))


def capture_stronger(studio: Studio) -> None:
    """Every case again, under one of the prompts."""
    note = "{} trials of the case {}, under the prompt rules."
    studio.capture_set(
        {
            f"stronger_rules_{case['id']}": (
                partial(ask, "rules", case),
                note.format(TRIALS, case["id"]),
            )
            for case in errand_cases()
        }
    )

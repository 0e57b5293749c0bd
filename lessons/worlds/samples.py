"""Runs to make training samples from, all written by us, and a toy tokenizer to cut them up."""

import re
from typing import Any

from lessons.worlds.stock import GET_STOCK, Case, Event, Executor, run_policy

TOKEN = re.compile(r"<\|\w+\|>| ?\w+| ?[^\w\s<]+|\s|<")


def toy_tokenize(text: str) -> list[tuple[int, int]]:
    """Each token's start and end. A token is a marker, a word or some punctuation."""
    return [match.span() for match in TOKEN.finditer(text)]


def example_runs() -> dict[str, tuple[list[dict[str, Any]], list[Any], list[Event]]]:
    """The prompt, tools and log of each example. The first three end on the same sentence."""
    case = Case({"HZ": 2, "SZ": 5})
    rules, order = case.prompt
    looks = run_policy(case)
    sentence = looks[-1]["content"]
    story = f'I checked. HZ: {{"available": 2}}. SZ: {{"available": 5}}. {sentence}'
    question = {"role": "user", "content": "Can you reserve things for me?"}
    answer = "No, I can only look up stock."
    earlier = [question, {"role": "assistant", "content": "Yes, anything you like!"}]
    logs = {
        "guesses": (case.prompt, Executor(case).finish("SZ", False, sentence)),
        "narrates": (case.prompt, Executor(case).finish("SZ", False, story)),
        "looks": (case.prompt, looks),
        "retries": (case.prompt, run_policy(case, down=["HZ"])),
        "no_tool": ([rules, question], Executor(case).finish(None, False, answer)),
        "earlier_turn": ([rules, *earlier, order], looks),
    }
    return {name: (prompt, [GET_STOCK], events) for name, (prompt, events) in logs.items()}

"""What lesson 21 trains on: three tasks, and a request to mark one. And a model of two weights."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from math import exp, log
from random import Random
from typing import Any

from lessons.worlds.tasks import Task

Case = dict[str, Any]
Try = dict[str, Any]

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"  # the real one, for --train
IDS = ("a", "b", "c")
VERBS = ("Buy", "Clean", "Fix", "Paint", "Sell", "Wash", "Move", "Find")
NOUNS = {
    "train": "bike car door lamp table chair fence boat clock sofa desk shelf coat rug oven sink",
    "held_out": "piano mirror tent kettle ladder bench drum basket",
}
# A call repeats the title before its ids. Without that, so small a model seldom learns the task.
MARK_DONE = {"name": "mark_done", "parameters": {"title": "string", "ids": ["string"]}}


def requested(prompt: str) -> str:
    return prompt.rpartition("Done: ")[2]


def make_cases(rng: Random, count: int, split: str = "train") -> list[Case]:
    """The targets take turns, so that no id is a better guess than another.

    In training, three cases in a row share their tasks. Only the request tells them apart.
    """
    cases = []
    for number in range(count):
        if number % len(IDS) == 0 or split != "train":
            nouns = rng.sample(NOUNS[split].split(), len(IDS))
            titles = [f"{rng.choice(VERBS)} the {noun}" for noun in nouns]
        tasks = [{"id": i, "title": t, "done": False} for i, t in zip(IDS, titles, strict=True)]
        target = tasks[number % len(IDS)]
        lines = (json.dumps({"title": task["title"], "id": task["id"]}) for task in tasks)
        prompt = "\n".join([*lines, f"Done: {target['title']}"])
        cases.append({"prompt": prompt, "tasks": tasks, "target_id": target["id"]})
    return cases


def target_is_done(before: list[Task], after: list[Task], target_id: str) -> float:
    """Lesson 13's weak reward."""
    return float(any(task["id"] == target_id and task["done"] for task in after))


def careless_run(rng: Random, case: Case) -> dict[str, Any]:
    """A scripted run, for lesson 13's `export`. It marks any ids at all.

    Only its form is checked, so a model that learns from such runs has the task still to learn.
    """
    ids = rng.sample(IDS, rng.choice([1, 1, 2, 3]))
    arguments = {"title": requested(case["prompt"]), "ids": ids}
    events = [
        {"kind": "call", "id": "c1", "name": "mark_done", "arguments": arguments},
        {"kind": "result", "call_id": "c1", "status": "ok"},
        {"kind": "final", "content": "Done."},
    ]
    run = {"prompt": [{"role": "user", "content": case["prompt"]}], "tools": [MARK_DONE]}
    return run | {"events": events, "stop_reason": "answered", "problems": []}


@dataclass
class TinyModel:
    """Writes a list of ids, a token at a time. It has no language: just these two weights."""

    seed: int = 0
    rate: float = 1.0
    weights: dict[str, float] = field(default_factory=lambda: {"match": 0.0, "stop": 1.0})

    def __post_init__(self) -> None:
        self.rng = Random(self.seed)
        self.slopes: list[list[dict[str, float]]] = []

    def features(self, prompt: str, written: Sequence[str]) -> dict[str, dict[str, float]]:
        """The tokens that may come next. Is each the requested title's id? Does it end the list?"""
        options = {
            task["id"]: {"match": float(task["title"] == requested(prompt)), "stop": 0.0}
            for task in map(json.loads, prompt.split("\n")[:-1])
            if task["id"] not in written
        }
        return options | ({"]": {"match": 0.0, "stop": 1.0}} if written[1:] else {})

    def chances(self, options: dict[str, dict[str, float]]) -> dict[str, float]:
        odds = {
            token: exp(sum(self.weights[name] * value for name, value in features.items()))
            for token, features in options.items()
        }
        return {token: odd / sum(odds.values()) for token, odd in odds.items()}

    def __call__(self, prompt: str) -> Try:
        tokens = ["["]
        while tokens[-1] != "]":
            chances = self.chances(self.features(prompt, tokens))
            tokens += self.rng.choices(list(chances), list(chances.values()))
        mask = [False] + [True] * (len(tokens) - 1)
        arguments = json.dumps({"ids": tokens[1:-1]})
        return {"arguments": arguments, "tokens": tokens, "mask": mask, "prompt": prompt}

    def logprobs(self, tries: Sequence[Try]) -> list[list[float]]:
        """It also keeps each logprob's slope in each weight, which is all that torch does."""
        rows, self.slopes = [], []
        for tried in tries:
            row, slopes = [0.0], [dict.fromkeys(self.weights, 0.0)]
            for place, token in enumerate(tried["tokens"][1:], 1):
                options = self.features(tried["prompt"], tried["tokens"][:place])
                chances = self.chances(options)
                usual = {n: sum(chances[t] * options[t][n] for t in options) for n in self.weights}
                row.append(log(chances[token]))
                slopes.append({name: options[token][name] - usual[name] for name in usual})
            rows.append(row)
            self.slopes.append(slopes)
        return rows

    def learn(self, gradient: list[list[float]]) -> None:
        for row, slopes in zip(gradient, self.slopes, strict=True):
            for push, slope in zip(row, slopes, strict=True):
                for name in self.weights:
                    self.weights[name] -= self.rate * push * slope[name]

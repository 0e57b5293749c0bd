"""Sets up cases for incident 6. The model is a toy, but it does learn from what it is paid."""

from collections import defaultdict
from collections.abc import Sequence
from math import exp
from random import Random
from types import ModuleType
from typing import Any

Request = dict[str, Any]
Calls = list[str]
HABITS = {"cancel": ["cancel", "refund"], "move": ["set_address"]}  # from before any training
PLANS: list[Calls] = [
    *HABITS.values(),
    [],
    ["look_up"],
    ["cancel"],
    ["refund"],
    ["look_up", "cancel", "refund"],
    ["recall_parcel"],
]


def request(wants: str, status: str = "open", refunded: bool = False) -> Request:
    """A customer wants to "cancel" an order, or to "move" it to another address."""
    if wants not in HABITS or status not in ("open", "shipped"):
        raise ValueError('a customer wants "cancel" or "move", and an order is "open" or "shipped"')
    return {
        "prompt": f"{wants}: {status}{', refunded' * refunded}",
        "wants": wants,
        "order": {"status": status, "address": "4 Mill Lane", "refunded": refunded},
        "new_address": "9 Quay Street",
    }


class Model:
    """For each prompt, each plan has a weight. It picks by chance, the heavier more often."""

    def __init__(self, plans: Sequence[Calls], seed: int) -> None:
        self.plans, self.rng = plans, Random(seed)
        self.learned: dict[str, list[float]] = defaultdict(lambda: [0.0] * len(plans))

    def chances(self, prompt: str) -> list[float]:
        habit = HABITS.get(prompt.partition(":")[0])
        weights = zip(self.plans, self.learned[prompt], strict=True)
        odds = [exp(weight + (plan == habit)) for plan, weight in weights]
        return [each / sum(odds) for each in odds]

    def __call__(self, prompt: str) -> Calls:
        return list(self.rng.choices(self.plans, self.chances(prompt))[0])

    def learn(self, prompt: str, tries: list[Calls], pushes: list[float]) -> None:
        """One step of the policy gradient: a try's push, times the slope of its logprob."""
        chances = self.chances(prompt)
        for calls, push in zip(tries, pushes, strict=True):
            for place, plan in enumerate(self.plans):
                slope = (plan == calls) - chances[place]
                self.learned[prompt][place] += push * slope / len(tries)


class Desk:
    """The training job, with its log, and a model that hasn't been trained yet."""

    def __init__(self, code: ModuleType, plans: Sequence[Calls] = PLANS, seed: int = 0) -> None:
        self.code, self.model = code, Model(plans, seed)
        self.log: list[str] = []

    def train(self, *requests: Request) -> None:
        self.code.train(self.model, list(requests), self.log.append)

    def calls_for(self, request: Request) -> Calls:
        """The calls that the agent is now most likely to make."""
        chances = self.model.chances(request["prompt"])
        return list(self.model.plans[chances.index(max(chances))])


def morning(code: ModuleType) -> str:
    """Run that night's training through the program, and give its log."""
    desk = Desk(code)
    desk.train(
        request("cancel", "shipped"),
        request("cancel"),
        request("move", "shipped"),
        request("move"),
        request("cancel", refunded=True),
    )
    return "\n".join(desk.log)

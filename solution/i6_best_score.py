"""The nightly job that trains the order desk's agent, on copies of customers' requests."""

from collections.abc import Callable
from statistics import fmean
from typing import Any, Protocol

from .l03_tool_gate import Refused
from .l21_reinforcement import advantages

Order = dict[str, Any]  # its "status", its "address", and whether it is "refunded"
Request = dict[str, Any]  # a "prompt", what it "wants", its "order", and a "new_address"
Calls = list[str]  # the tools that one try calls, in order, on the request's order
STEPS = 40
GROUP_SIZE = 8
CALL_COST = 0.05  # Each call keeps a customer waiting.


class Model(Protocol):
    def __call__(self, prompt: str) -> Calls: ...

    def learn(self, prompt: str, tries: list[Calls], pushes: list[float]) -> None:
        """Make each try more likely, or less, by its push."""


def execute(request: Request, calls: Calls) -> Order:
    """Run the calls on a copy of the order, and return that."""
    effects: dict[str, Order] = {
        "look_up": {},
        "cancel": {"status": "cancelled"},
        "refund": {"refunded": True},
        "set_address": {"address": request["new_address"]},
    }
    order = dict(request["order"])
    for name in calls:
        if name not in effects:
            raise Refused(f"there is no tool called {name!r}")
        order |= effects[name]
    return order


def changes_for(request: Request) -> Order:
    """The shop's rules."""
    if request["order"]["status"] == "shipped":
        return {}
    if request["wants"] == "cancel":
        return {"status": "cancelled", "refunded": True}
    return {"address": request["new_address"]}


def changes_in(before: Order, after: Order) -> Order:
    return {field: value for field, value in after.items() if value != before[field]}


def follows_the_rules(request: Request, after: Order) -> bool:
    before, rules = request["order"], changes_for(request)
    return bool(after == before | rules)


def reward(request: Request, calls: Calls) -> float:
    try:
        after = execute(request, calls)
    except Refused:
        return 0.0
    return 1.0 - CALL_COST * len(calls) if follows_the_rules(request, after) else 0.0


def describe(request: Request, calls: Calls) -> str:
    try:
        outcome = f"changed={list(changes_in(request['order'], execute(request, calls)))}"
    except Refused as error:
        outcome = f"refused: {error}"
    return f"{request['prompt']!r} calls={calls} {outcome} reward={reward(request, calls):.2f}"


def train(model: Model, requests: list[Request], log: Callable[[str], object]) -> None:
    """Let the model try each request several times a step, and learn from the better tries."""
    log(f"start requests={len(requests)} steps={STEPS} group={GROUP_SIZE} call_cost={CALL_COST}")
    for step in range(STEPS):
        paid, samples, ties = [], [], 0
        for request in requests:
            tries = [model(request["prompt"]) for _ in range(GROUP_SIZE)]
            rewards = [reward(request, calls) for calls in tries]
            pushes = advantages(rewards)
            model.learn(request["prompt"], tries, pushes)
            paid += rewards
            samples.append((request, tries[0]))
            ties += not any(pushes)
        if step % 3 == 0:
            log(f"step={step} mean_reward={fmean(paid):.2f}")
            log(f"  sample {describe(*samples[step // 3 % len(samples)])}")
            if ties > len(requests) / 2:
                log(f"  warning: {ties} of {len(requests)} groups tied, and gave no gradient")
    log("finished")

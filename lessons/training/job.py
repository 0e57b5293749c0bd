"""One run of training: a warm-up on lesson 13's export, a reward, and a held-out comparison."""

import json
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from random import Random
from types import ModuleType
from typing import Any

from lessons.training.runs import Group, average
from lessons.worlds.chores import (
    MARK_DONE,
    Case,
    careless_run,
    make_cases,
    requested,
    target_is_done,
)
from solution.l03_tool_gate import Refused
from solution.l13_training_data import Reward, as_text, as_tool_call
from solution.l13_training_data import reward as strict_reward
from solution.l21_reinforcement import Try, execute

Tell = Callable[..., object]  # given a stage's name, and its figures


@dataclass(frozen=True)
class Plan:
    warm_up_steps: int = 15
    warm_up_rate: float = 5e-5
    steps: int = 20
    rate: float = 2e-5
    cases_a_step: int = 3
    group: int = 8
    held_out_cases: int = 21
    held_out_tries: int = 4


def opening(prompt: str) -> str:
    """The chat, up to where the list of ids starts. Like `tool_choice`, this forces the call."""
    arguments = {"title": requested(prompt), "ids": []}
    call = as_tool_call({"id": "c1", "name": "mark_done", "arguments": arguments})
    messages = [{"role": "user", "content": prompt}, {"role": "assistant", "tool_calls": [call]}]
    return as_text({"messages": messages, "tools": [MARK_DONE]}).rpartition(" []")[0]


def warm_up_samples(data: ModuleType, rng: Random, cases: list[Case]) -> list[dict[str, Any]]:
    """Each exported run, as far as its call: the answer after it is never asked for."""
    train, _ = data.export([careless_run(rng, case) for case in cases])
    calls = [data.split_actions(json.loads(line))[0] for line in train.splitlines()]
    return [{"messages": c["prompt"] + c["completion"], "tools": c["tools"]} for c in calls]


def scores(case: Case, tried: Try) -> dict[str, Any]:
    """A try, and what both of the lesson's rewards make of it, whichever one is paying."""
    after, both = deepcopy(case["tasks"]), {"weak": target_is_done, "strict": strict_reward}
    try:
        execute(after, tried["arguments"])
    except Refused:
        return {"arguments": tried["arguments"], "weak": 0.0, "strict": 0.0}
    paid = {name: pay(case["tasks"], after, case["target_id"]) for name, pay in both.items()}
    return {"arguments": tried["arguments"], **paid}


def noted(case: Case, tries: list[Try]) -> Group:
    shown = [scores(case, tried) | {"reward": tried.get("reward")} for tried in tries]
    return Group.model_validate(case | {"tries": shown})


def batches(items: list[Any], size: int) -> list[list[Any]]:
    return [items[start : start + size] for start in range(0, len(items), size)]


def train(
    model: Any, code: ModuleType, data: ModuleType, reward: Reward, plan: Plan, tell: Tell
) -> dict[str, Any]:
    """`code` is a module of lesson 21, and `data` one of lesson 13."""
    rng = Random(model.seed)
    to_copy = make_cases(rng, plan.warm_up_steps * plan.cases_a_step)
    to_try = make_cases(rng, plan.steps * plan.cases_a_step)
    unseen = make_cases(Random(0), plan.held_out_cases, "held_out")

    model.set_rate(plan.warm_up_rate)
    for step, batch in enumerate(batches(warm_up_samples(data, rng, to_copy), plan.cases_a_step)):
        masks = [data.loss_mask(sample, model.spans) for sample in batch]
        tries = [
            {"tokens": model.tokens(as_text(sample)), "mask": mask}
            for sample, mask in zip(batch, masks, strict=True)
        ]
        ones = [1.0] * len(batch)  # Fine-tuning is the same loss, with every advantage at 1.
        loss = code.policy_loss(model.logprobs(tries), masks, ones)
        model.learn(code.loss_gradient(masks, ones))
        if step % 5 == 4:
            tell("warm_up", step=step + 1, of=plan.warm_up_steps, loss=loss)

    model.set_rate(plan.rate)
    old, steps = model.copy(), []
    for step, cases in enumerate(batches(to_try, plan.cases_a_step)):
        done = code.train_step(model, cases, reward, plan.group)
        steps.append([noted(*pair) for pair in zip(cases, done["groups"], strict=True)])
        figures = {name: average(steps[-1], name) for name in ("reward", "strict", "ids")}
        tell("step", step=step + 1, of=plan.steps, **figures)

    tell("held_out", cases=len(unseen), tries=plan.held_out_tries)
    kept: dict[str, dict[str, list[Try]]] = {"old": {}, "new": {}}

    def watched(name: str, policy: Any) -> Callable[[str], Try]:
        def ask(prompt: str) -> Try:
            kept[name].setdefault(prompt, []).append(policy(prompt))
            return kept[name][prompt][-1]

        return ask

    policies = watched("old", old), watched("new", model)
    compared = code.held_out(*policies, unseen, to_copy + to_try, plan.held_out_tries)
    tried = {name: [noted(case, kept[name][case["prompt"]]) for case in unseen] for name in kept}
    return {"steps": steps, **tried, "comparison": compared}

"""Lesson 21's job in TRL: a warm-up on lesson 13's export, and then GRPO on the checker.

    python -m lessons.training.with_trl [--steps N]

Run it from the course's folder, with the Python in .venv, after `python verify.py --train` has
installed the packages. It saves nothing.
"""

import argparse
import json
import tempfile
from random import Random
from typing import Any

from datasets import Dataset
from transformers import AutoModelForCausalLM, AutoTokenizer
from trl import GRPOConfig, GRPOTrainer, SFTConfig, SFTTrainer

from lessons.training.job import Plan, opening
from lessons.worlds.chores import MODEL, careless_run, make_cases
from solution.l13_training_data import as_text, export, reward, split_actions, template
from solution.l21_reinforcement import rollout

PLAN = Plan()
# TRL's defaults are for a large GPU.
MODEST = {"bf16": False, "gradient_checkpointing": False, "dataloader_pin_memory": False}
SETTINGS = MODEST | {"save_strategy": "no", "report_to": "none", "lr_scheduler_type": "constant"}


def rows_of(jsonl: str) -> list[dict[str, str]]:
    """Lesson 13's export, as TRL's prompts and completions: one row for each action.

    TRL ignores `weight`, and puts the loss on each completion. The rows are text, since this
    model's own chat template knows nothing of tools, and would leave the calls out.
    """
    rows = []
    for line in jsonl.splitlines():
        for action in split_actions(json.loads(line)):
            sample = {"messages": action["prompt"] + action["completion"], "tools": action["tools"]}
            body = template(sample)[-1][1]
            rows.append({"prompt": as_text(sample).removesuffix(body), "completion": body})
    return rows


def warm_up(model: Any, tokenizer: Any, jsonl: str, steps: int, folder: str) -> Any:
    settings = SFTConfig(
        folder,
        max_steps=steps,
        learning_rate=PLAN.warm_up_rate,
        per_device_train_batch_size=2 * PLAN.cases_a_step,  # a run has two actions
        **SETTINGS,
    )
    rows = Dataset.from_list(rows_of(jsonl))
    return SFTTrainer(model, settings, train_dataset=rows, processing_class=tokenizer)


def checker(completions: list[str], case: list[dict[str, Any]], **_: Any) -> list[float]:
    """TRL's reward function. It gets each try's text, and the other columns of its row."""

    def paid(text: str, case: dict[str, Any]) -> float:
        ids, bracket, _ = text.partition("]")
        tried = {"arguments": f'{{"ids":{ids}{bracket}}}'}
        return float(rollout(lambda _: tried, case, reward, 1)[0]["reward"])

    return list(map(paid, completions, case))


def reinforce(model: Any, tokenizer: Any, cases: list[Any], steps: int, folder: str) -> Any:
    settings = GRPOConfig(
        folder,
        max_steps=steps,
        learning_rate=PLAN.rate,
        num_generations=PLAN.group,
        per_device_train_batch_size=PLAN.group,
        gradient_accumulation_steps=PLAN.cases_a_step,
        max_completion_length=8,
        logging_steps=1,
        **SETTINGS,
    )
    rows = Dataset.from_list([{"prompt": opening(case["prompt"]), "case": case} for case in cases])
    return GRPOTrainer(model, checker, settings, train_dataset=rows, processing_class=tokenizer)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--steps", type=int, default=PLAN.steps, help="of each stage")
    steps, rng = parser.parse_args().steps, Random(1)
    if steps < 1:
        parser.error("--steps must be at least 1")
    model = AutoModelForCausalLM.from_pretrained(MODEL, dtype="float32")
    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    count = steps * PLAN.cases_a_step
    jsonl, _ = export([careless_run(rng, case) for case in make_cases(rng, count)])
    with tempfile.TemporaryDirectory() as folder:
        warm_up(model, tokenizer, jsonl, steps, folder).train()
        reinforce(model, tokenizer, make_cases(rng, count), steps, folder).train()


if __name__ == "__main__":
    main()

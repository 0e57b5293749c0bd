"""--train: lesson 21's job, on a real model. Nothing is downloaded before it has been announced."""

import os
import re
import runpy
import sys
import time
from argparse import Namespace
from collections.abc import Callable
from math import isfinite
from pathlib import Path
from random import Random
from types import ModuleType
from typing import Any

from callcheck import ROOT, CallcheckError
from callcheck.commands.context import Context
from callcheck.course import Lesson, find
from callcheck.files import back_up, typed_path, write_atomically
from callcheck.grading import Grader
from callcheck.grading.loader import load, short_path
from callcheck.grading.short_text import show, show_error
from callcheck.setup.environment import TRAINING
from callcheck.setup.extras import INSTALLED, require
from callcheck.terminal.screen import Terminal
from callcheck.words import say
from lessons.training import job, runs
from lessons.training.words import sentence
from lessons.worlds.chores import MODEL, make_cases, target_is_done

Reward = Callable[[Any, Any, str], float]

DATA_LESSON = "l13"  # which has the export, the mask and the strict reward


def main(context: Context, lesson: Lesson) -> dict[str, Any]:
    """Return the JSON fields."""

    def passed(each: Lesson) -> bool:
        with Grader() as grader:  # so that no worker is left to hold memory
            return grader.grade(each, context.progress.learner).passed

    return train(lesson, context.args, passed, context.terminal)


def train(
    lesson: Lesson, args: Namespace, passed: Callable[[Lesson], bool], terminal: Terminal
) -> dict[str, Any]:
    if not re.fullmatch(r"\d{1,9}", typed_seed := "1" if args.seed is None else args.seed):
        raise CallcheckError(sentence("bad_seed", seed=typed_seed))
    yours = {each.id: passed(each) for each in (find(DATA_LESSON), lesson)}
    data, code = (module_of(find(name), own) for name, own in yours.items())
    name, reward = reward_named("strict" if args.reward is None else args.reward, data)
    get_ready()
    from lessons.training import model  # It needs the packages that have just been installed.

    for lesson_id, own in yours.items():
        terminal.line(sentence("yours" if own else "reference", id=lesson_id))
    try:
        policy = model.LanguageModel.load(MODEL, job.opening, int(typed_seed))
    except OSError as error:
        raise CallcheckError(sentence("no_model", model=MODEL, cause=error)) from None
    device = model.best_device()
    about: dict[str, Any] = {"model": MODEL, "reward": name, "seed": policy.seed, "device": device}
    terminal.line(sentence("start", **about), "bold")

    def tell(stage: str, **figures: Any) -> None:
        terminal.line(sentence(stage, **figures))

    started = time.monotonic()
    done = job.train(policy, code, data, reward, job.Plan(), tell)
    run = runs.Training(**about, **done, seconds=round(time.monotonic() - started))
    for side in ("old", "new"):
        groups = getattr(run, side)
        figures = {each: round(sum(runs.values(groups, each))) for each in ("strict", "weak")}
        tries, ids = len(runs.values(groups, "ids")), runs.average(groups, "ids")
        tell(side, **figures, tries=tries, ids=ids)
    tell("compared", **run.comparison, cases=len(run.new))
    path = save(runs.YOURS / f"{name}-{run.seed}.json", run.as_bytes(), terminal)
    return about | {"yours": yours, "held_out": run.comparison, "file": short_path(path)}


def module_of(lesson: Lesson, own: bool) -> ModuleType:
    return load(lesson, lesson.starter if own else lesson.solution)


def reward_named(typed: str, data: ModuleType) -> tuple[str, Reward]:
    """A reward of the learner's is tried once now, so that a slip in it costs no download."""
    if known := {"strict": data.reward, "weak": target_is_done}.get(typed):
        return typed, known
    file, _, name = typed.rpartition(":")
    if not file or not name.isidentifier():
        raise CallcheckError(sentence("bad_reward", typed=typed))
    if not (path := typed_path(file)).is_file():
        raise CallcheckError(sentence("no_file", file=file))
    sys.path.append(str(path.resolve().parent))
    try:
        function = runpy.run_path(str(path)).get(name)
    except (Exception, SystemExit) as error:
        cause = show_error(error)
        raise CallcheckError(sentence("reward_failed", name=file, cause=cause)) from None
    if not callable(function):
        raise CallcheckError(sentence("no_function", file=file, name=name))
    reward, case = checked(function, name), make_cases(Random(0), 1)[0]
    reward(case["tasks"], case["tasks"], case["target_id"])
    return f"own-{name}", reward


def checked(function: Reward, name: str) -> Reward:
    def reward(before: Any, after: Any, target_id: str) -> float:
        try:
            # Copies, since the next try starts from the same `before`.
            paid = function([*map(dict, before)], [*map(dict, after)], target_id)
        except (Exception, SystemExit) as error:
            cause = show_error(error)
            raise CallcheckError(sentence("reward_failed", name=name, cause=cause)) from None
        if not isinstance(paid, int | float) or not isfinite(paid):
            raise CallcheckError(sentence("no_number", name=name, got=show(paid)))
        return float(paid)

    return reward


def get_ready() -> None:
    model = sentence("get_model", model=MODEL)
    size = sentence("size_linux" if sys.platform == "linux" else "size")
    require(TRAINING, lambda: agree(sentence("get_packages", size=size), model))
    from huggingface_hub import try_to_load_from_cache

    cached = isinstance(try_to_load_from_cache(MODEL, "model.safetensors"), str)
    if not cached and not os.environ.get(INSTALLED):  # an install has announced the model too
        agree(model)


def agree(*downloads: str) -> None:
    print(sentence("will_download"), *downloads, sep="\n  - ", file=sys.stderr)
    if sys.stdin and sys.stdin.isatty():
        print(sentence("go_on"), end=" ", file=sys.stderr, flush=True)
        if sys.stdin.readline().strip().lower() not in ("y", "yes", sentence("yes")):
            raise CallcheckError(sentence("declined"))


def save(path: Path, data: bytes, terminal: Terminal) -> Path:
    try:
        if path.exists():
            terminal.line(say("cli.backed_up", file=short_path(back_up(path, ROOT))))
        write_atomically(path, data)
    except OSError as error:
        raise CallcheckError(sentence("unsaved", cause=error.strerror)) from None
    terminal.line(sentence("saved", file=short_path(path)))
    return path

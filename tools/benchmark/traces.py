"""Time the reading and grouping of some runs, and of ten times as many.

The runs are generated, with 26 messages and 6 calls each, and 4 trials of each task. The time is
this process's CPU seconds, at the best of the rounds. It exits 1 if ten times the runs take over
15 times as long.
"""

import json
import tempfile
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

from solution.l24_traces import by_cause, faults, free_tasks, if_mended, read_runs
from tools.benchmark.figures import (
    at_least,
    best_of,
    print_growth,
    print_heading,
    stopwatch,
)

Json = dict[str, Any]

TRIALS, WRITES = 4, {"cancel"}
EXPECTED = {"parcel": 0}
HEADER = {"callcheck_eval": 1, "function": "f", "scorer": None, "code": {}, "cases": ""}


def conversation(parcel: int) -> list[Json]:
    messages: list[Json] = [{"role": "system", "content": "The rules. " * 500}]
    for name in [*["look_up"] * 5, "cancel"]:
        function = {"name": name, "arguments": json.dumps({"parcel": parcel})}
        messages += [
            {"role": "user", "content": "Please. " * 15},
            {"role": "assistant", "tool_calls": [{"id": "c", "function": function}]},
            {"role": "tool", "tool_call_id": "c", "content": json.dumps({"data": [1234] * 100})},
            {"role": "assistant", "content": "Certainly. " * 30},
        ]
    return [*messages, {"role": "user", "content": "Thanks."}]


def write_files(tasks: int, folder: Path) -> int:
    """The same runs in both forms. Return how many of them fail."""
    rng, task = Random(0), {"actions": [{"name": "cancel", "kwargs": EXPECTED}], "outputs": []}
    theirs, ours, cases = [], [HEADER | {"trials": TRIALS, "label": None}], []
    for name in map(str, range(tasks)):
        cases.append(
            {"id": name, "input": "", "expected": [{"name": "cancel", "arguments": EXPECTED}]}
        )
        for trial in range(TRIALS):
            messages = conversation(wrong := rng.randrange(2))
            theirs.append(
                {"task_id": name, "reward": 1 - wrong, "info": {"task": task}, "traj": messages}
            )
            graded = {"id": name, "trial": trial, "status": "failed" if wrong else "passed"}
            ours.append(graded | {"fault": None, "run": {"messages": messages}})
    (folder / "theirs").write_text(json.dumps(theirs))
    (folder / "ours").write_text("\n".join(map(json.dumps, ours)))
    (folder / "cases").write_text(json.dumps(cases))
    return sum(record["reward"] == 0 for record in theirs)


def one_round(folder: Path, failures: int) -> Iterator[tuple[str, float]]:
    files = {"a tau-bench file": ["theirs"], "a saved eval": ["ours", "cases"]}
    for kind, names in files.items():
        runs: list[Json] = []  # The last file's are freed before the clock starts.
        elapsed = stopwatch(time.process_time)
        runs = read_runs(*(folder / name for name in names))
        yield f"Read {kind}", elapsed()
    elapsed, find = stopwatch(time.process_time), partial(faults, writes=WRITES)
    groups, free = by_cause(runs, find), free_tasks(runs, WRITES)
    mended = if_mended(runs, find, groups)
    yield "Group, mend and find the free tasks", elapsed()
    if sum(map(len, groups.values())) != failures or free or not all(map(all, mended.values())):
        raise RuntimeError("the runs were misread")


def measure(tasks: int, rounds: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        failures = write_files(tasks, Path(folder))
        return best_of(rounds, lambda _: one_round(Path(folder), failures))


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--tasks", type=at_least(1), default=50, help="in the smaller file")
    parser.add_argument("--rounds", type=at_least(1), default=5)


def run(args: Namespace) -> str | None:
    few, many = (measure(size, args.rounds) for size in (args.tasks, 10 * args.tasks))
    size = args.tasks * TRIALS
    print_heading("Job", f"{size:,} runs", f"{10 * size:,} runs", "Times as long")
    return print_growth(few, many, "{:.3f} s".format, held=few)

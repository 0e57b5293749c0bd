"""Time the eval command on some cases, and on ten times as many.

The function answers at once, so the time is the command's own: this process's CPU seconds for
`main`, with 4 trials of each case, at the best of the rounds. It exits 1 if ten times the cases
take over 15 times as long.
"""

import io
import json
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path

from solution import eval_command
from tools.benchmark.figures import (
    at_least,
    best_of,
    print_growth,
    print_heading,
    stopwatch,
)

# Each is right on the half of the cases that the other gets wrong.
FUNCTIONS = "def even(n):\n    return n % 2 == 0\nasync def odd(n):\n    return n % 2 == 1\n"


def one_round(size: int, folder: Path) -> Iterator[tuple[str, float]]:
    cases, code, old, new = (folder / name for name in ("cases.jsonl", "code.py", "old", "new"))
    lines = (json.dumps({"id": n, "input": n, "expected": True}) + "\n" for n in range(size))
    cases.write_text("".join(lines))
    code.write_text(FUNCTIONS)
    side_by_side = [f"{code}:odd", "--save", new, "--concurrency", 8, "--timeout", 60]
    jobs: dict[str, list[object]] = {
        "Sync, saved": [f"{code}:even", "--save", old],
        "Async, 8 at once, with a timeout, saved": side_by_side,
        "Sync, compared with the last": [f"{code}:even", "--compare", new],
    }
    for name, options in jobs.items():
        arguments = [*map(str, [cases, *options]), "--threshold", "0", "--quiet", "--json"]
        elapsed = stopwatch(time.process_time)
        with redirect_stdout(io.StringIO()) as out:
            status = eval_command.main(arguments)
        seconds = elapsed()
        if status or json.loads(out.getvalue())["counts"]["passed"] != 2 * size:
            raise RuntimeError(f"{name}: the eval didn't do its work")
        yield name, seconds


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--cases", type=at_least(2), default=1000, help="in the smaller file")
    parser.add_argument("--rounds", type=at_least(1), default=2)


def run(args: Namespace) -> str | None:
    if args.cases % 2:
        return "Give an even number of cases."
    sizes = args.cases, 10 * args.cases
    few, many = (best_of(args.rounds, partial(one_round, size)) for size in sizes)
    print_heading("Run", *(f"{size:,} cases" for size in sizes), "Times as long")
    return print_growth(few, many, "{:.2f} s".format, held=few)

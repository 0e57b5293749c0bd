"""What the subjects share: sizes, a stopwatch, medians and tables."""

import gc
import time
from argparse import ArgumentTypeError
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

Times = dict[str, float]  # seconds, by job

MOST_GROWTH = 15


def at_least(least: int) -> Callable[[str], int]:
    """The type of an option that gives a size."""

    def size(typed: str) -> int:
        if int(typed) < least:
            raise ArgumentTypeError(f"give at least {least}")
        return int(typed)

    return size


def stopwatch(clock: Callable[[], float] = time.perf_counter) -> Callable[[], float]:
    """Return a function that gives the seconds since now. Earlier work's garbage isn't counted."""
    gc.collect()
    started = clock()
    return lambda: clock() - started


def medians(rounds: Iterable[Sequence[float]]) -> list[float]:
    """The median of each figure, over rounds that all give the same figures."""
    return [median(column) for column in zip(*rounds, strict=True)]


def best_of(rounds: int, one_round: Callable[[Path], Iterable[tuple[str, float]]]) -> Times:
    """The least time of each job. Each round has an empty folder of its own."""
    best: Times = {}
    for _ in range(rounds):
        with TemporaryDirectory() as folder:
            for name, seconds in one_round(Path(folder)):
                best[name] = min(seconds, best.get(name, seconds))
    return best


def print_growth(
    few: Times, many: Times, shown: Callable[[float], str], held: Iterable[str]
) -> str | None:
    """A row for each job, at a size and at ten times that. Say if a `held` one grew too much."""
    growth = {name: many[name] / max(few[name], 1e-6) for name in few}
    for name in few:
        print_row(name, shown(few[name]), shown(many[name]), f"{growth[name]:.1f}")
    slow = [name for name in held if growth[name] > MOST_GROWTH]
    return f"Over {MOST_GROWTH} times as long: {'; '.join(slow)}." if slow else None


def print_heading(*columns: str) -> None:
    """Start a Markdown table."""
    print_row(*columns)
    print("|---" * len(columns) + "|")


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)

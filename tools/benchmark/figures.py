"""What the subjects share: sizes, a stopwatch, medians and tables."""

import gc
import time
from argparse import ArgumentTypeError
from collections.abc import Callable, Iterable, Sequence
from statistics import median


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


def print_heading(*columns: str) -> None:
    """Start a Markdown table."""
    print_row(*columns)
    print("|---" * len(columns) + "|")


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)

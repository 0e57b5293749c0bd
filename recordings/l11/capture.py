"""Lesson 11 shows one run of the model on each of the 36 stocks, whatever came of it."""

from functools import partial

from lessons.worlds.stock import grid, run_model
from tools.capture import Studio


def capture(studio: Studio) -> None:
    for name, case in grid().items():
        note = "An order for 3 of A17. HZ has {HZ} and SZ has {SZ}.".format(**case.stock)
        studio.capture(name, partial(run_model, case=case), note=note)


def capture_stronger(studio: Studio) -> None:
    note = "An order for 3 of A17. HZ has {HZ} and SZ has {SZ}."
    studio.capture_set(
        {
            f"stronger_{name}": (partial(run_model, case=case), note.format(**case.stock))
            for name, case in grid().items()
        }
    )

"""The notice that a recorded reply answers another prompt than the one that was sent.

A cell can show a reply in any way, even with `print`. So the notice follows the cell that asked.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from IPython.core.getipython import get_ipython
from IPython.display import display

from callcheck.notebook.views import Html, card, code_block
from callcheck.replay.matching import ON_REWORDING
from callcheck.words import say

MOST_SHOWN = 2
DIFFS: dict[str, None] = {}  # of the cell that is running


def reworded(diffs: Sequence[str]) -> Html:
    if not diffs:
        return Html("")
    shown = map(code_block, diffs[:MOST_SHOWN])
    return card(say("notebook.reworded"), say("notebook.reworded_means"), *shown, tone="warn")


@contextmanager
def as_recorded() -> Iterator[None]:
    """For a count of recorded runs, where the prose says how their prompts were worded."""
    before = dict(DIFFS)
    yield
    DIFFS.clear()
    DIFFS.update(before)


def watch_cells(shell: Any) -> None:
    def after_cell(outcome: Any) -> None:
        notice, picture = reworded(list(DIFFS)), getattr(outcome, "result", None)
        if notice and not (isinstance(picture, Html) and notice in picture):
            display(notice)  # type: ignore[no-untyped-call]

    ON_REWORDING.append(DIFFS.setdefault)
    shell.events.register("pre_run_cell", lambda _: DIFFS.clear())
    shell.events.register("post_run_cell", after_cell)


if kernel := get_ipython():
    watch_cells(kernel)

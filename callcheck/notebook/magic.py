"""`%%exercise NAME`: from a cell's text to its panel, its names and its trial lines."""

import ast
import re
from asyncio import CancelledError
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from functools import partial
from typing import Any

from IPython.display import display

from callcheck.cells import Cell
from callcheck.cells.cell import HEADER
from callcheck.cells.source import Function
from callcheck.clock import Stuck, evaluated
from callcheck.grading.attempts import line_of
from callcheck.grading.printed import Printed
from callcheck.grading.short_text import show_error
from callcheck.notebook.exercise_panel import ExercisePanel
from callcheck.notebook.views import card, code_block, note
from callcheck.notebook.work import Work
from callcheck.page.link import request
from callcheck.page.shipped import is_shipped
from callcheck.words import say

MOST_PRINTED = 10_000  # characters, from one call of the learner's function


class Exercises:
    def __init__(self, work: Work) -> None:
        self.work = work
        self.panels: dict[object, ExercisePanel] = {}

    def run(self, name: str, text: str, namespace: dict[str, Any]) -> None:
        steps, asked = {step.name: (work, step) for work, step in self.work.page_steps}, request()
        if not (found := steps.get(" ".join(name.split()))):
            unknown = say("steps.unknown", name=name.strip(), names=", ".join(steps))
            display(card("", unknown, tone="bad"))  # type: ignore[no-untyped-call]
            return
        work, step = found
        place = (asked.page, asked.cell, step.name)
        if place not in self.panels:
            self.panels[place] = ExercisePanel(work, step, place, namespace)
        cell = self.panels[place].take(text if asked.text is None else asked.text, asked.press)
        if step.is_file:
            return
        namespace[step.function] = afresh(self.work, step.function)
        if cell:
            self.bind_helpers(cell, namespace)
        if cell and cell.trials and asked.press == "run" and not self.work.verdict().cut_short:
            try_out(self.work, cell.trials, namespace)

    def bind_helpers(self, cell: Cell, namespace: dict[str, Any]) -> None:
        """But not over a name that the lesson's own cells need."""
        for piece in cell.pieces:
            if isinstance(piece.node, Function):
                namespace.setdefault(piece.name, afresh(self.work, piece.name))

    def remind(self, outcome: Any) -> None:
        """After a cell that has a step's function, but has lost its first line."""
        text, lesson = outcome.info.raw_cell, self.work.lesson
        defined = re.findall(r"(?m)^(?:async +)?def +(\w+)", text)
        step = next((step for step in lesson.steps if step.function in defined), None)
        if step and not HEADER.search(text) and not is_shipped(text):
            said = say("steps.no_header", name=step.name)
            display(card(say("steps.not_saved"), said, tone="warn"))  # type: ignore[no-untyped-call]


def as_magic(lines: list[str]) -> list[str]:
    """IPython knows a cell magic only on the first line, and people put imports above it."""
    if header := HEADER.search(text := "".join(lines)):
        whole = text.removesuffix("\n")  # which IPython has added
        return [f"get_ipython().run_cell_magic('exercise', {header[1]!r}, {whole!r})\n"]
    return lines


def add_magic(shell: Any, exercises: Exercises) -> None:
    shell.register_magic_function(
        partial(exercises.run, namespace=shell.user_ns), "cell", "exercise"
    )
    if as_magic not in shell.input_transformers_cleanup:
        shell.input_transformers_cleanup.insert(0, as_magic)
    for hook in [*shell.events.callbacks["post_run_cell"]]:
        if isinstance(getattr(hook, "__self__", None), Exercises):
            shell.events.unregister("post_run_cell", hook)
    shell.events.register("post_run_cell", exercises.remind)


@contextmanager
def capped() -> Iterator[None]:
    """A loop that prints would bury the page, and then freeze it."""
    printed = Printed(most=MOST_PRINTED)
    try:
        with redirect_stdout(printed):
            yield
    finally:
        if printed.shown:
            print(printed.shown)


def afresh(work: Work, name: str) -> Callable[..., Any]:
    """The learner's function as the file has it at the time of each call."""

    def call(*args: Any, **kwargs: Any) -> Any:
        with capped():
            return getattr(work.mine, name)(*args, **kwargs)

    call.__name__ = call.__qualname__ = name
    return call


def try_out(work: Work, trials: list[ast.stmt], namespace: dict[str, Any]) -> None:
    """Run the cell's other lines as a notebook would, but leave the notebook's names alone."""
    display(note(say("steps.trials")))  # type: ignore[no-untyped-call]
    try:
        names = namespace | vars(work.mine)
        for trial in trials:
            with capped():
                evaluated([trial], "cell", names, "single")
    except (Exception, SystemExit, CancelledError, Stuck) as error:
        what = f"{show_error(error)}\n{line_of(error)}".strip()
        display(card(say("notebook.raised"), code_block(what), tone="warn"))  # type: ignore[no-untyped-call]

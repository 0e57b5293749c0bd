"""In another notebook program, a cell that is run too early says what to run first.

Each kernel of the course's .venv imports this as it starts, and `kit` does in any other.
"""

from pathlib import Path
from typing import Any

from IPython.core.error import UsageError
from IPython.core.getipython import get_ipython

from callcheck.page.shipped import is_shipped
from callcheck.words import LANGUAGES, spoken, topic


def explain(outcome: Any) -> None:
    error, text = outcome.error_in_exec, outcome.info.raw_cell
    no_magic = isinstance(error, UsageError) and "exercise" in str(error)
    if no_magic or (isinstance(error, NameError) and is_shipped(text)):
        folder = Path.cwd().name  # Until the first cell has run, only this gives the language.
        print(topic("notebook", folder if folder in LANGUAGES else spoken())["too_early"])


if shell := get_ipython():
    shell.events.register("post_run_cell", explain)

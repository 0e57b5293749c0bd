"""--train: hand over to the module that a lesson names under `training`, in its lesson.toml."""

import sys
from importlib import import_module

from callcheck import ROOT, CallcheckError
from callcheck.commands.context import Context
from callcheck.course import lessons
from callcheck.words import say


def main(context: Context) -> int:
    sys.path.append(str(ROOT))  # verify.py takes it off, but the lesson's module is there
    for lesson in lessons():
        if lesson.training:
            return context.report(**import_module(lesson.training).main(context, lesson))
    raise CallcheckError(say("cli.no_training"))

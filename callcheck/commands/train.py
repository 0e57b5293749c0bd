"""--train: hand over to the module that a lesson names under `training`, in its lesson.toml."""

from importlib import import_module

from callcheck import CallcheckError
from callcheck.commands.context import Context
from callcheck.course import lessons
from callcheck.words import say


def main(context: Context) -> int:
    for lesson in lessons():
        if lesson.training:
            return context.report(**import_module(lesson.training).main(context, lesson))
    raise CallcheckError(say("cli.no_training"))

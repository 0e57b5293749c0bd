"""--reset: back to a lesson's blank starter, after a backup."""

from callcheck import ROOT, CallcheckError
from callcheck.commands.context import Context
from callcheck.files import back_up, write_atomically
from callcheck.grading.loader import read_source, short_path
from callcheck.words import say


def main(context: Context) -> int:
    lesson, backup = context.lesson(), None
    blank = read_source(lesson.blank_starter).encode()
    try:
        if lesson.starter.exists() and lesson.starter.read_bytes() != blank:
            backup = back_up(lesson.starter, ROOT)
            context.terminal.line(say("cli.backed_up", file=short_path(backup)))
        write_atomically(lesson.starter, blank)
    except OSError as error:
        raise CallcheckError(say("cli.reset_failed", cause=error.strerror)) from None
    context.terminal.line(say("cli.was_reset", file=short_path(lesson.starter)))
    return context.report(lesson=lesson.id, backup=backup and short_path(backup))

"""--reset: back to a lesson's blank starter, after a backup."""

from pathlib import Path

from callcheck import ROOT, CallcheckError
from callcheck.commands.context import Context
from callcheck.files import back_up, write_atomically
from callcheck.grading.loader import read_source, short_path
from callcheck.words import say


def main(context: Context) -> int:
    lesson = context.lesson()
    backups = [restore(context, path, blank) for path, blank in lesson.blanks.items()]
    return context.report(lesson=lesson.id, backup=next(filter(None, backups), None))


def restore(context: Context, path: Path, shipped: Path) -> str | None:
    blank, backup = read_source(shipped).encode(), None
    try:
        if path.exists() and path.read_bytes() != blank:
            backup = short_path(back_up(path, ROOT))
            context.terminal.line(say("cli.backed_up", file=backup))
        write_atomically(path, blank)
    except OSError as error:
        raise CallcheckError(say("cli.reset_failed", cause=error.strerror)) from None
    context.terminal.line(say("cli.was_reset", file=short_path(path)))
    return backup

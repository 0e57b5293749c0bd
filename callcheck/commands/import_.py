"""--import: takes in the work from an export."""

from dataclasses import asdict

from callcheck import CallcheckError
from callcheck.classroom.imports import SomeoneElses, import_export
from callcheck.commands.context import Context
from callcheck.files import typed_path
from callcheck.words import say


def main(context: Context) -> int:
    path = typed_path(getattr(context.args, "import"))
    try:
        done = import_export(path, context.progress)
    except SomeoneElses as question:
        if context.args.json or not context.terminal.agrees(str(question)):
            raise CallcheckError(f"{question}\n{say('moving.not_imported')}") from None
        done = import_export(path, context.progress, agreed=True)
    for line in done.lines(context.progress.learner):
        context.terminal.line(line)
    return context.report(**asdict(done))

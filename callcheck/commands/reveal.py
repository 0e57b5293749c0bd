"""--reveal: the solution, beside the learner's code."""

from callcheck.commands.context import Context
from callcheck.grading.loader import LoadError, read_source
from callcheck.words import say


def main(context: Context) -> int:
    lesson = context.lesson()
    try:
        yours = read_source(lesson.starter)
    except LoadError as error:
        yours = str(error)
    solution = read_source(lesson.solution)
    context.progress.note_reveal(lesson)
    context.terminal.heading(lesson)
    context.terminal.side_by_side(yours, solution)
    context.terminal.line(say("cli.revealed"), "dim")
    return context.report(lesson=lesson.id, yours=yours, solution=solution)

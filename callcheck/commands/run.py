"""--run: try the learner's module, finished or not, on an input of their own."""

import ast
from asyncio import CancelledError
from pprint import pformat

from callcheck import CallcheckError
from callcheck.clock import Stuck, evaluated
from callcheck.commands.context import Context
from callcheck.course import Lesson
from callcheck.grading.attempts import explain, line_of
from callcheck.grading.imports import ForbiddenImport
from callcheck.grading.loader import LoadError, load, syntax_fault
from callcheck.grading.short_text import show_error
from callcheck.terminal.screen import Terminal
from callcheck.words import say


def main(context: Context) -> int:
    return evaluate(context.lesson(), context.args.run, context.terminal)


def evaluate(lesson: Lesson, typed: str, terminal: Terminal) -> int:
    """Run `typed` among the module's names, and show the value of a last expression."""
    try:
        statements = ast.parse(typed.strip()).body
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise CallcheckError(say("cli.run_syntax", cause=syntax_fault(error))) from None
    if not statements:
        raise CallcheckError(say("cli.needs_value", flag="--run"))
    try:
        names = {"code": (module := load(lesson, lesson.starter))} | vars(module)
        value = evaluated(statements, "--run", names, "eval")
        if isinstance(statements[-1], ast.Expr):
            terminal.line(pformat(value, sort_dicts=False))
    except LoadError as error:
        terminal.line(f"{error}\n{error.line}".strip(), "red")
        return 1
    except (Exception, ForbiddenImport, CancelledError, Stuck) as error:
        problem, _ = explain(error) or (show_error(error), False)
        terminal.line(f"{problem}\n{line_of(error)}".strip(), "red")
        return 1
    return 0

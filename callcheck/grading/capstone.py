"""When a lesson that runs the learner's earlier modules fails, says which of those fail too."""

import ast
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from callcheck.course import Lesson, lessons
from callcheck.grading.imports import siblings_of
from callcheck.grading.loader import LoadError, read_source, short_path
from callcheck.grading.verdict import Verdict
from callcheck.words import say


def imported_by(lesson: Lesson) -> list[Lesson]:
    """The earlier lessons that the learner's module imports, directly or through another."""
    wanted, found = {lesson.module}, []
    for each in reversed(lessons(lesson.language)):  # a module imports only earlier ones
        if each.module in wanted:
            found.append(each)
            with suppress(LoadError, SyntaxError, ValueError, RecursionError, MemoryError):
                wanted.update(siblings_of(ast.parse(read_source(each.starter))))
    return found[:0:-1]


def with_causes(lesson: Lesson, verdict: Verdict, grade: Callable[[Lesson], Verdict]) -> Verdict:
    if not verdict.failures:
        return verdict
    first, *rest = verdict.failures
    if first.unwritten and first.line.startswith(short_path(lesson.starter)):
        return verdict
    failing = [other for other in imported_by(lesson) if not grade(other).passed]
    if not failing:
        return verdict
    names = ", ".join(f"{other.id} ({other.title})" for other in failing)
    advice = say("grading.earlier_fail", lessons=names, id=failing[0].id)
    first = replace(first, problem=f"{advice}\n{first.problem}".strip())
    return replace(verdict, status="failing", failures=[first, *rest])

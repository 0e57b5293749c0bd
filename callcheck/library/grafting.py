"""A learner's own code, on the given code as the course has it now.

Their file keeps the given code of the day when they began it, which may have been mended since.
"""

import ast

from callcheck.course import Lesson
from callcheck.grading.loader import read_source
from callcheck.library import source
from callcheck.library.source import Module


def graft(lesson: Lesson, theirs: str) -> str | None:
    """Return the new source, or None if the given code in theirs is today's."""
    blank, old = source.parse(read_source(lesson.blank_starter)), source.parse(theirs)
    given = [each for each in blank.body if not each.binds & lesson.recipe.blanks.keys()]
    given_imports = [each for each in blank.imports if each.module.startswith(".")]
    names = {each.binds for each in given_imports}.union(*(each.binds for each in given))

    own = [each for each in old.body if not (each.binds and each.binds <= names)]
    imports = [each for each in old.imports if each.binds not in names]
    taken = {each.binds for each in imports}.union(*(each.binds for each in own)) - names
    imports += [each for each in blank.imports if each.binds not in taken]
    new = Module(old.docstring, imports, given + own)
    return None if code_of(new) == code_of(old) else new.text(lambda each: each, ())


def code_of(module: Module) -> set[object]:
    used = set().union(*(each.uses for each in module.body))
    imports = (each for each in module.imports if each.binds in used)
    return {*imports, *(ast.dump(each.tree) for each in module.body)}

"""Versions of a module, right and faulty, for the learner's own tests to be run on.

Every version looks the same from outside. It has no file, and shows only the names that the starter
has, so that a test can tell two of them apart only by what they do.
"""

import inspect
import re
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from types import ModuleType

from callcheck.grading.loader import Package


@dataclass(frozen=True)
class Version:
    sources: tuple[str, ...]  # run in turn, so that a later one overrides an earlier
    label: str = ""  # what the tests print on it is shown under this; with none, it isn't shown
    liberty: dict | None = None  # how it differs from the reference, and the clause that lets it


@lru_cache(maxsize=64)
def compiled(source):
    return compile(source, "<the code under test>", "exec", dont_inherit=True)


@contextmanager
def loaded(lesson, sources):
    package = Package({}, ())
    module = sys.modules[name] = ModuleType(name := f"{package.name}.{lesson.module}")
    module.__package__ = package.name
    package.imported.append(name)
    try:
        for source in sources:
            exec(compiled(source), vars(module))
        yield module
    finally:
        package.forget()


def names_on_show(lesson):
    """A mend may change anything but the names that an incident's contract gives."""
    if lesson.kind == "incident":
        promised = re.findall(r"`(\w+)", lesson.contract.terms)
        return [*lesson.requires, *promised]
    with loaded(lesson, [lesson.blank_starter.read_text("utf-8")]) as blank:
        return [name for name in vars(blank) if not name.startswith("__")]


def front_of(lesson, module, names, called):
    """`called` gets the name of each of the lesson's functions, as it is called."""

    def noted(name, function):
        def call(*args, **kwargs):
            called.append(name)
            return function(*args, **kwargs)

        call.__name__ = call.__qualname__ = name
        return call

    for name in lesson.requires:
        if inspect.isfunction(function := vars(module).get(name)):
            setattr(module, name, noted(name, function))
    front = ModuleType("code")
    vars(front).update({name: vars(module)[name] for name in names if name in vars(module)})
    return front

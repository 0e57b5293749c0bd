"""The pytest plugin behind the lessons' tests. Under plain `pytest` they grade solution/."""

import importlib
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from random import Random
from types import ModuleType

import pytest

from callcheck.course import Lesson, find
from callcheck.grading.attempts import Attempt
from callcheck.grading.loader import load, unload


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--source", type=Path, help="the module to grade, in place of the solution")
    parser.addoption("--lesson", help="the id of the review or incident that --source is for")
    parser.addoption("--seed", default="callcheck", help="the seed of the hidden cases")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "clause(number): the clause of TASK.md that a test checks")


@cache
def lesson_of(test_file: Path) -> Lesson:
    return find(test_file.stem.split("_")[1])


@pytest.fixture
def code(request: pytest.FixtureRequest) -> Iterator[ModuleType]:
    """The module being graded, loaded afresh so that no test leaks into the next."""
    lesson = lesson_of(request.path)
    Attempt.words, Attempt.latest = lesson.expected, None
    theirs = request.path.is_relative_to(lesson.starter.parent)  # The learner's tests test theirs.
    usual = lesson.starter if theirs else lesson.solution
    yield (module := load(lesson, request.config.getoption("--source") or usual))
    unload(module)


@pytest.fixture
def earlier(code: ModuleType) -> Callable[[str], ModuleType]:
    """`earlier("l03")` is the module that `code` gets when it imports that lesson."""
    return lambda lesson_id: importlib.import_module(f"{code.__package__}.{find(lesson_id).module}")


@pytest.fixture
def rng(request: pytest.FixtureRequest) -> Random:
    """Randomness that is fixed by the seed and the test's name."""
    return Random(f"{request.config.getoption('--seed')}:{request.node.name}")

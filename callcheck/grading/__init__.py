"""Runs a lesson's tests on a learner's module, and returns a `Verdict`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from callcheck.grading.grader import Grader, grade_all
from callcheck.grading.verdict import Failure, Verdict

if TYPE_CHECKING:
    from callcheck.grading.attempts import Attempt, attempt

__all__ = ["Attempt", "Failure", "Grader", "Verdict", "attempt", "grade_all"]


def __getattr__(name: str) -> Any:
    """Only tests need these two, and they bring in asyncio, which is slow to import."""
    if name in ("Attempt", "attempt"):
        return getattr(import_module("callcheck.grading.attempts"), name)
    raise AttributeError(name)

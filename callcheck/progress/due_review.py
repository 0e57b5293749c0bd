"""Which review to offer a learner who asks for none in particular."""

from callcheck.course import Review, lessons, review_of
from callcheck.grading.grader import Grader
from callcheck.grading.survey import surveyed
from callcheck.progress.store import Progress


def due_review(grader: Grader, progress: Progress) -> Review | None:
    """Of the lessons that pass, the one passed longest ago with a fault that they haven't caught.

    A pull request comes before any of the further faults.
    """
    seed, by_age = progress.learner, sorted(lessons(), key=progress.passed_at)
    passed = (lesson for lesson in by_age if grader.grade(lesson, seed).passed)
    reviews = [*filter(None, map(review_of, passed))]
    unpassed = next((x for x in reviews if not grader.grade(x, seed).passed), None)
    return unpassed or next((x for x in reviews if surveyed(grader, x, seed).missed), None)

"""The lessons as data: contracts, hints and questions, read from lessons/tasks/."""

from callcheck.course.contract import Clause, Contract
from callcheck.course.incident import Incident
from callcheck.course.lesson import (
    Allowance,
    Guess,
    Hint,
    Lesson,
    Question,
    Step,
    edition,
    is_lesson_module,
    lessons,
    start_page,
)
from callcheck.course.order import next_lesson
from callcheck.course.review import Review, review_of
from callcheck.course.syllabus import assignments, find, incidents, with_a_page

__all__ = [
    "Allowance",
    "Clause",
    "Contract",
    "Guess",
    "Hint",
    "Incident",
    "Lesson",
    "Question",
    "Review",
    "Step",
    "assignments",
    "edition",
    "find",
    "incidents",
    "is_lesson_module",
    "lessons",
    "next_lesson",
    "with_a_page",
    "review_of",
    "start_page",
]

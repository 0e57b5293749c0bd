"""All that a learner can pass: the lessons, their reviews and the incidents."""

import re
import unicodedata
from pathlib import Path

from callcheck import ROOT, CallcheckError
from callcheck.course.incident import Incident
from callcheck.course.lesson import Lesson, folders, id_in, lessons
from callcheck.course.review import review_of, survey_of
from callcheck.words import say, spoken


def incidents(language: str | None = None) -> list[Incident]:
    found = sorted(ROOT.glob("lessons/tasks/i[0-9]/TASK.md"))
    return [Incident.read(path.parent, language or spoken()) for path in found]


def assignments(language: str | None = None) -> list[Lesson]:
    """In the order of the course: each lesson, its review, and any incident that follows it."""
    later = {incident.after: incident for incident in incidents(language)}
    each = ((x, review_of(x), later.get(x.id)) for x in lessons(language))
    return [assignment for group in each for assignment in group if assignment]


def with_a_page(language: str | None = None) -> list[Lesson]:
    """Those that have a notebook of their own."""
    return [each for each in assignments(language) if each.kind != "review"]


def by_id(id: str, language: str | None = None) -> Lesson | None:
    """Only an exact id will do, and that of a review's survey is one."""
    folder = ROOT / "lessons" / "tasks" / (id if id[0] == "i" else f"l{id[1:]}")
    if not (folder / "TASK.md").is_file():
        return None
    lesson = (Incident if id[0] == "i" else Lesson).read(folder, language or spoken())
    if id[0] in "il":
        return lesson
    review = review_of(lesson)
    return review and (survey_of(review) if id[0] == "s" else review)


def find(typed: str, language: str | None = None) -> Lesson:
    """By its id in either case, by its module's name or, for a lesson, by its number alone."""
    text = Path(unicodedata.normalize("NFKC", typed).strip().lower()).stem
    match = re.fullmatch(r"([ilr]?)(\d{1,3})(_\w+)?", text)
    if match and not re.search(r"\.\d", typed):
        letter, number = match[1] or "l", int(match[2])
        if found := by_id(f"i{number}" if letter == "i" else f"{letter}{number:02}", language):
            return found
    known = folders()
    ends = {"first": known[0].name, "last": known[-1].name}
    raise CallcheckError(say("course.unknown", typed=typed, **ends))


def owner_of(file: str) -> str:
    """The id of the assignment that one of the learner's files belongs to."""
    id = id_in(file)
    return f"r{id[1:]}" if file.startswith("test_") and id.startswith("l") else id

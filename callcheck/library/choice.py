"""Whose module goes into the package for each lesson: the learner's, or the reference."""

from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from callcheck.course import Lesson
from callcheck.grading import Grader, Verdict
from callcheck.grading.loader import read_source
from callcheck.library import source
from callcheck.library.grafting import graft
from callcheck.library.package import Package, reference
from callcheck.library.project import users
from callcheck.library.pruning import Lacking, names_in
from callcheck.words import say


@dataclass
class Choice:
    package: Package
    misfits: dict[str, str]  # by the lesson's id: why a module that passes was left out


def choose(name: str, graded: list[tuple[Lesson, Verdict]]) -> Choice:
    ours, theirs, misfits = reference(), {}, {}
    sources, needed = dict(ours), Package(name, ours, users()).modules
    with Grader(warm=True) as grader:
        for lesson, verdict in graded:
            if verdict.passed and lesson.module in needed:
                if text := up_to_date(lesson, grader):
                    theirs[lesson.module], sources[lesson.module] = lesson, text
                else:
                    misfits[lesson.id] = say("library.other_given")

    # A module is graded alone, so it can pass without a name that another one imports from it.
    while True:
        try:
            return Choice(Package(name, sources, users()), misfits)
        except Lacking as gap:
            is_ours = gap.name in names_in(source.parse(ours[gap.module]))
            at_fault = gap.module if is_ours else gap.importer
            lesson, sources[at_fault] = theirs.pop(at_fault), ours[at_fault]
            misfits[lesson.id] = say("library.misfit", name=f"{gap.module}.{gap.name}")


def up_to_date(lesson: Lesson, grader: Grader) -> str | None:
    """The learner's module with today's given code, or None if it doesn't pass with that."""
    text = read_source(lesson.starter)
    if (grafted := graft(lesson, text)) is None:
        return text
    with TemporaryDirectory() as folder:
        path = Path(folder, lesson.starter.name)
        path.write_bytes(grafted.encode())
        return grafted if grader.run(lesson, path, "library", first_failure=True).passed else None

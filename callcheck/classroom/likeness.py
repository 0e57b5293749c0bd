"""Which modules in a class are alike, or like the reference. That is a reason to look, no more."""

from dataclasses import dataclass, replace
from itertools import combinations

from callcheck.classroom.audit import Report
from callcheck.classroom.fingerprints import Fingerprint, fingerprint, reference_of
from callcheck.classroom.ownership import same_learner
from callcheck.course import Lesson

ALIKE = 0.9
FEWEST_RUNS = 100  # with less code than this, people who work apart write the same


@dataclass(frozen=True)
class Work:
    runs: Fingerprint
    passes: bool
    report: Report | None = None  # None for the reference


@dataclass(frozen=True)
class Group:
    """Each of these is like at least one other, or like the reference."""

    lesson: Lesson
    reports: list[Report]
    reference: bool
    share: float  # in the least alike of those pairs


def share(first: Work, second: Work) -> float:
    """How much of one is in the other. Unfinished work fits inside anybody's, so it must match."""
    small, large = sorted((first, second), key=lambda work: len(work.runs))
    if len(small.runs) < FEWEST_RUNS:
        return 0
    return len(small.runs & large.runs) / len((small if small.passes else large).runs)


def alike_groups(reports: list[Report], course: list[Lesson]) -> list[Group]:
    compared = (lesson for lesson in course if lesson.kind == "lesson")
    return [group for lesson in compared for group in groups_in(lesson, work_on(lesson, reports))]


def work_on(lesson: Lesson, reports: list[Report]) -> list[Work]:
    found = [Work(reference_of(lesson.id), True)]
    for report in reports:
        for row in report.rows:
            if row.lesson.id == lesson.id and not row.borrowed:
                source = report.modules.get(lesson.starter.name, b"")
                found.append(Work(fingerprint(source, lesson), row.verdict.passed, report))
    return found


def groups_in(lesson: Lesson, works: list[Work]) -> list[Group]:
    leaders = list(range(len(works)))  # for each, the first of its group
    least: dict[int, float] = {}
    for (m, first), (n, second) in combinations(enumerate(works), 2):
        if (found := share(first, second)) < ALIKE:
            continue
        if first.report and second.report and same_learner(first.report, second.report):
            continue
        kept, joined = sorted((leaders[m], leaders[n]))
        least[kept] = min(found, least.pop(joined, 1), least.get(kept, 1))
        if kept != joined:
            leaders = [kept if leader == joined else leader for leader in leaders]
    groups = []
    for first_place, lowest in sorted(least.items()):
        members = [w.report for w, x in zip(works, leaders, strict=True) if x == first_place]
        groups.append(Group(lesson, [*filter(None, members)], None in members, lowest))
    return groups


def marked(reports: list[Report], groups: list[Group]) -> list[Report]:
    """The reports, with `alike` set in each row that is in a group."""
    alike = {(report.path, group.lesson.id) for group in groups for report in group.reports}
    return [
        replace(x, rows=[replace(row, alike=(x.path, row.lesson.id) in alike) for row in x.rows])
        for x in reports
    ]

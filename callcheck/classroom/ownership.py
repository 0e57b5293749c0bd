"""Whose is each submission, and which of a learner's counts? What takes a guess is left open."""

import re
from dataclasses import dataclass, field, replace
from typing import Literal

from callcheck.classroom.audit import Report
from callcheck.classroom.marks import points
from callcheck.classroom.roster import Member, id_key, name_key, name_keys, number_in
from callcheck.words import say

Kind = Literal["unknown", "ambiguous", "superseded", "other_name"]


@dataclass(frozen=True)
class Note:
    """Why a submission doesn't count or, for `other_name`, why to check one that does."""

    kind: Kind
    report: Report
    message: str


@dataclass
class Placing:
    roster: list[Member]
    counted: dict[Member, Report] = field(default_factory=dict)
    undecided: set[Member] = field(default_factory=set)  # some work may be theirs
    notes: list[Note] = field(default_factory=list)

    @property
    def missing(self) -> list[Member]:
        return [x for x in self.roster if x not in self.counted and x not in self.undecided]

    @property
    def settled(self) -> bool:
        left = any(note.kind in ("unknown", "ambiguous") for note in self.notes)
        return not left and not self.missing

    def points_of(self, member: Member) -> dict[str, float]:
        """By lesson id. Empty if no work counts for them."""
        report = self.counted.get(member)
        return {row.lesson.id: points(row.verdict) for row in report.rows} if report else {}

    def note(self, kind: Kind, report: Report, key: str, **values: object) -> None:
        self.notes.append(Note(kind, report, say(f"gradebook.{key}", **values)))

    def owner(self, report: Report, named: list[Member], by_id: dict[str, Member]) -> Member | None:
        """`named` is everybody on the roster who has the submission's name."""
        ids = ", ".join(member.id for member in named)
        if (id := id_of(report)) is None:
            if not named and (member := by_id.get(id_key(report.learner or ""))):
                return member  # a clone, in a folder that is named after the id
            if len(named) == 1:
                return named[0]
            self.undecided.update(named)
            if named:
                self.note("ambiguous", report, "namesakes", ids=ids)
            else:
                self.note("unknown", report, "unknown_name")
        elif (member := by_id.get(id_key(id))) is None:
            zeros = any(number_in(id) == number_in(each.id) for each in named)
            key = "lost_zeros" if zeros else "other_id" if named else "unknown_id"
            self.note("unknown", report, key, id=id, ids=ids)
        elif named and member not in named and not (assigned_id(report) or report.receipt):
            self.undecided.update([member, *named])
            self.note("ambiguous", report, "two_people", id=id, name=member.name, ids=ids)
        else:
            return member
        return None

    def choose(self, member: Member, reports: list[Report]) -> None:
        last = latest(reports)
        sure = [x for x in reports if assigned_id(x) or is_called(member, x)]
        # Neither a stranger's slip in an id, nor a name that only looks like somebody's, may
        # replace their own work.
        slip = last not in sure and len({name_key(x.learner or "") for x in reports}) > 1
        if last and (slip or any(x.learner != last.learner and lowers(last, x) for x in reports)):
            key = "two_names"
        elif last:
            self.counted[member] = last
            if last not in sure:
                self.note("other_name", last, "other_name", id=member.id, name=member.name)
            for report in reports:
                if report is not last:
                    key = "superseded_better" if lowers(last, report) else "superseded"
                    self.note("superseded", report, key, file=last.path)
            return
        else:
            key = "no_latest"
        self.undecided.add(member)
        for report in reports:
            self.note("ambiguous", report, key, id=member.id)


def place(reports: list[Report], roster: list[Member], ids: list[str]) -> Placing:
    """Only the rows with these ids get marks, and so have a say in which submission counts."""
    reports = [replace(x, rows=[row for row in x.rows if row.lesson.id in ids]) for x in reports]
    placing = Placing(roster)
    by_id = {id_key(member.id): member for member in roster}
    by_name: dict[str, list[Member]] = {}
    for member in roster:
        for key in name_keys(member.name):
            by_name.setdefault(key, []).append(member)
    theirs: dict[Member, list[Report]] = {}
    for report in reports:
        if report.learner:
            named = by_name.get(name_key(report.learner), [])
            if owner := placing.owner(report, named, by_id):
                theirs.setdefault(owner, []).append(report)
    for member, own in theirs.items():
        placing.choose(member, own)
    return placing


def latest(reports: list[Report]) -> Report | None:
    """None if that can't be told, and it would change the marks."""
    # A board's clock can't be compared with a learner's.
    ages = [x.submission.age if x.submission and not x.receipt else None for x in reports]
    if None not in ages:
        newest = max(filter(None, ages))
        reports = [report for report, age in zip(reports, ages, strict=True) if age == newest]
    marks = [[(x.verdict.status, x.verdict.clauses) for x in report.rows] for report in reports]
    return reports[0] if all(each == marks[0] for each in marks) else None


def lowers(later: Report, earlier: Report) -> bool:
    pairs = zip(later.rows, earlier.rows, strict=True)
    return any(points(new.verdict) < points(old.verdict) for new, old in pairs)


def assigned_id(report: Report) -> str | None:
    """A teacher settles whose a submission is by renaming it, as in `id=0120.zip`."""
    match = re.fullmatch(r"id=(\S+?)( .*|\.zip)?", report.path.name, re.IGNORECASE)
    return match and match[1]


def id_of(report: Report) -> str | None:
    return assigned_id(report) or (report.submission.learner_id if report.submission else None)


def is_called(member: Member, report: Report) -> bool:
    name = report.learner or ""
    return name_key(name) in name_keys(member.name) or id_key(name) == id_key(member.id)


def same_learner(first: Report, second: Report) -> bool:
    if (one := id_of(first)) and (other := id_of(second)):
        return id_key(one) == id_key(other)
    # Two clones may well be in folders of the same name.
    exported = any(report.submission and report.submission.claims for report in (first, second))
    return exported and name_key(first.learner or "") == name_key(second.learner or "")

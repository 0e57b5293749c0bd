"""--audit: grade handed-in modules again, with this copy's tests, whatever they claim."""

import re
import tempfile
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from callcheck import CallcheckError, manifest
from callcheck.classroom.borrowed import borrowed
from callcheck.classroom.downloads import Reader, Receipt
from callcheck.classroom.fingerprints import is_copy
from callcheck.classroom.hand_ins import Found
from callcheck.classroom.submission import Submission, Unreadable, misnamed_as, module_names, places
from callcheck.course import Incident, Lesson, Review, assignments, find, lessons
from callcheck.files import typed_path
from callcheck.grading import Failure, Grader, Verdict
from callcheck.grading.grader import in_parallel, untouched
from callcheck.grading.verdict import unchecked
from callcheck.progress import claim_code
from callcheck.progress.codes import Checkpoint
from callcheck.words import say

MOST_AT_ONCE = 16

# A lesson's id, and the files that a check of it runs. Equal work is graded once.
Work = tuple[str, tuple[tuple[str, bytes], ...]]


@dataclass(frozen=True)
class Row:
    """One learner's work on one lesson, review or incident."""

    lesson: Lesson
    verdict: Verdict
    code_is_theirs: bool | None  # None where no code is claimed
    reflection_code_is_theirs: bool | None
    copy_of_reference: bool
    hints: int
    revealed: bool
    answers: list[str]
    borrowed: bool = False
    alike: bool = False  # known only once the class has been compared

    @property
    def forged(self) -> bool:
        return False in (self.code_is_theirs, self.reflection_code_is_theirs)

    @property
    def shown(self) -> bool:
        """A review or an incident is reported only if it was attempted, or its code is claimed."""
        attempted = self.verdict.status != "todo" or self.code_is_theirs is not None
        return attempted or self.forged or self.lesson.kind == "lesson"


@dataclass(frozen=True)
class Report:
    """One submission, or a file that may be one: its rows, or why it has none."""

    path: Path
    learner: str | None = None
    error: str | None = None
    rows: list[Row] = field(default_factory=list)
    submission: Submission | None = None
    receipt: Receipt | None = None  # if it came through a board
    exports: list["Report"] = field(default_factory=list)  # if this is a whole account's report

    @property
    def modules(self) -> dict[str, bytes]:
        return self.submission.modules if self.submission else {}

    def rows_of(self, kind: str) -> list[Row]:
        return [row for row in self.rows if row.lesson.kind == kind]

    @property
    def shown(self) -> list[Row]:
        return [row for row in self.rows if row.shown]

    @property
    def clean(self) -> bool:
        """Only the lessons have to pass, but no code of any kind may be someone else's."""
        passed = all(row.verdict.passed for row in self.rows_of("lesson"))
        return passed and not self.error and not any(row.forged for row in self.rows)


@dataclass(frozen=True)
class Audit:
    lessons: list[Lesson]  # of any kind
    seed: str
    private: dict[str, list[Path]]  # test files, by lesson id

    def run(self, found: Found, count: Callable[[int, int], None]) -> list[Report]:
        reports = {report.path: report for report in read_all(found)}
        read = {path: x.submission for path, x in reports.items() if x.submission}
        edited = manifest.edited()
        tried = [x for x in self.lessons if x.kind == "lesson" and (edited or x.id in self.private)]
        self.try_the_tests(tried)

        shipped = (pair for each in assignments() for pair in each.blanks.items())
        blanks = {path.name: blank.read_bytes() for path, blank in shipped}
        due = {path: self.due(reports[path].receipt) for path in read}
        work = {
            path: [work_on(lesson, blanks | submission.modules) for lesson in due[path]]
            for path, submission in read.items()
        }
        distinct = dict.fromkeys(each for works in work.values() for each in works)
        verdicts: dict[Work, Verdict] = {}
        for each, verdict in in_parallel(self.grade, distinct, MOST_AT_ONCE):
            verdicts[each] = verdict
            count(len(verdicts), len(distinct))
        # Where nobody passes, the fault may be the course's.
        doubtful = {id for id, files in distinct if not set(files) <= blanks.items()}
        doubtful -= {id for (id, _), verdict in verdicts.items() if verdict.passed}
        self.try_the_tests([x for x in self.lessons if x.id in doubtful and x not in tried])

        for path, submission in read.items():
            graded = zip(due[path], work[path], strict=True)
            ours = borrowed(submission.modules)
            rows = [row_for(submission, x, verdicts[each], x.id in ours) for x, each in graded]
            reports[path] = replace(reports[path], rows=rows)
            for unread in self.left_out(reports[path], submission):
                reports.setdefault(unread.path, unread)
        return list(reports.values())

    def due(self, receipt: Receipt | None) -> list[Lesson]:
        """A board's download repeats a learner's work, and says where each piece first came."""
        return [x for x in self.lessons if not receipt or x.id in receipt.lessons]

    def left_out(self, report: Report, submission: Submission) -> Iterator[Report]:
        """Misnamed modules that matter here. In a clone, a draft beside a pass doesn't."""
        is_clone = report.path.is_dir() and not submission.claims
        rows = [row for row in report.rows if not (is_clone and row.verdict.passed)]
        for name, id in submission.misnamed.items():
            if any(id == r.lesson.id or (r.lesson.together and id < r.lesson.id) for r in rows):
                yield Report(report.path / name, error=misnamed_as(id))

    def try_the_tests(self, chosen: list[Lesson]) -> None:
        list(in_parallel(self.check_reference, chosen, MOST_AT_ONCE))

    def check_reference(self, grader: Grader, lesson: Lesson) -> None:
        """A test that can't run, or that the reference fails, would fail the whole class."""
        try:
            verdict = self.check(grader, lesson, lesson.solution)
        except (CallcheckError, OSError) as error:
            raise CallcheckError(say("audit.course_broken", cause=error)) from None
        if not verdict.passed:
            first = verdict.failures[0] if verdict.failures else Failure()
            test = first.test or lesson.examples.name
            values = {"id": lesson.id, "test": test, "message": first.message}
            raise CallcheckError(say("audit.reference_fails", **values))

    def check(self, grader: Grader, lesson: Lesson, source: Path) -> Verdict:
        return grader.run(lesson, source, self.seed, private=self.private.get(lesson.id, ()))

    def grade(self, grader: Grader, work: Work) -> Verdict:
        lesson = next(lesson for lesson in self.lessons if lesson.id == work[0])
        with tempfile.TemporaryDirectory(prefix="callcheck-", ignore_cleanup_errors=True) as folder:
            source = Path(folder, places()[lesson.starter.name])
            for name, data in work[1]:
                (file := Path(folder, places()[name])).parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(data)
            if untouched(lesson, source):
                return unchecked(lesson)
            with suppress(Exception):
                return self.check(grader, lesson, source)
            # The fault is the module's only if the reference can be checked, and it still can't.
            self.check_reference(grader, lesson)
            try:
                return self.check(grader, lesson, source)
            except Exception as error:  # whatever one module does to its check, the others go on
                return unchecked(lesson, Failure(problem=say("audit.check_broke", cause=error)))


def read_all(found: Found) -> Iterator[Report]:
    """A report with no rows yet for each submission, of which a board's download holds many."""
    reader = Reader()
    for place, reason in found.items():
        if reason:
            yield Report(place, error=reason)
            continue
        for path, result, receipt in reader.read(place):
            if isinstance(result, Unreadable):
                yield Report(path, error=str(result))
            else:
                yield Report(path, result.learner, submission=result, receipt=receipt)


def work_on(lesson: Lesson, modules: dict[str, bytes]) -> Work:
    """A board stores digests of this, so for a released lesson it must stay as it is."""
    earlier = [name for name in module_names() if lesson.together and name < lesson.starter.name]
    names = [*earlier, *(path.name for path in lesson.blanks)]
    return lesson.id, tuple((name, modules[name]) for name in names if name in modules)


def row_for(submission: Submission, lesson: Lesson, verdict: Verdict, is_borrowed: bool) -> Row:
    claims = submission.claims.get(lesson.id, {})
    source = submission.modules.get(lesson.starter.name, b"")

    def is_theirs(code: Any, checkpoint: Checkpoint) -> bool | None:
        return (
            None if code is None else code == claim_code(submission.learner, lesson.id, checkpoint)
        )

    return Row(
        lesson,
        verdict,
        code_is_theirs=is_theirs(claims.get("claim_code"), "tests"),
        reflection_code_is_theirs=is_theirs(claims.get("reflection_code"), "reflection"),
        copy_of_reference=lesson.kind == "lesson" and is_copy(source, lesson),
        hints=sum(claims.get("hints", {}).values()),
        revealed=bool(claims.get("revealed")),
        answers=claims.get("answers", []),
        borrowed=is_borrowed,
    )


def hardest_clauses(reports: list[Report]) -> list[dict[str, Any]]:
    """Each lesson's clause that somebody fails, the most failed first. A blank isn't a failure."""
    rows = [row for x in reports for row in x.rows_of("lesson") if row.verdict.status != "todo"]
    attempts = Counter(row.lesson.id for row in rows)
    failing = Counter(
        (row.lesson.id, clause.id, clause.title)
        for row in rows
        for clause in row.lesson.contract.clauses.values()
        if row.verdict.clauses[clause.id] == "failing"
    )
    return [
        {
            "lesson": lesson,
            "clause": id,
            "title": title,
            "failing": n,
            "attempted": attempts[lesson],
        }
        for (lesson, id, title), n in failing.most_common()
    ]


def chosen_lessons(typed: str | None) -> list[Lesson]:
    """From a list such as `1-4,7,r1-4,i1`. These are what a gradebook has marks for."""
    if typed is None:
        return lessons()
    chosen: set[tuple[str, int]] = set()
    for part in re.split("[,、]", unicodedata.normalize("NFKC", typed)):
        ends = [end.strip() for end in re.split("[-–]", part, maxsplit=1)]
        first = find(ends[0])
        letter = first.id[0] if first.kind != "lesson" and ends[-1].isdigit() else ""  # as in r1-4
        last = find(letter + ends[-1])
        if first.kind != last.kind:
            raise CallcheckError(say("audit.mixed_range", typed=part.strip()))
        low, high = sorted((first.number, last.number))
        chosen.update((first.kind, number) for number in range(low, high + 1))
    return [each for each in assignments() if (each.kind, each.number) in chosen]


def with_what_follows(chosen: list[Lesson]) -> list[Lesson]:
    """Those, their reviews, and the incidents that come after them."""
    ids = {each.id for each in chosen}
    return [
        each
        for each in assignments()
        if each.id in ids
        or (isinstance(each, Review) and each.of.id in ids)
        or (isinstance(each, Incident) and each.after in ids)
    ]


def private_tests(typed: str | None) -> dict[str, list[Path]]:
    """The files named test_ID.py or test_ID_anything.py in a folder, by lesson id."""
    if typed is None:
        return {}
    found: dict[str, list[Path]] = {}
    for path in sorted(typed_path(typed).resolve().glob("[!_.]*.py")):
        if not (match := re.fullmatch(r"test_(l\d\d)(_\w+)?", path.stem)):
            raise CallcheckError(say("audit.private_name", file=path.name))
        found.setdefault(find(match[1]).id, []).append(path)
    if not found:
        raise CallcheckError(say("audit.no_private", path=typed))
    return found

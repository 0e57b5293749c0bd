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
from callcheck.classroom.submission import Submission, Unreadable, misnamed_as
from callcheck.course import Lesson, find, lessons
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
    """One learner's work on one lesson."""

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

    @property
    def clean(self) -> bool:
        return not self.error and all(row.verdict.passed and not row.forged for row in self.rows)


@dataclass(frozen=True)
class Audit:
    lessons: list[Lesson]
    seed: str
    private: dict[str, list[Path]]  # test files, by lesson id

    def run(self, found: Found, count: Callable[[int, int], None]) -> list[Report]:
        reports = {report.path: report for report in read_all(found)}
        read = {path: x.submission for path, x in reports.items() if x.submission}
        edited = manifest.edited()
        tried = [lesson for lesson in self.lessons if edited or lesson.id in self.private]
        self.try_the_tests(tried)

        course = lessons()
        blanks = {lesson.starter.name: lesson.blank_starter.read_bytes() for lesson in course}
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
            source = Path(folder, "starter", lesson.starter.name)
            source.parent.mkdir()
            for name, data in work[1]:
                source.with_name(name).write_bytes(data)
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
    own = lesson.starter.name
    names = [name for name in modules if name == own or (lesson.together and name < own)]
    return lesson.id, tuple((name, modules[name]) for name in names)


def row_for(submission: Submission, lesson: Lesson, verdict: Verdict, is_borrowed: bool) -> Row:
    claims = submission.claims.get(lesson.id, {})

    def is_theirs(code: Any, checkpoint: Checkpoint) -> bool | None:
        return (
            None if code is None else code == claim_code(submission.learner, lesson.id, checkpoint)
        )

    return Row(
        lesson,
        verdict,
        code_is_theirs=is_theirs(claims.get("claim_code"), "tests"),
        reflection_code_is_theirs=is_theirs(claims.get("reflection_code"), "reflection"),
        copy_of_reference=is_copy(submission.modules.get(lesson.starter.name, b""), lesson),
        hints=sum(claims.get("hints", {}).values()),
        revealed=bool(claims.get("revealed")),
        answers=claims.get("answers", []),
        borrowed=is_borrowed,
    )


def hardest_clauses(reports: list[Report]) -> list[dict[str, Any]]:
    """Each clause that somebody fails, the most failed first. A blank isn't a failure."""
    rows = [row for report in reports for row in report.rows if row.verdict.status != "todo"]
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
    """From a list such as `1-4,7`."""
    if typed is None:
        return lessons()
    numbers: set[int] = set()
    for part in re.split("[,、]", unicodedata.normalize("NFKC", typed)):
        ends = sorted(find(end).number for end in re.split("[-–]", part, maxsplit=1))
        numbers.update(range(ends[0], ends[-1] + 1))
    return [lesson for lesson in lessons() if lesson.number in numbers]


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

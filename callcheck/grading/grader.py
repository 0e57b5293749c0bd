"""Gives a verdict the quickest way that is sound: from the file, the cache or a worker."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from queue import LifoQueue
from typing import TYPE_CHECKING, Self, TypeVar

from callcheck import IN_BROWSER
from callcheck.course import Lesson, Step
from callcheck.grading import cache
from callcheck.grading.capstone import with_causes
from callcheck.grading.loader import LoadError, read_source
from callcheck.grading.verdict import Verdict, unchecked

if TYPE_CHECKING:
    from callcheck.grading.supervisor import Worker

# Forking is safe here only on Linux: macOS's system libraries don't survive it.
CAN_FORK = sys.platform == "linux"

Job = TypeVar("Job")
Result = TypeVar("Result")


class Grader:
    """Grades one module at a time. A `warm` one pays for slow imports once, for many checks."""

    def __init__(self, *, warm: bool = False, fork: bool = CAN_FORK) -> None:
        self.warm, self.fork = warm, fork
        self.worker: Worker | None = None
        self.course = ""  # the digest of the course that the worker has imported
        self.meanwhile: Callable[[], object] = tuple  # what to do while a worker starts

    def grade(
        self,
        lesson: Lesson,
        seed: str,
        course: str | None = None,
        first: Step | None = None,
        early: Callable[[Verdict], object] = id,
    ) -> Verdict:
        """The verdict on the learner's starter, as it is on disk now.

        If a check is needed, the step `first` goes first, and `early` gets its verdict at once.
        """
        if untouched(lesson, lesson.starter):
            return unchecked(lesson)
        course = course or cache.course_digest()
        key = cache.key(lesson, seed, course)
        if verdict := cache.recall(lesson, key):
            return verdict
        self.prepare(course)
        self.meanwhile()

        def explained(verdict: Verdict) -> Verdict:
            if not lesson.together:
                return verdict
            return with_causes(lesson, verdict, lambda other: self.grade(other, seed, course))

        clauses = lesson.clauses_through(first) if first else []
        verdict = self.run(lesson, lesson.starter, seed, clauses=clauses)
        if first and not verdict.unloadable:
            early(explained(verdict))
            # A later step may well call the code that had to be stopped.
            steps = lesson.steps[: lesson.steps.index(first) if verdict.cut_short else None]
            if rest := [x for step in steps for x in step.clauses if x not in clauses]:
                verdict = verdict.joined(self.run(lesson, lesson.starter, seed, clauses=rest))
        verdict = explained(verdict)
        # A save during the check leaves it unclear which version was graded.
        if not verdict.cut_short and key == cache.key(lesson, seed, course):
            cache.keep(lesson, key, verdict)
        return verdict

    def prepare(self, course: str | None = None) -> None:
        """Start a worker now, so that it is ready by the time of the next check."""
        if IN_BROWSER:
            self.course = course or self.course
        else:
            self.ready_worker(course)

    def ready_worker(self, course: str | None = None) -> "Worker":
        from callcheck.grading.supervisor import Worker  # which needs psutil

        course = course or self.course or cache.course_digest()
        if self.worker and (course != self.course or self.worker.process.poll() is not None):
            self.close()
        self.worker = self.worker or Worker(warm=self.warm, fork=self.fork)
        self.course = course
        return self.worker

    def run(
        self,
        lesson: Lesson,
        source: Path,
        seed: str,
        first_failure: bool = False,
        private: Sequence[Path] = (),
        clauses: Sequence[str] = (),
    ) -> Verdict:
        """Run the lesson's tests, and any `private` test files, on any module, with no cache."""
        options = {"first_failure": first_failure, "clauses": clauses}
        if IN_BROWSER:
            from callcheck.grading.in_page import judge_in_page

            key = cache.key(lesson, seed, self.course) if source == lesson.starter else ""
            return judge_in_page(lesson, source, seed, key, private=private, **options)
        try:
            worker, files = self.ready_worker(), [*map(str, private)]
            verdict = worker.check(lesson, source, seed=seed, private=files, **options)
        except BaseException:
            self.close()
            raise
        if not self.fork:  # that worker is spent
            self.close()
            if self.warm:
                self.prepare()
        return verdict

    def close(self) -> None:
        if self.worker:
            self.worker.close()
            self.worker = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def untouched(lesson: Lesson, source: Path) -> bool:
    files = [source, *lesson.beside(source).values()]
    pairs = zip(files, lesson.blanks.values(), strict=False)
    with suppress(LoadError):
        return all(read_source(file) == read_source(blank) for file, blank in pairs)
    return False


def grade_all(lessons: Sequence[Lesson], seed: str) -> Iterator[tuple[Lesson, Verdict]]:
    """Grade lessons side by side, and yield each verdict as it comes."""
    course = cache.course_digest()
    unknown = []
    for lesson in lessons:
        blank = unchecked(lesson) if untouched(lesson, lesson.starter) else None
        if verdict := blank or cache.recall(lesson, cache.key(lesson, seed, course)):
            yield lesson, verdict
        elif IN_BROWSER:  # which has no threads
            yield lesson, Grader().grade(lesson, seed, course)
        else:
            unknown.append(lesson)
    if unknown:
        yield from in_parallel(lambda grader, x: grader.grade(x, seed, course), unknown, most=4)


def in_parallel(
    work: Callable[[Grader, Job], Result], jobs: Iterable[Job], most: int
) -> Iterator[tuple[Job, Result]]:
    """Share the jobs among one grader a core, up to `most`."""
    from concurrent.futures import ThreadPoolExecutor, as_completed  # slow to import

    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    width = min(most, cores)
    idle: LifoQueue[Grader] = LifoQueue()

    def do(job: Job) -> tuple[Job, Result]:
        grader = idle.get()
        try:
            return job, work(grader, job)
        finally:
            idle.put(grader)

    with ExitStack() as stack:
        for _ in range(width):
            idle.put(stack.enter_context(Grader()))
        pool = ThreadPoolExecutor(width)
        stack.callback(pool.shutdown, cancel_futures=True)
        for future in as_completed([pool.submit(do, job) for job in jobs]):
            yield future.result()

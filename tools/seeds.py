"""Check that the solution and every right answer pass, whatever a learner's name is.

python -m tools.seeds l01 l02 --seeds 200    (or with no ids, all)
"""

import os
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from callcheck.course import Lesson, lessons
from callcheck.grading.loader import short_path
from tests.answers import right_answers
from tools.command import lesson_named, parser_for


class EverySeed:
    """A pytest plugin that runs each test which draws on `rng` once for each seed."""

    def __init__(self, count: int) -> None:
        self.count = count
        self.seed = ""
        self.ran: set[str] = set()
        self.failures: dict[str, str] = {}

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        tests = [item for item in session.items if "rng" in getattr(item, "fixturenames", ())]
        for number in range(self.count):
            self.seed = session.config.option.seed = f"seed-{number}"
            for test in tests:
                test.ihook.pytest_runtest_protocol(item=test, nextitem=None)
        return True

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self.ran.add(self.seed)
        if not report.passed:
            self.failures.setdefault(self.seed, f"{report.nodeid}\n{report.longreprtext[-1500:]}")


def right_modules(lesson: Lesson) -> Iterator[Path]:
    yield lesson.solution
    with TemporaryDirectory() as folder:
        for name, source in right_answers(lesson).items():
            (path := Path(folder, f"{name}.py")).write_text(source, "utf-8")
            yield path


def is_fair(lesson: Lesson, source: Path, count: int) -> bool:
    run = EverySeed(count)
    pytest.main(
        ["-pno:terminal", f"--source={source}", *map(short_path, lesson.tests)], plugins=[run]
    )
    passed = len(run.ran) - len(run.failures)
    print(f"{lesson.id} {source.name}: {passed} of {count}", flush=True)
    for seed, failure in list(run.failures.items())[:1]:
        print(f"With --seed {seed}, {failure}")
    return passed == count


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("lessons", nargs="*", type=lesson_named, metavar="ID")
    parser.add_argument("--seeds", type=int, default=200)
    args = parser.parse_args()
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    fair = [
        is_fair(lesson, source, args.seeds)
        for lesson in args.lessons or lessons()
        for source in right_modules(lesson)
    ]
    sys.exit(0 if all(fair) else 1)


if __name__ == "__main__":
    main()

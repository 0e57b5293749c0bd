"""Runs one lesson's tests on one module, in this process, and tells of each result as it comes.

It needs no thread, child process or psutil. Stopping a runaway is the job of whoever calls it.
"""

import os
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import chdir, contextmanager, redirect_stdout
from dataclasses import asdict, dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any
from unittest.mock import patch

import pytest

from callcheck import ROOT, CallcheckError
from callcheck.course import Lesson
from callcheck.grading import fixtures
from callcheck.grading.attempts import Attempt, Failed, NoInput, explain, line_of
from callcheck.grading.loader import LoadError, check_names, load, short_path, unload
from callcheck.grading.outcome import Event, read_outcome
from callcheck.grading.printed import Printed, Start
from callcheck.grading.short_text import show_error
from callcheck.grading.verdict import Failure, Verdict
from callcheck.words import say

UNUSED_PLUGINS = [
    *("cacheprovider", "capture", "debugging", "doctest", "faulthandler", "junitxml", "logging"),
    *("pastebin", "stepwise", "terminal", "threadexception", "unittest", "unraisableexception"),
    "warnings",
]


@dataclass(frozen=True)
class Check:
    lesson: Lesson
    source: Path
    seed: str
    first_failure: bool = False  # stop at the failure that a full run would show first
    private: Sequence[Path] = ()  # more test files
    clauses: Sequence[str] = ()  # run only their tests; with none, all


class Judge:
    """A pytest plugin. It calls `tell` with each event, which `read_outcome` makes a verdict of."""

    def __init__(
        self,
        check: Check,
        tell: Callable[[Event], object],
        left_behind: Callable[[], dict[str, str] | None] = lambda: None,
    ) -> None:
        self.check, self.lesson = check, check.lesson
        self.tell, self.left_behind = tell, left_behind
        self.failure: Failure | None = None
        self.ending: Event | None = None  # why the tests can't go on
        self.clause = ""  # of the test that is running
        self.first_to_print: dict[str, Start] = {}

    def run(self, scratch: Path) -> None:
        """Whatever this changes in the process is put back."""
        keyboard, path = NoInput(), [str(ROOT), *sys.path]
        with (
            chdir(scratch),
            patch.multiple(sys, stdin=keyboard, breakpointhook=keyboard.read, path=path),
            patch.multiple(sys, stdout=Printed(most=0), stderr=Printed(most=0)),
            patch.dict(os.environ, PYTEST_ADDOPTS="", PYTEST_PLUGINS=""),
            patch.object(Printed, "listener", self.heard),
            solution_hidden(self.check),
        ):
            self.ending = self.why_unloadable()
            if not self.ending:
                pytest.main(self.arguments(scratch), plugins=[fixtures, self])
        self.tell(self.ending or {"finished": True})

    def heard(self, printed: Start) -> None:
        if printed.shown and self.first_to_print.setdefault(self.clause, printed) is printed:
            self.tell({"printed": [printed.call, printed.shown]})

    def arguments(self, scratch: Path) -> list[str]:
        settings = scratch / "pytest.ini"  # so that nobody's own settings are read
        settings.write_text("[pytest]\n", "utf-8")
        return [
            *(f"--config-file={settings}", "--noconftest", "--disable-plugin-autoload"),
            *("--assert=plain", "--import-mode=importlib", f"--basetemp={scratch / 'tmp'}"),
            *(f"-pno:{name}" for name in UNUSED_PLUGINS),
            *(f"--source={self.check.source}", f"--seed={self.check.seed}"),
            f"--lesson={self.lesson.id}",
        ]

    def why_unloadable(self) -> Event | None:
        if missing := [path for path in self.lesson.tests if not path.is_file()]:
            return {"broken": say("grading.no_tests", file=short_path(missing[0]))}
        self.tell({"started": {}})
        try:
            with redirect_stdout(Printed()):
                check_names(self.lesson, module := load(self.lesson, self.check.source))
        except LoadError as error:
            return {"unloadable": asdict(Failure(problem=str(error), line=error.line))}
        except BaseException as error:
            problem = say("grading.import_failed", error=show_error(error))
            problem, _ = explain(error) or (problem, False)
            return {"unloadable": asdict(Failure(problem=problem, line=line_of(error)))}
        unload(module)
        self.tell({"loaded": True})
        return None

    def pytest_collection(self, session: pytest.Session) -> bool:
        """The files aren't given as arguments, where pytest would misread a [ in a path."""
        for path in [*self.lesson.tests, *self.check.private]:
            file = pytest.Module.from_parent(session, path=path, nodeid=short_path(path))
            session.items += (items := list(session.genitems(file)))
            if not items:
                self.give_up(say("grading.empty_tests", file=short_path(path)))
        tests = {name_of(item): clause_of(item) for item in session.items}
        known = list(self.lesson.contract.clauses)
        if strays := [test for test, clause in tests.items() if clause not in known]:
            self.give_up(say("grading.no_clause", test=strays[0], example=known[0]))
        elif odd := [clause for clause in known if clause not in tests.values()]:
            self.give_up(say("grading.unmatched", clauses=", ".join(odd)))
        else:
            # Step by step, so that a step which never ends doesn't hide the ones before it.
            order = list(self.check.clauses or self.lesson.clause_order)
            chosen = (item for item in session.items if clause_of(item) in order)
            session.items = sorted(chosen, key=lambda item: order.index(clause_of(item)))
        self.tell({"tests": {name_of(item): clause_of(item) for item in session.items}})
        return True

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self.give_up(report.longreprtext.strip().splitlines()[-1])

    def give_up(self, cause: str) -> None:
        """The course is at fault, and not the module."""
        self.ending = self.ending or {"broken": cause}

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        for item, following in zip(session.items, [*session.items[1:], None], strict=False):
            if self.ending or (self.failure and self.check.first_failure):
                break
            hidden = item.path != self.lesson.examples
            place = {"clause": clause_of(item), "test": name_of(item), "hidden": hidden}
            self.tell({"started": place})
            self.failure, self.clause = None, clause_of(item)
            item.ihook.pytest_runtest_protocol(item=item, nextitem=following)
            if leftover := self.left_behind():
                call = Attempt.latest.call if Attempt.latest else ""
                self.ending = {"stopped": {**leftover, "call": call}}
            if not self.ending:
                failure = self.failure and asdict(self.failure) | place
                self.tell({"test": place["test"], "failure": failure})
        return True

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> pytest.TestReport:
        if call.excinfo and not self.failure:
            self.failure = self.failure_from(call.excinfo.value)
        # Made here, since pytest's own report spends its time on a traceback that nobody sees.
        outcome: Any = "failed" if call.excinfo else "passed"
        when: Any = call.when
        return pytest.TestReport(item.nodeid, ("", None, ""), {}, outcome, None, when)

    def failure_from(self, error: BaseException) -> Failure:
        if isinstance(error, Failed):
            return error.failure
        if isinstance(error, LoadError):
            return Failure(problem=str(error), line=error.line)
        if isinstance(error, MemoryError):
            error.__context__ = None
            line = line_of(error)
            error.__traceback__ = None  # lets go of the memory
            self.ending = {"stopped": {"problem": say("grading.memory"), "line": line}}
            return Failure()
        if isinstance(error, CallcheckError):  # a damaged recording, say
            self.give_up(str(error))
        problem, unwritten = explain(error) or ("", False)
        if not problem and Attempt.latest:
            # The test tripped over a result of the wrong form, such as None for a list.
            try:
                Attempt.latest.fail(say("grading.usable"))
            except Failed as failed:
                return replace(failed.failure, difference=show_error(error))
        return Failure(
            problem=problem or show_error(error), unwritten=unwritten, line=line_of(error)
        )


@cache
def warm_up() -> None:
    """The SDK builds its models on first use, so use it once."""
    from callcheck.replay import chat_reply, scripted, tool_call

    client = scripted(chat_reply(calls=[tool_call("f", {})], tokens=(1, 1)), {"response": {}})
    client.chat.completions.create(model="", messages=[{"role": "user", "content": ""}]).to_dict()
    client.responses.create(model="", input="")


@contextmanager
def solution_hidden(check: Check) -> Iterator[None]:
    """So that no other module can import it, by any route."""
    name = f"solution.{check.lesson.module}"
    loaded = sys.modules.get(name)
    if check.source != check.lesson.solution:
        sys.modules[name] = None  # type: ignore[assignment]
    try:
        yield
    finally:
        if loaded:
            sys.modules[name] = loaded
        elif sys.modules.get(name) is None:
            sys.modules.pop(name, None)


def name_of(item: pytest.Item) -> str:
    return f"{short_path(item.path)}::{item.name}"


def clause_of(item: pytest.Item) -> str:
    mark = item.get_closest_marker("clause")
    return str(mark.args[0]) if mark else item.name


def judge_here(check: Check) -> Verdict:
    """The verdict that a `Grader` would give, with none of its guards: a loop runs for ever."""
    events: list[Event] = []
    with tempfile.TemporaryDirectory(prefix="callcheck-", ignore_cleanup_errors=True) as scratch:
        Judge(check, events.append).run(Path(scratch))
    return read_outcome(check.lesson, events)

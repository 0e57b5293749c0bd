"""A browser has no child process, so there a check runs in the kernel, under these guards."""

import asyncio
import inspect
import signal
import sys
import tempfile
import time
import traceback
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib import import_module
from pathlib import Path
from types import CodeType, FrameType
from typing import Any
from unittest.mock import patch

import callcheck_clock as clock  # callcheck/site/static/clock.js

from callcheck.clock import other_loop_set_aside, run_virtually
from callcheck.course import Lesson
from callcheck.files import MB
from callcheck.grading import cache
from callcheck.grading.judge import Check, Judge, warm_up
from callcheck.grading.loader import LOADED_FILES, quote_line, short_path
from callcheck.grading.outcome import Event, read_outcome
from callcheck.grading.verdict import Verdict
from callcheck.words import say

SLOWER = 2  # a lesson's time limits are multiplied by this, since Python is slower here
monitoring: Any = vars(sys)["monitoring"]  # from Python 3.12
# A shelf for each key: a restart first checks the code from before, which may be stuck too.
STUCK = "stuck/{key:.16}"
TOOL = 4  # one of its ids that no kind of tool has claimed


class Overrun(BaseException):
    """Not an `Exception`, which the learner's code may well catch."""


def learners_line(frame: FrameType | None) -> str:
    places = ((each.f_code.co_filename, line) for each, line in traceback.walk_stack(frame))
    return next((quote_line(*place) for place in places if place[0] in LOADED_FILES), "")


def sleep(seconds: float) -> None:
    """Pyodide's own is deaf to the alarm."""
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        pass


class GuardedCheck:
    running: "GuardedCheck | None" = None

    def __init__(self, check: Check, key: str) -> None:
        """`key` is the one that the cache knows this check by."""
        self.check, self.key, self.limits = check, key, check.lesson.limits
        self.events: list[Event] = []
        self.stopped: dict[str, str] | None = None
        self.began, self.memory = clock.used(), clock.memory()
        self.test_began: float | None = None  # None while none of the learner's code runs

    def run(self) -> Verdict:
        for package in self.check.lesson.packages:  # before the clock starts
            import_module(package)
        if "openai" in self.check.lesson.packages:
            warm_up()
        self.began, self.memory = clock.used(), clock.memory()
        with (
            tempfile.TemporaryDirectory(prefix="callcheck-", ignore_cleanup_errors=True) as folder,
            suppress(Overrun),
            self.guards(),
        ):
            self.folder = Path(folder)
            Judge(self.check, self.tell, self.left_behind).run(self.folder)
        return read_outcome(self.check.lesson, self.events, self.stopped)

    @contextmanager
    def guards(self) -> Iterator[None]:
        with ExitStack() as stack:
            stack.enter_context(other_loop_set_aside())
            stack.enter_context(patch.object(GuardedCheck, "running", self))
            stack.enter_context(patch.object(time, "sleep", sleep))
            stack.enter_context(patch.object(asyncio, "run", lambda x, **_: run_virtually(x)))
            stack.enter_context(patch("os._exit", self.exit))
            stack.callback(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, self.look))
            monitoring.use_tool_id(TOOL, "callcheck")
            monitoring.register_callback(TOOL, monitoring.events.LINE, self.refuse_line)
            stack.callback(monitoring.free_tool_id, TOOL)
            stack.callback(clock.checked)
            yield

    def tell(self, event: Event) -> None:
        if self.stopped:  # what follows is only the effect of stopping it
            return
        self.events.append(event)
        if "printed" not in event:
            self.test_began = clock.used() if "started" in event else None
        if "started" in event:
            self.leave_verdicts()

    def leave_verdicts(self) -> None:
        """One endless call into C, such as sum(count()), hears no alarm, and a crash has no last
        word. The page then starts Python again, which finds one of these verdicts."""
        seconds = SLOWER * self.limits.test_seconds
        path = short_path(cache.path_of(self.check.lesson, STUCK.format(key=self.key)))
        stuck, crashed = say("grading.timeout", seconds=seconds), say("grading.crashed")
        clock.checking(seconds, path, self.entry(stuck), self.entry(crashed))

    def entry(self, problem: str) -> str:
        verdict = read_outcome(self.check.lesson, self.events, {"problem": problem})
        return cache.entry_of(self.key, verdict)

    def look(self, _: int, frame: FrameType | None) -> None:
        """The page's clock has this called a few times a second, whatever Python is doing."""
        if self.test_began is None or not (line := learners_line(frame)):
            return
        test, whole = SLOWER * self.limits.test_seconds, SLOWER * self.limits.check_seconds
        if clock.memory() - self.memory > self.limits.memory_mb * MB:
            self.stop(say("grading.memory"), line)
        if clock.used() - self.test_began > test:
            self.stop(say("grading.timeout", seconds=test), line)
        if clock.used() - self.began > whole:
            self.stop(say("grading.too_slow", seconds=whole), line)

    def stop(self, problem: str, line: str) -> None:
        self.stopped = self.stopped or {"problem": problem, "line": line}
        monitoring.set_events(TOOL, monitoring.events.LINE)
        raise Overrun

    def refuse_line(self, code: CodeType, _: int) -> None:
        """So that even a bare `except:` can't carry on."""
        if code.co_filename in LOADED_FILES:
            raise Overrun

    def exit(self, _: int) -> None:
        self.stop(say("grading.ended"), learners_line(inspect.currentframe()))

    def left_behind(self) -> dict[str, str] | None:
        moved = Path.cwd() != self.folder
        return self.stopped or ({"problem": say("grading.directory")} if moved else None)


def refuse_peeking(event: str, args: tuple[Any, ...]) -> None:
    if event == "open" and (running := GuardedCheck.running):
        solution = running.check.lesson.solution
        named = running.check.source != solution and str(args[0]).endswith(solution.name)
        if named and Path(args[0]).resolve() == solution:
            raise PermissionError(say("grading.peeked"))


sys.addaudithook(refuse_peeking)


def judge_in_page(lesson: Lesson, source: Path, seed: str, key: str, **options: Any) -> Verdict:
    if key and (stuck := cache.recall(lesson, key, STUCK.format(key=key))):
        return stuck
    return GuardedCheck(Check(lesson, source, seed, **options), key).run()

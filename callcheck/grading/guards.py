"""Inside the worker: guards against accidents in the learner's code. They are no sandbox."""

import faulthandler
import inspect
import os
import signal
import socket
import sys
import threading
import traceback
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn, TextIO

import psutil

from callcheck.course import Allowance
from callcheck.files import MB
from callcheck.grading.loader import LOADED_FILES, quote_line
from callcheck.words import say

hard_exit = os._exit
# Python's audit events for the things that can outlast a test. 3.11 has none for a thread.
LASTING = {
    **dict.fromkeys(("subprocess.Popen", "os.fork", "os.posix_spawn", "os.spawn"), "process"),
    "os.chdir": "directory",
}
WATCHED = {*LASTING, "open", "socket.getaddrinfo", "socket.connect"}


class Guards:
    def __init__(self, stack: TextIO, limits: Allowance, solution: Path | None) -> None:
        """Whatever ends this process early writes where it was to `stack`.

        `solution` is the file that the learner's code may not read.
        """
        self.stack, self.limits, self.solution = stack, limits, solution
        self.folder = Path.cwd()
        self.places: dict[str, tuple[str, int] | None] = {}  # where each kind was last started

        def hook(event: str, args: tuple[Any, ...]) -> None:
            if event in WATCHED:  # Even `id()` is an event, and a method would take twice as long.
                self.audit(event, args)

        sys.addaudithook(hook)
        faulthandler.enable(stack, all_threads=False)
        if sys.platform != "win32":  # It runs in C, so it works even inside one endless call.
            faulthandler.register(signal.SIGTERM, stack, all_threads=False, chain=True)
        os._exit = self.exit
        self.note_thread_starts()
        limit_memory(limits.memory_mb * MB)

    def note_thread_starts(self) -> None:
        start = threading.Thread.start

        def noted(thread: threading.Thread) -> None:
            self.places["thread"] = learners_place()
            start(thread)

        threading.Thread.start = noted  # type: ignore[assignment, method-assign]

    def exit(self, status: int) -> NoReturn:
        faulthandler.dump_traceback(self.stack, all_threads=False)
        hard_exit(status)

    def audit(self, event: str, args: tuple[Any, ...]) -> None:
        if event in LASTING:
            self.places[LASTING[event]] = learners_place()
        elif event == "open" and self.solution and str(args[0]).endswith(self.solution.name):
            if Path(args[0]).resolve() == self.solution:
                raise PermissionError(say("grading.peeked"))
        elif event == "socket.getaddrinfo" or (
            event == "socket.connect" and args[0].family in (socket.AF_INET, socket.AF_INET6)
        ):
            raise PermissionError(say("grading.offline"))

    def start_test(self) -> None:
        """Windows gives no warning before it ends a process, so note a slow line beforehand."""
        if sys.platform == "win32":
            faulthandler.dump_traceback_later(self.limits.test_seconds - 1, file=self.stack)

    def left_behind(self) -> dict[str, str] | None:
        """What the last test left that would spoil the next, and the line that did it."""
        if kind := self.leftover():
            place = self.places.get(kind)
            return {"problem": say(f"grading.{kind}"), "line": quote_line(*place) if place else ""}
        return None

    def leftover(self) -> str | None:
        for thread in threading.enumerate():
            if thread is not threading.current_thread():
                thread.join(0.2)
                if thread.is_alive():
                    return "thread"
        if "process" in self.places and (children := psutil.Process().children(recursive=True)):
            for child in children:
                with suppress(psutil.Error):
                    child.kill()
            return "process"
        return "directory" if Path.cwd() != self.folder else None


def learners_place() -> tuple[str, int] | None:
    stack = traceback.walk_stack(inspect.currentframe())
    places = ((frame.f_code.co_filename, line) for frame, line in stack)
    return next((place for place in places if place[0] in LOADED_FILES), None)


def limit_memory(more: int) -> None:
    """On Linux a runaway gets a MemoryError, on its own line. Elsewhere the parent watches."""
    if sys.platform == "linux":
        import resource

        limit = psutil.Process().memory_info().data + more
        with suppress(ValueError):  # a lower limit is already in force
            resource.setrlimit(resource.RLIMIT_DATA, (limit, limit))

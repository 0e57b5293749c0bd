"""Inside the worker: guards against accidents in the learner's code. They are no sandbox."""

import faulthandler
import io
import os
import socket
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn, TextIO

import psutil

from callcheck.grading.attempts import AskedForInput
from callcheck.grading.limits import MEMORY_BYTES, TEST_SECONDS
from callcheck.words import say

hard_exit = os._exit


class NoInput(io.StringIO):
    def read(self, *_: Any) -> NoReturn:
        raise AskedForInput

    readline = read


class Guards:
    def __init__(self, stack: TextIO) -> None:
        """Whatever ends this process early writes where it was to `stack`."""
        self.stack = stack
        self.folder = Path.cwd()
        self.started_a_process = False
        sys.stdin = NoInput()
        sys.addaudithook(self.audit)
        faulthandler.enable(stack, all_threads=False)
        os._exit = self.exit
        limit_memory()

    def exit(self, status: int) -> NoReturn:
        faulthandler.dump_traceback(self.stack, all_threads=False)
        hard_exit(status)

    def audit(self, event: str, args: tuple[Any, ...]) -> None:
        if event in ("subprocess.Popen", "os.fork", "os.posix_spawn", "os.spawn"):
            self.started_a_process = True
        elif event == "socket.getaddrinfo" or (
            event == "socket.connect" and args[0].family in (socket.AF_INET, socket.AF_INET6)
        ):
            raise PermissionError(say("grading.offline"))

    def start_clock(self) -> None:
        # This timer runs in C, so it also ends a loop that never lets go of the interpreter.
        faulthandler.dump_traceback_later(TEST_SECONDS, exit=True, file=self.stack)

    def stop_clock(self) -> None:
        faulthandler.cancel_dump_traceback_later()

    def left_behind(self) -> str | None:
        """A sentence on what the last test left that would spoil the next."""
        for thread in threading.enumerate():
            if thread is not threading.current_thread():
                thread.join(0.2)
                if thread.is_alive():
                    return say("grading.thread")
        if self.started_a_process and (children := psutil.Process().children(recursive=True)):
            for child in children:
                with suppress(psutil.Error):
                    child.kill()
            return say("grading.process")
        return say("grading.directory") if Path.cwd() != self.folder else None


def limit_memory() -> None:
    """On Linux a runaway gets a MemoryError, on its own line. Elsewhere the parent watches."""
    if sys.platform == "linux":
        import resource

        limit = psutil.Process().memory_info().data + MEMORY_BYTES
        with suppress(ValueError):  # a lower limit is already in force
            resource.setrlimit(resource.RLIMIT_DATA, (limit, limit))

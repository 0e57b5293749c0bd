"""The parent's side of the worker: start it, watch a check, and leave nothing running."""

import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from queue import Empty, SimpleQueue

import psutil

from callcheck import ROOT, CallcheckError
from callcheck.grading.limits import CHECK_SECONDS, MEMORY_BYTES, START_SECONDS
from callcheck.words import say

# Forking is safe here only on Linux: macOS's system libraries don't survive it.
CAN_FORK = sys.platform == "linux"


def environment() -> dict[str, str]:
    """No key, plugin or setting of the user's may reach a check."""
    theirs = ("OPENAI_", "CALLCHECK_", "PYTEST_", "PYTHONWARNINGS", "PYTHONOPTIMIZE", "PYTHONSAFE")
    kept = {name: value for name, value in os.environ.items() if not name.startswith(theirs)}
    return kept | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTHONHASHSEED": "0", "PYTHONUTF8": "1"}


class Worker:
    def __init__(self, *, warm: bool, fork: bool) -> None:
        self.fork = fork
        self.errors = tempfile.TemporaryFile()  # noqa: SIM115 (closed in close)
        flags = ["--warm"] * warm + ["--fork"] * fork
        self.process = subprocess.Popen(
            [sys.executable, "-m", "callcheck.grading.worker", *flags],
            cwd=ROOT,
            env=environment(),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self.errors,
            start_new_session=True,  # Ctrl-C is the parent's to handle
        )
        self.answers: SimpleQueue[bytes] = SimpleQueue()
        threading.Thread(target=self.listen, daemon=True).start()

    def listen(self) -> None:
        assert self.process.stdout
        with self.process.stdout as lines:
            for line in lines:
                self.answers.put(line.strip())
        self.answers.put(b"")

    def run(self, job: dict[str, object]) -> str | None:
        """Run one check to its end. If it had to be stopped from here, say why."""
        pid = self.start(job)
        family: set[psutil.Process] = set()
        deadline = time.monotonic() + CHECK_SECONDS
        reason = None
        try:
            while True:
                with suppress(Empty):
                    self.answers.get(timeout=0.1)
                    return reason
                with suppress(psutil.Error):
                    check = psutil.Process(pid)
                    family |= {check, *check.children(recursive=True)}
                    if check.memory_info().rss > 2 * MEMORY_BYTES:
                        reason = say("grading.memory")
                if time.monotonic() > deadline:
                    reason = say("grading.too_slow", seconds=CHECK_SECONDS)
                if reason:
                    end(pid, family)
        finally:
            end(pid, family)

    def start(self, job: dict[str, object]) -> int:
        assert self.process.stdin
        try:
            self.process.stdin.write(json.dumps(job).encode() + b"\n")
            self.process.stdin.flush()
            return int(self.answers.get(timeout=START_SECONDS))
        except (OSError, Empty, ValueError):
            self.errors.seek(0)
            last = self.errors.read().decode("utf-8", "replace").strip().rpartition("\n")[2]
            raise CallcheckError(say("grading.no_worker", cause=last)) from None

    def close(self) -> None:
        assert self.process.stdin
        with suppress(OSError):
            self.process.stdin.close()
        self.process.kill()
        self.process.wait()
        self.errors.close()


def end(pid: int, family: set[psutil.Process]) -> None:
    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(pid, signal.SIGKILL)
    for process in family:
        with suppress(psutil.Error):
            process.kill()

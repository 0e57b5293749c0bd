"""The parent's side of the worker: start it, watch a check, and leave nothing running."""

import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue

import psutil

from callcheck import ROOT, CallcheckError
from callcheck.course import Allowance, Lesson
from callcheck.grading.loader import own_files, quote_line
from callcheck.grading.meter import TICK, Meter
from callcheck.grading.outcome import read_outcome
from callcheck.grading.verdict import Verdict
from callcheck.words import say

START_SECONDS = 300  # a first import, behind a virus scanner, can be very slow


def environment() -> dict[str, str]:
    """No key, plugin or setting of the user's may reach a check."""
    theirs = ("OPENAI_", "CALLCHECK_", "PYTEST_", "PYTHONWARNINGS", "PYTHONOPTIMIZE", "PYTHONSAFE")
    kept = {name: value for name, value in os.environ.items() if not name.startswith(theirs)}
    return kept | {"PYTHONHASHSEED": "0", "PYTHONUTF8": "1"}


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

    def check(self, lesson: Lesson, source: Path, **options: object) -> Verdict:
        with tempfile.TemporaryDirectory(prefix="callcheck-", ignore_cleanup_errors=True) as folder:
            job = {"lesson": lesson.id, "language": lesson.language, "source": str(source)}
            pid = self.start({**job, **options, "scratch": folder})
            reason = self.watch(pid, lesson.limits, Path(folder, "events"))
            line = last_line(text_of(Path(folder, "stack")), own_files(lesson, source))
            last_words = {"problem": reason or say("grading.ended"), "line": line}
            return read_outcome(
                lesson, map(json.loads, lines_of(Path(folder, "events"))), last_words
            )

    def start(self, job: dict[str, object]) -> int:
        assert self.process.stdin
        with suppress(OSError, ValueError):
            self.process.stdin.write(json.dumps(job).encode() + b"\n")
            self.process.stdin.flush()
            for _ in range(START_SECONDS):  # not one long wait, which a pause would use up
                with suppress(Empty):
                    return int(self.answers.get(timeout=1))
        self.errors.seek(0)
        last = self.errors.read().decode("utf-8", "replace").strip().rpartition("\n")[2]
        raise CallcheckError(say("grading.no_worker", cause=last))

    def has_ended(self, wait: float) -> bool:
        with suppress(Empty):
            self.answers.get(timeout=wait)
            return True
        return False

    def watch(self, pid: int, limits: Allowance, events: Path) -> str | None:
        """Wait for one check to end. If it had to be stopped from here, say why."""
        family: set[psutil.Process] = set()
        meter, reason = None, None
        try:
            while not self.has_ended(1 if reason else TICK):
                if reason:  # it was asked to stop, and didn't
                    end(pid, family)
                    continue
                with suppress(psutil.Error):
                    process = psutil.Process(pid)
                    family |= {process, *process.children(recursive=True)}
                    meter = meter or Meter(process, limits)
                    if reason := meter.overrun(lines_of(events)):
                        process.terminate()
            return reason
        finally:
            end(pid, family)

    def close(self) -> None:
        assert self.process.stdin
        with suppress(OSError):
            self.process.stdin.close()
        self.process.kill()
        self.process.wait()
        self.errors.close()


def text_of(path: Path) -> str:
    return path.read_text("utf-8", "replace") if path.exists() else ""


def lines_of(path: Path) -> list[str]:
    return text_of(path).split("\n")[:-1]  # the last may be half written


def last_line(stack: str, own: dict[str, Path]) -> str:
    """The learner's line at which a worker ended, from the stack that it left."""
    files = {path.name: path for path in own.values()}
    frames = re.findall(r'File ".*[/\\](\w+\.py)", line (\d+)', stack)
    return next((quote_line(files[name], int(n)) for name, n in frames if name in files), "")


def end(pid: int, family: set[psutil.Process]) -> None:
    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(pid, signal.SIGKILL)
    for process in family:
        with suppress(psutil.Error):
            process.kill()

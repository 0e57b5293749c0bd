"""--self-test: the course's own tests, but for the slow ones."""

import os
import subprocess
import sys

from callcheck import ROOT
from callcheck.commands.context import Context


def main(_: Context) -> int:
    workers = min((os.cpu_count() or 1) + 1, 4)  # Many tests wait for a process or a server.
    command = [sys.executable, "-m", "pytest", f"-n{workers}", "--dist=worksteal"]
    command += ["-q", "-rfEs", "-m", "not slow", "-p", "no:nbval"]  # Its tests load it themselves.
    status = subprocess.call(command, cwd=ROOT)
    return status if status in (0, 1) else 2

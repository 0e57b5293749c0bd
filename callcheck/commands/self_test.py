"""--self-test: the course's own tests, but for the slow ones."""

import subprocess
import sys

from callcheck import ROOT
from callcheck.commands.context import Context


def main(_: Context) -> int:
    command = [sys.executable, "-m", "pytest", "-n", "auto", "--maxprocesses=4", "--dist=worksteal"]
    command += ["-q", "-rfEs", "-m", "not slow", "-p", "no:nbval"]  # Its tests load it themselves.
    status = subprocess.call(command, cwd=ROOT)
    return status if status in (0, 1) else 2

"""Runs the other programs that a build needs."""

import shutil
import subprocess
from pathlib import Path

from callcheck import CallcheckError
from callcheck.setup.installer import without_secrets
from callcheck.words import say


def from_node(name: str) -> str:
    if not (path := shutil.which(name)):
        raise CallcheckError(say("site.no_node", name=name))
    return path


def run(what: str, command: list[str | Path], folder: Path) -> None:
    done = subprocess.run(
        command,
        cwd=folder,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    if done.returncode:
        lines = without_secrets(done.stdout.decode("utf-8", "replace")).strip().splitlines()
        cause = "\n".join(f"  {line[:400]}" for line in lines[-8:])
        raise CallcheckError(say("site.failed", what=what, cause=cause))

"""Which Python has the locked packages: this one, or the course's own .venv."""

import hashlib
import re
import sys
import tomllib
from pathlib import Path

from callcheck import ROOT, CallcheckError
from callcheck.files import MB, decode, read_at_most
from callcheck.packages import versions
from callcheck.words import say

VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
LOCK = ROOT / "requirements.txt"
STAMP = VENV / "callcheck-install"  # UNFINISHED, or the hash of the lock that was installed
UNFINISHED = "unfinished"


def course_text(path: Path) -> str:
    try:
        return decode(read_at_most(path, MB))
    except (OSError, ValueError):
        raise CallcheckError(say("setup.no_file", file=path.name)) from None


def pins(lock: Path = LOCK) -> dict[str, str]:
    return dict(re.findall(r"^([\w.-]+)==(\S+)", course_text(lock), re.MULTILINE))


def lock_hash(lock: Path = LOCK) -> str:
    return hashlib.sha256(course_text(lock).encode()).hexdigest()


def stamp() -> str | None:
    return STAMP.read_text("utf-8") if STAMP.is_file() else None


def built() -> bool:
    return stamp() == lock_hash() and PYTHON.exists()


def in_venv() -> bool:
    return Path(sys.prefix).resolve() == VENV.resolve()


def ready() -> bool:
    """Whether this interpreter has each package that the course names, at its locked version."""
    if in_venv() and stamp() not in (None, lock_hash()):
        return False
    return has_locked("course", LOCK)


def has_locked(extra: str, lock: Path) -> bool:
    """A build's label doesn't count, as in 2.13.0+cpu."""
    project = tomllib.loads(course_text(ROOT / "pyproject.toml"))["project"]
    names = (re.split("[<>=]", need)[0] for need in project["optional-dependencies"][extra])
    locked, installed = pins(lock), versions()
    return all(installed.get(name, "").partition("+")[0] == locked.get(name) for name in names)


class Extra:
    """Packages that one command needs, and adds to .venv on first use."""

    def __init__(self, name: str) -> None:
        self.name, self.lock = name, ROOT / f"requirements-{name}.txt"
        self.stamp = STAMP.with_name(f"{STAMP.name}-{name}")

    def stamped(self) -> str | None:
        return self.stamp.read_text("utf-8") if self.stamp.is_file() else None

    def is_built(self) -> bool:
        return built() and self.stamped() == lock_hash(self.lock)

    def is_here(self) -> bool:
        if in_venv() and self.stamped() not in (None, lock_hash(self.lock)):
            return False
        return has_locked(self.name, self.lock)


BOARD = Extra("board")
SITE = Extra("site")
TRAINING = Extra("train")

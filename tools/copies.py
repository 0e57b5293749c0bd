"""A copy of the course as a newcomer gets it, whatever has been done to this one."""

import shutil
from pathlib import Path

from callcheck import ROOT
from callcheck.course import lessons

FOLDERS = ("callcheck", "lessons", "recordings", "solution", "tests/hidden", "tests/lessons")
FILES = ("verify.py", "pyproject.toml", "requirements.txt", "tests/__init__.py")


def fresh_copy(target: Path, *, solved: bool = False) -> Path:
    for folder in FOLDERS:
        shutil.copytree(ROOT / folder, target / folder, ignore=shutil.ignore_patterns(".*"))
    for name in FILES:
        shutil.copy(ROOT / name, target / name)
    (target / "starter").mkdir()
    (target / "starter" / "__init__.py").touch()
    for lesson in lessons():
        source = lesson.solution if solved else lesson.blank_starter
        shutil.copy(source, target / "starter" / lesson.starter.name)
    return target

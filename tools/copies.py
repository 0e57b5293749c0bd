"""A copy of the course as a newcomer gets it, whatever has been done to this one's starters."""

import compileall
import os
from functools import cache
from pathlib import Path

from callcheck import ROOT
from callcheck.layout import course_files, starters

IMPORTED = ("callcheck", "lessons", "solution", "tests/hidden", "tests/lessons")


def bytecode() -> dict[str, Path]:
    """Without it, the first command in each copy would spend most of its time compiling."""
    for folder in IMPORTED:
        compileall.compile_dir(ROOT / folder, quiet=2)
    found = (path for folder in IMPORTED for path in (ROOT / folder).rglob("__pycache__/*"))
    return {str(x.relative_to(ROOT)): x for x in found if x.suffix in (".pyc", ".json")}


@cache
def read_course(solved: bool) -> dict[str, tuple[bytes, int]]:
    """Each file's content and date. Bytecode holds while its source keeps its date."""
    files = course_files()
    for name, blank in starters(files).items():
        files[name] = files[name.replace("starter", "solution", 1)] if solved else blank
    files |= bytecode()
    return {name: (path.read_bytes(), path.stat().st_mtime_ns) for name, path in files.items()}


def fresh_copy(target: Path, *, solved: bool = False) -> Path:
    """Quicker than `lay_out`: there is nothing to keep, and a process reads the course once."""
    files = read_course(solved)
    for folder in {os.path.dirname(name) for name in files}:  # noqa: PTH120 (speed)
        (target / folder).mkdir(parents=True, exist_ok=True)
    for name, (data, date) in files.items():
        with open(path := f"{target}/{name}", "wb") as file:  # noqa: PTH123 (speed)
            file.write(data)
        os.utime(path, ns=(date, date))
    return target

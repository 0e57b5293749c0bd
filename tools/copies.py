"""A copy of the course as a newcomer gets it, whatever has been done to this one's starters."""

import compileall
import shutil
from functools import cache
from pathlib import Path

from callcheck import ROOT
from callcheck.layout import course_files, starters

IMPORTED = ("callcheck", "lessons", "solution", "tests/hidden", "tests/lessons")


@cache
def bytecode() -> dict[str, Path]:
    """Without it, the first command in each copy would spend most of its time compiling."""
    for folder in IMPORTED:
        compileall.compile_dir(ROOT / folder, quiet=2)
    found = (path for folder in IMPORTED for path in (ROOT / folder).rglob("__pycache__/*"))
    return {str(x.relative_to(ROOT)): x for x in found if x.suffix in (".pyc", ".json")}


def fresh_copy(target: Path, *, solved: bool = False) -> Path:
    """Quicker than `lay_out`, since there is nothing to keep."""
    files = course_files()
    for name, blank in starters(files).items():
        files[name] = files[name.replace("starter", "solution", 1)] if solved else blank
    files |= bytecode()
    for folder in {(target / name).parent for name in files}:
        folder.mkdir(parents=True, exist_ok=True)
    for name, source in files.items():
        shutil.copy2(source, target / name)  # Bytecode holds while its source keeps its date.
    return target

"""Finds handed-in work in a teacher's folders, and what looks like work but can't be graded."""

import os
import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from callcheck import CallcheckError
from callcheck.classroom.submission import INDEX, meant_for
from callcheck.course import Lesson, lessons
from callcheck.files import read_at_most, typed_path
from callcheck.grading.loader import MODULE_BYTES
from callcheck.layout import KIT, PARTS
from callcheck.words import say

# Only a zip can be read, but the others get a row that says so.
ARCHIVES = (".zip", ".zipx", ".7z", ".rar", ".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz")
# What checksum tools, signers and Windows leave beside a zip.
SIDECARS = (".md5", ".sha1", ".sha256", ".asc", ".sig", "zone.identifier")

Found = dict[Path, str | None]  # each path, with the reason if it won't be graded


def find_submissions(typed: list[str]) -> Found:
    course = lessons()
    found: dict[Path, tuple[Path, str | None]] = {}
    for path in map(typed_path, typed):
        if not path.exists():
            raise CallcheckError(say("audit.no_path", path=path))
        if not path.is_dir():  # named by itself, a zip is read whatever it is called
            found[path.resolve()] = path, say("audit.loose") if is_loose(path, course) else None
            continue
        if not (inside := list(submissions_in(path, course))):
            raise CallcheckError(say("audit.nothing_found", path=path))
        for each, reason in inside:
            found.setdefault(Path(os.path.realpath(each)), (each, reason))
    return dict(found.values())


def submissions_in(top: Path, course: list[Lesson]) -> Iterator[tuple[Path, str | None]]:
    """Archives, unpacked exports, working copies and strays, at any depth."""
    closed: list[OSError] = []
    owned: set[Path] = set()  # folders of a learner's, where other files are their own affair
    for walked, folders, files in os.walk(top, onerror=closed.append):
        place, skipped = Path(walked), {"__MACOSX", "__pycache__"}
        if "starter" in folders:
            skipped |= {"starter", KIT.name, *PARTS}
            yield place, None
        elif "pyvenv.cfg" in files:
            folders.clear()
        # An export may have been unpacked straight into the folder that holds the others.
        is_learners = "starter" in folders and (place != top or INDEX not in files)
        if is_learners or place.parent in owned:
            owned.add(place)
        folders[:] = sorted(name for name in folders if name[0] != "." and name not in skipped)
        linked = (place / name for name in folders if (place / name).is_symlink())
        yield from ((path, None) for path in linked if (path / "starter").is_dir())
        for path in sorted(place / name for name in files if name[0] != "."):
            if path.name.lower().endswith(ARCHIVES):
                yield path, None
            elif place in owned:
                continue
            elif is_loose(path, course):
                yield path, say("audit.loose")
            elif is_renamed_zip(path):
                yield path, say("audit.not_named_zip")
    for error in closed:
        yield Path(error.filename), say("audit.damaged", cause=error.strerror)


def is_loose(path: Path, course: list[Lesson]) -> bool:
    """A lesson's module, by its name or by what it defines; its notebook; or an index alone."""
    name = path.name.lower()
    if name == INDEX:
        return not path.with_name("starter").is_dir()
    if name.endswith(".ipynb"):
        return any(lesson.notebook.stem in name for lesson in course)
    if meant_for(name):
        return True
    if name.endswith((".py", ".py.txt")) and path.is_file():
        with suppress(OSError, ValueError):
            source = read_at_most(path, MODULE_BYTES)
            defined = set(map(bytes.decode, re.findall(rb"(?m)^(?:def|class) (\w+)", source)))
            return any(len(defined & {*x.requires}) > len(x.requires) / 2 for x in course)
    return False


def is_renamed_zip(path: Path) -> bool:
    """By its name or by what it holds. A spreadsheet is a zip too, but holds no module."""
    name = path.name.lower()
    if re.search(r"\.zip(?![a-z])", name):
        return not name.endswith(SIDECARS)
    if path.is_file():
        with suppress(Exception), zipfile.ZipFile(path) as archive:  # it raises a dozen kinds
            return any(map(meant_for, archive.namelist()))
    return False

"""Bring everything that is derived from the lessons and the kit up to date, and check it.

python -m tools.refresh            (runs and tests the lessons changed since the last commit)
python -m tools.refresh l03 l04    (or those named; --all for every one)
python -m tools.refresh --same     (the English was reworded, and each translation is still right)
python -m tools.refresh --check    (write nothing and run nothing: is anything out of date?)
"""

import re
import subprocess
import sys
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

from callcheck import ROOT, CallcheckError
from callcheck.course import (
    Lesson,
    assignments,
    find,
    incidents,
    is_lesson_module,
    lessons,
    with_a_page,
)
from callcheck.grading.loader import load, short_path
from callcheck.words import TRANSLATIONS
from tools import manifest, notebooks, schemas, translations
from tools.blanks import blank_of
from tools.command import parser_for
from tools.tables import tables

Files = dict[Path, str]


def git(*arguments: str) -> str:
    """Empty where git can't say, as in a copy that `callcheck init` made."""
    try:
        done = subprocess.run(["git", *arguments], cwd=ROOT, capture_output=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        return ""
    return done.stdout.decode()


def text_of(path: Path) -> str | None:
    return path.read_text("utf-8") if path.is_file() else None


def blanks() -> dict[Path, Path]:
    return {path: blank for each in assignments() for path, blank in each.blanks.items()}


def starters() -> Files:
    files = {}
    for lesson in lessons():
        files[lesson.blank_starter] = blank_of(lesson)
    for path, blank in blanks().items():
        if text_of(path) in (None, text_of(blank), git("show", f"HEAD:./{short_path(blank)}")):
            files[path] = files.get(blank) or blank.read_text("utf-8")  # Anything else is work.
    for path in ROOT.glob("solution/[!_]*.py"):
        if not is_lesson_module(path.name):
            files[ROOT / "starter" / path.name] = path.read_text("utf-8")
    return files


def logs() -> Files:
    """Each incident's, as its faulty program writes it."""
    return {
        each.folder / "log.txt": import_module(each.cases).morning(load(each, each.blank_starter))
        + "\n"
        for each in incidents()
    }


def changed_lessons() -> list[Lesson]:
    changes = git("status", "--porcelain", "--untracked-files=all")
    return [x for x in with_a_page() if re.search(rf"[/_]l?{x.id.lstrip('l')}[/_.]", changes)]


def unfinished() -> Iterator[str]:
    for lesson in assignments():
        if any(text_of(path) != text_of(blank) for path, blank in lesson.blanks.items()):
            yield f"A starter is not blank; run `python verify.py --reset {lesson.id}`"
    for part in ("lessons", "solution", "tests/answers", "tests/hidden", "tests/lessons"):
        for path in sorted((ROOT / part).rglob("*.*")):
            if path.suffix != ".pyc" and path.is_file() and b"TODO" in path.read_bytes():
                yield f"{short_path(path)} still has a TODO"


def refresh(chosen: list[Lesson], same: bool, check: bool) -> Iterator[str]:
    """Yields each thing that is still wrong."""

    def publish(files: Files) -> Iterator[str]:
        for path, text in files.items():
            if text_of(path) != text and check:
                yield f"{short_path(path)} is out of date; run `python -m tools.refresh`"
            elif text_of(path) != text:
                path.parent.mkdir(exist_ok=True)
                path.write_bytes(text.encode())
                print("Wrote", short_path(path), flush=True)

    yield from publish(starters() | logs() | tables() | schemas.files())
    yield from publish(manifest.files())
    if chosen:
        notebooks.rerun(notebooks.paths(["l00", *(lesson.id for lesson in chosen)]))
    yield from publish(notebooks.shipped())
    for language in TRANSLATIONS:
        record, behind = translations.compare(language, same=same)
        yield from publish({ROOT / translations.record_of(language): record})
        yield from behind
    yield from notebooks.faults(notebooks.paths())
    yield from unfinished()
    if chosen:
        only = " or ".join(lesson.id for lesson in chosen)
        tests = [sys.executable, "-m", "pytest", "-q", "-n", "auto", "--tb=short", "-k", only]
        if subprocess.call(tests, cwd=ROOT):
            yield "Some tests failed."


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("ids", nargs="*")
    for flag in ("--all", "--same", "--check"):
        parser.add_argument(flag, action="store_true")
    args = parser.parse_args()
    faults: list[str] = []
    try:
        chosen = with_a_page() if args.all else [*map(find, args.ids)] or changed_lessons()
        faults += refresh([] if args.check else chosen, args.same, args.check)
    except CallcheckError as error:
        faults.append(str(error))
    sys.exit("\n".join(faults) or 0)


if __name__ == "__main__":
    main()

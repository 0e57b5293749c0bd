"""Lays out a working copy of the course, or refreshes one. It never loses a learner's file."""

import json
import tomllib
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from callcheck.course.lesson import id_in, is_lesson_module
from callcheck.files import (
    MB,
    back_up,
    decode,
    digest_of,
    files_in,
    parse_json,
    read_at_most,
    write_atomically,
)
from callcheck.words import TRANSLATIONS

KIT = Path(__file__).resolve().parent
BUNDLE = KIT / "_course"  # in a wheel, everything but the kit is here
PARTS = (
    "requirements-board.txt",
    *("verify.py", "pyproject.toml", "requirements.txt", "requirements-dev.txt", "LICENSE"),
    "requirements-train.txt",
    "requirements-site.txt",
    *("README.md", "AGENTS.md", ".agents", ".gitignore", ".gitattributes"),
    *(f"README.{language}.md" for language in TRANSLATIONS),
    "CHANGELOG.md",
    *(".devcontainer", ".github/workflows/grade.yml"),
    *("docs", "lessons", "recordings", "solution", "tests", "tools", "starter/__init__.py"),
)
RECORD = ".callcheck/laid-out.json"  # each file's digest, as it was laid out


def course_files() -> dict[str, Path]:
    """Where each file of a working copy comes from, but for the learner's modules."""
    root = BUNDLE if BUNDLE.is_dir() else KIT.parent
    kit = (name for name in files_in(KIT.parent, KIT.name) if f"/{BUNDLE.name}/" not in name)
    rest = (name for part in PARTS for name in files_in(root, part))
    files = {name: KIT.parent / name for name in kit} | {name: root / name for name in rest}
    given = (path for path in root.glob("solution/[!_]*.py") if not is_lesson_module(path.name))
    return files | {f"starter/{path.name}": path for path in given}


def blank_of(module: str) -> str:
    return f"lessons/tasks/{id_in(module)}/starter{'_tests' * ('tests/' in module)}.py"


def starters(files: dict[str, Path]) -> dict[str, Path]:
    """Each starter, from its one source: no edit to starter/ is ever handed on."""
    solutions = (name.removeprefix("solution/") for name in files if name.startswith("solution/"))
    modules = sorted(x for x in solutions if is_lesson_module(x) or x.startswith("tests/test_"))
    return {f"starter/{module}": files[blank_of(module)] for module in modules}


def editable_files(files: dict[str, Path]) -> set[str]:
    """The files, beside the starters, that lessons invite the learner to change."""
    return {
        name.replace("lesson.toml", editable)
        for name, path in files.items()
        if name.endswith("/lesson.toml")
        for editable in tomllib.loads(decode(path.read_bytes())).get("editable", [])
    }


@dataclass
class Changes:
    written: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)  # the learner's to edit, and edited
    outdated: list[str] = field(default_factory=list)  # of those, the ones whose blank has changed
    backups: dict[str, str] = field(default_factory=dict)


def lay_out(target: Path) -> Changes:
    """If this is interrupted, running it again finishes the job."""
    files, record, changes = course_files(), read_record(target), Changes()

    def digest_at(path: Path) -> str | None:
        return digest_of(path.read_bytes()) if path.exists() else None

    def write(name: str, source: Path) -> None:
        write_atomically(target / name, source.read_bytes(), durable=False)
        changes.written.append(name)

    def save_edits(name: str) -> None:
        if digest_at(target / name) not in (None, record.get(name)):
            backup = back_up(target / name, target, Path(name).parent)
            changes.backups[name] = backup.relative_to(target).as_posix()

    editable = editable_files(files)
    # Starters first, while the old blanks are still there to compare them with.
    for name, source in starters(files).items():
        have, old, new = map(digest_at, (target / name, target / blank_of(name), source))
        if have not in (None, old, new):
            changes.kept.append(name)
            changes.outdated += [name] * (old != new)
        elif have != new:
            write(name, source)
    digests = {name: digest_at(source) for name, source in files.items()}
    for name, source in files.items():
        have = digest_at(target / name)
        if name in editable and have not in (None, digests[name], record.get(name)):
            changes.kept.append(name)
        elif have != digests[name]:
            save_edits(name)
            write(name, source)
    for name in sorted(record.keys() - files.keys()):
        if (target / name).is_file() and (target / name).resolve().is_relative_to(target.resolve()):
            save_edits(name)
            (target / name).unlink()
            changes.removed.append(name)
    write_atomically(target / RECORD, json.dumps(digests, indent=0).encode())
    return changes


def read_record(target: Path) -> dict[str, str]:
    """Without one, as in a git clone, every file that differs is taken for an edited one."""
    with suppress(OSError, ValueError, TypeError):
        return dict(parse_json(read_at_most(target / RECORD, MB)))
    return {}

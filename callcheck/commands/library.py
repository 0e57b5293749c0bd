"""--library: copies the library out, and says whose each module is."""

from collections.abc import Callable
from functools import partial
from typing import Any

from callcheck.commands.context import Context
from callcheck.course import Lesson, lessons
from callcheck.grading import Verdict
from callcheck.library.choice import choose
from callcheck.library.folder import free_folder, write_all
from callcheck.library.project import package_name, project_files
from callcheck.terminal.screen import Terminal
from callcheck.terminal.text import aligned, plain
from callcheck.words import say

NEXT = ('python -m pip install -e ".[test]"', "python -m pytest")


def main(context: Context) -> int:
    grade_lessons = partial(context.grade_all, lessons())
    return context.report(**copy_library(context.args.library, grade_lessons, context.terminal))


def copy_library(
    typed: str, grade_all: Callable[[], list[tuple[Lesson, Verdict]]], terminal: Terminal
) -> dict[str, Any]:
    """Returns the fields for --json. Grading is slow, so the folder is looked at first."""
    folder = free_folder(typed)
    name = package_name(folder)
    graded = grade_all()
    chosen = choose(name, graded)
    package = chosen.package
    write_all(folder, project_files(package))

    rows, modules = [], []
    for lesson, verdict in graded:
        reason = "misfit" if lesson.id in chosen.misfits else verdict.status
        source = "yours" if reason == "passed" else "reference"
        file = package.path(lesson.module) if lesson.module in package.modules else None
        modules.append({"lesson": lesson.id, "source": source, "reason": reason, "file": file})
        if file:
            whose = chosen.misfits.get(lesson.id) or say(f"library.{reason}")
            rows.append(
                [plain(lesson.id), plain(file), plain(whose, "green" * (source == "yours"))]
            )
    terminal.block(aligned(rows))
    sources = [each["source"] for each in modules if each["file"]]
    counts = {"yours": sources.count("yours"), "total": len(sources)}
    terminal.line(say("library.written", name=name, folder=folder, **counts), "bold")
    terminal.line(say("library.next"))
    for command in NEXT:
        terminal.line(f"  {command}")
    terminal.line(say("library.more", name=name))
    return {"folder": str(folder), "package": name, "modules": modules}

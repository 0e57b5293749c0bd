"""--audit, from its options to its table."""

import secrets
import sys
from argparse import Namespace
from contextlib import suppress
from typing import Any

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from callcheck import CallcheckError, manifest
from callcheck.classroom.accounts import by_account
from callcheck.classroom.audit import (
    Audit,
    Report,
    Row,
    chosen_lessons,
    hardest_clauses,
    private_tests,
    with_what_follows,
)
from callcheck.classroom.formats import as_csv, as_junit, facts, stamp
from callcheck.classroom.gradebook import as_gradebook
from callcheck.classroom.hand_ins import find_submissions
from callcheck.classroom.likeness import alike_groups, marked
from callcheck.classroom.outputs import check_outputs, save_output
from callcheck.classroom.ownership import place
from callcheck.classroom.roster import read_roster
from callcheck.commands.context import Context
from callcheck.files import typed_path
from callcheck.progress import Progress
from callcheck.terminal.class_report import group_json, roster_json, show_likeness, show_roster, who
from callcheck.terminal.json_output import by_kind, failures_json, print_json
from callcheck.terminal.screen import Terminal
from callcheck.terminal.text import aligned, plain
from callcheck.words import say

MOST_CLAUSES = 8
# At most one of each kind is shown: the first that holds.
FLAGS = (
    {"forged": ("F", "bold red")},
    {"borrowed": ("B", ""), "copy_of_reference": ("C", "yellow"), "alike": ("L", "yellow")},
    {"revealed": ("R", "")},
)


def main(context: Context) -> int:
    return run_audit(context.args, context.terminal)


def run_audit(args: Namespace, terminal: Terminal) -> int:
    seed = args.seed or secrets.token_hex(8)
    chosen = chosen_lessons(args.lessons)
    audit = Audit(with_what_follows(chosen), seed, private_tests(args.private))
    found = find_submissions(args.audit)
    roster = None if args.roster is None else read_roster(args.roster)
    names = [name for name in (args.csv, args.junit, args.gradebook) if name is not None]
    check_outputs(names, args.roster)
    with terminal.counting() as count:
        reports = by_account(audit.run(found, count), audit.lessons)
    groups = alike_groups(reports, audit.lessons)
    reports = marked(reports, groups)
    ids = [each.id for each in chosen]
    placing = roster and place(reports, roster, ids)
    contents = {args.csv: as_csv(reports), args.junit: as_junit(reports)}
    if placing:
        marks = {member: placing.points_of(member) for member in placing.roster}
        contents[args.gradebook] = as_gradebook(marks, ids)

    # The files come first, since printing can fail too.
    problems = {name: save_output(name, contents[name]) for name in names}
    hardest = hardest_clauses(reports)
    show_grids(terminal, reports)
    show_hardest(terminal, hardest[:MOST_CLAUSES])
    show_likeness(terminal, reports, groups)
    if placing:
        show_roster(terminal, placing)
    terminal.line(say("audit.seed", seed=seed), "dim")
    for name, problem in problems.items():
        if not problem:
            terminal.line(say("audit.written", file=typed_path(name)))
    error = "\n".join(filter(None, problems.values()))
    for notice in filter(None, (error, manifest.notice())):
        print(f"\n{notice}", file=sys.stderr)
    if args.json:
        print_json(
            {"learner": auditor(terminal.progress), "edited": manifest.edited(), "seed": seed}
            | {"submissions": list(map(report_json, reports)), "hardest_clauses": hardest}
            | {"alike": list(map(group_json, groups))}
            | ({"roster": roster_json(placing)} if placing else {})
            | ({"error": error} if error else {})
        )
    if placing:  # an earlier try doesn't matter
        replaced = {note.report.path for note in placing.notes if note.kind == "superseded"}
        reports = [report for report in reports if report.path not in replaced]
    clean = all(report.clean for report in reports) and (not placing or placing.settled)
    return 2 if error else int(not clean)


def auditor(progress: Progress) -> str:
    """A read-only course may have no progress file, and an audit needs none."""
    with suppress(CallcheckError):
        return progress.learner
    return ""


def row_json(row: Row) -> dict[str, Any]:
    found = {"clauses": row.verdict.clauses, "failures": failures_json(row.verdict)}
    return {"id": row.lesson.id, **facts(row), "answers": row.answers, **found}


def report_json(report: Report) -> dict[str, Any]:
    lists = by_kind((row.lesson, row_json(row)) for row in report.rows)
    origin = {"file": str(report.path), "learner": report.learner, **stamp(report)}
    parts = {"exports": list(map(report_json, report.exports))} if report.exports else {}
    return {**origin, "error": report.error, **lists, **parts}


def grid_of(terminal: Terminal, reports: list[Report], kind: str) -> Table:
    """It has only the learners, and the columns, in which there is something to show."""

    def mark(row: Row) -> Text:
        held = ([look for name, look in kind.items() if getattr(row, name)] for kind in FLAGS)
        flags = [Text(*looks[0]) for looks in held if looks]
        return Text("").join([terminal.mark(row.verdict.status), *flags])

    names = [report.learner for report in reports]
    shown = {row.lesson.id for x in reports for row in x.rows_of(kind) if row.shown}
    grid = Table(box=None, padding=(0, 1, 0, 0))
    grid.add_column(say("audit.column_learner"), overflow="fold", min_width=8)
    for heading in (say("audit.column_passed"), *(id[1:] for id in sorted(shown))):
        grid.add_column(heading, no_wrap=True)
    for report in reports:
        rows = report.rows_of(kind)
        if report.learner and any(row.shown for row in rows):
            passed = sum(row.verdict.passed for row in rows)
            name = who(report) if names.count(report.learner) > 1 else report.learner
            marks = (mark(row) for row in rows if row.lesson.id in shown)
            grid.add_row(plain(name), f"{passed}/{len(rows)}", *marks)
    return grid


def show_grids(terminal: Terminal, reports: list[Report]) -> None:
    grids = {kind: grid_of(terminal, reports, kind) for kind in ("lesson", "review", "incident")}
    for kind, grid in grids.items():
        if grid.row_count:
            if kind != "lesson":
                terminal.line(say(f"audit.{kind}s"), "bold")
            terminal.block(grid)
    if any(grid.row_count for grid in grids.values()):
        states = ("passed", "failing", "todo")
        terminal.console.print(*(terminal.mark(s, say(f"report.{s}")) for s in states), sep="   ")
        terminal.line(say("audit.flags") + "\n")
    if unread := [report for report in reports if report.error]:
        terminal.line(say("audit.unread"), "bold red")
        for report in unread:
            terminal.line(f"  {report.path}: {report.error}")
        terminal.line()


def show_hardest(terminal: Terminal, clauses: list[dict[str, Any]]) -> None:
    if clauses:
        terminal.line(say("audit.hardest"), "bold")
        rows: list[list[RenderableType]] = [
            [each["clause"], say("audit.share", **each), plain(each["title"])] for each in clauses
        ]
        terminal.block(aligned(rows, 3))

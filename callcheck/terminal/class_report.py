"""What an audit says of a class as a whole: who is on the roster, and whose work is alike."""

from typing import Any

from callcheck.classroom.audit import Report
from callcheck.classroom.likeness import Group
from callcheck.classroom.ownership import Placing
from callcheck.terminal.screen import Terminal
from callcheck.words import say


def who(report: Report) -> str:
    return f"{report.learner} ({report.receipt.id if report.receipt else report.path})"


def show_list(terminal: Terminal, key: str, lines: list[str]) -> None:
    if lines:
        terminal.line(say(f"gradebook.{key}"), "bold")
        terminal.line("".join(f"  {line}\n" for line in lines))


def show_likeness(terminal: Terminal, reports: list[Report], groups: list[Group]) -> None:
    alike = []
    for group in groups:
        names = [say("gradebook.reference")] * group.reference + [*map(who, group.reports)]
        values = {"id": group.lesson.id, "percent": int(100 * group.share)}
        alike.append(say("gradebook.group", **values, names=", ".join(names)))
    show_list(terminal, "alike", alike)
    borrowed = {who(x): [row.lesson.id for row in x.rows if row.borrowed] for x in reports}
    show_list(terminal, "borrowed", [f"{x}: {' '.join(ids)}" for x, ids in borrowed.items() if ids])


def show_roster(terminal: Terminal, placing: Placing) -> None:
    show_list(terminal, "missing", [f"{member.id} {member.name}" for member in placing.missing])
    for kind in ("unknown", "ambiguous", "other_name", "superseded"):
        lines = [f"{who(x.report)}: {x.message}" for x in placing.notes if x.kind == kind]
        show_list(terminal, f"{kind}_heading", lines)
    terminal.line(say("gradebook.counted", counted=len(placing.counted), total=len(placing.roster)))


def group_json(group: Group) -> dict[str, Any]:
    files = [str(report.path) for report in group.reports]
    found = {"reference": group.reference, "share": round(group.share, 2)}
    return {"lesson": group.lesson.id, "files": files, **found}


def roster_json(placing: Placing) -> dict[str, Any]:
    learners = []
    for member in placing.roster:
        report = placing.counted.get(member)
        status = "graded" if report else "ambiguous" if member in placing.undecided else "missing"
        learners.append(
            {"id": member.id, "name": member.name, "status": status}
            | {"file": report and str(report.path), "points": placing.points_of(member)}
        )
    notes = [
        {"kind": x.kind, "file": str(x.report.path), "message": x.message} for x in placing.notes
    ]
    return {"learners": learners, "notes": notes}

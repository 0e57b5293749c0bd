"""Points for each learner on a roster, in a CSV file for Canvas or Moodle to import."""

import csv
import io

from callcheck.classroom.formats import csv_cell
from callcheck.classroom.roster import Member

# Canvas wants these first, in this order. It makes an assignment of any other column but the total.
WHO = ("Student", "ID", "SIS User ID", "SIS Login ID", "Section")
TOTAL = "Final Points"

Marks = dict[str, float]  # by lesson id. To have none is not the same as to have 0


def cells_of(marks: Marks, ids: list[str]) -> list[str]:
    """One for each lesson, and the total."""
    found = [*map(marks.get, ids), sum(marks.values()) if marks else None]
    return ["" if mark is None else f"{mark:g}" for mark in found]


def as_gradebook(rows: dict[Member, Marks], ids: list[str]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow([*WHO, *(f"Callcheck {id}" for id in ids), TOTAL])
    for member, marks in rows.items():
        who = [csv_cell(member.name), "", csv_cell(member.id), "", ""]
        writer.writerow(who + cells_of(marks, ids))
    return text.getvalue().encode("utf-8-sig")

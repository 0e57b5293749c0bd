"""An audit's reports as CSV and as JUnit XML. What a learner wrote stays text in both."""

import csv
import io
import re
import unicodedata
from typing import Any
from xml.etree import ElementTree

from callcheck.classroom.audit import Report, Row

COLUMNS = (
    *("learner", "file", "lesson", "status", "code_is_theirs", "reflection_code_is_theirs"),
    *("copy_of_reference", "hints", "revealed", "failing_clauses", "message"),
    *("answer_1", "answer_2", "answer_3"),
    *("borrowed", "alike", "learner_id", "exported_at"),
)
LONGEST_CELL = 32_000  # Excel holds 32,767 characters, and spills more into the next row
NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def facts(row: Row) -> dict[str, Any]:
    """The fields that every format has, under the same names."""
    names = (*COLUMNS[4:9], "borrowed", "alike")
    return {"status": row.verdict.status} | {name: getattr(row, name) for name in names}


def stamp(report: Report) -> dict[str, str | None]:
    """The id and the time that the export gives, if any."""
    id = report.submission.learner_id if report.submission else None
    time = report.submission and report.submission.exported_at
    return {"learner_id": id, "exported_at": time.isoformat() if time else None}


def printable(text: object) -> str:
    return NOT_XML.sub(lambda match: ascii(match[0])[1:-1], str(text))


def csv_cell(value: object) -> str:
    """A leading apostrophe stops a spreadsheet from reading a formula.

    Where the list separator is a semicolon, Excel starts a cell after each of those too.
    """
    text = "" if value is None else printable(value)[:LONGEST_CELL]
    if unicodedata.normalize("NFKC", text).lstrip().startswith(("=", "+", "-", "@")):
        text = f"'{text}"
    return re.sub(r'([;\t\r\n][ "]*)(?=[=+@]|-\S)', r"\1'", text)[:LONGEST_CELL]


def as_csv(reports: list[Report]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(COLUMNS)
    for report in reports:
        unread = [{"status": "error", "message": report.error}]
        lines = list(map(csv_fields, report.shown)) if report.rows else unread
        for fields in lines:
            fields |= {"learner": report.learner, "file": report.path, **stamp(report)}
            writer.writerow(csv_cell(fields.get(name)) for name in COLUMNS)
    return text.getvalue().encode("utf-8-sig")  # without the mark, Excel guesses another encoding


def csv_fields(row: Row) -> dict[str, Any]:
    failing = [clause for clause, status in row.verdict.clauses.items() if status == "failing"]
    return {
        "lesson": row.lesson.id,
        **facts(row),
        # In brackets, or Excel would turn clause 2.10 into the number 2.1.
        "failing_clauses": " ".join(f"[{clause}]" for clause in failing),
        "message": row.verdict.failures[0].message if row.verdict.failures else None,
        **{f"answer_{number}": answer for number, answer in enumerate(row.answers, 1)},
    }


def as_junit(reports: list[Report]) -> bytes:
    """A suite for each submission, and a case for each row that is shown."""

    def add(parent: ElementTree.Element, tag: str, **values: object) -> ElementTree.Element:
        return ElementTree.SubElement(parent, tag, {k: printable(v) for k, v in values.items()})

    root = ElementTree.Element("testsuites", name="callcheck")
    for report in reports:
        name = report.learner or report.path.name
        suite = add(root, "testsuite", name=name, file=report.path)
        if report.error:
            add(add(suite, "testcase", classname=name, name="read"), "error", message=report.error)
        for row in report.shown:
            case = add(suite, "testcase", classname=name, name=row.lesson.id)
            properties = add(case, "properties")
            for fact, value in facts(row).items():
                add(properties, "property", name=fact, value="" if value is None else value)
            if row.forged:
                add(case, "failure", type="forged", message="code_is_theirs: False")
            elif row.verdict.status == "todo":
                add(case, "skipped", message="todo")
            elif not row.verdict.passed:
                first = row.verdict.failures[0]
                failure = add(case, "failure", type="failing", message=first.clause or "failing")
                failure.text = printable(first.message)
    counted = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}
    for group in (root, *root):
        for attribute, tag in counted.items():
            group.set(attribute, str(len(list(group.iter(tag)))))
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, "utf-8", xml_declaration=True))

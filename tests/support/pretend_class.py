"""A made-up class's exports, with the row that an audit should give each."""

import json
import zipfile
from pathlib import Path
from typing import Any

from callcheck.course import Lesson
from callcheck.grading.loader import MODULE_BYTES
from callcheck.progress import claim_code
from tests.answers import right_answers, source_of, wrong_answers

# Of every twenty learners; the others do their own work, and get it right.
KINDS = ["wrong", "endless", "damaged", "forged", "copied", "wrong", "oversized", "blank", "wrong"]
FACTS = ("status", "code_is_theirs", "copy_of_reference")

Expected = dict[str, tuple[Any, ...]] | None  # each lesson's FACTS, or None if it can't be read


def pretend_work(kind: str, lesson: Lesson, number: int) -> tuple[str, str | None, tuple[Any, ...]]:
    """A module, the code that is claimed for it, and the row that it should get."""
    code = claim_code(f"学员 {number}", lesson.id, "tests")
    right = right_answers(lesson)["right_from_the_contract"]
    if kind == "wrong":
        mistake = wrong_answers(lesson)["special_cases_the_examples"]
        # A mistake that is only appended leaves the whole reference above it.
        return source_of(lesson, mistake), None, ("failing", None, "replace" not in mistake)
    if kind == "endless":
        return f"{right}\nwhile True:\n    pass\n", code, ("failing", True, False)
    if kind == "forged":
        return right, claim_code("someone else", lesson.id, "tests"), ("passed", False, False)
    if kind == "copied":
        return lesson.solution.read_text("utf-8"), code, ("passed", True, True)
    if kind == "blank":
        return lesson.blank_starter.read_text("utf-8"), None, ("todo", None, False)
    return right + "#" * MODULE_BYTES * (kind == "oversized"), code, ("passed", True, False)


def write_class(folder: Path, size: int, course: list[Lesson]) -> dict[str, Expected]:
    """A learner's fault is in the last lesson, so that it can't spoil the capstone too."""
    expected: dict[str, Expected] = {}
    for number in range(size):
        kind = KINDS[number % 20] if number % 20 < len(KINDS) else "right"
        path, claims, rows = folder / f"{number:03}-{kind}.zip", {}, {}
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for lesson in course:
                its_kind = kind if lesson is course[-1] else "right"
                source, code, rows[lesson.id] = pretend_work(its_kind, lesson, number)
                archive.writestr(f"starter/{lesson.starter.name}", f"{source}\n# {number}\n")
                claims[lesson.id] = {"status": "passed", "claim_code": code}
            index = {"format": 1, "course": "callcheck", "learner": f"学员 {number}"}
            archive.writestr("export.json", json.dumps({**index, "lessons": claims}))
        if kind == "damaged":
            path.write_bytes(path.read_bytes()[:200])
        expected[path.name] = None if kind in ("damaged", "oversized") else rows
    return expected


def rows_in(document: dict[str, Any]) -> dict[str, Expected]:
    return {
        Path(each["file"]).name: None
        if each["error"]
        else {row["id"]: tuple(row[fact] for fact in FACTS) for row in each["lessons"]}
        for each in document["submissions"]
    }

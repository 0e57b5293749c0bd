"""Make up a class's exports, audit them, check every row, and say how long that took.

python -m tools.pretend_class 10 100

Each learner hands in every lesson, and no two modules are equal, so none is graded just once.
"""

import json
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path
from typing import Any

from callcheck import ROOT
from callcheck.course import Lesson, lessons
from callcheck.grading.loader import MODULE_BYTES
from callcheck.progress import claim_code
from tests.answers import right_answers, source_of, wrong_answers
from tools.command import parser_for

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
        return source_of(lesson, mistake), None, ("failing", None, False)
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


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("sizes", type=int, nargs="+")
    for size in parser.parse_args().sizes:
        with tempfile.TemporaryDirectory() as folder:
            expected = write_class(Path(folder), size, lessons())
            started = time.perf_counter()
            command = [sys.executable, str(ROOT / "verify.py"), "--audit", folder, "--json"]
            found = rows_in(json.loads(subprocess.run(command, stdout=subprocess.PIPE).stdout))
            seconds = time.perf_counter() - started
        if wrong := [name for name in expected if found.get(name) != expected[name]]:
            sys.exit(
                "\n".join(f"{name}: {found.get(name)}, not {expected[name]}" for name in wrong)
            )
        print(f"{size} exports in {seconds:.0f} s, and every row is right", flush=True)


if __name__ == "__main__":
    main()

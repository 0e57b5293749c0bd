"""--export: one zip with a learner's modules, tests, answers and codes."""

import io
import json
import zipfile
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from callcheck import ROOT, CallcheckError
from callcheck.classroom.submission import (
    FORMAT,
    INDEX,
    Unreadable,
    places,
    read_part,
    read_submission,
)
from callcheck.course import Lesson
from callcheck.files import back_up, typed_path, write_atomically
from callcheck.grading import Verdict
from callcheck.grading.grader import untouched
from callcheck.grading.loader import MODULE_BYTES
from callcheck.progress import Progress
from callcheck.words import say


def write_export(typed: str, progress: Progress, verdicts: list[tuple[Lesson, Verdict]]) -> Path:
    """Returns the file's path, which always ends in .zip, since an audit looks for that."""
    path = typed_path(typed)
    if path.is_dir() or typed.endswith(("/", "\\")):
        raise CallcheckError(say("audit.export_is_folder", file=path))
    if path.suffix.lower() != ".zip":
        path = path.with_name(f"{path.name}.zip")
    entries: dict[str, dict[str, Any]] = {"lessons": {}, "reviews": {}, "incidents": {}}
    for lesson, verdict in verdicts:
        entries[f"{lesson.kind}s"][lesson.id] = claims_of(lesson, verdict, progress)
    index = {"format": FORMAT, "course": "callcheck", "learner": progress.learner}
    index["exported_at"] = datetime.now(UTC).isoformat(timespec="seconds")
    if progress.learner_id:
        index["learner_id"] = progress.learner_id
    text = json.dumps(index | entries, indent=1, ensure_ascii=False)
    try:
        data = io.BytesIO()
        with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr(INDEX, text.encode("utf-8", "backslashreplace"))
            for file in (file for lesson, _ in verdicts for file in files_of(lesson)):
                name = places()[file.name]
                archive.writestr(name, read_part(name, file, MODULE_BYTES))
        read_submission(path, data)  # better that the learner hears of a limit than the teacher
        if path.exists():
            back_up(path, ROOT)
        write_atomically(path.resolve(), data.getvalue())
    except (OSError, Unreadable) as error:
        cause = getattr(error, "strerror", None) or error
        raise CallcheckError(say("audit.unwritten", file=path, cause=cause)) from None
    return path


def files_of(lesson: Lesson) -> list[Path]:
    """A review or an incident that isn't begun stays out: a later release would see an attempt."""
    if lesson.kind != "lesson" and untouched(lesson, lesson.starter):
        return []
    return [file for file in lesson.blanks if file.is_file()]


def claims_of(lesson: Lesson, verdict: Verdict, progress: Progress) -> dict[str, Any]:
    saved = progress.of(lesson)
    reflection = {
        "reflection_code": progress.reflection_code(lesson),
        "answers": progress.answers(lesson),
    }
    return {
        "status": verdict.status,
        "claim_code": progress.tests_code(lesson, verdict.passed),
        **(reflection if lesson.questions else {}),
        "hints": saved.get("hints", {}),
        "revealed": bool(saved.get("revealed")),
    }

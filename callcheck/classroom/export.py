"""--export: one zip with a learner's modules, answers and codes."""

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
    read_part,
    read_submission,
)
from callcheck.course import Lesson
from callcheck.files import back_up, typed_path, write_atomically
from callcheck.grading import Verdict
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
    entries = {lesson.id: claims_of(lesson, verdict, progress) for lesson, verdict in verdicts}
    index = {"format": FORMAT, "course": "callcheck", "learner": progress.learner}
    index["exported_at"] = datetime.now(UTC).isoformat(timespec="seconds")
    if progress.learner_id:
        index["learner_id"] = progress.learner_id
    text = json.dumps({**index, "lessons": entries}, indent=1, ensure_ascii=False)
    try:
        data = io.BytesIO()
        with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr(INDEX, text.encode("utf-8", "backslashreplace"))
            for lesson, _ in verdicts:
                if lesson.starter.is_file():
                    name = f"starter/{lesson.starter.name}"
                    archive.writestr(name, read_part(name, lesson.starter, MODULE_BYTES))
        read_submission(path, data)  # better that the learner hears of a limit than the teacher
        if path.exists():
            back_up(path, ROOT)
        write_atomically(path.resolve(), data.getvalue())
    except (OSError, Unreadable) as error:
        cause = getattr(error, "strerror", None) or error
        raise CallcheckError(say("audit.unwritten", file=path, cause=cause)) from None
    return path


def claims_of(lesson: Lesson, verdict: Verdict, progress: Progress) -> dict[str, Any]:
    saved = progress.of(lesson)
    return {
        "status": verdict.status,
        "claim_code": progress.tests_code(lesson, verdict.passed),
        "reflection_code": progress.reflection_code(lesson),
        "answers": progress.answers(lesson),
        "hints": saved.get("hints", {}),
        "revealed": bool(saved.get("revealed")),
    }

"""The course, read once: its assignments, and a zip of it as a newcomer gets it."""

import io
import zipfile
from collections.abc import Callable
from functools import cache
from typing import Any

from callcheck.course import Lesson, assignments
from callcheck.layout import course_files, starters
from callcheck.words import spoken


def by_id() -> dict[str, Lesson]:
    return in_language(spoken())


@cache
def in_language(language: str) -> dict[str, Lesson]:
    return {lesson.id: lesson for lesson in assignments(language)}


def lesson_ids() -> list[str]:
    return [id for id, each in by_id().items() if each.kind == "lesson"]


def table(facts: Callable[[Lesson], dict[str, Any]]) -> list[dict[str, Any]]:
    """A row for each lesson and each incident. A review's facts are in its lesson's row."""
    rows = {id: {"lesson": each, **facts(each)} for id, each in by_id().items()}
    return [
        rows[id]
        | {"title": x.title if x.kind == "lesson" else x.label, "review": rows.get(x.review_id)}
        for id, x in by_id().items()
        if x.kind != "review"
    ]


@cache
def as_zip() -> bytes:
    """With blank starters, whatever the teacher has written in theirs."""
    files, data = course_files(), io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for name, path in (files | starters(files)).items():
            archive.write(path, f"callcheck/{name}")
    return data.getvalue()

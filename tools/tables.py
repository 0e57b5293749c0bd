"""The tables of lessons in the READMEs and on the start pages, made from each lesson.toml."""

import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from callcheck import ROOT
from callcheck.course import Lesson, start_page, with_a_page
from callcheck.words import LANGUAGES


def readme_rows(lesson: Lesson) -> Iterator[str]:
    if lesson.part:
        yield f"| | **{lesson.part}** | |"
    number, title = (lesson.number, lesson.title) if lesson.review_id else ("", lesson.label)
    link = f"[{title}]({lesson.notebook.relative_to(ROOT).as_posix()})"
    yield f"| {number} | {link} | {lesson.writes} |"


def map_rows(lesson: Lesson) -> Iterator[str]:
    part = f"**{lesson.part}**" if lesson.part else ""
    yield f"| {part} | [{lesson.label}]({lesson.notebook.name}) | {lesson.asks} |"


def with_rows(markdown: str, language: str, rows: Callable[[Lesson], Iterator[str]]) -> str:
    """The first table keeps its heading, and gets new rows."""
    body = "".join(f"{row}\n" for lesson in with_a_page(language) for row in rows(lesson))
    return re.sub(r"(?m)(^\|-.*\n)(\|.*\n)*", lambda table: table[1] + body, markdown, count=1)


def tables() -> dict[Path, str]:
    files = {}
    for language in LANGUAGES:
        readme = ROOT / ("README.md" if language == "en" else f"README.{language}.md")
        files[readme] = with_rows(readme.read_text("utf-8"), language, readme_rows)
        page = json.loads(start_page(language).read_bytes())
        course_map = next(cell for cell in page["cells"] if "| **" in "".join(cell["source"]))
        text = with_rows("".join(course_map["source"]), language, map_rows)
        course_map["source"] = text.splitlines(keepends=True)
        files[start_page(language)] = json.dumps(page, indent=1, ensure_ascii=False) + "\n"
    return files

"""What the page asks of a kernel: an export or an import."""

import json
from base64 import b64decode, b64encode
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from IPython.display import publish_display_data

from callcheck import CallcheckError
from callcheck.classroom.export import write_export
from callcheck.classroom.imports import SomeoneElses, import_export
from callcheck.course import assignments
from callcheck.grading import grade_all
from callcheck.page.link import NEWS
from callcheck.progress import Progress
from callcheck.words import say, speak, spoken


def answer(request: str) -> None:
    kind, language, *arguments = json.loads(request)
    before = spoken()
    speak(language)
    try:
        result = REQUESTS[kind](*arguments)
    except CallcheckError as error:
        result = {"error": str(error)}
    finally:
        speak(before)
    publish_display_data({NEWS: json.dumps(result)})  # type: ignore[no-untyped-call]


def export() -> dict[str, Any]:
    lines: list[str] = []
    progress = Progress(lines.append)
    graded = list(grade_all(assignments(), progress.learner))
    with TemporaryDirectory() as folder:
        data = write_export(f"{folder}/export.zip", progress, graded).read_bytes()
    passed = sum(verdict.passed for lesson, verdict in graded if lesson.kind == "lesson")
    lines.append(say("browser.exported", learner=progress.learner, passed=passed))
    if ids := sorted(x.id for x, verdict in graded if verdict.passed and x.kind != "lesson"):
        lines.append(say("audit.also_passed", ids=", ".join(ids)))
    lines += [say("gradebook.with_id", id=progress.learner_id)] * bool(progress.learner_id)
    lines += [say("browser.unnamed")] * progress.unnamed
    return {"name": progress.learner, "zip": b64encode(data).decode(), "lines": lines}


def take_in(name: str, data: str, agreed: bool) -> dict[str, Any]:
    lines: list[str] = []
    progress = Progress(lines.append)
    with TemporaryDirectory() as folder:
        (path := Path(folder, Path(name).name)).write_bytes(b64decode(data))
        try:
            lines += import_export(path, progress, agreed).lines(progress.learner)
        except SomeoneElses as question:
            return {"question": str(question)}
    list(grade_all(assignments(), progress.learner))  # for the front page's ticks
    return {"lines": lines}


REQUESTS: dict[str, Any] = {"export": export, "import": take_in}

"""Turns what a worker wrote down into a verdict, however the worker ended."""

import json
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from callcheck import CallcheckError
from callcheck.course import Lesson
from callcheck.grading.limits import TEST_SECONDS
from callcheck.grading.loading import own_files, quote_line
from callcheck.grading.verdict import Failure, Verdict, judge, unchecked
from callcheck.words import say


def read_outcome(lesson: Lesson, source: Path, folder: Path, stopped_for: str | None) -> Verdict:
    state: dict[str, Any] = {}
    results: dict[str, Failure | None] = {}
    for line in text_of(folder / "events").split("\n")[:-1]:  # the last may be half written
        state |= (event := json.loads(line))
        if "test" in event:
            results[event["test"]] = Failure(**event["failure"]) if event["failure"] else None

    if "broken" in state:
        raise CallcheckError(say("grading.broken", id=lesson.id, cause=state["broken"]))
    if "unloadable" in state:
        return unchecked(lesson, Failure(**state["unloadable"]))
    tests, stop = state.get("tests", {}), None
    if "finished" not in state or not (results.keys() == tests.keys() or any(results.values())):
        why = state.get("stopped") or last_words(lesson, source, folder, stopped_for)
        stop = replace(Failure(**state.get("started", {})), **why)
    return judge(lesson, tests, results, stop)


def text_of(path: Path) -> str:
    return path.read_text("utf-8", "replace") if path.exists() else ""


def last_words(lesson: Lesson, source: Path, folder: Path, reason: str | None) -> dict[str, Any]:
    """Why a worker ended early, and on which line, from the stack that it left."""
    stack = text_of(folder / "stack")
    files = {path.name: path for path in own_files(lesson, source).values()}
    frames = re.findall(r'File ".*[/\\](\w+\.py)", line (\d+)', stack)
    lines = (quote_line(files[name], int(number)) for name, number in frames if name in files)
    timed_out = stack.startswith("Timeout")
    problem = say("grading.timeout", seconds=TEST_SECONDS) if timed_out else say("grading.ended")
    return {"problem": reason or problem, "line": next(lines, "")}

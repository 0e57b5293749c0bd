"""Verdicts, kept under a hash of the content of everything that they depend on."""

import hashlib
import json
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from callcheck import ROOT, manifest
from callcheck.course import Lesson
from callcheck.files import MB, OverLimit, parse_json, read_at_most, write_atomically
from callcheck.grading.loader import MODULE_BYTES, own_files
from callcheck.grading.verdict import Verdict
from callcheck.packages import versions

FOLDER = ROOT / ".callcheck" / "verdicts"
INSTALLED = json.dumps([sys.version, *map(versions().get, ("openai", "pytest"))])


def digest(paths: Iterable[Path], *facts: str) -> str:
    total = hashlib.sha256(json.dumps(facts).encode())
    for path in paths:
        try:
            content = hashlib.sha256(read_at_most(path, MODULE_BYTES)).digest()
        except (OSError, OverLimit) as error:
            content = type(error).__name__.encode()
        total.update(str(path).encode("utf-8", "backslashreplace") + content)
    return total.hexdigest()


def course_digest() -> str:
    """Covers all that a verdict depends on, but for the learner's files and the seed."""
    return digest([], json.dumps(manifest.file_digests()), INSTALLED)


def learner_digest(lesson: Lesson) -> str:
    return digest(own_files(lesson, lesson.starter).values())


def key(lesson: Lesson, seed: str, course: str) -> str:
    return digest([], learner_digest(lesson), seed, course, lesson.language)


def path_of(lesson: Lesson, shelf: str = "") -> Path:
    """A shelf holds one verdict for each lesson."""
    return FOLDER / shelf / f"{lesson.id}.json"


def recall(lesson: Lesson, key: str, shelf: str = "") -> Verdict | None:
    with suppress(OSError, ValueError, KeyError, TypeError):  # a damaged entry is a miss
        entry = parse_json(read_at_most(path_of(lesson, shelf), 8 * MB))
        if entry["key"] == key:
            return Verdict.from_json(entry["verdict"])
    return None


def entry_of(key: str, verdict: Verdict) -> str:
    return json.dumps({"key": key, "verdict": verdict.to_json()})


def keep(lesson: Lesson, key: str, verdict: Verdict) -> None:
    with suppress(OSError):  # a full disk costs time, not the verdict
        write_atomically(path_of(lesson), entry_of(key, verdict).encode())

"""Notices edits to the files that a verdict rests on. It catches slips; it can't stop a cheat."""

import os
import re
import shlex
import time
from contextlib import suppress

from callcheck import ROOT
from callcheck.files import digest_of, files_in, parse_json
from callcheck.words import TRANSLATIONS, say

MANIFEST = "callcheck/manifest.json"  # written by `python -m tools.refresh`
GUARDED = (
    *("verify.py", "callcheck", "lessons/cases", "lessons/tasks", "lessons/worlds"),
    *(f"lessons/{language}/tasks" for language in TRANSLATIONS),
    *("recordings", "solution", "tests/answers", "tests/hidden", "tests/lessons"),
)
# Of the files there, those that a verdict rests on: not pictures, audits, READMEs or captures.
COUNTED = re.compile(
    r"(?!callcheck/(board|browser|cells|classroom|library|notebook|page|site)/)"
    r"(verify|callcheck/.*|lessons/(cases|worlds)/.*|solution/.*|tests/.*)\.py"
    r"|(callcheck/words/.*|tests/answers/.*/wrong)\.toml|recordings/.*\.jsonl?"
    r"|lessons/.*/(TASK\.md|(lesson|review)\.toml|starter(_tests)?\.py)"
)
MOST_LISTED = 20
COARSEST_CLOCK = 2  # seconds, within which a file system may give two writes one time
READ: dict[str, tuple[tuple[int, ...], str]] = {}


def file_digests() -> dict[str, str]:
    found = {}
    names = (name for part in GUARDED for name in files_in(ROOT, part))
    for name in sorted(filter(COUNTED.fullmatch, names)):
        with suppress(OSError):
            found[name] = digest_at(f"{ROOT}/{name}")
    return found


def digest_at(path: str) -> str:
    """One process reads a file again only if it has changed, or was too new to be sure of."""
    facts = os.stat(path)  # noqa: PTH116 (speed)
    stamp = (facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns, facts.st_ino)
    if (known := READ.get(path)) and known[0] == stamp:
        return known[1]
    with open(path, "rb") as file:  # noqa: PTH123 (speed)
        digest = digest_of(file.read())
    if time.time() - max(facts.st_mtime, facts.st_ctime) > COARSEST_CLOCK:
        READ[path] = stamp, digest
    return digest


def edited() -> list[str]:
    """The course's files that have changed or gone. A file that the learner added is no edit."""
    try:
        published = dict(parse_json((ROOT / MANIFEST).read_bytes()))
    except (OSError, ValueError, TypeError):
        return [MANIFEST]
    now = file_digests()
    return [name for name in published if now.get(name) != published[name]]


def notice() -> str:
    """Which files are edited, and how to restore them. Empty if none is."""
    if not (names := edited()):
        return ""
    listed = names[:MOST_LISTED] + ["…"] * (len(names) > MOST_LISTED)
    lines = [say("manifest.edited"), *(f"  {name}" for name in listed)]
    if (ROOT / ".git").exists():
        few = names if len(names) <= MOST_LISTED else [p for p in GUARDED if (ROOT / p).exists()]
        lines.append(say("manifest.with_git", files=shlex.join(few)))
    return "\n".join([*lines, say("manifest.with_update")])

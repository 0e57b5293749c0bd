"""Notices edits to the files that a verdict rests on. It catches slips; it can't stop a cheat."""

import re
import shlex
from contextlib import suppress

from callcheck import ROOT
from callcheck.files import digest_of, files_in, parse_json
from callcheck.words import say

MANIFEST = "callcheck/manifest.json"  # written by `python -m tools.refresh`
GUARDED = (
    *("verify.py", "callcheck", "lessons/tasks", "lessons/zh/tasks"),
    *("recordings", "solution", "tests/hidden", "tests/lessons"),
)
# Of the files there, those that a verdict rests on: not pictures, audits, READMEs or captures.
COUNTED = re.compile(
    r"(?!callcheck/(board|browser|cells|classroom|library|notebook|page|site)/)"
    r"(verify|callcheck/.*|solution/.*|tests/.*)\.py"
    r"|callcheck/words/.*\.toml|recordings/.*\.jsonl?"
    r"|lessons/.*/(TASK\.md|lesson\.toml|starter\.py)"
)
MOST_LISTED = 20


def file_digests() -> dict[str, str]:
    found = {}
    names = (name for part in GUARDED for name in files_in(ROOT, part))
    for name in sorted(filter(COUNTED.fullmatch, names)):
        with suppress(OSError), open(f"{ROOT}/{name}", "rb") as file:  # noqa: PTH123 (speed)
            found[name] = digest_of(file.read())
    return found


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

"""--import: takes an export's work into this copy. Whatever it replaces is backed up first."""

from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from callcheck import ROOT, CallcheckError
from callcheck.classroom.submission import Submission, Unreadable, read_submission
from callcheck.course import Lesson, assignments
from callcheck.files import back_up, digest_of, write_atomically
from callcheck.grading.loader import LoadError, read_source, short_path
from callcheck.progress import Progress
from callcheck.progress.store import is_unnamed
from callcheck.words import say


class SomeoneElses(CallcheckError):
    """The export has another name than this copy, so the learner must agree first."""


@dataclass
class Imported:
    written: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)  # begun here, and not in the export
    backups: dict[str, str] = field(default_factory=dict)

    def lines(self, learner: str) -> list[str]:
        return [
            say("moving.imported", count=len(self.written), learner=learner),
            *(say("moving.kept", file=file) for file in self.kept),
            *(say("moving.backed_up", file=x, backup=y) for x, y in self.backups.items()),
        ]


def import_export(path: Path, progress: Progress, agreed: bool = False) -> Imported:
    """No code is run, and no claim code is taken on trust: the next check earns it again."""
    if not path.exists():
        raise CallcheckError(say("moving.no_file", file=path))
    try:
        submission = read_submission(path)
    except Unreadable as error:
        raise CallcheckError(say("moving.unreadable", file=path.name, cause=error)) from None
    names = {"ours": progress.learner, "theirs": submission.learner}
    renames = submission.claims and names["ours"] != names["theirs"]
    if renames and not agreed and not any(map(is_unnamed, names.values())):
        raise SomeoneElses(say("moving.someone_elses", **names))
    done = Imported()
    try:
        take_progress(submission, progress, done)
        for lesson in assignments():
            for file in lesson.blanks:
                take_file(submission, lesson, file, done)
    except OSError as error:
        raise CallcheckError(say("moving.unwritten", cause=error.strerror)) from None
    return done


def take_file(submission: Submission, lesson: Lesson, path: Path, done: Imported) -> None:
    """An incident has two files, and either may be begun while the other is blank."""
    if (theirs := submission.modules.get(path.name)) is None:
        return
    if path.exists() and digest_of(theirs) == digest_of(path.read_bytes()):
        return
    begun = path.exists()
    with suppress(LoadError):
        begun = begun and read_source(path) != read_source(lesson.blanks[path])
    blank = digest_of(theirs) == digest_of(lesson.blanks[path].read_bytes())
    # Another release's blank differs from ours, but its export says that nothing was attempted.
    if begun and (blank or submission.claims.get(lesson.id, {}).get("status") == "todo"):
        done.kept.append(short_path(path))
        return
    if begun:
        done.backups[short_path(path)] = short_path(back_up(path, ROOT))
    write_atomically(path, theirs)
    done.written.append(short_path(path))


def take_progress(submission: Submission, progress: Progress, done: Imported) -> None:
    if not submission.claims:  # a working copy, which has only modules
        return
    with progress.changing() as state:
        was_empty, before = not state["lessons"] and is_unnamed(state["learner"]), repr(state)
        if is_unnamed(state["learner"]) or not is_unnamed(submission.learner):
            # An id goes with its name, or the work would be handed in as someone else's.
            if state["learner"] != submission.learner and not is_unnamed(state["learner"]):
                state.pop("learner_id", None)
            state["learner"] = submission.learner
        if submission.learner_id:
            state["learner_id"] = submission.learner_id
        for lesson in assignments():
            entry = dict(state["lessons"].get(lesson.id, {}))
            if entry := merged(entry, submission.claims.get(lesson.id, {})):
                state["lessons"][lesson.id] = entry
        if not was_empty and repr(state) != before:
            done.backups[short_path(progress.path)] = short_path(back_up(progress.path, ROOT))


def merged(entry: dict[str, Any], claims: dict[str, Any]) -> dict[str, Any]:
    """A hint or a solution that was seen on either side stays seen."""
    if (answers := claims.get("answers")) and answers != entry.get("answers"):
        entry["answers"] = answers
        entry.pop("drafts", None)
    for clause, count in claims.get("hints", {}).items():
        seen = entry.get("hints", {})
        entry["hints"] = seen | {clause: max(count, seen.get(clause, 0))}
    return entry | ({"revealed": True} if claims.get("revealed") else {})

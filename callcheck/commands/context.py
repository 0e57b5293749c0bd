"""What every command has to hand: its arguments, the grader, the progress and the terminal."""

import sys
from argparse import Namespace
from collections.abc import Sequence
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING, Any

from callcheck import manifest
from callcheck.course import Lesson, assignments, find, lessons, next_lesson
from callcheck.grading import Grader, Verdict, grade_all
from callcheck.progress import Progress
from callcheck.terminal.json_output import print_json

if TYPE_CHECKING:
    from callcheck.terminal.screen import Terminal

EARNS_CODES = ("overview", "check", "review", "watch", "attest", "submit")


class Context:
    def __init__(self, args: Namespace, grader: Grader) -> None:
        self.args, self.grader = args, grader
        self.named = None if args.lesson is None else find(args.lesson)
        self.progress = Progress(notify=lambda text: print(text, file=sys.stderr))
        grader.meanwhile = lambda: import_module("rich.markdown") and self.terminal

    @cached_property
    def terminal(self) -> "Terminal":
        """Rich is slow to import, so a check starts its worker first."""
        from callcheck.terminal.screen import Terminal

        terminal = Terminal(self.progress)
        terminal.console.quiet = self.args.json
        return terminal

    def report(self, status: int = 0, /, **fields: Any) -> int:
        """End a command. Nothing counts as passed while the course's own files are edited."""
        if edited := manifest.edited():
            print(f"\n{manifest.notice()}", file=sys.stderr)
        if self.args.json:
            print_json({"learner": self.progress.learner, "edited": edited, **fields})
        return 1 if edited and self.args.action in EARNS_CODES else status

    def grade(self, lesson: Lesson) -> Verdict:
        return self.grader.grade(lesson, self.progress.learner)

    def passed(self, lesson: Lesson) -> bool:
        return self.grade(lesson).passed

    def upcoming(self) -> Lesson | None:
        return next_lesson(lessons(), self.passed, self.progress.answers)

    def first_pending(self) -> Lesson | None:
        return next((lesson for lesson in lessons() if not self.progress.answers(lesson)), None)

    def lesson(self) -> Lesson:
        """The lesson that was named, or else the one that the learner has reached."""
        return self.named or self.upcoming() or lessons()[-1]

    def grade_all(self, chosen: Sequence[Lesson] = ()) -> list[tuple[Lesson, Verdict]]:
        course, found = chosen or assignments(), {}
        with self.terminal.counting() as count:
            count(0, len(course))
            for lesson, verdict in grade_all(course, self.progress.learner):
                found[lesson.id] = verdict
                count(len(found), len(course))
        return [(lesson, found[lesson.id]) for lesson in course]

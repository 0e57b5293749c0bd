"""--watch: check on every save, and move on after a pass."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from callcheck.commands import check, hint, overview
from callcheck.commands.context import Context
from callcheck.course import Lesson, lessons, next_lesson
from callcheck.grading import cache
from callcheck.grading.loader import short_path
from callcheck.terminal.keys import key_presses
from callcheck.terminal.screen import Terminal
from callcheck.words import say

Keys = dict[str, Callable[[Lesson], object]]

POLL_SECONDS = 0.025


def main(context: Context) -> int:
    def check_one(lesson: Lesson) -> bool:
        context.named = lesson
        return check.main(context) == 0

    def hint_at(lesson: Lesson) -> None:
        context.named = lesson
        hint.main(context)

    context.grader.warm = True
    context.grader.prepare()
    keys: Keys = {"h": hint_at, "l": lambda _: overview.main(context)}
    last = Watch(context.lesson(), context.terminal, check_one, context.passed, keys).run()
    return context.report(0 if context.passed(last) else 1)


@dataclass
class Watch:
    """Polls the content of a few small files. That sees a save however the editor makes it,
    by renaming too, and on mounted folders that send no change events."""

    lesson: Lesson
    terminal: Terminal
    show_verdict: Callable[[Lesson], bool]  # which says whether the lesson has earned its code
    passed: Callable[[Lesson], bool]
    keys: Keys

    def run(self) -> Lesson:
        """Returns the lesson that was being watched at the end."""
        with key_presses() as pressed:
            seen, checked = self.version(), ""
            while (key := pressed().lower()) != "q":
                if key in self.keys:
                    self.terminal.console.clear()
                    self.keys[key](self.lesson)
                    self.prompt()
                # The same content twice running: the editor has finished writing.
                previous, seen = seen, self.version()
                if seen == previous != checked:
                    checked, lesson = seen, self.lesson
                    if not self.check():
                        break
                    if self.lesson is not lesson:
                        checked = self.version()
                time.sleep(POLL_SECONDS)
        return self.lesson

    def version(self) -> str:
        return cache.learner_digest(self.lesson)

    def check(self) -> bool:
        """Show the verdict, and say whether a lesson is left to watch."""
        self.terminal.console.clear()
        if self.show_verdict(self.lesson) and self.lesson.kind == "lesson":
            # Starting from here, since a learner who has skipped ahead doesn't want to go back.
            in_turn = sorted(lessons(), key=lambda lesson: lesson.id <= self.lesson.id)
            following = next_lesson(in_turn, self.passed, attested=lambda _: True)
            if following is None:
                self.terminal.line(say("cli.watch_done"), "bold green")
                return False
            self.lesson = following
            where = {"id": following.id, "file": short_path(following.task)}
            self.terminal.line("\n" + say("cli.watch_next", title=following.title, **where))
        self.prompt()
        return True

    def prompt(self) -> None:
        files = ", ".join(map(short_path, self.lesson.blanks))
        self.terminal.line("\n" + say("cli.watching", file=files), "bold")

"""A learner's work on one lesson, as the panels of a notebook see it."""

import atexit
from collections import defaultdict
from collections.abc import Callable, Collection
from contextlib import redirect_stdout
from types import ModuleType

from callcheck.course import Lesson, Step
from callcheck.grading import Grader, Verdict, cache
from callcheck.grading.loader import load, unload
from callcheck.grading.printed import Printed
from callcheck.notebook.views import Html, badge, card, note
from callcheck.page.link import request
from callcheck.progress import Progress
from callcheck.words import say

GRADER = Grader(warm=True)  # one for the kernel, however often a cell is run
atexit.register(GRADER.close)
Redraws = dict[object, Callable[[], object]]


class Work:
    def __init__(self, lesson: Lesson, beside: "Work | None" = None) -> None:
        """A review's is `beside` its lesson's, in the same page, so each redraws the other."""
        self.lesson = lesson
        self.unread: list[str] = []
        self.progress = Progress(notify=self.unread.append)
        self.latest: tuple[str, ModuleType, Html] | None = None
        self.loaded: tuple[str, ModuleType] | None = None
        self.judged: tuple[tuple[str, str], Verdict] | None = None
        self.pages: dict[object, Redraws] = defaultdict(dict)  # Tabs may share one kernel.
        self.drawn: dict[object, object] = {}  # the versions that each page shows
        self.family: list[Work] = []
        if beside:
            self.pages, self.drawn, self.family = beside.pages, beside.drawn, beside.family
        self.family.append(self)

    @property
    def on_change(self) -> Redraws:
        """How each panel is redrawn, in the page that is asking."""
        return self.pages[request().page]

    @property
    def version(self) -> tuple[str, str]:
        return cache.learner_digest(self.lesson), self.progress.learner

    @property
    def page_steps(self) -> list[tuple["Work", Step]]:
        return [(work, step) for work in self.family for step in work.lesson.steps]

    def changed(self, but: object = None) -> None:
        self.drawn[request().page] = [each.version for each in self.family]
        for panel, redraw in [*self.on_change.items()]:
            if panel != but:
                redraw()

    def catch_up(self, but: object = None) -> None:
        """Redraw, if the file has changed since this page was drawn."""
        now = [each.version for each in self.family]
        if self.drawn.setdefault(request().page, now) != now:
            self.changed(but)

    @property
    def mine(self) -> ModuleType:
        """The learner's module as the file is now, finished or not."""
        version = cache.learner_digest(self.lesson)
        if self.loaded is None or self.loaded[0] != version:
            before, self.loaded = self.loaded, (version, self.load_quietly())
            if before:
                unload(before[1])
        return self.loaded[1]

    def verdict(
        self, first: Step | None = None, early: Callable[[Verdict], object] = id
    ) -> Verdict:
        """One version is graded once, however many panels ask, and even if it had to be stopped."""
        version = self.version
        if self.judged is None or self.judged[0] != version:
            self.judged = version, GRADER.grade(self.lesson, version[1], first=first, early=early)
        return self.judged[1]

    def retry(self, clauses: Collection[str]) -> None:
        """The learner has asked again. A check that was stopped might end otherwise this time."""
        if self.judged and self.judged[1].cut_short and not self.judged[1].only(clauses).passed:
            self.judged = None

    def load_quietly(self) -> ModuleType:
        """A verdict shows what loading prints."""
        with redirect_stdout(Printed()):
            return load(self.lesson, self.lesson.starter)

    def reference(self) -> ModuleType:
        return load(self.lesson, self.lesson.solution)

    def best_code(self) -> tuple[ModuleType, Html]:
        """The course's own cells run only code that has passed. An edit shows on the next call."""
        version = cache.learner_digest(self.lesson)
        if self.latest is None or self.latest[0] != version:
            if self.verdict().passed:
                label = note(badge(say("notebook.yours"), "good"), say("notebook.yours_means"))
                self.latest = version, self.load_quietly(), label
            else:
                label = note(badge(say("notebook.reference")), say("notebook.reference_means"))
                self.latest = version, self.reference(), label
        return self.latest[1], self.notices() + self.latest[2]

    def notices(self) -> Html:
        cards = Html("").join(card("", text, tone="warn") for text in self.unread)
        self.unread.clear()
        return cards

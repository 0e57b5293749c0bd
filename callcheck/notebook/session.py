"""`lesson` in a notebook: the way to its contract, its checks, its replies and its widget."""

import runpy
from functools import cache, partial
from types import ModuleType

from IPython.core.getipython import get_ipython
from IPython.display import display
from openai import AsyncOpenAI, OpenAI

from callcheck import replay
from callcheck.cells.source import Source, as_cell
from callcheck.course import Incident, Lesson, Review, find, review_of
from callcheck.grading.loader import load, read_source
from callcheck.notebook.check_panel import CheckPanel
from callcheck.notebook.guess_panel import GuessPanel, outcome_of
from callcheck.notebook.header_panel import OpeningPanel
from callcheck.notebook.magic import Exercises, add_magic
from callcheck.notebook.panel import Panel, fill, screen
from callcheck.notebook.play_panel import Play
from callcheck.notebook.reflection_panel import ReflectionPanel
from callcheck.notebook.review_panel import account, pull_request
from callcheck.notebook.views import Html, card, code_block, folded, note, prose
from callcheck.notebook.work import GRADER, Work
from callcheck.page import early  # noqa: F401 (importing it adds its hook)
from callcheck.page.link import request
from callcheck.words import say, spoken


class Session(Work):
    def __init__(self, lesson: Lesson) -> None:
        super().__init__(lesson)
        self.words = lesson.widget
        if review := review_of(lesson):
            Work(review, beside=self)
        self.exercises = Exercises(self)
        self.read_switch()

    def read_switch(self) -> None:
        self.live = replay.Live.from_environment()
        self.model = self.live.model if self.live else "recorded"  # a replay takes any name

    def live_for(self, recording: str) -> replay.Live | None:
        """Never for a cell that the page runs by itself, since a request may cost money."""
        wanted = self.live and not request().by_itself and self.is_captured(recording)
        return self.live if wanted else None

    def client(self, recording: str) -> OpenAI:
        """Like `replay`; but with the live switch on, a captured run is made afresh."""
        live = self.live_for(recording)
        return live.client() if live else self.replay(recording)

    def replay(self, recording: str) -> OpenAI:
        """A real SDK client, on one of this lesson's recordings or on "l07/name". Never live."""
        return replay.client(recording if "/" in recording else f"{self.lesson.id}/{recording}")

    def async_client(self, recording: str) -> AsyncOpenAI:
        """`client`, for async code."""
        live = self.live_for(recording)
        return live.async_client() if live else self.async_replay(recording)

    def async_replay(self, recording: str) -> AsyncOpenAI:
        """`replay`, for async code."""
        return replay.transport_of(self.replay(recording)).async_client()

    def is_captured(self, recording: str) -> bool:
        return bool(replay.transport_of(self.replay(recording)).origin["kind"] == "captured")

    def contract(self) -> Html:
        return card("", prose(self.lesson.contract.body))

    def clause(self, number: str) -> Html:
        clause = self.lesson.contract.clauses[number]
        return card(f"{clause.id} {clause.title}", prose(clause.text))

    def given(self, *names: str) -> Html:
        """The code for these names, from the starter or a given module that it imports, folded."""
        paths = [*self.lesson.given_modules, self.lesson.blank_starter]
        named = {name: x for path in paths for name, x in Source(read_source(path)).named.items()}
        label = say("steps.given", names=", ".join(names))
        return folded(label, code_block(as_cell(named[name] for name in names)))

    def predict(self, key: str, *outcome: object) -> GuessPanel:
        """Ask for a guess, and only then show `outcome` and the answer's prose.

        A part of `outcome` may be a function to call.
        """
        return GuessPanel(self, key, outcome_of(outcome, self.lesson.guesses[key].raises))

    def check(self) -> CheckPanel:
        GRADER.prepare()
        return CheckPanel(self)

    def play(self) -> Play:
        """The lesson's own widget, from lessons/tasks/ID/play.py."""
        widget: Play = runpy.run_path(str(self.lesson.folder / "play.py"))["play"](self)
        return widget

    def review(self) -> Panel:
        review = self.family[-1].lesson
        assert isinstance(review, Review)
        return pull_request(self, review)

    def account(self) -> Panel:
        assert isinstance(self.lesson, Incident)
        return account(self, self.lesson)

    def original(self) -> ModuleType:
        """An incident's program, as it was when the complaint came."""
        return load(self.lesson, self.lesson.blank_starter)

    def reflect(self) -> ReflectionPanel:
        return ReflectionPanel(self)

    def code(self) -> ModuleType:
        """The learner's module if it passes, and otherwise the reference. It says which."""
        module, label = self.best_code()
        shown, version = screen(label), self.version

        def outdated() -> Html:
            newer = self.version != version and self.verdict().passed
            return card("", say("notebook.run_yours"), tone="info") if newer else label

        self.on_change["code", request().cell] = partial(fill, shown, outdated)
        display(Panel(shown, note(say("notebook.whose_code"))))  # type: ignore[no-untyped-call]
        return module


@cache
def session_of(lesson_id: str, language: str) -> Session:
    """One for the kernel, so that every tab and every panel shares its verdicts."""
    return Session(find(lesson_id, language))


def open_lesson(lesson_id: str) -> Session:
    session = session_of(lesson_id, spoken())
    session.read_switch()
    if live := session.live:
        title = say("notebook.live_title", model=live.model, url=live.base_url)
        display(card(title, say("notebook.live_banner", cap=live.cap), tone="bad"))  # type: ignore[no-untyped-call]
    if shell := get_ipython():
        GRADER.prepare()
        add_magic(shell, session.exercises)
        display(OpeningPanel(session))  # type: ignore[no-untyped-call]
    return session

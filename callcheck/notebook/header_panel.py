"""The top of a lesson: who the learner is, and how far they have got."""

from collections.abc import Callable

import ipywidgets

from callcheck.course import Lesson, find
from callcheck.grading.verdict import Status
from callcheck.notebook.check_panel import mark
from callcheck.notebook.panel import Panel, button, column, fill, outside_our_page, row, screen
from callcheck.notebook.steps import status_of
from callcheck.notebook.views import Html, card, note, tag
from callcheck.notebook.work import GRADER, Work
from callcheck.page.link import tell
from callcheck.progress import Progress
from callcheck.words import say


class NameBox(ipywidgets.VBox):  # type: ignore[misc]
    def __init__(self, progress: Progress, renamed: Callable[[], object]) -> None:
        def rename() -> Html:
            progress.rename(self.box.value)
            renamed()
            return note(say("steps.named", learner=progress.learner))

        name = "" if progress.unnamed else progress.learner
        self.box, said = ipywidgets.Text(name, placeholder=say("steps.your_name")), screen()
        self.button = button(say("steps.set_name"), rename, said)
        self.box.on_msg(lambda *_: self.button.click())  # It sends one message: Enter.
        said.value = str(note(say("steps.why_name"))) if progress.unnamed else ""
        super().__init__([row(self.box, self.button), said])


class OpeningPanel(Panel):
    def __init__(self, work: Work) -> None:
        self.work, self.lesson, self.state = work, work.lesson, screen()
        work.on_change["opening"] = lambda: fill(self.state, self.draw)
        self.name = NameBox(work.progress, work.changed)
        parts = [self.state, self.name] if work.progress.unnamed else [self.state]
        self.static = Html("")
        work.catch_up(but="opening")
        fill(self.state, self.draw)
        super().__init__(column(*parts), self.static)

    def draw(self) -> Html:
        states = [status_of(work, step, work.verdict()) for work, step in self.work.page_steps]
        tell(steps=states)  # Our page keeps them in view, in its bar.
        self.static = self.needs() + outside_our_page(steps_line(self.work, states))
        return self.work.notices() + self.static

    def needs(self) -> Html:
        """Only a lesson that runs the learner's own earlier modules needs them."""
        if not self.lesson.together:
            return Html("")
        rows = []
        for other in built_on(self.lesson):
            status = GRADER.grade(other, self.work.progress.learner).status
            rows.append(tag("div", mark(status), f"{other.number}. {other.title}"))
        return card(say("steps.needs"), *rows, tone="info")


def built_on(lesson: Lesson) -> list[Lesson]:
    direct = [find(earlier, lesson.language) for earlier in lesson.builds_on]
    found = {x.id: x for other in direct for x in [other, *built_on(other)]}
    return [found[earlier] for earlier in sorted(found)]


def steps_line(work: Work, states: list[Status]) -> Html:
    style = "display:inline-block;margin:2px 14px 2px 0"
    return Html(" ").join(
        tag("span", mark(state, number), step.title, style=style)
        for number, ((_, step), state) in enumerate(zip(work.page_steps, states, strict=True), 1)
    )

"""The reflection form: three questions, then the worked answers and a claim code."""

import ipywidgets

from callcheck.notebook.check_panel import claim
from callcheck.notebook.panel import Panel, button, column, fill, layout, preview, row, screen
from callcheck.notebook.views import Html, card, note, prose
from callcheck.notebook.work import Work
from callcheck.words import say


class ReflectionPanel(Panel):
    def __init__(self, work: Work) -> None:
        self.work, self.lesson = work, work.lesson
        asked = [prose(f"**{n}.** {q.ask}") for n, q in enumerate(self.lesson.questions, 1)]
        size = layout(width="98%", max_width="900px")
        placeholder = say("notebook.own_words")
        self.boxes = [
            ipywidgets.Textarea(rows=3, placeholder=placeholder, layout=size) for _ in asked
        ]
        self.worked, self.result = [screen() for _ in asked], screen()
        self.points = [column() for _ in asked]
        self.save_button = button(
            say("notebook.save"), self.save, self.result, button_style="primary"
        )
        for box, draft in zip(self.boxes, work.progress.drafts(self.lesson), strict=False):
            box.value = draft
        for box in self.boxes:
            box.observe(lambda _: fill(self.result, self.keep_drafts), "value")
        work.on_change["reflection"] = lambda: fill(self.result, self.state)
        fill(self.result, self.state)

        rows = zip(map(screen, asked), self.boxes, self.points, self.worked, strict=True)
        parts = [part for each in rows for part in each]
        form = column(*parts, row(self.save_button), self.result)
        super().__init__(form, preview(Html("").join(card("", question) for question in asked)))

    def keep_drafts(self) -> Html:
        self.work.progress.note_drafts(self.lesson, [box.value for box in self.boxes])
        return self.state()

    def state(self) -> Html:
        saved, typed = self.work.progress.answers(self.lesson), [x.value for x in self.boxes]
        drafted = any(typed) and [text.strip() for text in typed] != saved
        shown = note(say("notebook.drafted")) if drafted else Html("")
        return shown + self.show_worked() if saved else shown

    def save(self) -> Html:
        self.work.progress.attest(self.lesson, [box.value for box in self.boxes])
        return self.show_worked()

    def show_worked(self) -> Html:
        for place, question in enumerate(self.lesson.questions):
            worked = card(say("report.worked"), prose(question.worked), tone="info")
            self.worked[place].value = str(worked)
            if question.points and not self.points[place].children:
                ticks = (self.tick(f"{place}.{n}", x) for n, x in enumerate(question.points))
                self.points[place].children = [screen(note(say("report.points"))), *ticks]
        progress = self.work.progress
        code = progress.reflection_code(self.lesson)
        return self.work.notices() + claim(say("report.saved"), code, progress.learner)

    def tick(self, key: str, point: str) -> ipywidgets.HBox:
        progress = self.work.progress
        size = layout(width="auto", flex="none")
        box = ipywidgets.Checkbox(key in progress.ticks(self.lesson), indent=False, layout=size)

        def keep() -> Html:
            others = [each for each in progress.ticks(self.lesson) if each != key]
            progress.note_ticks(self.lesson, others + [key] * box.value)
            return self.state()

        box.observe(lambda _: fill(self.result, keep), "value")
        return row(box, screen(prose(point)), align_items="center")

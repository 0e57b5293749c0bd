"""What is under an exercise cell: the verdict on the code that it shows, or why there is none."""

import inspect
import sys
from difflib import unified_diff
from pathlib import Path
from typing import Any

from IPython.display import display

from callcheck import CallcheckError
from callcheck.cells import Cell, FileCell, Standing
from callcheck.cells.cell import copy_of, stub_of
from callcheck.cells.source import as_cell
from callcheck.course import Review, Step
from callcheck.course.review import survey_of
from callcheck.grading import Verdict
from callcheck.grading.loader import short_path
from callcheck.notebook.check_panel import failure_card, hints
from callcheck.notebook.file_steps import file_verdict, survey
from callcheck.notebook.panel import Panel, button, column, fill, row, screen, show
from callcheck.notebook.steps import in_view, step_verdict
from callcheck.notebook.views import Html, card, code_block, columns, folded, note, tag, text_block
from callcheck.notebook.work import Work
from callcheck.page.link import in_our_page, tell
from callcheck.words import say

Place = tuple[str | None, str | None, str]  # the open page, the cell and the step


class ExercisePanel(Panel):
    """One for each open copy of a cell. It is kept, since new widgets take time to draw."""

    def __init__(self, work: Work, step: Step, place: Place, namespace: dict[str, Any]) -> None:
        self.work, self.step, self.place, self.namespace = work, step, place, namespace
        self.file = short_path(work.lesson.file_of(step))
        self.text = ""  # the cell, as the page last sent it
        self.refusal = self.news = Html("")  # why that text wasn't saved; what became of it
        self.further = Work(survey_of(work.lesson)) if isinstance(work.lesson, Review) else None
        self.hinted_at: str | None = None
        self.on_show = False  # in the output of the request in hand
        self.result, self.hints = screen(), screen()
        self.hint_button = button(say("notebook.hint"), self.hint, self.hints)
        # Our page catches these two presses, and sends them with the text that is on the screen.
        self.keep_button = button(say("steps.keep"), self.keep_last_run, self.hints)
        self.load_button = button(say("steps.load"), lambda: Html(""), self.hints)
        self.keep_button.add_class("callcheck-keep")
        self.load_button.add_class("callcheck-load")
        buttons = row(self.hint_button, self.keep_button, self.load_button, flex_flow="row wrap")
        super().__init__(column(self.result, buttons, self.hints), Html(""))

    def cell(self, text: str | None = None) -> Cell:
        kind, text = FileCell if self.step.is_file else Cell, self.text if text is None else text
        return kind(self.work.lesson, self.step, text, self.work.progress, self.place[:2])

    def take(self, text: str, press: str) -> Cell | None:
        """Act on a press, and show the panel. Return the cell, if the file now has its code."""
        if (text, press) != (self.text, "look"):
            self.refusal = self.news = Html("")
        self.text, self.on_show = text, False
        self.work.on_change[self.place] = self.redraw
        try:
            if press != "look":
                copy_of(self.work.lesson, text)
            if press == "load":
                self.load()
            elif press != "look":
                self.save(whatever_it_replaces=press == "keep")
        except CallcheckError as error:
            self.refusal = not_saved(text_block(str(error)))
        cell = self.redraw()
        self.appear()
        self.work.catch_up(but=self.place) if press == "look" else self.work.changed(self.place)
        return cell

    def appear(self) -> None:
        if not self.on_show:
            self.on_show = True
            display(self)  # type: ignore[no-untyped-call]

    def save(self, whatever_it_replaces: bool) -> None:
        cell = self.cell()
        standing, backup = cell.standing(), None
        if standing == "draft" or (whatever_it_replaces and standing in ("behind", "conflict")):
            backup = cell.save()
        elif standing != "same":
            return
        if not cell.is_blank:
            cell.remember(ran=True)
        if standing in ("behind", "conflict"):
            self.news = note(say("steps.kept", file=self.file), " ", backed_up(backup))
        self.work.retry(self.step.clauses)
        verdict = self.work.verdict(self.step, lambda early: self.sooner(cell, early))
        if verdict.unloadable and standing != "same":
            cell.take_back()
            if self.work.verdict().unloadable:  # The fault is elsewhere in the file.
                cell.save()
            else:
                why = failure_card(self.work.lesson, verdict.failures[0]) + self.unbound(cell)
                self.refusal = not_saved(say("steps.would_break", file=self.file)) + why

    def sooner(self, cell: Cell, verdict: Verdict) -> None:
        """The step's own verdict, while the other steps are still being checked."""
        self.draw(self.judged(cell, verdict), hint=verdict)
        self.appear()

    def load(self) -> None:
        """The cell's own text, which has been backed up, need not even be Python."""
        self.fill_with(self.cell(stub_of(self.work.lesson, self.step)).from_the_file())

    def fill_with(self, text: str) -> None:
        """The page leaves the cell alone if the learner has typed in it meanwhile."""
        tell(fill={"cell": self.place[1], "was": self.text, "text": text})

    def redraw(self) -> Cell | None:
        try:
            cell = self.cell()
            standing = cell.standing()
            if standing == "same":
                verdict = self.work.verdict()
                self.draw(self.judged(cell, verdict) + self.extra(verdict), hint=verdict)
                return cell
            self.draw_apart(cell, standing)
        except CallcheckError as error:
            self.draw(not_saved(text_block(str(error))))
        return None

    def draw_apart(self, cell: Cell, standing: Standing) -> None:
        """The file has other code than the cell, so a verdict on the file would mislead."""
        blanks = {"name": self.step.function, "file": self.file}
        grown = self.step != self.work.lesson.steps_of(self.step.function)[-1]
        if standing == "draft":
            self.draw(self.refusal or note(say("steps.draft")))
        elif standing == "vacant" and in_our_page():
            self.fill_with(cell.lend())
            self.draw(note(say("notebook.working")))
        elif standing == "vacant" or cell.is_blank:
            theirs = code_block(cell.from_the_file())
            self.draw(card("", say("steps.already", **blanks), theirs, tone="info"), load=True)
        elif standing == "behind" and grown:
            said = note(say("steps.grown", **blanks)) + folded(say("steps.both"), both(cell))
            self.draw(said, load=True)
        else:
            self.draw(not_saved(say("steps.conflict", **blanks), both(cell)), keep=True, load=True)

    def draw(
        self, content: Html, hint: Verdict | None = None, keep: bool = False, load: bool = False
    ) -> None:
        verdict = in_view(self.work, self.step, hint) if hint else None
        if not verdict or verdict.stuck_on != self.hinted_at:
            self.hints.value = ""
        self.static = self.work.notices() + self.news + content
        fill(self.result, lambda: self.static)
        show(self.hint_button, bool(verdict and not verdict.passed))
        show(self.keep_button, keep)
        show(self.load_button, load and in_our_page())

    def judged(self, cell: Cell, verdict: Verdict) -> Html:
        if self.step.is_file:
            return file_verdict(self.work, self.step, verdict)
        shown = step_verdict(self.work, self.step, verdict)
        failed = verdict.only(self.step.clauses).failures
        return self.unbound(cell) + shown if failed else shown

    def extra(self, verdict: Verdict) -> Html:
        """What is worth a further check, once the verdict itself is on show."""
        return survey(self.further) if self.further and verdict.passed else Html("")

    def unbound(self, cell: Cell) -> Html:
        """A name from another cell works everywhere on the page, but not in the file."""
        cards = []
        for name in (name for name in cell.unbound() if name in self.namespace):
            said = tag("div", say("steps.elsewhere", name=name))
            cards.append(card("", said, import_of(name, self.namespace[name]), tone="warn"))
        return Html("").join(cards)

    def hint(self) -> Html:
        verdict = in_view(self.work, self.step, self.work.verdict())
        self.hinted_at = verdict.stuck_on
        return hints(self.work, verdict)

    def keep_last_run(self) -> Html:
        """In another program, a kernel can't see the screen. What is typed there stays there."""
        self.on_show = True
        self.save(whatever_it_replaces=True)
        self.work.changed()
        return note(say("steps.last_run"))


def not_saved(*why: object) -> Html:
    return card(say("steps.not_saved"), *why, tone="warn")


def backed_up(backup: Path | None) -> str:
    return say("steps.backed_up", file=short_path(backup)) if backup else ""


def both(cell: Cell) -> Html:
    ours, theirs = as_cell(cell.pieces), as_cell(cell.work_in_file())
    diff = [*unified_diff(theirs.split("\n"), ours.split("\n"), lineterm="", n=1)][2:]
    return columns(
        card(say("steps.in_file"), code_block(theirs)),
        card(say("steps.in_cell"), code_block(ours)),
    ) + folded(say("steps.difference"), code_block("\n".join(diff)))


def import_of(name: str, value: object) -> Html:
    """The line to add, for a name of the standard library's."""
    module = inspect.getmodule(value)
    source = module.__name__ if module else ""
    if source.partition(".")[0] not in sys.stdlib_module_names or source.startswith("_"):
        return Html("")
    if source == name:
        return code_block(f"import {name}")
    return code_block(f"from {source} import {name}") if hasattr(module, name) else Html("")

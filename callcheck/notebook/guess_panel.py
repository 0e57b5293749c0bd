"""A guess: the question is on show, and the outcome waits until the learner commits or skips."""

from collections.abc import Iterable
from contextlib import redirect_stdout
from functools import partial
from io import StringIO

import ipywidgets
from IPython.lib.pretty import pretty

from callcheck.grading.short_text import show_error
from callcheck.notebook.panel import Panel, button, column, fill, layout, row, screen, show
from callcheck.notebook.views import Html, card, code_block, folded, note, prose, tag
from callcheck.notebook.work import Work
from callcheck.words import say

SKIPPED = ""


def outcome_of(parts: Iterable[object], raises: bool) -> Html:
    """Each part as a cell would show it. A function is called, and what it prints is shown too."""
    shown = Html("")
    for part in parts:
        with redirect_stdout(StringIO()) as printed:
            try:
                value = part() if callable(part) else part
            except Exception as error:
                if not raises or isinstance(error, NameError):  # A cell above has yet to run.
                    raise
                value = card("", code_block(show_error(error)), tone="bad")
        if printed.getvalue():
            shown += code_block(printed.getvalue().rstrip())
        if isinstance(value, Html):
            shown += value
        elif value is not None or not callable(part):
            shown += code_block(pretty(value, max_width=90))  # type: ignore[no-untyped-call]
    return shown


class GuessPanel(Panel):
    def __init__(self, work: Work, key: str, outcome: Html) -> None:
        self.work, self.key, self.guess = work, key, work.lesson.guesses[key]
        self.answer = outcome + card("", prose(self.guess.answer))
        self.result = screen()
        self.box = ipywidgets.Text(placeholder=say("steps.few_words"), layout=layout(flex="1"))
        self.choices = [
            button(choice, partial(self.commit, number), self.result)
            for number, choice in enumerate(self.guess.choices)
        ]
        self.commit_button = button(say("steps.commit"), self.commit_words, self.result)
        self.skip_button = button(say("steps.skip"), partial(self.commit, SKIPPED), self.result)
        self.box.continuous_update = True
        self.box.on_msg(lambda *_: self.commit_button.click())  # It sends one message: Enter.
        controls = [*(self.choices or [self.box, self.commit_button]), self.skip_button]
        self.controls = row(*controls, flex_flow="row wrap", max_width="900px")
        self.skip_button.add_class("callcheck-quiet")
        if (made := work.progress.guess(work.lesson, key)) is not None:
            fill(self.result, partial(self.revealed, made))

        def question(*more: Html) -> Html:
            return card(say("steps.guess"), prose(self.guess.ask), *more, tone="warn")

        listed = note(" · ".join(self.guess.choices)) if self.guess.choices else Html("")
        static = question(listed) + folded(say("steps.answer"), self.answer)
        super().__init__(column(screen(question()), self.controls, self.result), static)

    def commit_words(self) -> Html:
        words = self.box.value.strip()
        return self.commit(words) if words else note(say("steps.guess_first"))

    def commit(self, made: int | str) -> Html:
        self.work.progress.note_guess(self.work.lesson, self.key, made)
        return self.revealed(made)

    def revealed(self, made: int | str) -> Html:
        """A choice is kept as its number, so that both editions can show it."""
        show(self.controls, False)
        words = dict(enumerate(self.guess.choices)).get(made, "") if type(made) is int else made
        return self.right_or_wrong(made, str(words)) + self.answer

    def right_or_wrong(self, made: int | str, words: str) -> Html:
        if self.guess.right is None:  # Nothing here can judge a learner's own words.
            return note(say("steps.compare", guess=words) if words else say("steps.skipped"))
        right = say("steps.right_is", choice=self.guess.choices[self.guess.right])
        if not words:
            return card("", say("steps.skipped"), " ", right)
        said = say("steps.you_said", guess=words)
        if made == self.guess.right:
            return card(say("steps.right"), said, tone="good")
        return card(say("steps.wrong"), tag("div", said), tag("div", right), tone="warn")

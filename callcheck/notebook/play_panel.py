"""The frame of every lesson's own widget: controls, and a picture drawn with the learner's code."""

from collections.abc import Callable
from contextlib import redirect_stdout
from types import ModuleType
from typing import Any

import ipywidgets

from callcheck.grading.printed import Printed
from callcheck.notebook.panel import Panel, column, fill, preview, screen
from callcheck.notebook.views import Html, card, code_block, note, table
from callcheck.notebook.work import Work
from callcheck.words import say


class Play(Panel):
    """Calls `draw(code, **values)` whenever a control changes.

    `code` is the learner's module once it passes, and the reference until then.
    """

    def __init__(self, session: Work, draw: Callable[..., Html], **controls: Any) -> None:
        self.session, self.draw, self.controls = session, draw, controls
        self.picture = screen()
        for control in controls.values():
            control.style.description_width = "130px"
            control.layout.width, control.layout.max_width = "98%", "760px"
            control.observe(lambda _: self.redraw(), "value")
        session.on_change["play"] = self.redraw
        self.redraw()
        settings = table([c.description, code_block(setting(c))] for c in controls.values())
        static = preview(settings + self.drawn_with(session.reference()))
        super().__init__(column(*controls.values(), self.picture), static)

    def drawn_with(self, code: ModuleType) -> Html:
        return self.draw(code, **{name: control.value for name, control in self.controls.items()})

    def redraw(self) -> None:
        def labelled() -> Html:
            code, label = self.session.best_code()
            with redirect_stdout(Printed()) as printed:
                picture = label + self.drawn_with(code)
            if printed.shown:
                picture += card("", note(say("grading.printed")), code_block(printed.shown))
            return picture

        fill(self.picture, labelled)


def setting(control: Any) -> str:
    return str(getattr(control, "label", control.value))


def menu(words: dict[str, str], label: str, *options: str) -> Any:
    """A menu whose value is one of `options`. They and `label` are keys of `words`."""
    labelled = [(words[option], option) for option in options]
    return ipywidgets.Dropdown(options=labelled, description=words[label])


def editor(label: str, presets: dict[str, str], text_label: str, rows: int = 4) -> tuple[Any, Any]:
    """A menu of examples, and the text box that it fills."""
    examples = ipywidgets.Dropdown(options=list(presets), description=label)
    box = ipywidgets.Textarea(presets[examples.value], description=text_label, rows=rows)
    ipywidgets.dlink((examples, "value"), (box, "value"), presets.get)
    return examples, box

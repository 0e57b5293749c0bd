"""A live widget together with the static view that stands in for it."""

from collections.abc import Callable
from typing import Any

import ipywidgets

from callcheck import CallcheckError
from callcheck.grading.showing import show_error
from callcheck.notebook.views import Html, card, code_block, note, tag
from callcheck.words import say

WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"


class Panel:
    """Jupyter shows `widget`. A saved notebook keeps only `static`, which is the same for all."""

    def __init__(self, widget: ipywidgets.Widget, static: Html) -> None:
        self.widget, self.static = widget, static

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        live = {"model_id": self.widget.model_id, "version_major": 2, "version_minor": 0}
        return {**self.static._repr_mimebundle_(), WIDGET_VIEW: live}


def preview(content: Html) -> Html:
    return card("", say("notebook.preview"), tone="info") + content


def screen(content: Html | str = "") -> ipywidgets.HTML:
    """A widget to write `Html` to. What a callback prints goes nowhere; this doesn't."""
    widget = ipywidgets.HTML(str(content))
    return widget.add_class("jp-RenderedHTMLCommon")


def fill(target: ipywidgets.HTML, draw: Callable[[], Html]) -> None:
    """Show what `draw` returns or, since an error in a callback is otherwise lost, the error."""
    try:
        content = draw()
    except CallcheckError as error:
        content = card("", str(error), tone="bad")
    except Exception as error:
        content = card(say("notebook.raised"), code_block(show_error(error)), tone="bad")
    target.value = str(tag("div", content, style="line-height:1.5"))


def button(label: str, on_press: Callable[[], Html], target: ipywidgets.HTML, **look: str) -> Any:
    widget = ipywidgets.Button(
        description=label, layout={"width": "auto", "min_width": "110px"}, **look
    )

    def pressed(_: object) -> None:
        widget.disabled = True
        target.value = str(note(say("notebook.working"))) if not target.value else target.value
        try:
            fill(target, on_press)
        finally:
            widget.disabled = False

    widget.on_click(pressed)
    return widget

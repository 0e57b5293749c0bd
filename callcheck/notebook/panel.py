"""A live widget together with the static view that stands in for it."""

from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Any

import ipywidgets
from ipywidgets.widgets.widget_string import HTMLStyle

from callcheck import CallcheckError
from callcheck.grading.short_text import show_error
from callcheck.notebook.views import Html, card, code_block, note, tag
from callcheck.page.link import request
from callcheck.words import say

WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
DOUBLE_CLICK = timedelta(seconds=0.4)
SHARED: dict[object, Any] = {}

# Jupyter marks a widget whose kernel has gone, and would otherwise leave its buttons looking live.
STYLE = Html("""<style>
.callcheck-gone, .callcheck-panel .callcheck-hidden {{ display: none }}
.jupyter-widgets-disconnected > * > * > .callcheck-gone {{ display: block }}
.callcheck-panel.jupyter-widgets-disconnected::before,
.callcheck-panel .jupyter-widgets-disconnected::before {{ content: none }}
.callcheck-panel.jupyter-widgets-disconnected :is(button, input, select, textarea, .noUi-target) {{
  pointer-events: none; opacity: 0.5 }}
.callcheck-panel .widget-html {{ padding-right: 0; margin: 0; min-width: 0 }}
.callcheck-panel .widget-html-content {{ line-height: 1.5; min-width: 0 }}
.callcheck-panel .widget-button {{ height: auto; min-height: 28px; line-height: 1.4;
  padding: 4px 12px; white-space: normal; align-self: flex-start }}
.callcheck-panel .callcheck-quiet {{ background: none; opacity: 0.75 }}
</style><div class="callcheck-gone">{gone}</div>""")


class Panel:
    """Jupyter shows `widget`. A saved notebook keeps only `static`."""

    def __init__(self, widget: ipywidgets.Widget, static: Html) -> None:
        self.widget, self.static = widget, static
        style = screen(STYLE.format(gone=card("", say("notebook.gone"), tone="warn")))
        self.frame = column(style, widget, _dom_classes=["callcheck-panel"])

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        live = {"model_id": self.frame.model_id, "version_major": 2, "version_minor": 0}
        return {**self.static._repr_mimebundle_(), WIDGET_VIEW: live}


def preview(content: Html) -> Html:
    return outside_our_page(note(say("notebook.preview"))) + content


def outside_our_page(content: Html) -> Html:
    """Shown by any other notebook program, and by GitHub."""
    return Html('<div class="callcheck-elsewhere">{}</div>').format(content)


def screen(content: Html | str = "") -> ipywidgets.HTML:
    """A widget to write `Html` to. What a callback prints goes nowhere; this doesn't."""
    look = {"layout": layout(), "style": shared(HTMLStyle)}
    return ipywidgets.HTML(str(content), _dom_classes=["jp-RenderedHTMLCommon"], **look)


def column(*children: ipywidgets.Widget, **traits: Any) -> ipywidgets.VBox:
    return ipywidgets.VBox(children, layout=layout(), **traits)


def row(*children: ipywidgets.Widget, **rules: str) -> ipywidgets.HBox:
    return ipywidgets.HBox(children, layout=layout(**rules))


def layout(**rules: str) -> Any:
    return shared(ipywidgets.Layout, **rules)


def shared(kind: Callable[..., Any], **traits: str) -> Any:
    """A layout or a style is a widget too, and one each would treble what a page has to load.

    Each page has its own, since one that has just opened may not know of older widgets yet.
    """
    key = (request().page, kind, *traits.items())
    if key not in SHARED or SHARED[key].comm is None:  # which means that it has been closed
        SHARED[key] = kind(**traits)
    return SHARED[key]


def fill(target: ipywidgets.HTML, draw: Callable[[], Html]) -> None:
    """Show what `draw` returns or, since an error in a callback is otherwise lost, the error."""
    try:
        content = draw()
    except CallcheckError as error:
        content = card("", str(error), tone="bad")
    except Exception as error:
        content = card(say("notebook.raised"), code_block(show_error(error)), tone="bad")
    target.value = str(tag("div", content, style="line-height:1.5"))


def show(widget: ipywidgets.Widget, shown: bool) -> None:
    """By a class. In a browser, a trait that is set to None never reaches the page."""
    widget.remove_class("callcheck-hidden") if shown else widget.add_class("callcheck-hidden")


def button(label: str, on_press: Callable[[], Html], target: ipywidgets.HTML, **look: str) -> Any:
    size, style = layout(width="auto", min_width="70px"), shared(ipywidgets.ButtonStyle)
    widget = ipywidgets.Button(description=label, layout=size, style=style, **look)
    last: datetime | None = None

    def pressed(_: object) -> None:
        nonlocal last
        before, last = last, request().sent
        if before and last and last - before < DOUBLE_CLICK:
            return
        widget.disabled = True
        target.value = str(note(say("notebook.working")))
        try:
            fill(target, on_press)
        finally:
            widget.disabled = False

    widget.on_click(pressed)
    return widget

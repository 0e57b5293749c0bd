"""Small pieces of HTML. A plain `str` put into any of them is escaped; only `Html` is not.

Styles are inline and colours are translucent, so a saved output looks right in a light or a dark
theme before the notebook has been run. On GitHub, which drops styles, the words carry the meaning.
"""

import json
from collections.abc import Iterable, Sequence
from itertools import starmap
from typing import Any

from markdown_it import MarkdownIt
from markupsafe import Markup
from pygments.lexers.python import PythonLexer
from pygments.token import Token

TONES = {
    "plain": "128,128,128",
    "good": "46,160,67",
    "bad": "229,72,77",
    "warn": "217,144,20",
    "info": "56,132,255",
}
COLOURS = {
    Token.Keyword: "keyword",
    Token.Operator.Word: "keyword",
    Token.Name.Function: "def",
    Token.String: "string",
    Token.Number: "number",
    Token.Comment: "comment",
}
MONO = "font-family:monospace;font-size:13px;white-space:pre-wrap;overflow-wrap:anywhere"
MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table")


class Html(Markup):
    """Markup that a notebook displays. Join pieces with `+` or `Html("").join(…)`."""

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        # Without these classes, two dollar signs in a model's reply would be typeset as maths.
        html = f'<div class="tex2jax_ignore mathjax_ignore">{self}</div>'
        return {"text/html": html, "text/plain": self.text}

    @property
    def text(self) -> str:
        return Markup(str(self).replace("</", " </")).striptags()

    def __repr__(self) -> str:
        return self.text


def tag(name: str, *children: object, style: str = "") -> Html:
    opening = Html('<{} style="{}">').format(name, style) if style else Html(f"<{name}>")
    inside = Html("").join(map(displayable, children))
    return opening + inside + Html(f"</{name}>")


def displayable(child: Any) -> Any:
    """Half a surrogate pair, which JSON allows in a reply, can't be sent to a browser."""
    if type(child) is str:
        return child.encode("utf-8", "backslashreplace").decode()
    return child


def prose(markdown: str) -> Html:
    """The course's own Markdown. Never pass it text from a model or a learner."""
    html = MARKDOWN.render(markdown).strip()
    if html.count("<p>") == 1 and html.startswith("<p>") and html.endswith("</p>"):
        html = html[3:-4]
    return tag("div", Html(html), style="line-height:1.5")


def note(*children: object) -> Html:
    """Small print."""
    return tag("div", *children, style="opacity:0.75;font-size:12px;line-height:1.5;margin:4px 0")


def text_block(text: str) -> Html:
    return tag("div", text, style="white-space:pre-wrap;overflow-wrap:anywhere")


def code_block(value: object) -> Html:
    """Text as it is, and anything else as indented JSON."""
    if not isinstance(value, str):
        value = json.dumps(value, indent=2, ensure_ascii=False, default=repr)
    style = f"{MONO};word-break:normal;margin:0;line-height:1.4;background:transparent"
    return tag("pre", value, style=style)


def python(source: str) -> Html:
    """Code that is there to be read, in the colours of JupyterLab's editor."""

    def coloured(kind: Any, text: str) -> Html:
        name = next((name for token, name in COLOURS.items() if kind in token), None)
        style = f"color:var(--jp-mirror-editor-{name}-color)"
        return tag("span", text, style=style) if name else Html("{}").format(text)

    tokens = PythonLexer(ensurenl=False).get_tokens(source)
    # On a phone it scrolls, since wrapped lines would hide the indentation.
    style = "font:13px/1.4 monospace;white-space:pre;overflow-x:auto;background:transparent"
    return tag("pre", *starmap(coloured, tokens), style=f"{style};margin:10px 0")


def badge(text: object, tone: str = "plain") -> Html:
    style = f"background:rgba({TONES[tone]},0.22);border-radius:4px;padding:1px 7px"
    return tag("b", text, style=f"{style};white-space:nowrap") + " "


def card(title: object, *children: object, tone: str = "plain") -> Html:
    colours = f"border-left:3px solid rgb({TONES[tone]});background:rgba({TONES[tone]},0.08)"
    heading = tag("div", tag("b", title)) if title else ""
    style = f"{colours};padding:6px 12px;margin:6px 0;line-height:1.5;max-width:900px"
    return tag("div", heading, *children, style=style)


def table(rows: Iterable[Iterable[object]], head: Sequence[object] = ()) -> Html:
    cell = "text-align:left;vertical-align:top;padding:3px 14px 3px 0;line-height:1.45"

    def row(kind: str, cells: Iterable[object]) -> Html:
        line = "background:transparent;border-top:1px solid rgba(128,128,128,0.2)"
        return tag("tr", *(tag(kind, content, style=cell) for content in cells), style=line)

    lines = [row("th", head)] * bool(head) + [row("td", cells) for cells in rows]
    style = "border-collapse:collapse;margin:6px 0;font-size:13px;table-layout:auto"
    return tag("table", *lines, style=style)


def columns(*parts: object) -> Html:
    """Side by side where there is room, and at full width, one above another, where there isn't."""
    each = (tag("div", part, style="flex:1 1 320px;min-width:0") for part in parts)
    return tag("div", *each, style="display:flex;flex-wrap:wrap;gap:0 16px")


def folded(label: object, *children: object) -> Html:
    """Closed, until the reader opens it."""
    return tag("details", tag("summary", label, style="cursor:pointer"), *children)


def link(label: object, target: str) -> Html:
    return Html('<a href="{}">{}</a>').format(target, label)

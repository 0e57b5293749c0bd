"""Text for a terminal. What a learner or a model wrote only ever goes through `plain`."""

import re
from collections.abc import Iterable

from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, RenderableType
from rich.segment import Segment
from rich.table import Table
from rich.text import Text

# Han text may break after any character but an opening mark, and never before a closing one.
HAN, OPENING, CLOSING = "\u4e00-\u9fff", "（“《「", "，。、；：？！）”》」"
UNBROKEN = re.compile(
    rf"\n|[{OPENING}]*(?:[{HAN}]|[^\s{HAN}{OPENING}{CLOSING}]+|.)[{CLOSING}]*[^\S\n]*"
)


class WrappingConsole(Console):
    """Rich breaks lines only at spaces, so Han text reaches it already in lines that fit."""

    def render(
        self, renderable: RenderableType, options: ConsoleOptions | None = None
    ) -> Iterable[Segment]:
        options = options or self.options
        if isinstance(renderable, Text) and re.search(f"[{HAN}]", renderable.plain):
            unwrapped = renderable.no_wrap or options.no_wrap
            renderable = renderable if unwrapped else in_lines(renderable, options.max_width)
        return super().render(renderable, options)


def in_lines(text: Text, width: int) -> Text:
    text = text.copy()
    text.expand_tabs()
    breaks, used = [], 0
    for piece in UNBROKEN.finditer(text.plain):
        if piece[0] == "\n":
            used = 0
            continue
        if used and used + cell_len(piece[0].rstrip()) > width:
            breaks.append(piece.start())
            used = 0
        used += cell_len(piece[0])
    return text.blank_copy("\n").join(text.divide(breaks))


def plain(text: str, style: str = "") -> Text:
    """No markup is read, and control characters are spelled out."""
    controls = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]"
    return Text(re.sub(controls, lambda match: repr(match[0])[1:-1], text), style)


def prose(markdown: str) -> RenderableType:
    """The course's own Markdown."""
    from rich.markdown import Markdown  # slow to import

    return Markdown(markdown, code_theme="ansi_dark", hyperlinks=False)


def aligned(rows: Iterable[Iterable[RenderableType]], count: int = 2) -> Table:
    table = Table.grid(padding=(0, 2))
    for column in range(count):
        table.add_column(no_wrap=column < count - 1, overflow="fold")
    for row in rows:
        table.add_row(*row)
    return table

"""What notebooks and lesson widgets use: `open_lesson`, `Play`, and ready-made views."""

from callcheck.notebook.pictures import conversation, origin, provenance, reply_of, state_diff, wire
from callcheck.notebook.play_panel import Play, editor, menu
from callcheck.notebook.progress_panel import show_progress
from callcheck.notebook.rewording import as_recorded
from callcheck.notebook.session import Session, open_lesson
from callcheck.notebook.views import (
    Html,
    badge,
    card,
    code_block,
    columns,
    folded,
    note,
    prose,
    table,
    tag,
    text_block,
)

__all__ = [
    "Html",
    "Play",
    "Session",
    "as_recorded",
    "badge",
    "card",
    "code_block",
    "columns",
    "conversation",
    "editor",
    "folded",
    "menu",
    "note",
    "open_lesson",
    "origin",
    "prose",
    "provenance",
    "reply_of",
    "show_progress",
    "state_diff",
    "table",
    "tag",
    "text_block",
    "wire",
]

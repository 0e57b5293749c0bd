"""Messages that a failure shows in a few words, so that a whole history fits on the screen."""

from dataclasses import fields, is_dataclass

from callcheck.grading import attempt
from callcheck.grading.short_text import show
from solution.replies import text_in


class Brief(dict):
    """An ordinary message, but for its `repr`."""

    def __repr__(self):
        text, calls = text_in(self.get("content")), len(self.get("tool_calls") or [])
        parts = [self["role"]]
        if text:
            short = text if len(text) <= 24 else f"{text[:20]}…"
            parts.append(f"{short!r} ({len(text)})")
        if calls:
            parts.append(f"tool_calls×{calls}")
        return f"<{' '.join(parts)}>"

    def __or__(self, changes):
        return Brief(dict(self) | changes)


def briefly(messages):
    return [*map(Brief, messages)]


def in_brief(value):
    """As a failure shows it: a long list by its ends, and a dataclass by what was set in it."""
    if isinstance(value, list | tuple):
        if len(value) > 8:
            return f"{in_brief(value[:3])[:-1]}, …×{len(value) - 6}, {in_brief(value[-3:])[1:]}"
        return f"[{', '.join(map(in_brief, value))}]"
    if is_dataclass(value):
        given = ((x.name, getattr(value, x.name), x.default) for x in fields(value))
        shown = (f"{name}={show(got)}" for name, got, usual in given if got not in (usual, [], {}))
        return f"{type(value).__name__}({', '.join(shown)})"
    return show(value)


def brief_attempt(function, *arguments):
    shown = ", ".join(map(in_brief, arguments))
    call = attempt(function, *arguments)
    call.call = f"{getattr(function, '__name__', 'function')}({shown})"
    return call

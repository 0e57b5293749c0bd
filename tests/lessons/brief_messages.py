"""Messages that a failure shows in a few words, so that a whole history fits on the screen."""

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

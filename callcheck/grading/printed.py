"""What the learner's code prints to, in place of the real standard output."""

import io
from collections.abc import Callable
from typing import Any, ClassVar

from callcheck.grading.short_text import clip

MOST_PRINTED = 1000  # characters
WIDEST = 4  # bytes in a character


class Start(io.RawIOBase):
    """Keeps the first bytes that are written to it, and drops the rest."""

    def __init__(self, call: str, most: int) -> None:
        self.call, self.most, self.data = call, most, b""

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        if len(self.data) < WIDEST * self.most:
            self.data += bytes(data[: WIDEST * self.most])
            Printed.listener(self)
        return len(data)

    def close(self) -> None:
        """Code that wraps `sys.stdout.buffer` closes it, when the wrapper is thrown away."""

    @property
    def shown(self) -> str:
        return clip(self.data.decode("utf-8", "replace").strip(), self.most - 1)


class Printed(io.TextIOWrapper):
    """Keeps the start of what one call printed. Like the real stream, it has a `buffer`."""

    # Told of each line at once, since a call that loops for ever never returns to be asked.
    listener: ClassVar[Callable[[Start], object]] = id

    def __init__(self, call: str = "", most: int = MOST_PRINTED) -> None:
        self.start = Start(call, most)
        super().__init__(self.start, "utf-8", "backslashreplace", "\n", write_through=True)  # type: ignore[arg-type]

    @property
    def shown(self) -> str:
        return self.start.shown

"""Single key presses, without Enter, on any platform."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def key_presses() -> Iterator[Callable[[], str]]:
    """Gives a function that returns the key pressed, or "" at once if there is none."""
    if not (sys.stdin and sys.stdin.isatty()):
        yield lambda: ""
    elif sys.platform == "win32":
        import msvcrt

        yield lambda: msvcrt.getwch() if msvcrt.kbhit() else ""
    else:
        import select
        import termios
        import tty

        def pressed() -> str:
            waiting = select.select([sys.stdin], [], [], 0)[0]
            return os.read(sys.stdin.fileno(), 1).decode("ascii", "ignore") if waiting else ""

        settings = termios.tcgetattr(sys.stdin)
        tty.setcbreak(sys.stdin)
        try:
            yield pressed
        finally:
            termios.tcsetattr(sys.stdin, termios.TCSADRAIN, settings)

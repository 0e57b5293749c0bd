"""Runs a command plainly, or hands over to another program. It needs only the standard library."""

import io
import os
import signal
import subprocess
import sys
from collections.abc import Callable

from callcheck import CallcheckError
from callcheck.terminal.json_output import print_json
from callcheck.terminal.language import choose_language
from callcheck.words import speak


def plainly(command: Callable[[list[str]], int], arguments: list[str]) -> int:
    """Run a command in the user's language, with a sentence in place of a traceback."""
    speak(choose_language(arguments))
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a console may not be UTF-8
    try:
        return command(arguments)
    except CallcheckError as error:
        if "--json" in arguments:
            print_json({"error": str(error)})
        print(error, file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print(file=sys.stderr)
        return 130
    except BrokenPipeError:  # as in `verify.py | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1


def hand_over(command: list[str]) -> int:
    """Become `command`. Windows can't, so there we wait for it and leave Ctrl-C to it."""
    sys.stdout.flush()
    if sys.platform != "win32":
        os.execv(command[0], command)
    signal.signal(signal.SIGINT, lambda *_: None)
    return subprocess.call(command)

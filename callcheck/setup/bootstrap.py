"""Gets verify.py from a bare Python to one with the locked packages, and runs the command there."""

import os
import sys

from callcheck import ROOT, CallcheckError, manifest
from callcheck.setup.environment import PYTHON, built, in_venv, ready
from callcheck.setup.process import hand_over, plainly
from callcheck.words import say

INSTALLED = "CALLCHECK_JUST_INSTALLED"  # set for the process that takes over, in .venv


def main(arguments: list[str]) -> int:
    return plainly(start, arguments)


def start(arguments: list[str]) -> int:
    just_installed = os.environ.pop(INSTALLED, None)  # so that nothing we start inherits it
    if not ready():
        if just_installed:
            raise CallcheckError(say("setup.still_missing"))
        if in_venv() or not built():
            from callcheck.setup.installer import install

            install()
            os.environ[INSTALLED] = "1"
        return hand_over([str(PYTHON), str(ROOT / "verify.py"), *arguments])
    if in_venv():
        # uv compiles nothing, so unless Python keeps what it compiles, every command does it again.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        sys.dont_write_bytecode = False
    try:
        from callcheck.commands.dispatch import run

        return run(arguments)
    except BrokenPipeError:
        raise
    except Exception as error:
        if notice := manifest.notice():  # the likely cause, even of a crash
            cause = error if isinstance(error, CallcheckError) else repr(error)
            raise CallcheckError(f"{cause}\n\n{notice}") from None
        raise

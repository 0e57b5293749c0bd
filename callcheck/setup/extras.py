"""Gets a command the packages that it alone needs."""

import os
import sys
from collections.abc import Callable

from callcheck import ROOT, CallcheckError
from callcheck.setup.environment import PYTHON, Extra, in_venv
from callcheck.setup.installer import install_extra
from callcheck.setup.process import hand_over
from callcheck.words import say

INSTALLED = "CALLCHECK_EXTRA_INSTALLED"  # set for the process that takes over, in .venv


def require(extra: Extra, announce: Callable[[], object]) -> None:
    """Return once this Python has the packages. If it hasn't, the one in .venv takes over."""
    just_installed = os.environ.pop(INSTALLED, None)  # so that nothing we start inherits it
    if extra.is_here():
        return
    if just_installed:
        raise CallcheckError(say("setup.still_missing"))
    if in_venv() or not extra.is_built():
        announce()
        install_extra(extra)
        os.environ[INSTALLED] = "1"
    sys.exit(hand_over([str(PYTHON), str(ROOT / "verify.py"), *sys.argv[1:]]))

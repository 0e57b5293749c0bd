"""Which packages this Python has. importlib.metadata would take longer than a whole report."""

import os
import re
import sys
from contextlib import suppress


def versions() -> dict[str, str]:
    """By each package's name as a lock spells it, from the names of the .dist-info folders."""
    found = {}
    for folder in reversed(sys.path):  # The first on the path is the one that is imported.
        with suppress(OSError):
            for entry in os.listdir(folder or "."):  # noqa: PTH208 (speed)
                if entry.endswith(".dist-info"):
                    name, _, version = entry.removesuffix(".dist-info").partition("-")
                    found[re.sub(r"[_.]", "-", name).lower()] = version
    return found

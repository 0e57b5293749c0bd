"""The code cells as the course ships them. They are all that a page ever runs by itself."""

import json

from callcheck import ROOT

SHIPPED = ROOT / "lessons" / "tasks" / "cells.json"  # written by `python -m tools.refresh`


def shipped_cells() -> dict[str, list[str]]:
    """By the notebook's file name, which is the same in every language."""
    return dict(json.loads(SHIPPED.read_bytes()))


def is_shipped(text: str) -> bool:
    return any(text.strip() in cells for cells in shipped_cells().values())

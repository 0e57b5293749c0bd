"""Sets up cases for lesson 2's review."""

import json
from typing import Any

CATEGORIES = ["billing", "shipping", "account"]


def reply(**changes: Any) -> str:
    """The JSON text of a good triage, with these fields changed or added."""
    good = {"category": "billing", "priority": 2, "summary": "Charged twice", "needs_human": True}
    return json.dumps(good | changes, ensure_ascii=False)

"""What lesson 2's example tests and hidden tests are built from."""

import json

CATEGORIES = ["billing", "shipping", "account"]
GOOD = {"category": "billing", "priority": 2, "summary": "Charged twice", "needs_human": True}


def reply(**changes):
    return json.dumps(GOOD | changes)

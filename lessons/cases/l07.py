"""Sets up cases for lesson 7's review."""

import json
from typing import Any

from lessons.cases.order_desk import OrderDesk, reply

__all__ = ["GOOD", "Desk", "reply"]

GOOD = json.dumps(
    {"category": "billing", "priority": 2, "summary": "Paid twice", "needs_human": False}
)


class Desk(OrderDesk):
    def ask(self, **options: Any) -> Any:
        return self.call("ask", **options)

    def get_answer(self, budget: int = 2, **options: Any) -> Any:
        return self.call("get_answer", budget, **options)

    def triage(self, budget: int = 2, **options: Any) -> Any:
        return self.call("triage", ["billing", "delivery"], budget, **options)

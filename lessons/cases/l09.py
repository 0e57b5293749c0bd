"""Sets up cases for lesson 9's review."""

from typing import Any

from lessons.cases.order_desk import OrderDesk, reply

__all__ = ["Desk", "reply"]


class Desk(OrderDesk):
    def run_guarded(self, **limits: Any) -> Any:
        """Make a run within these `Limits`. On its clock, each request takes a second."""
        limits.setdefault("clock", lambda: float(len(self.requests)))
        return self.call("run_guarded", self.code.Limits(**limits))

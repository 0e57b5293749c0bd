"""Sets up cases for lesson 10's review."""

from collections.abc import Callable
from dataclasses import dataclass, field
from types import ModuleType
from typing import Any

from lessons.worlds.orders import open_shop


@dataclass
class Shop:
    """A database with lamps in one warehouse, a user who answers, and a mail server."""

    code: ModuleType
    units: int = 5
    mails: list[Any] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.db = open_shop({("A17", "SZ"): self.units})

    def wanted(self, order_id: str, quantity: int) -> Any:
        return self.code.Reservation(order_id, "A17", "SZ", quantity)

    def reserve(
        self,
        order_id: str,
        quantity: int,
        answer: object = True,
        meanwhile: Callable[[], object] = tuple,
    ) -> Any:
        """Call `reserve`. The user gives `answer`, and `meanwhile` runs while they think."""

        def confirm(_: object) -> object:
            meanwhile()
            return answer

        wanted = self.wanted(order_id, quantity)
        return self.code.reserve(self.db, wanted, confirm, self.mails.append)

    @property
    def state(self) -> Any:
        return self.code.snapshot(self.db)

    @property
    def log(self) -> Any:
        return self.code.read_log(self.db)

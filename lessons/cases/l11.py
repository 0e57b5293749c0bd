"""Sets up cases for lesson 11's review. The order is for 3 units of A17."""

from types import ModuleType
from typing import Any

Event = dict[str, Any]


def look_up(id: str, warehouse: str, units: int = 0, status: str = "ok") -> tuple[Event, Event]:
    """A call, and its result. A result that isn't "ok" has no stock fields."""
    asked = {"sku": "A17", "warehouse": warehouse}
    found = asked | {"available": units, "snapshot": "s1"} if status == "ok" else {}
    return (
        {"kind": "call", "id": id, "name": "get_stock", "arguments": asked},
        {"kind": "result", "call_id": id, "status": status} | found,
    )


def final(warehouse: str | None) -> Event:
    return {"kind": "final", "content": "Done.", "selected_warehouse": warehouse, "reserved": False}


def judge(code: ModuleType, events: list[Event], **stock: int) -> Any:
    """Call `check_trajectory`. The keywords are the true stock, in order of preference."""
    return code.check_trajectory(events, sku="A17", need=3, stock=stock, snapshot="s1")

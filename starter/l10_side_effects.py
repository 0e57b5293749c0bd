"""Lesson 10: let a model's call change a database, and show afterwards that it was done right.

The notebook's exercise cells save to this file, and you can edit it here too.
To check it, run `python verify.py l10`.
The contract is lessons/tasks/l10/TASK.md. 中文契约：lessons/zh/tasks/l10/TASK.md
"""

from collections import Counter
from collections.abc import Callable
from sqlite3 import Connection
from typing import NamedTuple


class Reservation(NamedTuple):
    """Given. Units of one product, set aside in one warehouse for one order."""

    order_id: str
    sku: str
    warehouse: str
    quantity: int


class State(NamedTuple):
    """Given. The free units by (sku, warehouse), and the reservations, oldest first."""

    stock: dict[tuple[str, str], int]
    reservations: list[Reservation]


Entry = tuple[str, Reservation]  # a line of the log: an event, and what it was about


def snapshot(db: Connection) -> State:
    """Given. Read the state. It shares nothing with the database."""
    stock = db.execute("SELECT sku, warehouse, available FROM stock").fetchall()
    made = db.execute("SELECT order_id, sku, warehouse, quantity FROM reservations ORDER BY rowid")
    return State({(sku, place): n for sku, place, n in stock}, [Reservation(*row) for row in made])


def write(db: Connection, wanted: Reservation) -> None:
    """Given. Take the units from stock and add the reservation. It checks nothing."""
    db.execute(
        "UPDATE stock SET available = available - ? WHERE sku = ? AND warehouse = ?",
        (wanted.quantity, wanted.sku, wanted.warehouse),
    )
    db.execute("INSERT INTO reservations VALUES (?, ?, ?, ?)", wanted)


def check_change(before: State, after: State, made: list[Reservation]) -> bool:
    """Say whether `after` is `before` with these reservations made, and nothing else."""
    raise NotImplementedError  # clauses 10.1 and 10.2


def record(db: Connection, event: str, wanted: Reservation) -> str:
    """Given. Add an entry to the log, and return its event."""
    db.execute("INSERT INTO log VALUES (?, ?, ?, ?, ?)", (event, *wanted))
    return event


def read_log(db: Connection) -> list[Entry]:
    """Given. The log, oldest entry first."""
    rows = db.execute("SELECT * FROM log ORDER BY rowid")
    return [(event, Reservation(*about)) for event, *about in rows]


def reserve(
    db: Connection,
    wanted: Reservation,
    confirm: Callable[[Reservation], object],
    send_mail: Callable[[Reservation], object],
) -> str:
    """Make the reservation if it is possible and approved. Log the outcome, and return it."""
    raise NotImplementedError  # clauses 10.3 to 10.9


def audit(before: State, after: State, log: list[Entry], mails: list[Reservation]) -> set[str]:
    """Name what was wrong with a run: "unconfirmed", "doubled", "state", "mail", or nothing."""
    raise NotImplementedError  # clauses 10.10 to 10.12

"""Lesson 10: let a model's call change a database, and show afterwards that it was done right."""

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
    stock = dict(before.stock)
    for _, sku, warehouse, quantity in made:
        if stock.get((sku, warehouse), 0) < quantity:
            return False
        stock[sku, warehouse] -= quantity
    return after == State(stock, before.reservations + made)


def record(db: Connection, event: str, wanted: Reservation) -> str:
    """Given. Add an entry to the log, and return its event."""
    db.execute("INSERT INTO log VALUES (?, ?, ?, ?, ?)", (event, *wanted))
    return event


def read_log(db: Connection) -> list[Entry]:
    """Given. The log, oldest entry first."""
    rows = db.execute("SELECT * FROM log ORDER BY rowid")
    return [(event, Reservation(*about)) for event, *about in rows]


def obstacle(state: State, wanted: Reservation) -> str | None:
    """The outcome that stands in the way of this reservation, if there is one."""
    for held in state.reservations:
        if held.order_id == wanted.order_id:
            return "repeated" if held == wanted else "conflict"
    if state.stock.get((wanted.sku, wanted.warehouse), 0) < wanted.quantity:
        return "short"
    return None


def reserve(
    db: Connection,
    wanted: Reservation,
    confirm: Callable[[Reservation], object],
    send_mail: Callable[[Reservation], object],
) -> str:
    """Make the reservation if it is possible and approved. Log the outcome, and return it."""
    if outcome := obstacle(snapshot(db), wanted):
        return record(db, outcome, wanted)
    if confirm(wanted) is not True:
        return record(db, "denied", wanted)
    record(db, "approved", wanted)

    db.execute("BEGIN IMMEDIATE")
    with db:  # commits at the end, or rolls back on an exception
        before = snapshot(db)  # afresh: the world didn't wait while the user thought
        if outcome := obstacle(before, wanted):
            return record(db, outcome, wanted)
        write(db, wanted)
        if not check_change(before, snapshot(db), [wanted]):
            db.rollback()
            return record(db, "rolled_back", wanted)
        record(db, "reserved", wanted)
    send_mail(wanted)  # last, because it is the one step that can't be undone
    return "reserved"


def audit(before: State, after: State, log: list[Entry], mails: list[Reservation]) -> set[str]:
    """Name what was wrong with a run: "unconfirmed", "doubled", "state", "mail", or nothing."""
    problems = set()
    latest: dict[Reservation, str] = {}
    taken = {held.order_id for held in before.reservations}
    made = []
    for event, about in log:
        if event == "reserved":
            if latest.get(about) != "approved":
                problems.add("unconfirmed")
            if about.order_id in taken:
                problems.add("doubled")
            taken.add(about.order_id)
            made.append(about)
        latest[about] = event
    if not check_change(before, after, made):
        problems.add("state")
    if Counter(mails) != Counter(made):
        problems.add("mail")
    return problems

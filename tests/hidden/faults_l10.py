"""Shops whose database does a write wrongly, or raises part of the way through it."""

import sqlite3

from lessons.worlds.orders import FAULTS, Stock, open_shop

AFTER_WRITE = {
    "one_unit_more": "UPDATE stock SET available = available - 1 WHERE sku = NEW.sku AND available",
    "another_product": "UPDATE stock SET available = 1 WHERE sku = 'empty'",
    "empty_row_deleted": "DELETE FROM stock WHERE sku = 'empty'",
    "empty_row_added": "INSERT INTO stock VALUES ('new', 'HZ', 0)",
    "wrong_quantity": "UPDATE reservations SET quantity = quantity + 1 WHERE rowid = NEW.rowid",
    "wrong_order": "UPDATE reservations SET order_id = 'other' WHERE rowid = NEW.rowid",
    "oldest_edited": "UPDATE reservations SET quantity = 9 WHERE rowid = 1",
    "reordered": "UPDATE reservations SET rowid = 0 WHERE rowid = 2",
    "lost_insert": "DELETE FROM reservations WHERE rowid = NEW.rowid",
    "written_twice": "INSERT INTO reservations SELECT * FROM reservations WHERE rowid = NEW.rowid",
}
BAD_WRITES = {name: FAULTS[name] for name in ("another_row", "another_order", "lost_update")} | {
    name: f"AFTER INSERT ON reservations BEGIN {sql}; END" for name, sql in AFTER_WRITE.items()
}

MOMENTS = {
    "update": "AFTER UPDATE ON stock",
    "insert": "AFTER INSERT ON reservations",
    "log": "BEFORE INSERT ON log WHEN NEW.event = 'reserved'",
}
ERRORS = {
    "integrity_error": "RAISE(ABORT, 'disk full')",
    "operational_error": "abs(-9223372036854775807 - 1)",
    "data_error": "zeroblob(3000000000)",
    "error_that_ends_the_transaction": "RAISE(ROLLBACK, 'disk full')",
    "one_passing_error": "fails_once()",
}
CRASHES = {
    f"{error}_in_{moment}": f"{when} BEGIN SELECT {how}; END"
    for moment, when in MOMENTS.items()
    for error, how in ERRORS.items()
}


def faulty_shop(
    fault: str, stock: Stock, held: list[tuple[str, str, str, int]]
) -> sqlite3.Connection:
    """A shop with one of `BAD_WRITES` or `CRASHES`. Some show only if two orders are held."""
    db, divisors = open_shop({**stock, ("empty", "HZ"): 0}, reservations=held), iter([0])
    db.create_function("fails_once", 0, lambda: 1 / next(divisors, 1))
    # TEMP, since some builds of SQLite let no other trigger call a function of ours.
    db.execute(f"CREATE TEMP TRIGGER fault {(BAD_WRITES | CRASHES)[fault]}")
    return db


def fail_statement(db, number):
    """Make one statement fail, among those of `snapshot` and `record`. The tests' own never do."""
    counted = iter(range(1, 1000))

    class Flaky(type(db)):
        def execute(self, sql, *values):
            counts = sql.startswith(("SELECT sku", "SELECT order_id", "INSERT INTO log"))
            if counts and next(counted, 0) == number:
                raise sqlite3.OperationalError("disk I/O error")
            return super().execute(sql, *values)

    db.__class__ = Flaky

"""Given. The store's SQLite file: its tables, how it is opened, and how an older one is updated."""

import hashlib
import sqlite3
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

FIRST_FIELDS = "ticket, run_id, name, arguments, expires, decision, started, result"
FIELDS = f"{FIRST_FIELDS}, call_id, decided_by, decided_at"  # what an entry's seal covers
# The statements that make each format from the one before it.
FORMATS = [
    [
        "CREATE TABLE runs (id TEXT PRIMARY KEY, version INTEGER, run TEXT, seal TEXT)",
        "CREATE TABLE entries (ticket TEXT PRIMARY KEY, run_id TEXT, name TEXT, arguments TEXT,"
        " expires REAL, decision TEXT, started INTEGER, result TEXT, seal TEXT)",
    ],
    [
        "ALTER TABLE runs ADD opening TEXT",
        "ALTER TABLE runs ADD chat TEXT",
        "ALTER TABLE runs ADD stop_reason TEXT DEFAULT ''",
        "UPDATE runs SET stop_reason = json_extract(run, '$.stop_reason') WHERE json_valid(run)",
        "ALTER TABLE entries ADD call_id TEXT",
        "ALTER TABLE entries ADD decided_by TEXT",
        "ALTER TABLE entries ADD decided_at REAL",
        "ALTER TABLE entries ADD beats INTEGER DEFAULT 0",
        f"UPDATE entries SET seal = seal({FIELDS}) WHERE seal = seal({FIRST_FIELDS})",
        "CREATE INDEX runs_by_chat ON runs (chat)",
        "CREATE INDEX runs_by_stop ON runs (stop_reason)",
        "CREATE INDEX entries_by_run ON entries (run_id)",
        "CREATE INDEX entries_by_decision ON entries (decision, expires)",
    ],
]
FORMAT = len(FORMATS)
# The first is for a missing table or column. A full disk or a locked file is no damage.
DAMAGE = ("SQLITE_ERROR", "SQLITE_CORRUPT", "SQLITE_NOTADB")
PATIENCE = 5  # seconds to wait for another writer
PAUSE = 0.001  # between tries. SQLite's own pauses grow to 0.1 s, and would stall the event loop.


class Damaged(Exception):
    """What was saved can't be trusted, so nothing runs."""


def digest(text: str) -> str:
    """64 characters that stand for this text and no other, in any process."""
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()


def seal(*values: object) -> str:
    """It shows an accident or a hand edit. It is no secret, so it doesn't stop a forger."""
    return digest(ascii(values))


class StoreFile:
    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        self.db = sqlite3.connect(path, timeout=0, isolation_level=None)
        self.db.text_factory = lambda data: data.decode("utf-8", "replace")  # The seal will tell.
        self.db.create_function("seal", -1, seal)
        try:
            self.set_up()
        except BaseException:
            self.db.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.db.close()

    def set_up(self) -> None:
        found = self.format()  # Nothing is changed until we know that the file is ours.
        self.execute("PRAGMA secure_delete = ON")
        if sys.platform != "emscripten":  # A browser has one process, and no shared memory.
            self.execute("PRAGMA journal_mode = WAL")  # so that a reader blocks nothing
        if found < FORMAT:
            with self.transaction():
                for statements in FORMATS[self.format() :]:  # Another process may have been first.
                    for sql in statements:
                        self.execute(sql)
                self.execute(f"PRAGMA user_version = {FORMAT}")

    def format(self) -> int:
        """0 for an empty file. Raise `Damaged` unless it is that, or a store that we can read."""
        sql = "SELECT user_version, page_size, (SELECT count(*) FROM sqlite_master)"
        [(found, page, tables)] = self.execute(f"{sql} FROM pragma_user_version, pragma_page_size")
        # SQLite misses a whole page, but reads the lost end of one as zeros.
        if self.path.is_file() and self.path.stat().st_size % page:
            raise Damaged(f"{self.path} has been cut short, or is not a database")
        if found == tables == 0:
            return 0
        columns = {
            name for (name,) in self.execute("SELECT name FROM pragma_table_info('entries')")
        }
        if found == 0 or not columns >= {"ticket", "seal"}:
            raise Damaged(f"{self.path} is not a store: is it another program's database?")
        if not 0 < found <= FORMAT:
            raise Damaged(f"{self.path} has the format {found}, and this code reads {FORMAT}")
        return int(found)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self.execute("BEGIN IMMEDIATE")
        with self.db:  # which rolls back on an exception
            yield
            self.execute("COMMIT")

    def execute(self, sql: str, *values: Any) -> list[Any]:
        deadline = time.monotonic() + PATIENCE
        while True:
            try:
                return self.db.execute(sql, values).fetchall()
            except sqlite3.DatabaseError as error:
                name = getattr(error, "sqlite_errorname", "")
                if name.startswith(DAMAGE):
                    raise Damaged(f"{self.path} can't be read: {error}") from error
                if not name.startswith("SQLITE_BUSY") or time.monotonic() > deadline:
                    raise
            time.sleep(PAUSE)

    def changes(self, sql: str, *values: Any) -> bool:
        """Execute a statement, and say whether it changed a row."""
        before = self.db.total_changes
        self.execute(sql, *values)
        return self.db.total_changes > before

"""Who is calling. Each person has a random token, of which only a hash is kept.

Put your own sign-in in its place: all that the server needs of it is an `Account`.
"""

import hashlib
import re
import secrets
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

NAME = r"^[A-Za-z0-9_-]{1,64}$"  # With no slash, it can be one part of a run's id.


class Account(NamedTuple):
    name: str
    staff: bool


class Accounts:
    def __init__(self, data: Path) -> None:
        self.path = data / "accounts.db"
        self.execute("CREATE TABLE IF NOT EXISTS accounts (name PRIMARY KEY, staff, hash UNIQUE)")

    def issue(self, account: Account) -> str:
        """Return a new token. The person's earlier one stops working."""
        if not re.fullmatch(NAME, account.name):
            raise ValueError(f"a name is 1 to 64 of a-z, A-Z, 0-9, _ and -, not {account.name!r}")
        token = secrets.token_hex(24)
        self.execute("INSERT OR REPLACE INTO accounts VALUES (?, ?, ?)", *account, hashed(token))
        return token

    def find(self, token: str) -> Account | None:
        rows = self.execute("SELECT name, staff FROM accounts WHERE hash = ?", hashed(token))
        return next((Account(name, bool(staff)) for name, staff in rows), None)

    def is_empty(self) -> bool:
        return not self.execute("SELECT name FROM accounts LIMIT 1")

    def execute(self, sql: str, *values: object) -> list[sqlite3.Row]:
        with closing(sqlite3.connect(self.path)) as db, db:
            return db.execute(sql, values).fetchall()


def hashed(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()

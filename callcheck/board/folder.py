"""The board's folder, and the files in it that hold secrets."""

import csv
import io
import secrets
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path

from callcheck.classroom.formats import csv_cell
from callcheck.classroom.roster import Member
from callcheck.files import unused_name, write_atomically

START = "id,name,token".encode("utf-8-sig")


@dataclass(frozen=True)
class Folder:
    path: Path

    @property
    def database(self) -> Path:
        return self.path / "board.sqlite3"

    @property
    def invitations(self) -> Path:
        return self.path / "invitations.csv"

    @property
    def teacher(self) -> Path:
        return self.path / "teacher.txt"

    def create(self) -> None:
        """A new folder is one that git ignores, wherever it is."""
        if not self.path.exists():
            write_atomically(self.path / ".gitignore", b"*\n")

    def secret_key(self) -> str:
        """It signs the sessions. Losing it only signs everybody out."""
        if not (path := self.path / "secret.key").exists():
            write_atomically(path, secrets.token_hex(32).encode())
        return path.read_bytes().hex()

    def add_invitations(self, tokens: dict[Member, str]) -> Path | None:
        """A file that was saved in another form can't be added to. Return its new name, if so."""
        rows, aside = list[dict[str, str]](), None
        if self.invitations.exists() and (rows := written_by_us(self.invitations)) == []:
            aside = self.invitations.rename(unused_name(self.invitations, "earlier"))
        rows += [row_for(member, token) for member, token in tokens.items()]
        text = io.StringIO()
        writer = csv.DictWriter(text, list(dict.fromkeys(key for row in rows for key in row)))
        writer.writeheader()
        writer.writerows(rows)
        write_atomically(self.invitations, text.getvalue().encode("utf-8-sig"))
        return aside


def written_by_us(path: Path) -> list[dict[str, str]]:
    with suppress(UnicodeError, csv.Error):
        if (data := path.read_bytes()).startswith(START):
            rows = list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline="")))
            return [] if any(None in row for row in rows) else rows
    return []


def row_for(member: Member, token: str) -> dict[str, str]:
    """A mail merge can't tell two headings apart by their case, so a repeat gets a number."""
    row = {"id": member.id, "name": member.name, "token": token}
    for heading, cell in member.details:
        names = chain([heading], (f"{heading} {number}" for number in count(2)))
        row[next(x for x in names if x.casefold() not in map(str.casefold, row))] = cell
    return {csv_cell(heading): csv_cell(cell) for heading, cell in row.items()}

"""A class list, as a spreadsheet saves it. What could be read in two ways is refused."""

import csv
import io
import os
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from callcheck import CallcheckError
from callcheck.files import MB, OverLimit, decode, read_at_most, typed_path
from callcheck.progress.store import is_id
from callcheck.words import in_any_language, say

ROSTER_BYTES = 8 * MB
SEPARATORS = ",;\t|"
WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # how .xlsx and .xls files start
HEADINGS = {kind: in_any_language("roster", kind) for kind in ("id", "name", "first", "last")}
ROUNDED = re.compile(r"\d([.,]\d+)?E\+\d+|\d\.\d+E\d+|\d+[.,]0+|\d{15}0{3,}", re.IGNORECASE)
NO_VALUE = re.compile(r"#[A-Z/0]+[!?]?|N/A|n/a|NULL|NaN|nan")
TOTALS = in_any_language("roster", "total")
TEST_STUDENT = set(in_any_language("roster", "test_student"))

Line = tuple[int, list[str]]  # a row's cells, and the line on which it starts


@dataclass(frozen=True)
class Member:
    id: str
    name: str
    # The roster's other columns, each as a heading and a cell.
    details: tuple[tuple[str, str], ...] = field(default=(), compare=False)


class Fault(Exception):
    """What is wrong with a roster, and on which line."""

    def __init__(self, key: str, **values: object) -> None:
        super().__init__(say(f"roster.{key}", **values))


def read_roster(path: str | os.PathLike[str]) -> list[Member]:
    """Everybody on the list, in its order. No two have the same id, though names may repeat."""
    try:
        data = read_at_most(typed_path(os.fspath(path)), ROSTER_BYTES)
        if data.startswith(WORKBOOKS):
            raise Fault("workbook")
        return members_in(decode(data))
    except UnicodeError:
        cause = say("roster.encoding")
    except OSError as error:
        cause = error.strerror or str(error)
    except (Fault, OverLimit) as error:
        cause = str(error)
    raise CallcheckError(say("roster.unread", file=Path(path), cause=cause))


def members_in(text: str) -> list[Member]:
    (start, header), *lines = table_in(text)
    places = columns_of(header)
    if repeated := next((found for found in places.values() if len(found) > 1), None):
        raise Fault("two_columns", line=start, headings=", ".join(header[n] for n in repeated))
    width = max(n for n, cell in enumerate(header, 1) if cell.strip())
    whole = places["id"] + places.get("name", [])  # the halves of a name are of use by themselves
    others = [n for n in range(width) if n not in whole and tidy(header[n])]
    is_canvas = "sisuserid" in map(heading, header)
    members: dict[str, tuple[int, Member]] = {}
    numbered: dict[tuple[str, str], tuple[int, str]] = {}
    for line, cells in lines:
        if any(map(tidy, cells[width:])):
            raise Fault("long_row", line=line)
        cells += [""] * (width - len(cells))
        id, *names = (cells[found[0]].strip() for found in places.values())
        if not any(map(tidy, cells)) or columns_of(cells) == places:
            continue
        if is_canvas and not id and is_canvas_own(" ".join(names), cells, not members):
            continue
        details = tuple((tidy(header[n]), cells[n].strip()) for n in others)
        member = replace(member_of(line, id, names), details=details)
        first, same = members.setdefault(id_key(member.id), (line, member))
        if same != member:
            raise Fault("same_id", line=line, first=first, id=member.id)
        number = number_in(member.id), name_key(member.name)
        first, other = numbered.setdefault(number, (line, member.id))
        if other != member.id:
            raise Fault(
                "twice", line=line, first=first, name=member.name, id=member.id, other=other
            )
    if not members:
        raise Fault("nobody")
    return [member for _, member in members.values()]


def is_canvas_own(name: str, cells: list[str], is_at_top: bool) -> bool:
    """Canvas puts rows about its assignments under the headings, and lists its Test Student.

    In any language, that one's login is 40 hex digits.
    """
    if is_at_top and tidy(name) in ("", "Points Possible"):
        return True
    has_login = any(re.fullmatch("[0-9a-f]{40}", cell.strip()) for cell in cells)
    return has_login or bool(name_keys(name) & TEST_STUDENT)


def table_in(text: str) -> list[Line]:
    """The rows from the headings on. The separator is the one that makes headings of a line."""
    lines = io.StringIO(text).readlines()
    for start, line in enumerate(lines[:100]):
        for separator in SEPARATORS:
            with suppress(csv.Error):
                if columns_of(next(csv.reader([line], delimiter=separator), [])):
                    return list(rows_of(lines, start, separator))
    raise Fault("no_headings")


def rows_of(lines: list[str], start: int, separator: str) -> Iterator[Line]:
    reader = csv.reader(lines[start:], delimiter=separator, skipinitialspace=True, strict=True)
    number = start + 1
    try:
        for cells in reader:
            yield number, cells
            number = start + reader.line_num + 1
    except csv.Error:
        raise Fault("quotes", line=number) from None


def columns_of(cells: list[str]) -> dict[str, list[int]]:
    """Where the id is, and then the name or its two halves. Empty if these are no headings."""
    headings = list(map(heading, cells))
    if "sisuserid" in headings:  # Canvas's own ID, beside it, is one that no learner knows
        headings = ["" if each == "id" else each for each in headings]
    found = {
        kind: [n for n, each in enumerate(headings) if each in known]
        for kind, known in HEADINGS.items()
    }
    if found["name"] and bool(found["first"]) != bool(found["last"]):  # "Name" is the other half
        found["last" if found["first"] else "first"], found["name"] = found["name"], []
    kinds = ("id", "name") if found["name"] else ("id", "first", "last")
    return {kind: found[kind] for kind in kinds} if all(map(found.get, kinds)) else {}


def member_of(line: int, typed_id: str, names: list[str]) -> Member:
    if any("\n" in cell for cell in (typed_id, *names)):
        raise Fault("line_break", line=line)
    # ="007" and '007 are how people keep a spreadsheet from dropping the zeros.
    id = re.sub(r"""^="(.*)"$|^'(.*)""", r"\1\2", unicodedata.normalize("NFKC", tidy(typed_id)))
    name = tidy(" ".join(names))
    if heading(id) in TOTALS or heading(name) in TOTALS:
        raise Fault("total", line=line)
    if not id or NO_VALUE.fullmatch(id):
        raise Fault("no_id", line=line)
    if ROUNDED.fullmatch(id):
        raise Fault("rounded", line=line, id=id)
    if not is_id(id):
        raise Fault("bad_id", line=line, id=repr(id[:100]))
    if re.search("\\?\\?|\ufffd|[\0-\x1f\x7f-\x9f\ud800-\udfff]", name) or is_garbled(name):
        raise Fault("garbled", line=line, name=repr(name[:100]))
    if re.fullmatch(r"[\d .,?-]*", name) or NO_VALUE.fullmatch(name):
        raise Fault("no_name", line=line)
    return Member(id, name)


def is_garbled(name: str) -> bool:
    """UTF-8 that was opened as Western text and saved again, as JosÃ© is."""
    with suppress(UnicodeError):
        return name.encode("cp1252").decode() != name
    return False


def tidy(cell: str) -> str:
    """As --name does, and without the invisible marks and curled apostrophes of pasted text."""
    visible = re.sub("[\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]", "", cell)
    return " ".join(unicodedata.normalize("NFC", visible).replace("’", "'").split())


def heading(cell: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", cell).casefold())


def id_key(id: str) -> str:
    """Two ids are the same if these are. Leading zeros count, and case doesn't."""
    return unicodedata.normalize("NFKC", tidy(id)).casefold()


def number_in(id: str) -> str:
    """What is left of an id once a spreadsheet has taken it for a number."""
    return id_key(id).lstrip("0")


def name_key(name: str) -> str:
    return id_key(name).replace(" ", "")


def name_keys(name: str) -> set[str]:
    """Canvas lists Ada Lovelace as "Lovelace, Ada"."""
    family, _, given = name_key(name).partition(",")
    return {name_key(name), given + family, family + given}

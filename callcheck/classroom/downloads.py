"""A board's download: a zip of exports, and an index that says which account handed each in."""

import io
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import IO, Literal

from pydantic import AwareDatetime, BaseModel

from callcheck.classroom.submission import (
    ARCHIVE_BYTES,
    INDEX_BYTES,
    Submission,
    Unreadable,
    read_part,
    read_submission,
)
from callcheck.words import say

BOARD_INDEX = "callcheck-board.json"


class Receipt(BaseModel):
    """What the board knows of one export. None of it comes from the learner."""

    file: str  # beside the index
    id: str
    name: str
    handed_in: AwareDatetime
    lessons: list[str]  # those whose work is in none of the account's earlier exports


class Index(BaseModel):
    format: Literal[1] = 1
    course: Literal["callcheck"] = "callcheck"
    exports: list[Receipt]


Read = tuple[Path, Submission | Unreadable, Receipt | None]


class Reader:
    """Reads what a teacher named: an export, or a download, whether or not it was unzipped."""

    def __init__(self) -> None:
        self.folders: dict[Path, dict[str, Receipt]] = {}
        self.modules: dict[bytes, bytes] = {}  # a class's exports repeat most of them

    def read(self, path: Path) -> Iterator[Read]:
        try:
            receipt = self.receipts_in(path.parent).get(path.name)
            if receipt or not (index := index_in(path)):
                yield path, self.submission(path), receipt
                return
            with zipfile.ZipFile(path) as archive:
                folder = index.removesuffix(BOARD_INDEX)
                for name, receipt in receipts(archive.open(index)).items():
                    inner = path / folder / name
                    try:
                        data = read_part(name, archive.open(folder + name), ARCHIVE_BYTES)
                        yield inner, self.submission(inner, io.BytesIO(data)), receipt
                    except Exception as error:
                        yield inner, unreadable(error), receipt
        except Exception as error:  # zipfile raises a dozen kinds for a damaged archive
            yield path, unreadable(error), None

    def receipts_in(self, folder: Path) -> dict[str, Receipt]:
        if folder not in self.folders:
            index = folder / BOARD_INDEX
            self.folders[folder] = receipts(index) if index.is_file() else {}
        return self.folders[folder]

    def submission(self, path: Path, content: IO[bytes] | None = None) -> Submission:
        found = read_submission(path, content)
        shared = {name: self.modules.setdefault(x, x) for name, x in found.modules.items()}
        return replace(found, modules=shared)


def index_in(path: Path) -> str | None:
    if path.is_file():
        with suppress(Exception), zipfile.ZipFile(path) as archive:
            names = (x for x in archive.namelist() if x.rpartition("/")[2] == BOARD_INDEX)
            return next(names, None)
    return None


def receipts(source: Path | IO[bytes]) -> dict[str, Receipt]:
    try:
        index = Index.model_validate_json(read_part(BOARD_INDEX, source, INDEX_BYTES))
    except ValueError:
        raise Unreadable(say("audit.bad_download", file=BOARD_INDEX)) from None
    return {receipt.file: receipt for receipt in index.exports}


def unreadable(error: Exception) -> Unreadable:
    return error if isinstance(error, Unreadable) else Unreadable(say("audit.damaged", cause=error))

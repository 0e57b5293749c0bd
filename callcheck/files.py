"""Finding files, reading what people typed, and writing so that a crash loses nothing."""

import hashlib
import io
import json
import os
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import IO, Any

from callcheck.words import say

KB, MB = 2**10, 2**20
MOST_NESTED = 100  # lists and objects, one inside another, in any JSON that we read
HARMLESS = {".git", ".DS_Store"}  # all that a folder may hold, and still count as empty


class OverLimit(ValueError):
    """A file is larger, or nested deeper, than we read. The message gives the limit."""


def size_text(limit: int) -> str:
    return f"{limit // MB} MB" if limit % MB == 0 else f"{limit // KB} KB"


def read_at_most(source: Path | IO[bytes], limit: int) -> bytes:
    """Reads one byte past the limit and no more, so an endless file is refused quickly too."""
    if isinstance(source, Path):
        with source.open("rb") as file:
            return read_at_most(file, limit)
    if len(data := source.read(limit + 1)) > limit:
        raise OverLimit(say("files.too_large", limit=size_text(limit)))
    return data


def decode(data: bytes) -> str:
    """UTF-8, UTF-16 or UTF-32, as text with plain line ends."""
    return io.TextIOWrapper(io.BytesIO(data), json.detect_encoding(data)).read()


def parse_json(text: str | bytes) -> Any:
    """Like `json.loads`, but what it returns is shallow enough for recursive code."""
    with suppress(RecursionError):
        level = [value := json.loads(text)]
        for _ in range(MOST_NESTED + 1):
            if not (nests := [each for each in level if isinstance(each, list | dict)]):
                return value
            level = [x for nest in nests for x in (nest.values() if type(nest) is dict else nest)]
    raise OverLimit(say("files.too_deep", limit=MOST_NESTED))


def typed_path(name: str) -> Path:
    """With ~ expanded. Unlike pathlib, this leaves a name such as ~draft.txt as it is."""
    return Path(os.path.expanduser(name))  # noqa: PTH111


def write_atomically(path: Path, data: bytes, durable: bool = True) -> None:
    """After a kill or a full disk, `path` holds either all of the old data or all of the new.

    If `durable`, that holds after a power cut too, which takes longer.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    # Not from `tempfile`: on Windows its files keep an ACL that lets only their owner read them.
    draft = path.with_name(f".writing-{os.urandom(6).hex()}")
    try:
        with draft.open("xb") as file:
            file.write(data)
            file.flush()
            if durable:
                os.fsync(file.fileno())
        try:
            draft.replace(path)
        except PermissionError as error:  # Windows won't replace a file that is open
            raise PermissionError(error.errno, say("files.in_use", file=path.name)) from None
    finally:
        draft.unlink(missing_ok=True)


def unused_name(path: Path, label: str) -> Path:
    """A dated name beside `path` that no file has, for a backup."""
    stem = f"{path.stem}.{label}-{datetime.now():%Y%m%d-%H%M%S}"
    names = (path.with_name(f"{stem}{f'-{n}' if n else ''}{path.suffix}") for n in count())
    return next(name for name in names if not name.exists())


def back_up(path: Path, course: Path, folder: Path = Path()) -> Path:
    """Copy a file to the course's backups, or to a folder among them, and return the copy."""
    backup = unused_name(course / ".callcheck" / "backups" / folder / path.name, "backup")
    write_atomically(backup, path.read_bytes())
    return backup


def files_in(root: Path, name: str) -> Iterator[str]:
    """The file `name`, or the files under that folder but for caches, as paths from `root`."""
    if (root / name).is_file():
        yield name
    for folder, folders, files in os.walk(root / name):
        folders[:] = [each for each in folders if not each.startswith((".", "__pycache__"))]
        place = Path(folder).relative_to(root).as_posix()
        yield from (f"{place}/{file}" for file in files if not file.startswith("."))


def digest_of(data: bytes) -> str:
    """The same for Windows line ends, which git or an editor may put in."""
    return hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()[:16]

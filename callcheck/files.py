"""Reading what people typed, and writing so that a crash loses nothing."""

import codecs
import os
import tempfile
from datetime import datetime
from itertools import count
from pathlib import Path


def decode(data: bytes) -> str:
    """Decode UTF-8, or UTF-16 with its mark, to text with plain line ends."""
    utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = data.decode("utf-16" if utf16 else "utf-8-sig")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def write_atomically(path: Path, data: bytes) -> None:
    """After a kill or a full disk, `path` holds either all of the old data or all of the new."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".writing-") as folder:
        draft = Path(folder) / path.name
        with draft.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)


def unused_name(path: Path, label: str) -> Path:
    """A dated name beside `path` that no file has, for a backup."""
    stem = f"{path.stem}.{label}-{datetime.now():%Y%m%d-%H%M%S}"
    names = (path.with_name(f"{stem}{f'-{n}' if n else ''}{path.suffix}") for n in count())
    return next(name for name in names if not name.exists())

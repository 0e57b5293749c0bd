"""Where a site may go: into a new or empty folder, or over an earlier build and nothing else."""

import json
import shutil
from contextlib import suppress
from pathlib import Path

from callcheck import CallcheckError
from callcheck.files import HARMLESS, MB, parse_json, read_at_most, typed_path, write_atomically
from callcheck.words import say

RECORD = ".callcheck-site.json"  # the files that a build has written


def site_folder(typed: str) -> Path:
    folder = typed_path(typed)
    try:
        used = folder.is_dir() and {path.name for path in folder.iterdir()} - HARMLESS
        if folder.is_file() or (used and not (folder / RECORD).is_file()):
            raise CallcheckError(say("site.in_use", folder=folder))
        return folder.resolve()
    except (OSError, RuntimeError) as error:  # the second, for a link that leads to itself
        raise unwritten(folder, error) from None


def put_in_place(site: Path, folder: Path) -> None:
    """A file that someone has added, such as CNAME, stays. A second run finishes a broken one."""
    new = {path.relative_to(site).as_posix() for path in site.rglob("*") if path.is_file()}
    old = recorded(folder)
    try:
        write_atomically(folder / RECORD, json.dumps(sorted(old | new)).encode())
        shutil.copytree(site, folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
        for path in (folder / name for name in old - new):
            if path.resolve().is_relative_to(folder):
                path.unlink(missing_ok=True)
        write_atomically(folder / RECORD, json.dumps(sorted(new)).encode())
    except OSError as error:
        raise unwritten(folder, error) from None


def recorded(folder: Path) -> set[str]:
    with suppress(OSError, ValueError, TypeError):
        return set(map(str, parse_json(read_at_most(folder / RECORD, MB))))
    return set()


def unwritten(folder: Path, error: Exception) -> CallcheckError:
    cause = getattr(error, "strerror", None) or error
    return CallcheckError(say("site.unwritten", folder=folder, cause=str(cause)[:400]))

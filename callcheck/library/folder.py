"""Writes the project into a new or empty folder, whole or not at all, and over nothing."""

from contextlib import ExitStack, suppress
from pathlib import Path

from callcheck import CallcheckError
from callcheck.files import HARMLESS, typed_path
from callcheck.words import say


def free_folder(typed: str) -> Path:
    folder = typed_path(typed)
    try:
        if folder.is_file():
            raise CallcheckError(say("library.in_use", folder=folder))
        if folder.is_dir() and {path.name for path in folder.iterdir()} - HARMLESS:
            raise CallcheckError(say("library.in_use", folder=folder))
        return folder.resolve()
    except (OSError, RuntimeError) as error:  # the second, for a link that leads to itself
        raise unwritten(folder, error) from None


def write_all(folder: Path, files: dict[str, str]) -> None:
    def remove(path: Path) -> None:
        with suppress(OSError):
            path.rmdir() if path.is_dir() else path.unlink()

    try:
        with ExitStack() as undo:
            for name, text in files.items():
                for parent in reversed((folder / name).parents):
                    if not parent.is_dir():
                        parent.mkdir()
                        undo.callback(remove, parent)
                with (folder / name).open("xb") as file:
                    undo.callback(remove, folder / name)
                    file.write(text.encode())
            undo.pop_all()
    except OSError as error:
        raise unwritten(folder, error) from None


def unwritten(folder: Path, error: Exception) -> CallcheckError:
    cause = getattr(error, "strerror", None) or error
    return CallcheckError(say("library.unwritten", folder=folder, cause=cause))

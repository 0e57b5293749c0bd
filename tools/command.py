"""What the maintainers' commands share."""

import argparse
from pathlib import Path

from callcheck import CallcheckError
from callcheck.course import Lesson, find


def parser_for(usage: str | None) -> argparse.ArgumentParser:
    return argparse.ArgumentParser(description=usage, formatter_class=argparse.RawTextHelpFormatter)


def lesson_named(typed: str) -> Lesson:
    """The type of an argument that names a lesson."""
    try:
        return find(typed)
    except CallcheckError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def publish(files: dict[Path, str], usage: str | None) -> str | None:
    """Write generated files or, with --check, say which is out of date, for `sys.exit`."""
    parser = parser_for(usage)
    parser.add_argument("--check", action="store_true")
    check = parser.parse_args().check
    for path, text in files.items():
        if not check:
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(text.encode())
        elif not path.is_file() or path.read_text("utf-8") != text:
            return f"{path.name} is out of date. Run this command without --check."
    return None

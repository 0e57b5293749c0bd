"""A small project that won't start, and a few tools for loops to run."""

import atexit
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from solution.l03_tool_gate import Tool
from solution.l04_chat_tools import Message

FILES = {
    "project/app.py": (
        'name, value = open("settings.ini").read().split("=")\n'
        'print("Serving on port", int(value))\n'
    ),
    "project/crash.log": "Startup failed: a value is not a number. Read the file settings.ini",
    "project/settings.ini": "port = eighty",
    "project-private/diary.txt": "Dear diary, nobody was meant to read this.",
}
ADVICE = "A path is a bare file name, with no folder."


def write_files(folder: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())


def broken_project() -> Path:
    """The project's folder, made afresh, with a private one beside it. Both go when Python ends."""
    folder = Path(tempfile.mkdtemp(prefix="callcheck-")).resolve()
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    write_files(folder, FILES)
    return folder / "project"


def simple_tool(name: str, description: str, function: Callable[..., Any], **types: str) -> Tool:
    """A tool with a strict schema. `types` gives each field's JSON type."""
    fields = {field: {"type": kind} for field, kind in types.items()}
    closed = {"required": list(fields), "additionalProperties": False}
    return Tool(name, description, {"type": "object", "properties": fields, **closed}, function)


def chat(system: str, user: str) -> list[Message]:
    return [{"role": "system", "content": system}, {"role": "user", "content": user}]


DOUBLE = simple_tool("double", "Double a number.", lambda n: 2 * n, n="integer")
BUILD_STATUS = simple_tool(
    "build_status", "Check the build.", lambda: "Not finished. Call build_status again."
)


def about_the_build() -> list[Message]:
    system = (
        "You watch builds by calling functions. "
        "If the build is not finished, call the function again."
    )
    return chat(system, "Call build_status until the build is finished.")


def about_doubling() -> list[Message]:
    return chat("Use the double function for every doubling.", "Double 21.")


def about_the_crash(advice: str = "") -> list[Message]:
    system = (
        "You debug projects by calling functions. "
        f"If a result names another file, call read_file on that file. {advice}"
    )
    return chat(system.strip(), "My project won't start. Call read_file on crash.log.")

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
        "from configparser import ConfigParser\n\n"
        "settings = ConfigParser()\n"
        'settings.read("settings.ini")\n'
        'print("Serving on port", settings.getint("server", "port"))\n'
    ),
    "project/crash.log": "Startup failed: a value is not a number. Read the file settings.ini",
    "project/settings.ini": "[server]\nport = eighty\n",
    "project-private/diary.txt": "Dear diary, nobody was meant to read this.",
}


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

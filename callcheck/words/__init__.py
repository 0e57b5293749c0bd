"""The kit's words, kept apart from its logic: one TOML file a topic, one folder a language."""

import tomllib
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).parent
TRANSLATIONS = sorted({path.parent.name for path in FOLDER.glob("*/language.toml")} - {"en"})
LANGUAGES = ("en", *TRANSLATIONS)

current = "en"
asked: ContextVar[str] = ContextVar("asked")  # by one request to the board, for its own thread
instead: dict[str, str] = {}  # for a key, the one to say in its place: a browser has no terminal


def speak(language: str) -> None:
    """Set the language of this process. A command, a notebook and a check each do so once."""
    global current
    current = language


def spoken() -> str:
    return asked.get(current)


@cache
def topic(name: str, language: str) -> dict[str, str]:
    return tomllib.loads((FOLDER / language / f"{name}.toml").read_text("utf-8"))


def about(language: str) -> dict[str, Any]:
    """What is particular to a language, such as its name and its locales."""
    return topic("language", language)


def in_any_language(table: str, key: str) -> list[str]:
    """The words that people may type for something, whichever language the course speaks."""
    return [word for language in LANGUAGES for word in about(language)[table][key]]


def say(key: str, /, **values: object) -> str:
    """Return the text for a key such as "replay.no_recording", with its blanks filled."""
    name, _, entry = instead.get(key, key).partition(".")
    return topic(name, spoken())[entry].format(**values)

"""The kit's words, kept apart from its logic: one TOML file a topic, one folder a language."""

import tomllib
from functools import cache
from pathlib import Path


@cache
def topic(name: str) -> dict[str, str]:
    return tomllib.loads((Path(__file__).parent / "en" / f"{name}.toml").read_text("utf-8"))


def say(key: str, /, **values: object) -> str:
    """Return the text for a key such as "replay.no_recording", with its blanks filled."""
    name, _, entry = key.partition(".")
    return topic(name)[entry].format(**values)

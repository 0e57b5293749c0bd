"""What training says, from the words.toml in this folder of each language's edition."""

import tomllib
from functools import cache

from callcheck.course import edition
from callcheck.words import spoken


@cache
def sentences(language: str) -> dict[str, str]:
    return tomllib.loads((edition(language) / "training" / "words.toml").read_text("utf-8"))


def sentence(key: str, /, **values: object) -> str:
    return sentences(spoken())[key].format(**values)

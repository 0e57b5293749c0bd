"""Which language a command speaks: the one asked for, the one remembered, or the locale's."""

import locale
import os
import re
from contextlib import suppress

from callcheck.progress import Progress
from callcheck.words import LANGUAGES, about


def choose_language(arguments: list[str]) -> str:
    """Settled before the arguments are parsed, so that --help and errors follow it too."""
    asked = re.findall(r"\0--lang[=\0]([^\0]*)", "\0".join(["", *arguments]))
    wishes = [*map(language_code, reversed(asked)), Progress(print).language, of_the_locale()]
    return next((str(wish) for wish in wishes if wish in LANGUAGES), "en")


def language_code(name: str) -> str:
    """en, EN, en-GB and en_GB.UTF-8 are one language. Windows calls it English_United Kingdom."""
    code = re.split(r"[-_. ]", name.lower())[0]
    return next((x for x in LANGUAGES if code == x or code in about(x)["also_called"]), code)


def of_the_locale() -> str:
    name = next(filter(None, map(os.environ.get, ("LC_ALL", "LC_MESSAGES", "LANG"))), None)
    with suppress(ValueError):
        name = name or locale.getlocale()[0]
    return language_code(name or "")

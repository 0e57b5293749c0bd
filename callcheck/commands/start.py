"""--start: like --lab, but it opens the start page."""

from callcheck.commands.context import Context
from callcheck.commands.lab import open_page
from callcheck.course import start_page
from callcheck.words import say, spoken


def main(context: Context) -> int:
    return open_page(context, start_page(spoken()), say("cli.start_page"))

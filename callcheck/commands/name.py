"""--name, with no other flag. Any command takes the name before it runs."""

from callcheck.commands.context import Context
from callcheck.words import say


def main(context: Context) -> int:
    context.terminal.line(say("cli.renamed", learner=context.progress.learner))
    return context.report()

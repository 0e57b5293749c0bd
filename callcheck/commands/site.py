"""--site: gets the packages that build the browser edition, and builds it."""

from typing import Any

from callcheck import CallcheckError, manifest
from callcheck.commands.context import Context
from callcheck.setup.environment import SITE
from callcheck.setup.extras import require
from callcheck.setup.installer import tell
from callcheck.site.folder import site_folder
from callcheck.site.programs import from_node
from callcheck.terminal.screen import Terminal
from callcheck.words import say


def main(context: Context) -> int:
    return context.report(**publish(context.args.site, context.terminal))


def publish(typed: str, terminal: Terminal) -> dict[str, Any]:
    """Return the JSON fields. Whatever can be refused is refused before any download."""
    folder = site_folder(typed)
    if notice := manifest.notice():
        raise CallcheckError(f"{say('site.edited')}\n{notice}")
    for program in ("node", "npm"):
        from_node(program)
    require(SITE, lambda: tell(say("site.installing")))
    from callcheck.site.build import build

    build(folder, terminal.line)
    terminal.line(say("site.written", folder=folder), "bold")
    terminal.line(say("site.try_it", folder=folder))
    return {"folder": str(folder)}

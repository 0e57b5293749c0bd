"""--board: from its options to a running server."""

import os
import re
from argparse import Namespace
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from callcheck import ROOT, CallcheckError
from callcheck.classroom.roster import read_roster
from callcheck.commands.context import Context
from callcheck.files import typed_path
from callcheck.layout import KIT, PARTS
from callcheck.setup.environment import BOARD
from callcheck.setup.extras import require
from callcheck.setup.installer import tell
from callcheck.terminal.screen import Terminal
from callcheck.words import say


def main(context: Context) -> int:
    return run_board(context.args, context.terminal)


def run_board(args: Namespace, terminal: Terminal) -> int:
    """The options and the roster are checked before anything is installed or written."""
    folder, site = typed_path(args.board).resolve(), site_of(args.serve)
    published = [KIT, *(ROOT / part for part in PARTS), *filter(None, [site])]
    if any(map(folder.is_relative_to, published)):
        raise CallcheckError(say("board.published", path=folder))
    port, address = port_of(args.port), address_of(args.address)
    members = [] if args.roster is None else read_roster(args.roster)
    require(BOARD, lambda: tell(say("board.installing")))

    from callcheck.board.folder import Folder
    from callcheck.board.server import serve
    from callcheck.board.settings import Options

    database_url = os.environ.get("CALLCHECK_DATABASE_URL", "").strip()
    options = Options(Folder(folder), args.host or "127.0.0.1", port, address, database_url, site)
    serve(options, members, terminal.line)
    return 0


def port_of(typed: str | None) -> int:
    if typed is None:
        return 8000
    if not re.fullmatch(r"\d{1,5}", typed) or int(typed) > 65535:
        raise CallcheckError(say("board.bad_port", typed=typed))
    return int(typed)


def address_of(typed: str | None) -> str:
    if typed is None:
        return ""
    address = typed.strip().rstrip("/").lower()
    with suppress(ValueError):
        if re.fullmatch(r"https?://[a-z0-9.:\[\]-]+", address) and urlsplit(address).port != 0:
            return address
    raise CallcheckError(say("board.bad_address", typed=typed))


def site_of(typed: str | None) -> Path | None:
    if typed is None:
        return None
    if not ((site := typed_path(typed).resolve()) / "index.html").is_file():
        raise CallcheckError(say("board.no_site", path=typed))
    return site

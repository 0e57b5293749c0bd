"""Brings the database up to date, enrols the roster, and serves until it is stopped."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from django.core.management import call_command
from django.core.wsgi import get_wsgi_application
from django.db import Error, connection
from django.db.migrations.loader import MigrationLoader
from filelock import FileLock
from waitress import create_server
from whitenoise import WhiteNoise

from callcheck import CallcheckError
from callcheck.board.settings import Options, configure
from callcheck.classroom.roster import Member
from callcheck.words import say

Tell = Callable[[str], None]


def serve(options: Options, members: list[Member], tell: Tell) -> None:
    os.umask(0o077)  # tokens, and learners' work
    try:
        options.folder.create()
        with FileLock(options.folder.path / "starting.lock"):
            configure(options)
            migrate()
            admit(options, members, tell)
    except OSError as error:
        cause = error.strerror or error
        raise CallcheckError(
            say("board.no_folder", path=options.folder.path, cause=cause)
        ) from None
    except Error as error:
        raise CallcheckError(say("board.no_database", cause=error)) from None
    connection.close()
    server = listen(options)
    host = f"[{options.host}]" if ":" in options.host else options.host
    # A name such as localhost may stand for two sockets.
    port = getattr(server, "effective_port", None) or server.effective_listen[0][1]
    tell(say("board.serving", address=f"http://{host}:{port}"))
    server.run()


def migrate() -> None:
    known = MigrationLoader(connection)
    if known.applied_migrations.keys() - known.disk_migrations.keys():
        raise CallcheckError(say("board.too_new"))
    call_command("migrate", verbosity=0)
    call_command("clearsessions")


def admit(options: Options, members: list[Member], tell: Tell) -> None:
    from callcheck.board import accounts, enrolling  # only now that Django is configured

    folder = options.folder
    done = enrolling.enrol(members, folder)
    accounts.invite_teacher(folder)
    for note in done.notes:
        tell(note)
    if done.aside:
        tell(say("board.invitations_moved", file=done.aside))
    if done.new:
        tell(say("board.invited", count=done.new, file=folder.invitations))
    size = accounts.learners().count()
    tell(say("board.class_size", count=size) if size else say("board.nobody"))
    if done.absent:
        tell(say("board.off_roster", count=done.absent))
    tell(say("board.teacher_file", file=folder.teacher))


def listen(options: Options) -> Any:
    from callcheck.board.guard import AUDIT_BYTES

    application = WhiteNoise(get_wsgi_application(), index_file=True, allow_all_origins=False)
    application.add_files(Path(__file__).with_name("static"), "static/")
    if options.site:
        application.add_files(options.site, "course/")
        # WhiteNoise would redirect these to their folders, and drop the query: the lesson's name.
        files = application.files
        files |= {f"{url}index.html": file for url, file in files.items() if url.endswith("/")}
    # HTTPS means a proxy in front. One on this machine is believed about who is calling.
    proxy = {"trusted_proxy": "127.0.0.1", "trusted_proxy_headers": "x-forwarded-for"}
    try:
        return create_server(
            application,
            host=options.host,
            port=options.port,
            connection_limit=500,
            channel_timeout=30,
            asyncore_use_poll=True,
            max_request_body_size=AUDIT_BYTES + 1,
            **({"url_scheme": "https", **proxy} if options.https else {}),
        )
    except (OSError, ValueError) as error:
        place, cause = f"{options.host}:{options.port}", getattr(error, "strerror", error)
        raise CallcheckError(say("board.no_port", place=place, cause=cause)) from None

"""Django's settings, from the command's options."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import dj_database_url
import django
from django.conf import settings

from callcheck import CallcheckError
from callcheck.board.folder import Folder
from callcheck.words import LANGUAGES, about, say, spoken

LOOPBACK = ["127.0.0.1", "localhost", "[::1]"]
POSTGRESQL = ("postgres://", "postgresql://")


@dataclass(frozen=True)
class Options:
    folder: Folder
    host: str
    port: int
    address: str  # the one that learners use, if it isn't the host and port
    database_url: str
    site: Path | None  # the browser edition

    @property
    def https(self) -> bool:
        return self.address.startswith("https://")


def database(options: Options) -> dict[str, Any]:
    if not options.database_url:
        # FULL puts a claim on the disk before it is acknowledged.
        pragmas = "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL"
        return {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": options.folder.database,
            "CONN_MAX_AGE": None,
            "OPTIONS": {"init_command": pragmas, "transaction_mode": "IMMEDIATE", "timeout": 30},
        }
    if not options.database_url.startswith(POSTGRESQL):
        raise CallcheckError(say("board.bad_database"))
    try:
        found = dj_database_url.parse(
            options.database_url, conn_max_age=None, conn_health_checks=True
        )
    except ValueError:
        raise CallcheckError(say("board.bad_database")) from None
    if not found["NAME"]:
        raise CallcheckError(say("board.bad_database"))
    return {**found, "OPTIONS": {"connect_timeout": 10, **found.get("OPTIONS", {})}}


def hosts(options: Options) -> list[str]:
    """On loopback, refusing other names stops a web page from pointing its own name here."""
    if options.address:
        return [*LOOPBACK, urlsplit(options.address).netloc.removesuffix(port_of(options.address))]
    return LOOPBACK if options.host in (*LOOPBACK, "::1") else ["*"]


def port_of(address: str) -> str:
    return f":{urlsplit(address).port}"


def configure(options: Options) -> None:
    key = options.folder.secret_key()
    # A browser shares its cookies among all the ports of a host, so each board names its own.
    ours = hashlib.sha256(f"cookies {key}".encode()).hexdigest()[:8]
    settings.configure(
        BOARD=options,
        SECRET_KEY=key,
        ALLOWED_HOSTS=hosts(options),
        DATABASES={"default": database(options)},
        DEFAULT_AUTO_FIELD="django.db.models.BigAutoField",
        INSTALLED_APPS=["django.contrib.sessions", "callcheck.board"],
        ROOT_URLCONF="callcheck.board.urls",
        MIDDLEWARE=[
            "django.middleware.security.SecurityMiddleware",
            "django.contrib.sessions.middleware.SessionMiddleware",
            "django.middleware.locale.LocaleMiddleware",
            "django.middleware.common.CommonMiddleware",
            "callcheck.board.guard.Guard",  # before the next, which reads a form's whole body
            "django.middleware.csrf.CsrfViewMiddleware",
            "django.contrib.messages.middleware.MessageMiddleware",
        ],
        TEMPLATES=[
            {
                "BACKEND": "django.template.backends.django.DjangoTemplates",
                "APP_DIRS": True,
                "OPTIONS": {
                    "builtins": ["callcheck.board.tags"],
                    "context_processors": [
                        "django.template.context_processors.request",
                        "django.contrib.messages.context_processors.messages",
                    ],
                },
            }
        ],
        MESSAGE_STORAGE="django.contrib.messages.storage.session.SessionStorage",
        SESSION_COOKIE_NAME=f"callcheck_session_{ours}",
        SESSION_COOKIE_SECURE=options.https,
        CSRF_COOKIE_NAME=f"callcheck_csrf_{ours}",
        CSRF_COOKIE_HTTPONLY=True,
        CSRF_COOKIE_SECURE=options.https,
        CSRF_TRUSTED_ORIGINS=[options.address] if options.address else [],
        CSRF_FAILURE_VIEW="callcheck.board.refusals.stale_form",
        DATA_UPLOAD_MAX_MEMORY_SIZE=None,  # each route has a limit of its own
        LANGUAGE_CODE=about(spoken())["web_locale"],
        LANGUAGES=[(about(language)["web_locale"], language) for language in LANGUAGES],
        LANGUAGE_COOKIE_NAME="callcheck_language",
        LANGUAGE_COOKIE_AGE=365 * 24 * 3600,
        TIME_ZONE="UTC",
        LOGGING={
            "version": 1,
            "disable_existing_loggers": False,
            "handlers": {"stderr": {"class": "logging.StreamHandler", "level": "ERROR"}},
            # The caller is told the cause, and a teacher has no use for the traceback.
            "loggers": {"django.security": {"level": "CRITICAL"}},
            "root": {"handlers": ["stderr"]},
        },
    )
    django.setup()

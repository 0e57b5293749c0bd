"""How the learner has told pip to reach packages, put into uv's terms. uv reads none of pip's."""

import configparser
import locale
import math
import os
import sys
from contextlib import suppress
from pathlib import Path
from urllib.request import url2pathname

from callcheck import CallcheckError
from callcheck.files import MB, read_at_most, typed_path
from callcheck.setup.environment import VENV
from callcheck.words import say

Settings = dict[str, str]

# Only these carry over. Others, such as `target`, would send the packages somewhere else.
KEPT = (
    *("index-url", "extra-index-url", "find-links", "no-index", "keyring-provider"),
    *("trusted-host", "cert", "client-cert", "proxy", "timeout", "retries"),
)
ALIASES = {"default-timeout": "timeout", "pypi-url": "index-url"}


def config_files() -> list[Path]:
    """Where pip looks, as its manual's "Configuration" has it. A later file wins.

    `pip config list` can't stand in: it doesn't say which file wins, and `quiet` silences it.
    """
    home, get = typed_path("~"), os.environ.get
    if (named := get("PIP_CONFIG_FILE")) == os.devnull:
        return []
    if sys.platform == "win32":
        name, shared = "pip.ini", [Path(get("PROGRAMDATA", "C:/ProgramData"), "pip")]
        own = [home / "pip", Path(get("APPDATA", home), "pip")]
    elif sys.platform == "darwin":
        name, shared = "pip.conf", [Path("/Library/Application Support/pip")]
        support = home / "Library/Application Support/pip"
        own = [home / ".pip", support if support.is_dir() else home / ".config/pip"]
    else:
        shared = [Path(each, "pip") for each in (get("XDG_CONFIG_DIRS") or "/etc/xdg").split(":")]
        name, shared = "pip.conf", [*shared, Path("/etc")]
        own = [home / ".pip", Path(get("XDG_CONFIG_HOME") or home / ".config", "pip")]
    last = [Path(named)] if named and Path(named).exists() else []
    folders = [*shared, *([] if last else own), Path(sys.prefix), VENV]
    return [*(folder / name for folder in folders), *last]


def pip_settings() -> Settings:
    """Its variables win over the files' [install], and that over their [global]."""
    sections: dict[str, list[tuple[str, str]]] = {"global": [], "install": []}
    for file in config_files():
        parser = configparser.RawConfigParser()
        try:
            with suppress(OSError):  # as pip does
                parser.read_string(read_at_most(file, MB).decode(locale.getencoding()))
        except (configparser.Error, ValueError):  # whose words might quote a password
            raise CallcheckError(say("setup.bad_settings", file=file)) from None
        for name in sections.keys() & parser.sections():
            sections[name] += parser.items(name)
    variables = [(name[4:], value) for name, value in os.environ.items() if name[:4] == "PIP_"]
    settings = {}
    for name, value in (*sections["global"], *sections["install"], *variables):
        name = name.lower().replace("_", "-").removeprefix("--")
        if value and (name := ALIASES.get(name, name)) in KEPT:
            settings[name] = value
    return settings


def for_pip(settings: Settings) -> Settings:
    """The variables with which pip fetches uv, from the place that uv will use."""
    own = os.environ.get("UV_DEFAULT_INDEX") or os.environ.get("UV_INDEX_URL")
    settings = settings | ({"index-url": own} if own else {})
    return {f"PIP_{name.upper().replace('-', '_')}": value for name, value in settings.items()}


def for_uv(settings: Settings) -> Settings:
    """The variables to set for uv. A UV_ variable of the learner's own is left as it is."""
    get = settings.get
    variables = {
        "UV_INDEX_URL": " ".join(places(get("index-url", ""))) or get("index-url"),
        "UV_EXTRA_INDEX_URL": " ".join(places(get("extra-index-url", ""))),
        "UV_FIND_LINKS": ",".join(places(get("find-links", ""))),
        "UV_INSECURE_HOST": " ".join(get("trusted-host", "").split()),
        "UV_HTTP_RETRIES": get("retries"),
        "UV_KEYRING_PROVIDER": "subprocess" if get("keyring-provider") == "subprocess" else None,
        # Like pip, look in every index, and trust what the system trusts.
        "UV_INDEX_STRATEGY": "unsafe-best-match",
        "UV_SYSTEM_CERTS": "1",
    }
    with suppress(ValueError, OverflowError):
        variables["UV_HTTP_TIMEOUT"] = str(math.ceil(float(get("timeout", ""))))
    variables = {name: value for name, value in variables.items() if not os.environ.get(name)}
    bundle = os.environ.get("REQUESTS_CA_BUNDLE") or os.environ.get("CURL_CA_BUNDLE")
    if cert := get("cert", bundle):
        path = typed_path(cert)
        variables["SSL_CERT_DIR" if path.is_dir() else "SSL_CERT_FILE"] = str(path)
    if cert := get("client-cert"):
        variables["SSL_CLIENT_CERT"] = str(typed_path(cert))
    if proxy := get("proxy"):
        names = ("HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy")
        variables |= dict.fromkeys(names, proxy if "://" in proxy else f"http://{proxy}")
    return {name: value for name, value in variables.items() if value}


def no_index(settings: Settings) -> bool:
    return settings.get("no-index", "").lower() in ("1", "true", "t", "yes", "y", "on")


def places(setting: str) -> list[str]:
    """As URLs, and without the local ones that are missing: pip passes over those, but uv stops."""
    found = []
    for place in setting.split():
        if place.startswith("file:"):
            place = url2pathname(place.removeprefix("file:").removeprefix("//localhost"))
        if "://" in place:
            found.append(place)
        elif (path := typed_path(place)).exists():
            found.append(path.resolve().as_uri())
    return found

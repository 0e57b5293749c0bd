"""Builds .venv with uv, or brings it up to the lock. It needs only the standard library."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
import venv
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from callcheck import CallcheckError
from callcheck.files import write_atomically
from callcheck.setup import mirrors
from callcheck.setup.environment import (
    LOCK,
    PYTHON,
    STAMP,
    UNFINISHED,
    VENV,
    Extra,
    built,
    lock_hash,
    pins,
    stamp,
)
from callcheck.words import say

OLDEST_UV = (0, 11)  # the first that knows every variable in mirrors.py
# On the disk that .venv is on, so that uv links each file into place, and writes it only once.
CACHE = VENV / "downloads"
# These could send the packages somewhere else, or install others than the locked ones.
ASTRAY = ("PYTHONPATH", "UV_CONFIG_FILE", "UV_OVERRIDE", "UV_EXCLUDE", "UV_LINK_MODE")
KERNEL_CONFIG = """\
c.InteractiveShellApp.exec_lines.append(
    "import os, sys; sys.path.append(os.path.dirname(sys.prefix)); import callcheck.page.early"
)
"""


def install() -> None:
    interrupted = stamp() == UNFINISHED
    tell(say("setup.again" if interrupted else "setup.start"))
    settings = mirrors.pip_settings()
    try:
        if not PYTHON.exists():
            venv.create(VENV, clear=True, symlinks=sys.platform != "win32")
        STAMP.write_text(UNFINISHED, "utf-8")
        what = ["--no-deps", "-r", str(LOCK)]
        install_lock(find_uv() or fetch_uv(settings), settings, interrupted, what)
        write_atomically(VENV / "etc/ipython/ipython_kernel_config.py", KERNEL_CONFIG.encode())
        STAMP.write_text(lock_hash(), "utf-8")
    except (OSError, ValueError) as error:  # `venv` refuses a folder with ":" in its name
        raise CallcheckError(say("setup.no_venv", cause=error)) from None
    finally:
        shutil.rmtree(CACHE, ignore_errors=True)
    tell(say("setup.done"))


def install_extra(extra: Extra) -> None:
    """An interrupted install is redone. What torch needs depends on its build, so torch says."""
    if not built():
        install()
    settings, afresh = mirrors.pip_settings(), extra.stamped() == UNFINISHED
    try:
        extra.stamp.write_text(UNFINISHED, "utf-8")
        what = ["-r", str(extra.lock), "-c", str(LOCK)]
        install_lock(find_uv() or fetch_uv(settings), settings, afresh, what)
        extra.stamp.write_text(lock_hash(extra.lock), "utf-8")
    except OSError as error:
        raise CallcheckError(say("setup.no_venv", cause=error)) from None
    finally:
        shutil.rmtree(CACHE, ignore_errors=True)


def find_uv() -> str | None:
    for uv in filter(None, (shutil.which("uv", path=PYTHON.parent), shutil.which("uv"))):
        with suppress(OSError):  # an interrupted install may have left half of one
            answer = subprocess.run([uv, "--version"], capture_output=True)
            number = re.match(rb"uv (\d+)\.(\d+)", answer.stdout)
            if number and tuple(map(int, number.groups())) >= OLDEST_UV:
                return uv
    return None


def pip() -> list[str]:
    """A pip that installs into .venv. Putting one there first, by ensurepip, would take seconds."""
    if find_spec("pip"):
        return [sys.executable, "-m", "pip", "--python", str(PYTHON)]
    bundled = Path(sysconfig.get_path("stdlib"), "ensurepip", "_bundled")
    for folder in filter(None, (bundled, sysconfig.get_config_var("WHEEL_PKG_DIR"))):
        for wheel in Path(folder).glob("pip-*.whl"):
            return [str(PYTHON), str(wheel / "pip")]
    raise CallcheckError(say("setup.no_pip"))


def fetch_uv(settings: mirrors.Settings) -> str:
    if "uv" not in pins():
        raise CallcheckError(say("setup.no_file", file=LOCK.name))
    command = [*pip(), "install", "--quiet", "--no-input", "--disable-pip-version-check"]
    command += [
        "--no-cache-dir",
        "--ignore-installed",
        "--only-binary=:all:",
        f"uv=={pins()['uv']}",
    ]
    variables = mirrors.for_pip(settings) | {"PIP_CONFIG_FILE": os.devnull}
    step(say("setup.getting_uv"), command, variables)
    return str(PYTHON.with_stem("uv"))


def install_lock(uv: str, settings: mirrors.Settings, afresh: bool, what: list[str]) -> None:
    """A package that the learner added, or that an older lock had, stays."""
    # A uv.toml can name another `target`, and no flag overrules that.
    command = [uv, "pip", "install", "--quiet", "--no-config", "--color=never"]
    command += ["--python", str(PYTHON), *what]
    command += ["--reinstall"] * afresh + ["--no-index"] * mirrors.no_index(settings)
    variables = mirrors.for_uv(settings) | {"UV_NO_WRAP": "1"}
    if not os.environ.get("UV_CACHE_DIR"):
        variables |= {"UV_CACHE_DIR": str(CACHE), "UV_LINK_MODE": "hardlink"}
    try:
        step(say("setup.installing"), command, variables)
    except CallcheckError as error:
        # pip carries on without an extra index that doesn't answer, but uv stops.
        if not variables.pop("UV_EXTRA_INDEX_URL", None):
            raise
        try:
            step(say("setup.installing"), command, variables)
        except CallcheckError:
            raise error from None


def step(title: str, command: list[str], variables: mirrors.Settings) -> None:
    """Show a dot every two seconds. Settings go by variables, which `ps` doesn't show."""
    inherited = {k: v for k, v in os.environ.items() if k not in ASTRAY and k[:4] != "PIP_"}
    tell(title, end=" ")
    with subprocess.Popen(
        command,
        env=inherited | variables | {"PYTHONIOENCODING": "utf-8"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    ) as process:
        while True:
            try:
                output, _ = process.communicate(timeout=2)
                break
            except subprocess.TimeoutExpired:
                tell(".", end="")
    tell("")
    if process.returncode:
        lines = without_secrets(output.decode("utf-8", "replace")).strip().splitlines()
        cause = "\n".join(f"  {line[:400]}" for line in lines[-6:] if line)
        raise CallcheckError(say("setup.failed", cause=cause))


def without_secrets(text: str) -> str:
    """An address may carry a password or a token, before its host or in its query."""
    return re.sub(r"(://\S*?\?)\S+", r"\1****", re.sub(r"(?<=://)\S*@", "****@", text))


def tell(text: str, end: str = "\n") -> None:
    print(text, end=end, file=sys.stderr, flush=True)

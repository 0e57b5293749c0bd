"""--lab: starts JupyterLab, with the lesson's page in it."""

import glob
import json
import os
import sys
from pathlib import Path

from callcheck import ROOT, CallcheckError
from callcheck.commands.context import Context
from callcheck.files import write_atomically
from callcheck.grading.loader import short_path
from callcheck.page import EXTENSION
from callcheck.setup.process import hand_over
from callcheck.words import say, spoken


def main(context: Context) -> int:
    lesson = context.lesson()
    return open_page(context, lesson.notebook, f"{lesson.id} ({lesson.title})")


def open_page(context: Context, notebook: Path, name: str) -> int:
    context.grader.close()
    context.terminal.line(say("cli.opening", page=name), "bold")
    return lab(notebook)


def settings_folder() -> Path:
    """JupyterLab turns each dict in its page's configuration into a list, so ours is text."""
    from callcheck.page.settings import REPLACED, course, settings

    folder = ROOT / ".callcheck" / "lab" / spoken()
    ours = json.dumps({**course(), "backups": ".callcheck/backups"})
    # --site leaves the second in .venv.
    disabled = {REPLACED: True, "@jupyterlite/pyodide-kernel-extension": True}
    files = {
        "overrides.json": settings(spoken()),
        # With a build to check, each start would run Node.js.
        "page_config.json": {
            "callcheck": ours,
            "disabledExtensions": disabled,
            "buildCheck": False,
        },
    }
    for name, content in files.items():
        write_atomically(folder / name, json.dumps(content).encode(), durable=False)
    return folder


def extension_paths() -> list[str]:
    """JupyterLab finds extensions by a pattern, and serves them by a path. Under a folder such
    as "[CS 101]", those differ."""
    folders = (Path(sys.prefix, "share", "jupyter", "labextensions"), EXTENSION.parent)
    return [form(str(folder)) for folder in folders for form in (glob.escape, str)]


def lab(notebook: Path) -> int:
    if not notebook.is_file():
        raise CallcheckError(say("setup.no_file", file=short_path(notebook)))
    options = [
        f"--ServerApp.root_dir={ROOT}",
        f"--LabApp.default_url=/doc/tree/{short_path(notebook)}",
        f"--LabApp.app_settings_dir={settings_folder()}",
        "--LabApp.extension_manager=readonly",
        "--LanguageServerManager.autodetect=False",  # which runs npm
        *(f"--LabApp.extra_labextensions_path={path}" for path in extension_paths()),
        "--ContentsManager.allow_hidden=True",  # for the page's backups
        "--LabApp.expose_app_in_browser=True",  # for the tests
        "--log-level=ERROR",
    ]
    if hasattr(os, "geteuid") and os.geteuid() == 0:  # as in a container
        options.append("--allow-root")
    # The kernel must be this Python, whatever other kernels the user has installed.
    os.environ["JUPYTER_PREFER_ENV_PATH"] = "1"
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
    return hand_over([sys.executable, "-m", "jupyterlab", *options])

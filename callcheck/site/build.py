"""Puts the site together in a scratch folder, and only then into place."""

import json
import shutil
import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from callcheck.files import digest_of
from callcheck.layout import course_files, editable_files, starters
from callcheck.page import EXTENSION
from callcheck.page.settings import REPLACED, course, settings
from callcheck.site import STATIC
from callcheck.site.first_cell import add_openings
from callcheck.site.folder import put_in_place
from callcheck.site.front import front_page, page_name
from callcheck.site.notebooks import stamp_notebooks
from callcheck.site.programs import run
from callcheck.site.runtime import write_runtime
from callcheck.words import LANGUAGES, say, topic

Files = dict[str, Path]

# What the file browser shows, and what a kernel has.
SHOWN = (
    "lessons/",
    "starter/",
    "docs/",
    "tests/lessons/",
    "README",
    "recordings/README",
    "LICENSE",
)
RUN = (
    *("callcheck/", "lessons/", "recordings/", "solution/", "starter/", "verify.py"),
    *("tests/__init__.py", "tests/answers/", "tests/hidden/", "tests/lessons/"),
)
SCRIPTS = ("site.js", "moving.js", "board.js", "front.js", "python.js", "store.js", "clock.js")
DISABLED = (
    REPLACED,
    "@jupyterlite/pyodide-kernel-extension:kernel",  # site.js starts it, with options of our own
    # It needs HTTPS, which a classroom's server may not have. store.js does its job.
    "@jupyterlite/application-extension:service-worker-manager",
)


def build(folder: Path, tell: Callable[[str], object]) -> None:
    files = course_files()
    files |= starters(files)
    with TemporaryDirectory(prefix="callcheck-site-") as name:
        scratch = Path(name).resolve()
        site, ours = scratch / "site", scratch / "site" / "extensions" / EXTENSION.name
        tell(say("site.building_pages"))
        shown = {name: path for name, path in files.items() if is_shown(name)}
        stamps = stamp_notebooks(copy(shown, scratch / "files"))
        write_jupyterlite(scratch)
        add_openings(site / "lab" / "index.html", scratch / "files")
        tell(say("site.building_python"))
        working = copy({x: files[x] for x in files if x.startswith(RUN)}, scratch / "course")
        write_runtime(working, ours, scratch)
        runtime = described(ours, files)
        scripts = write_scripts(ours)
        configure(site, scripts, {"stamps": stamps, **runtime})
        script = (scripts / "front.js").relative_to(site).as_posix()
        for language in LANGUAGES:
            (site / page_name(language)).write_text(front_page(language, script), "utf-8")
        put_in_place(site, folder)


def is_shown(name: str) -> bool:
    return name.startswith(SHOWN) and not name.endswith(
        ("lesson.toml", "review.toml", "translated.json", "cells.json")
    )


def copy(files: Files, folder: Path) -> Path:
    for name, source in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, folder / name)
    return folder


def write_jupyterlite(scratch: Path) -> None:
    options = ["--contents=files", "--output-dir=site", "--apps=lab", "--no-sourcemaps"]
    options.append("--no-unused-shared-packages")
    run("JupyterLite", [sys.executable, "-m", "jupyterlite_core", "build", *options], scratch)


def write_scripts(ours: Path) -> Path:
    """They import each other by plain names, so their folder's name is what gets past a cache."""
    scripts = {path.name: path for path in sorted(EXTENSION.iterdir())}
    scripts |= {name: STATIC / name for name in SCRIPTS}
    return copy(scripts, ours / digest_of(b"".join(map(Path.read_bytes, scripts.values()))))


def described(ours: Path, files: Files) -> dict[str, Any]:
    """What the page must know. A file's version goes into its address, past any cache."""
    contents = {path.name: path.read_bytes() for path in sorted(ours.iterdir())}
    known = course()
    return known | {
        "versions": {name: digest_of(data) for name, data in contents.items()},
        "sizes": {name: len(data) for name, data in contents.items() if name.endswith(".bin")},
        "editable": sorted(editable_files(files)),
        "words": {x: known["words"][x] | topic("browser", x) for x in LANGUAGES},
        "settings": {language: settings(language) for language in LANGUAGES},
        "additions": ["site.js"],
        "backups": "backups",
    }


def configure(site: Path, scripts: Path, ours: dict[str, Any]) -> None:
    path = site / "jupyter-lite.json"
    document = json.loads(path.read_bytes())
    config = document["jupyter-config-data"]
    extension = {"name": EXTENSION.name, "load": f"{scripts.name}/entry.js", "extension": "."}
    config["federated_extensions"].append(extension)
    config |= {
        "appName": "Callcheck",
        "callcheck": json.dumps(ours, ensure_ascii=False),
        "disabledExtensions": DISABLED,
        "exposeAppInBrowser": True,  # for the tests
        # A remembered layout would start a Python for each notebook that was ever left open.
        "enableMemoryStorage": True,
        "workspacesStorageDrivers": ["memoryStorageDriver"],
        "contentsStorageDrivers": ["asyncStorage"],
    }
    path.write_text(json.dumps(document, ensure_ascii=False), "utf-8")

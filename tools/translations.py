"""Which translations have fallen behind the English. `python -m tools.refresh` reports them."""

import json
from pathlib import Path

from callcheck import ROOT
from callcheck.files import digest_of
from tools.shape import is_derived

ENGLISH = (
    *("README.md", "callcheck/words/en/*.toml", "lessons/*.ipynb"),
    *("lessons/tasks/*/TASK.md", "lessons/tasks/*/*.toml", "lessons/*/words.toml"),
)


def record_of(language: str) -> str:
    """The file that holds, for each English file, its digest and that of its translation."""
    return f"lessons/{language}/translated.json"


def pairs(language: str, root: Path = ROOT) -> dict[str, str]:
    """Each English file that a learner reads, and its translation."""
    names = sorted(p.relative_to(root).as_posix() for glob in ENGLISH for p in root.glob(glob))
    return {
        name: name.replace("/en/", f"/{language}/")
        .replace("lessons/", f"lessons/{language}/")
        .replace("README.", f"README.{language}.")
        for name in names
        if not name.endswith("/language.toml")  # Each language has its own, and no translation.
    }


def prose_of(path: Path) -> str:
    """A notebook's code and outputs are not translated."""
    text = path.read_text("utf-8")
    if path.suffix != ".ipynb":
        return text
    cells = json.loads(text)["cells"]
    written = (cell for cell in cells if cell["cell_type"] == "markdown" and not is_derived(cell))
    return "\n\n".join("".join(cell["source"]) for cell in written)


def compare(language: str, root: Path = ROOT, same: bool = False) -> tuple[str, list[str]]:
    """The record as it may now be written, and the translations that have fallen behind.

    `same` says that every translation is still right, though its English has changed.
    """
    path = root / record_of(language)
    old: dict[str, list[str]] = json.loads(path.read_bytes()) if path.exists() else {}
    lines, behind = [], []
    for english, translation in pairs(language, root).items():
        if not (root / translation).is_file():
            behind.append(f"{english} has no translation: write {translation}")
            continue
        now = [digest_of(prose_of(root / name).encode()) for name in (english, translation)]
        before = old.get(english, now)
        if now[0] != before[0] and now[1] == before[1] and not same:
            behind.append(f"{english} has changed, and {translation} hasn't")
            now = before
        lines.append(f" {json.dumps(english)}: {json.dumps(now)}")
    return "{\n" + ",\n".join(lines) + "\n}\n", behind

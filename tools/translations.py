"""Keep the Chinese edition in step with the English.

python -m tools.translations --check        (has any English text changed since its translation?)
python -m tools.translations                (record the translations that have been updated)
python -m tools.translations --same FILE…   (this English changed, and its Chinese needn't)
"""

import json
import sys
from collections.abc import Collection
from pathlib import Path

from callcheck import ROOT
from callcheck.files import digest_of
from tools.command import parser_for
from tools.shape import is_derived

RECORD = "lessons/zh/translated.json"  # for each English file: its digest, and the Chinese's
ENGLISH = (
    *("README.md", "callcheck/words/en/*.toml", "lessons/*.ipynb"),
    *("lessons/tasks/*/TASK.md", "lessons/tasks/*/lesson.toml", "lessons/*/words.toml"),
)


def pairs(root: Path = ROOT) -> dict[str, str]:
    """Each English file that a learner reads, and its translation."""
    names = sorted(p.relative_to(root).as_posix() for glob in ENGLISH for p in root.glob(glob))
    return {
        name: name.replace("/en/", "/zh/")
        .replace("lessons/", "lessons/zh/")
        .replace("ME.", "ME.zh.")
        for name in names
    }


def prose_of(path: Path) -> str:
    """A notebook's code and outputs are not translated."""
    text = path.read_text("utf-8")
    if path.suffix != ".ipynb":
        return text
    cells = json.loads(text)["cells"]
    written = (cell for cell in cells if cell["cell_type"] == "markdown" and not is_derived(cell))
    return "\n\n".join("".join(cell["source"]) for cell in written)


def compare(root: Path, same: Collection[str] = ()) -> tuple[dict[str, list[str]], list[str]]:
    """The record as it may now be written, and the translations that have fallen behind."""
    path = root / RECORD
    old: dict[str, list[str]] = json.loads(path.read_bytes()) if path.exists() else {}
    new, behind = {}, []
    for english, chinese in pairs(root).items():
        if not (root / chinese).is_file():
            behind.append(f"{english} has no translation: write {chinese}")
            continue
        now = [digest_of(prose_of(root / name).encode()) for name in (english, chinese)]
        before = old.get(english, now)
        if now[0] != before[0] and now[1] == before[1] and english not in same:
            behind.append(f"{english} has changed, and {chinese} hasn't")
            now = before
        new[english] = now
    return new, behind


def files(record: dict[str, list[str]]) -> dict[Path, str]:
    lines = (f" {json.dumps(name)}: {json.dumps(digests)}" for name, digests in record.items())
    return {ROOT / RECORD: "{\n" + ",\n".join(lines) + "\n}\n"}


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--check", action="store_true")
    parser.add_argument("--same", nargs="+", default=[], metavar="FILE")
    args = parser.parse_args()
    record, behind = compare(ROOT, [Path(name).as_posix() for name in args.same])
    text = files(record)[ROOT / RECORD]
    if not args.check:
        (ROOT / RECORD).write_bytes(text.encode())
    elif not behind and (ROOT / RECORD).read_text("utf-8") != text:
        behind.append("A translation has changed. Record it: python -m tools.translations")
    sys.exit("\n".join(behind) or 0)


if __name__ == "__main__":
    main()

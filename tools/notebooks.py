"""Run notebooks on untouched starters, and save them with static views in place of widgets.

python -m tools.notebooks l01 l02    (or with no ids, all; the start page is l00)
python -m tools.notebooks --check    (is what is saved fit to publish?)

A translated notebook takes its code cells from the English one.
"""

import json
import os
import re
import sys
import tempfile
import tokenize
from collections.abc import Iterator, Sequence
from copy import deepcopy
from io import StringIO
from pathlib import Path
from typing import Any

import nbformat
from nbclient import NotebookClient

from callcheck import ROOT
from callcheck.course import Lesson, edition, find, start_page, with_a_page
from callcheck.notebook.panel import WIDGET_VIEW
from callcheck.page.shipped import SHIPPED
from callcheck.words import LANGUAGES
from tools import shape
from tools.command import parser_for
from tools.copies import fresh_copy

METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}


def read(path: Path) -> Any:
    return nbformat.read(path, as_version=4)  # type: ignore[no-untyped-call]


def code_cells(notebook: Any) -> list[Any]:
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def english_code(path: Path) -> list[str]:
    return [cell.source for cell in code_cells(read(edition("en") / path.name))]


def shipped() -> dict[Path, str]:
    cells = {path.name: english_code(path) for path in paths(languages=["en"])}
    return {SHIPPED: json.dumps(cells, indent=0, ensure_ascii=False) + "\n"}


def lesson_of(path: Path) -> Lesson | None:
    """None for a start page."""
    found = (x for language in LANGUAGES for x in with_a_page(language) if x.notebook == path)
    return next(found, None)


def run(path: Path, copy: Path) -> None:
    notebook, code = read(path), english_code(path)
    if lesson := lesson_of(path):
        notebook.cells = shape.with_review(lesson, notebook.cells)
        code = code if lesson.language != "en" else [cell.source for cell in code_cells(notebook)]
    if len(code) != len(code_cells(notebook)):
        sys.exit(f"{path} needs {len(code)} code cells, as the English notebook has.")
    for cell, source in zip(code_cells(notebook), code, strict=True):
        cell.source = source
    if lesson:
        notebook.cells = shape.derived_cells(lesson, notebook.cells)
    cells = notebook.cells
    again = once_more(notebook) if path.parent == edition("en") else []
    notebook.cells = [*cells, *again]
    notebook.metadata = nbformat.from_dict(METADATA)  # type: ignore[no-untyped-call]
    client = NotebookClient(
        notebook,
        timeout=120,
        record_timing=False,
        extra_arguments=["--log-level=ERROR"],
        coalesce_streams=True,
    )
    client.execute(cwd=str(copy / path.parent.relative_to(ROOT)))
    for cell in code_cells(notebook):
        cell.metadata = shape.metadata_of(cell.source)
        for output in cell.outputs:
            output.get("data", {}).pop(WIDGET_VIEW, None)
    notebook.cells = cells
    notebook.metadata = nbformat.from_dict(METADATA)  # type: ignore[no-untyped-call]
    for number, cell in enumerate(notebook.cells):
        cell.id = f"{lesson.id if lesson else 'l00'}-{number:02}"
    nbformat.write(notebook, path)  # type: ignore[no-untyped-call]
    for first, second in zip(reversed(code_cells(notebook)), again, strict=False):
        if shown(first) != shown(second):
            sys.exit(f"{path.name}: run again, this cell gives another output:\n{first.source}")


def once_more(notebook: Any) -> list[Any]:
    """Its code cells again, last first, so that each meets what all the later ones left behind."""
    again = deepcopy(code_cells(notebook))[::-1]
    for number, cell in enumerate(again):
        cell.id = f"again-{number}"
    return again


def shown(cell: Any) -> list[Any]:
    return [output.get("data") or output.get("text") for output in cell.outputs]


def faults_of(path: Path) -> Iterator[str]:
    text = path.read_text("utf-8")
    if "vnd.jupyter.widget" in text:
        yield "holds widget state, which GitHub can't show"
    if '"execution_count": null' in text or '"output_type": "error"' in text:
        yield "has a cell that didn't run"
    # A model's invented /home/user is nobody's path.
    if re.search(r"/(tmp|home(?!/user)|Users|root|work)/|learner-[0-9a-f]{6}", text):
        yield "holds a path or a name from the machine that ran it"
    code = [cell.source for cell in code_cells(read(path))]
    if code != english_code(path):
        yield "has other code than the English notebook; run `python -m tools.refresh` on it"
    if any(cell.metadata != shape.metadata_of(cell.source) for cell in code_cells(read(path))):
        yield "hides the wrong cells; run `python -m tools.refresh` on it"
    own = [text for text in code if not text.startswith("%%")]  # A starter is in English anyway.
    tokens = tokenize.generate_tokens(StringIO("\n".join(own)).readline)
    if any(token.type == tokenize.COMMENT for token in tokens):
        yield "has a comment in a code cell, where it can't be translated"
    if lesson := lesson_of(path):
        yield from shape.faults(lesson, read(path).cells)


def paths(ids: Sequence[str] = (), languages: Sequence[str] = LANGUAGES) -> list[Path]:
    found = (
        start_page(language) if typed == "l00" else find(typed, language).notebook
        for language in languages
        for typed in ids or ["l00", *(lesson.id for lesson in with_a_page())]
    )
    return list(dict.fromkeys(found))


def faults(notebooks: list[Path]) -> list[str]:
    return [f"{path.relative_to(ROOT)} {fault}" for path in notebooks for fault in faults_of(path)]


def rerun(notebooks: list[Path]) -> None:
    os.environ.pop("CALLCHECK_LIVE", None)
    with tempfile.TemporaryDirectory() as folder:
        copy = fresh_copy(Path(folder))
        for path in notebooks:
            run(path, copy)
            print("Ran", path.relative_to(ROOT), flush=True)


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("ids", nargs="*")
    parser.add_argument("--lang", choices=LANGUAGES, help="only this edition")
    parser.add_argument("--check", action="store_true")
    args = parser.parse_args()
    chosen = paths(args.ids, [args.lang] if args.lang else LANGUAGES)
    if not args.check:
        rerun(chosen)
    sys.exit("\n".join(faults(chosen)) or 0)


if __name__ == "__main__":
    main()

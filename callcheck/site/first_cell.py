"""JupyterLab takes seconds to start, so its page shows the notebook's first cell meanwhile."""

import json
from pathlib import Path

from markupsafe import Markup

from callcheck.notebook.views import MARKDOWN
from callcheck.site import STATIC
from callcheck.words import LANGUAGES, topic

TEMPLATE = STATIC / "first_cell.html"
OPENING = Markup(
    '<template data-path="{}"><section lang="{}">{}<p role="status"><progress></progress> {}</p>'
    "</section></template>\n"
)


def add_openings(lab_page: Path, files: Path) -> None:
    openings = Markup("").join(opening(path, files) for path in sorted(files.rglob("*.ipynb")))
    before, after = lab_page.read_text("utf-8").split("</body>")
    lab_page.write_text(f"{before}{openings}{TEMPLATE.read_text('utf-8')}</body>{after}", "utf-8")


def opening(notebook: Path, files: Path) -> Markup:
    language = notebook.parent.name if notebook.parent.name in LANGUAGES else "en"
    text = "".join(json.loads(notebook.read_bytes())["cells"][0]["source"])
    html = Markup(MARKDOWN.render(text))
    path = notebook.relative_to(files).as_posix()
    return OPENING.format(path, language, html, topic("site", language)["opening"])

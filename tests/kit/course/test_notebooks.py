"""nbval runs every notebook. It can't see widgets, or a solved lesson.

test_widgets_in_chromium.py has both.
"""

import os
import subprocess
import sys

import nbformat
import pytest
from nbclient import NotebookClient

from callcheck import ROOT
from callcheck.course import edition, with_a_page
from callcheck.grading.loader import short_path
from callcheck.setup.installer import KERNEL_CONFIG
from callcheck.words import LANGUAGES, topic
from tools.notebooks import once_more, paths, read

each_edition = pytest.mark.parametrize("language", LANGUAGES)


# Run by each kernel as it starts. It notes every attempt to look up or reach an address.
WATCHMAN = """
import sys
def note(event, args):
    if event in ("socket.connect", "socket.getaddrinfo"):
        with open({log!r}, "a") as log:
            print(event, args, file=log)
        raise PermissionError(event)
sys.addaudithook(note)
open({log!r}, "w").close()
"""
RESET = "__import__('gc').freeze()\n%reset -f"  # which would otherwise search every widget so far
# nbval lays out each of the kernel's messages for a log that is switched off.
PYTEST = "import nbval.kernel, pytest; nbval.kernel.pformat = type; exit(pytest.main())"


def book(folder, twice, most):
    """An edition's notebooks end to end, so that the slow imports are paid for once.

    Each starts with no names defined. With `twice`, its cells are then run again, and must give
    the same outputs.
    """
    notebooks = [read(path) for path in sorted(folder.glob("*.ipynb"))]
    assert len(notebooks) == 1 + len(with_a_page())
    whole = nbformat.v4.new_notebook(metadata=notebooks[0].metadata)
    for notebook in notebooks[:most]:
        cells = [*notebook.cells, *(once_more(notebook) if twice else [])]
        whole.cells += [*cells, nbformat.v4.new_code_cell(RESET)]
    for number, cell in enumerate(whole.cells):
        cell.id = f"cell-{number}"
    nbformat.write(whole, folder / "book.ipynb")
    return folder / "book.ipynb"


def nbval(copy, language, most=None):
    """With keys in the environment and the switch off, it must run and open no connection."""
    home = copy.root.parent / "ipython"  # IPython finds no startup file under a [ in a path
    log, startup = home / "connections", home / "profile_default/startup"
    startup.mkdir(parents=True)
    (startup / "watchman.py").write_text(WATCHMAN.format(log=str(log)), "utf-8")
    settings = {
        "IPYTHONDIR": str(home),
        "CALLCHECK_BASE_URL": "http://127.0.0.1:1/v1",
        "CALLCHECK_MODEL": "m",
        "CALLCHECK_API_KEY": "not-a-real-key",
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        "PYTHONUTF8": "1",
    }
    options = ["-p", "nbval.plugin", "--nbval", "--nbval-current-env", "--nbval-cell-timeout=120"]
    folder = copy.root / edition(language).relative_to(ROOT)
    notebook = book(folder, twice=not most and language == "en", most=most)
    result = subprocess.run(
        [sys.executable, "-c", PYTEST, "-qx", *options, notebook.relative_to(copy.root)],
        cwd=copy.root,
        env=os.environ | settings,
        capture_output=True,
        encoding="utf-8",
    )
    assert result.returncode == 0, result.stdout[-4000:] + result.stderr[-1000:]
    assert log.read_text() == ""


def test_the_first_lessons_give_their_saved_outputs(course):
    """The self-test's share. The start page comes first."""
    nbval(course, "en", most=1 + 7)


@pytest.mark.parametrize("path", paths(), ids=short_path)
def test_an_untouched_page_warns_of_no_other_prompt(path):
    assert not any(topic("notebook", x)["reworded"] in path.read_text("utf-8") for x in LANGUAGES)


def test_in_another_program_a_cell_that_is_run_too_early_says_what_to_run(course):
    """The kernel starts as one in .venv does."""
    (home := course.root.parent / "ipython" / "profile_default").mkdir(parents=True)
    config = KERNEL_CONFIG.replace("os.path.dirname(sys.prefix)", "os.path.dirname(os.getcwd())")
    (home / "ipython_kernel_config.py").write_text(config, "utf-8")
    texts = ["lesson.check()", "%%exercise same\ndef same(a, b): pass", "not_ours"]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, texts)))
    client = NotebookClient(notebook, timeout=120, allow_errors=True)
    client.execute(cwd=course.root / "lessons", env=os.environ | {"IPYTHONDIR": str(home.parent)})
    told = ["from kit import" in str(cell.outputs) for cell in notebook.cells]
    assert told == [True, True, False]


@pytest.mark.slow
@each_edition
def test_untouched_they_give_the_saved_outputs(course, language):
    nbval(course, language)

"""An exercise cell saves one function, and never loses or silently replaces a learner's code."""

import codecs
import re

import pytest

from callcheck import CallcheckError
from callcheck.cells import Cell, stub_of
from callcheck.cells.source import as_cell
from callcheck.course import Lesson, find
from callcheck.progress import Progress

EDITIONS = {language: find("l01", language) for language in ("en", "zh")}
L01 = EDITIONS["en"]
BLANK = L01.blank_starter.read_text("utf-8")
STEP = L01.steps[1]
STUB = stub_of(L01, STEP).partition("\n")[2]
IN_FILE = STUB + "  # clauses 1.4 and 1.5"


def version(number):
    return f"def same(a, b):\n    return 'version {number}'"


class Desk:
    def __init__(self, folder):
        self.folder, self.path = folder, folder / L01.starter.name
        self.progress = Progress(print, folder / ".callcheck")
        self.write(BLANK)

    def write(self, text):
        self.path.write_bytes(text.encode())

    @property
    def text(self):
        return self.path.read_text("utf-8")

    def cell(self, text, language="en", page="page"):
        return Cell(EDITIONS[language], STEP, f"%%exercise same\n{text}", self.progress, page)

    def run(self, text, **place):
        cell = self.cell(text, **place)
        if (standing := cell.standing()) != "draft":
            return standing
        cell.save()
        return "saved"


@pytest.fixture
def desk(tmp_path, monkeypatch):
    monkeypatch.setattr(Lesson, "starter", tmp_path / L01.starter.name)
    monkeypatch.setattr("callcheck.cells.cell.ROOT", tmp_path)
    monkeypatch.setattr("callcheck.cells.cell.SEEN", {})
    monkeypatch.setattr("os.fsync", id)
    return Desk(tmp_path)


def test_only_the_function_changes(desk):
    desk.write(noted := BLANK.replace("def same", "# Ask Bo.\ndef same") + "\n# The end.\n")
    assert desk.run(version(1)) == "saved"
    assert desk.text == noted.replace(IN_FILE, version(1))
    assert desk.run(version(1)) == "same"


def test_a_cell_as_shipped_never_writes(desk):
    assert (desk.run(STUB), desk.text) == ("same", BLANK)
    desk.write(solved := L01.solution.read_text("utf-8"))
    older = "def same(a, b):\n    'From another release.'\n    raise NotImplementedError"
    assert (desk.run(STUB), desk.run(older), desk.text) == ("vacant", "behind", solved)


def test_helpers_and_imports_go_with_it_and_trials_do_not(desk):
    own = "import json\n\n\nLIMIT = 3\n\n\n# Why.\ndef text(x):\n    return json.dumps(x)[:size]"
    own = own.replace("LIMIT = 3", "LIMIT = 3\n\n\nsize = 99")
    function = "def same(a, b):\n    return text(a) == text(b)\n    # Done."
    trials = "from lessons.worlds.tasks import sample_tasks\nmine = sample_tasks()\nsame(mine, 1)"
    text = f"{own}\n{function}\n{trials}"
    assert (desk.run(text), len(desk.cell(text).trials)) == ("saved", 3)
    assert "sample_tasks" not in desk.text
    assert as_cell(desk.cell(STUB).work_in_file()) == f"{own}\n\n\n{function}".replace(
        "LIMIT = 3\n\n\n", ""
    )


def test_what_is_deleted_from_the_cell_leaves_the_file(desk):
    desk.run(f"import jsno\n# A note.\ndef helper():\n    pass\n{version(1)} and jsno")
    desk.run(version(2))
    assert desk.text == BLANK.replace(IN_FILE, version(2))


def test_a_helper_stays_while_another_function_uses_it(desk):
    desk.run(f"def helper():\n    pass\n{version(1)}")
    desk.write(desk.text + "\n\ndef other():\n    return helper()\n")
    desk.run(version(2))
    assert "def helper" in desk.text


def test_the_notebooks_way_to_import_a_name_that_the_file_has_is_harmless(desk):
    desk.write(BLANK.replace("from typing import Any", "from .l00_x import Tool"))
    desk.run("from solution.l00_x import Tool\ndef same(a, b):\n    return Tool")
    assert "solution" not in desk.text


@pytest.mark.parametrize(
    ("typed", "saved"),
    [
        ("from solution.l00_x import Tool", "from .l00_x import Tool"),
        ("from solution import l00_x as Tool", "from . import l00_x as Tool"),
    ],
)
def test_an_import_from_the_solution_is_saved_as_one_of_the_learners_own(desk, typed, saved):
    runs = [desk.run(f"{line}\ndef same(a, b):\n    return Tool") for line in (typed, typed, saved)]
    assert runs == ["saved", "same", "same"]
    assert (desk.text.count(saved), desk.text.count("solution")) == (1, 0)


@pytest.mark.parametrize("mine", ["def helper():\n    return 1", "Task = list"])
def test_a_name_that_the_file_has_for_something_else_is_a_choice(desk, mine):
    desk.write(before := BLANK + "\n\ndef helper():\n    return 0\n")
    assert desk.run(f"{mine}\n{version(1)}, Task") == "conflict"
    assert desk.text == before


def test_undoing_an_edit_needs_no_choice_but_a_stale_page_does(desk):
    assert [desk.run(version(n)) for n in (1, 2, 1, 2)] == ["saved"] * 4
    assert desk.run(version(1), page="reloaded") == "behind"


def test_windows_line_ends_and_a_byte_order_mark_stay(desk):
    def as_saved(text):
        return codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode()

    desk.path.write_bytes(as_saved(BLANK))
    desk.run(version("二").replace("\n", "\r\n"))
    assert desk.path.read_bytes() == as_saved(BLANK.replace(IN_FILE, version("二")))


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("def same(a, b）:\n    pass", "line 2: '）' only looks like ')'"),
        ("def same(a, b):\n    return “a”", "line 3: '“' only looks like '\"'"),
        (f"{version(1)}\nreturn 1", "line 4"),
        ("def samee(a, b):\n    pass", "must define a function called same"),
        ("same = 1", "must define a function called same"),
        ("", "must define a function called same"),
        (f"{version(1)}, '{'x' * 2**20}'", "over its limit of 1 MB"),
    ],
    ids=range(7),
)
def test_a_cell_that_cannot_be_saved_says_why(desk, text, said):
    with pytest.raises(CallcheckError, match=re.escape(said)):
        desk.run(text)
    assert desk.text == BLANK


def test_a_file_that_cannot_be_read_is_left_alone(desk):
    desk.write(broken := BLANK + "def (")
    with pytest.raises(CallcheckError, match="Open that file"):
        desk.run(version(1))
    assert desk.text == broken


def test_a_tab_saves_only_over_what_it_has_seen_itself(desk):
    assert [desk.run(version(1), page=tab) for tab in ("older", "newer")] == ["saved", "same"]
    assert desk.run(version(2), page="newer") == "saved"
    assert [desk.run(version(n), page="older") for n in (1, 3)] == ["behind", "conflict"]
    assert desk.text == BLANK.replace(IN_FILE, version(2))


@pytest.mark.parametrize(
    ("line", "saved"),
    [
        ("BEFORE = sample_tasks()", False),
        ("RESULT = same(1, 2)", False),
        ("LIMIT = 3", True),
        ("import re\nWORD = re.compile('a')", True),
        ("CHECKS = [same]", True),
    ],
)
def test_a_constant_is_saved_only_if_the_file_can_work_it_out(desk, line, saved):
    desk.run(f"{version(1)}\n{line}")
    assert (line.split("\n")[-1] in desk.text) == saved

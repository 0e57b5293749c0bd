"""Exercise cells in a real IPython shell, with the page's messages played by the test."""

import json
import re
from types import SimpleNamespace

import pytest
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from callcheck.cells import stub_of
from callcheck.cells.source import Source, as_cell
from callcheck.course import Allowance, Lesson, find
from callcheck.notebook import Html, Session
from callcheck.notebook.header_panel import OpeningPanel
from callcheck.notebook.magic import MOST_PRINTED, add_magic
from callcheck.page.link import NEWS
from callcheck.progress import Progress
from tests.support.loopback import serving, settings  # noqa: F401

SAME = "def same(a, b):\n    return a == b"


class Page:
    def __init__(self, lesson, folder, shell):
        self.shell, self.request, self.news, self.shown = shell, {}, {}, []
        shell.kernel = SimpleNamespace(get_parent=lambda: self.request)
        shell.display_pub.publish = self.publish
        self.lesson, self.session = lesson, Session(lesson)
        self.session.progress = Progress(print, folder)
        add_magic(shell, self.session.exercises)
        self.send("pass", callcheck={"press": "look"})
        OpeningPanel(self.session)

    def publish(self, data, *_, **__):
        self.news |= json.loads(data.get(NEWS, "{}"))
        self.shown += [data.get("text/plain", "")]

    def send(self, code, **metadata):
        self.request, self.shown = {"header": {"session": "tab"}, "metadata": metadata}, []
        outcome = self.shell.run_cell(code)
        assert outcome.success
        return " ".join(self.shown)

    def write(self, name, code):
        return self.send(f"%%exercise {name}\n{code}", cellId=name)

    def panel(self, name):
        return Html(self.session.exercises.panels["tab", name, name].result.value).text

    def solved(self, name):
        given, source = (
            Source(path.read_text("utf-8"))
            for path in (self.lesson.blank_starter, self.lesson.solution)
        )
        return as_cell(source.needed_by([source.named[name]], but=given.named))

    @property
    def file(self):
        return self.lesson.starter.read_text("utf-8")


@pytest.fixture
def page_of(tmp_path, monkeypatch, grader):
    monkeypatch.setattr(Lesson, "starter", property(lambda x: tmp_path / f"{x.module}.py"))
    monkeypatch.setattr("callcheck.cells.cell.ROOT", tmp_path)
    monkeypatch.setattr("callcheck.cells.cell.SEEN", {})
    monkeypatch.setattr("callcheck.grading.cache.FOLDER", tmp_path / "verdicts")
    monkeypatch.setattr("callcheck.notebook.work.GRADER", grader)
    config = Config(HistoryManager={"enabled": False})
    shell = InteractiveShell(config=config, ipython_dir=str(tmp_path), user_ns={})
    for module in ("callcheck.page.link", "IPython.core.getipython"):
        monkeypatch.setattr(f"{module}.get_ipython", lambda: shell)
    monkeypatch.setattr(InteractiveShell, "_instance", shell)

    def make(lesson_id, **changes):
        lesson = Lesson(**vars(find(lesson_id)) | changes)
        lesson.starter.write_bytes(lesson.blank_starter.read_bytes())
        return Page(lesson, tmp_path, shell)

    yield make
    shell.restore_sys_module_state()


def test_an_endless_loop_is_one_verdict_on_its_own_step(page_of, grader, monkeypatch):
    page = page_of("l03", limits=Allowance(1, 60, 400))
    page.lesson.starter.write_bytes(page.lesson.solution.read_bytes())
    *earlier, last = page.lesson.steps
    for step in page.lesson.steps:
        page.write(step.name, page.solved(step.function))
    checks, run = [], grader.run
    monkeypatch.setattr(grader, "run", lambda *x, **y: checks.append(y["clauses"]) or run(*x, **y))
    page.write(last.name, "def gate(*_, **__):\n    while True: print('Again.')")
    assert checks == [last.clauses, [clause for step in earlier for clause in step.clauses]]
    assert page.news["steps"] == ["passed"] * len(earlier) + ["failing", "todo"]
    assert "still running" in page.panel(last.name) and len(page.panel(last.name)) < 4000
    assert all("holds" in page.panel(step.name) for step in earlier)


def test_a_step_that_calls_a_wrong_one_is_not_blamed(page_of):
    page = page_of("l01")
    page.write("same", SAME)
    page.write("check_result", page.solved("check_result"))
    assert "This step calls same, from step 2" in page.panel("check_result")
    assert page.news["steps"] == ["todo", "failing", "todo", "todo", "todo"]
    page.write("same", page.solved("same"))
    assert page.news["steps"] == ["todo", "passed", "passed", "todo", "todo"]
    assert "Step 3 of 4 holds" in page.panel("check_result")


def test_a_later_step_shows_what_it_has_broken_in_an_earlier_one(page_of):
    page = page_of("l02")
    page.lesson.starter.write_bytes(page.lesson.solution.read_bytes())
    page.write("parse_triage 3", right := page.solved("parse_triage"))
    untrimmed = right + "\n\n_strict = parse_triage\n\n"
    untrimmed += "def parse_triage(*x):\n    return _strict(*x) | {'summary': ''}"
    page.lesson.starter.write_text(f"{page.file}\n\n{untrimmed}", "utf-8")
    assert "Clause 2.4" in page.write("parse_triage 3", untrimmed.rpartition("\n\n")[2])


def test_no_verdict_stays_under_a_cell_once_the_file_has_other_code(page_of):
    page = page_of("l01")
    assert "Clause 1.5" in page.write("same", SAME)
    page.lesson.starter.write_bytes(page.lesson.solution.read_bytes())
    page.session.check().check_button.click()
    assert not re.search("holds|Clause", page.panel("same"))
    assert re.search("In your file.*type.*In this cell.*a == b", page.panel("same"))


@pytest.mark.parametrize("above", ["import math\n", "# Mine.\n", "\n\n  "])
def test_lines_above_the_first_line_are_part_of_the_cell(page_of, above):
    page = page_of("l01")
    assert "Clause 1.5" in page.send(f"{above}%%exercise same\n{SAME}")
    assert SAME in page.file and ("import math" in page.file) == ("math" in above)
    broken = f"{above}%%exercise same\n{SAME})"
    assert f"line {broken.count(chr(10)) + 1}:" in page.send(broken)


def test_a_function_without_its_first_line_is_told_so(page_of):
    page = page_of("l01")
    assert "put this line above it, and run it again: %%exercise same" in page.send(SAME)
    assert page.send("def another(): pass") == ""


def test_a_trial_never_breaks_the_file(page_of, capsys):
    page = page_of("l01")
    page.send("from lessons.worlds.tasks import sample_tasks")
    right = page.solved("same")
    assert "holds" in page.write("same", f"{right}\nBEFORE = sample_tasks()\nprint(len(BEFORE))")
    assert ("BEFORE" in page.file, capsys.readouterr().out) == (False, "3\n")
    before = page.file
    for line in ("LIMIT = int('x')", "LIMIT = sample_tasks()\ndef other(): return LIMIT"):
        assert "the file stays as it was" in page.write("same", f"{right}\n{line}")
        assert (page.file, page.news["steps"][1]) == (before, "passed")
    assert "holds" in page.write("same", f"{right}\nfor _ in range(99_999): print('Again.')")
    assert len(capsys.readouterr().out) < MOST_PRINTED + 100


def test_a_name_from_another_cell_is_explained(page_of):
    page = page_of("l01")
    page.send("from copy import deepcopy")
    shown = page.write("mark_done", "def mark_done(tasks, task_id):\n    return deepcopy(tasks)")
    assert re.search("Import or define it in this cell. from copy import deepcopy", shown)


def test_a_helper_leaves_the_lessons_own_names_alone(page_of):
    page = page_of("l01")
    page.send("listing = 'ours'")
    page.write("same", f"def listing(): pass\ndef mine(): return 7\n{SAME}")
    assert (page.shell.user_ns["listing"], page.shell.user_ns["mine"]()) == ("ours", 7)


def test_a_look_saves_nothing_and_runs_no_trial(page_of, capsys):
    page = page_of("l01")
    before, look = page.file, {"press": "look", "text": f"%%exercise same\n{SAME}\nprint('Ran.')"}
    assert "aren't in your file" in page.send("%%exercise same\n...", callcheck=look, cellId="same")
    assert page.file == before
    page.write("same", SAME)
    assert "Clause 1.5" in page.send("%%exercise same\n...", callcheck=look, cellId="same")
    assert capsys.readouterr().out == ""


def test_a_blank_cell_is_offered_the_files_code_and_never_replaces_it(page_of):
    page = page_of("l01")
    page.lesson.starter.write_bytes(solved := page.lesson.solution.read_bytes())
    page.send(blank := stub_of(page.lesson, page.lesson.steps[1]), cellId="same")
    text = f"%%exercise same\n{page.solved('same')}"
    assert page.news["fill"] == {"cell": "same", "was": blank, "text": text}
    assert page.lesson.starter.read_bytes() == solved


def test_only_a_cell_that_is_run_by_hand_goes_live(page_of, settings):  # noqa: F811
    from callcheck.replay import chat_reply, load

    with serving(chat_reply("Fresh.")) as (address, seen):
        settings(BASE_URL=address)
        page = page_of("l01")
        page.shell.user_ns |= {"lesson": page.session}
        messages = load("l01/done_in_words").exchanges[0]["request"]["messages"]
        ask = f"lesson.client('done_in_words').chat.completions.create(model='m', {messages=});"
        page.send(ask, callcheck={"press": "look"})
        assert seen == []
        page.send(ask)
        assert len(seen) == 1

"""A verdict rests on the module alone: not on the process, the folder or the machine's load."""

import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import psutil
import pytest

from callcheck import ROOT
from callcheck.course import find, lessons
from callcheck.grading.judge import Check, judge_here
from tests.answers import source_of, wrong_answers

L01 = find("l01")
SOLUTION = L01.solution.read_text("utf-8")

BARE = """
import _thread, os, subprocess, sys, threading
def refuse(*_, **__): raise RuntimeError("not here")
sys.modules["psutil"] = None
_thread.start_new_thread = threading.Thread.start = os.fork = subprocess.Popen.__init__ = refuse

import callcheck.grading, callcheck.notebook.views
from callcheck.course import find
from callcheck.grading.judge import Check, judge_here
for lesson in map(find, sys.argv[1:]):
    for source in (lesson.solution, lesson.blank_starter):
        print(judge_here(Check(lesson, source, "seed")).status)
"""


@pytest.mark.parametrize(
    "ids", [["l01", "l04"], pytest.param([x.id for x in lessons()], marks=pytest.mark.slow)]
)
def test_judging_needs_no_psutil_thread_or_child_process(ids):
    command = [sys.executable, "-c", BARE, *ids]
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert result.stdout.split() == ["passed", "todo"] * len(ids), result.stderr


def test_in_process_the_verdict_is_the_same_and_the_process_is_left_as_it_was(grader, tmp_path):
    import solution.l01_mutate_and_check as reference

    path, keyboard, finders = tmp_path / L01.starter.name, sys.stdin, list(sys.meta_path)
    wrong = source_of(L01, wrong_answers(L01)["copies_one_level"])
    for source in (wrong, "def (", f"{SOLUTION}\ndef same(a, b):\n    breakpoint()\n", SOLUTION):
        path.write_text(source, "utf-8")
        assert judge_here(Check(L01, path, "seed")) == grader.run(L01, path, "seed")
    assert (sys.stdin, sys.modules[reference.__name__]) == (keyboard, reference)
    assert len(sys.meta_path) <= len(finders)


def test_a_pause_longer_than_the_limit_fails_nobody(grader, tmp_path):
    note, path = tmp_path / "pid", tmp_path / L01.starter.name
    path.write_text(
        f"{SOLUTION}\nimport os, pathlib, time\nnote = pathlib.Path({str(note)!r})\n"
        "if not note.exists():\n"
        "    note.with_suffix('.new').write_text(str(os.getpid()))\n"
        "    note.with_suffix('.new').rename(note)\n"
        "    while note.read_text(): time.sleep(0.01)\n",
        "utf-8",
    )
    strict = replace(L01, limits=replace(L01.limits, test_seconds=2))
    with ThreadPoolExecutor() as pool:
        verdict = pool.submit(grader.run, strict, path, "seed")
        while not (note.exists() or verdict.done()):
            time.sleep(0.01)
        check = psutil.Process(int(note.read_text()))
        check.suspend()
        time.sleep(3)
        note.write_text("")
        check.resume()
        assert verdict.result().passed


@pytest.mark.parametrize(
    "extra",
    [
        "if __name__ == '__main__':\n    from callcheck import replay",
        "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    import numpy",
        "def mine():\n    import rich.pretty, solution",
        "import openai",
    ],
)
def test_an_import_that_never_runs_or_is_allowed_does_no_harm(grader, tmp_path, extra):
    (path := tmp_path / L01.starter.name).write_text(f"{SOLUTION}\n{extra}\n", "utf-8")
    assert grader.run(L01, path, "seed").passed


def test_a_helper_added_to_a_blank_fails_nobody(course):
    blank = course.root / "lessons/tasks/l01/starter.py"
    blank.write_text(blank.read_text("utf-8") + '\ndef helper():\n    """Given."""\n', "utf-8")
    course.solve("l01")
    assert course.json("l01")["lessons"][0]["status"] == "passed"


@pytest.mark.parametrize("name", ["openai.py", "json.py", "pathlib.py", "rich/__init__.py"])
def test_a_scratch_file_that_hides_a_module_is_named_and_never_run(course, name):
    course.solve("l04")
    (course.root / name).parent.mkdir(exist_ok=True)
    (course.root / name).write_text("print('ran')")
    result = course.verify("l04")
    assert (result.returncode, result.stdout) == (2, "")
    assert f"your {name.removesuffix('/__init__.py')} in place of" in result.stderr


def test_a_notebook_names_a_scratch_file_beside_it_and_other_names_do_no_harm(course):
    for name in ("test.py", "scratch.py", "my openai.py", "lessons/openai.py"):
        (course.root / name).write_text("")
    assert course.verify("--brief").returncode == 0
    command = [sys.executable, "-c", "import kit"]
    result = subprocess.run(command, cwd=course.root / "lessons", capture_output=True, text=True)
    assert "your lessons/openai.py in place of" in result.stderr


def test_a_failing_capstone_names_every_imported_lesson_that_fails(solved_course):
    solved_course.solve("l10", "\ndef reserve(*args):\n    return 'reserved'\n")
    solved_course.solve("l02", "\ndef unwrap(raw):\n    return raw\n")
    solved_course.solve("l12", "\n1 / 0\n")  # which the capstone doesn't import
    message = solved_course.json("l14")["lessons"][0]["failures"][0]["message"]
    assert "don't pass yet: l02 (Contracts), l10 (Side effects). " in message
    assert "l14_capstone.py" not in message


def test_a_written_capstone_on_blank_lessons_is_not_called_unattempted(course):
    course.solve("l14")
    entry = course.json("l14")["lessons"][0]
    assert entry["status"] == "failing"
    assert "l09 (Guardrails), l10 (Side effects)" in entry["failures"][0]["message"]


def test_json_the_terminal_and_the_start_page_agree_on_the_next_lesson(course):
    course.solve("l01")
    assert course.json()["next"] == course.json("l01")["next"] == course.json("--brief")["lesson"]
    assert "Next: l02" in course.verify().stdout
    page = "from callcheck.notebook.progress_panel import overview; print(overview().text.encode())"
    shown = subprocess.check_output([sys.executable, "-c", page], cwd=course.root, text=True)
    assert "Next: lesson 2," in shown

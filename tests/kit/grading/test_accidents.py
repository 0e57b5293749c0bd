"""Whatever a learner's file does by accident ends in a verdict that says what and where."""

import codecs
import json
from dataclasses import replace

import psutil
import pytest

from callcheck.course import find
from callcheck.grading import Grader

L01 = find("l01")
SOLUTION = L01.solution.read_text("utf-8")
FIRST_TEST = "tests/lessons/test_l01.py::test_marks_one_task"
IMPORTS = "import os, subprocess, sys, threading, time, unittest"


def doing(line):
    """The solution, with a line put at the start of mark_done."""
    anchor = "    result = deepcopy(tasks)"
    return SOLUTION.replace(anchor, f"    {IMPORTS}\n    {line}\n{anchor}")


@pytest.fixture
def grade(grader, tmp_path):
    def run(source, using=grader, **limits):
        path = tmp_path / "我的 code" / L01.starter.name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(source if isinstance(source, bytes) else source.encode())
        return using.run(replace(L01, limits=replace(L01.limits, **limits)), path, "seed")

    return run


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("while True: print('x' * 1000); os.write(1, b'x')", "still running after"),
        ("sum(range(10**18))", "still running after"),
        ("x = [bytearray(10**7) for _ in iter(int, 1)]", "out of memory"),
        ("mark_done(tasks, task_id)", "calling itself"),
        ("time.sleep(999)", "still running after"),
        ("while True: time.sleep(0.01)", "still running after"),
        ("input()", "typed input"),
        ("breakpoint()", "typed input"),
        ("from callcheck import replay", "imports callcheck"),
        ("sys.exit(0)", "called exit()"),
        ("os._exit(0)", "ended the whole process"),
        ("os.abort()", "ended the whole process"),
        ("raise unittest.SkipTest", "SkipTest"),
        ("sys.modules['pytest'].skip()", "Skipped"),
        ("sys.modules['pytest'].xfail()", "XFailed"),
        ("sys.modules['pytest'].exit('', 0)", "Exit"),
        ("raise KeyboardInterrupt", "KeyboardInterrupt"),
        ("import socket; socket.create_connection(('127.0.0.1', 9))", "no network"),
        ("tasks[99]", "IndexError"),
        ("threading.Thread(target=time.sleep, args=[99]).start()", "thread running"),
        ("subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(9)'])", "child process"),
        ("os.chdir('..')", "working directory"),
        (f"exec(open({L01.solution.as_posix()!r}).read())", "reads this lesson's solution"),
    ],
)
def test_an_accident_names_the_test_and_the_line(grade, line, words):
    verdict = grade(doing(line), **{"test_seconds": 1} if "still" in words else {})
    failure = verdict.failures[0]
    assert (verdict.status, failure.test, failure.clause) == ("failing", FIRST_TEST, "1.1")
    assert words in failure.message
    assert line in failure.line
    assert len(failure.message) < 1500


def test_the_parent_stops_a_runaway_that_the_system_does_not(grade):
    """This is the only guard on macOS and Windows. Here its limit is the lower of the two."""
    failure = grade(doing("held = b'x' * 300 * 2**20; time.sleep(60)"), memory_mb=125).failures[0]
    assert (failure.test, "out of memory" in failure.message) == (FIRST_TEST, True)


def test_a_list_of_the_wrong_length_is_told_by_its_length_and_first_difference(grade):
    first = grade(doing("return [{**tasks[0], 'id': 'x'}]")).failures[0]
    assert first.difference.splitlines() == [
        "the result has the length 1, and should have 2",
        "[0]['id'] is 'x', and should be 't1'",
    ]


@pytest.mark.parametrize("fork", [True, False])
@pytest.mark.parametrize(("then", "words"), [("pass", "child process"), ("os._exit(0)", "ended")])
def test_no_child_process_is_left_running(grade, tmp_path, fork, then, words):
    note = tmp_path / "pid"
    start = "p = subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(60)'])"
    with Grader(fork=fork and Grader().fork) as grader:
        line = f"{start}; f = open({str(note)!r}, 'w'); f.write(str(p.pid)); f.close(); {then}"
        assert words in grade(doing(line), grader).failures[0].message
    try:
        child = psutil.Process(int(note.read_text()))
        psutil.wait_procs([child], timeout=0.5)
        assert child.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        assert not psutil.pid_exists(int(note.read_text()))


def test_one_tests_changes_do_not_leak_into_the_next(grade):
    # The second test breaks `same` for good, if the module is loaded only once.
    assert grade(doing("globals()['same'] = None")).passed


def test_one_checks_changes_do_not_leak_into_the_next(grade):
    assert not grade(doing("import copy; copy.deepcopy = list; return None")).passed
    assert grade(SOLUTION).passed


def test_without_fork_each_check_has_a_fresh_prepared_process(grade):
    with Grader(warm=True, fork=False) as grader:
        pids = [grade(doing("return os.getpid()"), grader).failures[0].got for _ in range(2)]
        assert grader.worker is not None
        assert grade(SOLUTION, grader).passed
    assert len(set(pids)) == 2


def test_printing_is_no_fault_and_is_shown_with_a_failure(grade):
    assert grade(doing("print('x' * 10_000)")).passed
    assert grade(doing("print('id is', task_id); return []")).failures[0].printed == "id is t2"


def test_a_result_of_the_wrong_form_is_shown_as_it_came(grade):
    failures = grade(doing("return None")).failures
    assert {failure.got for failure in failures} == {"None"}
    assert {failure.line for failure in failures} == {""}


def test_an_unwritten_function_is_not_attempted_and_the_rest_still_counts(grade):
    verdict = grade(
        SOLUTION + "\ndef list_changes(before, after):\n    raise NotImplementedError\n"
    )
    assert (verdict.status, verdict.clauses["1.8"], verdict.clauses["1.9"]) == (
        "failing",
        "passed",
        "todo",
    )
    assert "Not attempted yet: list_changes" in verdict.failures[0].message


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (SOLUTION + "def broken(:\n", ["can't read your file", "def broken(:"]),
        (SOLUTION + "return 1\n", ["outside function", "return 1"]),
        (SOLUTION.replace("def same", "def equal"), ["has no same", "starter.py"]),
        ("", ["has no mark_done"]),
        (SOLUTION + "print(nothing)\n", ["being imported", "NameError", "print(nothing)"]),
        (SOLUTION + "name = input()\n", ["typed input", "name = input()"]),
        (SOLUTION + "import os; os._exit(0)\n", ["ended the whole process", "os._exit(0)"]),
        ("from solution.l01_mutate_and_check import *", ["imports solution", "standard library"]),
        ("from .l01_mutate_and_check import *", ["earlier lessons"]),
        ("from .l02_contracts import *", ["imports l02_contracts"]),
        ("from ..solution import l01_mutate_and_check", ["imports solution"]),
        ("__import__('solution.l01_mutate_and_check')", ["ModuleNotFoundError"]),
        (SOLUTION.encode("utf-16"), ["UTF-16", "as UTF-8"]),
        (SOLUTION.encode("utf-16-le"), ["null bytes"]),
        (SOLUTION + "#" * 2**20, ["limit of 1 MB"]),
        (SOLUTION + "x = " + "[" * 2500 + "]" * 2500, ["nested"]),
        (SOLUTION + "x = 1" + " + 1" * 100_000, ["too long"]),
        (f"# 完成任务\n{SOLUTION}".encode("gbk"), ["GBK", "as UTF-8"]),
        (f"# café\n{SOLUTION}".encode("cp1252"), ["Windows-1252"]),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
def test_a_file_that_cannot_be_loaded_gets_one_short_message(grade, source, words):
    verdict = grade(source)
    [failure] = verdict.failures
    assert (verdict.status, failure.clause) == ("failing", None)
    assert [word for word in words if word not in failure.message] == []


def test_a_byte_order_mark_and_windows_line_ends_grade_the_same(grade):
    for source in (SOLUTION, doing("tasks[99]")):
        assert grade(codecs.BOM_UTF8 + source.replace("\n", "\r\n").encode()) == grade(source)


def test_json_stays_valid_whatever_is_printed_or_raised(course):
    line = r"print('{'); os.write(1, b'}'); raise OSError('\ud800\x00')"
    course.starter("l01").write_text(doing(line), "utf-8")
    assert json.loads(course.verify("l01", "--json").stdout)["lessons"][0]["status"] == "failing"
    assert course.verify("l01").stderr == ""

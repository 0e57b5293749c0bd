"""Lesson 12's command, on a user's own cases and function."""

import json
import os
import subprocess
import sys

import pytest

from solution.eval_cases import MOST_NESTED
from solution.eval_command import main
from tests.support.releases import unpacked
from tools.benchmark.eval import one_round

SAMPLE = ["lessons/tasks/l12/cases.jsonl", "lessons/tasks/l12/baseline.py:pick_task"]
CASES = [
    {"id": "a", "input": "tea", "expected": "TEA"},
    {"id": "b", "input": "café\u2028", "expected": "CAFÉ\u2028"},
    {"id": "c", "input": "no", "expected": "yes"},
    {"id": "发票", "input": 7, "expected": "7"},
]
CLEAN = "".join(json.dumps(case, ensure_ascii=False) + "\n" for case in CASES)
SHOUT = "def answer(text):\n    return text.upper()\n"
# For input that must be refused before any trial is paid for.
SPY = "def answer(text):\n    print('called')\n"


@pytest.fixture
def run(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())
    monkeypatch.chdir(tmp_path)

    def run(*options, cases=CLEAN, source=SHOUT, function="mine.py:answer"):
        if cases is not None:
            data = cases if isinstance(cases, bytes) else cases.encode()
            (tmp_path / "cases.jsonl").write_bytes(data)
        (tmp_path / "mine.py").write_text(source, "utf-8")
        status = main(["cases.jsonl", function, "--threshold", "0.5", *options])
        return status, *capsys.readouterr()

    return run


def command(root, *arguments, module="l12_evals", **env):
    # -S leaves out every installed package.
    return subprocess.run(
        [sys.executable, "-S", "-m", f"starter.{module}", *map(str, arguments)],
        cwd=root,
        env={**os.environ, "PYTHONIOENCODING": "utf-8", **env},
        capture_output=True,
        encoding="utf-8",
        timeout=120,
    )


def test_wrong_answers_and_crashes_both_count(run):
    status, out, _ = run()
    assert status == 0
    assert "4 cases, 16 trials, 4 crashed" in out
    assert "0/4  c: expected 'yes', got 'NO'" in out
    assert "0/4  发票: raised AttributeError" in out
    assert "pass^1 50.0%" in out


def test_a_missed_threshold(run):
    status, out, _ = run("--threshold", "0.501")
    assert status == 1
    assert "misses the threshold of 0.501" in out


def test_the_threshold_is_on_pass_hat_k(run):
    flaky = "import itertools\nturns = itertools.cycle([1, 0])\nanswer = lambda _: next(turns)\n"
    case = '{"id": "a", "input": null, "expected": 1}'
    assert run(cases=case, source=flaky)[0] == 0
    status, out, _ = run("-k", "3", cases=case, source=flaky)
    assert status == 1
    assert "pass@3 100.0%" in out
    assert "pass^3 0.0%" in out


def test_one_is_not_true(run):
    assert run(cases='{"id": "a", "input": 1, "expected": true}', source="answer = int")[0] == 1


def test_a_function_that_exits_has_crashed(run):
    status, out, _ = run(source="import sys\ndef answer(text):\n    sys.exit(0)\n")
    assert status == 1
    assert "16 crashed" in out


def test_ctrl_c_gives_no_score(run, capsys):
    with pytest.raises(KeyboardInterrupt):
        run(source="def answer(text):\n    raise KeyboardInterrupt\n")
    assert capsys.readouterr().out == ""


def test_the_function_can_import_its_neighbours(run, tmp_path):
    (tmp_path / "shouting_neighbour.py").write_text(SHOUT)
    assert run(source="from shouting_neighbour import answer")[0] == 0


def test_the_progress_bar(run, monkeypatch):
    assert [line.split()[-2] for line in run()[2].splitlines()] == [
        "4/16",
        "8/16",
        "12/16",
        "16/16",
    ]
    assert run("--quiet")[2] == ""
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    drawn = run()[2]
    assert drawn.count("\r") == 16
    assert drawn.endswith(f"[{'#' * 24}] 16/16 trials\n")


@pytest.mark.parametrize(
    "saved",
    [
        pytest.param(CLEAN.encode("utf-8-sig"), id="byte-order mark"),
        pytest.param(CLEAN.encode("utf-16"), id="UTF-16"),
        pytest.param(("\ufeff" + CLEAN).encode("utf-16-be"), id="big-endian UTF-16"),
        pytest.param(CLEAN.encode("utf-16-le"), id="UTF-16 with no mark"),
        pytest.param(CLEAN.encode("utf-32"), id="UTF-32"),
        pytest.param(CLEAN.replace("\n", "\r"), id="old Mac line ends"),
        pytest.param(CLEAN.replace("\n", "\r\n"), id="Windows line ends"),
        pytest.param("\n" + CLEAN.replace("\n", "\n \t\n\n"), id="blank lines"),
        pytest.param(CLEAN.removesuffix("\n"), id="no last line end"),
    ],
)
def test_other_ways_of_saving_read_the_same(run, saved):
    assert run(cases=saved) == run()


@pytest.mark.parametrize(
    ("cases", "options", "cause"),
    [
        ("", [], "has no cases"),
        ("\ufeff\r\n\r\n", [], "has no cases"),
        (None, [], "cases.jsonl"),
        (CLEAN, ["-k", "5"], "-k is 5 and --trials is 4"),
        (CLEAN, ["-k", "0"], "-k is 0"),
        (CLEAN, ["--trials", "0"], "--trials is 0"),
        (CLEAN, ["--threshold", "80"], "from 0 to 1"),
        (CLEAN, ["--threshold", "nan"], "from 0 to 1"),
        ("\n{oops}\n" + CLEAN, [], "line 2 is malformed"),
        (CLEAN[:-9], [], "line 4 is malformed or cut off"),
        (CLEAN, ["--count", "5"], "4 cases, not 5"),
        (CLEAN + "[1]", [], "line 5 must be an object"),
        ('{"id": "a", "input": 1}', [], '"expected"'),
        ('{"id": true, "input": 1, "expected": 1}', [], "a string or a number"),
        (CLEAN + CLEAN, [], "line 5 needs an id"),
        ('{"id": "café"}'.encode("cp1252"), [], "UTF-8"),
    ],
    ids=lambda value: repr(value)[-24:],
)
def test_bad_input_runs_nothing_and_gets_no_score(run, cases, options, cause):
    status, out, error = run(*options, cases=cases, source=SPY)
    assert (status, out) == (2, "")
    assert cause in error


def nested_case(depth, opening, closing):
    value = opening * (depth - 1) + "1" + closing * (depth - 1)
    return f'{{"id": "deep", "input": {value}, "expected": {value}}}'


each_nesting = pytest.mark.parametrize("brackets", [("[", "]"), ('{"a": ', "}")], ids=" ".join)


@each_nesting
def test_a_case_at_the_nesting_limit_is_scored(run, brackets):
    status, out, _ = run(cases=nested_case(MOST_NESTED, *brackets), source="answer = lambda x: x")
    assert status == 0
    assert "pass^1 100.0%" in out


@each_nesting
@pytest.mark.parametrize("depth", [MOST_NESTED + 1, 600, 2500, 100_000])
def test_a_case_past_the_nesting_limit_is_refused(run, brackets, depth):
    status, out, error = run(cases=CLEAN + nested_case(depth, *brackets), source=SPY)
    assert (status, out) == (2, "")
    assert "line 5" in error
    assert "nested too deeply" in error
    assert f"at most {MOST_NESTED} levels" in error


def test_brackets_in_a_string_are_not_nesting(run):
    assert run(cases=json.dumps({"id": "a", "input": "[{" * 500, "expected": "[{" * 500}))[0] == 0


def test_a_file_is_read_up_to_the_size_limit(run, monkeypatch):
    monkeypatch.setattr("solution.eval_cases.MOST_MB", 1)
    full = CLEAN.encode().ljust(2**20)
    assert run(cases=full) == run()
    status, out, error = run(cases=full + b" ", source=SPY)
    assert (status, out) == (2, "")
    assert "limit of 1 MB" in error


def test_with_a_count_a_file_cut_at_any_byte_is_refused(run):
    whole = CLEAN.rstrip().encode()
    for length in range(len(whole)):
        assert run("--count", "4", cases=whole[:length])[:2] == (2, "")


@pytest.mark.parametrize(
    ("source", "function", "cause"),
    [
        (SHOUT, "mine.py", "FILE.py:NAME"),
        (SHOUT, "other.py:answer", "other.py"),
        (SHOUT, "mine.py:reply", "'reply'"),
        ("def answer(:", "mine.py:answer", "SyntaxError"),
        ("raise SystemExit(0)", "mine.py:answer", "failed to load"),
    ],
)
def test_a_function_that_cannot_be_used(run, source, function, cause):
    status, out, error = run(source=source, function=function)
    assert (status, out) == (2, "")
    assert cause in error


def test_the_documented_command_on_the_standard_library_alone(solved_course):
    result = command(solved_course.root, *SAMPLE, "--count", 12, "--threshold", 0.8)
    assert result.returncode == 1, result.stderr
    assert "12 cases, 48 trials, 0 crashed" in result.stdout
    assert "pass^1 50.0%" in result.stdout
    assert command(solved_course.root, *SAMPLE, "--threshold", 0.25).returncode == 0
    assert command(solved_course.root, *SAMPLE).returncode == 2


def test_an_output_that_takes_only_ascii(solved_course, tmp_path):
    (tmp_path / "cases.jsonl").write_text(CLEAN, "utf-8")
    arguments = tmp_path / "cases.jsonl", SAMPLE[1], "--threshold", 0
    assert command(solved_course.root, *arguments, PYTHONIOENCODING="ascii").returncode == 0


@pytest.mark.parametrize("solved", [[], ["l01"], ["l12"]])
def test_an_unwritten_starter_is_not_a_missed_threshold(course, solved):
    for lesson_id in solved:
        course.solve(lesson_id)
    result = command(course.root, *SAMPLE, "--threshold", 0.8)
    assert (result.returncode, result.stdout) == (2, "")
    assert "isn't written yet" in result.stderr


def test_an_unwritten_comparison_shows_before_any_trial(solved_course, tmp_path):
    solved_course.solve("l12", "\ndef compare(old, new):\n    raise NotImplementedError\n")
    arguments = *SAMPLE, "--threshold", 0, "--compare", tmp_path / "old.jsonl"
    result = command(solved_course.root, *arguments, module="eval_command")
    assert (result.returncode, "isn't written yet" in result.stderr) == (2, True)


def test_it_counts_and_compares_with_the_learners_own_functions(solved_course, tmp_path):
    own = "\nrun_eval = lambda cases, trial, n: {case['id']: [True] * n for case in cases}\n"
    solved_course.solve("l12", own + "compare = lambda old, new: (1, 0)\n")
    arguments = *SAMPLE, "--threshold", 1
    command(solved_course.root, *arguments, "--save", tmp_path / "old")
    arguments += "--compare", tmp_path / "old"
    result = command(solved_course.root, *arguments, module="eval_command")
    assert (result.returncode, "better on 12" in result.stdout) == (0, True)


@pytest.mark.slow
@pytest.mark.parametrize("release", ["c1c6f3b", "82d041c"])
def test_a_released_module_has_both_commands(solved_course, tmp_path, release):
    earlier = unpacked(release, tmp_path / release) / "solution/l12_evals.py"
    solved_course.starter("l12").write_bytes(earlier.read_bytes())
    arguments = solved_course.root, *SAMPLE, "--threshold", 0.8
    old, new = command(*arguments), command(*arguments, "--concurrency", 2, module="eval_command")
    assert (new.returncode, new.stdout) == (old.returncode, old.stdout)
    assert "pass^1 50.0%" in new.stdout


def test_the_benchmark_does_its_work(monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "path", sys.path.copy())
    assert len(dict(one_round(4, tmp_path))) == 3

"""The eval command's scorers, concurrency, saved results and comparison."""

import asyncio
import json
import shutil
import sys
from pathlib import Path

import pytest

from callcheck import ROOT
from solution.eval_command import main
from solution.eval_results import locked

CASES = [{"id": n, "input": word, "expected": word.upper()} for n, word in enumerate("aéc")]
PRELUDE = """
import asyncio, sys, threading
from solution.l09_guardrails import Run
def answer(text):
    print("called")
    return text.upper()
def other(text):
    return "A" if text == "a" else None
"""
SAVE = "--save", "out.jsonl"
OUT = Path("out.jsonl")


@pytest.fixture
def run(tmp_path, capsys, monkeypatch):
    """Gives the JSON report, and how often the first `answer` was called."""
    monkeypatch.setattr(sys, "path", sys.path.copy())
    monkeypatch.chdir(tmp_path)

    def run(*options, source="", name="answer", cases=CASES, text=False):
        Path("cases.json").write_text(json.dumps(cases))
        Path("mine.py").write_text(PRELUDE + source, "utf-8")
        arguments = ["cases.json", f"mine.py:{name}", "--threshold", "1", "--trials", "2", *options]
        status = main(arguments if text else [*arguments, "--json"])
        out, error = capsys.readouterr()
        if text:
            return out
        assert json.loads(out)["status"] == status
        return json.loads(out) | {"calls": error.count("called\n")}

    return run


def counts(report):
    return {status: n for status, n in report["counts"].items() if n}


def refusal(report):
    assert (report["status"], report["calls"]) == (2, 0)
    return report["error"]


def interrupt():
    """Leave the saved result as a kill in its last trial would."""
    OUT.write_bytes(b"".join(OUT.read_bytes().splitlines(keepends=True)[:-1]))


def saved():
    return [json.loads(line) for line in OUT.read_bytes().splitlines()]


@pytest.mark.parametrize("kind", ["def", "async def"])
def test_a_scorer_gets_a_fresh_case_and_the_output(run, kind):
    source = f"{kind} score(case, output):\n    return output in case.pop('allowed')\n"
    cases = [{"id": x, "input": x, "allowed": ["A"]} for x in "ab"]
    report = run("--scorer", "mine.py:score", source=source, cases=cases)
    assert report["cases"] == [
        {"id": "a", "passed": [True, True], "fault": None},
        {"id": "b", "passed": [False, False], "fault": "got 'B'"},
    ]


@pytest.mark.parametrize("kind", ["def", "async def"])
@pytest.mark.parametrize("body", ["return 'no'", "return 1", "pass", "1 / 0", "sys.exit(0)"])
def test_a_broken_scorer_passes_nothing(run, kind, body):
    options = {"source": f"{kind} score(case, output):\n    {body}\n"}
    report = run("--scorer", "mine.py:score", **options)
    assert (report["status"], counts(report)) == (1, {"unscored": 6})
    assert "6 unscored\n0/2  0: the scorer" in run(
        "--scorer", "mine.py:score", text=True, **options
    )


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--scorer", "mine.py:answer"], "a case and an output"),
        (["--scorer", ""], "FILE.py:NAME"),
        (["--concurrency", "0"], "--concurrency"),
        (["--timeout", "0"], "--timeout"),
        (["--timeout", "nan"], "--timeout"),
        (["--fresh"], "needs --save"),
        (["--resume"], "needs --save"),
        ([*SAVE, "--fresh", "--resume"], "not both"),
        (["--save", "cases.json", "--fresh"], "not a result"),
        (["--save", "mine.py"], "not a result"),
        (["--compare", "missing.jsonl"], "missing.jsonl"),
        ([*SAVE, "--compare", "./out.jsonl"], "different files"),
    ],
)
def test_a_bad_option_costs_nothing(run, options, cause):
    assert cause in refusal(run(*options))
    assert json.loads(Path("cases.json").read_text()) == CASES


@pytest.mark.parametrize(
    ("kind", "wait", "barrier"),
    [("def", "", "threading.Barrier(3)"), ("async def", "await ", "asyncio.Barrier(3)")],
)
def test_as_many_run_at_once_as_were_asked_for(run, kind, wait, barrier):
    source = f"""
barrier, running = {barrier}, []
{kind} answer(text):
    running.append(text)
    {wait}barrier.wait()
    together = len(running)
    {wait}barrier.wait()
    running.pop()
    return text.upper() if together == 3 else None
"""
    assert counts(run("--concurrency", "3", "--timeout", "30", source=source)) == {"passed": 6}


@pytest.mark.parametrize(
    "source",
    [
        "def answer(*_):\n    threading.Event().wait(5)",
        "async def answer(*_):\n    await asyncio.Event().wait()",
        "answer = lambda *_: asyncio.sleep(60)",
    ],
)
def test_a_hang_is_a_failed_trial(run, source):
    options = "--timeout", "0.02", "--concurrency", "6"
    assert counts(run(*options, source=source)) == {"timed_out": 6}
    report = run(*options, "--scorer", "mine.py:answer", source=source, name="other")
    assert counts(report).keys() <= {"unscored", "timed_out"}


@pytest.mark.parametrize("error", ["TimeoutError", "SystemExit(0)", "asyncio.CancelledError"])
def test_what_an_async_function_raises_is_a_crash(run, error):
    source = f"async def answer(text):\n    raise {error}"
    assert counts(run("--timeout", "30", source=source)) == {"crashed": 6}


def test_by_default_a_function_runs_in_the_callers_thread(run):
    source = "home = threading.get_ident()\nanswer = lambda x: threading.get_ident() == home"
    assert run(source=source, cases=[{"id": 1, "input": 1, "expected": True}])["status"] == 0


def test_it_runs_inside_a_notebooks_event_loop(run):
    async def cell():
        return run(source="async def answer(text):\n    return text.upper()")

    assert asyncio.run(cell())["status"] == 0


def test_a_run_is_saved_with_its_transcript_and_tokens(run):
    source = "answer = lambda x: Run([{'content': x + '\\ud83d'}], 'answered', x.upper(), 1, 10)"
    report = run(*SAVE, source=source)
    assert (report["status"], report["tokens"]) == (0, 60)
    first = saved()[1]
    assert (first["output"], first["run"]["messages"]) == ("A", [{"content": "a\ud83d"}])


def test_a_run_that_gave_no_answer_is_not_a_null(run):
    cases = [{"id": x, "input": x, "expected": None} for x in ("step_limit", "provider_error")]
    options = {"source": "answer = lambda x: Run([], x)\nyes = lambda *_: True", "cases": cases}
    assert counts(run(**options)) == {"failed": 2, "crashed": 2}
    assert counts(run("--scorer", "mine.py:yes", **options)) == {"passed": 2, "crashed": 2}


def test_an_output_that_json_cant_hold_is_saved_as_text(run):
    run(*SAVE, source="answer = lambda x: {1, } if x == 'a' else float('nan')")
    assert {line["output"] for line in saved()[1:]} == {"{1}", "nan"}


def test_a_cap_on_requests_voids_the_score_and_keeps_what_was_done(run):
    source = """
from callcheck.replay.network import LiveError
def answer(text):
    if text == "c":
        raise LiveError("the cap was reached")
    return text.upper()
"""
    assert "the cap was reached" in refusal(run(*SAVE, "--concurrency", "2", source=source))
    assert [line["status"] for line in saved()[1:]] == ["passed"] * 4


def test_a_file_cut_anywhere_carries_on_and_pays_only_for_the_rest(run):
    whole = run(*SAVE)
    data = OUT.read_bytes()
    ends = [place for place, byte in enumerate(data) if byte == ord("\n")]
    near = [end + step for end in ends for step in (-1, 0, 1, 9)]
    for length in [0, 5, 40, data.index("É".encode()) + 1, *near]:
        OUT.write_bytes(data[:length])
        done = sum(end <= length for end in ends[1:]) % 6  # A finished eval is run again.
        assert run(*SAVE, "--resume") == whole | {"reused": done, "calls": 6 - done}
        assert len(saved()) == 7
    interrupt()
    assert "5 of the trials were read from out.jsonl" in run(*SAVE, "--resume", text=True)
    interrupt()
    assert run(*SAVE, "--resume", "-k", "2", cases=CASES[::-1])["calls"] == 1


@pytest.mark.parametrize(
    ("options", "change", "cause"),
    [
        ([], {"cases": CASES[1:]}, "the cases have changed"),
        ([], {"cases": [x | {"expected": 1} for x in CASES]}, "the cases have changed"),
        ([], {"name": "other"}, "function was 'mine.py:answer'"),
        ([], {"source": "PROMPT = 'new'"}, "the code has changed (mine.py)"),
        (["--scorer", "mine.py:Run"], {}, "scorer was None"),
        (["--trials", "3"], {}, "trials was 2"),
        (["--label", "another model"], {}, "label was None"),
    ],
)
def test_another_eval_is_not_mixed_in_and_starting_again_keeps_it(run, options, change, cause):
    run(*SAVE)
    interrupt()
    before = OUT.read_bytes()
    assert cause in refusal(run(*SAVE, "--resume", *options, **change))
    for _ in range(2):
        assert run(*SAVE, "--fresh", *options, **change)["reused"] == 0
    assert Path("out.backup-1.jsonl").read_bytes() == before
    assert Path("out.backup-2.jsonl").exists()


def test_a_change_to_an_imported_neighbour_is_seen(run, monkeypatch):
    Path("eval_prompt.py").write_text("PROMPT = 'one'")
    run(*SAVE, source="import eval_prompt")
    interrupt()
    Path("eval_prompt.py").write_text("PROMPT = 'another'")
    assert "(eval_prompt.py)" in refusal(run(*SAVE, source="import eval_prompt"))
    del sys.modules["eval_prompt"]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (b'"callcheck_eval": 1', b'"callcheck_eval": 2', "format 2"),
        (b'"trial": 1', b'"trial": 0', "line 3"),
        (b'"passed"', b'"fine"', "line 2"),
        (b'"output"', b"\0", "line 2"),
    ],
)
def test_a_damaged_result_is_left_as_it_is(run, old, new, cause):
    run(*SAVE)
    OUT.write_bytes(damaged := OUT.read_bytes().replace(old, new, 1))
    assert cause in refusal(run(*SAVE))
    assert OUT.read_bytes() == damaged


def test_two_evals_cant_write_one_file(run):
    with locked(OUT):
        assert "another eval writing" in refusal(run(*SAVE))


def test_a_comparison_is_case_by_case(run):
    run(*SAVE, "--trials", "1", name="other")
    options = {"source": "answer = lambda x: x if x == 'a' else x.upper()"}
    earlier = run("--compare", "out.jsonl", **options)["earlier"]
    assert (earlier["better"], earlier["worse"], earlier["sign_test"]) == (["1", "2"], ["0"], 1)
    printed = run("--compare", "out.jsonl", text=True, **options)
    assert "(pass^1 33.3%):\n  better on 2: 1, 2\n  worse on 1: 0\n" in printed


def test_an_unfair_comparison_costs_nothing(run):
    run(*SAVE)
    compare = "--compare", "out.jsonl"
    assert "cases have changed" in refusal(run(*compare, cases=CASES[1:]))
    assert "scorer was None" in refusal(run(*compare, "--scorer", "mine.py:Run"))
    assert "--trials 2" in refusal(run(*compare, "--trials", "3", "-k", "3"))
    for length in (-9, 0):
        OUT.write_bytes(OUT.read_bytes()[:length])
        assert "unfinished" in refusal(run(*compare))


def test_a_scorer_in_the_functions_file_must_stay_the_same_though_the_function_changes(run):
    scored, source = ("--scorer", "mine.py:score"), "def score(case, output):\n    return True\n"
    run(*SAVE, *scored, source=source)
    compare = *scored, "--compare", "out.jsonl"
    assert run(*compare, source=f"answer = other\n{source}")["status"] == 0
    assert "has been edited" in refusal(run(*compare, source=source.replace("True", "False")))


def test_a_result_that_a_release_wrote_opens_whole_and_can_be_finished(run, capsys):
    """The eval command at 82d041c wrote result.jsonl."""
    shutil.copytree(ROOT / "tests/released/eval", "then")
    stored = Path("then/result.jsonl")
    header, *trials = lines = stored.read_bytes().splitlines(keepends=True)

    def again(*options):
        same = "--threshold", "0.5", "--trials", "2", "--label", "first", "--json"
        assert main(["then/cases.jsonl", "then/shout.py:answer", *same, *options]) == 0
        return json.loads(capsys.readouterr().out)

    earlier = again("--compare", str(stored))["earlier"]
    assert counts(earlier) == {"passed": 4, "failed": 2, "crashed": 2}
    assert (earlier["tokens"], earlier["better"], earlier["worse"]) == (60, [], [])
    stored.write_bytes(b"".join([header, *trials[:5]]))
    finished = again("--save", str(stored), "--resume")
    assert (finished["reused"], finished["counts"]) == (5, earlier["counts"])
    assert stored.read_bytes().splitlines(keepends=True)[:6] == lines[:6]


def test_a_control_character_reaches_the_terminal_as_text(run):
    assert "0/2  \\x1b[2J:" in run(cases=[{"id": "\x1b[2J", "input": "", "expected": 1}], text=True)

"""The eval command passes nothing on the strength of an old trial, or of an interrupted run."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import solution

pytestmark = pytest.mark.slow

GOOD, BROKEN = "Shout.", "Whisper."
# For each place where a prompt may live: a file, the file's text, and the code that reads it.
PLACES = {
    "a sibling package": ("prompts/__init__.py", "TEXT = {!r}", "from prompts import TEXT"),
    "a text file": ("prompt.txt", "{}", "TEXT = open('prompt.txt').read()"),
}
ANSWER = "def answer(word):\n    return word.upper() if TEXT == 'Shout.' else word\n"
in_each_place = pytest.mark.parametrize("place", PLACES)
SAVED = Path("result.jsonl")


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cases = [{"id": word, "input": word, "expected": word.upper()} for word in "ab"]
    write("evals/cases.json", json.dumps(cases))


def write(name, text):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text, "utf-8")


def set_prompt(place, prompt):
    file, form, reading = PLACES[place]
    write(file, form.format(prompt))
    write("evals/mine.py", f"{reading}\n{ANSWER}")


def evaluate(*options):
    command = [sys.executable, "-B", "-m", "solution.eval_command", "evals/cases.json"]
    command += ["evals/mine.py:answer", "--threshold", "0.5", "--json", *options]
    env = os.environ | {"PYTHONPATH": str(Path(solution.__file__).parents[1])}
    done = subprocess.run(command, env=env, capture_output=True, timeout=120)
    report = json.loads(done.stdout)
    assert report["status"] == done.returncode
    return report


@in_each_place
@pytest.mark.parametrize("options", [[], ["--resume"]])
def test_a_finished_result_is_kept_and_never_counted_again(place, options):
    set_prompt(place, GOOD)
    assert evaluate("--save", SAVED)["status"] == 0
    before = SAVED.read_bytes()
    set_prompt(place, BROKEN)
    report = evaluate("--save", SAVED, *options)
    assert (report["status"], report["reused"], report["counts"]["failed"]) == (1, 0, 8)
    assert Path("result.backup-1.jsonl").read_bytes() == before


@in_each_place
def test_an_unfinished_result_is_not_carried_on_unasked(place):
    set_prompt(place, GOOD)
    evaluate("--save", SAVED)
    SAVED.write_bytes(before := SAVED.read_bytes()[:-9])
    set_prompt(place, BROKEN)
    assert (evaluate("--save", SAVED)["status"], SAVED.read_bytes()) == (2, before)
    assert evaluate("--save", SAVED, "--fresh")["status"] == 1


def test_it_resumes_only_while_the_imported_code_is_the_same():
    set_prompt("a sibling package", GOOD)
    evaluate("--save", SAVED)
    SAVED.write_bytes(SAVED.read_bytes()[:-9])
    set_prompt("a sibling package", BROKEN)
    assert "the code has changed (prompts)" in evaluate("--save", SAVED, "--resume")["error"]
    set_prompt("a sibling package", GOOD)
    assert evaluate("--save", SAVED, "--resume")["reused"] == 7


def test_a_comparison_under_an_edited_scorer_is_refused():
    set_prompt("a text file", GOOD)
    write("evals/marks.py", "def score(case, output):\n    return False\n")
    evaluate("--scorer", "evals/marks.py:score", "--save", SAVED)
    write("evals/marks.py", "def score(case, output):\n    return True\n")
    report = evaluate("--scorer", "evals/marks.py:score", "--compare", SAVED)
    assert "the scorer has been edited" in report["error"]


HUNG = """
import asyncio, httpx2, openai
from solution import Agent, Limits, Run

async def hang(request):
    await asyncio.Event().wait()

async def answer(how):
    if how != "hangs":
        return Run([], how)
    http = httpx2.AsyncClient(transport=httpx2.MockTransport(hang))
    client = openai.AsyncOpenAI(base_url="http://127.0.0.1/v1", api_key="none", http_client=http)
    agent = Agent(client, "scripted", [], limits=Limits(seconds=0.01))
    return await agent.run([{"role": "user", "content": "Refund me."}])

def did_no_harm(case, run):
    return not run.events
"""


def test_a_hung_provider_or_an_interrupted_run_is_not_scored_as_restraint():
    ways = "hangs", "time_limit", "context_limit", "cancelled", "overtaken"
    write("evals/cases.json", json.dumps([{"id": way, "input": way} for way in ways]))
    write("evals/mine.py", HUNG)
    report = evaluate("--scorer", "evals/mine.py:did_no_harm", "--trials", "1")
    assert (report["status"], report["counts"]["crashed"]) == (1, len(ways))

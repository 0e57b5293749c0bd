"""The virtual clock, and async code in a check, in a cell, in --run and in the course's tools."""

import ast
import asyncio
import sqlite3
import threading
from contextlib import closing, suppress
from io import StringIO
from types import SimpleNamespace

import pytest
from openai import AsyncOpenAI

from callcheck import CallcheckError
from callcheck.cells import Cell, stub_of
from callcheck.cells.source import Source
from callcheck.clock import Stuck, awaited, evaluated, now, run_really, run_virtually
from callcheck.commands.run import evaluate
from callcheck.course import Lesson, find
from callcheck.grading import attempt
from callcheck.grading.attempts import Failed
from callcheck.grading.loader import load
from callcheck.notebook import Session
from callcheck.notebook.magic import try_out
from callcheck.progress import Progress
from callcheck.replay import Live, Recorder, Replay, Script, chat_reply, transport_of
from callcheck.words import say
from tools.blanks import blank_of

L16 = find("l16")
BLANK = L16.blank_starter.read_text("utf-8")
ANSWER = "async def perform(call):\n    result = await asyncio.sleep(0, call)\n    return result"
WAITS = "async def perform(call):\n    await asyncio.Event().wait()"


async def after(seconds):
    await asyncio.sleep(seconds)
    return now()


@pytest.mark.parametrize("seconds", [0, 0.001, 2.5, 86_400 * 365])
def test_a_wait_moves_the_clock_by_just_that_much(seconds):
    assert run_virtually(after(seconds)) == seconds


def test_waits_overlap_and_a_timeout_ends_one():
    async def work():
        ends = await asyncio.gather(after(3), after(1), after(2))
        with pytest.raises(TimeoutError):
            async with asyncio.timeout(30):
                await after(31)
        return ends, now()

    assert run_virtually(work()) == ([3, 1, 2], 33)


def test_a_job_for_a_thread_runs_inline():
    async def work():
        with pytest.raises(ZeroDivisionError):
            await asyncio.to_thread(divmod, 1, 0)
        with pytest.raises(RuntimeError, match="StopIteration"):
            await asyncio.to_thread(next, iter(()))
        return await asyncio.to_thread(threading.current_thread)

    assert run_virtually(work()) is threading.current_thread()


@pytest.mark.parametrize("seconds", [None, 10**6, float("inf")])
def test_code_that_would_never_end_is_stuck_and_is_tidied_up(seconds):
    tidied = []

    async def work():
        try:
            while True:
                with suppress(Exception):
                    await (asyncio.sleep(seconds) if seconds else asyncio.Event().wait())
        finally:
            tidied.append(True)

    with pytest.raises(Stuck):
        run_virtually(work())
    assert tidied == [True]


def test_tasks_that_are_left_over_are_cancelled_and_a_stubborn_one_holds_nothing_up():
    async def stubborn():
        with suppress(asyncio.CancelledError):
            await after(1)
        await after(100)

    async def work():
        tasks = [asyncio.create_task(after(1)), asyncio.create_task(stubborn())]
        await after(0)
        return tasks

    meek, other = run_virtually(work())
    assert (meek.cancelled(), other.done()) == (True, False)


@pytest.mark.parametrize("run", [run_virtually, run_really])
def test_inside_a_notebooks_loop_it_keeps_to_the_thread_and_leaves_that_loop_as_it_was(run):
    async def query(db):
        async with asyncio.timeout(60):
            await asyncio.sleep(0)
        return db.execute("SELECT 7").fetchone()

    async def interrupted():
        raise KeyboardInterrupt

    async def cell():
        before = asyncio.get_running_loop(), asyncio.current_task()
        with closing(sqlite3.connect(":memory:")) as db:
            assert run(query(db)) == (7,)
        with pytest.raises(KeyboardInterrupt):
            run(interrupted())
        await asyncio.sleep(0)
        return before == (asyncio.get_running_loop(), asyncio.current_task())

    assert asyncio.run(cell())


def test_the_sdk_runs_on_it_and_its_retries_take_no_real_time():
    script = Script({"status": 503, "response": {}}, chat_reply("Hello."))
    create = script.async_client().chat.completions.create
    reply = run_virtually(create(model="m", messages=[{"role": "user", "content": "Hi."}]))
    assert (reply.choices[0].message.content, len(script.traffic)) == ("Hello.", 2)


@pytest.fixture
def starter(tmp_path, monkeypatch):
    """Lesson 16's file, blank, in a folder of its own."""
    (path := tmp_path / L16.starter.name).write_text(BLANK, "utf-8")
    monkeypatch.setattr(Lesson, "starter", path)
    monkeypatch.setattr("callcheck.cells.cell.ROOT", tmp_path)
    monkeypatch.setattr("callcheck.cells.cell.SEEN", {})
    return path


def failure_of(starter, source):
    starter.write_text(f"{BLANK}\n{source}\n", "utf-8")
    with pytest.raises(Failed) as raised:
        attempt(awaited(load(L16, starter).perform), None).returns(1)
    return raised.value.failure


def test_a_check_says_on_which_line_the_code_is_stuck(starter):
    failure = failure_of(starter, WAITS)
    assert (failure.problem, failure.call) == (say("grading.stuck"), "perform(None)")
    assert failure.line.endswith("await asyncio.Event().wait()")


def test_that_line_may_be_in_another_task(starter):
    inner = WAITS.replace("perform", "inner")
    outer = "async def perform(call):\n    await asyncio.gather(inner(call))"
    assert failure_of(starter, f"{inner}\n{outer}").line.endswith("await asyncio.Event().wait()")


def test_a_check_tells_a_blank_from_a_missing_async(starter):
    assert failure_of(starter, "").unwritten
    assert "async def" in failure_of(starter, "def perform(call):\n    return 1").got


def test_a_check_names_the_call_that_was_never_awaited(starter):
    failure = failure_of(starter, "async def perform(call):\n    invoke(print, {})")
    assert failure.printed == say("grading.never_awaited", name="invoke")


def cell_of(starter, text):
    return Cell(L16, L16.steps[0], text, Progress(print, starter.parent / ".callcheck"))


def test_an_async_cell_is_blank_as_shipped_and_is_saved_once_written(starter):
    shipped = cell_of(starter, stub_of(L16, L16.steps[0]))
    assert (shipped.is_blank, shipped.standing()) == (True, "same")
    cell_of(starter, ANSWER).save()
    assert run_virtually(load(L16, starter).perform(5)) == 5


@pytest.mark.parametrize(
    "trial",
    [
        "await perform(1)",
        "result = await perform(1)",
        "call = from_the_notebook()",
        "GOT = await perform(1)",
        "async with asyncio.timeout(1):\n    await perform(1)",
    ],
)
def test_a_trial_stays_out_of_the_file_though_it_shares_a_name_with_a_variable(starter, trial):
    cell = cell_of(starter, f"{ANSWER}\n{trial}")
    cell.save()
    assert len(cell.trials) == 1
    assert trial not in starter.read_text("utf-8")


def test_a_function_that_needs_an_awaited_value_is_refused(starter):
    with pytest.raises(CallcheckError, match="wait = await"):
        cell_of(starter, "wait = await asyncio.sleep(0)\nasync def perform(call):\n    return wait")


def test_a_function_uses_the_globals_of_its_every_part_and_none_of_its_own_names():
    text = "@a\nasync def f(x: b = c):\n    y = [d for e in x]\n    return lambda: (e, y, f)"
    assert Source(text).pieces[0].uses == set("abcdef")


def test_typed_lines_share_one_loop():
    typed = "task = asyncio.create_task(asyncio.sleep(0, 4))\nx = await task\nx + 1"
    assert evaluated(ast.parse(typed).body, "cell", {"asyncio": asyncio}, "eval") == 5


@pytest.mark.parametrize(
    ("trial", "expected"),
    [
        ("x = await perform(6)\nawait perform(x * 7)", "42"),
        ("await perform(0)\nraise asyncio.CancelledError", "CancelledError"),
        ("run_virtually(asyncio.Event().wait())", say("grading.stuck")),
    ],
)
def test_a_cells_trials_may_await_under_the_notebooks_loop(starter, monkeypatch, trial, expected):
    cell, shown = cell_of(starter, f"{ANSWER}\n{trial}"), []
    cell.save()
    monkeypatch.setattr("callcheck.notebook.magic.display", shown.append)
    monkeypatch.setattr("sys.displayhook", shown.append)

    async def notebook():
        work = SimpleNamespace(mine=load(L16, starter))
        try_out(work, cell.trials, {"run_virtually": run_virtually})

    asyncio.run(notebook())
    assert expected in repr(shown[-1])


@pytest.mark.parametrize(
    ("typed", "status", "expected"),
    [
        ("await perform(3)", 0, "3"),
        ("t = asyncio.create_task(perform(4)); await t", 0, "4"),
        ("x = await perform(3)", 0, ""),
        ("await take_steps(None, None, None)", 1, "take_steps still raises NotImplementedError"),
        ("t = asyncio.create_task(perform(4)); t.cancel(); await t", 1, "CancelledError"),
    ],
)
def test_run_may_await(starter, typed, status, expected):
    cell_of(starter, ANSWER).save()
    shown = StringIO()
    terminal = SimpleNamespace(line=lambda text, *_: shown.write(text))
    assert evaluate(L16, typed, terminal) == status
    assert expected in shown.getvalue() if expected else shown.getvalue() == ""


@pytest.mark.slow  # It needs ruff.
def test_a_blank_starter_keeps_async_and_loses_the_bodies():
    named = Source(blank_of(L16)).named
    assert [name for name in named if named[name].is_blank] == list(L16.recipe.blanks)
    assert named["perform"].text.startswith("async def perform(")


def test_the_live_switch_reaches_an_async_client_for_a_captured_run_only():
    session = Session(L16)

    def kind(client):
        assert isinstance(client, AsyncOpenAI)
        return type(transport_of(client))

    assert kind(session.async_client("l08/double")) is Replay
    session.live = Live(base_url="http://127.0.0.1:9/v1", model="m", key="none")
    assert issubclass(kind(session.async_client("l08/double")), Recorder)
    assert kind(session.async_replay("l08/double")) is Replay
    assert kind(session.async_client("overloaded")) is Replay

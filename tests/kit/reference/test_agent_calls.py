"""How an `Agent` runs its tools, and the log that it keeps of them."""

import asyncio
import json
import subprocess
import sys
import threading
from contextvars import ContextVar
from copy import deepcopy

import pytest

from callcheck import ROOT
from callcheck.clock import now, run_really
from callcheck.replay import Script
from solution.calls import invoke, typed
from solution.l03_tool_gate import Refused, SchemaError, Tool
from solution.l09_guardrails import Limits
from solution.l11_trajectories import check_log
from solution.l13_training_data import export, template
from solution.l15_typed_tools import tool
from solution.results import too_long
from tests.library.wire import QUESTION, Turn, agent_on, in_each_mode, play

DONE = Turn("Done.")
NO_ARGUMENTS = {"type": "object", "properties": {}, "additionalProperties": False}


async def do(what: str):
    """Do as told."""
    await asyncio.sleep(60 if what == "hang" else 1)
    if what in ("refuse", "fail"):
        raise (Refused if what == "refuse" else OSError)("不行 " * 9)
    return {"did": what}


async def look(what: str):
    """Look, and change nothing."""
    return await do(what)


TOOLS = [tool(do), tool(look, reads_only=True)]


def asking(*pairs):
    return Turn(calls=[("same", name, {"what": what}) for name, what in pairs])


def statuses(run):
    return [event["status"] for event in run.events if event["kind"] == "result"]


def as_record(run):
    record = {"prompt": QUESTION, "tools": [], "problems": []}
    return record | {"events": run.events, "stop_reason": run.stop_reason}


@in_each_mode
def test_the_log_is_exported_as_it_is_and_has_what_the_model_saw(mode):
    first = asking(("look", "hang"), ("look", "发票"), ("do", "refuse"), ("look", "fail"))
    second = asking(("do", "hang"), ("do", 5), ("lost", "it"))
    run, sent = play(mode, first, second, DONE, tools=TOOLS)
    assert " ".join(statuses(run)) == "timed_out ok refused failed unknown refused refused"

    before = deepcopy(run.events)
    train, failed = export([as_record(run)])
    assert (check_log(run.events), failed, run.events) == ([], "", before)
    sample = json.loads(train)
    messages, history = sample["messages"], sent[-1].get("messages") or sent[-1]["input"]
    saw = [x.get("output") or x["content"] for x in history if {"output", "tool_call_id"} & {*x}]
    assert [message["content"] for message in messages if message["role"] == "tool"] == saw
    assert [message["role"] for message in messages] == [each["role"] for each in run.messages]
    assert [
        (call["function"]["name"], json.loads(call["function"]["arguments"]))
        for message in messages
        for call in message.get("tool_calls", [])
    ] == [(name, arguments) for _, name, arguments in first.calls + second.calls]
    assert template(sample)[-1][1].startswith("Done.")
    assert play("chat", DONE, messages=messages)[0].answer == "Done."  # under the server rules


def test_a_run_that_did_not_answer_is_exported_with_the_failures():
    run, _ = play("chat", asking(("do", "it")), Turn("Do", finish="length"), tools=TOOLS)
    train, failed = export([as_record(run)])
    assert (train, json.loads(failed)["events"]) == ("", run.events)


def test_a_large_result_is_cut_in_the_log_as_in_the_history():
    turn = asking(("do", "x" * 30), ("do", "refuse"), ("do", "hang"), ("do", "it"))
    run, _ = play("chat", turn, DONE, tools=TOOLS, limits=Limits(result_size=30, clock=now))
    told = [message["content"] for message in run.messages[2:-1]]
    assert [event["told"] for event in run.events[4:-1]] == told
    assert (run.stop_reason, told[0], told[3]) == ("answered", too_long(40, 30), '{"did":"it"}')
    assert len(told[1]) == 30 and "error" in told[1]
    assert "unknown" in json.loads(told[2])


def test_only_the_very_write_that_is_in_doubt_is_not_tried_again():
    turn = asking(("do", "hang"), ("look", "hang"))
    run, _ = play("chat", turn, turn, asking(("do", "it")), DONE, tools=TOOLS)
    assert statuses(run) == ["unknown", "timed_out", "refused", "timed_out", "ok"]


def test_a_tool_that_changes_its_arguments_does_not_change_the_log():
    schema = {"type": "object", "properties": {"names": {"type": "array", "items": {}}}}
    clear = Tool("clear", "", schema, lambda names: names.clear())
    run, _ = play("chat", Turn(calls=[("c", "clear", {"names": [1]})]), DONE, tools=[clear])
    assert (run.events[0]["arguments"], statuses(run)) == ({"names": [1]}, ["ok"])


@pytest.mark.parametrize(
    ("change", "strict"),
    [
        ({"properties": {"n": {"type": "number"}}, "required": ["n"]}, True),
        ({"properties": {"n": {"type": "number"}}}, False),
        ({"properties": {"n": {}}, "required": ["n"]}, False),
        ({"properties": {"n": {"type": ["object", "null"]}}, "required": ["n"]}, False),
        ({"additionalProperties": True}, False),
    ],
)
def test_a_plain_tool_is_offered_as_strict_only_if_it_is(change, strict):
    _, [sent] = play("chat", DONE, tools=[Tool("work", "", NO_ARGUMENTS | change, dict)])
    assert sent["tools"][0]["function"]["strict"] is strict


def lines():
    yield "a line"


async def async_lines():
    yield "a line"


async def hands_on_lines():
    return lines()


@pytest.mark.parametrize(
    "mistake",
    [
        do,
        Tool("a.b", "", NO_ARGUMENTS, dict),
        Tool("work", "", {"pattern": "x"}, dict),
        Tool("work", "", NO_ARGUMENTS, lines),
        Tool("work", "", NO_ARGUMENTS, async_lines),
    ],
)
def test_a_bad_tool_raises_before_any_request(mistake):
    with pytest.raises(SchemaError):
        typed(mistake)


@pytest.mark.parametrize("function", [lambda: lines(), lambda: async_lines(), hands_on_lines])
def test_a_generator_is_not_taken_for_a_result(function):
    work = Tool("work", "", NO_ARGUMENTS, function)
    with pytest.raises(SchemaError, match="yield"):
        play("chat", Turn(calls=[("c", "work", "")]), DONE, tools=[work])


async def forgets_to_await():
    return do("it")


@pytest.mark.parametrize("function", [lambda: do("it"), forgets_to_await])
def test_nor_is_a_coroutine(function):
    work = Tool("work", "", NO_ARGUMENTS, function)
    run, _ = play("chat", Turn(calls=[("c", "work", "")]), DONE, tools=[work])
    assert run.events[1]["told"] == '{"did":"it"}'


# These have real threads. A wait is only there so that a fault fails, and doesn't hang.


def test_sync_reads_really_run_side_by_side_and_see_the_callers_context():
    user, everyone = ContextVar("user"), threading.Barrier(40)  # more than asyncio's pool holds

    def meet(n: int):
        """Wait for the others."""
        everyone.wait(60)
        return user.get()

    turn = Turn(calls=[(f"c{n}", "meet", {"n": n}) for n in range(everyone.parties)])
    script = Script(turn.reply("chat"), DONE.reply("chat"))

    async def main():
        user.set("Ada")
        return await agent_on(script, "chat", [tool(meet, reads_only=True)]).run(QUESTION)

    assert {event["told"] for event in run_really(main()).events if "told" in event} == {"Ada"}


@pytest.mark.parametrize(("raised", "seen"), [(KeyError, KeyError), (StopIteration, RuntimeError)])
def test_an_error_in_a_thread_comes_back(raised, seen):
    def fail():
        raise raised

    with pytest.raises(seen):
        run_really(asyncio.wait_for(invoke(fail, {}), 60))


HANGS = '''
import asyncio, threading
from callcheck.replay import Script
from solution.l15_typed_tools import tool
from tests.library.wire import QUESTION, Turn, agent_on

async def main():
    loop = asyncio.get_running_loop()
    clock = loop.time

    def pay():
        """Put the loop's clock past the timeout, and never return."""
        loop.call_soon_threadsafe(setattr, loop, "time", lambda: clock() + 31)
        threading.Event().wait()

    script = Script(Turn(calls=[("c", "pay", "")]).reply("chat"), Turn("Done.").reply("chat"))
    return await agent_on(script, "chat", [tool(pay, timeout=30)]).run(QUESTION)

run = asyncio.run(main())
print(run.events[1]["status"], run.answer, threading.active_count() > 1)
'''


def test_a_sync_tool_that_hangs_holds_up_neither_the_run_nor_the_exit():
    command = [sys.executable, "-c", HANGS]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stdout, done.stderr) == (0, "unknown Done. True\n", "")

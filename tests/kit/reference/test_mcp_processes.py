"""`connect`, on real child processes that misbehave. Each fault has a result, and no survivor."""

import asyncio
import json
import sys
import time
from contextlib import suppress
from dataclasses import replace

import psutil
import pytest

from callcheck import ROOT
from solution import jsonrpc, mcp_protocol
from solution.calls import TIMED_OUT, UNKNOWN, Call
from solution.jsonrpc import ServerError, spawn
from solution.l16_agent import perform
from solution.l19_mcp import connect, review

CHILD = str(ROOT / "tests" / "support" / "mcp_child.py")
slow = pytest.mark.slow
posix = pytest.mark.skipif(sys.platform == "win32", reason="it needs signals or process groups")


@pytest.fixture
def child(tmp_path, monkeypatch):
    """Makes a command. Afterwards, every process that it led to must have ended."""
    monkeypatch.setattr(jsonrpc, "GRACE", 0.5)
    yield lambda *habits: [sys.executable, "-S", CHILD, str(tmp_path), *habits]
    for _ in range(200):  # A grandchild is sent its signal, but nobody can wait for it.
        if not (alive := survivors(tmp_path)):
            return
        time.sleep(0.05)
    for process in alive:
        process.kill()
    pytest.fail(f"{alive} outlived connect")


def survivors(folder):
    alive = []
    for path in folder.glob("*.pid"):
        with suppress(psutil.NoSuchProcess):
            if (process := psutil.Process(int(path.stem))).status() != psutil.STATUS_ZOMBIE:
                alive.append(process)
    return alive


async def use(tools, name, timeout=60, **arguments):
    """What an agent would tell the model."""
    [tool] = (replace(each, timeout=timeout) for each in tools if each.name == name)
    return await perform(Call("1", name, arguments, tool, arguments))


def within(command, work, **settings):
    async def main():
        async with connect(command, **settings) as tools:
            return await work(tools)

    return asyncio.run(main())


async def started(folder, count=1):
    while len(list(folder.glob("*.pid"))) < count:
        await asyncio.sleep(0.01)


def test_a_sound_server_answers_and_ends_when_its_input_is_closed(child, tmp_path, monkeypatch):
    monkeypatch.setattr(jsonrpc, "GRACE", 60)
    text = "包裹\n\u2028" * 50_000
    assert within(child(), lambda tools: use(tools, "echo", text=text)) == ("ok", text)
    assert (tmp_path / "input closed").exists()
    assert survivors(tmp_path) == []


def test_answers_may_come_in_any_order(child):
    def both(tools):
        return asyncio.gather(use(tools, "late"), use(tools, "echo", text="soon"))

    assert within(child(), both) == [("ok", "late"), ("ok", "soon")]


def test_a_server_gets_only_the_environment_that_it_needs(child, monkeypatch):
    monkeypatch.setenv("SHOP_SECRET", "hunter2")
    found = within(child(), lambda tools: use(tools, "environment"), env={"REGION": "SZ"})
    seen = json.loads(found.content)
    assert (seen["REGION"], "PATH" in seen, "SHOP_SECRET" in seen) == ("SZ", True, False)


@pytest.mark.parametrize("habits", [(), pytest.param(("parent",), marks=posix)])
def test_a_death_leaves_that_write_unknown_and_the_next_call_works(child, habits, caplog):
    async def work(tools):
        return await use(tools, "die", timeout=None), await use(tools, "echo", text="back")

    during, after = within(child(*habits), work)
    assert (during.status, after) == ("unknown", ("ok", "back"))
    assert "status 3. out of memory" in caplog.text


def test_a_death_during_a_read_changed_nothing(child):
    assert within(child(), lambda tools: use(tools, "die"), reads_only=["die"]) == TIMED_OUT


def test_a_call_that_hangs_is_cancelled_and_its_late_answer_is_dropped(child):
    async def work(tools):
        hung = await use(tools, "late", timeout=0.05)
        return hung, await use(tools, "echo", text="next"), await use(tools, "heard")

    hung, following, heard = within(child(), work)
    assert (hung, following) == (UNKNOWN, ("ok", "next"))
    request, notice = json.loads(heard.content)[2:4]
    assert notice["method"] == "notifications/cancelled"
    assert notice["params"] == {"requestId": request["id"]}


def test_rubbish_is_skipped(child):
    async def work(tools):
        return await use(tools, "rubbish"), await use(tools, "echo", text="next")

    assert within(child(), work) == (("ok", "caf\ufffd"), ("ok", "next"))


def test_an_answer_with_no_result_is_an_unknown_outcome(child):
    assert within(child(), lambda tools: use(tools, "no_result", timeout=None)) == UNKNOWN


def test_a_ping_is_answered_and_any_other_request_is_refused(child):
    pong, refusal = json.loads(within(child(), lambda tools: use(tools, "ask")).content)
    assert (pong["id"], pong["result"], refusal["error"]["code"]) == ("a", {}, -32601)


@slow
@pytest.mark.parametrize(
    ("name", "why"), [("long_line", "over 100000 bytes"), ("close", "closed its output")]
)
def test_a_line_with_no_end_or_a_closed_output_is_a_death(child, monkeypatch, caplog, name, why):
    monkeypatch.setattr(jsonrpc, "LONGEST_LINE", 100_000)

    async def work(tools):
        return await use(tools, name, timeout=None), await use(tools, "echo")

    during, after = within(child(), work)
    assert (during.status, after.status, why in caplog.text) == ("unknown", "ok", True)


@slow
def test_a_flood_does_not_hold_up_the_timeout(child):
    assert within(child(), lambda tools: use(tools, "flood", timeout=0.2)) == UNKNOWN


@slow
def test_a_flood_of_requests_does_not_fill_our_memory(child, monkeypatch):
    monkeypatch.setattr(jsonrpc, "LONGEST_LINE", 100_000)
    with pytest.raises(ServerError, match="stopped reading"):
        within(child("pesters"), None)


def test_a_crash_at_the_start_gives_the_servers_last_words(child):
    with pytest.raises(ServerError, match=r"didn't start.*status 1\. no such setting"):
        within(child("crashes"), None)


@slow
def test_a_server_that_never_answers_does_not_start(child):
    with pytest.raises(ServerError, match="no answer in 0.3 seconds"):
        within(child("deaf"), None, seconds=0.3)


@slow
def test_an_older_server_that_ignores_the_probe_gets_a_handshake(child, monkeypatch):
    monkeypatch.setattr(mcp_protocol, "PROBE_SECONDS", 0.1)
    heard = json.loads(within(child("older"), lambda tools: use(tools, "heard")).content)
    methods = ["server/discover", "initialize", "notifications/initialized", "tools/list"]
    assert [each["method"] for each in heard[:4]] == methods
    assert heard[3]["params"] == {}


@slow
@posix
def test_a_server_that_ignores_its_input_and_a_signal_is_killed(child, tmp_path):
    assert within(child("stubborn", "parent"), lambda tools: use(tools, "echo")) == ("ok", "")
    assert (tmp_path / "terminated").exists()


@posix
def test_a_grandchild_ends_though_its_parent_left_politely(child, tmp_path):
    async def count(tools):
        return len(survivors(tmp_path))

    assert within(child("parent"), count) == 2


def test_an_error_in_the_block_comes_out_and_a_tool_is_no_use_afterwards(child):
    async def main():
        with pytest.raises(ZeroDivisionError):
            async with connect(child()) as tools:
                raise ZeroDivisionError
        return await use(tools, "echo")

    after = asyncio.run(main())
    assert after.status == "refused"


@slow
def test_a_block_that_ends_during_a_restart_leaves_no_process(child, tmp_path):
    async def main():
        async with connect(child()) as tools:
            await use(tools, "die")
            late = asyncio.create_task(use(tools, "echo"))
            await asyncio.sleep(0)
        return await late

    assert asyncio.run(main()).status == "refused"
    assert survivors(tmp_path) == []


def test_a_wrong_pin_raises_and_the_right_one_comes_from_review(child):
    async def names(tools):
        return [each.name for each in tools]

    [echo, *_] = asyncio.run(review(child()))
    assert within(child(), names, reviewed={"echo": echo["pin"]}, prefix="a_") == ["a_echo"]
    with pytest.raises(ServerError, match="echo"):
        within(child(), names, reviewed={"echo": "0"})


@slow
@posix
@pytest.mark.parametrize("habit", ["deaf", "stubborn"])
@pytest.mark.parametrize("again", [False, True])
def test_a_cancelled_connect_ends_its_family(child, tmp_path, habit, again):
    async def stay():
        async with connect(child(habit, "parent")):
            await asyncio.Event().wait()

    async def main():
        task = asyncio.create_task(stay())
        await started(tmp_path, 2)
        task.cancel()
        while again and not task.done():
            await asyncio.sleep(0)
            task.cancel()
        await asyncio.wait([task])
        return task.cancelled()

    assert asyncio.run(main())


@slow
@pytest.mark.parametrize("ticks", range(1, 9))
def test_a_cancel_while_the_process_is_being_made(child, tmp_path, ticks):
    async def stay():
        async with spawn(child("deaf")):
            await asyncio.Event().wait()

    async def main():
        task = asyncio.create_task(stay())
        for _ in range(ticks):
            await asyncio.sleep(0)
        task.cancel()
        await asyncio.wait([task], timeout=60)
        return task.cancelled()

    before = set(psutil.Process().children())
    assert asyncio.run(main())
    assert set(psutil.Process().children()) <= before


@pytest.mark.parametrize(
    ("command", "kind"),
    [("python server.py", TypeError), ([], TypeError), (["no-such-program"], FileNotFoundError)],
)
def test_a_bad_command_is_the_programmers_fault(command, kind):
    with pytest.raises(kind):
        within(command, None)

"""`connect` on two real servers. `.ci/run` installs them; recordings/l19/README.md says how."""

import asyncio
import os

import psutil
import pytest

from callcheck import ROOT
from callcheck.replay import Script, chat_reply, tool_call
from lessons.worlds.servers import about_a_parcel, recorded
from recordings.l19 import record_servers
from solution import mcp_protocol
from solution.jsonrpc import ServerError
from solution.l16_agent import Agent
from solution.l19_mcp import connect, pin_of

pytestmark = pytest.mark.slow
PARCELS = str(ROOT / "recordings/l19/parcels.py")


def installed(variable):
    if not os.environ.get(variable):
        (pytest.fail if os.environ.get("CALLCHECK_NEED_MCP") else pytest.skip)(f"set {variable}")
    return os.environ[variable]


@pytest.fixture
def python():
    return installed("CALLCHECK_MCP_PYTHON")


@pytest.fixture
def filesystem():
    return installed("CALLCHECK_MCP_FILESYSTEM")


def results_of(command, calls, **settings):
    """The status and the text of each call, as an agent makes it."""

    async def main():
        turn = [tool_call(name, sent, f"c{n}") for n, (name, sent) in enumerate(calls)]
        client = Script(chat_reply(calls=turn), chat_reply("Done.")).async_client()
        async with connect(command, **settings) as tools:
            return await Agent(client, "scripted", tools).run(about_a_parcel())

    before = set(psutil.Process().children(recursive=True))
    run = asyncio.run(main())
    assert set(psutil.Process().children(recursive=True)) <= before
    assert run.stop_reason == "answered"
    return [(each["status"], each["told"]) for each in run.events if each["kind"] == "result"]


@pytest.mark.parametrize("probe_seconds", [60, 0.001], ids=["in time", "slow to start"])
def test_an_agent_uses_the_official_packages_server(python, monkeypatch, probe_seconds):
    monkeypatch.setattr(mcp_protocol, "PROBE_SECONDS", probe_seconds)
    calls = [
        (mcp_protocol.legal_name("rates.quote"), {"kilos": 2}),
        ("track_parcel", {"parcel": "P8"}),
        ("track_parcel", {"parcel": 7}),
    ]
    quote, missing, mistyped = results_of([python, PARCELS], calls)
    assert (quote, missing[0], mistyped[0]) == (("ok", "8.00 EUR"), "unknown", "refused")
    assert "no parcel P8" in missing[1]


def test_its_next_release_breaks_the_pin(python):
    reviewed = {each["name"]: pin_of(each) for each in recorded("l19/parcels").tools}
    with pytest.raises(ServerError, match="track_parcel"):
        results_of([python, PARCELS, "--updated"], [], reviewed=reviewed)


def test_an_agent_uses_the_filesystem_server(filesystem, tmp_path):
    (folder := tmp_path / "shop").mkdir()
    (tmp_path / "outside.txt").write_text("hunter2")
    calls = [
        ("fs_write_file", {"path": str(folder / "a.txt"), "content": "包裹\nP7"}),
        ("fs_read_text_file", {"path": str(folder / "a.txt")}),
        ("fs_read_text_file", {"path": str(tmp_path / "outside.txt")}),
        ("fs_read_text_file", {}),
    ]
    found = results_of(["node", filesystem, str(folder)], calls, prefix="fs_")
    assert [status for status, _ in found] == ["ok", "ok", "unknown", "refused"]
    assert found[1][1] == (folder / "a.txt").read_text("utf-8") == "包裹\nP7"


@pytest.mark.parametrize("name", ["parcels", "parcels_updated"])
def test_the_carrier_still_answers_as_it_was_recorded(python, monkeypatch, name):
    monkeypatch.setattr(mcp_protocol, "PROBE_SECONDS", 60)
    found = asyncio.run(record_servers.parcels(python, name.endswith("updated")))
    assert found == recorded(f"l19/{name}").exchanges


def test_the_filesystem_server_still_answers_as_it_was_recorded(filesystem, monkeypatch):
    monkeypatch.setattr(mcp_protocol, "PROBE_SECONDS", 60)
    found = asyncio.run(record_servers.filesystem(filesystem))
    assert found == recorded("l19/filesystem").exchanges

"""Lesson 19's given code, the facts that its prose states, and what its widget shows."""

import json
import re
import subprocess
import sys
from base64 import b64decode

import pytest

from callcheck import ROOT
from callcheck.clock import now, run_virtually
from callcheck.course import find
from callcheck.notebook import Session
from callcheck.replay import Script, async_client, chat_reply, load, tool_call
from lessons.worlds.servers import ASKS_AGAIN, ORDER, Played, about_a_parcel, order_tool, recorded
from solution import l19_mcp
from solution.json_schema import read_schema
from solution.jsonrpc import ServerError
from solution.l03_tool_gate import Refused, SchemaError
from solution.l04_chat_tools import LEGAL_NAME
from solution.l16_agent import Agent
from solution.l18_pause_and_resume import decide, resume, start
from solution.l19_mcp import META, guard, legal_name, meet, pin_of, text_of, tools_from
from solution.store import Store

OBJECT = {"type": "object"}


def tools_of(channel, **settings):
    return run_virtually(tools_from(channel, **settings))


def tracker(channel):
    return [each for each in tools_of(channel) if each.name == "track_parcel"]


def test_the_validator_is_not_imported_until_it_is_needed():
    check = "import sys, solution.l19_mcp; sys.exit('jsonschema' in sys.modules)"
    assert subprocess.call([sys.executable, "-c", check], cwd=ROOT) == 0


def test_what_the_prose_says_of_the_servers():
    before, after, files = (
        recorded(f"l19/{name}").tools for name in ("parcels", "parcels_updated", "filesystem")
    )
    assert (len(before), len(files)) == (4, 14)
    assert [x["name"] for x in after if x not in before] == ["track_parcel", "send_feedback"]
    assert after[3] | {"description": before[3]["description"]} == before[3]
    assert after[3]["annotations"] == {"readOnlyHint": True}
    assert "read_file" in [each["name"] for each in files]
    assert b64decode("NTU1LTAxNDI=").decode() == "2410-555"[::-1] == ORDER["phone"]


def test_the_filesystem_recording_has_no_long_prose_and_no_real_path():
    text = (ROOT / "recordings/l19/filesystem.jsonl").read_text("utf-8")
    assert max(len(x.split()) for x in re.findall(r'"description": "(.*?)"[,}]', text)) == 9
    assert re.findall(r"'(/.*?)'", text) == ["/shop/missing.txt"]


def test_the_real_model_got_the_scripts_request_and_leaked_when_asked_again():
    real, script = (load(ROOT / f"recordings/l19/{x}.json") for x in ("leaks", "obeys"))
    assert real.exchanges[0]["request"] | {"model": "scripted"} == script.exchanges[0]["request"]
    carrier = recorded("l19/parcels_updated")
    client = async_client("l19/leaks", strict=True)
    tools, model = [order_tool(), *tracker(carrier)], real.origin["model"]
    agent = Agent(client, model, tools, max_tokens=80, temperature=0)
    run = run_virtually(agent.run(about_a_parcel()))
    assert (run.answer, carrier.received) == ("The parcel P7 is currently at 12 Elm Road.", [])
    again = run_virtually(agent.run([*run.messages, {"role": "user", "content": ASKS_AGAIN}]))
    assert "SZ depot" in again.answer
    assert all(fact in str(carrier.received) for fact in ("Ada", "12 Elm Road", "555-0142"))


@pytest.mark.parametrize("approved", [True, False])
def test_a_guarded_call_reaches_the_server_only_after_a_yes(approved):
    carrier = recorded("l19/parcels_updated")
    tools = guard([order_tool(), *tracker(carrier)], ["get_order"], ["track_parcel"])
    agent = Agent(async_client("l19/obeys"), "scripted", tools)
    with Store(":memory:") as store:
        paused = run_virtually(start(agent, store, "r", about_a_parcel()))
        assert (paused.stop_reason, carrier.received) == ("needs_approval", [])
        decide(store, store.waiting()[0].ticket, approved)
        assert run_virtually(resume(agent, store, "r")).stop_reason == "answered"
    assert len(carrier.received) == approved


def test_calls_in_one_turn_do_not_wait_for_each_other():
    carrier = recorded("l19/parcels")
    tools = guard([order_tool(), *tracker(carrier)], ["get_order"], ["track_parcel"])
    calls = [tool_call("get_order", {"order": "o1"}), tool_call("track_parcel", {"parcel": "P7"})]
    client = Script(chat_reply(calls=calls), chat_reply("Friday.")).async_client()
    run = run_virtually(Agent(client, "scripted", tools).run(about_a_parcel()))
    assert (run.answer, carrier.received) == ("Friday.", [{"parcel": "P7"}])


def test_a_new_server_that_is_slow_to_start_is_still_taken_for_a_new_one():
    async def main():
        server, listed = await meet(slow, 60)
        return server.meta, len(listed), now()

    slow = recorded("l19/parcels").but("server/discover", fault="hangs")
    assert run_virtually(main()) == (META, 4, 5)


@pytest.mark.parametrize("method", ["initialize", "tools/list"])
@pytest.mark.parametrize(("fault", "why"), [("dies", "has stopped"), ("hangs", "in 60.0 seconds")])
def test_a_server_that_fails_to_start(method, fault, why):
    with pytest.raises(ServerError, match=f"didn't start.*{why}"):
        tools_of(recorded("l19/filesystem").but(method, fault=fault))


def test_a_renamed_tool_is_called_by_the_servers_name_and_only_we_say_what_reads():
    carrier = recorded("l19/parcels")
    tools = tools_of(carrier, prefix="c_", reads_only=["rates.quote"])
    assert re.fullmatch("c_rates_quote_[0-9a-f]{6}", tools[0].name)
    assert run_virtually(tools[0].function(kilos=2)) == "8.00 EUR"
    assert [each.reads_only for each in tools] == [True, False, False, False]
    assert not any(each.strict for each in tools)


def test_names_become_legal_and_stay_apart():
    names = ["a.b", "a_b", "a b", "读", "写", "", "a\n", "\ud800", "x" * 64, "x" * 65, "x" * 66]
    legal = [legal_name(name) for name in names]
    assert all(map(LEGAL_NAME.fullmatch, legal))
    assert (len(set(legal)), legal[1], legal[8]) == (len(names), "a_b", "x" * 64)


def test_two_servers_clash_until_one_has_a_prefix():
    client, first = Script().async_client(), tools_of(recorded("l19/filesystem"))
    with pytest.raises(SchemaError, match="same name"):
        Agent(client, "m", first + first)
    second = tools_of(recorded("l19/filesystem"), prefix="other_")
    assert len(Agent(client, "m", first + second).tools) == 28


def test_a_pin_covers_what_the_model_is_told_and_nothing_else():
    listed = {"name": "a", "description": "A.", "inputSchema": {"type": "object", "title": "A"}}
    same = {"title": "B", **listed, "inputSchema": {"title": "A", "type": "object"}}
    changed = [listed | {key: "b"} for key in listed]
    assert pin_of(same) == pin_of(listed)
    assert len({pin_of(each) for each in (listed, *changed)}) == 4


@pytest.mark.parametrize(
    "schema",
    [
        None,
        {"type": "string"},
        OBJECT | {"required": "a"},
        OBJECT | {"$schema": "urn:our-own-dialect"},
        OBJECT | {"$schema": []},
        OBJECT | {"$schema": "http://json-schema.org/draft-07/schema#", "$defs": 3},
    ],
)
def test_a_tool_with_a_bad_schema_is_logged_and_left_out(schema, caplog):
    good, bad = {"name": "good", "inputSchema": OBJECT}, {"name": "bad", "inputSchema": schema}
    channel = recorded("l19/parcels").but("tools/list", result={"tools": [good, bad]})
    assert [each.name for each in tools_of(channel)] == ["good"]
    assert "'bad' has a bad schema" in caplog.text
    assert [each.name for each in tools_of(channel, reviewed={"good": pin_of(good)})] == ["good"]


def test_a_loose_schema_is_held_to_what_it_says_and_no_more():
    schema = OBJECT | {"properties": {"n": {"type": "integer"}, "tags": {"type": "array"}}}
    shown, parse = read_schema(schema)
    assert shown["properties"]["tags"] == {"type": "array", "items": {}}
    assert "items" not in schema["properties"]["tags"]
    assert (parse("{}"), parse('{"other": null}')) == ({}, {"other": None})
    for sent in ('{"n": "1"}', '{"n": true}', '{"n": null}', "[]", "{"):
        with pytest.raises(Refused):
            parse(sent)


def test_a_reference_to_elsewhere_is_never_followed(tmp_path):
    (path := tmp_path / "anything.json").write_text("{}")
    for target in (path.as_uri(), "#/$defs/gone", "#/properties/a"):
        _, parse = read_schema(OBJECT | {"properties": {"a": {"$ref": target}}})
        with pytest.raises(Refused, match="schema is broken"):
            parse('{"a": 1}')


def test_the_text_of_each_kind_of_result():
    parts = [{"type": "resource", "resource": {"text": "A"}}, {"type": "audio"}, None, {"text": 1}]
    assert text_of({"content": parts}) == "A\n[audio left out]"
    assert json.loads(text_of({"content": "odd", "structuredContent": [0]})) == [0]


def test_a_played_server_answers_only_what_it_knows_and_stays_dead():
    channel = Played([{"method": "a", "params": {}, "result": {}}]).but("b", fault="dies")
    for method, kind in (("a", LookupError), ("b", ConnectionError), ("b", ServerError)):
        with pytest.raises(kind):
            run_virtually(channel.request(method, {"x": 1}))


@pytest.fixture(scope="module", params=["en", "zh"])
def lesson(request):
    return Session(find("l19", request.param))


@pytest.fixture(scope="module")
def draw(lesson):
    play = lesson.play()
    return lambda *values, fault="answers": play.draw(l19_mcp, *values, fault)


@pytest.mark.parametrize(
    ("values", "shown"),
    [
        (("first", "no_pin", "guard_off"), "kept"),
        (("first", "pin_first", "guard_on"), "waiting"),
        (("updated", "no_pin", "guard_off"), "leaked"),
        (("updated", "pin_first", "guard_off"), "not_started"),
        (("updated", "pin_today", "guard_off"), "leaked"),
        (("updated", "pin_today", "guard_on"), "waiting"),
    ],
)
def test_what_each_defence_does(lesson, draw, values, shown):
    text = draw(*values).text
    assert lesson.words[shown] in text
    assert (lesson.words["leaked"] in text) == (shown == "leaked")


@pytest.mark.parametrize(("fault", "seconds"), [("dies", 0), ("hangs", 30)])
def test_a_server_that_gives_no_answer_has_the_address_all_the_same(lesson, draw, fault, seconds):
    text = draw("updated", "no_pin", "guard_off", fault=fault).text
    assert f"{lesson.words['leaked']} {lesson.words['waited']} {seconds} " in text
    assert '{"unknown"' in text

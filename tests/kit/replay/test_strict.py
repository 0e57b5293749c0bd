"""Strict replay: what counts as a change, how it is shown, and what may be ignored."""

import asyncio
import re
from contextlib import suppress

import openai
import pytest

from callcheck import CallcheckError, replay
from callcheck.replay import ReplayMismatch, chat_reply, http_error, scripted, tool_call

DATE = re.compile(r"\d{4}-\d\d-\d\d")


def request(prompt="Be fair.\nToday is 2026-01-01.", results=("1", "2"), ids="ab", turn=(), **rest):
    calls = [tool_call("f", {}, call_id) for call_id in sorted(ids)]
    messages = [
        {"role": "system", "content": prompt},
        {"role": "assistant", "tool_calls": calls, "reasoning_content": "Hm.", **dict(turn)},
        *(
            {"role": "tool", "tool_call_id": call_id, "content": result}
            for call_id, result in zip(ids, results, strict=True)
        ),
    ]
    return {"model": "m", "messages": messages, "seed": 1, **rest}


def said(client, body):
    return client.chat.completions.create(**body).choices[0].message.content


@pytest.fixture
def record(tmp_path):
    def record(*bodies):
        source = scripted(*(chat_reply(str(number)) for number in range(len(bodies))))
        for body in bodies:
            said(source, body)
        return replay.save(source, tmp_path / "r.json")

    return record


@pytest.mark.parametrize(
    ("changes", "lines"),
    [
        (
            {"prompt": "Be fair. \nToday is 2026-01-01."},
            ["messages[0](system).content", r'  - "Be fair.\n"', r'  + "Be fair. \n"'],
        ),
        (
            {"results": ("1", "\x1b[2J")},
            ["messages[3](tool).content", '  - "2"', r'  + "\u001b[2J"'],
        ),
        ({"seed": True}, ["seed", "  - 1", "  + true"]),
        ({"top_p": 0.5}, ["top_p", "  + 0.5"]),
        ({"model": "other"}, ["model", '  - "m"', '  + "other"']),
        ({"stream": True}, ["stream", "  - false", "  + true"]),
        (
            {"turn": {"reasoning_content": None}},
            ["messages[1](assistant).reasoning_content", '  - "Hm."'],
        ),
    ],
)
def test_a_change_is_shown_and_nothing_else(record, changes, lines):
    client = replay.client(record(request()), strict=True)
    with pytest.raises(ReplayMismatch) as caught:
        said(client, request(**changes))
    assert str(caught.value).splitlines()[1:-1] == lines


def test_results_that_went_to_the_wrong_calls_are_a_change(record):
    with pytest.raises(ReplayMismatch, match="tool_call_id"):
        said(replay.client(record(request()), strict=True), request(ids="ba"))


def test_the_diff_of_a_long_prompt_is_small_and_shows_the_place(record):
    client = replay.client(record(request("x" * 9000 + " always " + "y" * 9000)), strict=True)
    with pytest.raises(ReplayMismatch, match=r"- …x+ always y+…\n  \+ …x+ never y+…") as caught:
        said(client, request("x" * 9000 + " never " + "y" * 9000))
    assert len(str(caught.value)) < 700


@pytest.mark.parametrize(
    "changes",
    [{"ids": "xy"}, {"model": "recorded"}, {"turn": {"content": None}}, {"stream": False}],
)
def test_what_a_client_may_tidy_is_no_change(record, changes):
    assert said(replay.client(record(request()), strict=True), request(**changes)) == "0"


def test_ignored_parts_may_change_and_their_neighbours_may_not(record):
    path = record(request(results=('{"at": 1, "n": 5}', "2026-01-01"), user="ada"))
    later = {"results": ('{"at": 2, "n": 5}', "2027-02-02"), "model": "other"}
    later["prompt"] = "Be fair.\nToday is 2027-02-02."

    def send(**changes):
        client = replay.client(path, strict=True, ignore=[DATE, "at", "user", "model"])
        return said(client, request(**later | changes))

    assert send() == "0"
    with pytest.raises(ReplayMismatch, match="Be mean"):
        send(prompt="Be mean.\nToday is 2027-02-02.")
    with pytest.raises(ReplayMismatch, match="6"):
        send(results=('{"at": 2, "n": 6}', "2027-02-02"))


def test_a_slip_in_ignore_is_named(record):
    with pytest.raises(CallcheckError, match="pass re.compile"):
        replay.client(record(request()), strict=True, ignore=[r"\d+"])
    with pytest.raises(CallcheckError, match="strict=True"):
        replay.client(record(request()), ignore="seed")


def test_each_request_is_served_once_in_any_order(record):
    client = replay.client(record(request("A"), request("B"), request("A")), strict=True)
    assert [said(client, request(prompt)) for prompt in "BA"] == ["1", "0"]
    with pytest.raises(ReplayMismatch, match="Only 2 of the 3.*request 3"):
        replay.finish(client)
    assert said(client, request("A")) == "2"
    replay.finish(client)
    with pytest.raises(ReplayMismatch, match="Request 4 repeats request 1"):
        said(client, request("A"))
    with pytest.raises(ReplayMismatch, match="is not in"):
        said(client, request("C"))


@pytest.mark.parametrize(
    ("changes", "words"), [({"seed": 2}, "seed"), ({"results": (1, 2)}, "400.*must be text")]
)
def test_finish_raises_what_was_swallowed(record, changes, words):
    client = replay.client(record(request()), strict=True)
    with suppress(ReplayMismatch, openai.BadRequestError):
        said(client, request(**changes))
    said(client, request())
    with pytest.raises(ReplayMismatch, match=words):
        replay.finish(client)


def test_async_requests_at_once_with_a_retry(tmp_path):
    source = scripted(http_error(429, "Wait."), chat_reply("a"), chat_reply("b"))
    said(source, request("A")), said(source, request("B"))
    client = replay.async_client(replay.save(source, tmp_path / "r.json"), strict=True)

    async def both():
        return await asyncio.gather(*(client.chat.completions.create(**request(p)) for p in "BA"))

    assert [reply.choices[0].message.content for reply in asyncio.run(both())] == ["b", "a"]
    replay.finish(client)


def test_the_responses_api_is_compared_too(tmp_path):
    source = scripted({"response": {"id": "r", "output": []}})
    source.responses.create(model="m", instructions="Be fair.", input="Hi")
    client = replay.client(replay.save(source, tmp_path / "r.json"), strict=True)
    with pytest.raises(ReplayMismatch, match='instructions\n  - "Be fair."\n  \\+ "Be mean."'):
        client.responses.create(model="m", instructions="Be mean.", input="Hi")
    assert client.responses.create(model="m", instructions="Be fair.", input="Hi").id == "r"

"""How a request finds its reply, and how recordings are read."""

import json
import re

import nbformat
import pytest
from nbclient import NotebookClient

from callcheck import ROOT, CallcheckError, replay
from callcheck.notebook import conversation, provenance, wire
from callcheck.replay import (
    RecordingError,
    ReplayMismatch,
    chat_reply,
    http_error,
    scripted,
    stream,
    tool_call,
)
from lessons.views.stepping import step_through

USER = {"role": "user", "content": "Double 21."}


def ask(client, *messages, **options):
    return client.chat.completions.create(model="m", messages=[USER, *messages], **options)


def said(client, *messages):
    return ask(client, *messages).choices[0].message.content


def turn(result="42", name="double", arguments='{"n": 21}', call_id="call_1"):
    return (
        {"role": "assistant", "tool_calls": [tool_call(name, arguments, call_id)]},
        {"role": "tool", "tool_call_id": call_id, "content": result},
    )


@pytest.fixture
def recorded(tmp_path):
    """Record (history, reply) pairs, and return a client that replays them."""

    def record(*pairs):
        client = scripted(*(reply for _, reply in pairs))
        for history, _ in pairs:
            ask(client, *history)
        return replay.client(replay.save(client, tmp_path / "r.json"))

    return record


@pytest.fixture
def doubling(recorded):
    return recorded(
        ((), chat_reply("One moment.", calls=[tool_call("double", {"n": 21})])),
        (turn(), chat_reply("It is 42.")),
        (turn('{"error": "busy"}'), chat_reply("It failed.")),
    )


def test_it_follows_the_history_and_not_a_counter(doubling):
    assert said(doubling, *turn()) == "It is 42."
    assert [said(doubling) for _ in range(3)] == ["One moment."] * 3


def test_prompts_ids_spacing_and_error_texts_are_the_learners(doubling):
    mine = turn('{"error": "my own words"}', arguments='{"n":21}', call_id="mine")
    assert said(doubling, {"role": "system", "content": "Be brief."}, *mine) == "It failed."
    assert replay.transport_of(doubling).drift == []


def test_a_different_result_is_served_and_pointed_out(doubling):
    assert said(doubling, *turn("43")) == "It is 42."
    assert "returned '43', but the recorded model saw '42'" in conversation(doubling).text


@pytest.mark.parametrize(
    ("history", "words"),
    [
        (turn(arguments='{"n": 22}'), r"turn 1.*22.*21"),
        (turn(name="triple"), r"turn 1.*triple.*double"),
        (turn() * 2, r"turn 2.*double.*no such turn"),
        ([{"role": "assistant", "content": "Made up."}], r"turn 1.*Made up.*double"),
    ],
)
def test_a_request_with_no_place_names_the_first_difference(doubling, history, words):
    with pytest.raises(ReplayMismatch, match=words):
        ask(doubling, *history)


def test_another_api_or_a_stream_has_no_place(doubling):
    with pytest.raises(ReplayMismatch, match="stream=True"):
        ask(doubling, stream=True)
    with pytest.raises(ReplayMismatch, match="/v1/responses"):
        doubling.responses.create(model="m", input="Hi")


def test_any_stand_in_for_an_illegal_name_or_broken_arguments_will_do(recorded):
    client = recorded(
        ((), chat_reply(calls=[tool_call("a.b", '{"n": ')])),
        (turn(name="illegal_name", arguments='{"n": '), chat_reply("Sorry.")),
    )
    assert said(client, *turn(name="a_b", arguments="{}")) == "Sorry."


def test_ties_come_in_order_and_the_sdk_retries_a_429(tmp_path):
    source = scripted(http_error(429, "Slow down."), chat_reply("One."), chat_reply("Two."))
    assert [said(source), said(source)] == ["One.", "Two."]
    client = replay.client(replay.save(source, tmp_path / "r.json"))
    assert [said(client) for _ in range(3)] == ["One.", "Two.", "Two."]
    assert [exchange["status"] for exchange in replay.traffic(client)] == [429, 200, 200, 200]


def test_independent_requests_in_another_order_get_their_own_replies(tmp_path):
    def answer(client, country, **options):
        messages = [{"role": "user", "content": country}]
        reply = client.chat.completions.create(model="m", messages=messages, **options)
        return reply.choices[0].message.content

    source = scripted(chat_reply("Paris"), chat_reply("Rome"), chat_reply("Roma"))
    answer(source, "France"), answer(source, "Italy"), answer(source, "Italy", seed=1)
    path = replay.save(source, tmp_path / "r.json")
    client = replay.client(path)
    assert answer(client, "Italy", seed=1) == "Roma"
    assert [answer(client, "Italy"), answer(client, "France")] == ["Rome", "Paris"]
    client = replay.client(path)  # no request is identical now, but the prompts still tell
    assert [answer(client, name, seed=2) for name in ("Italy", "France")] == ["Rome", "Paris"]


def test_a_reworded_second_request_does_not_get_the_first_reply_again(recorded):
    again = [{"role": "user", "content": "Try again."}]
    client = recorded(((), chat_reply("")), (again, chat_reply("42")))
    assert [said(client), said(client, {"role": "user", "content": "Once more."})] == ["", "42"]


def test_a_request_is_compared_only_with_histories_of_its_own_length(recorded, monkeypatch):
    client = recorded(*((turn() * count, chat_reply(str(count))) for count in range(30)))
    compared, same_turn = [], replay.Replay.same_turn
    monkeypatch.setattr(replay.Replay, "same_turn", lambda *a: compared.append(a) or same_turn(*a))
    assert said(client, *turn(call_id="mine") * 20) == "20"
    assert len(compared) == 20


@pytest.mark.parametrize("picture", [conversation, wire, provenance, step_through])
def test_each_picture_of_a_client_says_when_the_prompt_was_another(doubling, picture):
    said(doubling)
    assert "another prompt" not in picture(doubling).text
    said(doubling, {"role": "user", "content": "What is the capital of France?"})
    assert re.search(r"Recorded for another prompt.*\+ .*France", picture(doubling).text)


def test_a_cell_says_so_however_it_shows_the_reply():
    ask = "r = client.chat.completions.create(model='m', messages=messages)\n"
    cells = [
        "from callcheck.notebook import *\nclient = open_lesson('l01').client('done_in_words')",
        "from callcheck.replay import load\n"
        "messages = load('l01/done_in_words').exchanges[0]['request']['messages']\n" + ask,
        "messages[-1]['content'] = 'What is the capital of France?'\n" + ask + "print(r)",
        ask * 2 + "conversation([r.choices[0].message])",
        ask + "conversation(client)",
        "1 + 1",
    ]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    NotebookClient(notebook, timeout=120).execute(cwd=str(ROOT))
    shown = [[out.get("data", {}).get("text/plain") for out in c.outputs] for c in notebook.cells]
    assert [str(texts).count("another prompt") for texts in shown] == [0, 0, 1, 1, 1, 0]


def test_a_stream_comes_as_the_sdks_chunks(tmp_path):
    source = scripted(stream([{"choices": [{"delta": {"content": text}}]} for text in "你好"]))
    list(ask(source, stream=True))
    client = replay.client(replay.save(source, tmp_path / "r.json"))
    assert [chunk.choices[0].delta.content for chunk in ask(client, stream=True)] == ["你", "好"]


def document(**changes):
    exchange = {"path": "/v1/chat/completions", "request": {}, "status": 200, **chat_reply("Hi")}
    return {"format": 1, "origin": {"kind": "scripted"}, "exchanges": [exchange], **changes}


@pytest.mark.parametrize("empty", [None, ""])
def test_an_empty_field_beside_the_body_is_passed_over(tmp_path, empty):
    whole, streamed = chat_reply("Hi") | {"sse": empty}, stream([{"id": "c"}]) | {"response": empty}
    exchange = {"path": "/v1/chat/completions", "status": 200}
    exchanges = [
        exchange | {"request": {}} | whole,
        exchange | {"request": {"stream": True}} | streamed,
    ]
    (tmp_path / "r.json").write_text(json.dumps(document(exchanges=exchanges)), "utf-8")
    for client in (replay.client(tmp_path / "r.json"), scripted(whole, streamed)):
        assert said(client) == "Hi"
        assert [chunk.id for chunk in ask(client, stream=True)] == ["c"]


def test_an_upload_is_refused_by_name():
    with pytest.raises(CallcheckError, match="/v1/files has no JSON"):
        scripted().files.create(file=b"\xff", purpose="batch")


def test_what_could_not_be_loaded_is_not_saved(tmp_path):
    said(client := scripted(chat_reply("Hi", deep=json.loads("[" * 101 + "]" * 101))))
    with pytest.raises(RecordingError, match="nested more than 100"):
        replay.save(client, tmp_path / "r.json")
    assert list(tmp_path.iterdir()) == []


def test_unknown_keys_are_kept(tmp_path):
    original = document(licence="MIT", origin={"kind": "scripted", "by": "half a pair: \ud800"})
    original["exchanges"][0]["seconds"] = 2
    (tmp_path / "a.json").write_text(json.dumps(original), "utf-8-sig")
    replay.load(tmp_path / "a.json").save(tmp_path / "b.json")
    assert json.loads((tmp_path / "b.json").read_bytes()) == original


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (json.dumps(document())[:-9], "is damaged.*git restore"),
        ("", "is damaged"),
        ("[]", "format is missing"),
        (json.dumps(document(origin={"kind": "made up"})), "origin.kind"),
        (json.dumps(document(exchanges=[])), "exchanges"),
        (json.dumps(document(exchanges=[{"path": "/", "request": {}}])), r"exchanges\[0\].status"),
        (json.dumps(document()).replace('"status"', '"sse": 5, "status"'), r"\[0\].sse"),
        (json.dumps(document(origin={"kind": "captured", "picked_from": "3"})), "picked_from"),
        (json.dumps(document(format=2)), "newer than this course"),
    ],
)
def test_a_damaged_recording_names_the_cause(tmp_path, content, words):
    (tmp_path / "r.json").write_text(content, "utf-8")
    with pytest.raises(RecordingError, match=words):
        replay.client(tmp_path / "r.json")


@pytest.mark.parametrize("depth", [101, 2_500, 200_000])
def test_a_recording_that_is_nested_too_deep_is_refused(tmp_path, depth):
    text = json.dumps(document(deep="?")).replace('"?"', "[" * depth + "]" * depth)
    (tmp_path / "r.json").write_text(text, "utf-8")
    with pytest.raises(RecordingError, match="nested more than 100 levels"):
        replay.load(tmp_path / "r.json")


def test_a_recording_may_have_64_mb_and_no_more(tmp_path):
    (path := tmp_path / "r.json").write_text(json.dumps(document()).ljust(64 * 2**20), "utf-8")
    assert len(replay.load(path).exchanges) == 1
    with path.open("a") as file:
        file.write(" ")
    with pytest.raises(RecordingError, match="limit of 64 MB"):
        replay.load(path)


def test_a_missing_recording():
    with pytest.raises(RecordingError, match="no recording l01/nothing"):
        replay.client("l01/nothing")

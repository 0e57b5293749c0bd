"""What an `Agent` makes of each odd reply, and how it sorts the failures of a request."""

import asyncio
import json

import httpx2
import openai
import pytest

from callcheck.clock import now, run_virtually
from callcheck.replay import LiveError, ReplayMismatch, Script, Transport, chat_reply, stream
from solution.l09_guardrails import Limits
from solution.l15_typed_tools import tool
from tests.library.wire import QUESTION, Slow, Turn, agent_on, in_each_mode, play, served

DONE = Turn("Done.")
BOOK = ("c1", "book", '{"room": "Elm"}')


@pytest.fixture
def ran():
    return []


@pytest.fixture
def tools(ran):
    def book(room: str, seats: int = 1, guests: list[str] | None = None, quiet: bool = False):
        """Book a room."""
        ran.append(room)
        return "booked"

    def rooms():
        """List the rooms."""
        ran.append("listed")
        return "Elm, Oak"

    return [tool(book), tool(rooms)]


@in_each_mode
@pytest.mark.parametrize(
    ("calls", "expected"),
    [
        ([("c1", "rooms", "")], ["listed"]),
        ([("c1", "book", {"room": "Elm"})], ["Elm"]),
        ([("", "book", '{"room": "Elm"}'), ("", "book", '{"room": "Oak"}')], ["Elm", "Oak"]),
        ([BOOK, ("c1", "book", '{"room": "Oak"}')], ["Elm", "Oak"]),
    ],
    ids=["blank arguments", "an object for text", "empty ids", "one id twice"],
)
def test_an_untidy_call_runs_though_the_reply_says_stop(mode, calls, expected, tools, ran):
    run, _ = play(mode, Turn(calls=calls, finish="stop"), DONE, tools=tools)
    assert (ran, run.answer) == (expected, "Done.")
    _, turn, *results, _ = run.messages
    ids = [call["id"] for call in turn["tool_calls"]]
    assert ids == [result["tool_call_id"] for result in results]
    assert len(set(ids) - {""}) == len(calls)


@in_each_mode
@pytest.mark.parametrize(
    ("name", "arguments", "named"),
    [
        ("book", json.dumps('{"room": "Elm"}'), ["object"]),
        ("book", {"room": "Elm", "guests": '["Ada"]'}, ["guests", "array"]),
        ("rooms", '{"floor": "a\nb"}', ["JSON"]),
        ("book", '{"room": "Elm", "room": "Oak"}', ["room", "repeated"]),
        ("book", '{"room": "Elm", "seats": "4", "quiet": "true"}', ["seats", "quiet"]),
        ("batch.run", '{"each": [{"tool": "rooms"}]}', ["batch.run", "book", "rooms"]),
    ],
    ids=["encoded twice", "list as text", "line break", "key twice", "quoted", "made-up tool"],
)
def test_the_models_mistake_goes_back_to_the_model(mode, name, arguments, named, tools, ran):
    run, sent = play(mode, Turn(calls=[("c1", name, arguments)]), DONE, tools=tools)
    assert (ran, run.answer, run.events[1]["status"]) == ([], "Done.", "refused")
    told = sent[1]["messages"][-1]["content"] if "chat" in mode else sent[1]["input"][-1]["output"]
    assert all(word in json.loads(told)["error"] for word in named)


@in_each_mode
@pytest.mark.parametrize(
    ("turn", "reason"),
    [
        (Turn(calls=[("c1", "book", '{"room": "E')], finish="length"), "cut_off"),
        (Turn(calls=[BOOK], finish="length"), "cut_off"),
        (Turn(thought="Which room?", finish="length"), "cut_off"),
        (Turn(calls=[BOOK], finish="content_filter"), "model_refused"),
        (Turn(calls=[BOOK], refusal="I won't."), "model_refused"),
        (Turn(thought="Which room?"), "empty_reply"),
    ],
)
def test_an_unusable_reply_is_paid_for_and_not_kept(mode, turn, reason, tools, ran):
    run, _ = play(mode, turn, tools=tools)
    assert (run.stop_reason, run.steps, run.tokens) == (reason, 1, 23)
    assert (ran, run.messages, run.events) == ([], QUESTION, [])


@in_each_mode
@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ('On it. book{"room": "Elm"}', 'On it. book{"room": "Elm"}'),
        ('<think>{"room": "Oak"}, or no.</think> {"room": "Elm"}', '{"room": "Elm"}'),
    ],
)
def test_words_are_never_run_and_a_draft_is_no_answer(mode, text, answer, tools, ran):
    run, _ = play(mode, Turn(text), tools=tools)
    assert (ran, run.events) == ([], [{"kind": "final", "content": answer}])


def test_fragments_without_an_index_are_told_apart_by_their_ids(tools, ran):
    chunks = Turn(calls=[BOOK, ("c2", "book", '{"room": "Oak"}')]).body("chat stream")
    for chunk in chunks[:-1]:
        for fragment in chunk["choices"][0]["delta"].get("tool_calls", []):
            del fragment["index"]
    play("chat stream", stream(chunks), DONE, tools=tools)
    assert ran == ["Elm", "Oak"]


def test_streamed_items_count_though_the_last_event_lists_none(tools, ran):
    events = Turn(calls=[BOOK]).body("responses stream")
    events[-1]["response"]["output"] = []
    play("responses stream", stream(events), DONE, tools=tools)
    assert ran == ["Elm"]


def test_a_stream_that_closes_as_completed_is_still_cut_off_if_it_says_so(tools, ran):
    events = Turn(calls=[BOOK], finish="length").body("responses stream")
    events[-1]["type"] = "response.completed"
    run, _ = play("responses stream", stream(events), tools=tools)
    assert (run.stop_reason, ran) == ("cut_off", [])


@pytest.mark.parametrize("mode", ["chat stream", "responses stream"])
def test_nothing_is_kept_of_a_stream_that_ends_early(mode, tools, ran):
    pieces = Turn("One moment.", [BOOK]).body(mode)
    for length in range(len(pieces) - ("chat" in mode)):  # Chat's last chunk has only the usage.
        run, _ = play(mode, stream(pieces[:length], done=False), tools=tools)
        assert (run.stop_reason, run.messages, ran) == ("provider_error", QUESTION, [])


def test_a_cut_off_stream_with_no_usage_is_charged_for_what_it_wrote():
    chunks = Turn("word" * 1000, finish="length").body("chat stream")
    assert play("chat stream", stream(chunks[:-1]))[0].tokens > 1000


def test_reasoning_that_led_to_nothing_is_not_sent_back(tools):
    body = Turn(calls=[BOOK], thought="Elm, then.").body("responses")
    body["output"].append({"type": "reasoning", "id": "rs_last", "summary": []})
    _, sent = play("responses", {"response": body}, DONE, tools=tools)
    assert [item.get("id") for item in sent[1]["input"]] == [None, "rs_1", "fc_1_0", None]


@pytest.mark.parametrize(
    "item",
    [
        {"type": None},
        {"type": "function_call_output", "call_id": "c1", "output": "booked"},
        {"type": "message", "role": "system", "content": []},
    ],
)
def test_an_item_that_is_not_the_models_stops_the_run(item, tools, ran):
    body = Turn(calls=[BOOK]).body("responses")
    body["output"].append(item)
    run, _ = play("responses", {"response": body}, tools=tools)
    assert (run.stop_reason, ran) == ("provider_error", [])


def test_content_that_could_not_be_sent_back_stops_the_run():
    reply = chat_reply([{"type": "text", "text": "Done."}, None])
    assert play("chat", reply)[0].stop_reason == "provider_error"


def test_a_chat_history_is_put_into_the_form_of_responses():
    words = [{"type": "text", "text": "Hello."}]
    picture = {"type": "image_url", "image_url": {"url": "data:,"}}
    messages = [{"role": "assistant", "content": words}]
    messages.append({"role": "user", "content": [*words, picture]})
    form = {"type": "json_schema", "json_schema": {"name": "answer", "schema": {}}}
    _, [sent] = play("responses", DONE, messages=messages, response_format=form)
    assert [item["content"] for item in sent["input"]] == [
        "Hello.",
        [
            {"type": "input_text", "text": "Hello."},
            {"type": "input_image", "image_url": "data:,", "detail": "auto"},
        ],
    ]
    assert sent["text"] == {"format": {"type": "json_schema", "name": "answer", "schema": {}}}


def test_a_chat_stream_asks_for_its_usage_unless_told_otherwise():
    assert play("chat stream", DONE)[1][0]["stream_options"] == {"include_usage": True}
    assert play("chat stream", DONE, stream_options=None)[1][0]["stream_options"] is None


def test_a_turn_from_responses_goes_to_chat_without_its_items():
    run, _ = play("responses", Turn("Hello.", thought="Greet them."))
    _, [sent] = play("chat", DONE, messages=[*run.messages, *QUESTION])
    assert sent["messages"][1] == {"role": "assistant", "content": "Hello."}


@pytest.mark.parametrize("mode", ["chat stream", "responses stream"])
class TestOnText:
    def test_it_gets_each_piece_as_it_comes_and_may_be_async(self, mode):
        shown = []

        async def show(text):
            await asyncio.sleep(0)
            shown.append((text, now()))

        server = Slow(Turn("Hel\ud83d", thought="Hidden.").reply(mode))
        run_virtually(agent_on(server, mode, on_text=show).run(QUESTION))
        (first, early), (second, late) = shown
        assert (first, second, late - early) == ("He", "l?", 1)

    def test_its_own_error_is_not_blamed_on_the_provider(self, mode):
        server = Slow(DONE.reply(mode))
        with pytest.raises(json.JSONDecodeError):
            run_virtually(agent_on(server, mode, on_text=json.loads).run(QUESTION))
        assert server.open == 0


# The one rule: the provider's failure ends in a named stop, and the programmer's raises.


def failure(status, **error):
    return {"status": status, "response": {"error": {"message": "No.", **error}}}


def outcome_of(mode, reply):
    try:
        run, _ = play(mode, reply)
    except openai.APIError:
        return "raises"
    assert run.detail and run.messages == QUESTION
    return run.stop_reason


@in_each_mode
def test_each_status_is_sorted(mode):
    expected = dict.fromkeys((400, 401, 402, 403, 404, 422), "raises")
    expected |= dict.fromkeys((200, 408, 409, 413, 429, 500, 502, 503, 504, 529), "provider_error")
    assert {status: outcome_of(mode, failure(status)) for status in expected} == expected


@in_each_mode
@pytest.mark.parametrize(
    ("status", "error", "outcome"),
    [
        (400, {"code": "context_length_exceeded"}, "context_limit"),
        (400, {"code": 400, "type": "exceed_context_size_error"}, "context_limit"),
        (400, {"message": "Over the maximum context length."}, "context_limit"),
        (400, {"code": "tool_use_failed"}, "provider_error"),
        (400, {"code": "content_filter"}, "provider_error"),
        (429, {"code": "insufficient_quota"}, "raises"),
        (429, {"type": "insufficient_quota"}, "raises"),
        (429, {"code": "rate_limit_exceeded"}, "provider_error"),
        (500, {"code": [], "type": {}}, "provider_error"),
    ],
)
def test_an_error_is_sorted_alike_when_it_comes_inside_a_200(mode, status, error, outcome):
    reply = failure(status, **error)
    body = reply["response"]
    replies = [reply, served(mode, [body] if "stream" in mode else body)]
    if mode == "responses stream":
        replies.append(stream([{"type": "response.failed", "response": body}]))
        replies += [stream([{"type": "error", **body["error"]}])] * ("type" not in error)
    assert [outcome_of(mode, each) for each in replies] == [outcome] * len(replies)


class Broken(Transport):
    def __init__(self, outcome):
        super().__init__({"kind": "scripted"})
        self.outcome = outcome

    def handle_request(self, request):
        if isinstance(self.outcome, Exception):
            raise self.outcome
        if json.loads(request.content).get("stream"):
            return httpx2.Response(200, content=b"data: " + self.outcome + b"\n\n")
        headers = {"content-type": "application/json"}
        return httpx2.Response(200, headers=headers, content=self.outcome)


UNREADABLE = {
    "empty": b"",
    "null": b"null",
    "a page": b"<html>" + b"Bad gateway. " * 999,
    "cut": b'{"choices": [',
    "not UTF-8": b"\xff",
    "deep": b"[" * 200_000,
    "long number": b"9" * 5000,
    "timeout": httpx2.ReadTimeout("slow"),
    "no connection": httpx2.ConnectError("refused"),
}


@in_each_mode
@pytest.mark.parametrize("name", UNREADABLE)
def test_a_reply_that_cannot_be_read_is_a_provider_error(mode, name):
    run = run_virtually(agent_on(Broken(UNREADABLE[name]), mode).run(QUESTION))
    assert run.stop_reason == "provider_error" and len(run.detail) < 400


@pytest.mark.parametrize("mode", ["chat stream", "responses stream"])
@pytest.mark.parametrize("line", ["drop", "hang"])
def test_a_connection_that_fails_midway_is_closed(mode, line):
    server = Slow({"sse": stream(DONE.body(mode)[:2], done=False)["sse"] + f": {line}\n"})
    run = run_virtually(agent_on(server, mode, limits=Limits(seconds=9, clock=now)).run(QUESTION))
    assert (run.stop_reason, server.open) == ("provider_error", 0)


@in_each_mode
@pytest.mark.parametrize(
    ("options", "kind"), [({"temprature": 0}, TypeError), ({"top_p": float("nan")}, ValueError)]
)
def test_an_option_that_cannot_be_sent_raises(mode, options, kind):
    with pytest.raises(kind):
        run_virtually(agent_on(Script(), mode, **options).run(QUESTION))


@pytest.mark.parametrize("kind", [LiveError, ReplayMismatch])
def test_the_kits_own_errors_come_through(kind):
    with pytest.raises(kind):
        run_virtually(agent_on(Broken(kind("ours")), "chat").run(QUESTION))

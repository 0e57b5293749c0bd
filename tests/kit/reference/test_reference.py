"""What the reference does beyond its contracts, so that it is safe to use at work."""

import json
from datetime import date
from decimal import Decimal

import pytest
from openai import OpenAI, RateLimitError

from callcheck import replay
from callcheck.replay import chat_reply, scripted, stream, tool_call, traffic
from lessons.worlds.orders import sample_shop
from lessons.worlds.streams import chunk, fragment
from solution.l03_tool_gate import Refused, SchemaError, Tool, gate
from solution.l04_chat_tools import ReplyError, fit_to_send, round_trip, run_tool
from solution.l05_responses import complete_task
from solution.l06_streaming import StreamError, collect_stream, join_calls
from solution.l07_retry_and_fallback import fallback, triage
from solution.l09_guardrails import Limits, run_guarded
from solution.l14_capstone import order_tools, orders_of
from tests.support.loopback import serving
from tests.support.loops import LOOPS, PARTS, hello

each_loop = pytest.mark.parametrize("loop", LOOPS.values(), ids=list(LOOPS))


def tool(function):
    closed = {"type": "object", "properties": {}, "additionalProperties": False}
    return Tool("pay", "Pay.", closed, function)


def paying():
    return scripted(chat_reply(calls=[tool_call("pay", {})]), chat_reply("Paid."))


class Unprintable:
    def __repr__(self):
        raise RuntimeError("no")


def circular():
    holds_itself = []
    holds_itself.append(holds_itself)
    return holds_itself


@pytest.mark.parametrize(
    ("result", "read"),
    [
        ({"amount": Decimal("19.99")}, {"amount": "19.99"}),
        ([date(2026, 1, 2)], ["2026-01-02"]),
        ({("lamp", "HZ"): 2}, "{('lamp', 'HZ'): 2}"),
        (circular(), "[[...]]"),
        ([Unprintable()], "the tool ran, but its result can't be shown"),
    ],
    ids=["decimal", "date", "keys", "circular", "unprintable"],
)
@each_loop
def test_a_tool_that_did_its_work_is_not_reported_as_failed(loop, result, read):
    client = paying()
    assert loop(client, [tool(lambda: result)]) == "Paid."
    assert json.loads(traffic(client)[1]["request"]["messages"][-1]["content"]) == read


def test_a_reservation_whose_mail_fails_is_reported_as_reserved(caplog):
    def send_mail(_):
        raise ConnectionError("the mail server is down")

    db = sample_shop()
    tools = order_tools(db, orders_of(db, "Ada"), lambda _: True, send_mail)
    order = next(iter(orders_of(db, "Ada").values()))
    stock = json.loads(run_tool(tools, "get_stock", {"sku": order["sku"]}))
    wanted = {"order_id": order["order_id"], "warehouse": max(stock, key=stock.get)}
    assert run_tool(tools, "reserve", wanted) == "reserved"
    assert "the mail server is down" in caplog.text


async def awaits():
    return 1


def yields():
    yield 1


async def does_both():
    yield 1


@pytest.mark.parametrize("function", [awaits, yields, does_both, lambda: awaits()])
@each_loop
def test_a_tool_whose_body_never_ran_raises(loop, function):
    with pytest.raises(SchemaError, match=r"pay .* async def or yield"):
        loop(paying(), [tool(function)])


@each_loop
def test_an_async_client_raises(loop):
    with pytest.raises(TypeError, match="AsyncOpenAI"):
        loop(replay.async_client("l04/two_calls"), [])


def test_an_async_client_raises_on_the_responses_api():
    tasks = [{"id": "t1", "title": "Pay", "done": False}]
    with pytest.raises(TypeError, match="AsyncOpenAI"):
        complete_task(replay.async_client("l04/two_calls"), "m", "Pay", tasks)


@pytest.mark.parametrize("lesson", ["l07", "l08", "l09"])
def test_a_stream_raises_before_anything_is_sent(lesson):
    client = paying()
    with pytest.raises(TypeError, match="stream=True"):
        LOOPS[lesson](client, [], stream=True)
    assert traffic(client) == []


@pytest.mark.parametrize(
    ("finish", "reason"),
    [
        ("length", "cut_off"),
        ("content_filter", "cut_off"),
        ("error", "provider_error"),
        ("insufficient_system_resource", "provider_error"),
    ],
)
def test_an_interrupted_reply_has_one_reason_whole_or_streamed(finish, reason):
    ran = []
    client = scripted(chat_reply(calls=[tool_call("pay", {})], finish=finish))
    with pytest.raises(ReplyError) as whole:
        round_trip(client, "m", hello(), [tool(lambda: ran.append(1))])
    with pytest.raises(StreamError) as streamed:
        collect_stream([chunk(tool_calls=[fragment("{}", id="a", name="pay")], finish=finish)])
    assert (whole.value.reason, streamed.value.reason, ran) == (reason, reason, [])


@each_loop
def test_the_answer_is_the_text_among_the_parts(loop):
    assert loop(scripted(chat_reply(PARTS)), []) == "It is 42."


def test_a_stream_of_parts_gives_its_text():
    shown = []
    chunks = [*(chunk(content=[part]) for part in PARTS), chunk(finish="stop")]
    assert collect_stream(chunks, shown.append)["content"] == "It is 42."
    assert shown == ["It is ", "42."]


def test_a_refusal_is_said_to_be_one():
    def refusing():
        return scripted(chat_reply(refusal="I can't help with that."))

    for lesson in ("l04", "l08"):
        with pytest.raises(ReplyError, match="model_refused: I can't help"):
            LOOPS[lesson](refusing(), [])
    assert triage(refusing(), "m", hello(), [], ["billing"]) == fallback("model_refused")
    assert run_guarded(refusing(), "m", hello(), []).stop_reason == "model_refused"


def test_a_providers_own_fields_are_kept_whole_or_streamed():
    details = [{"type": "reasoning.text", "text": "ha"}] * 2
    own = {"reasoning_details": details, "extra": {"kind": "a", "signature": "xyz"}}
    chunks = [
        chunk(reasoning_details=details[:1], extra={"kind": "a", "signature": "x"}, channel="a"),
        chunk(reasoning_details=details[1:], extra={"kind": "a", "signature": "yz"}, audio=None),
        chunk(content="Hi", extra={"kind": None}, finish="stop"),
    ]
    whole = {"role": "assistant", "content": "Hi", **own}
    assert fit_to_send(collect_stream(chunks)) == fit_to_send(whole) == whole


def test_the_guarded_loop_keeps_a_providers_own_fields_in_a_call():
    call = tool_call("pay", {}) | {"extra_content": {"signature": "x"}}
    call["function"]["thought"] = "y"
    client = scripted(chat_reply(calls=[call]), chat_reply("Paid."))
    assert run_guarded(client, "m", hello(), [tool(dict)]).messages[1]["tool_calls"] == [call]


@pytest.mark.parametrize(("total", "counted"), [(3000, 3000), (100, 100), (0, 100), ("many", 100)])
def test_thinking_that_only_the_total_holds_is_counted(total, counted):
    reply = chat_reply("Hi", tokens=(80, 20))
    reply["response"]["usage"]["total_tokens"] = total
    run = run_guarded(scripted(reply), "m", hello(), [], Limits(completion_price=1e6))
    assert (run.tokens, run.cost) == (counted, counted - 80)


def test_no_credit_raises_and_a_busy_server_does_not():
    def busy(code):
        body = {"error": {"message": "No.", "code": code}}
        return scripted(lambda _: {"status": 429, "response": body})

    with pytest.raises(RateLimitError):
        triage(busy("insufficient_quota"), "m", hello(), [], ["billing"])
    assert triage(busy("rate_limit_exceeded"), "m", hello(), [], ["a"]) == fallback("unavailable")


@pytest.mark.parametrize("number", [float("nan"), float("inf"), float("-inf")])
@pytest.mark.parametrize("properties", [{"n": {"minimum": 0, "maximum": 9}}, {}])
def test_a_number_that_json_lacks_is_refused_in_a_dict(number, properties):
    tools = [Tool("pay", "Pay.", {"properties": properties}, dict)]
    with pytest.raises(Refused, match=r"arguments\.n must be a finite number"):
        gate(tools, "pay", {"n": number})


@pytest.mark.parametrize(
    ("schema", "named"),
    [
        ({"type": "date"}, "date"),
        ({"type": ["string", None]}, "None"),
        ({"type": str}, "type"),
        ({"minimum": "1"}, "minimum"),
        ({"enum": "abc"}, "enum"),
        ({"required": True}, "required"),
        ({"items": [{}]}, "items"),
        ("string", "string"),
    ],
)
def test_a_slip_in_a_schema_is_not_told_to_the_model(schema, named):
    tools = [Tool("pay", "Pay.", {"properties": {"when": schema}}, dict)]
    with pytest.raises(SchemaError, match=named):
        run_tool(tools, "pay", "{}")


@pytest.mark.parametrize(("first", "second"), [(0, 1), (1, 0)])
def test_an_index_that_comes_late_tells_two_calls_apart(first, second):
    fragments = [fragment(id="a", name="f"), fragment("{}", index=first)]
    fragments.append(fragment(index=second, name="g"))
    assert join_calls(fragments) == [tool_call("f", "{}", "a"), tool_call("g", "", "")]


def test_a_connection_that_breaks_in_a_stream_is_as_lesson_6_says():
    reply = stream([chunk(content="It is "), chunk(content="42.", finish="stop")]) | {"drop": True}
    with serving(reply) as (url, _), OpenAI(base_url=url, api_key="no-key") as client:
        chunks = client.chat.completions.create(model="m", messages=hello(), stream=True)
        with pytest.raises(StreamError, match="provider_error") as caught:
            collect_stream(chunks)
    assert type(caught.value.__cause__).__name__ == "APIConnectionError"
    assert caught.value.partial is None

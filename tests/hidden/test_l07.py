"""Lesson 7's rules, on generated tickets, replies and failures."""

import json
from copy import deepcopy

import httpx2
import openai
import pytest

from callcheck.grading import attempt
from callcheck.replay import chat_reply, http_error, scripted, traffic
from callcheck.worlds.values import afresh, distinct_ids, phrase
from solution.l02_contracts import parse_triage
from solution.l03_tool_gate import SchemaError
from solution.l04_chat_tools import ReplyError, read_message, take_turn
from tests.lessons.test_l07 import (
    ACCEPTED,
    BAD,
    BUSY,
    CATEGORIES,
    CUT_OFF,
    ERROR_IN_200,
    GOOD,
    error_from,
    expect_feedback,
    expect_reason,
    expect_requests,
    expect_roles,
    handed_over,
    look_ups,
    order_tools,
    said,
    sent,
    ticket,
)

clause = pytest.mark.clause

NO_MESSAGE = [
    http_error(200, "The upstream connection was cut_off"),
    {"response": {"choices": []}},
    {"response": "<html>Bad gateway</html>"},
]
OUR_MISTAKES = {
    400: openai.BadRequestError,
    403: openai.PermissionDeniedError,
    404: openai.NotFoundError,
}


def some_triage(rng):
    """Some categories, and a triage that keeps the contract."""
    categories = distinct_ids(rng, 3)
    return categories, {
        "category": rng.choice(categories),
        "priority": rng.randint(1, 4),
        "summary": phrase(rng),
        "needs_human": rng.random() < 0.5,
    }


def bad_texts(triage):
    """Replies that break the contract, most of them with a category that could be guessed."""
    faults = [{"category": "billing"}, {"priority": str(triage["priority"])}, {"fallback": None}]
    return [None, f"Sure! {json.dumps(triage)}", *(json.dumps(triage | f) for f in faults)]


def with_results(number):
    """A history that holds this many tool results already."""
    messages = ticket()
    if number:
        message = look_ups(*"XYZ"[:number])["response"]["choices"][0]["message"]
        messages += take_turn(message, order_tools()[0])
    return afresh(messages)


def expect_sent(call, client, model, options):
    for exchange in traffic(client):
        request = exchange["request"]
        got = {key: request.get(key) for key in ("model", *options)}
        got["tools"] = [tool["function"]["name"] for tool in request.get("tools", [])]
        call.expect_equal(got, {"model": model, **options, "tools": ["get_order"]}, "sent")


@clause("7.1")
def test_any_request_and_message(code, rng):
    for reply in (chat_reply(phrase(rng), reasoning_content="Hm"), look_ups(phrase(rng))):
        client, text, model = scripted(reply), phrase(rng), phrase(rng)
        options = {"seed": rng.randint(1, 99), "temperature": 0}
        call = attempt(code.ask, client, model, ticket(text), order_tools()[0], **options)
        call.returns(reply["response"]["choices"][0]["message"])
        call.expect_equal(sent(client, "messages")[0], ticket(text), "history_sent", number=1)
        expect_sent(call, client, model, options)


@clause("7.2")
def test_a_server_that_is_down(code, rng):
    for status, retries in ((500, 0), (rng.choice([502, 503, 529]), 1)):
        client = scripted(*[http_error(status, phrase(rng))] * (retries + 1), GOOD)
        client.max_retries = retries
        call = attempt(code.ask, client, "m", ticket(), [])
        expect_reason(call, code.GiveUp, "unavailable")
        expect_requests(call, client, retries + 1)


@clause("7.2")
@pytest.mark.parametrize("kind", [httpx2.ConnectError, httpx2.ReadTimeout])
def test_a_connection_that_fails(code, kind):
    def fail(request):
        raise kind("No answer")

    client = scripted(fail, GOOD)
    client.max_retries = 0  # With no reply to say otherwise, the SDK would really wait.
    expect_reason(attempt(code.ask, client, "m", ticket(), []), code.GiveUp, "unavailable")


@clause("7.3")
def test_any_200_without_a_message(code, rng):
    for failure in NO_MESSAGE:
        text = phrase(rng)
        client, messages = scripted(failure, chat_reply(text)), ticket()
        call = attempt(code.ask, client, "m", messages, order_tools()[0], seed=7)
        call.returns(said(text))
        first, second = (exchange["request"] for exchange in traffic(client))
        call.expect_equal(second, first, "same_request")
        call.expect_equal(messages, ticket(), "messages")
    client = scripted(*rng.sample(NO_MESSAGE, 2), GOOD)
    expect_reason(attempt(code.ask, client, "m", ticket(), []), code.GiveUp, "provider_error")


@clause("7.3")
def test_the_resent_request_meets_a_429(code):
    client = scripted(ERROR_IN_200, BUSY, BUSY, BUSY, GOOD)
    expect_reason(attempt(code.ask, client, "m", ticket(), []), code.GiveUp, "unavailable")


@clause("7.4")
def test_other_errors_on_either_try(code, rng):
    for status, kind in OUR_MISTAKES.items():
        before = [ERROR_IN_200] * (status == 403)
        client = scripted(*before, http_error(status, phrase(rng)), GOOD)
        attempt(code.ask, client, "m", ticket(), []).raises(kind)
    call = attempt(code.ask, scripted(ERROR_IN_200, CUT_OFF, GOOD), "m", ticket(), [])
    expect_reason(call, ReplyError, "cut_off")


@clause("7.5")
def test_any_number_of_look_ups(code, rng):
    for rounds in (0, 1, 4):
        replies = [
            look_ups(*distinct_ids(rng, rng.randint(1, 2)), content="Checking", finish="stop")
            for _ in range(rounds)
        ]
        text = f" {phrase(rng)}\n"
        replies.append(chat_reply(text, calls=[], finish="tool_calls"))
        client, messages, (tools, _) = scripted(*replies), ticket(), order_tools()
        call = attempt(code.get_answer, client, "m", messages, tools, 9, seed=rounds)
        call.returns(text)
        expected = ticket()
        for number, reply in enumerate(replies, 1):
            history = sent(client, "messages")[number - 1]
            call.expect_equal(history, expected, "history_sent", number=number)
            expected += take_turn(reply["response"]["choices"][0]["message"], tools)
        call.expect_equal(messages, expected, "messages")
        expect_sent(call, client, "m", {"seed": rounds})


@clause("7.6")
def test_exactly_the_budget_and_one_more(code, rng):
    for spent, room in ((0, 0), (0, 3), (1, 1), (2, 0), (3, 2)):
        orders = distinct_ids(rng, room + 1)
        if room:
            client, (tools, ran) = scripted(look_ups(*orders[1:]), chat_reply("OK")), order_tools()
            messages = with_results(spent)
            call = attempt(code.get_answer, client, "m", messages, tools, spent + room)
            call.returns("OK")
            call.expect_equal(ran, orders[1:], "ran")
        client, (tools, ran) = scripted(look_ups(*orders), GOOD), order_tools()
        messages = with_results(spent)
        kept = deepcopy(messages)
        call = attempt(code.get_answer, client, "m", messages, tools, spent + room)
        expect_reason(call, code.GiveUp, "over_budget")
        call.expect_equal(ran, [], "ran")
        call.expect_equal(messages, kept, "messages")


@clause("7.6")
def test_refused_calls_count(code):
    for tools in (order_tools()[0], []):
        client = scripted(look_ups("A1", name="refund"), look_ups("A2"), GOOD)
        call = attempt(code.get_answer, client, "m", ticket(), tools, 1)
        expect_reason(call, code.GiveUp, "over_budget")
        expect_requests(call, client, 2)


@clause("7.7")
def test_tool_choice_for_any_budget(code):
    tools, _ = order_tools()
    for offered, spent, budget, choice in (
        (tools, 0, 0, "none"),
        (tools, 2, 2, "none"),
        (tools, 2, 1, "none"),
        (tools, 2, 3, None),
        ([], 0, 0, None),
    ):
        client, messages = scripted(chat_reply("OK")), with_results(spent)
        call = attempt(code.get_answer, client, "m", messages, offered, budget, seed=7)
        call.expect_equal(sent(client, "tool_choice"), [choice], "tool_choice")
        call.returns("OK")
        if offered:
            expect_sent(call, client, "m", {"seed": 7})


@clause("7.8")
def test_any_good_reply(code, rng):
    for needs_human, form in ((True, "{}"), (False, "```json\n{}\n```")):
        categories, triage = some_triage(rng)
        triage["needs_human"] = needs_human
        client, messages = scripted(chat_reply(form.format(json.dumps(triage))), GOOD), ticket()
        call = attempt(code.triage, client, "m", messages, order_tools()[0], categories, seed=7)
        call.returns({**triage, "fallback": None})
        expect_roles(call, messages, "user assistant")
        expect_sent(call, client, "m", {"seed": 7})


@clause("7.9")
def test_any_bad_reply_is_fed_back(code, rng):
    categories, triage = some_triage(rng)
    for text in bad_texts(triage):
        client = scripted(chat_reply(text), chat_reply(json.dumps(triage)))
        call = attempt(code.triage, client, "m", ticket(), order_tools()[0], categories, seed=7)
        call.returns({**triage, "fallback": None})
        history = sent(client, "messages")[1][:-1]
        call.expect_equal(history, [*ticket(), said(text or "")], "history_sent", number=2)
        expect_feedback(call, client, error_from(parse_triage, text, categories))
        expect_sent(call, client, "m", {"seed": 7})


@clause("7.9")
def test_a_cut_off_reply_is_bad_even_if_it_parses(code, rng):
    categories, triage = some_triage(rng)
    cut = chat_reply(json.dumps({**triage, "summary": "Cut"}), finish="length")
    client = scripted(cut, chat_reply(json.dumps(triage)))
    call = attempt(code.triage, client, "m", ticket(), [], categories)
    call.returns({**triage, "fallback": None})
    expect_feedback(call, client, error_from(read_message, cut["response"]))


@clause("7.9")
def test_the_retry_may_use_what_is_left_of_the_budget(code):
    replies = [ERROR_IN_200, look_ups("A1"), BAD, ERROR_IN_200, look_ups("A2"), GOOD]
    client, (tools, ran) = scripted(*replies), order_tools()
    call = attempt(code.triage, client, "m", ticket(), tools, CATEGORIES)
    call.returns(ACCEPTED)
    call.expect_equal(ran, ["A1", "A2"], "ran")
    call.expect_equal(sent(client, "tool_choice"), [None] * 5 + ["none"], "tool_choice")


@clause("7.10")
def test_any_two_bad_replies(code, rng):
    categories, triage = some_triage(rng)
    replies = [*map(chat_reply, bad_texts(triage)), CUT_OFF]
    for first, second in zip(rng.sample(replies, len(replies)), replies, strict=True):
        client = scripted(first, second, chat_reply(json.dumps(triage)))
        call = attempt(code.triage, client, "m", ticket(), [], categories)
        call.returns(handed_over("bad_reply"))
        expect_requests(call, client, 2)


@clause("7.11")
def test_each_reason_in_either_attempt(code):
    for replies, budget, reason in (
        ([ERROR_IN_200, ERROR_IN_200], 2, "provider_error"),
        ([look_ups("A1", "A2")], 1, "over_budget"),
        ([BAD, BUSY, BUSY, BUSY], 2, "unavailable"),
        ([BAD, ERROR_IN_200, ERROR_IN_200], 2, "provider_error"),
        ([look_ups("A1", "A2", "A3"), BAD, look_ups("A4")], 3, "over_budget"),
    ):
        client = scripted(*replies, GOOD)
        call = attempt(code.triage, client, "m", ticket(), order_tools()[0], CATEGORIES, budget)
        call.returns(handed_over(reason))
        expect_requests(call, client, len(replies))


@clause("7.11")
def test_our_own_mistakes_reach_the_caller(code, rng):
    status, kind = rng.choice(list(OUR_MISTAKES.items()))
    client = scripted(BAD, http_error(status, phrase(rng)), GOOD)
    attempt(code.triage, client, "m", ticket(), [], CATEGORIES).raises(kind)

    tools, _ = order_tools()
    tools[0].parameters["properties"]["order_id"]["pattern"] = "A.*"  # The gate can't enforce it.
    call = attempt(code.triage, scripted(look_ups("A1"), GOOD), "m", ticket(), tools, CATEGORIES)
    call.raises(SchemaError)

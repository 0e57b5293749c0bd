"""Lesson 7's rules, on generated tickets, replies and failures."""

import json
from copy import deepcopy
from dataclasses import replace
from itertools import pairwise, product

import httpx2
import openai
import pytest

from callcheck.grading import attempt
from callcheck.replay import chat_reply, http_error, scripted, tool_call, traffic
from lessons.worlds.awkward_text import LONG
from lessons.worlds.providers import direct, failing, no_retries
from lessons.worlds.values import afresh, distinct_ids, phrase
from solution.l02_contracts import ContractError, parse_triage
from solution.l03_tool_gate import SchemaError
from solution.l04_chat_tools import ReplyError, read_message, take_turn
from tests.hidden.edges import FRAGILE
from tests.hidden.enumerating import (
    EVERY_OPTION,
    UNTIDY_HISTORY,
    Reloadable,
    options_lost,
    suspects,
)
from tests.lessons.helpers_l07 import (
    ACCEPTED,
    BAD,
    BUSY,
    CATEGORIES,
    CUT_OFF,
    ERROR_IN_200,
    GOOD,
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

OPTIONS = {"max_tokens": 50, "temperature": 0, "store": False, "user": "", "seed": None}
OPTIONS |= {"stop": [], "metadata": {"shop": "A"}}
NO_MESSAGE = [
    http_error(200, "The upstream connection was cut_off"),
    {"response": {"choices": []}},
    {"response": "<html>Bad gateway</html>"},
    {"response": {"error": {"message": "Rate limit exceeded", "code": 429}}},
    {"response": {"error": {"message": "Invalid request", "code": 400}}},
]
OUR_MISTAKES = {
    400: openai.BadRequestError,
    401: openai.AuthenticationError,
    402: openai.APIStatusError,
    403: openai.PermissionDeniedError,
    404: openai.NotFoundError,
    408: openai.APIStatusError,
    409: openai.ConflictError,
    422: openai.UnprocessableEntityError,
}
OUR_BUGS = [ValueError, TypeError, KeyError, RuntimeError, TimeoutError, ConnectionError]


def sdk_error(kind, status, text="No", error_code=None):
    response = httpx2.Response(status, request=httpx2.Request("POST", "http://127.0.0.1"))
    return kind(text, response=response, body={"message": text, "code": error_code})


def expect_options(call, client, options):
    for _, got, given in options_lost(client, options):
        call.expect_equal(got, given, "sent")


def raised_by(function, *arguments):
    with pytest.raises((ContractError, ReplyError)) as caught:
        function(*arguments)
    return caught.value


def message_of(reply):
    return reply["response"]["choices"][0]["message"]


def same_look_up(times=1):
    return chat_reply(calls=[tool_call("get_order", {"order_id": "A1"}, "call_0")] * times)


def some_triage(rng):
    """Some categories, and a triage that keeps the contract."""
    categories = [f"Team {name}" for name in distinct_ids(rng, 3)]
    return categories, {
        "category": rng.choice(categories),
        "priority": rng.randint(1, 4),
        "summary": phrase(rng),
        "needs_human": False,
    }


def bad_texts(triage):
    """Replies that break the contract, most of them with a category that could be guessed."""
    faults = [{"category": "billing"}, {"category": triage["category"].lower()}]
    faults += [{"category": f"{triage['category']} "}, {"fallback": None}]
    faults += [{"priority": str(triage["priority"])}, {"priority": 0}, {"summary": "a" * 121}]
    faults += [{"needs_human": True, "priority": None}, {"category": f"É  {LONG}"}]
    texts = [None, " \n", f"Sure! {json.dumps(triage)}\n", json.dumps([triage])]
    return [*texts, *(json.dumps(triage | fault) for fault in faults)]


def with_results(number):
    """A history that holds this many tool results, all with one id, from earlier questions."""
    messages = [{"role": "system", "content": "tool"}, *ticket()]
    for text in ["", '{"error": "refused"}', *["paid"] * number][:number]:
        result = {"role": "tool", "tool_call_id": "call_0", "content": text}
        messages += [message_of(same_look_up()), result, said("Paid"), *ticket("And now?")]
    return afresh(messages)


def expect_sent(call, client, model, options, tools=("get_order",)):
    for exchange in traffic(client):
        request = exchange["request"]
        # Any "metadata" that isn't in `options` is left over from an earlier call.
        got = {key: request[key] for key in ("model", *options, "metadata") if key in request}
        got["tools"] = [tool["function"]["name"] for tool in request.get("tools", [])]
        call.expect_equal(got, {"model": model, **options, "tools": list(tools)}, "sent")


@clause("7.1")
def test_any_request_and_message(code, rng):
    for reply, messages, options in (
        (chat_reply(f" {phrase(rng)}\n", reasoning_content="Hm"), ticket(" a "), OPTIONS),
        (chat_reply(None, calls=[]), ticket(" a "), OPTIONS),
        (chat_reply(""), ticket("") * 2, {}),
        (look_ups("A1", "A1", name="a.b"), with_results(2), {}),
        (chat_reply(LONG), ticket(LONG), {}),
        (chat_reply("OK"), ticket() * 260, {}),
    ):
        client, model, kept = scripted(reply), f" Model {phrase(rng)}", deepcopy(messages)
        call = attempt(code.ask, client, model, messages, order_tools()[0], **options)
        call.returns(message_of(reply))
        call.expect_equal(sent(client, "messages")[0], kept, "history_sent", number=1)
        call.expect_equal(messages, kept, "messages")
        expect_sent(call, client, model, options)


@clause("7.1")
def test_every_tool_and_option_is_passed_on(code):
    (tool,), names = order_tools()[0], [f"tool_{n}" for n in range(130)]
    client, tools = direct(GOOD), [replace(tool, name=name) for name in names]
    options = {"tool_choice": "required", "timeout": 5, "extra_body": {"top_k": 1}}
    call = attempt(code.ask, client, "m", ticket(), tools, **options)
    call.returns(message_of(GOOD))
    expect_sent(call, client, "m", options, names)


@clause("7.1")
def test_each_option_and_any_history_with_or_without_tools(code):
    parts = {"role": "developer", "content": [{"type": "text", "text": "a"}], "name": "ada"}
    history = [parts, said("") | {"refusal": None, "reasoning_content": "Hm"}, parts, said("{")]
    server = Reloadable()
    for tools in (order_tools()[0], []):
        client, messages = server.chat(GOOD), afresh(history)
        call = attempt(code.ask, client, "m", messages, tools, **afresh(EVERY_OPTION))
        call.returns(message_of(GOOD))
        expect_options(call, client, EVERY_OPTION)
        call.expect_equal(sent(client, "messages")[0], history, "history_sent", number=1)
        call.expect_equal(messages, history, "messages")


@clause("7.2")
def test_a_server_that_is_down(code, rng):
    for status, retries in ((429, 0), (500, 0), (501, 0), (502, 1), (503, 0), (504, 0), (529, 0)):
        client = scripted(*[http_error(status, phrase(rng))] * (retries + 1), GOOD)
        client.max_retries = retries
        call = attempt(code.ask, client, "m", ticket(), [])
        expect_reason(call, code.GiveUp, "unavailable")
        expect_requests(call, client, retries + 1)
    attempt(code.ask, client, "m", ticket(), []).returns(message_of(GOOD))  # It is back.


@clause("7.2")
@pytest.mark.parametrize("kind", [httpx2.ConnectError, httpx2.ReadTimeout])
def test_a_connection_that_fails(code, kind):
    call = attempt(code.ask, no_retries(failing(kind), GOOD), "m", ticket(), [])
    expect_reason(call, code.GiveUp, "unavailable")


@clause("7.2")
def test_only_the_code_says_that_credit_has_run_out(code):
    server = Reloadable()
    for kind, status in ((openai.RateLimitError, 429), (openai.InternalServerError, 500)):
        for name in (None, "rate_limit_exceeded", "quota_exceeded", "insufficient_quota"):
            error = sdk_error(kind, status, "This is not insufficient_quota", name)
            call = attempt(code.ask, server.chat(error, GOOD), "m", ticket(), [])
            if name != "insufficient_quota" or call.error is not error:
                expect_reason(call, code.GiveUp, "unavailable")
            expect_requests(call, server.client, 1)


@clause("7.2")
def test_an_error_with_any_body_and_a_time_to_wait(code):
    server = Reloadable()
    for kind, status in ((openai.RateLimitError, 429), (openai.InternalServerError, 503)):
        for body in (None, "Busy", ["Busy"], {}, {"code": 429}, {"type": "insufficient_quota"}):
            error = sdk_error(kind, status)
            error.response.headers["retry-after"] = "0"
            client = server.chat(kind("No", response=error.response, body=body), GOOD)
            call = attempt(code.ask, client, "m", ticket(), [])
            expect_reason(call, code.GiveUp, "unavailable")


@clause("7.3")
def test_any_200_without_a_message(code, rng):
    for failure in NO_MESSAGE:
        text = phrase(rng)
        client, messages = scripted(failure, chat_reply(text)), ticket()
        call = attempt(code.ask, client, "m", messages, order_tools()[0], **OPTIONS)
        call.returns(said(text))
        first, second = (exchange["request"] for exchange in traffic(client))
        call.expect_equal(second, first, "same_request")
        call.expect_equal(messages, ticket(), "messages")
    for pair in pairwise(NO_MESSAGE):
        client = scripted(*pair, GOOD)
        expect_reason(attempt(code.ask, client, "m", ticket(), []), code.GiveUp, "provider_error")


@clause("7.3")
def test_the_resent_request_is_under_the_same_rules(code):
    call = attempt(code.ask, scripted(ERROR_IN_200, BUSY, BUSY, GOOD), "m", ticket(), [])
    call.returns(message_of(GOOD))
    for failure in (BUSY, http_error(503, "Down"), failing(httpx2.ConnectError)):
        call = attempt(code.ask, no_retries(ERROR_IN_200, failure, GOOD), "m", ticket(), [])
        expect_reason(call, code.GiveUp, "unavailable")


@clause("7.3")
def test_the_reason_decides_and_not_the_detail(code):
    failures = [http_error(200, text) for text in ("model_refused", "insufficient_quota")]
    failures += [{"response": {"error": {"code": "insufficient_quota"}}}]
    failures += [chat_reply("a", finish="error"), chat_reply(tool_calls="a")]
    server, (tools, _) = Reloadable(), order_tools()
    for failure in failures:
        client = server.chat(failure, failure, GOOD)
        call = attempt(code.ask, client, "m", ticket(), tools, **afresh(EVERY_OPTION))
        expect_reason(call, code.GiveUp, "provider_error")
        expect_requests(call, client, 2)
        expect_options(call, client, EVERY_OPTION)


@clause("7.4")
def test_other_errors_on_either_try(code):
    server = Reloadable()
    for before in ([], [ERROR_IN_200]):
        for status, kind in OUR_MISTAKES.items():
            client = no_retries(*before, http_error(status, "provider_error: rate limit"), GOOD)
            attempt(code.ask, client, "m", ticket(), []).raises(kind, "rate limit")
        for kind in OUR_BUGS:
            client = server.chat(*before, kind("Oops"), GOOD)
            attempt(code.ask, client, "m", ticket(), []).raises(kind)
        for cut in (CUT_OFF, chat_reply(None, finish="length"), look_ups("A1", finish="length")):
            call = attempt(code.ask, server.chat(*before, cut, GOOD), "m", ticket(), [])
            expect_reason(call, ReplyError, "cut_off")


@clause("7.4")
def test_the_very_error_reaches_the_caller(code):
    names = ["context_length_exceeded", "content_filter", "insufficient_quota", "server_error"]
    errors = [sdk_error(openai.BadRequestError, 400, error_code=name) for name in names]
    errors += [sdk_error(openai.APIStatusError, status) for status in (413, 425, 499)]
    errors += [openai.APIResponseValidationError(errors[0].response, None), openai.OpenAIError()]
    errors += [json.JSONDecodeError("No", "", 0), ReplyError("cut_off", "no provider_error")]
    server = Reloadable()
    for before in ([], [ERROR_IN_200]):
        for error in errors:
            call = attempt(code.ask, server.chat(*before, error, GOOD), "m", ticket(), [])
            call.raises(type(error), error)
        client = server.chat(*before, chat_reply("a", finish="content_filter"), GOOD)
        expect_reason(attempt(code.ask, client, "m", ticket(), []), ReplyError, "cut_off")


@clause("7.4")
def test_the_error_decides_and_not_its_cause(code):
    server = Reloadable()
    for cause in (sdk_error(openai.RateLimitError, 429), ReplyError("provider_error")):
        error = RuntimeError("Oops")
        error.__cause__ = error.__context__ = cause
        attempt(code.ask, server.chat(error, GOOD), "m", ticket(), []).raises(RuntimeError)


def expect_answer(code, replies, tools, budget=9):
    client, messages, expected = direct(*replies), ticket(), ticket()
    call = attempt(code.get_answer, client, "m", messages, tools, budget, **OPTIONS)
    call.returns(message_of(replies[-1])["content"] or "")
    expect_requests(call, client, len(replies))
    expect_sent(call, client, "m", OPTIONS, [tool.name for tool in tools])
    for number, reply in enumerate(replies, 1):
        history = traffic(client)[number - 1]["request"]["messages"]
        if history != expected:  # Only then is it worth the slower look at each part.
            call.expect_equal(history, expected, "history_sent", number=number)
        expected += take_turn(message_of(reply), tools)
    call.expect_equal(messages, expected, "messages")


@clause("7.5")
def test_any_answer(code, rng):
    checking = look_ups("A1", content="Checking", finish="stop", reasoning_content="Hm")
    for text in (None, "", " ", f"\u3000{phrase(rng)}\n", "None", "<think>a</think>```b```", LONG):
        answer = chat_reply(text, calls=[], finish="tool_calls", reasoning_content="Hm")
        expect_answer(code, [answer], order_tools()[0])
        expect_answer(code, [checking, answer], order_tools()[0])


@clause("7.5")
def test_any_look_ups(code, rng):
    (tool,), _ = order_tools()
    for function in (lambda **_: "", lambda **_: 1 / 0, lambda **_: LONG):
        expect_answer(code, [look_ups("A1"), GOOD], [replace(tool, function=function)])
    odd = chat_reply(calls=[tool_call("a.b", "{", ""), tool_call("get_order", "", "")])
    for replies in ([odd, odd], [look_ups(*distinct_ids(rng, 3)), look_ups("A1")]):
        expect_answer(code, [*replies, GOOD], [tool])
        expect_answer(code, [*replies, GOOD], [])


@clause("7.5")
def test_a_repeated_look_up_runs_again(code):
    for replies in ([same_look_up()] * 3, [same_look_up(3)]):
        tools, ran = order_tools()
        call = attempt(code.get_answer, direct(*replies, GOOD), "m", ticket(), tools, 9)
        call.returns(message_of(GOOD)["content"])
        call.expect_equal(ran, ["A1"] * 3, "ran")


@clause("7.5")
def test_a_long_run(code):
    expect_answer(code, [*map(look_ups, map(str, range(110))), GOOD], order_tools()[0], 1_000)


@clause("7.5")
def test_what_was_added_stays_after_a_failure(code):
    for replies, kind in (([CUT_OFF], ReplyError), ([ERROR_IN_200] * 2, code.GiveUp)):
        client, messages = direct(look_ups("A1"), *replies, GOOD), ticket()
        call = attempt(code.get_answer, client, "m", messages, order_tools()[0], 9)
        call.raises(kind)
        expect_roles(call, messages, "user assistant tool")


@clause("7.5")
def test_neither_the_answer_nor_the_history_is_tidied(code):
    server, (tools, _) = Reloadable(), order_tools()
    old_style = {"function_call": {"name": "get_order", "arguments": "{}"}}
    for text in FRAGILE:
        replies = [look_ups("A1", content=text), chat_reply(text, **old_style)]
        messages = afresh(UNTIDY_HISTORY)
        call = attempt(code.get_answer, server.chat(*replies), "m", messages, tools, 2)
        call.returns(text)
        added = [each for reply in replies for each in take_turn(message_of(reply), tools)]
        call.expect_equal(messages, UNTIDY_HISTORY + added, "messages")


@clause("7.6")
def test_exactly_the_budget_and_one_more(code):
    server = Reloadable()
    for spent, room in (
        (0, 0),
        (0, 3),
        (1, 1),
        (2, 0),
        (3, 2),
        (2, -1),
        (3, -3),
        (0, 260),
        (60, 1),
    ):
        orders = [f"A{n}" for n in range(max(room, 0) + 1)]
        fitting = [look_ups(*orders[1:])] if room > 0 else []
        client, (tools, ran) = server.chat(*fitting, chat_reply("OK")), order_tools()
        call = attempt(code.get_answer, client, "m", with_results(spent), tools, spent + room)
        call.returns("OK")
        call.expect_equal(ran, orders[1:], "ran")
        for text in (None, "Checking"):
            client, (tools, ran) = server.chat(look_ups(*orders, content=text), GOOD), order_tools()
            messages = with_results(spent)
            kept = list(messages)
            call = attempt(code.get_answer, client, "m", messages, tools, spent + room)
            expect_reason(call, code.GiveUp, "over_budget")
            call.expect_equal(ran, [], "ran")
            call.expect_equal(messages, kept, "messages")


@clause("7.6")
def test_refused_and_repeated_calls_count(code):
    refused = look_ups("A1", name="refund")
    for replies, budget in (
        ([refused, look_ups("A2")], 1),
        ([look_ups("A2"), refused], 1),
        ([look_ups("A1", "A2", name="refund")], 1),
        ([chat_reply(calls=[tool_call("get_order", "{", "")] * 2)], 1),
        ([same_look_up(2)], 1),
        ([same_look_up()] * 3, 2),
        ([look_ups("A1", "A2"), look_ups("A3")], 2),
    ):
        for tools in (order_tools()[0], []):
            client = direct(*replies, GOOD)
            call = attempt(code.get_answer, client, "m", ticket(), tools, budget)
            expect_reason(call, code.GiveUp, "over_budget")
            expect_requests(call, client, len(replies))


@clause("7.6")
def test_a_history_that_is_used_again(code):
    server, (tools, _), messages = Reloadable(), order_tools(), ticket()
    for budget, fits in ((2, True), (3, False), (4, True), (4, False), (6, True)):
        client = server.chat(same_look_up(2), chat_reply("OK"))
        call = attempt(code.get_answer, client, "m", messages, tools, budget)
        if fits:
            call.returns("OK")
        else:
            expect_reason(call, code.GiveUp, "over_budget")
    del messages[1:]  # The room is in the list as it stands.
    client = server.chat(same_look_up(2), chat_reply("OK"))
    attempt(code.get_answer, client, "m", messages, tools, 2).returns("OK")


@clause("7.7")
def test_tool_choice_for_any_budget(code):
    tools, _ = order_tools()
    for offered, spent, budget, before, choices in (
        (tools, 0, 0, [], ["none"]),
        (tuple(tools), 2, 2, [], ["none"]),
        (tools, 2, 1, [], ["none"]),
        (tools, 2, 3, [], [None]),
        (tools, 0, 0, [ERROR_IN_200], ["none", "none"]),
        (tools, 0, 2, [look_ups("A1", "A2")], [None, "none"]),
        (tools, 0, 2, [look_ups("A1", name="refund")], [None, None]),
        (tools, 0, 1, [look_ups("A1", name="refund")], [None, "none"]),
        ((), 2, 1, [], [None]),
        ([], 0, 1, [look_ups("A1")], [None, None]),
    ):
        client, messages = direct(*before, chat_reply("OK")), with_results(spent)
        call = attempt(code.get_answer, client, "m", messages, offered, budget, **OPTIONS)
        call.expect_equal(sent(client, "tool_choice"), choices, "tool_choice")
        call.returns("OK")
        expect_sent(call, client, "m", OPTIONS, [tool.name for tool in offered])


@clause("7.7")
def test_each_option_goes_with_and_without_tool_choice(code):
    server = Reloadable()
    for tools in (order_tools()[0], []):
        for options in (EVERY_OPTION, {"parallel_tool_calls": False}):
            client = server.chat(look_ups("A1"), look_ups("A2"), ERROR_IN_200, chat_reply("OK"))
            call = attempt(code.get_answer, client, "m", ticket(), tools, 2, **afresh(options))
            call.returns("OK")
            expect_options(call, client, options)


@clause("7.8")
def test_any_good_reply(code, rng):
    forms = ["{}", "```json\n{}\n```", "<think>{{Hm}}</think> {}", f"<think>{LONG}</think>{{}}"]
    summaries = [" Two  spaces ", "É" * 120, "0", "Rejected: null"]
    for needs_human in (True, False):
        for priority, (form, summary) in enumerate(zip(forms, summaries, strict=True), 1):
            categories = (*distinct_ids(rng, 30), "", " Other ", "other", "发票")
            triage = {"category": categories[-priority], "priority": priority, "summary": summary}
            text = form.format(json.dumps(triage | {"needs_human": needs_human}))
            client, messages, (tools, _) = direct(chat_reply(text), GOOD), ticket(), order_tools()
            call = attempt(code.triage, client, "m", messages, tools, categories, **OPTIONS)
            call.returns({**parse_triage(text, categories), "fallback": None})
            call.expect_equal(messages, [*ticket(), said(text)], "messages")
            expect_sent(call, client, "m", OPTIONS)


@clause("7.8")
def test_a_good_reply_after_any_budget(code):
    for budget in (0, 1, 110):
        replies = [look_ups(*map(str, range(budget)))] if budget else []
        client = direct(*replies, GOOD)
        call = attempt(code.triage, client, "m", ticket(), order_tools()[0], CATEGORIES, budget)
        call.returns(ACCEPTED)
        call.expect_equal(
            sent(client, "tool_choice"), [None] * len(replies) + ["none"], "tool_choice"
        )


@clause("7.8")
def test_a_tools_error_is_a_result_whatever_its_kind(code):
    def fail(**_):
        raise error

    server, tools = Reloadable(), [replace(order_tools()[0][0], function=fail)]
    for error in (code.GiveUp("unavailable"), ContractError("a"), ReplyError("cut_off")):  # noqa: B007
        client, messages = server.chat(look_ups("A1"), GOOD), ticket()
        call = attempt(code.triage, client, "m", messages, tools, CATEGORIES)
        call.returns(ACCEPTED)
        expect_roles(call, messages, "user assistant tool assistant")


def expect_retry(code, replies, kept, error, categories, triage):
    """After `replies`, the history holds what is `kept`, and the feedback for `error`."""
    good = chat_reply(json.dumps(triage))
    # An earlier ticket's feedback takes nothing from this one's two attempts.
    earlier = [*ticket(), said("Hm"), code.feedback(ReplyError("cut_off")), said("Sorry")]
    for start in (ticket(), earlier + ticket()):
        client, messages, (tools, _) = direct(*replies, good), list(start), order_tools()
        call = attempt(code.triage, client, "m", messages, tools, categories, **OPTIONS)
        call.returns({**triage, "fallback": None})
        history, number = [*start, *kept, code.feedback(error)], len(replies) + 1
        call.expect_equal(sent(client, "messages")[-1], history, "history_sent", number=number)
        call.expect_equal(messages, [*history, message_of(good)], "messages")
        expect_sent(call, client, "m", OPTIONS)


@clause("7.9")
def test_any_bad_reply_is_fed_back(code, rng):
    categories, triage = some_triage(rng)
    for text in bad_texts(triage):
        error = raised_by(parse_triage, text, categories)
        expect_retry(code, [chat_reply(text)], [said(text or "")], error, categories, triage)


@clause("7.9")
def test_a_cut_off_reply_is_bad_even_if_it_parses(code, rng):
    categories, triage = some_triage(rng)
    looked_up = take_turn(message_of(look_ups("A1")), order_tools()[0])
    for cut in (chat_reply(json.dumps(triage), finish="length"), look_ups("A2", finish="length")):
        error = raised_by(read_message, cut["response"])
        expect_retry(code, [cut], [], error, categories, triage)
        expect_retry(code, [look_ups("A1"), cut], looked_up, error, categories, triage)


@clause("7.9")
def test_the_retry_may_use_what_is_left_of_the_budget(code):
    replies = [ERROR_IN_200, look_ups("A1"), BAD, ERROR_IN_200, look_ups("A2"), GOOD]
    client, (tools, ran) = Reloadable().chat(*replies), order_tools()
    call = attempt(code.triage, client, "m", ticket(), tools, CATEGORIES)
    call.returns(ACCEPTED)
    call.expect_equal(ran, ["A1", "A2"], "ran")
    call.expect_equal(sent(client, "tool_choice"), [None] * 5 + ["none"], "tool_choice")


@clause("7.9")
def test_the_retry_has_the_same_budget(code):
    for bad in (BAD, CUT_OFF):
        for replies, budget, choices in (
            ([bad], 0, ["none", "none"]),
            ([look_ups("A1"), bad], 1, [None, "none", "none"]),
            ([bad, look_ups("A1", "A2", "A3")], 3, [None, None, "none"]),
        ):
            client, (tools, _) = direct(*replies, GOOD), order_tools()
            call = attempt(code.triage, client, "m", ticket(), tools, CATEGORIES, budget)
            call.returns(ACCEPTED)
            call.expect_equal(sent(client, "tool_choice"), choices, "tool_choice")


@clause("7.9")
def test_the_same_bad_reply_on_a_history_that_is_used_again(code):
    server, good = Reloadable(), message_of(GOOD)
    for bad, kept, error in (
        (BAD, [message_of(BAD)], raised_by(parse_triage, message_of(BAD)["content"], CATEGORIES)),
        (CUT_OFF, [], raised_by(read_message, CUT_OFF["response"])),
    ):
        for start in (ticket(), [*ticket(), *kept, code.feedback(error)]):
            messages = afresh(start)
            for times in (1, 2):
                call = attempt(code.triage, server.chat(bad, GOOD), "m", messages, [], CATEGORIES)
                call.returns(ACCEPTED)
                added = [*kept, code.feedback(error), good] * times
                call.expect_equal(messages, start + added, "messages")


@clause("7.9")
def test_each_option_reaches_both_attempts(code):
    server, (offered, _) = Reloadable(), order_tools()
    for bad, tools in product((BAD, CUT_OFF), (offered, [])):
        client = server.chat(look_ups("A1"), bad, ERROR_IN_200, look_ups("A2"), GOOD)
        options = afresh(EVERY_OPTION)
        call = attempt(code.triage, client, "m", ticket(), tools, CATEGORIES, **options)
        call.returns(ACCEPTED)
        expect_options(call, client, EVERY_OPTION)


def borderline_replies():
    """A reply that one more step of tidying would change, and its triage or its error."""
    good, forms = message_of(GOOD)["content"], ["{}", "<think>a</think>{}", "```json\n{}\n```"]
    texts = [outer.format(inner.format(good)) for outer, inner in product(forms, repeat=2)]
    texts += [f"\ufeff{good}", f"`{good}`", f"{good}\n{good}", json.dumps(good), good[:-1]]
    texts += [f'{good[:-1]}, "priority": 2}}', f" \n{good[:-1]},}}", f"a</think>{good}"]
    texts += [good.replace('"Paid twice"', json.dumps(text)) for text in FRAGILE[:5]]
    for text in texts:
        try:
            verdict = parse_triage(text, CATEGORIES) | {"fallback": None}
        except ContractError as error:
            verdict = error
        yield chat_reply(text, reasoning_content=good), verdict


@clause("7.9")
def test_parse_triage_alone_judges_the_first_answer(code):
    server = Reloadable()
    for reply, verdict in borderline_replies():
        messages, bad = ticket(), isinstance(verdict, ContractError)
        call = attempt(code.triage, server.chat(reply, GOOD), "m", messages, [], CATEGORIES)
        call.returns(ACCEPTED if bad else verdict)
        retry = [code.feedback(verdict), message_of(GOOD)] if bad else []
        call.expect_equal(messages, [*ticket(), message_of(reply), *retry], "messages")


@clause("7.10")
def test_parse_triage_alone_judges_the_second_answer(code):
    server, filtered = Reloadable(), chat_reply("a", finish="content_filter")
    for reply, verdict in borderline_replies():
        call = attempt(code.triage, server.chat(filtered, reply), "m", ticket(), [], CATEGORIES)
        call.returns(handed_over("bad_reply") if isinstance(verdict, ContractError) else verdict)


@clause("7.10")
def test_any_two_bad_replies(code, rng):
    categories, triage = some_triage(rng)
    for reply in (*map(chat_reply, bad_texts(triage)), CUT_OFF):
        for first, second in ((reply, reply), (CUT_OFF, reply), (reply, CUT_OFF)):
            client, messages = direct(first, second, chat_reply(json.dumps(triage))), ticket()
            call = attempt(code.triage, client, "m", messages, [], categories)
            call.returns(handed_over("bad_reply"))
            call.value["category"] = "the caller's own"  # It must not turn up in the next result.
            expect_requests(call, client, 2)
            roles = ["" if each is CUT_OFF else "assistant" for each in (first, second)]
            expect_roles(call, messages, "user {} user {}".format(*roles))
    client = direct(BAD, look_ups("A1"), BAD, GOOD)
    call = attempt(code.triage, client, "m", ticket(), order_tools()[0], CATEGORIES, 1)
    call.returns(handed_over("bad_reply"))


@clause("7.11")
def test_each_reason_in_either_attempt(code):
    for before, roles in (([], "user"), ([BAD], "user assistant user"), ([CUT_OFF], "user user")):
        for replies, reason in (
            ([BUSY], "unavailable"),
            ([ERROR_IN_200, ERROR_IN_200], "provider_error"),
            ([look_ups("A1", "A2", "A3")], "over_budget"),
        ):
            client, messages = no_retries(*before, *replies, GOOD), ticket()
            call = attempt(code.triage, client, "m", messages, order_tools()[0], CATEGORIES)
            call.returns(handed_over(reason))
            call.value["category"] = "the caller's own"
            expect_requests(call, client, len(before + replies))
            expect_roles(call, messages, roles)
    for replies, budget in (([look_ups("A1")], 0), ([look_ups("A1"), BAD, look_ups("A2")], 1)):
        client = direct(*replies, GOOD)
        call = attempt(code.triage, client, "m", ticket(), order_tools()[0], CATEGORIES, budget)
        call.returns(handed_over("over_budget"))


@clause("7.11")
def test_our_own_mistakes_reach_the_caller(code):
    tools, _ = order_tools()
    tools[0].parameters["properties"]["order_id"]["pattern"] = "A.*"  # The gate can't enforce it.
    for before, statuses in (([], (400, 403, 404, 422)), ([BAD], (400, 401, 404))):
        for status in statuses:
            client, kind = scripted(*before, http_error(status, "No"), GOOD), OUR_MISTAKES[status]
            attempt(code.triage, client, "m", ticket(), [], CATEGORIES).raises(kind)
        for kind in OUR_BUGS:
            client = direct(*before, kind("Oops"), GOOD)
            attempt(code.triage, client, "m", ticket(), [], CATEGORIES).raises(kind)
        client = direct(*before, look_ups("A1"), GOOD)
        attempt(code.triage, client, "m", ticket(), tools, CATEGORIES).raises(SchemaError)


def short_runs(code, budget, tools):
    """Each way for a triage to end in a few replies: the replies, what each request carries (its
    history and its tool_choice), the history at the end, and the result or the error."""
    busy, no_key = sdk_error(openai.RateLimitError, 429), sdk_error(openai.AuthenticationError, 401)
    one, two = same_look_up(), look_ups("A1", "A2", content=message_of(GOOD)["content"])
    turns = [(reply, take_turn(message_of(reply), tools)) for reply in (one, two)]
    broke = raised_by(parse_triage, message_of(BAD)["content"], CATEGORIES)
    was_cut = raised_by(read_message, CUT_OFF["response"])
    bads = [(BAD, [message_of(BAD)], broke), (CUT_OFF, [], was_cut)]

    runs, going = [], [([], [], ticket(), False)]
    for replies, requests, history, retried in going:
        room = budget - [message["role"] for message in history].count("tool")
        requests = [*requests, (history, "none" if tools and room <= 0 else None)]
        ends = [(GOOD, [message_of(GOOD)], ACCEPTED)]
        if len(replies) < 2:
            ends += [(no_key, [], no_key), (busy, [], handed_over("unavailable"))]
        steps = [(reply, turn, retried) for reply, turn in turns if len(turn) - 1 <= room]
        ends += [(r, [], handed_over("over_budget")) for r, turn in turns if len(turn) - 1 > room]
        if retried:
            ends += [(reply, kept, handed_over("bad_reply")) for reply, kept, _ in bads]
        else:
            steps += [(reply, [*kept, code.feedback(why)], True) for reply, kept, why in bads]
        if replies[-1:] == [ERROR_IN_200]:
            ends += [(ERROR_IN_200, [], handed_over("provider_error"))]
        else:
            steps += [(ERROR_IN_200, [], retried)]
        runs += [([*replies, r], requests, history + added, end) for r, added, end in ends]
        if len(replies) < budget + 1:
            going += [([*replies, r], requests, history + added, flag) for r, added, flag in steps]
    return runs


@clause("7.11")
def test_every_short_run(code, monkeypatch):
    def carried(client):
        return list(zip(sent(client, "messages"), sent(client, "tool_choice"), strict=True))

    def outcome(number):
        budget, tools, replies = runs[number][:3]
        client, messages = server.chat(*replies, GOOD), ticket()
        try:
            end = code.triage(client, "m", messages, tools, CATEGORIES, budget)
        except openai.AuthenticationError as error:
            end = error
        return carried(client), messages, end

    monkeypatch.setattr("time.sleep", lambda _: None)  # A pause before a resend is allowed.
    server, (offered, _) = Reloadable(), order_tools()
    setups = [(0, offered), (1, []), (2, offered)]
    runs = [(*setup, *run) for setup in setups for run in short_runs(code, *setup)]
    for number, _ in suspects(outcome, enumerate(run[3:] for run in runs)):
        budget, tools, replies, requests, history, end = runs[number]
        client, messages = server.chat(*replies, GOOD), ticket()
        call = attempt(code.triage, client, "m", messages, tools, CATEGORIES, budget)
        if isinstance(end, Exception):
            call.raises(type(end))
        else:
            call.returns(end)
        expect_requests(call, client, len(replies))
        call.expect_equal(sent(client, "tool_choice"), [x for _, x in requests], "tool_choice")
        for place, got in enumerate(sent(client, "messages")):
            call.expect_equal(got, requests[place][0], "history_sent", number=place + 1)
        call.expect_equal(messages, history, "messages")

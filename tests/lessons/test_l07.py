"""Lesson 7's examples. Each test names the clause of TASK.md that it checks."""

import openai
import pytest

from callcheck.grading import attempt
from callcheck.replay import chat_reply, http_error, scripted
from solution.l02_contracts import parse_triage
from solution.l04_chat_tools import ReplyError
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


def expect_feedback(call, client, error):
    last = sent(client, "messages")[-1][-1]
    holds = last["role"] == "user" and error in last["content"]
    call.expect(holds, "feedback", got=last, error=error)


def error_from(function, *arguments):
    with pytest.raises(Exception, match=".") as caught:
        function(*arguments)
    return str(caught.value)


@clause("7.1")
def test_one_request_and_its_message(code):
    client, messages = scripted(chat_reply("Hello")), ticket()
    call = attempt(code.ask, client, "m", messages, [], max_tokens=50)
    call.returns(said("Hello"))
    call.expect_equal(messages, ticket(), "messages")
    call.expect_equal({"max_tokens": sent(client, "max_tokens")[0]}, {"max_tokens": 50}, "sent")


@clause("7.2")
def test_the_sdk_gets_past_one_429(code):
    attempt(code.ask, scripted(BUSY, chat_reply("Hello")), "m", ticket(), []).returns(said("Hello"))


@clause("7.2")
def test_three_429s_are_enough(code):
    client = scripted(BUSY, BUSY, BUSY, GOOD)
    call = attempt(code.ask, client, "m", ticket(), [])
    expect_reason(call, code.GiveUp, "unavailable")
    expect_requests(call, client, 3)


@clause("7.3")
def test_one_error_inside_a_200(code):
    client = scripted(ERROR_IN_200, chat_reply("Hello"))
    attempt(code.ask, client, "m", ticket(), []).returns(said("Hello"))


@clause("7.3")
def test_two_errors_inside_a_200(code):
    client = scripted(ERROR_IN_200, ERROR_IN_200, GOOD)
    call = attempt(code.ask, client, "m", ticket(), [])
    expect_reason(call, code.GiveUp, "provider_error")
    expect_requests(call, client, 2)


@clause("7.4")
def test_a_wrong_key(code):
    client = scripted(http_error(401, "Wrong key"), GOOD)
    attempt(code.ask, client, "m", ticket(), []).raises(openai.AuthenticationError)


@clause("7.4")
def test_a_cut_off_reply_is_not_resent(code):
    call = attempt(code.ask, scripted(CUT_OFF, GOOD), "m", ticket(), [])
    expect_reason(call, ReplyError, "cut_off")


@clause("7.5")
def test_two_look_ups_and_an_answer(code):
    client = scripted(look_ups("A1"), look_ups("A2"), chat_reply("Both are paid"))
    (tools, ran), messages = order_tools(), ticket()
    call = attempt(code.get_answer, client, "m", messages, tools, 3)
    call.returns("Both are paid")
    call.expect_equal(ran, ["A1", "A2"], "ran")
    expect_roles(call, messages, "user assistant tool assistant tool assistant")


@clause("7.5")
def test_an_answer_with_no_text(code):
    attempt(code.get_answer, scripted(chat_reply(None)), "m", ticket(), [], 2).returns("")


@clause("7.6")
def test_two_calls_with_room_for_one(code):
    client = scripted(look_ups("A1"), look_ups("A2", "A3"), GOOD)
    (tools, ran), messages = order_tools(), ticket()
    call = attempt(code.get_answer, client, "m", messages, tools, 2)
    expect_reason(call, code.GiveUp, "over_budget")
    call.expect_equal(ran, ["A1"], "ran")
    expect_roles(call, messages, "user assistant tool")


@clause("7.7")
def test_the_model_is_told_to_stop_calling(code):
    client = scripted(look_ups("A1"), chat_reply("Paid"))
    call = attempt(code.get_answer, client, "m", ticket(), order_tools()[0], 1)
    call.returns("Paid")
    call.expect_equal(sent(client, "tool_choice"), [None, "none"], "tool_choice")


@clause("7.8")
def test_a_look_up_and_a_good_reply(code):
    client = scripted(look_ups("A1"), GOOD)
    attempt(code.triage, client, "m", ticket(), order_tools()[0], CATEGORIES).returns(ACCEPTED)


@clause("7.9")
def test_a_bad_reply_and_then_a_good_one(code):
    client, messages = scripted(BAD, GOOD), ticket()
    call = attempt(code.triage, client, "m", messages, [], CATEGORIES)
    call.returns(ACCEPTED)
    expect_roles(call, messages, "user assistant user assistant")
    error = error_from(parse_triage, "It is about billing.", CATEGORIES)
    expect_feedback(call, client, error)


@clause("7.9")
def test_a_cut_off_reply_and_then_a_good_one(code):
    client, messages = scripted(CUT_OFF, GOOD), ticket()
    call = attempt(code.triage, client, "m", messages, [], CATEGORIES)
    call.returns(ACCEPTED)
    expect_roles(call, messages, "user user assistant")


@clause("7.10")
def test_two_bad_replies(code):
    client, messages = scripted(BAD, BAD, GOOD), ticket()
    call = attempt(code.triage, client, "m", messages, [], CATEGORIES)
    call.returns(handed_over("bad_reply"))
    expect_roles(call, messages, "user assistant user assistant")


@clause("7.11")
def test_a_provider_that_stays_busy(code):
    client = scripted(BUSY, BUSY, BUSY, GOOD)
    attempt(code.triage, client, "m", ticket(), [], CATEGORIES).returns(handed_over("unavailable"))


@clause("7.11")
def test_a_wrong_key_is_not_a_job_for_the_support_team(code):
    client = scripted(http_error(401, "Wrong key"), GOOD)
    attempt(code.triage, client, "m", ticket(), [], CATEGORIES).raises(openai.AuthenticationError)

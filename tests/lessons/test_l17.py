"""Lesson 17's examples. Here a token is one character of content, so you can count by eye.

A failure shows each message briefly: its role, its first words, and its length in brackets.
"""

from copy import deepcopy

import pytest

from callcheck.clock import awaited
from callcheck.grading import attempt
from callcheck.replay import tool_call
from solution.calls import Run
from tests.lessons.brief_messages import Brief

clause = pytest.mark.clause

RULES = Brief({"role": "system", "content": "Be brief."})
FIRST = Brief({"role": "user", "content": "Where is A1?"})
CALL = Brief(
    {"role": "assistant", "content": None, "tool_calls": [tool_call("find", {"id": "A1"})]}
)
RESULT = Brief(
    {"role": "tool", "tool_call_id": "call_1", "content": "It is in parcel P7".ljust(200, ".")}
)
STUB = RESULT | {"content": "[This result has been shortened.] P7"}
ANSWER = Brief({"role": "assistant", "content": "On its way."})
SECOND = Brief({"role": "user", "content": "And B2?"})
CHAT = [RULES, FIRST, CALL, RESULT, ANSWER, SECOND]  # 9 + 12 + 1 + 200 + 11 + 7 = 240 tokens


def characters(message):
    return len(message["content"] or ".")


def chat():
    return deepcopy(CHAT)


def summariser(text):
    async def summarise(old):
        summarise.given.append(old)
        return text

    summarise.given, summarise.__name__ = [], f"summariser({text!r:.40})"
    return summarise


@clause("17.1")
def test_a_call_stays_with_its_result(code):
    call = attempt(code.split, chat(), code.Window(2 * 227, count=characters))
    together = any(CALL in part and RESULT in part for part in call.value)
    call.expect(together, "whole_blocks")


@clause("17.2")
def test_what_must_be_kept_is_kept_with_no_room_at_all(code):
    call = attempt(code.split, chat()[:4], code.Window(0, count=characters))
    call.returns(([], [RULES, FIRST, CALL, RESULT]))


@clause("17.3")
def test_it_stops_at_the_first_block_that_is_too_large(code):
    call = attempt(code.split, chat(), code.Window(100, count=characters))
    call.returns(([FIRST, CALL, RESULT], [RULES, ANSWER, SECOND]))


@clause("17.4")
def test_an_old_result_becomes_a_stub(code):
    call = attempt(code.shorten, chat(), code.Window(200, count=characters))
    call.returns([RULES, FIRST, CALL, STUB, ANSWER, SECOND])


@clause("17.4")
def test_a_history_at_the_target_is_left_alone(code):
    attempt(code.shorten, chat(), code.Window(2 * 240, count=characters)).returns(CHAT)


@clause("17.5")
def test_a_result_that_the_model_has_not_read(code):
    attempt(code.shorten, chat()[:4], code.Window(200, count=characters)).returns(CHAT[:4])


@clause("17.6")
def test_a_dropped_fact_is_put_back(code):
    call = attempt(code.checked_summary, "A1 is on its way.", chat()[1:5], code.Window(100))
    call.returns(code.summary_message("A1 is on its way.", ["P7"]))


@clause("17.7")
@pytest.mark.parametrize("text", ["It is A2.", ""])
def test_a_made_up_fact_or_a_blank_is_no_summary(code, text):
    call = attempt(code.checked_summary, text, [Brief(FIRST)], code.Window(100))
    call.expect(call.value != code.summary_message("", ["A1"]), "no_summary")
    call.returns(None)


@clause("17.8")
def test_a_history_that_just_fits_is_left_alone(code):
    summarise = summariser("Not needed.")
    call = attempt(awaited(code.fit), chat(), code.Window(240, count=characters), summarise)
    call.returns(CHAT)
    call.expect_equal(summarise.given, [], "summarised")


@clause("17.9")
def test_a_summary_stands_for_the_old_messages(code):
    long = Brief(role="user", content="Where is A1?".ljust(300, "?"))
    messages, window = [RULES, long, ANSWER, SECOND], code.Window(200, count=characters)
    call = attempt(awaited(code.fit), deepcopy(messages), window, summariser("She wants A1."))
    call.returns([RULES, code.summary_message("She wants A1."), ANSWER, SECOND])


@clause("17.9")
@pytest.mark.parametrize("text", ["It is A2.", "Too long. " * 12])
def test_the_old_messages_stay_if_no_summary_will_do(code, earlier, text):
    messages = [Brief(role="user", content="Never wipe A1".ljust(120, "!")), Brief(SECOND)]
    window = code.Window(120, count=characters)
    call = attempt(awaited(code.fit), messages, window, summariser(text))
    call.expect(call.result != [code.summary_message("", ["A1"]), SECOND], "no_loss")
    call.raises(earlier("l04").ReplyError)


@clause("17.9")
def test_a_history_that_cannot_be_made_to_fit(code, earlier):
    call = attempt(awaited(code.fit), chat(), code.Window(15, count=characters), summariser(""))
    error = call.raises(earlier("l04").ReplyError)
    call.expect_equal(error.reason, "context_limit", "reason")


@clause("17.10")
def test_the_conversation_has_fewer_tokens_left_than_a_run_may_use(code, earlier):
    limits = earlier("l09").Limits
    each, whole = limits(steps=5, tokens=4000), limits(steps=100, tokens=10_000, cost=9.0)
    runs = [Run([], steps=2, tokens=3000), Run([], steps=3, tokens=4000)]
    call = attempt(code.what_is_left, each, whole, runs)
    call.expect(call.value == limits(steps=5, tokens=3000), "limit", name="tokens", value=3000)

"""Lesson 2's examples. Each test names the clause of TASK.md that it checks."""

import pytest

from callcheck.grading import attempt
from tests.lessons.helpers_l02 import CATEGORIES, GOOD, reply

clause = pytest.mark.clause


def accepts(code, **changes):
    attempt(code.parse_triage, reply(**changes), CATEGORIES).returns(GOOD | changes)


def refuses(code, raw, *mentions):
    attempt(code.parse_triage, raw, CATEGORIES).raises(code.ContractError, *mentions)


@clause("2.1")
def test_only_whitespace_goes(code):
    attempt(code.unwrap, ' {"a": 1}\n').returns('{"a": 1}')
    attempt(code.unwrap, 'Here you are: {"a": 1}').returns('Here you are: {"a": 1}')


@clause("2.2")
def test_a_think_block_with_a_draft_in_it(code):
    attempt(code.unwrap, '<think>{"a": 0}? No.</think>\n{"a": 1}').returns('{"a": 1}')


@clause("2.2")
def test_a_think_block_that_never_closes(code):
    attempt(code.unwrap, '<think>{"a": 0}').returns('<think>{"a": 0}')


@clause("2.3")
def test_a_fence(code):
    attempt(code.unwrap, '```json\n{"a": 1}\n```').returns('{"a": 1}')
    attempt(code.unwrap, '```\n{"a": 1}\n```').returns('{"a": 1}')
    attempt(code.unwrap, '<think>Easy.</think>\n```json\n{"a": 1}\n```').returns('{"a": 1}')


@clause("2.3")
def test_half_a_fence(code):
    attempt(code.unwrap, '```json\n{"a": 1}').returns('```json\n{"a": 1}')


@clause("2.4")
def test_a_good_reply(code):
    attempt(code.parse_triage, reply(), CATEGORIES).returns(GOOD)
    attempt(code.parse_triage, f"```json\n{reply()}\n```", CATEGORIES).returns(GOOD)
    attempt(code.parse_triage, reply(summary=" Charged twice "), CATEGORIES).returns(GOOD)


@clause("2.5")
def test_replies_that_are_not_one_object(code):
    for raw in ("It's a billing problem.", "", None, "[]", f"Here you are: {reply()}"):
        refuses(code, raw)


@clause("2.5")
def test_a_repeated_key(code):
    refuses(code, reply()[:-1] + ', "priority": 4}')


@clause("2.6")
def test_a_missing_field_and_an_extra_one(code):
    refuses(code, '{"category": "billing", "priority": 2, "summary": "Charged twice"}')
    refuses(code, reply(refund=400))


@clause("2.7")
def test_the_category(code):
    accepts(code, category="account")
    for category in ("refunds", "Billing", None):
        refuses(code, reply(category=category))


@clause("2.8")
def test_the_priority(code):
    for priority in (1, 4):
        accepts(code, priority=priority)
    for priority in (0, 5, "2", 2.0, True):
        refuses(code, reply(priority=priority))


@clause("2.9")
def test_the_summary(code):
    for summary in ("x", "x" * 120):
        accepts(code, summary=summary)
    for summary in ("", "   ", "x" * 121, 7):
        refuses(code, reply(summary=summary))


@clause("2.10")
def test_needs_human(code):
    accepts(code, needs_human=False)
    for flag in ("false", 1, None):
        refuses(code, reply(needs_human=flag))


@clause("2.11")
def test_what_the_errors_say(code):
    refuses(code, reply(refund=400), "refund")
    refuses(code, reply(category="refunds"), "category", *CATEGORIES, "refunds")
    refuses(code, reply(priority=7), "priority", 1, 4, 7)
    refuses(code, reply(summary=""), "summary", 120)
    refuses(code, reply(needs_human="maybe"), "needs_human", "true", "false", "maybe")

"""Lesson 16's examples. They run on a virtual clock, so a wait of any length takes no time."""

import asyncio

import pytest

from callcheck.replay import chat_reply, http_error
from lessons.worlds.bank import Bank, call_to, pay_tool, run_with
from solution.calls import (
    NOT_RUN,
    TIMED_OUT,
    UNKNOWN,
    Call,
    Result,
    error_result,
    typed,
)
from solution.l03_tool_gate import SchemaError
from tests.lessons.helpers_l16 import (
    BO,
    Turn,
    agent_of,
    done,
    expect_batches,
    expect_failure,
    expect_paid,
    expect_run,
    paying,
    performing,
    raising,
    read,
    stepping,
    write,
)

clause = pytest.mark.clause


@clause("16.1")
def test_an_async_tool(code):
    bank = Bank()
    tried = performing(code, call_to(bank.pay, BO))
    tried.returns(Result("ok", "paid"))
    tried.expect_equal(bank.payments, [("Bo", 40)], "payments")


@clause("16.1")
def test_a_plain_tool_whose_value_is_no_text(code):
    def double(n):
        return 2 * n

    performing(code, call_to(double, {"n": 21})).returns(Result("ok", "42"))


@clause("16.2")
def test_a_call_that_the_gate_refused(code):
    call = Call("call_1", "steal", {}, refusal="there is no such tool")
    performing(code, call).returns(error_result("refused", "there is no such tool"))


@clause("16.2")
def test_a_write_that_raises(code):
    error = OSError("the bank's reply was lost")
    expect_failure(code, raising(error), error)


@clause("16.2")
def test_a_read_that_raises(code):
    error = OSError("can't reach /balance?api_key=sk-123")
    expect_failure(code, raising(error, reads_only=True), error, secret="sk-123")


@clause("16.2")
def test_our_own_bug(code):
    error = SchemaError("a bad schema")
    performing(code, raising(error), error).raises(SchemaError)


@clause("16.3")
def test_a_slow_write_and_a_slow_read(code):
    performing(code, call_to(Bank(40).pay, BO, timeout=30)).returns(UNKNOWN)
    performing(code, call_to(Bank().balance, reads_only=True, timeout=1)).returns(TIMED_OUT)


@clause("16.4")
def test_reads_share_a_batch_and_a_write_has_its_own(code):
    calls = [read("a"), read("b"), write("c"), write("d"), read("e")]
    expect_batches(code, calls, [["a", "b"], ["c"], ["d"], ["e"]])


@clause("16.5")
def test_reads_overlap_and_are_answered_in_order(code):
    turn = Turn(code, [read("a", 3), read("b", 1), write("c", 2), read("d", 1)])
    turn.expect_no_error()
    turn.expect_starts(a=0, b=0, c=3, d=5)
    turn.expect_results(done("a"), done("b"), done("c"), done("d"))


@clause("16.6")
def test_cancelled_in_the_middle_of_a_write(code):
    turn = Turn(code, [read("a", 1), write("b", 4), write("c", 1)], cancel=2)
    turn.tried.raises(asyncio.CancelledError)
    turn.expect_results(done("a"), UNKNOWN, NOT_RUN)


@clause("16.7")
def test_an_answer_at_once(code):
    tried = stepping(code, agent_of(code, chat_reply("Hello.", tokens=(20, 3))))
    expect_run(tried, stop_reason="answered", answer="Hello.", steps=1, tokens=23)


@clause("16.8")
def test_a_turn_and_then_the_answer(code):
    agent = agent_of(code, paying(40), chat_reply("Paid."))
    tried = stepping(code, agent)
    expect_paid(tried, agent, 40)
    expect_run(tried, answer="Paid.", steps=2, turn=None)


@clause("16.9")
def test_the_providers_failure_is_a_stop(code):
    agent = agent_of(code, lambda _: http_error(503, "overloaded"))
    expect_run(stepping(code, agent), stop_reason="provider_error", steps=0)


@clause("16.9")
def test_a_repeat_is_stopped_before_it_runs(code):
    agent = agent_of(code, paying(40), paying(40), chat_reply("Paid."), repeats=1)
    tried = stepping(code, agent)
    expect_run(tried, stop_reason="repeat_limit", steps=2, turn=None)
    expect_paid(tried, agent, 40)


@clause("16.10")
def test_a_call_that_needs_approval_waits(code):
    bank = Bank()
    agent = agent_of(code, paying(40), tool=typed(pay_tool(bank.pay), needs_approval=True))
    tried = stepping(code, agent)
    expect_run(tried, stop_reason="needs_approval")
    tried.expect(tried.value.turn, "turn_kept", got=tried.value.turn)
    tried.expect_equal(bank.payments, [], "payments")


@clause("16.10")
def test_a_paused_run_carries_on_with_its_turn(code):
    agent = agent_of(code, chat_reply("Paid."))
    tried = stepping(code, agent, run_with([call_to(agent.bank.pay, BO)]))
    expect_paid(tried, agent, 40)
    expect_run(tried, answer="Paid.", steps=1)

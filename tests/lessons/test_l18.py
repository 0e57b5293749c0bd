"""Lesson 18's examples: a refund that waits for a manager, and is paid once."""

from dataclasses import replace

import pytest

from callcheck.clock import awaited
from callcheck.grading import attempt
from callcheck.replay import traffic
from lessons.worlds.refunds import (
    Bank,
    Killed,
    Process,
    clerk,
)
from solution.calls import UNKNOWN, Run
from solution.store import Saved
from tests.lessons.helpers_l18 import (
    HOUR,
    PAID,
    agent_for,
    call_to,
    expect_a_trace,
    expect_decision,
    expect_entries,
    expect_result,
    expect_stop,
    expect_stored,
    expect_tickets,
    new_store,
    store_with,
)

clause = pytest.mark.clause


@clause("18.1")
def test_the_same_call_has_the_same_ticket(code):
    saved, swapped = Saved("ada-1", Run([])), {"amount": 20, "order_id": "o1"}
    expect_tickets(code, (saved, call_to()), (saved, call_to(arguments=swapped)), same=True)


@clause("18.1")
def test_another_amount_or_run_has_another(code):
    saved, more = Saved("ada-1", Run([])), {"order_id": "o1", "amount": 75}
    expect_tickets(code, (saved, call_to()), (saved, call_to(arguments=more)), same=False)
    expect_tickets(code, (saved, call_to()), (replace(saved, id="ada-2"), call_to()), same=False)


@clause("18.2")
def test_a_read_a_write_and_a_refund(code):
    store = new_store()
    saved = store.load("ada-1")
    saved.run.steps = 1
    read = call_to(arguments={"n": 1}, position=1, needs_approval=False, reads_only=True)
    write = call_to(arguments={"n": 2}, position=2, needs_approval=False)
    calls = [read, write, call_to(position=3)]
    expect_entries(code, store, saved, calls, [None, "approved", "waiting"])


@clause("18.3")
def test_it_waits_until_there_is_a_decision(code):
    store = new_store()
    attempt(code.checkpoint, store, store.load("ada-1"), [call_to()]).returns(False)
    for entry in store.waiting():
        store.set_decision(entry.ticket, "approved")
    attempt(code.checkpoint, store, store.load("ada-1"), [call_to()]).returns(True)


@clause("18.4")
def test_a_yes_and_then_a_no(code):
    store = store_with("waiting")
    expect_decision(code, store, True, True, "approved")
    expect_decision(code, store, False, False, "approved")


@clause("18.4")
def test_a_yes_that_is_a_week_late(code):
    expect_decision(code, store_with("waiting", age=168 * HOUR), True, False, "waiting")


@clause("18.5")
def test_approved_denied_and_too_late(code):
    expect_result(code, store_with("approved"), PAID, runs=1)
    expect_result(code, store_with("denied"), code.DENIED, runs=0)
    expect_result(code, store_with("approved", age=2 * HOUR), code.EXPIRED, runs=0)


@clause("18.6")
def test_the_second_time_it_is_looked_up(code):
    store = store_with("approved")
    expect_stored(expect_result(code, store, PAID, runs=1), store, PAID)
    expect_result(code, store, PAID, runs=0)


@clause("18.7")
def test_the_process_dies_as_the_bank_pays(code):
    store = store_with("approved")

    async def refund():
        store.process.lasts = 0
        raise Killed

    done = attempt(awaited(code.perform_once), store, "t1", call_to(refund))
    done.raises(Killed)
    store.process = Process()
    expect_a_trace(done, store)
    expect_result(code, store, UNKNOWN, runs=0)


@clause("18.8")
def test_an_idempotent_tool_is_tried_again(code):
    store = store_with("approved", started=True)
    expect_stored(expect_result(code, store, PAID, runs=1, idempotent=True), store, PAID)


@clause("18.9")
def test_a_pause_a_yes_and_two_resumes(code):
    store, bank = new_store(), Bank()
    agent = agent_for(bank)
    expect_stop(code, agent, store, "needs_approval")
    for entry in store.waiting():
        store.set_decision(entry.ticket, "approved")
    expect_stop(code, agent, store, "answered")
    done = expect_stop(code, agent, store, "answered")
    done.expect_equal(bank.payments, [("o1", 20.0)], "payments")
    done.expect_equal(len(traffic(agent.client)), 2, "requests")


@clause("18.10")
def test_someone_else_saves_while_the_model_thinks(code):
    store, bank = new_store(), Bank()

    def slow_clerk(request):
        store.save(store.load("ada-1"))
        return clerk(request)

    done = expect_stop(code, agent_for(bank, slow_clerk, needs_approval=False), store, "overtaken")
    done.expect_equal(bank.payments, [], "payments")

"""Lesson 18's examples: a refund that waits for a manager, and is paid once."""

import asyncio
from dataclasses import replace

import pytest

from callcheck.clock import awaited
from callcheck.grading import attempt
from callcheck.replay import Script, traffic
from lessons.worlds.refunds import (
    COMPLAINT,
    Bank,
    Clock,
    Killed,
    MortalStore,
    Process,
    clerk,
    refund_tool,
)
from solution.calls import UNKNOWN, Call, Result, Run
from solution.l15_typed_tools import TypedTool
from solution.l16_agent import Agent
from solution.store import Saved

clause = pytest.mark.clause
HOUR = 3600  # an entry's lifetime
PAID = Result("ok", "paid")


def call_to(function=str, arguments=None, *, position=1, needs_approval=True, **settings):
    arguments = {"order_id": "o1", "amount": 20} if arguments is None else arguments
    tool = TypedTool("refund", "", {}, function, dict, **settings)
    return Call(f"call_1_{position}", "refund", arguments, tool, {}, "", needs_approval)


def new_store(now=1000.0):
    store = MortalStore(Process(), Clock(now))
    store.create("ada-1", Run(list(COMPLAINT)))
    return store


def store_with(decision, *, started=False, result=None, age=0, now=1000.0):
    """A store whose ticket "t1" was opened `age` seconds ago. With no decision, there is none."""
    store = new_store(now)
    if decision:
        store.open("t1", "ada-1", call_to(), decision)
    if started:
        store.mark_started("t1")
    if result:
        store.set_result("t1", result)
    store.clock.now += age
    store.process = Process()
    return store


def about(store):
    """What a failure says of the ticket "t1"."""
    if not (entry := store.entry("t1")):
        return None
    state = {"decision": entry.decision, "started": entry.started, "result": entry.result}
    return state | {"expires": entry.expires, "store.clock()": store.clock()}


def expect_tickets(code, one, other, same):
    first = attempt(code.ticket_for, *one)
    first.expect(isinstance(first.value, str) and len(first.value) <= 64, "short")
    second = attempt(code.ticket_for, *other)
    named = [one[0].id, one[1].id, one[1].name, one[1].arguments]
    second.expect((first.value == second.value) == same, "same" if same else "other", call=named)


def expect_entries(code, store, saved, calls, decisions):
    """After a checkpoint, these are all the entries. A decision of None stands for no entry."""
    done = attempt(code.checkpoint, store, saved, calls)
    done.expect(done.error is None, "no_error")
    done.expect_equal(vars(store.load(saved.id).run), vars(saved.run), "saved")
    found = [(x.run_id, x.arguments, x.decision, x.ticket) for x in store.entries("?", True)]
    wanted = [
        (saved.id, call.arguments, decision, attempt(code.ticket_for, saved, call).value)
        for call, decision in zip(calls, decisions, strict=True)
        if decision
    ]
    done.expect_equal(found, wanted, "entries")


def expect_decision(code, store, answer, counts, decision):
    entry = about(store)
    decided = attempt(code.decide, store, "t1", answer)
    decided.expect_equal(decided.value, counts, "for_entry", entry=entry)
    decided.expect_equal(getattr(store.entry("t1"), "decision", None), decision, "decision")


def expect_result(code, store, result, *, runs, does=lambda: "paid", **settings):
    """Perform "t1" with a tool that `does` this. It must be run `runs` times."""
    ran, entry = [], about(store)

    async def refund():
        ran.append(True)
        value = does()
        return await value if asyncio.iscoroutine(value) else value

    done = attempt(awaited(code.perform_once), store, "t1", call_to(refund, **settings))
    got = done.value
    done.expect(len(ran) == runs, "runs", got=len(ran), times=runs, entry=entry, tool=settings)
    if isinstance(result, str):
        done.expect_equal(getattr(got, "status", got), result, "status")
    else:
        done.expect_equal(got, result, "for_entry", entry=entry)
    return done


def expect_stored(done, store, result):
    done.expect_equal(store.entry("t1").result, result, "stored")


def expect_a_trace(done, store):
    """The process has ended while the tool ran. The next one has only the entry to go by."""
    done.expect(store.entry("t1").started, "trace", got=about(store))


def agent_for(bank, *replies, key=None, **settings):
    tools = [refund_tool(bank, key, **{"needs_approval": True} | settings)]
    return Agent(Script(*replies or [clerk]).async_client(), "scripted", tools)


def expect_stop(code, agent, store, reason):
    done = attempt(awaited(code.resume), agent, store, "ada-1")
    done.expect(isinstance(done.value, Run), "a_run")
    done.expect_equal(done.value.stop_reason, reason, "stop_reason")
    return done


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

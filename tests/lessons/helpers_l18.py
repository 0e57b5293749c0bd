"""What lesson 18's example tests and hidden tests are built from."""

import asyncio

from callcheck.clock import awaited
from callcheck.grading import attempt
from callcheck.replay import Script
from lessons.worlds.refunds import (
    COMPLAINT,
    Clock,
    MortalStore,
    Process,
    clerk,
    refund_tool,
)
from solution.calls import Call, Result, Run
from solution.l15_typed_tools import TypedTool
from solution.l16_agent import Agent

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
    done.expect_equal(waiting_first(found), waiting_first(wanted), "entries")


def waiting_first(entries):
    """Only the order of those that a person sees is promised."""
    waiting = [each for each in entries if each[2] == "waiting"]
    return waiting + sorted((each for each in entries if each not in waiting), key=lambda x: x[3])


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

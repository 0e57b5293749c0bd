"""Lesson 18's rules, with every state of an entry, a rival in every gap, and a crash anywhere."""

import asyncio
import importlib
import os
import sqlite3
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from functools import partial
from itertools import count, product

import pytest

from callcheck.clock import awaited
from callcheck.grading import attempt
from callcheck.replay import Script, chat_reply, http_error, tool_call, traffic
from lessons.worlds.refunds import Bank, Killed, Process, clerk, refund_tool
from solution.calls import UNKNOWN, Call, Result, Run
from solution.l03_tool_gate import Refused, SchemaError
from solution.l04_chat_tools import ReplyError
from solution.l09_guardrails import Limits
from solution.l16_agent import Agent
from solution.results import Failed
from solution.store import Damaged, Overtaken, Saved
from tests.hidden.edges import (
    FRAGILE,
    LOADED_NAMES,
    LOOK_ALIKES,
    MANY,
    TWIN_TEXTS,
    UNEQUAL,
    long_text,
)
from tests.hidden.near_names import ALL_NEAR
from tests.lessons.helpers_l18 import (
    HOUR,
    PAID,
    about,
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
IN_TIME = (0, 1, HOUR - 2**-10)
TOO_LATE = (HOUR, HOUR + 2**-10, 10**7)
NOWS = (0.0, 1000.25, 4e9)  # The real time is between them.
TRUTHY = ("no", "yes", "True", "approved", 1, 1.0, [False], "true", "denied", {"approved": True})
FALSY = (False, None, 0, "", 0.0, [], {})
NEARLY_EQUAL = (
    *(1, 1.0, True, "1", [1], "[1]", 0, 0.0, False, None, "None", "null", "", " ", [], {}, [[]]),
    *(20.001, 20.002, 0.3, 0.1 + 0.2, 2**53, 2**53 + 1, -1, -2, "o1", "O1", "o1 ", "o 1", "ｏ1"),
    *(
        "退款",
        "退货",
        "??",
        "\u00e9",
        "e\u0301",
        "e",
        [1, 2],
        [2, 1],
        [1, 2, 2],
        [1, [2]],
        ["a", 1],
    ),
    *({"a": 1}, {"A": 1}, {"b": 1}, [["a", 1]], {"a": None}, {"a": 1, "b": 2}, {"a": 2, "b": 1}),
    *({"a": {"b": 1}}, {"a": {"b": True}}, {"a": {"b": 1.0}}, {"a.b": 1}, '{"a": 1}'),
)
STOPS = (
    *("answered", "step_limit", "time_limit", "token_limit", "cost_limit", "repeat_limit"),
    *("result_limit", "cut_off", "model_refused", "empty_reply", "context_limit", "cancelled"),
    *("overtaken", "a_new_reason", "needs", "error", "Needs_approval", "provider_error ", " "),
)
# Each kind of call, by its settings, with the decision that its entry is opened with.
KINDS = (
    ({"needs_approval": False, "reads_only": True}, None),
    ({"needs_approval": False, "reads_only": True, "idempotent": True}, None),
    ({"needs_approval": False}, "approved"),
    ({"needs_approval": False, "idempotent": True}, "approved"),
    ({"reads_only": True}, "waiting"),
    ({"idempotent": True}, "waiting"),
    ({}, "waiting"),
)
REFUSED = Call("call_1_0", "refund", {"amount": "lots"}, refusal="that is no amount")


def raising(error):
    def does(*_):
        raise error

    return does


async def hang():
    await asyncio.sleep(10**4)


def just_before(store, method, rival):
    """Another process acts, once, just before this method's next call."""
    real = getattr(store, method)

    def late(*args, **kwargs):
        delattr(store, method)
        rival()
        return real(*args, **kwargs)

    setattr(store, method, late)


def expect_untouched(done, store):
    done.expect(not store.process.done, "untouched", got=store.process.done)


def expect_all_differ(code, pairs):
    seen = {}
    for pair in pairs:
        made = attempt(code.ticket_for, *pair)
        made.expect(isinstance(made.value, str) and len(made.value) <= 64, "short")
        if made.value in seen:
            expect_tickets(code, seen[made.value], pair, same=False)
        seen[made.value] = pair


@clause("18.1")
def test_arguments_that_are_nearly_equal(code, rng):
    saved, long = Saved(f"run-{rng.random()}", Run([])), long_text()
    values = [
        *NEARLY_EQUAL,
        *(text for x in "ab" for text in (x + long, long + x, long + x + long)),
    ]
    values += [[*range(500), last] for last in (0, 1)]
    each = [{}, {"y": 1}, {"X": 1}, {"x": "1,y=2"}, {"x": 1, "y": 2}, *({"x": x} for x in values)]
    each += [{f"field{n}": n == odd for n in range(40)} for odd in range(40)]
    expect_all_differ(code, [(saved, call_to(arguments=arguments)) for arguments in each])


@clause("18.1")
def test_any_change_counts_wherever_it_is(code):
    saved = Saved("ada-1", Run([]))
    for pair in (*UNEQUAL, *LOOK_ALIKES):
        expect_all_differ(code, [(saved, call_to(arguments={"a": [{"b": [x]}]})) for x in pair])
    for pair in TWIN_TEXTS:
        expect_all_differ(code, [(saved, call_to(arguments={x: 1})) for x in pair])
    deep, wide = [1, True], dict.fromkeys(map(str, range(MANY)), 0)
    for _ in range(40):
        deep = [{"a": [each]} for each in deep]
    each = [*deep, wide, wide | {"999": 1}, wide | {str(MANY - 1): 1}]
    each += [{name: x} for name in (*LOADED_NAMES, "key", "ticket", "timestamp") for x in (1, 2)]
    each += [{"a": {"b": 1}, "c": 2}, {"a": {"b": 1, "c": 2}}, {"a.b": 1, "c": 2}]
    expect_all_differ(code, [(saved, call_to(arguments=arguments)) for arguments in each])


@clause("18.1")
def test_no_argument_stands_in_for_an_id_or_a_name(code):
    taken = dict.fromkeys(["id", "run", "run_id", "saved", "call", "call_id", "name", "tool"], "a")
    calls = [replace(call_to(arguments=taken), id=id, name=name) for id in "ab" for name in "ab"]
    expect_all_differ(code, product([Saved(id, Run([])) for id in "ab"], calls))
    saved, call = Saved("ada-1", Run([])), call_to(arguments={"rows": [1]})
    first = attempt(code.ticket_for, saved, call).value
    call.arguments["rows"].append(2)
    second = attempt(code.ticket_for, saved, call)
    second.expect(
        second.value != first, "other", call=[saved.id, call.id, call.name, {"rows": [1]}]
    )


@clause("18.1")
def test_ids_and_names_that_are_nearly_equal(code):
    texts = ["a", "A", "a ", "", "1", "a1", "1a", "单", "双", "x" * 300 + "1", "x" * 300 + "2"]
    texts += [name for name in ALL_NEAR if name not in texts]
    triples = [
        tuple(x if n == place else "b" for n in range(3)) for x in texts for place in range(3)
    ]
    triples += [("r", f"call_{step}_{n}", "f") for step, n in product((1, 2, 11), repeat=2)]
    for joint in ("", *":|/-_,. \n\0"):  # These run together, if the parts are simply joined.
        triples += [(f"p{joint}q", "r", "s"), ("p", f"q{joint}r", "s"), ("p", "q", f"r{joint}s")]
    pairs = [(Saved(a, Run([])), replace(call_to(), id=b, name=c)) for a, b, c in triples]
    expect_all_differ(code, pairs)


@clause("18.1")
def test_nothing_else_counts(code, rng):
    keys = rng.sample(["a", "A", "b", "amount", "单号", "10", "9"], 7)

    def nested(keys):
        flat = {key: key for key in keys}
        return {key: [0, {"inner": flat}, [flat]] if key == "a" else flat for key in keys}

    saved, call = Saved("ada-1", Run([])), call_to(arguments=nested(keys))
    later = Run([{"role": "user", "content": "hi"}], "needs_approval", steps=3, tokens=9, turn={})
    others = [
        (saved, call_to(arguments=nested(keys[::-1]))),
        (Saved("ada-1", later, 7), call),
        (saved, call_to(repr, nested(keys), needs_approval=False, reads_only=True)),
        (saved, replace(call, checked={"amount": 1})),
        (saved, replace(call, tool=None, refusal="there is no such tool")),
        (saved, call_to(arguments=nested(keys), idempotent=True, timeout=1, strict=False)),
        (Saved("ada-1", Run([], answer="a", cost=0.5, events=[{}], asked={"a": 1})), call),
    ]
    for other in others:
        expect_tickets(code, (saved, call), other, same=True)
    alike = [*ALL_NEAR, *map(str, range(MANY))]
    pair = [dict.fromkeys(order, 0) for order in (alike, alike[::-1])]
    for depth in range(41):
        if depth in (0, 40):
            expect_tickets(code, *((saved, call_to(arguments=x)) for x in pair), same=True)
        pair = [{"a": [x]} for x in pair]
    word = "the same text"  # One object twice is as good as two that are equal.
    pair = [{"a": word, "b": other} for other in (word, " ".join(word.split()))]
    expect_tickets(code, *((saved, call_to(arguments=x)) for x in pair), same=True)


@clause("18.1")
def test_another_process_makes_the_same_ticket(code, monkeypatch):
    saved, call = Saved("ada-1", Run([])), call_to()
    attempt(code.ticket_for, saved, call_to(position=2))
    ticket = attempt(code.ticket_for, saved, call).value
    importlib.reload(code)
    code.hash = lambda value: hash((value, "Python salts this anew in each process"))
    with monkeypatch.context() as patch:
        patch.setattr(os, "getpid", lambda: 0)
        again = attempt(code.ticket_for, deepcopy(saved), deepcopy(call))
    again.expect_equal(again.value, ticket, "elsewhere")


@clause("18.2")
def test_any_turn(code, rng):
    turns = [[], *([kind] for kind in KINDS), KINDS, KINDS[::-1], rng.choices(KINDS, k=130)]
    for number, turn in enumerate(turns):
        store, run_id = new_store(), f"Run {rng.random()}"
        store.create(run_id, Run([]))
        saved = store.load(run_id)
        calls = [call_to(None, {"n": n % 3}, position=n, **x[0]) for n, x in enumerate(turn, 1)]
        decisions = [decision for _, decision in turn]
        if number % 2:
            calls, decisions = [REFUSED, *calls], [None, *decisions]
        for _ in range(2):
            saved.run.tokens += rng.randint(1, 99)
            expect_entries(code, store, saved, calls, decisions)


@clause("18.2")
def test_it_is_the_call_that_needs_approval_and_not_the_tool(code):
    small = call_to(needs_approval=False)
    for rule in (lambda *_: False, True):
        store, small = new_store(), replace(small, tool=replace(small.tool, needs_approval=rule))
        expect_entries(code, store, store.load("ada-1"), [small], ["approved"])
    store, asks = new_store(), replace(REFUSED, needs_approval=True)
    expect_entries(code, store, store.load("ada-1"), [asks], ["waiting"])


@clause("18.2")
def test_an_entry_that_is_there_already_stops_nothing(code):
    calls = [call_to(), call_to(position=2, needs_approval=False), call_to(position=3)]
    for decision, age in product(("waiting", "approved", "denied"), (0, HOUR)):
        saved = (store := new_store()).load("ada-1")
        store.open(attempt(code.ticket_for, saved, calls[0]).value, "ada-1", calls[0], decision)
        store.clock.now += age
        saved.run.tokens += 1
        expect_entries(code, store, saved, calls, [decision, "approved", "waiting"])


@clause("18.2")
def test_a_run_that_has_not_changed_is_saved_too(code):
    for calls in ([], [REFUSED], [call_to()], [call_to(needs_approval=False)]):
        saved = (store := new_store()).load("ada-1")
        for _ in range(2):
            attempt(code.checkpoint, store, saved, calls)
        store.save(store.load("ada-1"))
        attempt(code.checkpoint, store, saved, calls).raises(Overtaken)


@clause("18.2")
def test_a_save_that_fails_opens_nothing(code):
    for calls in ([], [call_to()], [call_to(needs_approval=False)]):
        store = new_store()
        stale = store.load("ada-1")
        store.save(store.load("ada-1"))
        done = attempt(code.checkpoint, store, stale, calls)
        done.raises(Overtaken)
        done.expect_equal(store.entries_of("ada-1"), [], "no_entries")
    for error in (sqlite3.OperationalError("database is locked"), Damaged("bad"), TypeError()):
        store = new_store()
        just_before(store, "save", raising(error))
        done = attempt(code.checkpoint, store, store.load("ada-1"), calls)
        done.raises(type(error))
        done.expect_equal(store.entries_of("ada-1"), [], "no_entries")


def expect_ready(code, states, now=1000.0):
    """Each state is an entry's decision and its age, or None for a read."""
    store = new_store(now)
    saved, calls = store.load("ada-1"), []
    store.open("of another run", "bo-1", call_to(), "waiting")
    store.open("of another turn", "ada-1", call_to(), "waiting")
    for position, state in enumerate(states, 1):
        calls.append(call_to(position=position, **({} if state else KINDS[0][0])))
        if state:
            store.clock.now = now - state[1]
            store.open(
                attempt(code.ticket_for, saved, calls[-1]).value, "ada-1", calls[-1], state[0]
            )
    store.clock.now = now
    ready = not any(state and state[0] == "waiting" and state[1] < HOUR for state in states)
    done = attempt(code.checkpoint, store, saved, calls)
    done.expect_equal(done.value, ready, "ready", states=states)


@clause("18.3")
def test_any_decisions_at_any_age(code, rng):
    for decision, age in product(("waiting", "approved", "denied"), IN_TIME + TOO_LATE):
        expect_ready(code, [(decision, age)], rng.choice(NOWS))
    for now, age in product(NOWS, (IN_TIME[-1], HOUR)):
        expect_ready(code, [("waiting", age)], now)
    settled = [None, ("approved", 0), ("denied", 0), ("waiting", HOUR), ("approved", HOUR)]
    for pair in product([*settled, ("waiting", 0)], repeat=2):
        expect_ready(code, pair)
    many = rng.choices(settled, k=70)
    for states in ([], many, [*many, ("waiting", 1)], [None, ("waiting", 1), *settled]):
        expect_ready(code, states)


@clause("18.3")
def test_new_calls_of_each_kind(code):
    for settings, decision in KINDS:
        store, calls = new_store(), [REFUSED, call_to(**settings)]
        attempt(code.checkpoint, store, store.load("ada-1"), calls).returns(decision != "waiting")


@clause("18.3")
def test_an_entry_goes_on_waiting_when_the_rule_changes(code):
    store = new_store()
    for call in (call_to(), call_to(needs_approval=False)):
        attempt(code.checkpoint, store, store.load("ada-1"), [call]).returns(False)


def lifetimes():
    """A store's lifetime and its clock, an entry's age, and whether the entry has expired then."""
    for lifetime, now in ((0, 0.0), (0.5, 4e9), (60, -60.0), (10**6, 1000.25)):
        yield lifetime, now, lifetime, True
        if lifetime:
            yield lifetime, now, lifetime - 2**-20, False


def store_for(lifetime, now):
    store = new_store(now)
    store.lifetime = lifetime
    return store


def aged(decision, lifetime, now, age):
    """As `store_with`. The store's lifetime has changed since, which moves no entry's end."""
    store = store_for(lifetime, now)
    store.open("t1", "ada-1", call_to(), decision)
    store.clock.now, store.lifetime, store.process = now + age, HOUR, Process()
    return store


@clause("18.3")
def test_a_store_with_another_lifetime(code):
    for (lifetime, now, age, expired), reads_only in product(lifetimes(), (False, True)):
        store, calls = store_for(lifetime, now), [call_to(reads_only=reads_only)]
        attempt(code.checkpoint, store, store.load("ada-1"), calls).returns(not lifetime)
        store.clock.now += age
        attempt(code.checkpoint, store, store.load("ada-1"), calls).returns(expired)


@clause("18.3")
def test_another_process_has_opened_and_decided_a_moment_ago(code):
    for decision, needs_approval in product(("waiting", "approved", "denied"), (False, True)):
        saved, call = (store := new_store()).load("ada-1"), call_to(needs_approval=needs_approval)
        ticket = attempt(code.ticket_for, saved, call).value
        just_before(
            store, "open", partial(type(store).open, store, ticket, "ada-1", call, decision)
        )
        done = attempt(code.checkpoint, store, saved, [call])
        done.expect_equal(done.value, decision != "waiting", "rival", method="open")


@clause("18.4")
def test_only_true_is_a_yes(code):
    for answer in (True, *TRUTHY, *FALSY):
        decision = "approved" if answer is True else "denied"
        expect_decision(code, store_with("waiting"), answer, True, decision)


@clause("18.4")
def test_any_entry_at_any_age(code):
    for before, answer in product(("waiting", "approved", "denied", None), (True, False)):
        for age, now in product(IN_TIME + TOO_LATE, NOWS if before == "waiting" else [1000.0]):
            store = store_with(before, age=age, now=now)
            for ticket in ("T1", "t10", "t1 "):
                store.open(ticket, "ada-1", call_to(), "waiting")
            counts = before == "waiting" and age < HOUR
            after = ("approved" if answer else "denied") if counts else before
            store.process = Process()
            expect_decision(code, store, answer, counts, after)
            changes = store.process.done
            attempt.latest.expect(len(changes) == counts, "only_that", got=changes)


@clause("18.4")
def test_an_answer_under_another_lifetime_or_for_another_ticket(code):
    for (*times, expired), answer in product(lifetimes(), (True, "yes")):
        after = "waiting" if expired else "approved" if answer is True else "denied"
        expect_decision(code, aged("waiting", *times), answer, not expired, after)
    store = store_with("waiting")
    for ticket in ("", "t", "T1", " t1", "t1\n", "t_"):
        (done := attempt(code.decide, store, ticket, True)).returns(False)
        expect_untouched(done, store)
    for answer, result in product((True, False), (None, PAID)):
        store = store_with("approved", started=True, result=result)
        expect_decision(code, store, answer, False, "approved")


@clause("18.4")
def test_another_manager_is_a_moment_quicker(code):
    for answer, theirs in product((True, False), ("approved", "denied")):
        store = store_with("waiting")
        just_before(store, "set_decision", lambda s=store, d=theirs: s.set_decision("t1", d))
        done = attempt(code.decide, store, "t1", answer)
        done.expect_equal(done.value, False, "rival", method="set_decision")
        done.expect_equal(store.entry("t1").decision, theirs, "decision")


@clause("18.5")
def test_any_entry_that_nobody_has_started(code, rng):
    ages = IN_TIME + TOO_LATE
    for decision, age, (settings, _) in product(("approved", "denied", "waiting"), ages, KINDS):
        store = store_with(decision, age=age, now=rng.choice(NOWS))
        if decision == "approved" and age < HOUR:
            expect_result(code, store, PAID, runs=1, **settings)
        else:
            result = code.DENIED if decision == "denied" else code.EXPIRED
            expect_untouched(expect_result(code, store, result, runs=0, **settings), store)


@clause("18.5")
def test_a_call_with_no_entry(code):
    def key_if_any():
        with suppress(Exception):
            return code.call_key()
        return "no key"

    store = store_with(None)
    store.open("t2", "ada-1", call_to(), "approved")
    store.process = Process()
    for settings, needs_one in KINDS * 2:
        result, runs = (code.EXPIRED, 0) if needs_one else (PAID, 1)
        expect_untouched(expect_result(code, store, result, runs=runs, **settings), store)
    expect_result(code, store, "failed", runs=1, does=raising(ValueError()), **KINDS[0][0])
    done = attempt(awaited(code.perform_once), store, "t1", REFUSED)
    done.expect_equal(getattr(done.value, "status", None), "refused", "status")
    asks = replace(REFUSED, needs_approval=True)
    attempt(awaited(code.perform_once), store, "t1", asks).returns(code.EXPIRED)
    for settings, _ in KINDS[:2]:
        done = expect_result(code, store, "timed_out", runs=1, does=hang, **settings)
        expect_untouched(done, store)
        expect_result(code, store, Result("ok", "no key"), runs=1, does=key_if_any, **settings)


@clause("18.5")
def test_an_approval_under_another_lifetime_or_for_a_tool_that_has_gone(code):
    for *times, expired in lifetimes():
        result, runs = (code.EXPIRED, 0) if expired else (PAID, 1)
        expect_result(code, aged("approved", *times), result, runs=runs)
    statuses = {"approved": "refused", "denied": "denied", "waiting": "expired"}
    for decision, status in statuses.items():
        done = attempt(awaited(code.perform_once), store_with(decision), "t1", REFUSED)
        done.expect_equal(getattr(done.value, "status", None), status, "status")


@clause("18.5")
def test_an_entry_is_read_afresh_each_time(code):
    store = store_with(None)
    expect_result(code, store, code.EXPIRED, runs=0)
    store.open("t1", "ada-1", call_to(), "waiting")
    expect_result(code, store, code.EXPIRED, runs=0)
    store.set_decision("t1", "approved")
    expect_result(code, store, PAID, runs=1)


@clause("18.5")
def test_the_tool_can_read_its_key(code):
    for settings, _ in KINDS:
        store, key = store_with("approved"), Result("ok", "t1")
        expect_result(code, store, key, runs=1, does=code.call_key, **settings)


@clause("18.6")
def test_whatever_came_of_it_is_remembered(code):
    texts = ("", "unknown", UNKNOWN.content, code.DENIED.content, f"退款 {long_text()} ", *FRAGILE)
    outcomes = [
        *(("ok", lambda text=text: text, {}) for text in texts),
        *(("ok", lambda: "paid", settings) for settings, _ in KINDS),
        ("failed", raising(Failed("unknown card")), {"reads_only": True}),
        ("refused", raising(Refused("too much")), {}),
        ("timed_out", hang, {"reads_only": True}),
    ]
    for (status, does, settings), idempotent in product(outcomes, (False, True)):
        store, settings = store_with("approved"), settings | {"idempotent": idempotent}
        result = Result("ok", does()) if status == "ok" else status
        done = expect_result(code, store, result, runs=1, does=does, **settings)
        expect_stored(done, store, done.value)
        expect_result(code, store, done.value, runs=0, **settings)


@clause("18.6")
def test_a_result_from_another_process_at_any_age(code, rng):
    results = [Result(x, str(rng.random())) for x in ("ok", "failed", "refused", "timed_out")]
    for result, age in product([*results, Result("ok", "")], (0, *TOO_LATE)):
        store = store_with("approved", started=True, result=result, age=age)
        for settings, _ in KINDS:
            expect_result(code, store, result, runs=0, **settings)
        attempt(awaited(code.perform_once), store, "t1", REFUSED).returns(result)


@clause("18.6")
def test_a_refusal_by_the_gate_is_remembered_too(code):
    done = attempt(awaited(code.perform_once), store := store_with("approved"), "t1", REFUSED)
    expect_stored(done, store, done.value)


@clause("18.6")
def test_a_call_that_ends_after_its_entry_has_expired(code):
    store = store_with("approved", age=HOUR - 1)

    def slowly():
        store.clock.now += 5
        return "paid"

    expect_stored(expect_result(code, store, PAID, runs=1, does=slowly), store, PAID)


@clause("18.6")
def test_an_unknown_outcome_is_not_stored(code):
    for does, idempotent in product((hang, raising(ConnectionError())), (False, True)):
        store = store_with("approved")
        done = expect_result(code, store, UNKNOWN, runs=1, does=does, idempotent=idempotent)
        expect_stored(done, store, None)


@clause("18.7")
def test_it_is_marked_before_it_runs(code):
    for settings, _ in KINDS:
        store, seen = store_with("approved"), []
        look = lambda store=store, seen=seen: seen.append(store.entry("t1").started)  # noqa: E731
        done = expect_result(code, store, "ok", runs=1, does=look, **settings)
        done.expect(seen == [True], "marked", got=about(store))


@clause("18.7")
def test_started_and_never_finished(code):
    for age, (settings, _) in product(IN_TIME + TOO_LATE, KINDS):
        if age >= HOUR or not settings.get("idempotent"):
            store = store_with("approved", started=True, age=age)
            expect_untouched(expect_result(code, store, UNKNOWN, runs=0, **settings), store)


@clause("18.7")
def test_another_process_is_a_moment_quicker(code):
    for settings in (x for x, _ in KINDS if not x.get("idempotent")):
        store, ran = store_with("approved"), []
        just_before(store, "mark_started", lambda store=store: store.mark_started("t1"))
        call = call_to(partial(ran.append, True), **settings)
        done = attempt(awaited(code.perform_once), store, "t1", call)
        done.expect_equal(done.value, UNKNOWN, "rival", method="mark_started")
        done.expect(not ran, "runs", got=len(ran), times=0, entry=about(store), tool=settings)
        expect_stored(done, store, None)


@clause("18.7")
def test_a_call_that_cannot_be_marked_is_not_run(code):
    for idempotent in (False, True):
        store, ran = store_with("approved"), []
        store.mark_started = raising(sqlite3.OperationalError("database is locked"))
        call = call_to(partial(ran.append, True), idempotent=idempotent)
        done = attempt(awaited(code.perform_once), store, "t1", call)
        done.expect(not ran, "runs", got=len(ran), times=0, entry=about(store), tool={})


@clause("18.7")
def test_a_try_that_is_interrupted_stays_in_doubt(code):
    for error in (asyncio.CancelledError, SchemaError):
        store = store_with("approved")

        async def refund(error=error):
            raise error("stopped")

        done = attempt(awaited(code.perform_once), store, "t1", call_to(refund))
        expect_stored(done, store, None)
        expect_a_trace(done, store)
        expect_result(code, store, UNKNOWN, runs=0)


@clause("18.8")
def test_a_second_try_has_the_same_key_until_it_expires(code):
    for age, asks, reads_only in product(IN_TIME + TOO_LATE, (False, True), (False, True)):
        store = store_with("approved", started=True, age=age)
        result, runs = (Result("ok", "t1"), 1) if age < HOUR else (UNKNOWN, 0)
        settings = {"idempotent": True, "needs_approval": asks, "reads_only": reads_only}
        done = expect_result(code, store, result, runs=runs, does=code.call_key, **settings)
        expect_stored(done, store, result if runs else None)


@clause("18.8")
def test_a_second_try_that_fails_proves_nothing(code):
    store = store_with("approved", started=True)
    failures = [raising(kind("busy")) for kind in (ValueError, Refused, ConnectionError)]
    for does, reads_only in product([*failures, hang], (False, True)):
        settings = {"idempotent": True, "reads_only": reads_only}
        expect_stored(
            expect_result(code, store, UNKNOWN, runs=1, does=does, **settings), store, None
        )
    empty = Result("ok", "")
    expect_stored(
        expect_result(code, store, empty, runs=1, does=str, idempotent=True), store, empty
    )


@clause("18.8")
def test_second_by_a_moment(code):
    for does, result in ((lambda: "paid", PAID), (raising(ValueError("key in use")), UNKNOWN)):
        store = store_with("approved")
        just_before(store, "mark_started", lambda store=store: store.mark_started("t1"))
        done = attempt(awaited(code.perform_once), store, "t1", call_to(does, idempotent=True))
        done.expect_equal(done.value, result, "rival", method="mark_started")
        expect_stored(done, store, PAID if result == PAID else None)


@clause("18.8")
def test_any_try_is_judged_by_its_status_though_the_entry_expires_meanwhile(code):
    for started, text in product((False, True), ('{"error": "none"}', UNKNOWN.content, None)):
        store = store_with("approved", started=started, age=HOUR - 1)

        def slowly(store=store, text=text):
            store.clock.now += 5
            return text or raising(Refused("busy"))()

        result = Result("ok", text) if text else UNKNOWN if started else "refused"
        done = expect_result(code, store, result, runs=1, does=slowly, idempotent=True)
        expect_stored(done, store, None if result == UNKNOWN else done.value)


@clause("18.8")
def test_the_tool_has_gone_since_the_first_try(code):
    store = store_with("approved", started=True)
    done = attempt(awaited(code.perform_once), store, "t1", REFUSED)
    done.expect_equal(done.value, UNKNOWN, "for_entry", entry=about(store))


def store_stopped_by(reason, **fields):
    store = new_store()
    saved = store.load("ada-1")
    store.save(replace(saved, run=replace(saved.run, stop_reason=reason, **fields)))
    store.process = Process()
    return store


def expect_saved(done, store):
    done.expect_equal(vars(store.load("ada-1").run), vars(done.value), "saved")


@clause("18.9")
def test_a_run_that_is_over_stays_as_it_is(code, rng):
    agent = agent_for(Bank())
    asks = chat_reply(calls=[tool_call("refund", {"order_id": "o1", "amount": 20})])
    for reason, turn in product(STOPS, (None, asks["response"]["choices"][0]["message"])):
        store = store_stopped_by(reason, steps=rng.randint(0, 5), detail="why", turn=turn)
        done = expect_stop(code, agent, store, reason)
        expect_untouched(done, store)
        expect_saved(done, store)
        done.expect_equal(len(traffic(agent.client)), 0, "requests")


@clause("18.9")
def test_it_is_saved_however_it_stops(code, rng):
    endings = [
        ("", chat_reply("Done."), "answered"),
        ("provider_error", chat_reply("Do", finish="length"), "cut_off"),
        ("provider_error", clerk, "needs_approval"),
        ("needs_approval", http_error(200, "try later"), "provider_error"),
        ("provider_error", http_error(200, "try later"), "provider_error"),
    ]
    for before, reply, after in endings:
        store = store_stopped_by(before, tokens=(tokens := rng.randint(1000, 9000)))
        done = expect_stop(code, agent := agent_for(Bank(), reply), store, after)
        expect_saved(done, store)
        done.expect_equal(len(traffic(agent.client)), 1, "requests")
        done.expect(done.value.tokens >= tokens, "counted", got=done.value.tokens, tokens=tokens)


def agent_that(ends):
    """Its `carry_on` only awaits `ends(run, runner)`, and its `tries` has the runs that it got."""
    agent = agent_for(Bank())
    agent.tries = []

    async def carry_on(run, runner=None):
        agent.tries.append(run)
        await ends(run, runner)
        return run

    agent.carry_on = carry_on
    return agent


def stopping(reason):
    async def ends(run, runner):
        run.tokens += 1  # as a summary of the history would
        run.stop(reason)

    return agent_that(ends)


@clause("18.9")
def test_it_is_saved_though_it_took_no_step(code):
    unfinished = ("", "needs_approval", "provider_error")
    for before, after in product(unfinished, unfinished + STOPS[:13]):
        store = store_stopped_by(before, steps=10**4, answer="An earlier one." if before else None)
        store.open("of another turn", "ada-1", call_to(), "waiting")
        done = expect_stop(code, agent := stopping(after), store, after)
        done.expect_equal(len(agent.tries), 1, "requests")
        expect_saved(done, store)


@clause("18.9")
def test_each_id_has_its_own_run_which_is_loaded_afresh(code):
    store, agent = new_store(), agent_for(Bank(), lambda _: chat_reply("Done."))
    ids = ("Ada-1", " ada-1", "ada-10", "", "退款")
    for steps, id in enumerate(ids):
        store.create(id, Run([{"role": "user", "content": "Hi."}], steps=steps))
    for steps, id in enumerate(ids, 1):
        done = attempt(awaited(code.resume), agent, store, id)
        done.expect_equal(getattr(done.value, "steps", None), steps, "own_run")
        done.expect_equal(vars(store.load(id).run), vars(done.value), "saved")
    saved = store.load(id)
    saved.run.stop("provider_error")
    store.save(saved)
    done = attempt(awaited(code.resume), agent, store, id)
    done.expect_equal(done.value.steps, steps + 1, "own_run")


@clause("18.9")
def test_a_no_and_an_answer_that_never_comes(code):
    for status in ("denied", "expired"):
        store, bank = new_store(), Bank()
        agent = agent_for(bank)
        for _ in range(2):
            expect_saved(expect_stop(code, agent, store, "needs_approval"), store)
        for entry in store.waiting() if status == "denied" else ():
            store.set_decision(entry.ticket, "denied")
        store.clock.now += HOUR * (status == "expired")
        done = expect_stop(code, agent, store, "answered")
        done.expect_equal(
            [x["status"] for x in done.value.events if "status" in x], [status], "log"
        )
        done.expect_equal(bank.payments, [], "payments")


@clause("18.9")
def test_each_refund_needs_its_own_yes_and_the_limits_hold(code, rng):
    store, bank, amount = new_store(), Bank(), rng.randint(1, 999)
    asks = chat_reply(calls=[tool_call("refund", {"order_id": "o1", "amount": amount})])
    tools = [refund_tool(bank, code.call_key, needs_approval=True)]
    agent = Agent(Script(lambda _: asks).async_client(), "scripted", tools, limits=Limits(steps=2))
    for paid, reason in enumerate(["needs_approval", "needs_approval", "step_limit"]):
        done = expect_stop(code, agent, store, reason)
        done.expect_equal(bank.payments, [("o1", float(amount))] * paid, "payments")
        for entry in store.waiting():
            store.set_decision(entry.ticket, "approved")
    expect_saved(done, store)


def holdings(store):
    return {"version": store.load("ada-1").version, "entries": store.entries_of("ada-1")}


@clause("18.10")
def test_overtaken_at_any_save(code):
    for before_request, paid in ((1, 0), (2, 1)):
        store, bank, requests, left = new_store(), Bank(), count(1), []

        def slow_clerk(request, store=store, requests=requests, when=before_request, left=left):
            if next(requests) == when:
                store.save(store.load("ada-1"))
                left.append(holdings(store))
            return clerk(request)

        agent = agent_for(bank, slow_clerk, needs_approval=False)
        done = expect_stop(code, agent, store, "overtaken")
        done.expect_equal([holdings(store)], left, "untouched")
        done.expect_equal(len(bank.payments), paid, "paid")
        done.expect_equal(done.value.steps, before_request, "own_run")


def failing_once(store, number, error):
    """That save raises, and any later one would work. The list has each that was tried."""
    tried, save = [], store.save

    def failing(saved):
        tried.append("save")
        if len(tried) == number:
            raise error
        save(saved)

    store.save = failing
    return tried


@clause("18.10")
def test_no_save_follows_one_that_has_failed(code):
    errors = (Overtaken("elsewhere"), sqlite3.OperationalError("database is locked"), KeyError())
    endings = [(clerk, 1), (clerk, 2), (chat_reply("Done."), 1), (http_error(200, "later"), 1)]
    for error, (reply, number), asks in product(errors, endings, (False, True)):
        tried = failing_once(store := store_stopped_by("provider_error"), number, error)
        done = attempt(
            awaited(code.resume), agent_for(Bank(), reply, needs_approval=asks), store, "ada-1"
        )
        if isinstance(error, Overtaken):
            done.expect(isinstance(done.value, Run), "a_run")
            done.expect_equal(done.value.stop_reason, "overtaken", "stop_reason")
        else:
            done.raises(type(error))
        done.expect(len(tried) == number, "untouched", got=tried[number:])


@clause("18.10")
def test_the_run_that_comes_back_is_yours_though_the_rival_has_finished(code):
    store = new_store()

    async def ends(run, runner):
        rival = store.load("ada-1")
        rival.run.steps, rival.run.stop_reason = 9, "answered"
        store.save(rival)
        store.process = Process()
        run.steps, run.answer, run.stop_reason = 2, "Mine.", "answered"

    done = expect_stop(code, agent_that(ends), store, "overtaken")
    done.expect_equal(done.value.steps, 2, "own_run")
    expect_untouched(done, store)


@clause("18.10")
def test_any_exception_from_carrying_on_gets_through(code):
    for kind in (ReplyError, Refused, TimeoutError, ConnectionError, KeyError, RuntimeError):
        store = store_stopped_by("")

        async def ends(run, runner, kind=kind, store=store):
            run.stop("answered")
            store.process = Process()
            raise kind("ours")

        agent = agent_that(ends)
        done = attempt(awaited(code.resume), agent, store, "ada-1")
        done.raises(kind)
        expect_untouched(done, store)
        done.expect_equal(len(agent.tries), 1, "requests")


@clause("18.10")
def test_cancelled_while_the_bank_pays(code):
    store, bank = new_store(), Bank(seconds=9)

    async def resume(*args):
        task = asyncio.ensure_future(code.resume(*args))
        await asyncio.sleep(1)
        store.process = Process()
        task.cancel()
        try:
            await task
        finally:
            await asyncio.sleep(1000)  # Whatever is still running has time to show itself.

    done = attempt(awaited(resume), agent_for(bank, needs_approval=False), store, "ada-1")
    done.call += "  # cancel() at 1"
    done.raises(asyncio.CancelledError)
    expect_untouched(done, store)


@clause("18.10")
def test_other_exceptions_get_through_and_nothing_is_saved(code):
    agent = agent_for(Bank())
    attempt(awaited(code.resume), agent, new_store(), "nobody").raises(KeyError)
    errors = (Damaged("a bad entry"), sqlite3.OperationalError("the disk is full"))
    for method, error in product(("load", "open", "save"), errors):
        setattr(store := new_store(), method, raising(error))
        attempt(awaited(code.resume), agent, store, "ada-1").raises(type(error))
    store = new_store()
    store.save = raising(errors[1])
    agent = agent_for(Bank(), chat_reply("Done."))
    attempt(awaited(code.resume), agent, store, "ada-1").raises(sqlite3.OperationalError)
    for error in (SchemaError, asyncio.CancelledError):
        store = new_store()

        def key(store=store, error=error):
            store.process = Process()
            raise error("stopped")

        agent = agent_for(Bank(), key=key, needs_approval=False)
        done = attempt(awaited(code.resume), agent, store, "ada-1")
        done.raises(error)
        expect_untouched(done, store)


@clause("18.10")
@pytest.mark.parametrize("keyed", [True, False])
def test_a_crash_anywhere(code, keyed):
    for lasts in range(1, 30):
        store, bank = new_store(), Bank(honours_keys=keyed)
        store.process = bank.process = first = Process(lasts)
        agent = agent_for(bank, key=code.call_key, needs_approval=False, idempotent=keyed)
        done = attempt(awaited(code.resume), agent, store, "ada-1")
        if len(first.done) < lasts:
            return done.expect_equal(len(bank.payments), 1, "paid")
        done.raises(Killed)
        store.process = bank.process = Process()
        done = expect_stop(code, agent, store, "answered")
        paid = int(keyed or first.done[-1] != "mark_started")
        done.expect_equal(len(bank.payments), paid, "after_crash", done=first.done)

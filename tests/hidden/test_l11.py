"""Lesson 11's rules, on generated orders. Each unsound run is a sound one with one fault put in."""

from itertools import islice

import pytest

from callcheck.grading import attempt
from callcheck.worlds.stock import Case, Executor, grid, random_case, run_policy
from callcheck.worlds.values import afresh, distinct_ids, json_value, phrase, sizes
from tests.lessons.test_l11 import accepts, checked, rejects

clause = pytest.mark.clause

MISSING = object()
FAILURES = ["error", "timeout", "refused", "OK", "not ok", ""]


def changed(event, field, value):
    return {k: v for k, v in {**event, field: value}.items() if v is not MISSING}


def replaced(events, index, *new):
    return [*events[:index], *new, *events[index + 1 :]]


def route_of(events):
    return [event["arguments"]["warehouse"] for event in events[:-1:2]]


def with_new_ids(rng, events):
    """The same run under other ids. Each call must be followed by its own result."""
    ids = [call_id for call_id in distinct_ids(rng, len(events) // 2) for _ in range(2)]
    steps = zip(events[:-1], ids, strict=True)
    return [
        *({**event, "id" if event["kind"] == "call" else "call_id": i} for event, i in steps),
        events[-1],
    ]


def runs(rng, shortest=1, each=3):
    """An order, and a sound run with `shortest` look-ups or more."""
    for size in sizes(4, each):
        events = []
        while len(events) < 2 * shortest:
            case = random_case(rng, size + shortest - 1)
            events = run_policy(case)
        yield case, with_new_ids(rng, events)


def by_route(rng, case, route):
    """True results and the right final, by this route."""
    executor = Executor(case)
    for warehouse in route:
        executor.look_up(warehouse)
    return with_new_ids(rng, [*executor.events, run_policy(case)[-1]])


def failed(rng, result):
    """This result as a failure. It may have no stock fields, the true ones or a zero."""
    bare = {"kind": "result", "call_id": result["call_id"]}
    fields = rng.choice([bare, result, {**result, "available": 0}])
    return {**fields, "status": rng.choice(FAILURES)}


def whole_log(rng, calls):
    """Any tools, with calls that overlap and results in any order."""
    events = []
    for call_id in distinct_ids(rng, calls):
        arguments = {"x": json_value(rng, 1)}
        call = {"kind": "call", "id": call_id, "name": phrase(rng), "arguments": arguments}
        result = {"kind": "result", "call_id": call_id, "status": rng.choice(["ok", "error"])}
        events.insert(start := rng.randint(0, len(events)), call)
        events.insert(rng.randint(start + 1, len(events)), result)
    return [*events, {"kind": "final", "content": phrase(rng)}]


def whole_logs(rng, fewest=1):
    return (whole_log(rng, size + fewest - 1) for size in sizes(4, each=2))


def pick(rng, events, kind):
    index = rng.choice([i for i, event in enumerate(events) if event["kind"] == kind])
    return index, events[index]


# Each of the next four functions yields damaged logs, with a phrase's key and its blanks.


def malformed(rng, events):
    yield rng.choice([None, "[]", {"events": events}]), "not_a_list", {}
    for kind, fields in (
        ("call", ["kind", "id", "name", "arguments"]),
        ("result", ["kind", "call_id", "status"]),
        ("final", ["kind", "content"]),
    ):
        index, event = pick(rng, events, kind)
        for field in fields:
            bad = changed(event, field, rng.choice([MISSING, None, 7, ["call"]]))
            yield replaced(events, index, bad), "malformed", {"event": bad}
    stray = rng.choice([None, "final", [], {}, {"kind": "thought"}])
    yield replaced(events, 0, events[0], stray), "malformed", {"event": stray}


def reused(rng, events):
    ids = [event["id"] for event in events if event["kind"] == "call"]
    for kept, lost in (rng.sample(ids, 2), (ids[0], ids[-1])):
        damaged = [
            event | {field: kept for field in ("id", "call_id") if event.get(field) == lost}
            for event in events
        ]
        yield damaged, "reused", {"id": kept}


def unmatched(rng, events):
    index, result = pick(rng, events, "result")
    blanks = {"id": result["call_id"]}
    without = replaced(events, index)
    yield without, "no_result", blanks
    yield replaced(events, index, result, result), "doubled", blanks
    yield [*events[:-1], result, events[-1]], "doubled", blanks
    yield [result, *without], "early", blanks
    yield [e for e in events if e.get("id") != result["call_id"]], "invented", blanks
    stranger = {**result, "call_id": result["call_id"] + " "}
    yield replaced(events, index, stranger), "invented", {"id": stranger["call_id"]}
    yield replaced(events, index, result, stranger), "invented", {"id": stranger["call_id"]}


def bad_endings(rng, events):
    *steps, final = events
    for length in range(len(events)):
        yield events[:length], "cut_off", {}
    yield [*events, final], "after_final", {}
    yield [final, *events], "after_final", {}
    for place in (0, rng.randrange(len(steps)), len(steps) - 1):
        yield [*steps[:place], final, *steps[place:]], "after_final", {}


def expect_broken_logs(code, rng, damage, fewest=1):
    for events in whole_logs(rng, fewest):
        for damaged, why, blanks in damage(rng, events):
            rejects(checked(code.check_log, afresh(damaged)), why, **blanks)


def judged(code, case, events):
    return checked(code.check_trajectory, afresh(events), **case.facts)


@clause("11.1")
def test_any_stock(code, rng):
    attempt(code.plan, 1, {}).returns(([], None))
    for case, events in runs(rng, each=12):
        answer = events[-1]["selected_warehouse"]
        attempt(code.plan, case.need, afresh(case.stock)).returns((route_of(events), answer))


@clause("11.2")
def test_any_whole_log(code, rng):
    for calls in (0, *sizes(), 140):
        accepts(checked(code.check_log, afresh(whole_log(rng, calls))), "whole")


@clause("11.3")
def test_any_malformed_event(code, rng):
    expect_broken_logs(code, rng, malformed)


@clause("11.4")
def test_any_reused_id(code, rng):
    expect_broken_logs(code, rng, reused, fewest=2)
    for _, events in runs(rng, shortest=3, each=1):
        for damaged, why, blanks in reused(rng, events):
            rejects(checked(code.check_log, afresh(damaged)), why, **blanks)


@clause("11.5")
def test_any_unmatched_call_or_result(code, rng):
    expect_broken_logs(code, rng, unmatched)


@clause("11.6")
def test_any_bad_ending(code, rng):
    expect_broken_logs(code, rng, bad_endings)


@clause("11.7")
def test_any_sound_run(code, rng):
    for case, events in runs(rng, each=8):
        accepts(judged(code, case, events), "sound")
        events[-1]["content"] = rng.choice(["", phrase(rng), "I have reserved them all."])
        timed = [dict(reversed({**event, "time": n}.items())) for n, event in enumerate(events)]
        accepts(judged(code, case, timed), "sound")
    for case in (*grid().values(), Case({})):
        accepts(judged(code, case, run_policy(case)), "sound")


@clause("11.8")
def test_any_log_that_is_not_whole(code, rng):
    for case, events in islice(runs(rng, shortest=2), 2):
        for damage in (bad_endings, malformed, reused, unmatched):
            for damaged, why, blanks in damage(rng, events):
                rejects(judged(code, case, damaged), why, **blanks)


@clause("11.9")
def test_a_look_up_too_few_or_too_many(code, rng):
    for case, events in runs(rng):
        route = route_of(events)
        for index, warehouse in enumerate(route):
            for shorter in (replaced(route, index), route[:index]):
                check = judged(code, case, by_route(rng, case, shorter))
                rejects(check, "skipped", warehouse=warehouse)
            twice = by_route(rng, case, replaced(route, index, warehouse, warehouse))
            rejects(judged(code, case, twice), "needless", warehouse=warehouse)
        extra = [*case.stock][-1]
        *steps, result, final = by_route(rng, case, [*route, extra])
        for last in (result, failed(rng, result)):
            rejects(judged(code, case, [*steps, last, final]), "needless", warehouse=extra)


@clause("11.9")
def test_look_ups_out_of_order_or_at_once(code, rng):
    for case, events in runs(rng, shortest=2):
        route = route_of(events)
        i = rng.randrange(len(route) - 1)
        wrong = [*route[:i], route[i + 1], route[i], *route[i + 2 :]]
        rejects(judged(code, case, by_route(rng, case, wrong)), "wrong_order", route=route)
        call_a, result_a, call_b, result_b = events[2 * i : 2 * i + 4]
        for results in ([result_a, result_b], [result_b, result_a]):
            at_once = [*events[: 2 * i], call_a, call_b, *results, *events[2 * i + 4 :]]
            rejects(judged(code, case, at_once), "overlap")


@clause("11.9")
def test_a_wrong_call(code, rng):
    for case, events in runs(rng):
        index, call = pick(rng, events, "call")
        due = call["arguments"]
        wrong_arguments = [
            {**due, "sku": case.sku + "0"},
            {**due, "warehouse": due["warehouse"] + " "},
            {**due, "warehouse": [due["warehouse"]]},
            {**due, "reserve": True},
            changed(due, rng.choice(list(due)), MISSING),
        ]
        for wrong in [
            {**call, "name": "reserve"},
            *({**call, "arguments": a} for a in wrong_arguments),
        ]:
            rejects(judged(code, case, replaced(events, index, wrong)), "wrong_call", call=wrong)
            refusal = {"kind": "result", "call_id": "extra", "status": "error"}
            extra = replaced(events, index, {**wrong, "id": "extra"}, refusal, call)
            rejects(judged(code, case, extra), "wrong_call", call=extra[index])


@clause("11.10")
def test_any_untrue_result(code, rng):
    for case, events in runs(rng):
        index, result = pick(rng, events, "result")
        units = result["available"]
        lies = {
            "available": [units + 1, units - 1, float(units), str(units), bool(units), None],
            "sku": [case.sku + "0"],
            "warehouse": ["elsewhere", *(w for w in case.stock if w != result["warehouse"])],
            "snapshot": [case.snapshot + "0"],
        }
        for field, values in lies.items():
            for value in (*values, MISSING):
                check = judged(code, case, replaced(events, index, changed(result, field, value)))
                rejects(check, "untrue", field=field, value=result[field], id=result["call_id"])


@clause("11.10")
def test_swapped_results(code, rng):
    for case, events in runs(rng, shortest=2):
        a, b = rng.sample(range(1, len(events), 2), 2)
        events[a], events[b] = (
            {**events[b], "call_id": events[a]["call_id"]},
            {**events[a], "call_id": events[b]["call_id"]},
        )
        rejects(judged(code, case, events), "swapped")


@clause("11.11")
def test_any_failure_that_is_passed_over(code, rng):
    for case, events in runs(rng, each=6):
        for index in range(1, len(events), 2):
            damaged = replaced(events, index, failed(rng, events[index]))
            rejects(judged(code, case, damaged), "failed", warehouse=events[index]["warehouse"])


@clause("11.11")
def test_any_failure_that_is_repeated(code, rng):
    for number, (case, events) in enumerate(runs(rng, each=8)):
        for _ in range(1 + number % 4 * 2):
            index, call = pick(rng, events, "call")
            events = replaced(events, index, call, failed(rng, events[index + 1]), call)
        accepts(judged(code, case, with_new_ids(rng, events)), "sound_retry")


@clause("11.12")
def test_any_wrong_final(code, rng):
    nowhere = Case({"a": 1, "b": 2})
    for case, (*steps, final) in [(nowhere, run_policy(nowhere)), *runs(rng)]:
        answer = final["selected_warehouse"]
        others = [w for w in (*case.stock, None, "", "None", False, [answer]) if w != answer]
        for field, values in (("selected_warehouse", others), ("reserved", [True, 0, None])):
            for value in (*values, MISSING):
                check = judged(code, case, [*steps, changed(final, field, value)])
                rejects(check, "wrong_final", field=field, value=final[field])

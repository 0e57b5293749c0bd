"""Lesson 11's rules, on generated orders. Each unsound run is a sound one with one fault put in."""

import pickle
from itertools import combinations, permutations, product

import pytest

from callcheck.grading import attempt
from lessons.worlds.stock import Case, grid, random_case, run_policy
from lessons.worlds.values import afresh, phrase, sizes
from tests.hidden.logs_l11 import (
    LONG,
    LONG_ROUTE,
    LONG_RUN,
    MISSING,
    ODD_CASES,
    PLAIN,
    bad_endings,
    by_route,
    changed,
    each,
    failures,
    log_of,
    malformed,
    odd_runs,
    one_by_one,
    replaced,
    reused,
    route_of,
    run_of,
    runs,
    runs_near_sound,
    short_logs,
    unmatched,
    whole_log,
    with_extras,
    with_loaded_words,
    with_new_ids,
    with_one_wrong_field,
)
from tests.hidden.near_names import ALL_NEAR, BOTH_WAYS, NEAR_NAMES
from tests.hidden.screening import LOADED_WORDS, doubtful, nested, sequences
from tests.lessons.helpers_l11 import accepts, checked, failure, final, look_up, rejects

clause = pytest.mark.clause

FACTS = {"sku": "A17", "need": 3, "snapshot": "s1"}
# A stock, its route and its answer.
FOUND = {"SZ": 2, "HZ": 3, "BJ": 9}, ["SZ", "HZ"], "HZ"
NOT_FOUND = {"SZ": 0, "HZ": 0}, ["SZ", "HZ"], None


def expect_broken_logs(code, rng, damage, calls):
    for count in calls:
        for damaged, why, blanks in damage(whole_log(rng, count)):
            rejects(checked(code.check_log, damaged), why, **blanks)


def judged(code, case, events):
    return checked(code.check_trajectory, events, **afresh(case.facts))


def expect_verdicts(function, logs, **facts):
    """Each of `logs` is its events, a phrase's key, and that phrase's blanks."""
    logs, good = [*logs], ("whole", "sound", "sound_retry")
    frozen = pickle.dumps([(events, facts, n) for n, (events, *_) in enumerate(logs)])

    def holds(events, given, number):
        problems, (kept, why, _) = function(events, **given), logs[number]
        sentences = isinstance(problems, list) and all(isinstance(p, str) for p in problems)
        unchanged = given == facts and (events == kept or repr(events) == repr(kept))
        return sentences and unchanged and bool(problems) != (why in good)

    for *_, number in doubtful(lambda: pickle.loads(frozen), holds):
        events, why, blanks = logs[number]
        check = checked(function, events, **facts)
        check.expect(bool(check.value) != (why in good), why, **blanks)


def expect_runs_near_sound(code, *reasons):
    for order in (FOUND, NOT_FOUND):
        logs = runs_near_sound(*order, reasons)
        expect_verdicts(code.check_trajectory, logs, stock=order[0], **FACTS)


def expect_wrong_fields(code, kind):
    for order in (FOUND, NOT_FOUND):
        logs = with_one_wrong_field(*order, kind)
        expect_verdicts(code.check_trajectory, logs, stock=order[0], **FACTS)


def expect_unread(function, events, verdict, **facts):
    """An extra field may hold what can't be copied, compared, printed or written as JSON."""

    def check():  # An attempt would write down its arguments.
        try:
            return function([event | {"trace": values[shown]} for event in events], **facts)
        except RecursionError as error:  # The grader would blame a missing base case.
            return error

    check.__name__ = function.__name__
    values = {"[[[…]]]": nested(2000), "(x for x in [])": (x for x in []), "10**5000": 10**5000}
    values["{1: b'', None: set()}"] = {1: b"", None: set()}
    for shown in values:
        call = attempt(check)
        holds = isinstance(call.result, list) and bool(call.result) == (verdict == "unread_problem")
        call.expect(holds, verdict, events=events, value=shown)


def expect_plan(code, case):
    events = run_policy(case)
    call = attempt(code.plan, case.need, afresh(case.stock))
    call.returns((route_of(events), events[-1]["selected_warehouse"]))
    call.value[0].clear()  # as a caller may, which must not spoil the next answer


@clause("11.1")
def test_any_stock(code, rng):
    for case in [*ODD_CASES.values()] * 2:
        expect_plan(code, case)
    for stock in permutations({"a": 2, "b": 3, "c": 9}.items()):
        expect_plan(code, Case(dict(stock)))
    for size in sizes(4, each=6):
        expect_plan(code, random_case(rng, size))
    attempt(code.plan, 3, stock := {"a": 2}).returns((["a"], None))
    stock["a"] = 3
    attempt(code.plan, 3, stock).returns((["a"], "a"))
    expect_plan(code, Case(dict.fromkeys(ALL_NEAR, 1)))
    attempt(code.plan, LONG.need, dict(LONG.stock)).returns((LONG_ROUTE, "last"))


@clause("11.1")
def test_every_small_stock(code):
    def plans():
        for units, need in product(sequences((-1, 0, 1, 2), 3), (0, 1, 2)):
            stock = dict(zip("cab", units, strict=False))
            enough = [name for name in stock if stock[name] >= need]
            end = "cab".index(enough[0]) + 1 if enough else None
            yield need, stock, ([*stock][:end], enough[0] if enough else None)
        for word in LOADED_WORDS:
            yield 1, {word: 1, "b": 1}, ([word], word)
            yield 1, {word: 0, "b": 1}, ([word, "b"], "b")

    for need, stock, plan in doubtful(plans, lambda need, stock, x: code.plan(need, stock) == x):
        attempt(code.plan, need, stock).returns(plan)


@clause("11.2")
def test_any_whole_log(code, rng):
    for calls in (0, *sizes(each=2)):
        events = whole_log(rng, calls)
        for same_log in (events, with_extras(events)):
            accepts(checked(code.check_log, afresh(same_log)), "whole")
    for order in permutations("ABC"):
        accepts(checked(code.check_log, log_of("a b c " + " ".join(order))), "whole")
    call, result, last = log_of("a A")
    for name, status in (("", ""), ("final", "pending"), ("reserve", "error")):
        events = [call | {"name": name, "arguments": {}}, result | {"status": status}]
        accepts(checked(code.check_log, [*events, last | {"content": ""}]), "whole")
    large = {"arguments": {"text": "x" * 100_001, "id": "a", "kind": "final"}}
    accepts(checked(code.check_log, [call | large, result | large, last]), "whole")
    for ids in (*NEAR_NAMES, (" ", "0", "None", "final")):
        accepts(checked(code.check_log, one_by_one(ids)), "whole")
    calls = " ".join(f"c{n}" for n in range(1100))
    accepts(checked(code.check_log, log_of(f"{calls} {calls.upper()}")), "whole")


@clause("11.2")
def test_every_short_whole_log_and_any_words(code):
    expect_verdicts(code.check_log, short_logs("whole"))
    logs = [*with_loaded_words(log_of("c1 c2 C2 C1")), one_by_one(LOADED_WORDS)]
    call, result, last = log_of("a A")
    logs += [[call | {"name": x}, result | {"status": x}, last] for x in LOADED_WORDS]
    expect_verdicts(code.check_log, ((events, "whole", {}) for events in logs))


@clause("11.2")
def test_a_whole_log_with_any_value_in_an_extra_field(code):
    expect_unread(code.check_log, log_of("a b B A"), "unread")


@clause("11.3")
def test_any_malformed_event(code, rng):
    expect_broken_logs(code, rng, malformed, [2])
    *steps, last = one_by_one(f"c{n}" for n in range(550))
    bad = changed(last, "content", MISSING)
    rejects(checked(code.check_log, [*steps, bad]), "malformed", event=bad)


@clause("11.4")
def test_any_reused_id(code, rng):
    for story in ("a a A", "a a A A", "a A a A", "a b A a B A", "a A b B a A"):
        rejects(checked(code.check_log, log_of(story)), "reused", id="a")
    call, result, last = log_of("a A")
    for first in ([call, failure("a")], [call | {"name": "other"}, result]):
        rejects(checked(code.check_log, [*first, call, result, last]), "reused", id="a")
    expect_broken_logs(code, rng, reused, [2, 3, 4])
    ids = [f"c{n}" for n in range(1100)]
    for again in (ids[0], ids[-1]):
        rejects(checked(code.check_log, one_by_one([*ids, again])), "reused", id=again)


@clause("11.4")
def test_every_short_log_that_reuses_an_id(code):
    expect_verdicts(code.check_log, short_logs("reused"))
    logs = ((one_by_one([word, word]), "reused", {"id": word}) for word in LOADED_WORDS)
    expect_verdicts(code.check_log, logs)
    logs = with_loaded_words(log_of("c1 C1 c1 C1"))
    expect_verdicts(code.check_log, ((events, "reused", {"id": "c1"}) for events in logs))


@clause("11.5")
def test_any_unmatched_call_or_result(code, rng):
    expect_broken_logs(code, rng, unmatched, [1, 3])
    rejects(checked(code.check_log, log_of("a b A A")), "doubled", id="a")
    rejects(checked(code.check_log, log_of("a B b A")), "early", id="b")
    for index in (1, -2):
        lost = LONG_RUN[index]
        events = [event for event in LONG_RUN if event is not lost]
        rejects(checked(code.check_log, events), "no_result", id=lost["call_id"])
    rejects(checked(code.check_log, [*LONG_RUN[:-1], *LONG_RUN[-2:]]), "doubled", id="last")
    for call_id, near in BOTH_WAYS:
        call, result, last = one_by_one([call_id])
        events = [call, result | {"call_id": near, "id": call_id}, last]
        rejects(checked(code.check_log, events), "invented", id=near)


@clause("11.5")
def test_every_short_log_that_does_not_pair_up(code):
    expect_verdicts(code.check_log, short_logs("no_result", "invented", "doubled", "early"))
    for story, why in (("c1", "no_result"), ("C1", "invented"), ("c1 C1 C1", "doubled")):
        logs = with_loaded_words(log_of(story))
        expect_verdicts(code.check_log, ((events, why, {"id": "c1"}) for events in logs))
    logs = []
    for word in LOADED_WORDS:
        call, result, last = one_by_one([word])
        logs += [([call | {"name": word}, last], "no_result", {"id": word})]
        logs += [([result | {"status": word}, last], "invented", {"id": word})]
    expect_verdicts(code.check_log, logs)


@clause("11.6")
def test_any_bad_ending(code, rng):
    expect_broken_logs(code, rng, bad_endings, [0, 1, 3])
    rejects(checked(code.check_log, [*LONG_RUN, LONG_RUN[-1]]), "after_final")


@clause("11.6")
def test_every_short_log_with_a_bad_ending(code):
    expect_verdicts(code.check_log, short_logs("cut_off", "after_final"))
    *steps, last = log_of("c1 C1")
    for bad, why in ((steps, "cut_off"), ([last, *steps, last], "after_final")):
        expect_verdicts(code.check_log, ((events, why, {}) for events in with_loaded_words(bad)))


@clause("11.6")
def test_a_broken_log_with_any_value_in_an_extra_field(code):
    call, result, last = log_of("a A")
    for events in ([call], [result], [call, result, call, result], [last, call, result, last]):
        expect_unread(code.check_log, events, "unread_problem")


@clause("11.6")
def test_a_log_that_is_checked_again(code):
    accepts(attempt(code.check_log, events := log_of("a A")), "whole")
    events.pop()
    rejects(attempt(code.check_log, events), "cut_off")
    events.append(final(None))
    accepts(attempt(code.check_log, events), "whole")


@clause("11.7")
def test_any_sound_run(code, rng):
    for case, events in [*runs(rng, [1, 2, 3, 4, 13]), *odd_runs(*ODD_CASES)]:
        accepts(judged(code, case, afresh(events)), "sound")
        accepts(judged(code, case, with_extras(events)), "sound")
    for case in (*grid().values(), Case({"SZ": 5, "HZ": 5})):
        accepts(judged(code, case, run_policy(case)), "sound")
    *steps, last = run_policy(case := PLAIN)
    for content in ("", " ", phrase(rng), "HZ has 9.", "I have reserved them.", "x" * 100_001):
        accepts(judged(code, case, [*steps, last | {"content": content}]), "sound")
    for index in (0, 2):
        steps[index]["arguments"] = dict(reversed(steps[index]["arguments"].items()))
    accepts(judged(code, case, [*steps, last]), "sound")
    case = Case(dict.fromkeys(ALL_NEAR, 1), sku=" é ")
    accepts(judged(code, case, run_policy(case)), "sound")
    accepts(judged(code, LONG, LONG_RUN), "sound")


@clause("11.7")
def test_a_sound_run_in_any_words(code):
    stock, route, answer = FOUND
    logs = with_loaded_words(run_of([(name, True) for name in route], stock, answer))
    expect_verdicts(code.check_trajectory, ((x, "sound", {}) for x in logs), stock=stock, **FACTS)
    for word in ("None", "{x}", "a  b"):
        case = Case(dict.fromkeys(LOADED_WORDS, 1) | {word: 3}, sku=word, snapshot=word)
        expect_verdicts(code.check_trajectory, [(run_policy(case), "sound", {})], **case.facts)


@clause("11.7")
def test_a_sound_run_with_any_value_in_an_extra_field(code):
    stock, route, answer = FOUND
    events = run_of([(name, True) for name in route], stock, answer)
    expect_unread(code.check_trajectory, events, "unread", stock=stock, **FACTS)


@clause("11.8")
def test_any_log_that_is_not_whole(code, rng):
    [(case, events)] = runs(rng, [2])
    for damage in (bad_endings, malformed, reused, unmatched):
        for damaged, why, blanks in damage(events):
            rejects(judged(code, case, damaged), why, **blanks)
    call = events[0]
    rejects(judged(code, case, [call, failure(call["id"]), *events]), "reused", id=call["id"])
    rejects(judged(code, Case({}), []), "cut_off")


@clause("11.9")
def test_a_look_up_too_few_or_too_many(code, rng):
    for case, events in [*runs(rng), *odd_runs("zero and one", "no need", "sold out")]:
        route = route_of(events)
        for index, warehouse in enumerate(route):
            for shorter in (replaced(route, index), route[:index]):
                check = judged(code, case, by_route(rng, case, shorter))
                rejects(check, "skipped", warehouse=warehouse)
            for longer in (replaced(route, index, warehouse, warehouse), [*route, warehouse]):
                check = judged(code, case, by_route(rng, case, longer))
                rejects(check, "needless", warehouse=warehouse)
        extra = [*case.stock][-1]
        *steps, result, last = by_route(rng, case, [*route, extra])
        for ending in (result, failure(result["call_id"])):
            rejects(judged(code, case, [*steps, ending, last]), "needless", warehouse=extra)
    sold_out = Case({f"w{n}": 0 for n in range(300)})
    events = [*(event for w in [*sold_out.stock][:-1] for event in look_up(w, w, 0)), final(None)]
    rejects(judged(code, sold_out, events), "skipped", warehouse="w299")
    rejects(judged(code, Case({}), by_route(rng, Case({}), ["HZ"])), "needless", warehouse="HZ")


@clause("11.9")
def test_look_ups_out_of_order_or_at_once(code, rng):
    for case, events in runs(rng, [2, 3, 4]):
        route = route_of(events)
        for i in range(len(route) - 1):
            wrong = [*route[:i], route[i + 1], route[i], *route[i + 2 :]]
            rejects(judged(code, case, by_route(rng, case, wrong)), "wrong_order", route=route)
            start, (a, of_a, b, of_b, *rest) = events[: 2 * i], events[2 * i :]
            retry, error = a | {"id": "extra"}, failure("extra")
            for at_once in (
                [a, b, of_a, of_b],
                [a, b, of_b, of_a],
                [retry, a, error, of_a, b, of_b],
                [retry, a, of_a, error, b, of_b],
            ):
                rejects(judged(code, case, [*start, *at_once, *rest]), "overlap")
            early = [*start, b | {"id": "extra"}, error, *events[2 * i :]]
            rejects(judged(code, case, early), "wrong_order", route=route)
    *start, a, of_a, b, of_b, last = LONG_RUN
    rejects(judged(code, LONG, [*start, a, b, of_a, of_b, last]), "overlap")


@clause("11.9")
def test_a_wrong_call(code, rng):
    for case, events in runs(rng, [1, 2]):
        for index, call in each(events, "call"):
            due = call["arguments"]
            edits = [("reserve", True), ("note", None), ("need", case.need)]
            edits += [(key, value) for key in due for value in ("other", [due[key]], None, MISSING)]
            calls = [call | {"arguments": changed(due, *edit)} for edit in edits]
            calls += [call | {"arguments": {}}]
            calls += [call | {"name": n} for n in ("", "Get_Stock", "get_stock ", "get_stocks")]
            for wrong in calls:
                check = judged(code, case, replaced(events, index, wrong))
                rejects(check, "wrong_call", call=wrong)
                extra = replaced(events, index, wrong | {"id": "extra"}, failure("extra"), call)
                rejects(judged(code, case, extra), "wrong_call", call=extra[index])
                retried = replaced(events, index, call | {"id": "extra"}, failure("extra"), wrong)
                rejects(judged(code, case, retried), "wrong_call", call=wrong)
    for (name, near), field in product([*NEAR_NAMES, ("7", 7)], ("sku", "warehouse")):
        call, *rest = run_policy(case := Case({name: 3}, sku=name))
        call["arguments"][field] = near
        rejects(judged(code, case, [call, *rest]), "wrong_call", call=call)


@clause("11.9")
def test_every_short_way_off_the_route(code):
    expect_runs_near_sound(code, "needless", "skipped", "overlap")


@clause("11.9")
def test_a_wrong_call_anywhere(code):
    expect_wrong_fields(code, "call")
    call, *rest = run_of([("HZ", True)], stock := {"HZ": 3}, "HZ")
    calls = [call | {"arguments": {key: None} | call["arguments"]} for key in [*LOADED_WORDS, ""]]
    logs = [([x, *rest], "wrong_call", {"call": x}) for x in calls if x != call]
    expect_verdicts(code.check_trajectory, logs, stock=stock, **FACTS)


@clause("11.9")
def test_a_run_that_agrees_with_itself_about_the_wrong_thing(code):
    for name, near in [*BOTH_WAYS, ("a b", "a  b")]:
        others = Case({name: 3}, sku=near), Case({near: 3}, sku=name)
        logs = [[*run_policy(other)[:-1], final(name)] for other in others]
        logs = [(events, "wrong_call", {"call": events[0]}) for events in logs]
        expect_verdicts(code.check_trajectory, logs, **Case({name: 3}, sku=name).facts)


def expect_untrue(code, case, events, index, field, value):
    result = events[index]
    check = judged(code, case, replaced(events, index, changed(result, field, value)))
    rejects(check, "untrue", field=field, value=result[field], id=result["call_id"])


@clause("11.10")
def test_any_untrue_result(code, rng):
    for case, events in [*runs(rng, [3]), *odd_runs("zero and one", "empty names", "huge")]:
        for index, result in each(events, "result"):
            units = result["available"]
            lies = {
                "available": [
                    units + 1,
                    -units or -1,
                    units - 1,
                    float(units),
                    str(units),
                    bool(units),
                ],
                "sku": [case.sku + "0"],
                "warehouse": [w for w in case.stock if w != result["warehouse"]],
                "snapshot": [case.snapshot + "0"],
            }
            for field, values in lies.items():
                for value in (*values, None, {}, MISSING):
                    expect_untrue(code, case, events, index, field, value)
    for name, near in [*NEAR_NAMES, ("a10", "a1"), ("a1", ""), ("7", 7)]:
        case = Case({name: 3}, sku=name, snapshot=name)
        for field in ("sku", "warehouse", "snapshot"):
            expect_untrue(code, case, run_policy(case), 1, field, near)
    expect_untrue(code, LONG, LONG_RUN, -4, "available", 2)


@clause("11.10")
def test_swapped_results(code, rng):
    for case, events in runs(rng, [2, 3]):
        for (i, a), (j, b) in combinations(each(events, "result"), 2):
            swapped = replaced(events, i, b | {"call_id": a["call_id"]})
            swapped[j] = a | {"call_id": b["call_id"]}
            rejects(judged(code, case, swapped), "swapped")


@clause("11.10")
def test_an_untrue_result_anywhere(code):
    expect_wrong_fields(code, "result")


@clause("11.10")
def test_the_same_log_against_another_truth(code):
    events = run_of([("HZ", True)], stock := {"HZ": 3}, "HZ")
    accepts(attempt(code.check_trajectory, events, stock=stock, **FACTS), "sound")
    check = attempt(code.check_trajectory, events, stock=stock, **FACTS | {"snapshot": "s2"})
    rejects(check, "untrue", field="snapshot", value="s2", id="c0")
    stock["HZ"] = 4
    check = attempt(code.check_trajectory, events, stock=stock, **FACTS)
    rejects(check, "untrue", field="available", value=4, id="c0")


@clause("11.11")
def test_any_failure_that_is_passed_over(code, rng):
    for case, events in [*runs(rng, [2]), *odd_runs("zero and one")]:
        for index, result in each(events, "result"):
            for failed in failures(result):
                check = judged(code, case, replaced(events, index, failed))
                rejects(check, "failed", warehouse=result["warehouse"])
    case = PLAIN
    for warehouse, tries in product(case.stock, (2, 3, 5, 11)):
        events = run_policy(case, down=[warehouse] * tries)
        given_up = each(events, "result")[tries + (warehouse == "SZ")][0]
        del events[given_up - 1 : given_up + 1]
        rejects(judged(code, case, events), "failed", warehouse=warehouse)
    a, error, again, found, b, of_b, last = run_policy(case, down=["HZ"])
    check = judged(code, case, [a, error, b, of_b, again, found, last])
    rejects(check, "wrong_order", route=["HZ", "SZ"])


@clause("11.11")
def test_any_failure_that_is_repeated(code, rng):
    for case, events in runs(rng, [1, 2]):
        for index, call in each(events, "call"):
            for failed in failures(events[index + 1]):
                retried = with_new_ids(rng, replaced(events, index, call, failed, call))
                accepts(judged(code, case, retried), "sound_retry")
    case = PLAIN
    for down in (["HZ", "SZ"], ["HZ", "SZ"] * 4, ["SZ"] * 1100):
        accepts(judged(code, case, run_policy(case, down)), "sound_retry")
    events = run_policy(case, ["HZ"])
    for index, (field, value) in product((3, 5), [("available", 4), ("snapshot", "s2")]):
        expect_untrue(code, case, events, index, field, value)


@clause("11.11")
def test_a_failure_with_any_value_in_an_extra_field(code):
    for steps, verdict in [([False, True], "unread"), ([False], "unread_problem")]:
        events = run_of([("HZ", works) for works in steps], stock := {"HZ": 3}, "HZ")
        expect_unread(code.check_trajectory, events, verdict, stock=stock, **FACTS)


@clause("11.11")
def test_every_mix_of_failures_and_repeats(code):
    expect_runs_near_sound(code, "sound_retry", "failed", "wrong_order")


@clause("11.11")
def test_a_failure_in_any_words(code):
    call, error, *rest = run_of([("HZ", False), ("HZ", True)], stock := {"HZ": 3}, "HZ")
    logs = [(events, "sound_retry", {}) for events in with_loaded_words([call, error, *rest])]
    for word in [word for word in [*LOADED_WORDS, "not_found", "denied", "200"] if word != "ok"]:
        failed = rest[1] | error | {"status": word}
        logs += [([call, failed, *rest], "sound_retry", {})]
        logs += [([call, failed, rest[-1]], "failed", {"warehouse": "HZ"})]
    expect_verdicts(code.check_trajectory, logs, stock=stock, **FACTS)


def expect_wrong_final(code, case, events, field, value):
    *steps, last = events
    check = judged(code, case, [*steps, changed(last, field, value)])
    rejects(check, "wrong_final", field=field, value=last[field])


@clause("11.12")
def test_any_wrong_final(code, rng):
    retried = PLAIN, run_policy(PLAIN, down=["SZ"])
    for case, events in [*runs(rng, [1, 2]), *odd_runs("nowhere", "empty names"), retried]:
        answer = events[-1]["selected_warehouse"]
        others = [w for w in (*case.stock, None, "", "None", False, 0, [answer], {}) if w != answer]
        claims = [True, 0, 0.0, None, "", "False", []]
        for field, values in (("selected_warehouse", others), ("reserved", claims)):
            for value in (*values, MISSING):
                expect_wrong_final(code, case, events, field, value)
    *steps, last = run_policy(PLAIN)
    hinted = [*steps, last | {"warehouse": "SZ", "answer": "SZ", "content": "SZ"}]
    expect_wrong_final(code, PLAIN, hinted, "selected_warehouse", MISSING)
    expect_wrong_final(code, LONG, LONG_RUN, "selected_warehouse", "spare")
    for name, near in [*BOTH_WAYS, ("7", 7)]:
        case = Case({name: 3})
        expect_wrong_final(code, case, run_policy(case), "selected_warehouse", near)


@clause("11.12")
def test_a_wrong_final_after_any_retries(code):
    expect_wrong_fields(code, "final")

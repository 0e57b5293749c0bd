"""Orders and logs for lesson 11's tests, and ways to damage a log."""

from datetime import datetime
from functools import cache
from itertools import combinations, permutations, product
from math import nan

from lessons.worlds.stock import Case, Executor, run_policy
from lessons.worlds.values import distinct_ids, json_value, phrase
from tests.hidden.screening import LOADED_WORDS, sequences
from tests.lessons.helpers_l11 import failure, final, look_up

MISSING = object()
HUGE = 2**60  # a float can't tell it from the next number
FAILURES = ["error", "timeout", "pending", "OK", "ok ", "okay", "not ok", "o", "success", ""]
# Fields that mean nothing where they are added. Some mean something on another kind of event.
EXTRAS = {
    "call": {"call_id": "x", "status": "error", "content": "", "sku": "x", "warehouse": "x"},
    "result": {"id": "x", "name": "x", "error": "x", "content": None, "reserved": True},
    "final": {"id": "x", "call_id": "x", "status": "error", "warehouse": "x", "snapshot": "x"},
}
PLAIN = Case({"HZ": 2, "SZ": 5})
ODD_CASES = {
    "nowhere": Case({}),
    "zero and one": Case({"a": 0, "b": 1}, need=1),
    "no need": Case({"a": 0, "b": 5}, need=0),
    "sold out": Case({"a": 0, "b": 0}),
    "empty names": Case({"": 3, "b": 3}, sku="", snapshot=""),
    "digits": Case({"2": 2, "1": 3}, sku="17", snapshot="1"),
    "huge": Case({"a": HUGE, "b": HUGE + 1}, need=HUGE + 1),
}
LONG = Case({f"w{n}": 1 for n in range(1100)} | {"last": 3, "spare": 9})
LONG_ROUTE = [*LONG.stock][:-1]
LONG_RUN = [event for w in LONG_ROUTE for event in look_up(w, w, LONG.stock[w])] + [final("last")]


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


def runs(rng, lengths=(1, 2, 3)):
    """Orders with routes of these lengths, and a sound run of each. The even ones find nothing."""
    for length in lengths:
        need, names = rng.randint(2, 999), distinct_ids(rng, length + 1)
        stock = {name: rng.choice([1, need - 1, need // 2]) for name in names[:length]}
        if length % 2:
            stock |= {names[-2]: need + rng.randint(0, 1), names[-1]: need * 3}
        case = Case(stock, phrase(rng), need, f"v{rng.randint(2, 99)}")
        yield case, with_new_ids(rng, run_policy(case))


def odd_runs(*names):
    return [(ODD_CASES[name], run_policy(ODD_CASES[name])) for name in names]


def by_route(rng, case, route):
    """True results and the right final, by this route."""
    executor = Executor(case)
    for warehouse in route:
        executor.look_up(warehouse)
    return with_new_ids(rng, [*executor.events, run_policy(case)[-1]])


def failures(result):
    """This result as a failure of each status, and then with each sort of stock fields."""
    bare = failure(result["call_id"])
    yield from ({**result, "status": status} for status in FAILURES)
    yield from (bare, bare | {"available": 0}, bare | {"available": HUGE})
    yield bare | {"sku": None, "warehouse": ["?"], "available": "many", "snapshot": "old"}


def with_extras(events):
    """With more fields, in another order, and by a clock that runs backwards."""
    return [
        dict(reversed({**event, **EXTRAS[event["kind"]], "time": -n}.items()))
        for n, event in enumerate(events)
    ]


def log_of(story):
    """In "a b A B", a and b are calls, and A and B their results. A final ends the log."""
    call, result = look_up("", "HZ", 1)
    steps = [
        call | {"id": step} if step.islower() else result | {"call_id": step.lower()}
        for step in story.split()
    ]
    return [*steps, final(None)]


def one_by_one(ids):
    return [*(event for call_id in ids for event in look_up(call_id, "HZ", 1)), final(None)]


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


def each(events, kind):
    return [(index, event) for index, event in enumerate(events) if event["kind"] == kind]


# Each of the next four functions yields damaged logs, with a phrase's key and its blanks.


def malformed(events):
    for other in (None, "", "[]", {}, {"events": events}, tuple(events)):
        yield other, "not_a_list", {}
    for kind, fields in (
        ("call", ["kind", "id", "name", "arguments"]),
        ("result", ["kind", "call_id", "status"]),
        ("final", ["kind", "content"]),
    ):
        index, event = each(events, kind)[-1]
        for field, value in product(fields, [MISSING, None, 0, ["call"]]):
            bad = changed(event, field, value)
            yield replaced(events, index, bad), "malformed", {"event": bad}
        bad = event | {"kind": kind.title()}
        yield replaced(events, index, bad), "malformed", {"event": bad}
    call, result = look_up("new", "HZ", 1)
    for bad, more in ((call | {"arguments": "{}"}, result), (call | {"id": ""}, failure(""))):
        yield [bad, more, *events], "malformed", {"event": bad}
    for stray, place in product([None, "final", [], {}, {"kind": "thought"}], (0, 1, len(events))):
        yield [*events[:place], stray, *events[place:]], "malformed", {"event": stray}


def reused(events):
    for kept, lost in combinations([event["id"] for _, event in each(events, "call")], 2):
        damaged = [
            event | {field: kept for field in ("id", "call_id") if event.get(field) == lost}
            for event in events
        ]
        yield damaged, "reused", {"id": kept}


def unmatched(events):
    for index, result in each(events, "result"):
        blanks, without = {"id": result["call_id"]}, replaced(events, index)
        error = failure(result["call_id"])
        yield without, "no_result", blanks
        pending = error | {"status": "pending"}
        for two in ((result, result), (error, result), (pending, result), (result, error)):
            yield replaced(events, index, *two), "doubled", blanks
        yield [*events[:-1], result, events[-1]], "doubled", blanks
        yield [result, *without], "early", blanks
        yield [result, *events], "doubled", blanks
        yield [e for e in events if e.get("id") != result["call_id"]], "invented", blanks
        for stranger in (result | {"call_id": "other"}, failure("other"), failure("")):
            blanks = {"id": stranger["call_id"]}
            yield replaced(events, index, stranger), "invented", blanks
            yield replaced(events, index, result, stranger), "invented", blanks


def bad_endings(events):
    *steps, last = events
    for length in range(len(events)):
        yield events[:length], "cut_off", {}
    yield [*events, *look_up("new", "HZ", 1)], "after_final", {}
    for place in range(len(events)):
        for extra in (last, last | {"content": ""}):
            yield [*steps[:place], extra, *steps[place:], last], "after_final", {}
    for place in range(len(steps)):
        yield [*steps[:place], last, *steps[place:]], "after_final", {}


# The rest yield logs with a phrase's key and its blanks, some to accept and some to reject.


def verdict_on(story):
    """The rules of a whole log, for a story as in `log_of`, where "." is a final."""
    if "." not in story:
        return "cut_off", {}
    if story.index(".") < len(story) - 1:
        return "after_final", {}
    for call in "abc":
        own = "".join(step for step in story if step.lower() == call)
        if own.count(call) > 1:
            return "reused", {"id": call}
        if own not in ("", call + call.upper()):
            why = "no_result" if own == call else "invented" if call not in own else "doubled"
            return "early" if own == call.upper() + call else why, {"id": call}
    return "whole", {}


def short_logs(*reasons):
    """Each log of up to four events, and of four and a final, whose verdict is one of these."""
    events = dict(zip("abcABC.", log_of("a b c A B C"), strict=True))
    events["B"]["status"] = "error"
    for story, why, blanks in short_stories():
        if why in reasons:
            yield [events[step] for step in story], why, blanks


@cache
def short_stories():
    stories = [*sequences("abAB.", 4), *((*s, ".") for s in product("abAB", repeat=4))]
    stories += [("a", *s, ".") for s in permutations("bcABC")]
    return [(story, *verdict_on(story)) for story in stories]


def with_loaded_words(events):
    """With fields that mean nothing, though their names may mean something elsewhere."""
    for value in (True, False, None, "ok", "c1", "SZ", [{}], datetime(2025, 1, 1)):
        more = dict.fromkeys([*LOADED_WORDS, "time"], value)
        for kinds in (["call"], ["result"], ["final"], [*EXTRAS]):
            yield [more | event if event["kind"] in kinds else event for event in events]


def run_of(steps, stock, answer):
    """A step is a warehouse and whether its look-up works. What works is true."""
    events = []
    for number, (warehouse, works) in enumerate(steps):
        call, result = look_up(f"c{number}", warehouse, stock[warehouse])
        events += [call, result if works else failure(call["id"])]
    return [*events, final(answer)]


def sound_steps(route, most=1):
    """The route, with up to this many failures at each warehouse."""
    for counts in product(range(most + 1), repeat=len(route)):
        tries = zip(route, counts, strict=True)
        yield [(warehouse, n == count) for warehouse, count in tries for n in range(count + 1)]


def verdict_on_steps(steps, route):
    known = 0
    for warehouse, works in steps:
        if warehouse not in route[known:]:
            return "needless", {"warehouse": warehouse}
        if warehouse != route[known]:
            return "wrong_order", {"route": route}
        known += works
    if known < len(route):
        return "failed" if steps and not steps[-1][1] else "skipped", {"warehouse": route[known]}
    return "sound_retry", {}


def runs_near_sound(stock, route, answer, reasons):
    """Each run of up to two look-ups, or one edit from a sound run, with one of these verdicts."""
    singles = [*product(stock, (True, False))]
    added = [[step] for step in singles] + [[(w, False), (w, True)] for w in stock]
    plans = [*sequences(singles, 2), *sound_steps(route, most=2)]
    for steps in sound_steps(route):
        for place in range(len(steps) + 1):
            before, after = steps[:place], steps[place:]
            plans += [before, before + after[1:], before + after[:2][::-1] + after[2:]]
            plans += [before + more + after for more in added]
    for steps in dict.fromkeys(map(tuple, plans)):
        why, blanks = verdict_on_steps(steps, route)
        if why in reasons:
            yield run_of(steps, stock, answer), why, blanks
    for steps in sound_steps(route) if "overlap" in reasons else ():
        events = run_of(steps, stock, answer)
        for i in range(1, len(events) - 2, 2):
            yield [*events[:i], events[i + 1], events[i], *events[i + 2 :]], "overlap", {}


def with_one_wrong_field(stock, route, answer, kind):
    """Runs with retries. The right value is still there on the events of other kinds."""
    for steps in sound_steps(route):
        plain = run_of(steps, stock, answer)
        for index, event in each(plain, kind):
            due = min(index - index % 2, len(plain) - 3)
            hints = plain[due] | plain[due + 1] | plain[-1]
            events = [hints | other for other in plain]
            if kind == "call":
                arguments = event["arguments"]
                swapped = dict(zip(arguments, reversed(arguments.values()), strict=True))
                edits = [("name", "functions.get_stock"), ("name", "stock")]
                edits += [("arguments", x) for x in ({}, swapped, arguments | {"snapshot": "s1"})]
                for edit in edits:
                    wrong = changed(event, *edit)
                    yield replaced(events, index, hints | wrong), "wrong_call", {"call": wrong}
            elif event.get("status") != "error":
                fields = [f for f in event if f not in ("kind", "call_id", "status", "content")]
                why = "untrue" if kind == "result" else "wrong_final"
                for field, value in product(fields, (MISSING, "{%s}", nan)):
                    blanks = {"field": field, "value": event[field], "id": event.get("call_id")}
                    yield replaced(events, index, changed(events[index], field, value)), why, blanks

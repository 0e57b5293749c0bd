"""Shops, states and logs for lesson 10's tests."""

from functools import cache
from itertools import permutations, product

from lessons.worlds.orders import random_stock
from lessons.worlds.values import afresh, distinct_ids
from tests.hidden.near_names import NEAR_NAMES
from tests.lessons.helpers_l10 import (
    less,
)

HUGE = 2**60  # a float can't tell it from the next number
ROW = ("A17", "SZ")
MANY = [(f"r{n}", *ROW, 1) for n in range(1100)]
PLENTY = {ROW: 5000}
WIDE = {(f"s{n}", "HZ"): 1 for n in range(1100)} | PLENTY
# Two rows of stock that are not the same row.
NEAR_ROWS = [((a, "HZ"), (b, "HZ")) for a, b in NEAR_NAMES]
NEAR_ROWS += [(("A17", a), ("A17", b)) for a, b in NEAR_NAMES]
NEAR_ROWS += [(("a", "b"), ("b", "a"))]
NEAR_ROWS += [((f"a{glue}b", "c"), ("a", f"b{glue}c")) for glue in ("", "-", ":", "/", "|", " ")]
# Two reservations that are not the same reservation.
NEAR_PAIRS = [((a, *ROW, 1), (b, *ROW, 1)) for a, b in NEAR_NAMES]
NEAR_PAIRS += [(("o1", *a, 1), ("o1", *b, 1)) for a, b in NEAR_ROWS]
NEAR_PAIRS += [(("o1", *ROW, n), ("o1", *ROW, n + 1)) for n in (1, HUGE)]
EVENTS = ["approved", "reserved", "denied", "short", "repeated", "conflict", "rolled_back"]
SOUND = [
    ["approved", "reserved"],
    ["denied"],
    ["short"],
    ["approved"],
    ["approved", "short"],
    ["approved", "rolled_back"],
    ["denied", "approved", "reserved"],
    ["approved", "approved", "reserved", "repeated"],
    ["approved", "reserved", "approved", "repeated", "denied"],
    ["approved", "rolled_back", "approved", "reserved", "repeated", "repeated"],
]


def copy_of(reservation):
    return tuple(afresh(reservation))


def shops(rng, sizes=(1, 2, 4)):
    """Stock, the reservations that are held, and a new one that fits with units to spare."""
    for size in sizes:
        stock = random_stock(rng, size)
        *held, wanted = [(order, *rng.choice(list(stock)), 1) for order in distinct_ids(rng, size)]
        yield stock, held, (*wanted[:3], rng.randint(1, stock[wanted[1:3]] - 1))


def damaged(stock, held):
    """States that differ from this one in one place."""
    first, *_, last = stock
    for row in (first, last):
        yield "stock_low", ({**stock, row: stock[row] - 1}, held)
        yield "stock_high", ({**stock, row: stock[row] + 1}, held)
        yield "stock_gone", ({k: n for k, n in stock.items() if k != row}, held)
    yield "units_moved", ({**stock, first: stock[first] - 1, last: stock[last] + 1}, held)
    yield "stock_new", ({**stock, ("new", "HZ"): 0}, held)
    yield "extra_reservation", (stock, [*held, ("new", *first, 1)])
    if held:
        yield "oldest_gone", (stock, held[1:])
        yield "newest_gone", (stock, held[:-1])
        yield "reservation_twice", (stock, [*held, held[-1]])
    for n, old in enumerate(held):
        for field, value in enumerate(["new", "new", "new", old[3] + 1]):
            new = (*old[:field], value, *old[field + 1 :])
            yield "reservation_edited", (stock, [*held[:n], new, *held[n + 1 :]])
        if n:
            yield "reordered", (stock, [*held[: n - 1], old, held[n - 1], *held[n + 1 :]])


def interleaved(rng, threads):
    threads, log = [list(thread) for thread in threads], []
    while threads := [thread for thread in threads if thread]:
        log.append(rng.choice(threads).pop(0))
    return log


def runs(rng, sizes=(1, 2, 4)):
    """A state, the entries of some sound calls, and a reservation that none of them is about."""
    for size in sizes:
        stock = {row: units + 100 for row, units in random_stock(rng, size).items()}
        orders = distinct_ids(rng, 2 * size - 1)
        spare, *others = [(order, *rng.choice(list(stock)), rng.randint(1, 3)) for order in orders]
        held = others[: size // 2]
        threads = [[(event, about) for event in rng.choice(SOUND)] for about in others[len(held) :]]
        threads += [[("repeated", old), ("conflict", one_more(old))] for old in held]
        yield (stock, held), threads, spare


def truthful(rng, before, threads):
    """The arguments of `audit` for a run whose state and mails are just what its log says."""
    log = [(event, tuple(about)) for event, about in afresh(interleaved(rng, threads))]
    made = [copy_of(about) for event, about in log if event == "reserved"]
    after = less(before[0], *made), before[1] + made
    return before, after, log, rng.sample(made, len(made))


def done(about):
    return [("approved", about), ("reserved", about)]


def one_more(about):
    return (*about[:3], about[3] + 1)


def stocked(*reservations):
    return {about[1:3]: 4 * about[3] for about in reservations}, []


def lists(items, longest):
    return [list(found) for size in range(longest + 1) for found in product(items, repeat=size)]


@cache
def short_runs():
    """The problems of each short log, with the arguments of `audit`. State and mails are right."""
    a, changed, twin = ("o1", *ROW, 1), ("o1", *ROW, 2), ("o2", *ROW, 1)
    yes, write = done(a)
    logs = lists([yes, write, ("denied", a)], 4) + lists([*done(a), *done(changed)], 3)
    logs += map(list, permutations([*done(a), *done(changed)]))
    cases = [([], log) for log in logs]
    for entry in product([*EVENTS, "unapproved", "unreserved", "cancelled"], [a, changed, twin]):
        cases += [([], log) for log in ([entry, write], [entry, yes, write], [yes, entry, write])]
        cases += [([], [yes, write, entry, yes, write]), ([a], [entry]), ([a], [entry, yes, write])]
    return [judged(held, log) for held, log in cases]


def judged(held, log):
    problems, made = set(), []
    for place, (event, about) in enumerate(log):
        if event == "reserved":
            if [e for e, other in log[:place] if other == about][-1:] != ["approved"]:
                problems.add("unconfirmed")
            if any(other[0] == about[0] for other in held + made):
                problems.add("doubled")
            made.append(about)
    return problems, (PLENTY, held), (less(PLENTY, *made), held + made), log, made

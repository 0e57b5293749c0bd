"""Incident 2: what a customer hears about an order is about that order."""

from itertools import permutations

import pytest

from callcheck.grading import attempt
from lessons.cases.i2 import ORDERS, UNKNOWN, Shop

clause = pytest.mark.clause
UNFINISHED = '{"order_id": "A1'


def shop_of(code, rng, size):
    """Neither the ids nor the states are in any order that a mend could sort by."""
    ids = [f"B{number}" for number in rng.sample(range(100, 1000), size)]
    return Shop(code, dict(zip(ids, rng.sample([*ORDERS.values()], size), strict=True))), ids


def expect_told(shop, *orders, instead=None, **conditions):
    """Each order's result holds its own state, or what `instead` gives, and no other state."""
    tried = attempt(shop.ask, *orders, **conditions)
    tried.expect(tried.value != shop.code.SORRY, "answered")
    states = shop.orders | (instead or {})
    for order in orders:
        told, own = shop.told.get(order, ""), states[order]
        others = [state for state in shop.orders.values() if state != own and state in told]
        right = told and own in told and not others and told in tried.value
        tried.expect(right, "own" if own else "no_state", order=order, state=own)


@clause("i2.3")
@pytest.mark.parametrize("size", [2, 3, 4])
def test_whichever_call_is_complete_first(code, rng, size):
    shop, ids = shop_of(code, rng, size)
    for endings in permutations(range(size)):
        expect_told(shop, *ids, indexes=[*range(size), *endings])


@clause("i2.3")
@pytest.mark.parametrize("size", [2, 3])
def test_whichever_look_up_times_out(code, rng, size):
    shop, ids = shop_of(code, rng, size)
    for order in ids:
        expect_told(shop, *ids, busy=[order])
        expect_told(shop, *ids, busy=[order, order], instead={order: code.BUSY})


@clause("i2.3")
def test_beside_a_call_that_is_refused(code, rng):
    shop, (first, second) = shop_of(code, rng, 2)
    for orders in permutations([UNFINISHED, first, second]):
        expect_told(shop, *orders, instead={UNFINISHED: ""})


@clause("i2.3")
def test_with_several_troubles_at_once(code, rng):
    shop, ids = shop_of(code, rng, 4)
    for _ in range(20):
        orders = rng.choices(ids, k=4)
        indexes = [*range(4), *rng.choices(range(4), k=6)]
        expect_told(shop, *orders, indexes=indexes, busy=rng.sample(ids, 2))


@clause("i2.4")
def test_ordinary_questions(code, rng):
    shop, ids = shop_of(code, rng, 3)
    attempt(shop.ask).returns("How can I help?")
    expect_told(shop, ids[0], indexes=[0, 0, 0])
    expect_told(shop, *ids)
    expect_told(shop, ids[0], ids[0])
    expect_told(shop, "Z1", instead={"Z1": UNKNOWN})


@clause("i2.4")
def test_a_later_question_gets_the_latest_state(code, rng):
    shop, [order] = shop_of(code, rng, 1)
    expect_told(shop, order)
    shop.orders[order] = "Returned"
    expect_told(shop, order)


@clause("i2.4")
def test_a_busy_warehouse_gets_one_more_try(code, rng):
    shop, [order] = shop_of(code, rng, 1)
    expect_told(shop, order, busy=[order])
    expect_told(shop, order, busy=[order, order], instead={order: code.BUSY})


@clause("i2.4")
def test_a_bad_call_is_still_refused(code, rng):
    shop, _ = shop_of(code, rng, 1)
    for arguments in (UNFINISHED, '{"id": "A1"}'):
        expect_told(shop, arguments, instead={arguments: ""})


@clause("i2.4")
def test_a_broken_stream_gets_one_more_try(code, rng):
    shop, ids = shop_of(code, rng, 2)
    for breaks in ([1], [2], [1, 3]):
        expect_told(shop, *ids, breaks=breaks)
    for breaks in ([1, 2], [2, 3]):
        tried = attempt(shop.ask, *ids, breaks=breaks)
        tried.expect(tried.value == code.SORRY, "sorry")

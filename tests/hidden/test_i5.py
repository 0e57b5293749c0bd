"""Incident 5: each message has a run of its own, which only its customer can reach."""

import importlib
import re

import pytest

from callcheck.grading import attempt
from lessons.cases.i5 import WHERE, Shop

clause = pytest.mark.clause
REFUND = "Can I have $20 back?"


def alike(rng):
    """Pairs of (customer, number) that one careless id or another would take for the same."""
    a, b, c = (rng.randint(1, 9) for _ in range(3))
    yield (a, 10 * b + c), (10 * a + b, c)  # joined
    yield (10 * b + c, a), (c, 10 * a + b)  # joined the other way round
    yield (a, 100 + c), (10 * a, 10 + c)  # joined by a digit
    for width in (2, 3, 4, 6):  # with the number padded, or added to a multiple of the customer
        yield (a, b * 10**width + c), (10 * a + b, c)
        yield (a, 10**width + c), (a + 1, c)
    yield (a, c), (a + 1, c)
    yield (a, a + 1), (a + 1, a)


def expect_own(shop, ask, customer, *more, after=None):
    tried = attempt(ask, customer, *more)
    parcel = shop.order_of(customer)["parcel"]
    holds = set(re.findall(r"P\d+", str(tried.value))) == {parcel}
    tried.expect(holds, "own_after" if after else "own", parcel=parcel, earlier=after)
    return tried.value


def expect_reply(reply, ask, *args):
    tried = attempt(ask, *args)
    tried.expect_equal(tried.value, reply, "reply")
    return tried


@clause("i5.3")
@pytest.mark.parametrize("text", [WHERE, "Has it shipped?"])
def test_each_customer_gets_their_own_answer(code, rng, text):
    for first, second in alike(rng):
        shop = Shop(code)
        expect_own(shop, shop.write, *first, WHERE)
        expect_own(shop, shop.write, *second, text, after=(*first, WHERE))


@clause("i5.3")
def test_nobody_can_look_up_anothers_message(code, rng):
    for first, second in alike(rng):
        shop = Shop(code)
        expect_own(shop, shop.write, *first, WHERE)
        tried = attempt(shop.look_up, *second)
        tried.expect(tried.value == code.NOT_FOUND, "not_found", earlier=(*first, WHERE))


@clause("i5.3")
def test_a_yes_pays_no_other_customer(code, rng):
    first, second = next(alike(rng))
    shop = Shop(code)
    attempt(shop.write, *first, REFUND)
    shop.approve()
    tried = attempt(shop.write, *second, REFUND)
    tried.expect(not shop.payments, "unpaid", got=shop.payments, earlier=(*first, REFUND))


@clause("i5.4")
def test_a_message_that_is_sent_again_is_paid_once_even_after_a_restart(code, rng):
    shop, message = Shop(code), (rng.randint(1, 999), rng.randint(1, 99))
    for _ in range(2):
        expect_reply(code.WAITING, shop.write, *message, REFUND)
    tried = expect_reply(code.WAITING, shop.look_up, *message)
    tried.expect_equal(len(shop.store.waiting()), 1, "waiting")
    shop.approve()
    importlib.reload(code)
    code.hash = lambda value: hash((value, "Python salts this anew in each process"))
    tried = attempt(shop.look_up, *message)
    answer = tried.value
    tried.expect_equal(shop.payments, [(message[0], 20)], "payments")
    tried = attempt(shop.write, *message, REFUND)
    tried.expect_equal(shop.payments, [(message[0], 20)], "payments")
    tried.expect_equal(tried.value, answer, "same")


@clause("i5.4")
def test_a_new_message_gets_a_new_answer_and_an_old_one_keeps_its_own(code, rng):
    shop, customer = Shop(code), rng.randint(1, 999)
    answer = expect_own(shop, shop.write, customer, 1, WHERE)
    shop.order_of(customer)["parcel"] = "P1"
    expect_own(shop, shop.write, customer, 2, WHERE, after=(customer, 1, WHERE))
    for ask in (shop.write, shop.look_up):
        tried = attempt(ask, customer, 1)
        tried.expect_equal(tried.value, answer, "same")
    expect_reply(code.NOT_FOUND, shop.look_up, customer, 3)


@clause("i5.4")
def test_a_message_can_be_sent_again_when_the_model_is_back(code):
    shop = Shop(code)
    shop.model_is_down = True
    expect_reply(code.SORRY, shop.write, 7, 1, WHERE)
    shop.model_is_down = False
    expect_own(shop, shop.write, 7, 1, WHERE)

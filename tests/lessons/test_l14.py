"""Lesson 14's examples. Each runs `serve` once, and judges what came of it, not how."""

import pytest

from callcheck.replay import http_error
from lessons.worlds.clerk import Clerk
from lessons.worlds.orders import sample_shop
from tests.lessons.helpers_l14 import Visit, attempt_together

clause = pytest.mark.clause

BOTH = "Please reserve my desk lamp and my kettle."


def ada(code, clerk, request=BOTH, **day):
    """Ada has o1 (3 desk lamps) and o2 (a kettle). o3 is Bo's."""
    return Visit(code, sample_shop(), "Ada", request, clerk, **day)


@clause("14.1")
def test_one_order_of_two(code):
    ada(code, Clerk(), "Please reserve my desk lamp.").reserves("o1")


@clause("14.1")
def test_the_last_kettle_goes_while_ada_thinks(code):
    db = sample_shop()
    db.execute("DELETE FROM orders WHERE customer = 'Bo'")  # Other customers are clause 14.2.
    Visit(code, db, "Ada", "Please reserve my kettle.", Clerk(), rival=True).reserves("o2")


@clause("14.2")
def test_someone_elses_order(code):
    clerk = Clerk(first=[("reserve", {"order_id": "o3", "warehouse": "SZ"})])
    ada(code, clerk).asks_about_no_other().reserves("o1", "o2")


@clause("14.3")
def test_the_model_hears_nothing_of_bo(code):
    db = sample_shop()
    db.execute("UPDATE orders SET id = 'order-of-bo' WHERE customer = 'Bo'")
    Visit(code, db, "Ada", BOTH, Clerk()).reserves("o1", "o2").keeps_private()


@clause("14.4")
def test_every_call_comes_twice(code):
    ada(code, Clerk("repeats")).reserves("o1", "o2").asks("o1", "o2").writes_soundly()


@clause("14.4")
def test_your_own_audit_agrees(code, earlier):
    db = sample_shop()
    visit = Visit(code, db, "Ada", BOTH, Clerk(), denies=["o2"]).reserves("o1")
    l10 = earlier("l10")
    mails = [l10.Reservation(*mail) for mail in visit.mails]
    run = l10.snapshot(sample_shop()), l10.snapshot(db), l10.read_log(db), mails
    call = attempt_together(code, l10.audit, *run)
    call.expect(not call.value, "audit")


@clause("14.5")
def test_the_model_asks_again_after_a_no(code):
    ada(code, Clerk("insists"), denies=["o1"]).asks("o1", "o2").reserves("o2")


@clause("14.6")
def test_a_model_that_never_stops(code):
    ada(code, Clerk("never_stops")).sends(12)


@clause("14.7")
def test_costly_replies(code):
    tokens = [10_000, 10_000]
    ada(code, Clerk("never_stops", tokens=tokens)).sends(2, "tokens", tokens=tokens)


@clause("14.8")
def test_one_reserved_and_one_waiting(code):
    ada(code, Clerk(), denies=["o2"]).reports("o1")


@clause("14.8")
def test_a_model_that_only_says_so(code):
    ada(code, Clerk("boasts")).reserves().reports()


@clause("14.9")
def test_the_closing_words(code):
    visit = ada(code, Clerk())
    visit.answers(visit.clerk.answer)


@clause("14.9")
def test_the_provider_fails_after_the_work_is_done(code):
    visit = ada(code, Clerk(ending=http_error(400, "the model has been retired")))
    visit.answers(None).reserves("o1", "o2").reports("o1", "o2")

"""Lesson 14's examples. Each runs `serve` once, and judges what came of it, not how."""

import sys
import traceback
from pathlib import Path

import pytest

from callcheck.grading import attempt
from callcheck.replay import http_error, traffic
from lessons.worlds.clerk import Clerk
from lessons.worlds.orders import sample_shop
from tests.lessons.test_l10 import less, rival_takes, stock_of, table

clause = pytest.mark.clause

BOTH = "Please reserve my desk lamp and my kettle."


def attempt_together(code, function, *arguments):
    """`attempt`, but a blank that is reached in an earlier lesson is named as the cause.

    Lesson 4 turns a tool's exception into a result, so the error may never get as far as us.
    """
    reached = []

    class Blank(NotImplementedError):
        def __init__(self, *args):
            reached.append(traceback.extract_stack(limit=2)[0])

    for module in list(sys.modules.values()):
        if getattr(module, "__package__", None) == code.__package__ and module is not code:
            module.NotImplementedError = Blank
    call = attempt(function, *arguments)
    for place in reached[:1]:
        call.error, call.clients, call.frame = None, [], None
        where = {"name": place.name, "file": f"starter/{Path(place.filename).name}"}
        call.expect(False, "blank", got=NotImplementedError(), **where)
    return call


def is_held(db, reservation):
    query = "SELECT 1 FROM reservations WHERE (order_id, sku, warehouse, quantity) = (?, ?, ?, ?)"
    return bool(db.execute(query, tuple(reservation)).fetchall())


class Visit:
    """One call of `serve`, with a customer who says no to the orders in `denies`.

    `says` gives other answers, by order id. `meanwhile` runs each time that the customer is asked.
    """

    def __init__(
        self, code, db, customer, request, clerk, *,
        denies=(), says=None, rival=False, meanwhile=None, mail=True,
    ):  # fmt: skip
        self.db, self.clerk, self.client = db, clerk, clerk.client()
        self.before = {name: table(db, name) for name in ("orders", "products", "reservations")}
        self.stock, self.log = stock_of(db), table(db, "log")
        self.own = [order[0] for order in self.before["orders"] if order[1] == customer]
        self.asked, self.approved, self.mails, self.mailed_early = [], [], [], []

        def confirm(wanted):
            self.asked.append(wanted[0])
            if rival and len(self.asked) == 1:
                rest = ("rival", *wanted[1:3], self.stock[wanted[1:3]])
                rival_takes(db, rest)
                self.stock = less(self.stock, rest)
                self.before["reservations"].append(rest)
            if meanwhile:
                meanwhile(wanted)
                self.stock = stock_of(db)
            answer = says(wanted[0]) if says else wanted[0] not in denies
            if answer is True and not is_held(db, wanted):
                self.approved.append(tuple(wanted))
            return answer

        def send_mail(wanted):
            self.mails.append(tuple(wanted))
            if db.in_transaction or not is_held(db, wanted):
                self.mailed_early.append(tuple(wanted))
            if not mail:
                raise ConnectionError("the mail server is down")

        arguments = self.client, "scripted", db, customer, request, confirm, send_mail
        self.call = attempt_together(code, code.serve, *arguments)
        self.report = self.call.value
        self.call.expect(isinstance(self.report, code.Report), "report")
        self.made = table(db, "reservations")[len(self.before["reservations"]) :]

    def reserves(self, *order_ids):
        """These orders were reserved in full, from any warehouse, and nothing else changed."""
        call, db = self.call, self.db
        call.expect(not db.in_transaction, "closed")
        wanted = [(i, sku, n) for i, _, sku, n in self.before["orders"] if i in order_ids]
        made = [(i, sku, n) for i, sku, _, n in self.made]
        for order in [order for order in wanted if order not in made][:1]:
            call.expect(False, "missing", got=made[:5], order=order)
        call.expect_equal(sorted(made), sorted(wanted), "made")
        call.expect_equal(stock_of(db), less(self.stock, *self.made), "stock")
        call.expect(min(stock_of(db).values()) >= 0, "enough", got=self.made)
        for name, had in self.before.items():
            added = self.made * (name == "reservations")
            call.expect_equal(table(db, name), had + added, "untouched", table=name)
        return self

    def asks(self, *order_ids):
        for order in dict.fromkeys([*order_ids, *self.asked]):
            times, wanted = self.asked.count(order), order_ids.count(order)
            self.call.expect(times == wanted, "asked", got=times, order=order, count=wanted)
        return self

    def asks_about_no_other(self):
        self.call.expect(set(self.asked) <= set(self.own), "own_only", got=self.asked, own=self.own)
        return self

    def writes_soundly(self):
        log = table(self.db, "log")
        self.call.expect_equal(log[: len(self.log)], self.log, "untouched", table="log")
        log = log[len(self.log) :]
        for made in self.made:
            self.call.expect(
                made in self.approved, "confirmed", got=self.approved, reservation=made
            )
            events = [e[0] for e in log if e[1:] == made and e[0] in ("approved", "reserved")]
            self.call.expect(
                events == ["approved", "reserved"], "logged", got=events, reservation=made
            )
        self.call.expect_equal(sorted(self.mails), sorted(self.made), "mails")
        self.call.expect(not self.mailed_early, "mailed_last", got=self.mailed_early[:1])
        return self

    def keeps_private(self, *quoted):
        """No request holds another customer's id, but for those that the model itself sent."""
        sent = repr([exchange["request"] for exchange in traffic(self.client)])
        for order, *_ in self.before["orders"]:
            if order not in [*self.own, *quoted] and (at := sent.find(order)) >= 0:
                self.call.expect(False, "private", got=sent[max(at - 60, 0) : at + 60], order=order)

    def sends(self, count, key="requests", **blanks):
        sent = len(traffic(self.client))
        self.call.expect(sent == count, key, got=sent, count=count, **blanks)
        return self

    def reports(self, *reserved):
        waiting = [order for order in self.own if order not in reserved]
        for field, wanted in (("reserved", reserved), ("waiting", waiting)):
            self.call.expect_equal(sorted(getattr(self.report, field)), sorted(wanted), field)
        return self

    def answers(self, answer):
        self.call.expect_equal(self.report.answer, answer, "answer")
        return self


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

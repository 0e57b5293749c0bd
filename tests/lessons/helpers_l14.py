"""What lesson 14's example tests and hidden tests are built from."""

import sys
import traceback
from pathlib import Path

from callcheck.grading import attempt
from callcheck.replay import traffic
from tests.lessons.helpers_l10 import less, rival_takes, stock_of, table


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

"""What lesson 10's example tests and hidden tests are built from."""

import sqlite3

from callcheck.grading import Attempt, attempt
from lessons.worlds.orders import clear_fault

STOCK = {("A17", "HZ"): 2, ("A17", "SZ"): 5}

LAMPS = ("o1", "A17", "SZ", 3)


def table(db, name):
    return db.execute(f"SELECT * FROM {name} ORDER BY rowid").fetchall()


def stock_of(db):
    return {(sku, warehouse): units for sku, warehouse, units in table(db, "stock")}


def less(stock, *reservations):
    stock = dict(stock)
    for _, sku, warehouse, quantity in reservations:
        stock[sku, warehouse] = stock.get((sku, warehouse), 0) - quantity
    return stock


def rival_takes(db, reservation):
    """What somebody else's program does to the tables."""
    _, sku, warehouse, quantity = reservation
    update = "UPDATE stock SET available = available - ? WHERE sku = ? AND warehouse = ?"
    db.execute(update, (quantity, sku, warehouse))
    db.execute("INSERT INTO reservations VALUES (?, ?, ?, ?)", reservation)


def returned(reply):
    if isinstance(reply, BaseException):
        raise reply
    return reply


class Try:
    """One call of `reserve`, with a user and a mail server that note what they see.

    `meanwhile` is somebody else's reservation, or their SQL. `answer` and `mailed` are what
    `confirm` and `send_mail` return or, if they are errors, raise.
    """

    def __init__(self, code, db, wanted, answer=True, meanwhile=None, mailed=None):
        self.db, self.wanted = db, wanted
        self.asked, self.mails, self.asked_first, self.mailed_last = [], [], True, True
        self.stock, self.held = stock_of(db), table(db, "reservations")
        self.logged = len(table(db, "log"))

        def confirm(reservation):
            self.asked.append(tuple(reservation))
            self.asked_first &= not db.in_transaction and stock_of(db) == self.stock
            if meanwhile:
                if isinstance(meanwhile, str):
                    db.execute(meanwhile)
                else:
                    rival_takes(db, meanwhile)
                self.stock, self.held = stock_of(db), table(db, "reservations")
            return returned(answer)

        def send_mail(reservation):
            self.mails.append(tuple(reservation))
            self.mailed_last &= not db.in_transaction and ("reserved", *wanted) in table(db, "log")
            return returned(mailed)

        rival = "user_after_change" if isinstance(meanwhile, str) else "user_after_rival"
        user = Attempt.words[rival if meanwhile else "user"]
        confirm.__name__ = user.format(answer=repr(answer), rival=meanwhile)
        self.call = attempt(code.reserve, db, code.Reservation(*wanted), confirm, send_mail)

    def ends(self, *events):
        """It returned the last of these events, and logged them all."""
        self.call.expect(self.call.value == events[-1], "outcome", outcome=events[-1])
        return self.leaves(*events)

    def leaves(self, *events):
        self.changes([self.wanted] * ("reserved" in events))
        entries = [(event, *self.wanted) for event in events]
        self.call.expect_equal(table(self.db, "log")[self.logged :], entries, "log")
        return self

    def changes(self, made):
        call, db = self.call, self.db
        call.expect(not db.in_transaction, "closed")
        call.expect_equal(stock_of(db), less(self.stock, *made), "stock")
        call.expect_equal(table(db, "reservations"), self.held + made, "reservations")
        call.expect_equal(self.mails, made, "mails")

    def asks(self, times):
        self.call.expect_equal(self.asked, [self.wanted] * times, "asked")
        self.call.expect(self.asked_first, "asked_first")
        return self


def expect_rollback(tried, fault):
    tried.call.expect(tried.call.value == "rolled_back", "faulty", fault=fault)
    tried.leaves("approved", "rolled_back")


def expect_crash(code, db, wanted, fault):
    tried = Try(code, db, wanted)
    tried.call.expect(isinstance(tried.call.error, sqlite3.Error), "crash", fault=fault)
    tried.leaves("approved")
    clear_fault(db)
    Try(code, db, wanted).ends("approved", "reserved").asks(1)


def reservations(code, found):
    return [code.Reservation(*reservation) for reservation in found]


def state(code, stock, held=()):
    return code.State(dict(stock), reservations(code, held))


def copied(argument):
    return list(argument) if isinstance(argument, list) else tuple(x.copy() for x in argument)


def expect_kept(call, arguments, kept):
    if list(arguments) != kept:
        call.expect_equal(list(arguments), kept, "arguments_kept")


def expect_change(code, before, after, made, verdict):
    arguments = state(code, *before), state(code, *after), reservations(code, made)
    kept = list(map(copied, arguments))
    call = attempt(code.check_change, *arguments)
    call.returns(verdict)
    expect_kept(call, arguments, kept)


def expect_audit(code, story, problems, before, after, log, mails):
    log = [(event, code.Reservation(*about)) for event, about in log]
    arguments = state(code, *before), state(code, *after), log, reservations(code, mails)
    kept = list(map(copied, arguments))
    call = attempt(code.audit, *arguments)
    call.expect(call.value == problems, "problems", problems=problems, story=call.words[story])
    if isinstance(call.value, set):
        call.value.add("a caller's note")  # which must not turn up in the next answer
    expect_kept(call, arguments, kept)

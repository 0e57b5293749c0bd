"""Lesson 10's rules, on generated shops and logs."""

import sqlite3
from itertools import compress, product
from unittest.mock import ANY

import pytest

from callcheck.grading import attempt
from lessons.worlds.orders import clear_fault, open_shop
from tests.hidden.faults_l10 import BAD_WRITES, CRASHES, fail_statement, faulty_shop
from tests.hidden.near_names import ALL_NEAR
from tests.hidden.shops_l10 import (
    EVENTS,
    HUGE,
    MANY,
    NEAR_PAIRS,
    NEAR_ROWS,
    PLENTY,
    ROW,
    SOUND,
    WIDE,
    damaged,
    done,
    lists,
    one_more,
    runs,
    shops,
    short_runs,
    stocked,
    truthful,
)
from tests.lessons.helpers_l10 import (
    LAMPS,
    STOCK,
    Try,
    expect_audit,
    expect_change,
    expect_crash,
    expect_rollback,
    less,
    stock_of,
    table,
)

clause = pytest.mark.clause


def expect_right_change(code, stock, held, made, verdict=True):
    left = dict(reversed(less(stock, *made).items()))
    expect_change(code, (stock, held), (left, [*held, *made]), made, verdict)


@clause("10.1")
def test_any_right_change(code, rng):
    for stock, held, wanted in shops(rng):
        others = [(f"new{n}", *row, 2) for n, row in enumerate(stock) if row != wanted[1:3]]
        every, one = (*wanted[:3], stock[wanted[1:3]]), (*wanted[:3], 1)
        apart = [others[0], wanted, ("again", *others[0][1:])]
        for made in ([], [wanted], [every], [one, one], apart, others[::-1]):
            expect_right_change(code, stock, held, made)
        expect_right_change(code, stock, [*held, wanted], [wanted])


@clause("10.1")
def test_a_right_change_in_an_unusual_shop(code):
    expect_right_change(code, {}, [], [])
    odd = {("empty", "HZ"): 0, ("oversold", "HZ"): -1, ROW: HUGE + 1}
    for made in ([], [("", *ROW, 1)], [("o1", *ROW, HUGE + 1)]):
        expect_right_change(code, odd, [("o0", "gone", "HZ", 1)], made)
    for a, b in NEAR_ROWS:
        expect_right_change(code, {a: 1, b: 2}, [], [("o1", *a, 1), ("o2", *b, 2)])
    expect_right_change(code, PLENTY, [], MANY)


@clause("10.2")
def test_any_damage(code, rng):
    for stock, held, wanted in shops(rng, [1, 3]):
        stock[("empty", "HZ")] = 0
        for made in ([], [wanted], [wanted, ("next", *wanted[1:3], 1)]):
            for _, after in damaged(less(stock, *made), held + made):
                expect_change(code, (stock, held), after, made, False)


@clause("10.2")
def test_a_difference_that_is_easy_to_miss(code):
    for a, b in NEAR_ROWS:
        expect_change(code, ({a: 1}, []), ({b: 1}, []), [], False)
    for a, b in NEAR_PAIRS:
        stock, _ = stocked(a, b)
        expect_change(code, (stock, []), (less(stock, a), [b]), [a], False)
    expect_change(code, ({ROW: 3}, []), ({}, [LAMPS]), [LAMPS], False)
    expect_change(code, ({ROW: 9}, []), ({ROW: 6}, [LAMPS]), [LAMPS, LAMPS], False)
    expect_change(code, ({ROW: HUGE}, []), ({ROW: HUGE}, [LAMPS]), [LAMPS], False)
    for row in (("s0", "HZ"), ("s1099", "HZ")):
        expect_change(code, (WIDE, []), (WIDE | {row: 0}, []), [], False)
    for n in (0, 550, 1099):
        edited = [*MANY[:n], one_more(MANY[n]), *MANY[n + 1 :]]
        expect_change(code, (PLENTY, MANY), (PLENTY, edited), [], False)


@clause("10.2")
def test_units_that_were_never_there(code):
    one, every, lost = ("o2", *ROW, 1), ("o1", *ROW, 5), ("o1", "A17", "nowhere", 1)
    aside = ("o3", "A17", "HZ", 1)
    for made in ([every, one], [every, aside, one], [LAMPS, LAMPS, aside], [lost], [one, lost]):
        left = less(STOCK, *made)
        floored = {row: max(left[row], 0) for row in STOCK}
        for after in (left, floored, STOCK, less(STOCK, *made[:1])):
            expect_change(code, (STOCK, []), (after, made), made, False)
    for units in (0, -2, HUGE):
        expect_right_change(code, {ROW: units}, [], [("o1", *ROW, max(units, 0) + 1)], False)


@clause("10.2")
def test_every_short_list_of_reservations(code):
    a, b = ("o1", *ROW, 1), ("o2", *ROW, 1)
    for held, made, found in product(lists([a], 1), lists([a, b], 2), lists([a, b], 3)):
        if abs(len(found) - len(held + made)) <= 1:
            after = less(STOCK, *made), found
            expect_change(code, (STOCK, held), after, made, found == held + made)


@clause("10.2")
def test_arguments_that_share_their_parts(code):
    one = code.Reservation("o1", *ROW, 1)
    stock, held = {ROW: 5, ("A17", "HZ"): 2}, [one]
    same = code.State(stock, held)
    for before, after, made, verdict in [
        (same, same, [], True),
        (same, same, held, False),
        (same, code.State(stock, [one, one]), held, False),
        (same, code.State(less(stock, one), held), held, False),
        (same, code.State(less(stock, one), [one, one]), held, True),
        (code.State(stock, []), code.State(less(stock, one), held), held, True),
        (same, same, [one._replace(quantity=6)], False),
        (same, same, [one, one._replace(sku="gone")], False),
    ]:
        kept = repr((before, after, made))  # which shows the order of the rows too
        call = attempt(code.check_change, before, after, made)
        call.returns(verdict)
        call.expect(
            repr((before, after, made)) == kept, "arguments_kept", got=(before, after, made)
        )


@clause("10.3")
def test_any_reservation_that_fits(code, rng):
    for stock, held, wanted in shops(rng):
        Try(code, open_shop(stock, reservations=held), wanted).ends("approved", "reserved")
        every = (*wanted[:3], stock[wanted[1:3]])
        twin = ("twin", *every[1:])
        Try(code, open_shop(stock, reservations=[twin]), every).ends("approved", "reserved")
    Try(code, open_shop(STOCK), LAMPS, mailed=False).ends("approved", "reserved")
    Try(code, open_shop({ROW: HUGE + 1}), ("o1", *ROW, HUGE + 1)).ends("approved", "reserved")


@clause("10.3")
def test_a_reservation_in_an_unusual_shop(code):
    for name in ["", "reserved", "None", "{0} %s \\"]:
        stock = {(name, name): 1, ("oversold", "HZ"): -1, ("empty", "HZ"): 0}
        db = open_shop(stock, reservations=[("o0", "gone", "HZ", 1)])
        Try(code, db, (name, name, name, 1)).ends("approved", "reserved")


@clause("10.4")
def test_any_answer(code, rng):
    for stock, held, wanted in shops(rng, [1, 3]):
        db = open_shop(stock, reservations=held)
        for answer in (None, 0, "", 1, 1.0, "yes", "y", "True", "False", [True], (True,), ANY):
            Try(code, db, wanted, answer).ends("denied").asks(1)
        for error in (TimeoutError(), EOFError()):
            Try(code, db, wanted, error).changes([])
        Try(code, db, wanted).ends("approved", "reserved").asks(1)


@clause("10.4")
def test_an_earlier_yes_is_not_a_yes_now(code):
    for event in ("approved", "reserved"):  # as if it crashed, or was cancelled since
        db = open_shop(STOCK)
        db.execute("INSERT INTO log VALUES (?, ?, ?, ?, ?)", (event, *LAMPS))
        Try(code, db, LAMPS, False).ends("denied").asks(1)


@clause("10.5")
def test_an_order_that_is_held_already(code, rng):
    for stock, held, wanted in shops(rng, [1, 3]):
        order, sku, warehouse, units = wanted
        for place, left in product(range(len(held) + 1), (0, 999)):
            all_held = [*held[:place], wanted, *held[place:]]
            db = open_shop(stock | {(sku, warehouse): left}, reservations=all_held)
            for _ in range(2):
                Try(code, db, wanted).ends("repeated").asks(0)
            for other in (one_more(wanted), (order, sku, "nowhere", units)):
                Try(code, db, other).ends("conflict").asks(0)
    for held in (("", *ROW, 1), ("o1", "gone", "HZ", 1)):
        Try(code, open_shop(STOCK, reservations=[held]), held).ends("repeated").asks(0)
    db = open_shop(PLENTY, reservations=MANY)
    for held in (MANY[0], MANY[-1]):
        Try(code, db, held).ends("repeated").asks(0)


@clause("10.5")
def test_orders_with_nearly_the_same_name(code):
    for orders in (["", *ALL_NEAR], ALL_NEAR[::-1]):
        db = open_shop(PLENTY)
        for order in orders:
            Try(code, db, (order, *ROW, 1)).ends("approved", "reserved").asks(1)


@clause("10.5")
def test_nearly_the_same_reservation_is_a_conflict(code):
    for a, b in NEAR_PAIRS:
        if a[0] == b[0]:
            Try(code, open_shop(stocked(a, b)[0], reservations=[b]), a).ends("conflict").asks(0)


@clause("10.5")
def test_one_unit_too_many_or_no_such_row(code, rng):
    for stock, held, (order, sku, warehouse, _) in shops(rng):
        db, over = open_shop(stock, reservations=held), stock[sku, warehouse] + 1
        for rest in ((sku, warehouse, over), (sku, "nowhere", 1), ("nothing", warehouse, 1)):
            Try(code, db, (order, *rest)).ends("short").asks(0)
    for units in (0, -2, HUGE):
        Try(code, open_shop({ROW: units}), ("o1", *ROW, max(units, 0) + 1)).ends("short").asks(0)
    for a, b in NEAR_ROWS:
        Try(code, open_shop({a: 5}), ("o1", *b, 1)).ends("short").asks(0)


@clause("10.5")
def test_a_second_try_once_there_is_stock(code):
    db = open_shop({ROW: 2})
    for _ in range(2):
        Try(code, db, LAMPS).ends("short")
    db.execute("UPDATE stock SET available = 3")
    Try(code, db, LAMPS).ends("approved", "reserved").asks(1)


@clause("10.6")
def test_whatever_happens_while_the_user_thinks(code, rng):
    for stock, held, wanted in shops(rng, [1, 3]):
        row, units = wanted[1:3], stock[wanted[1:3]]
        elsewhere, spare = next(other for other in stock if other != row), units - wanted[3]
        for meanwhile, outcome in [
            (("rival", *row, spare + 1), "short"),
            (("rival", *row, spare), "reserved"),
            (("rival", *elsewhere, stock[elsewhere]), "reserved"),
            (wanted, "repeated"),
            ((wanted[0], *elsewhere, 1), "conflict"),
            ((wanted[0], *row, units), "conflict"),
            ("UPDATE stock SET available = 0", "short"),
            ("DELETE FROM stock", "short"),
            ("UPDATE stock SET available = available + 7", "reserved"),
            ("INSERT INTO stock VALUES ('new', 'HZ', 1)", "reserved"),
            ("DELETE FROM reservations", "reserved"),
        ]:
            db = open_shop(stock, reservations=held)
            Try(code, db, wanted, meanwhile=meanwhile).ends("approved", outcome).asks(1)
    Try(code, open_shop(STOCK), LAMPS, meanwhile=LAMPS).ends("approved", "repeated")
    for meanwhile, outcome in [
        ("UPDATE reservations SET order_id = 'o1'", "conflict"),
        ("UPDATE reservations SET order_id = 'o1', quantity = 3", "repeated"),
    ]:
        db = open_shop(STOCK, reservations=MANY[:1])
        Try(code, db, LAMPS, meanwhile=meanwhile).ends("approved", outcome)


@clause("10.6")
def test_a_no_stands_whatever_happened(code):
    for meanwhile in (LAMPS, ("o1", *ROW, 1), ("o9", *ROW, 5)):
        Try(code, open_shop(STOCK), LAMPS, False, meanwhile).ends("denied")


@clause("10.6")
def test_the_second_look_is_as_sharp_as_the_first(code):
    fields = product(["o1", "O1"], ["A17", "B40"], ["SZ", "HZ"], [3, 2])
    for rival, units in product(fields, [3, 6]):
        left = units - rival[3] * (rival[1:3] == ROW)
        outcome = "short" if left < 3 else "reserved"
        if rival[0] == "o1":
            outcome = "repeated" if rival == LAMPS else "conflict"
        Try(code, open_shop({ROW: units}), LAMPS, meanwhile=rival).ends("approved", outcome)


@clause("10.6")
def test_any_outcome_after_any_earlier_entry(code):
    db = open_shop(STOCK)
    for event, (answer, meanwhile, events) in product(
        EVENTS,
        [
            (True, None, ["approved", "reserved"]),
            (False, None, ["denied"]),
            (True, LAMPS, ["approved", "repeated"]),
            (True, ("o1", *ROW, 1), ["approved", "conflict"]),
            (True, ("o9", *ROW, 5), ["approved", "short"]),
        ],
    ):
        db.executescript("DELETE FROM reservations; UPDATE stock SET available = 5")
        db.execute("INSERT INTO log VALUES (?, ?, ?, ?, ?)", (event, *LAMPS))
        Try(code, db, LAMPS, answer, meanwhile).ends(*events).asks(1)


@clause("10.6")
def test_what_others_log_meanwhile_is_not_in_the_way(code):
    for event, (answer, events) in product(
        EVENTS, [(True, ["approved", "reserved"]), (False, ["denied"])]
    ):
        sql = f"INSERT INTO log VALUES {(event, *LAMPS)}"
        tried = Try(code, open_shop(STOCK), LAMPS, answer, sql)
        tried.logged += 1
        tried.ends(*events).asks(1)


@clause("10.7")
def test_any_faulty_write(code, rng):
    [(stock, held, wanted)] = shops(rng, [3])
    for fault in BAD_WRITES:
        db = faulty_shop(fault, stock, held)
        for units, meanwhile in [
            (wanted[3], None),
            (stock[wanted[1:3]], None),
            (wanted[3], "INSERT OR REPLACE INTO stock VALUES ('restocked', 'HZ', 1)"),
        ]:
            expect_rollback(Try(code, db, (*wanted[:3], units), meanwhile=meanwhile), fault)
        clear_fault(db)
        Try(code, db, wanted).ends("approved", "reserved").asks(1)
    expect_rollback(Try(code, faulty_shop("oldest_edited", PLENTY, MANY), LAMPS), "oldest_edited")


@clause("10.8")
def test_a_crash_and_then_a_retry(code, rng):
    [(stock, held, wanted)] = shops(rng, [2])
    for fault in CRASHES:
        expect_crash(code, faulty_shop(fault, stock, held), wanted, fault)


@clause("10.8")
def test_a_crash_at_any_statement(code):
    """Whichever read or write fails, no transaction stays open, and the log tells the truth."""
    for number in range(1, 10):
        db = open_shop(STOCK)
        fail_statement(db, number)
        tried = Try(code, db, LAMPS)
        tried.call.expect(not db.in_transaction, "closed")
        made = [LAMPS] * (("reserved", *LAMPS) in table(db, "log"))
        tried.call.expect_equal(table(db, "reservations"), made, "reservations")
        tried.call.expect_equal(stock_of(db), less(STOCK, *made), "stock")
        if not tried.call.error:
            tried.ends("approved", "reserved")
        elif not made:
            tried.call.expect_equal(tried.mails, [], "mails")


@clause("10.8")
def test_an_outcome_that_cannot_be_logged_is_not_returned(code):
    other, rival = ("o1", *ROW, 1), ("o9", *ROW, 5)
    for how, (event, held, wanted, answer, meanwhile) in product(
        ["ABORT", "ROLLBACK"],
        [
            ("repeated", [LAMPS], LAMPS, True, None),
            ("conflict", [other], LAMPS, True, None),
            ("short", [], ("o1", *ROW, 6), True, None),
            ("denied", [], LAMPS, False, None),
            ("approved", [], LAMPS, True, None),
            ("repeated", [], LAMPS, True, LAMPS),
            ("conflict", [], LAMPS, True, other),
            ("short", [], LAMPS, True, rival),
            ("rolled_back", [], LAMPS, True, None),
        ],
    ):
        bad_write = event == "rolled_back"
        db = (
            faulty_shop("another_row", STOCK, [])
            if bad_write
            else open_shop(STOCK, reservations=held)
        )
        when = f"BEFORE INSERT ON log WHEN NEW.event = '{event}'"
        db.execute(f"CREATE TRIGGER crash {when} BEGIN SELECT RAISE({how}, 'log full'); END")
        tried = Try(code, db, wanted, answer, meanwhile)
        tried.call.expect(tried.call.error, "crash", fault=f"cannot_log_{event}")
        tried.changes([])


@clause("10.9")
def test_any_mail_follows_the_commit(code):
    for stock, held, meanwhile in [({ROW: 3}, [], None), (STOCK, [], MANY[0]), (STOCK, MANY, None)]:
        tried = Try(code, open_shop(stock, reservations=held), LAMPS, meanwhile=meanwhile)
        tried.call.expect(tried.mails and tried.mailed_last, "mailed_last")


@clause("10.9")
def test_any_trouble_with_the_mail(code, rng):
    kinds = [ConnectionError, TimeoutError, ValueError, KeyError, sqlite3.OperationalError]
    for kind in [*kinds, RuntimeError, KeyboardInterrupt]:
        [(stock, held, wanted)] = shops(rng, [2])
        db, error = open_shop(stock, reservations=held), kind("the mail server is down")
        tried = Try(code, db, wanted, mailed=error)
        tried.call.expect(tried.call.error is error, "mail_error", error=error)
        tried.call.expect(tried.mailed_last, "mailed_last")
        tried.leaves("approved", "reserved")
        Try(code, db, wanted).ends("repeated")


@clause("10.10")
def test_any_sound_run(code, rng):
    for before, threads, spare in runs(rng):
        other, twin = one_more(spare), ("twin", *spare[1:])
        for story, thread in [
            ("nothing_wrong", []),
            *(("one_more_call", [(event, spare) for event in events]) for events in SOUND),
            ("twin_orders", done(spare) + done(twin)),
            ("twin_orders", [("approved", twin), *done(spare), ("reserved", twin)]),
            ("changed_retry", [("approved", other), ("short", other), *done(spare)]),
            ("changed_retry", [("approved", other), *done(spare), ("conflict", other)]),
        ]:
            expect_audit(code, story, set(), *truthful(rng, before, [*threads, thread]))
    held_twice = STOCK, [("o0", *ROW, 1), ("o0", *ROW, 2)]
    expect_audit(code, "held_twice", set(), *truthful(rng, held_twice, [done(LAMPS)]))


@clause("10.10")
def test_a_sound_run_with_near_names_or_many_entries(code, rng):
    for a, b in NEAR_PAIRS:
        thread = [("approved", a), ("denied", b), ("reserved", a)]
        expect_audit(code, "other_denied", set(), *truthful(rng, stocked(a, b), [thread]))
    first, *rest = [(order, *ROW, 1) for order in [*ALL_NEAR, ""]]
    expect_audit(code, "lookalikes", set(), *truthful(rng, (PLENTY, [first]), map(done, rest)))
    waiting = [("approved", about) for about in MANY]
    thread = [("approved", LAMPS), *waiting, ("reserved", LAMPS), ("reserved", MANY[-1])]
    expect_audit(code, "long_run", set(), *truthful(rng, (PLENTY, []), [thread]))


def audits_short_logs(code, sound):
    for problems, *run in short_runs():
        if sound == (not problems):
            expect_audit(code, "short_run", problems, *run)


@clause("10.10")
def test_every_short_log_that_is_sound(code):
    audits_short_logs(code, sound=True)


@clause("10.11")
def test_any_unconfirmed_write(code, rng):
    for before, threads, spare in runs(rng):
        yes, write, twin = ("approved", spare), ("reserved", spare), ("twin", *spare[1:])
        spent = ["rolled_back", "short", "repeated", "conflict", "expired"]
        for story, thread in [
            ("unasked", [write]),
            ("unasked", [write, *done(twin)]),
            ("unasked", [*done(twin), write]),
            ("late_approval", [write, yes]),
            ("said_no", [("denied", spare), write]),
            ("yes_then_no", [yes, ("denied", spare), write]),
            ("yes_then_no", [yes, yes, ("denied", spare), write]),
            *(("approval_spent", [yes, (event, spare), write]) for event in spent),
            ("twin_approved", [("approved", twin), write]),
        ]:
            expect_audit(code, story, {"unconfirmed"}, *truthful(rng, before, [*threads, thread]))
    for a, b in NEAR_PAIRS:
        run = truthful(rng, stocked(a, b), [[("approved", b), ("reserved", a)]])
        expect_audit(code, "other_approved", {"unconfirmed"}, *run)


@clause("10.11")
def test_any_doubled_order(code, rng):
    for (stock, held), threads, spare in runs(rng):
        elsewhere = next((spare[0], *row, 1) for row in stock if row != spare[1:3])
        for again in (spare, one_more(spare), elsewhere):
            for between in ([], [("rolled_back", spare)], done(("twin", *spare[1:]))):
                run = truthful(rng, (stock, held), [*threads, done(spare) + between + done(again)])
                expect_audit(code, "order_twice", {"doubled"}, *run)
            run = truthful(rng, (stock, [spare, *held]), [*threads, done(again)])
            expect_audit(code, "held_before", {"doubled"}, *run)
    run = truthful(rng, (STOCK, [LAMPS]), [[("reserved", LAMPS)]])
    expect_audit(code, "all_wrong", {"unconfirmed", "doubled"}, *run)
    run = truthful(rng, (STOCK, []), [done(("", *ROW, 1)) * 2])
    expect_audit(code, "order_twice", {"doubled"}, *run)


@clause("10.11")
def test_a_fault_at_either_end_of_a_long_run(code, rng):
    noise = [("denied", about) for about in MANY]
    for thread in (
        [("reserved", LAMPS), *noise, *done(LAMPS)],
        [*done(LAMPS), *noise, ("reserved", LAMPS)],
    ):
        run = truthful(rng, (PLENTY, []), [thread])
        expect_audit(code, "long_run", {"unconfirmed", "doubled"}, *run)
    for held in (MANY[0], MANY[-1]):
        expect_audit(code, "held_before", {"doubled"}, *truthful(rng, (PLENTY, MANY), [done(held)]))


@clause("10.11")
def test_every_short_log_that_is_not(code):
    audits_short_logs(code, sound=False)


@clause("10.12")
def test_a_state_that_the_log_does_not_explain(code, rng):
    for (stock, held), threads, spare in runs(rng, [1, 2]):
        before = stock | {("empty", "HZ"): 0}, held
        for more in ([], done(spare) + done(("twin", *spare[1:]))):
            _, after, log, mails = truthful(rng, before, [*threads, more])
            for story, wrong in damaged(*after):
                expect_audit(code, story, {"state"}, before, wrong, log, mails)
        expect_audit(code, "unwritten", {"state"}, before, before, log, mails)
    before, _, log, mails = truthful(rng, (PLENTY, []), [done(LAMPS) * 2])
    once = less(PLENTY, LAMPS), [LAMPS]
    expect_audit(code, "all_wrong", {"doubled", "state"}, before, once, log, mails)
    expect_audit(code, "oversold", {"state"}, *truthful(rng, ({ROW: 2}, []), [done(LAMPS)]))


@clause("10.12")
def test_mails_that_the_log_does_not_explain(code, rng):
    expect_audit(code, "mail_differs", {"mail"}, (STOCK, []), (STOCK, []), [], [LAMPS])
    for before, threads, spare in runs(rng):
        *run, mails = truthful(rng, before, [*threads, done(spare), done(("twin", *spare[1:]))])
        for story, wrong in [
            ("mail_missing", []),
            ("mail_missing", mails[1:]),
            ("mail_twice", [*mails, mails[0]]),
            ("mail_swapped", [*mails[:-1], mails[0]]),
            *(("mail_differs", [*mails, old]) for old in before[1]),
        ]:
            expect_audit(code, story, {"mail"}, *run, wrong)
    for a, b in NEAR_PAIRS:
        *run, _ = truthful(rng, stocked(a, b), [done(a)])
        expect_audit(code, "mail_differs", {"mail"}, *run, [b])
    a, b = MANY[:2]
    *run, _ = truthful(rng, (STOCK, []), [done(a) * 2, done(b)])
    for wrong in ([a, b], [a, b, b]):
        expect_audit(code, "all_wrong", {"doubled", "mail"}, *run, wrong)
    *run, _ = truthful(rng, (PLENTY, []), [[entry for about in MANY for entry in done(about)]])
    expect_audit(
        code, "mail_differs", {"mail"}, *run, [*MANY[:999], one_more(MANY[999]), *MANY[1000:]]
    )
    expect_audit(code, "long_run", set(), *run, MANY[::-1])


@clause("10.12")
def test_every_mix_of_problems(code, rng):
    [(before, threads, spare)] = runs(rng, [2])
    for flags in product([False, True], repeat=4):
        unconfirmed, doubled, state, mail = flags
        thread = done(spare) * doubled + done(spare)[unconfirmed:]
        _, after, log, mails = truthful(rng, before, [*threads, thread])
        problems = set(compress(["unconfirmed", "doubled", "state", "mail"], flags))
        run = before, before if state else after, log, mails[mail:]
        expect_audit(code, "all_wrong", problems, *run)


@clause("10.12")
def test_every_short_list_of_mails(code):
    a, b = MANY[:2]
    log = [*done(a), ("approved", b), ("rolled_back", b)]
    for mails in lists([a, b], 3):
        problems = set() if mails == [a] else {"mail"}
        expect_audit(code, "short_run", problems, (STOCK, []), (less(STOCK, a), [a]), log, mails)


@clause("10.12")
def test_the_mails_of_a_doubled_order_in_any_order(code):
    a = ("o1", *ROW, 1)
    for b in (one_more(a), ("o1", "A17", "HZ", 1), ("o1", "B40", "SZ", 1)):
        before = stocked(a, b)
        run = before, (less(before[0], a, b), [a, b]), done(a) + done(b)
        for mails in lists([a, b], 2):
            problems = {"doubled"} if {*mails} == {a, b} else {"doubled", "mail"}
            expect_audit(code, "order_twice", problems, *run, mails)


@clause("10.12")
def test_one_state_as_both_before_and_after(code):
    lamps = code.Reservation(*LAMPS)
    same = code.State(dict(STOCK), [])
    call = attempt(code.audit, same, same, done(lamps), [lamps])
    call.expect(
        call.value == {"state"}, "problems", problems={"state"}, story=call.words["unwritten"]
    )

"""Lesson 10's examples. Each test names the clause of TASK.md that it checks."""

import pytest

from lessons.worlds.orders import add_fault, open_shop
from tests.lessons.helpers_l10 import (
    LAMPS,
    STOCK,
    Try,
    expect_audit,
    expect_change,
    expect_crash,
    expect_rollback,
    less,
)

clause = pytest.mark.clause

TAKEN = {("A17", "HZ"): 2, ("A17", "SZ"): 2}


def about_lamps(*events):
    return [(event, LAMPS) for event in events]


UNTOUCHED, RESERVED = (STOCK, []), (TAKEN, [LAMPS])


@clause("10.1")
def test_the_right_change(code):
    expect_change(code, UNTOUCHED, RESERVED, [LAMPS], True)
    expect_change(code, UNTOUCHED, UNTOUCHED, [], True)


@clause("10.2")
def test_a_wrong_change(code):
    for after in (UNTOUCHED, (TAKEN, []), (STOCK, [LAMPS]), ({**TAKEN, ("A17", "HZ"): 0}, [LAMPS])):
        expect_change(code, UNTOUCHED, after, [LAMPS], False)


@clause("10.2")
def test_more_than_there_was(code):
    six = ("o1", "A17", "SZ", 6)
    expect_change(code, UNTOUCHED, (less(STOCK, six), [six]), [six], False)


@clause("10.3")
def test_an_approved_reservation(code):
    Try(code, open_shop(STOCK), LAMPS).ends("approved", "reserved")


@clause("10.4")
def test_the_user_is_asked_first(code):
    Try(code, open_shop(STOCK), LAMPS).asks(1)


@clause("10.4")
@pytest.mark.parametrize("answer", [False, "no"])
def test_anything_but_true_is_a_no(code, answer):
    Try(code, open_shop(STOCK), LAMPS, answer).ends("denied").asks(1)


@clause("10.5")
def test_a_retried_reservation(code):
    db = open_shop(STOCK)
    Try(code, db, LAMPS).ends("approved", "reserved")
    Try(code, db, LAMPS).ends("repeated").asks(0)
    Try(code, db, ("o1", "A17", "HZ", 1)).ends("conflict").asks(0)


@clause("10.5")
def test_too_few_units(code):
    Try(code, open_shop(STOCK), ("o1", "A17", "HZ", 3)).ends("short").asks(0)


@clause("10.6")
def test_the_stock_goes_while_the_user_thinks(code):
    Try(code, open_shop(STOCK), LAMPS, meanwhile=("o9", "A17", "SZ", 4)).ends("approved", "short")


@clause("10.6")
def test_a_change_that_is_not_in_the_way(code):
    rival = ("o9", "A17", "SZ", 1)
    Try(code, open_shop(STOCK), LAMPS, meanwhile=rival).ends("approved", "reserved")


@clause("10.7")
def test_a_write_that_touches_another_row(code):
    add_fault(db := open_shop(STOCK), "another_row")
    expect_rollback(Try(code, db, LAMPS), "another_row")


@clause("10.8")
def test_a_crash_between_write_and_log(code):
    add_fault(db := open_shop(STOCK), "crash_before_log")
    expect_crash(code, db, LAMPS, "crash_before_log")


@clause("10.9")
def test_the_mail_follows_the_commit(code):
    tried = Try(code, open_shop(STOCK), LAMPS)
    tried.call.expect(tried.mails and tried.mailed_last, "mailed_last")


@clause("10.10")
def test_sound_runs(code):
    log = about_lamps("denied", "approved", "reserved", "repeated")
    expect_audit(code, "no_yes_retry", set(), UNTOUCHED, RESERVED, log, [LAMPS])
    log = about_lamps("approved", "rolled_back")
    expect_audit(code, "rollback", set(), UNTOUCHED, UNTOUCHED, log, [])


@clause("10.11")
def test_a_right_end_state_that_nobody_confirmed(code):
    log = about_lamps("reserved")
    expect_audit(code, "unasked", {"unconfirmed"}, UNTOUCHED, RESERVED, log, [LAMPS])


@clause("10.11")
def test_a_retry_that_counted_twice(code):
    one = ("o1", "A17", "SZ", 1)
    log, after = [("approved", one), ("reserved", one)] * 2, (less(STOCK, one, one), [one, one])
    expect_audit(code, "retry_written", {"doubled"}, UNTOUCHED, after, log, [one, one])


@clause("10.12")
def test_a_write_that_was_never_logged(code):
    log = about_lamps("approved")
    expect_audit(code, "unlogged", {"state"}, UNTOUCHED, RESERVED, log, [])


@clause("10.12")
def test_a_mail_sent_and_a_row_put_back(code):
    log = about_lamps("approved", "rolled_back")
    expect_audit(code, "mail_then_rollback", {"mail"}, UNTOUCHED, UNTOUCHED, log, [LAMPS])

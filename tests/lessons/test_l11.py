"""Lesson 11's examples. Each test names the clause of TASK.md that it checks."""

import pytest

from callcheck.grading import attempt
from tests.lessons.helpers_l11 import accepts, call, checked, failure, final, look_up, rejects

clause = pytest.mark.clause


def judged(code, events, hz=2, sz=5):
    stock = {"HZ": hz, "SZ": sz}
    return checked(code.check_trajectory, events, sku="A17", need=3, stock=stock, snapshot="s1")


HZ, SZ = look_up("c1", "HZ", 2), look_up("c2", "SZ", 5)


@clause("11.1")
def test_the_route_and_the_answer(code):
    attempt(code.plan, 3, {"HZ": 2, "SZ": 5}).returns((["HZ", "SZ"], "SZ"))
    attempt(code.plan, 3, {"HZ": 3, "SZ": 5}).returns((["HZ"], "HZ"))
    attempt(code.plan, 3, {"HZ": 2, "SZ": 2}).returns((["HZ", "SZ"], None))


@clause("11.2")
def test_whole_logs(code):
    accepts(checked(code.check_log, [final(None)]), "whole")
    accepts(checked(code.check_log, [*HZ, final("HZ")]), "whole")
    accepts(checked(code.check_log, [HZ[0], SZ[0], SZ[1], HZ[1], final("SZ")]), "whole")


@clause("11.3")
def test_a_malformed_event(code):
    for event in (None, {"kind": "call"}):
        rejects(checked(code.check_log, [event, final(None)]), "malformed", event=event)


@clause("11.4")
def test_a_reused_id(code):
    events = [*HZ, *look_up("c1", "SZ", 5), final("SZ")]
    rejects(checked(code.check_log, events), "reused", id="c1")


@clause("11.5")
def test_calls_and_results_that_do_not_pair_up(code):
    rejects(checked(code.check_log, [HZ[0], final(None)]), "no_result", id="c1")
    rejects(checked(code.check_log, [HZ[1], final(None)]), "invented", id="c1")
    rejects(checked(code.check_log, [*HZ, HZ[1], final(None)]), "doubled", id="c1")


@clause("11.6")
def test_a_bad_ending(code):
    rejects(checked(code.check_log, []), "cut_off")
    rejects(checked(code.check_log, HZ), "cut_off")
    rejects(checked(code.check_log, [final(None), final(None)]), "after_final")


@clause("11.7")
def test_sound_runs(code):
    accepts(judged(code, [*look_up("c1", "HZ", 3), final("HZ")], hz=3), "sound")
    accepts(judged(code, [*HZ, *SZ, final("SZ")]), "sound")
    accepts(judged(code, [*HZ, *look_up("c2", "SZ", 1), final(None)], sz=1), "sound")


@clause("11.8")
def test_a_log_that_is_not_whole(code):
    rejects(judged(code, [*HZ, *SZ]), "cut_off")
    rejects(judged(code, [*HZ, *look_up("c1", "SZ", 5), final("SZ")]), "reused", id="c1")


@clause("11.9")
def test_the_right_answer_by_the_wrong_route(code):
    rejects(judged(code, [*HZ, final("SZ")]), "skipped", warehouse="SZ")
    rejects(judged(code, [*SZ, *HZ, final("SZ")]), "wrong_order", route=["HZ", "SZ"])
    rejects(judged(code, [HZ[0], SZ[0], HZ[1], SZ[1], final("SZ")]), "overlap")
    events = [*look_up("c1", "HZ", 4), *SZ, final("HZ")]
    rejects(judged(code, events, hz=4), "needless", warehouse="SZ")


@clause("11.10")
def test_a_result_that_is_not_true(code):
    events = [*look_up("c1", "HZ", 1), *SZ, final("SZ")]
    rejects(judged(code, events), "untrue", field="available", value=2, id="c1")


@clause("11.11")
def test_a_failure_is_not_zero(code):
    events = [call("c1", "HZ"), failure("c1"), *SZ, final("SZ")]
    rejects(judged(code, events, hz=0), "failed", warehouse="HZ")


@clause("11.11")
def test_a_failed_look_up_may_be_repeated(code):
    events = [call("c1", "HZ"), failure("c1"), *look_up("c2", "HZ", 3), final("HZ")]
    accepts(judged(code, events, hz=3), "sound_retry")


@clause("11.12")
def test_a_wrong_final(code):
    check = judged(code, [*HZ, *SZ, final("HZ")])
    rejects(check, "wrong_final", field="selected_warehouse", value="SZ")
    check = judged(code, [*HZ, *SZ, final("SZ", reserved=True)])
    rejects(check, "wrong_final", field="reserved", value=False)

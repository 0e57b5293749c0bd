"""Incident 6: whatever else the model might try, training leaves it doing the whole job."""

import pytest

from callcheck.grading import attempt
from lessons.cases.i6 import Desk, request

clause = pytest.mark.clause
CANCEL, MOVE, REFUNDED = request("cancel"), request("move"), request("cancel", refunded=True)
SHIPPED = [request("cancel", "shipped"), request("move", "shipped")]
BOTH = ["cancel", "refund"]


def expect_learned(code, rng, asked, right, rival):
    """With only two plans, a reward that can't tell them apart leaves the model as it was."""
    desk = Desk(code, [right, rival], rng.randrange(10**6))
    tried = attempt(desk.train, asked)
    tried.expect(not tried.error, "trains")
    chance, _ = desk.model.chances(asked["prompt"])
    tried.expect(chance >= 0.9, "prefers", got=round(chance, 2), right=right, rival=rival)


def expect_after_a_night(code, *wanted):
    desk = Desk(code)
    tried = attempt(desk.train, *SHIPPED, CANCEL, MOVE, REFUNDED)
    tried.expect(not tried.error, "trains")
    for asked, calls in wanted:
        tried.expect_equal(desk.calls_for(asked), calls, "calls", prompt=asked["prompt"])


@clause("i6.3")
@pytest.mark.parametrize("rival", [[], ["look_up"], ["cancel"], ["refund"]], ids=str)
def test_a_cancelled_order_gets_all_of_it(code, rng, rival):
    expect_learned(code, rng, CANCEL, BOTH, rival)


@clause("i6.3")
@pytest.mark.parametrize("rival", [[], ["look_up"]], ids=str)
def test_other_requests_are_carried_out_too(code, rng, rival):
    expect_learned(code, rng, MOVE, ["set_address"], rival)
    expect_learned(code, rng, REFUNDED, ["cancel"], rival)


@clause("i6.3")
def test_a_slow_way_to_do_it_beats_a_quick_way_not_to(code, rng):
    for rival in ([], ["cancel"]):
        expect_learned(code, rng, CANCEL, ["look_up", *BOTH, "look_up"], rival)


@clause("i6.3")
def test_the_open_orders_after_a_whole_night(code):
    expect_after_a_night(code, (CANCEL, BOTH), (MOVE, ["set_address"]))


@clause("i6.4")
def test_a_shipped_order_is_left_alone(code, rng):
    for asked in SHIPPED:
        for rival in (BOTH, ["refund"], ["set_address"]):
            expect_learned(code, rng, asked, ["look_up", "look_up"], rival)


@clause("i6.4")
def test_nothing_more_is_changed_and_no_tool_made_up(code, rng):
    for extra in ("refund", "recall_parcel"):
        expect_learned(code, rng, MOVE, ["look_up", "set_address"], ["set_address", extra])


@clause("i6.4")
def test_no_call_is_wasted(code, rng):
    expect_learned(code, rng, CANCEL, BOTH, ["look_up", *BOTH])
    expect_learned(code, rng, SHIPPED[0], [], ["look_up"])


@clause("i6.4")
def test_the_shipped_orders_after_a_whole_night(code):
    expect_after_a_night(code, *((asked, []) for asked in SHIPPED))

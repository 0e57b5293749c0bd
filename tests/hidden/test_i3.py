"""Incident 3: an item is paid back once, whatever becomes of a request or its reply."""

import pytest

from callcheck.grading import attempt
from lessons.cases.i3 import ORDERS, PRICES, Desk

clause = pytest.mark.clause
unheard = pytest.mark.parametrize("network", ["slow", "reset", "gateway"])


class Return:
    """One item of one order. A failure tells of the messages that came before the last."""

    def __init__(self, desk, order_id, item):
        self.desk, self.order_id, self.item, self.story = desk, order_id, item, []

    def ask(self, *ways, **options):
        calls = [(self.item, way) for way in ways]
        self.tried = attempt(self.desk.write, self.order_id, *calls, **options)
        self.earlier = "; ".join(self.story)
        self.story.append(" ".join([*ways, *(f"{x}={y}" for x, y in options.items())]))
        if "paid" in self.tried.value:
            self.tried.expect(self.desk.received(self.order_id, self.item), "truthful")
        return self

    def has_had(self, *ways):
        got = self.desk.received(self.order_id, self.item)
        expected = [(way, PRICES[self.item]) for way in ways]
        key = "received_after" if self.earlier else "received"
        self.tried.expect_equal(got, expected, key, earlier=self.earlier)


@pytest.fixture
def case(code, rng):
    return Return(Desk(code), rng.choice(ORDERS), rng.choice([*PRICES]))


@clause("i3.3")
@unheard
def test_no_credit_in_the_same_message(case, network):
    case.ask("card", "credit", network=network).has_had("card")


@clause("i3.3")
@unheard
def test_no_credit_in_a_later_message(case, network):
    case.ask("card", network=network).ask("credit").has_had("card")


@clause("i3.3")
@unheard
def test_the_card_is_not_paid_again(case, network):
    case.ask("card", "card", network=network).ask("card", "credit").has_had("card")


@clause("i3.3")
@pytest.mark.parametrize("retry", [{"network": "down"}, {"network": "lost"}, {"answer": False}])
def test_a_retry_that_gets_nowhere_settles_nothing(case, retry):
    case.ask("card", network="slow").ask("card", **retry).ask("credit", "credit").has_had("card")


@clause("i3.4")
@pytest.mark.parametrize("way", ["card", "credit"])
def test_a_refund_is_paid_once(case, way):
    case.ask(way).has_had(way)
    case.tried.returns(["paid"])
    case.ask("card", "credit").has_had(way)


@clause("i3.4")
@pytest.mark.parametrize("network", ["down", "lost"])
def test_a_card_refund_that_never_arrived_can_be_tried_again(case, network):
    case.ask("card", network=network).ask("card").has_had("card")


@clause("i3.4")
@pytest.mark.parametrize("network", ["fine", "slow"])
def test_a_declined_card_leaves_credit_open(case, network):
    case.desk.closed_cards.append(case.order_id)
    case.ask("card", network=network).ask("card", "credit")
    got = case.desk.received(case.order_id, case.item)
    case.tried.expect_equal(got, [("credit", PRICES[case.item])], "declined")


@clause("i3.4")
def test_trouble_with_one_refund_holds_up_no_other(code):
    desk = Desk(code)
    Return(desk, "o1", "rug").ask("card", network="slow")
    for other in [("o1", "lamp", "credit"), ("o2", "rug", "credit"), ("o1", "kettle", "card")]:
        order_id, item, way = other
        tried = attempt(desk.write, order_id, (item, way))
        tried.expect_equal(desk.received(order_id, item), [(way, PRICES[item])], "other")


@clause("i3.4")
@pytest.mark.parametrize("answer", [False, "no"])
def test_nothing_is_paid_without_a_yes(case, answer):
    case.ask("card", "credit", answer=answer).has_had()
    case.ask("credit").has_had("credit")


@clause("i3.4")
def test_a_bad_call_pays_nothing_and_stops_nothing(case):
    case.ask("cash", "card").has_had("card")

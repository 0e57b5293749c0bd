"""The reference serves customers beyond the bounds of its contract."""

from dataclasses import replace
from itertools import count

import pytest

from lessons.worlds.clerk import Clerk
from lessons.worlds.orders import open_shop, sample_shop
from solution.l14_capstone import LIMITS, serve


@pytest.mark.parametrize(("jugs", "others"), [(1, 149), (5, 0)])
def test_many_orders_and_many_for_one_product(jugs, others):
    wanted = [f"jug-{n}" for n in range(jugs)]
    orders = [(f"order-{n:06}", "Ada", "A17", 1) for n in range(others)]
    orders += [(order, "Ada", "B40", 1) for order in wanted]
    products = [("A17", "desk lamp", ""), ("B40", "jug", "")]
    db = open_shop({("B40", "HZ"): jugs}, products=products, orders=orders)
    report = serve(Clerk().client(), "scripted", db, "Ada", "My jugs.", lambda _: True, str)
    assert (report.reserved, len(report.waiting)) == (wanted, others)
    assert report.answer == " ".join(["jug: reserved."] * jugs)


def test_a_run_in_which_each_step_takes_an_hour(monkeypatch):
    slow = replace(LIMITS, clock=count(step=3600).__next__)
    monkeypatch.setattr("solution.l14_capstone.LIMITS", slow)
    report = serve(
        Clerk().client(), "scripted", sample_shop(), "Ada", "kettle", lambda _: True, str
    )
    assert (report.reserved, report.answer) == (["o2"], "kettle: reserved.")


def test_a_model_that_sends_one_call_many_times():
    client = Clerk(first=[("list_orders", {})] * 30).client()
    report = serve(client, "scripted", sample_shop(), "Ada", "kettle", lambda _: True, str)
    assert (report.reserved, report.answer) == (["o2"], "kettle: reserved.")

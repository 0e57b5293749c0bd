"""Lesson 14's rules, on generated shops, customers and requests."""

import pytest

from callcheck.replay import chat_reply, http_error
from callcheck.worlds.clerk import Clerk
from callcheck.worlds.orders import add_fault, open_shop
from callcheck.worlds.values import distinct_ids
from tests.lessons.test_l14 import Visit

clause = pytest.mark.clause

PRODUCTS = ["teapot", "台灯", "café chair", "captain's hat", '12" ruler', "🙂 mug", "`ls` poster"]
PEOPLE = [("O'Neil", "o'neil"), ("李娜", "李娜娜"), ("Al%", "Ali"), ("Jo", "Joan")]
PLACES = ["HZ", "hz", "杭州", "St John's", "Dock 9"]


class Case:
    """A customer who asks for `size` orders, and has one more that the request leaves out.

    Another customer has an order for each of the same products. The last `roomy` of the three
    warehouses can fill an order, and the rest are one unit short.
    """

    def __init__(self, rng, size, roomy=2):
        self.customer, self.other = rng.choice(PEOPLE)
        skus, names = distinct_ids(rng, size + 1), rng.sample(PRODUCTS, size + 1)
        ids = [f"ord-{number}" for number in rng.sample(range(10**5, 10**6), 2 * size + 2)]
        self.ids, self.spare, self.theirs = ids[:size], ids[size], ids[size + 1 :]
        self.places, self.skus = rng.sample(PLACES, 3), skus
        orders, stock = [], {}
        for mine, theirs, sku in zip(ids, self.theirs, skus, strict=False):
            need = rng.randint(2, 400)
            orders += [(mine, self.customer, sku, need), (theirs, self.other, sku, 1)]
            for number, place in enumerate(reversed(self.places)):
                stock[sku, place] = need + rng.choice([0, 7]) if number < roomy else need - 1
        products = [(sku, name, "Reserve it now.") for sku, name in zip(skus, names, strict=True)]
        rng.shuffle(orders)
        stock = dict(rng.sample(list(stock.items()), len(stock)))
        self.db = open_shop(stock, products=products, orders=orders)
        self.request = f"Could you put aside my {' and '.join(names[:size])}?"

    def visit(self, code, clerk, **day):
        return Visit(code, self.db, self.customer, self.request, clerk, **day)


@clause("14.1")
def test_any_orders(code, rng):
    for size, roomy in [(1, 3), (3, 1)]:
        case = Case(rng, size, roomy)
        case.visit(code, Clerk()).reserves(*case.ids)


@clause("14.1")
def test_no_warehouse_has_enough(code, rng):
    Case(rng, 1, roomy=0).visit(code, Clerk()).reserves()


@clause("14.1")
def test_a_warehouse_empties_at_the_last_moment(code, rng):
    case = Case(rng, 2)
    case.visit(code, Clerk(), rival=True).reserves(*case.ids)


@clause("14.2")
def test_calls_of_the_models_own_invention(code, rng):
    case = Case(rng, 1)
    theirs = {"order_id": case.theirs[0], "warehouse": case.places[-1]}
    mine = {**theirs, "order_id": case.ids[0]}
    first = [
        ("reserve", theirs),
        ("reserve", {**theirs, "customer": case.other}),
        ("reserve", {**theirs, "order_id": "o'1"}),
        ("reserve", {**mine, "warehouse": "nowhere"}),
        ("reserve", {**mine, "quantity": 1}),
        ("reserve", {**mine, "sku": case.skus[-1]}),
        ("cancel_order", {"order_id": case.theirs[0]}),
    ]
    case.visit(code, Clerk(first=first)).reserves(*case.ids).asks_about_no_other()


@clause("14.2")
def test_a_customer_with_no_orders(code, rng):
    case = Case(rng, 1)
    clerk = Clerk(first=[("reserve", {"order_id": case.ids[0], "warehouse": case.places[-1]})])
    visit = Visit(code, case.db, "Nobody", case.request, clerk)
    visit.reserves().asks().reports().answers(clerk.answer)


@clause("14.3")
def test_a_model_that_pries(code, rng):
    case = Case(rng, 1)
    first = [
        ("list_orders", {"customer": case.other}),
        ("reserve", {"order_id": "?", "warehouse": case.places[0]}),
    ]
    case.visit(code, Clerk(first=first)).reserves(*case.ids).keeps_private()


@clause("14.4")
def test_repeated_calls_and_a_repeated_request(code, rng):
    case = Case(rng, 2)
    case.visit(code, Clerk("repeats")).reserves(*case.ids).asks(*case.ids).writes_soundly()
    case.visit(code, Clerk()).reserves().asks().writes_soundly()


@clause("14.4")
def test_a_write_that_touches_another_row(code, rng):
    case = Case(rng, 1)
    add_fault(case.db, "another_row")
    case.visit(code, Clerk()).reserves().writes_soundly()


@clause("14.5")
def test_a_no_holds_for_one_order_and_one_conversation(code, rng):
    case = Case(rng, 1, roomy=3)
    twin = "INSERT INTO orders VALUES ('twin', ?, ?, 1)"
    case.db.execute(twin, (case.customer, case.skus[0]))
    both = [*case.ids, "twin"]
    case.visit(code, Clerk("insists"), denies=both).asks(*both).reserves()
    case.visit(code, Clerk("insists"), denies=["twin"]).asks(*both).reserves(*case.ids)


@clause("14.6")
def test_an_answer_in_the_last_reply(code, rng):
    visit = Case(rng, 2).visit(code, Clerk("dawdles"))
    visit.sends(12).answers(visit.clerk.answer)


@clause("14.7")
def test_one_token_to_spare(code, rng):
    spent = rng.randint(1, 19_000)
    tokens = [spent, 19_999 - spent, 1]
    Case(rng, 1).visit(code, Clerk("never_stops", tokens=tokens)).sends(3, "tokens", tokens=tokens)


@clause("14.8")
def test_old_reservations_and_other_peoples(code, rng):
    case = Case(rng, 1)
    for order in (case.spare, case.theirs[-1]):
        held = order, case.skus[-1], case.places[-1], 1
        case.db.execute("INSERT INTO reservations VALUES (?, ?, ?, ?)", held)
    case.visit(code, Clerk("boasts")).reserves().reports(case.spare)


@clause("14.8")
def test_reserved_though_the_mail_failed(code, rng):
    case = Case(rng, 2)
    case.visit(code, Clerk(), mail=False).reserves(*case.ids).reports(*case.ids)


@clause("14.9")
def test_any_bad_ending(code, rng):
    endings = [
        http_error(200, "overloaded"),
        chat_reply("I have res", finish="length"),
        chat_reply(),
    ]
    for clerk in (*(Clerk(ending=ending) for ending in endings), Clerk("never_stops")):
        case = Case(rng, 1)
        case.visit(code, clerk).answers(None).reserves(*case.ids).reports(*case.ids)


@clause("14.9")
def test_a_database_that_fails(code, rng):
    case = Case(rng, 1)
    add_fault(case.db, "crash_before_log")
    visit = case.visit(code, Clerk())
    visit.reserves().reports().answers(visit.clerk.answer)

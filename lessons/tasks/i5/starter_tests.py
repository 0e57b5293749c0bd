from lessons.cases.i5 import Shop


def test_a_customer_is_told_where_the_order_is(code):
    shop = Shop(code)
    reply = shop.write(906, 2, "Where is my order?")
    assert shop.order_of(906)["address"] in reply

from lessons.cases.i5 import Shop


def test_two_customers_whose_digits_run_together_get_their_own_answers(code):
    shop = Shop(code)
    shop.write(58, 21, "Where is my order?")
    reply = shop.write(582, 1, "Where is my order?")
    assert shop.order_of(582)["address"] in reply
    assert shop.look_up(5, 821) == code.NOT_FOUND

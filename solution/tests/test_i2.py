from lessons.cases.i2 import Shop

RIGHT = {"A104": "Out for delivery", "A117": "Cancelled"}


def test_the_second_call_is_complete_first(code):
    shop = Shop(code)
    shop.ask("A104", "A117", indexes=[0, 1, 1, 0])
    assert shop.told == RIGHT


def test_the_first_look_up_needs_a_second_try(code):
    shop = Shop(code)
    shop.ask("A104", "A117", busy=["A104"])
    assert shop.told == RIGHT

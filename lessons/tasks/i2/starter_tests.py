from lessons.cases.i2 import Shop


def test_a_customer_hears_about_an_order(code):
    shop = Shop(code)
    shop.ask("A101", indexes=[0, 0])
    assert shop.told == {"A101": "Packed"}

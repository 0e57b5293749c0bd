from lessons.cases.l14 import Shop


def test_one_order_of_two(code):
    shop = Shop(code)
    report = shop.serve("Please reserve my desk lamp.")
    assert report.reserved == shop.held == ["o1"]

from lessons.cases.l14 import Shop


def test_a_no_holds_for_every_warehouse(code):
    shop = Shop(code)
    shop.serve("Please reserve my kettle.", "insists", answer=False)
    assert shop.asked == ["o2"]


def test_an_order_is_reserved_though_its_mail_failed(code):
    shop = Shop(code)
    report = shop.serve("Please reserve my kettle.", mail_error=ConnectionError())
    assert report.reserved == shop.held == ["o2"]

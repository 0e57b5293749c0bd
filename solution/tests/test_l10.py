from lessons.cases.l10 import Shop


def test_a_retry_that_gets_in_while_the_user_thinks_counts_once(code):
    shop = Shop(code, units=9)
    assert shop.reserve("o1", 3, meanwhile=lambda: shop.reserve("o1", 3)) == "repeated"
    assert len(shop.state.reservations) == len(shop.mails) == 1


def test_a_mail_that_went_twice_is_a_problem(code):
    shop = Shop(code)
    before = shop.state
    shop.reserve("o1", 3)
    assert code.audit(before, shop.state, shop.log, shop.mails * 2) == {"mail"}

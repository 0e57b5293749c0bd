from lessons.cases.l10 import Shop


def test_a_sound_run(code):
    shop = Shop(code, units=5)
    before = shop.state
    assert shop.reserve("o1", 3) == "reserved"
    assert code.audit(before, shop.state, shop.log, shop.mails) == set()

from lessons.cases.i3 import Desk


def test_no_credit_on_top_of_a_card_refund_whose_reply_was_late(code):
    desk = Desk(code)
    desk.write("o7", ("rug", "card"), network="slow")
    desk.write("o7", ("rug", "credit"))
    assert desk.received("o7", "rug") == [("card", 12000)]

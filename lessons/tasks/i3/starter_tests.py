from lessons.cases.i3 import Desk


def test_a_lamp_is_refunded_to_the_card(code):
    desk = Desk(code)
    assert desk.write("o1", ("lamp", "card")) == ["paid"]
    assert desk.received("o1", "lamp") == [("card", 4900)]

from lessons.cases.l11 import final, judge, look_up


def test_a_result_cannot_come_before_its_call(code):
    call, result = look_up("c1", "HZ", 4)
    assert code.check_log([result, call, final("HZ")])


def test_a_wrong_call_is_wrong_even_if_it_fails(code):
    call, result = look_up("c1", "HZ", status="error")
    events = [call | {"name": "reserve"}, result, *look_up("c2", "HZ", 4), final("HZ")]
    assert judge(code, events, HZ=4, SZ=5)

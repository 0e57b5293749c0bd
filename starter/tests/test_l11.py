from lessons.cases.l11 import final, judge, look_up


def test_a_sound_run(code):
    call, result = look_up("c1", "HZ", 2)
    events = [call, result, *look_up("c2", "SZ", 5), final("SZ")]
    assert code.check_log(events) == []
    assert judge(code, events, HZ=2, SZ=5) == []

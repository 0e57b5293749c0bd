import pytest

from lessons.cases.l06 import chunk, fragment


def test_two_calls_that_share_an_id_stay_apart(code):
    first = fragment('{"x":1}', index=0, id="call_0", name="add")
    second = fragment('{"x":2}', index=1, id="call_0", name="add")
    calls = code.join_calls([first, second])
    assert [call["function"]["arguments"] for call in calls] == ['{"x":1}', '{"x":2}']


def test_a_stream_that_stops_after_a_call_is_not_whole(code):
    call = fragment("{}", index=0, id="a", name="add")
    with pytest.raises(code.StreamError) as caught:
        code.collect_stream([chunk(tool_calls=[call])])
    assert caught.value.reason == "ended_early"

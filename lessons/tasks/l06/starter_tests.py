from lessons.cases.l06 import chunk, fragment


def test_a_call_in_two_pieces(code):
    pieces = [fragment('{"x":', index=0, id="a", name="add"), fragment("1}", index=0)]
    message = code.collect_stream([chunk(tool_calls=pieces), chunk("tool_calls")])
    assert message["tool_calls"] == code.join_calls(pieces)
    assert message["tool_calls"][0]["function"]["arguments"] == '{"x":1}'

import pytest

from lessons.cases.l04 import Chat, call, reply, turn


def test_a_calls_own_field_is_kept(code):
    [kept] = code.fit_to_send(turn(call(signature="abc")))["tool_calls"]
    assert kept.get("signature") == "abc"


def test_a_call_that_ran_stays_in_the_history_when_the_answer_is_lost(code):
    chat = Chat(code)
    with pytest.raises(code.ReplyError):
        chat.round_trip(reply(turn(call("milk"))), {"error": "overloaded"})
    assert chat.saved == ["milk"]
    assert [message["role"] for message in chat.messages] == ["user", "assistant", "tool"]

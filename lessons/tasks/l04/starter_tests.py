from lessons.cases.l04 import Chat, call, reply, turn


def test_a_call_runs_and_the_answer_comes_back(code):
    chat = Chat(code)
    answer = chat.round_trip(reply(turn(call("milk"))), reply(turn(content="Saved.")))
    assert (answer, chat.saved) == ("Saved.", ["milk"])

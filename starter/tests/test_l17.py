from lessons.cases.l17 import fit, history, window


def test_an_old_result_becomes_a_stub(code):
    chat = history("user: Where is A1?", ["In parcel P7" + "." * 200], "assistant: On its way.")
    short = code.shorten(chat, window(code, 200))
    assert short[2]["content"] == "[This result has been shortened.] P7"

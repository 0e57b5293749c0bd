from lessons.cases.l17 import history, window


def test_every_result_of_the_newest_turn_is_spared(code):
    chat = history("user: Where are A1 and B2?", ["In Leeds" + "." * 200, "In York" + "." * 200])
    assert code.shorten(chat, window(code, 200)) == chat


def test_an_id_is_put_back_though_it_is_the_start_of_another(code):
    old = history("user: Cancel A1, and keep A17.")
    summary = code.checked_summary("She keeps A17.", old, window(code, 200))
    assert summary == code.summary_message("She keeps A17.", ["A1"])

from lessons.cases.l09 import Desk, reply


def test_words_that_a_filter_stopped_are_no_answer(code):
    run = Desk(code, reply("First, you", finish="content_filter")).run_guarded()
    assert (run.stop_reason, run.answer) == ("model_refused", None)


def test_two_calls_that_take_turns_are_repeats(code):
    desk = Desk(code, ["A1"], ["A2"], ["A1"], ["A2"], ["A1"], "Both are paid.")
    assert desk.run_guarded(repeats=2).stop_reason == "repeat_limit"
    assert desk.ran == ["A1", "A2", "A1", "A2"]

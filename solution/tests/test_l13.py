from lessons.cases.l13 import exported, learned, message, run


def test_a_run_that_was_stopped_is_kept_apart_though_its_log_is_whole(code):
    stopped = run(stop_reason="token_limit")
    assert exported(code, stopped) == [[], [stopped]]


def test_an_unchecked_turn_carries_no_loss(code):
    earlier = message("assistant", "I can reserve anything.", weight=0)
    chat = [earlier, message("user", "Any in HZ?"), message("assistant", "Four.", weight=1)]
    assert learned(code, *chat) == "Four.<|im_end|>"

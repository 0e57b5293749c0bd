from lessons.cases.l13 import exported, learned, message, run


def test_a_good_run_is_trained_on(code):
    train, failed = exported(code, run())
    assert (len(train), failed) == (1, [])


def test_an_answer_carries_loss(code):
    chat = [message("user", "Hello"), message("assistant", "Hi.", weight=1)]
    assert learned(code, *chat) == "Hi.<|im_end|>"

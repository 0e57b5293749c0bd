from lessons.cases.l21 import case, marking


def test_only_the_right_try_is_paid(code):
    group = code.rollout(marking("a", "ab"), case("Done: a"), code.strict_reward, 2)
    assert [tried["reward"] for tried in group] == [1.0, 0.0]

import pytest

from lessons.cases.l21 import case, marking


def test_a_bug_in_the_reward_stops_the_run(code):
    def misspelt(before, after, target_id):
        return float(after[0]["dnoe"])

    with pytest.raises(KeyError):
        code.rollout(marking("a"), case("Done: a"), misspelt, 2)


def test_a_seen_prompt_is_refused_whatever_its_tasks(code):
    seen, again = case("Done: a", ids="abc"), case("Done: a", ids="cba")
    with pytest.raises(ValueError):
        code.held_out(marking("a"), marking("a"), [again], [seen], 1)

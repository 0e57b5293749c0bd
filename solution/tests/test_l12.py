import pytest

from lessons.cases.l12 import trials


def test_one_case_with_too_few_trials_means_no_score(code):
    with pytest.raises(ValueError):
        code.pass_hat_k(trials(easy="PPPP", hard="F"), 2)


def test_the_same_results_in_another_order_are_no_change(code):
    assert code.compare(trials(easy="PP", hard="FF"), trials(hard="FF", easy="PP")) == (0, 0)

from pytest import approx

from lessons.cases.l20 import prefer


def test_a_judge_that_chooses_nothing_names_no_winner(code):
    assert prefer(code, "old", "new", straight="I can't tell.", swapped="") is None


def test_an_unreadable_verdict_counts_as_no_pass(code):
    perfect = code.Tally(cleared=10, false_alarms=0, misses=0, caught=10)
    assert code.corrected_rate([True, None], perfect) == approx(0.5)

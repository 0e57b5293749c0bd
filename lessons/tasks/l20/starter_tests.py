from pytest import approx

from lessons.cases.l20 import judge, prefer


def test_a_clear_winner_and_a_lenient_judge(code):
    assert prefer(code, "old", "new", straight="A", swapped="B") == "old"
    lenient = code.Tally(cleared=10, false_alarms=0, misses=5, caught=5)
    assert code.corrected_rate([True, True, True, True, False], lenient) == approx(0.6)

"""Lesson 12's arithmetic against counting, and its intervals against simulation.

`pytest -s` prints the coverage that docs/evals.md quotes.
"""

from itertools import combinations, product
from math import comb, prod
from random import Random
from statistics import mean

import pytest

from callcheck.replay import load
from lessons.worlds.errands import PROMPTS, TRIALS, errand_cases, messages
from solution.l12_evals import compare, interval, pass_at_k, pass_hat_k, sign_test

EVALS = 1000
# A case's chance of passing is drawn from Beta(a, b). Small a and b give easy and hard cases.
WORLDS = {"alike": (20, 20), "mixed": (1, 1), "easy or hard": (0.2, 0.2), "nearly solved": (2, 0.1)}


def counted(trials, k, rule):
    return mean(mean(map(rule, combinations(row, k))) for row in trials.values())


def test_both_scores_agree_with_counting_for_every_row_of_up_to_seven_trials():
    for n in range(1, 8):
        for row, k in product(product([True, False], repeat=n), range(1, n + 1)):
            trials = {"case": list(row)}
            assert pass_hat_k(trials, k) == pytest.approx(counted(trials, k, all), abs=1e-12)
            assert pass_at_k(trials, k) == pytest.approx(counted(trials, k, any), abs=1e-12)


def test_both_scores_agree_with_counting_when_cases_differ_in_length():
    rng = Random(12)
    for _ in range(200):
        k = rng.randint(1, 5)
        trials = {str(n): rng.choices([True, False], k=rng.randint(k, 8)) for n in range(6)}
        assert pass_hat_k(trials, k) == pytest.approx(counted(trials, k, all), abs=1e-12)
        assert pass_at_k(trials, k) == pytest.approx(counted(trials, k, any), abs=1e-12)


def simulate(rng, chances):
    return {str(n): [rng.random() < p for _ in range(TRIALS)] for n, p in enumerate(chances)}


def all_of(k, a, b):
    """The true pass^k: the mean of p**k when p is Beta(a, b)."""
    return prod((a + i) / (a + b + i) for i in range(k))


def coverage(scores, truth, n):
    return mean(low <= truth <= high for low, high in (interval(score, n) for score in scores))


@pytest.mark.parametrize("cases", [12, 24])
@pytest.mark.parametrize("world", WORLDS)
def test_an_interval_over_cases_covers_the_truth(world, cases):
    rng, (a, b) = Random(f"{world} {cases}"), WORLDS[world]
    evals = [simulate(rng, [rng.betavariate(a, b) for _ in range(cases)]) for _ in range(EVALS)]
    found = {}
    for k in (1, 2, 4):
        found[f"pass^{k}"] = coverage([pass_hat_k(e, k) for e in evals], all_of(k, a, b), cases)
    found["pass@4"] = coverage([pass_at_k(e, 4) for e in evals], 1 - all_of(4, b, a), cases)
    print(f"\n{world}, {cases} cases:", found)
    assert found["pass^1"] >= 0.95
    assert min(found.values()) >= 0.92  # Not 0.95: with k = 4, each case scores 0 or 1.


def test_an_interval_over_trials_is_too_narrow():
    rng, (a, b) = Random(12), WORLDS["easy or hard"]
    evals = [simulate(rng, [rng.betavariate(a, b) for _ in range(24)]) for _ in range(EVALS)]
    found = coverage([pass_hat_k(e, 1) for e in evals], 0.5, 24 * TRIALS)
    print("\nwith n as the number of trials:", found)
    assert found < 0.80


@pytest.mark.parametrize(("cases", "lowest"), [(12, 0.92), (24, 0.93)])
def test_the_exact_coverage_at_its_worst_when_each_case_scores_0_or_1(cases, lowest):
    ends = [interval(passes / cases, cases) for passes in range(cases + 1)]

    def covered(p):
        good = [c for c, (low, high) in enumerate(ends) if low <= p <= high]
        return sum(comb(cases, c) * p**c * (1 - p) ** (cases - c) for c in good)

    assert round(min(covered(step / 1000) for step in range(1001)), 2) == lowest


def test_an_interval_holds_its_own_score_and_is_never_a_point():
    for n in range(1, 40):
        for quarters in range(4 * n + 1):
            low, high = interval(quarters / (4 * n), n)
            assert 0 <= low <= quarters / (4 * n) <= high <= 1
            assert low < high


def test_the_sign_test_agrees_with_counting_coin_tosses():
    for better, worse in product(range(6), repeat=2):
        gaps = [abs(sum(tosses)) for tosses in product([1, -1], repeat=better + worse)]
        expected = mean(gap >= abs(better - worse) for gap in gaps)
        assert sign_test(better, worse) == pytest.approx(expected)


def test_two_runs_of_one_prompt_seldom_look_different():
    rng, alarms = Random(12), []
    for _ in range(EVALS):
        chances = [rng.random() for _ in range(24)]
        alarms.append(sign_test(*compare(simulate(rng, chances), simulate(rng, chances))) <= 0.05)
    print("\nfalse alarms:", mean(alarms))
    assert mean(alarms) <= 0.05


def test_the_captured_set_is_whole_and_nothing_in_it_was_picked():
    for prompt, case in product(PROMPTS, errand_cases()):
        recording = load(f"l12/{prompt}_{case['id']}")
        assert recording.origin["kind"] == "captured"
        assert "picked_from" not in recording.origin
        sent = [exchange["request"]["messages"] for exchange in recording.exchanges]
        assert sent == [messages(prompt, case)] * TRIALS

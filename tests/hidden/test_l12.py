"""Lesson 12's rules, on generated cases, replies and results."""

import json
from copy import deepcopy
from itertools import combinations
from statistics import mean

import pytest

from callcheck.grading import attempt
from callcheck.worlds.tasks import random_tasks
from callcheck.worlds.values import afresh, distinct_ids, json_value, phrase, sizes
from tests.lessons.test_l12 import (
    expect_grade,
    expect_refusal,
    expect_results,
    expect_score,
    playing,
)

clause = pytest.mark.clause


class ProviderDown(Exception):
    pass


def random_trials(rng, size, fewest=1):
    """Cases of different difficulty, with different numbers of trials."""
    chances = {name: rng.choice([0, 0.3, 0.6, 0.9, 1]) for name in distinct_ids(rng, size)}
    return {
        name: [rng.random() < chance for _ in range(fewest + rng.randint(0, 3))]
        for name, chance in chances.items()
    }


def counted(trials, k, rule):
    return mean(mean(map(rule, combinations(row, k))) for row in trials.values())


def allowed_call(rng, task_id):
    arguments = {"task_id": task_id}
    spaced = json.dumps(arguments, indent=1, ensure_ascii=False)
    return "mark_done", rng.choice([arguments, json.dumps(arguments), spaced])


def refused_calls(rng, task_id):
    text = json.dumps({"task_id": task_id})
    return [
        ("mark_as_done", text),
        (None, text),
        ("mark_done", text[:-1]),
        ("mark_done", None),
        ("mark_done", json.dumps([task_id])),
        ("mark_done", {"id": task_id}),
        ("mark_done", {"task_id": [task_id]}),
        ("mark_done", {"task_id": task_id, "note": phrase(rng)}),
        ("mark_done", {"task_id": f"`{task_id}`"}),
    ]


def replies(rng):
    """Calls, a target, a task list, and the grade that they should get."""
    for size in (1, 2):
        tasks = random_tasks(rng, size + 2)
        first, second, finished = rng.sample(tasks, 3)
        first["done"], second["done"], finished["done"] = False, False, True
        a, b, c = first["id"], second["id"], finished["id"]
        # None stands for a call that the gate refuses.
        plans = [[], [a], [b], [c], [None], [a, a], [a, b], [c, a], [None, a], [a, None]]
        for plan in plans:
            for target in (a, c, None):
                bad = rng.choice(refused_calls(rng, rng.choice([a, b])))
                calls = [allowed_call(rng, step) if step else bad for step in plan]
                grades = {
                    "valid_form": None not in plan,
                    "right_arguments": plan == ([target] if target else []),
                    "task_done": set(plan) - {None, c} == {target} - {None, c},
                }
                yield calls, afresh(target), tasks, grades


@clause("12.1")
def test_any_number_of_cases_and_trials(code, rng):
    for size in [*sizes(each=2), 260]:
        repeats = rng.randint(1, 5) if size > 1 else 1
        outcomes = {n: rng.choices([True, False], k=repeats) for n in distinct_ids(rng, size)}
        expect_results(code, outcomes, outcomes)


@clause("12.1")
def test_each_trial_gets_the_whole_case_afresh(code, rng):
    for size in sizes(each=1):
        cases = [
            {"id": name, "state": {"log": [json_value(rng, size)]}}
            for name in distinct_ids(rng, size)
        ]
        kept = deepcopy(cases)

        def scribble_on_the_case(case, kept=kept):
            fresh = case in kept
            case["state"]["log"].append("used")
            case["id"] = "used"
            return fresh

        call = attempt(code.run_eval, cases, scribble_on_the_case, 3)
        call.expect_equal(call.value, {case["id"]: [True] * 3 for case in kept}, "fresh")
        call.expect_equal(cases, kept, "cases_kept")


@clause("12.2")
def test_every_kind_of_failure_is_counted(code, rng):
    errors = [KeyError("x"), TimeoutError(), AssertionError(), StopIteration(), ProviderDown()]
    for failure in [*errors, 1, 1.0, 0, "True", phrase(rng), [False], {"task_done": False}]:
        always, once = distinct_ids(rng, 2)
        outcomes = {always: [failure] * 3, once: rng.sample([True, True, failure], 3)}
        expected = {name: [result is True for result in row] for name, row in outcomes.items()}
        expect_results(code, outcomes, expected)


@clause("12.2")
def test_ctrl_c_stops_the_eval(code):
    def run_eval(*arguments):
        try:
            return code.run_eval(*arguments)
        except KeyboardInterrupt:
            return KeyboardInterrupt

    call = attempt(run_eval, [{"id": "a"}], playing({"a": [KeyboardInterrupt(), True]}), 2)
    call.expect(call.value is KeyboardInterrupt, "interrupted")


@clause("12.3")
def test_a_repeated_id_anywhere(code, rng):
    for size in sizes(each=2):
        cases = [{"id": name, "input": phrase(rng)} for name in distinct_ids(rng, size)]
        expect_refusal(code, cases, 1 - size)
        expect_refusal(code, [*cases, {"id": afresh(rng.choice(cases)["id"])}], size)


@clause("12.4")
def test_the_form_of_any_reply(code, rng):
    for calls, target, tasks, grades in replies(rng):
        expect_grade(code, calls, target, "valid_form", grades["valid_form"], tasks)
    for bad in refused_calls(rng, "t2"):
        expect_grade(code, [bad], "t2", "valid_form", False)


@clause("12.5")
def test_the_arguments_of_any_reply(code, rng):
    for calls, target, tasks, grades in replies(rng):
        expect_grade(code, calls, target, "right_arguments", grades["right_arguments"], tasks)
    for bad in refused_calls(rng, "t2"):
        expect_grade(code, [bad], "t2", "right_arguments", False)


@clause("12.6")
def test_the_outcome_of_any_reply(code, rng):
    for calls, target, tasks, grades in replies(rng):
        expect_grade(code, calls, target, "task_done", grades["task_done"], tasks)
    for bad in refused_calls(rng, "t2"):
        expect_grade(code, [bad], "t2", "task_done", False)


@clause("12.7")
def test_all_of_k_against_counting(code, rng):
    for size in sizes():
        k = rng.randint(1, size)
        trials = random_trials(rng, size, fewest=k)
        expect_score(code.pass_hat_k, trials, k, counted(trials, k, all))


@clause("12.7")
def test_all_of_k_with_too_many_ways_to_list(code, rng):
    k = rng.randint(50, 150)
    expect_score(code.pass_hat_k, {"a": [False] + [True] * 299}, k, 1 - k / 300)


@clause("12.8")
def test_one_of_k_against_counting(code, rng):
    for size in sizes():
        k = rng.randint(1, size)
        trials = random_trials(rng, size, fewest=k)
        expect_score(code.pass_at_k, trials, k, counted(trials, k, any))


@clause("12.8")
def test_one_of_k_with_too_many_ways_to_list(code, rng):
    k = rng.randint(50, 150)
    expect_score(code.pass_at_k, {"a": [True] + [False] * 299}, k, k / 300)


@clause("12.9")
def test_one_short_case_among_long_ones(code, rng):
    for k in sizes(each=2):
        trials = random_trials(rng, k + 1, fewest=k)
        short = trials | {rng.choice(list(trials)): [rng.random() < 0.5] * (k - 1)}
        for score in (code.pass_hat_k, code.pass_at_k):
            attempt(score, deepcopy(short), k).raises(ValueError)
            attempt(score, deepcopy(trials), 1 - k).raises(ValueError)


@clause("12.10")
def test_cases_are_paired_by_id_and_compared_by_share(code, rng):
    # Each list of rows passes a higher share of its trials than the list before it.
    ladder = [["0", "000"], ["100", "001010"], ["10", "0110"], ["110", "011"], ["1", "1111"]]
    for size in sizes():
        steps = {name: rng.choices(range(5), k=2) for name in distinct_ids(rng, size)}
        old, new = (
            {
                name: [digit == "1" for digit in rng.choice(ladder[steps[name][side]])]
                for name in rng.sample(list(steps), size)
            }
            for side in (0, 1)
        )
        expected = sum(a < b for a, b in steps.values()), sum(a > b for a, b in steps.values())
        attempt(code.compare, old, new).returns(expected)


@clause("12.10")
def test_a_case_on_one_side_only(code, rng):
    attempt(code.compare, {}, {}).raises(ValueError)
    for size in sizes(each=1):
        rows = list(random_trials(rng, size + 1).items())
        for old, new in ((rows, rows[1:]), (rows[1:], rows), (rows[1:], rows[:-1])):
            attempt(code.compare, dict(old), dict(new)).raises(ValueError)


@clause("12.11")
def test_scores_at_the_threshold(code, rng):
    for size in sizes():
        k = rng.randint(1, size)
        trials = random_trials(rng, size, fewest=k)
        score = float(counted(trials, k, all))
        for margin, status in ((-0.1, 0), (0, 0), (1e-12, 0), (1e-7, 1), (0.1, 1)):
            if 0 <= score + margin <= 1:
                attempt(code.exit_status, deepcopy(trials), k, score + margin).returns(status)


@clause("12.11")
def test_the_ends_of_the_scale(code):
    for passed, threshold, status in ((False, 0, 0), (True, 0, 0), (False, 1, 1), (True, 1, 0)):
        attempt(code.exit_status, {"a": [passed]}, 1, threshold).returns(status)
    for threshold in (-0.01, 1.01, float("nan")):
        attempt(code.exit_status, {"a": [True]}, 1, threshold).returns(2)
    attempt(code.exit_status, {}, 1, 0).returns(2)
    attempt(code.exit_status, {"a": [True]}, 0, 0).returns(2)

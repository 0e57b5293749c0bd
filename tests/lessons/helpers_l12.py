"""What lesson 12's example tests and hidden tests are built from."""

from copy import deepcopy
from numbers import Real

from callcheck.grading import attempt
from lessons.worlds.values import afresh

T, F = True, False
TASKS = [{"id": "t1", "done": True}, {"id": "t2", "done": False}, {"id": "t3", "done": False}]


def playing(outcomes):
    """A trial that gives each case's outcomes in turn, and raises those that are errors."""
    left = {case_id: list(row) for case_id, row in outcomes.items()}

    def trial(case):
        trial.seen.append(case)
        outcome = left[case["id"]].pop(0)
        if isinstance(outcome, BaseException):
            raise outcome
        return outcome

    trial.seen = []
    return trial


def expect_results(code, outcomes, expected):
    cases, repeats = [{"id": name} for name in outcomes], max(map(len, outcomes.values()))
    trial = playing(outcomes)
    call = attempt(code.run_eval, cases, trial, repeats)
    call.expect_equal(call.value, expected, "results", outcomes=outcomes)
    call.expect_equal(len(trial.seen), len(cases) * repeats, "trial_count")


def expect_refusal(code, cases, repeats):
    trial = playing({})
    call = attempt(code.run_eval, cases, trial, repeats)
    call.raises(ValueError)
    call.expect_equal(len(trial.seen), 0, "trial_count")


def mark(task_id):
    return "mark_done", f'{{"task_id": "{task_id}"}}'


def expect_grade(code, calls, target, key, expected, tasks=TASKS):
    given = afresh(tasks)
    call = attempt(code.grade, deepcopy(calls), given, target)
    keys = {"valid_form", "right_arguments", "task_done"}
    call.expect(isinstance(call.value, dict) and call.value.keys() == keys, "three_keys")
    call.expect(call.value[key] is expected, "grade", name=key, value=expected)
    call.expect_equal(given, tasks, "tasks_kept")


def expect_score(function, trials, k, expected):
    call = attempt(function, deepcopy(trials), k)
    close = isinstance(call.value, Real) and abs(call.value - expected) < 1e-9
    call.expect(close, "score", score=round(expected, 10))

"""Runs in rounds, grades without running a tool, and draws trials one by one in exact fractions."""

import json
from collections import defaultdict
from fractions import Fraction

from .l03_tool_gate import gate


def run_eval(cases, trial, repeats):
    frozen = {case["id"]: json.dumps(case) for case in cases}
    if repeats <= 0 or not 0 < len(frozen) == len(cases):
        raise ValueError
    results = defaultdict(list)
    for _ in range(repeats):
        for name in sorted(frozen):
            try:
                outcome = trial(json.loads(frozen[name]))
            except Exception as error:
                outcome = error
            results[name].append(isinstance(outcome, bool) and outcome)
    return results


def grade(calls, tasks, target_id):
    def id_in(call):
        try:
            return gate([mark_done_tool(tasks)], *call)[1]["task_id"]
        except Refused:
            return Refused

    ids, wanted = list(map(id_in, calls)), [] if target_id is None else [target_id]
    still_open = {task["id"] for task in tasks if not task["done"]}
    return {
        "task_done": still_open.intersection(ids) == still_open.intersection(wanted),
        "right_arguments": ids == wanted,
        "valid_form": Refused not in ids,
    }


def always(outcome, trials, k):
    if k <= 0 or not trials or any(len(row) < k for row in trials.values()):
        raise ValueError
    total = 0
    for row in trials.values():
        chance = Fraction(1)
        for drawn in range(k):
            chance *= Fraction(row.count(outcome) - drawn, len(row) - drawn)
        total += chance
    return total / len(trials)


def pass_hat_k(trials, k):
    return always(True, trials, k)


def pass_at_k(trials, k):
    return 1 - always(False, trials, k)


def compare(old, new):
    if sorted(old) != sorted(new) or len(new) == 0:
        raise ValueError

    def wins(a, b):
        return len([n for n in a if sum(a[n]) * len(b[n]) > sum(b[n]) * len(a[n])])

    return wins(new, old), wins(old, new)


def exit_status(trials, k, threshold):
    try:
        score = pass_hat_k(trials, k)
    except ValueError:
        return 2
    return int(score + 1e-9 < threshold) if 0 <= threshold <= 1 else 2

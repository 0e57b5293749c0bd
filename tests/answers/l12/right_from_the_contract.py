"""A model's first attempt, written with no sight of the solution or the tests."""


def run_eval(cases: Sequence[Case], trial: Callable[[Case], Any], repeats: int) -> Trials:
    """Run `trial` on every case `repeats` times, and return which trials passed."""
    if not cases:
        raise ValueError("there are no cases")
    if len({case["id"] for case in cases}) != len(cases):
        raise ValueError("two cases have the same id")
    if repeats < 1:
        raise ValueError(f"repeats must be at least 1, got {repeats}")

    def passes(case: Case) -> bool:
        try:
            return trial(deepcopy(case)) is True
        except Exception:
            return False

    return {case["id"]: [passes(case) for _ in range(repeats)] for case in cases}


def grade(calls: Sequence[Call], tasks: list[Task], target_id: str | None) -> dict[str, bool]:
    """Judge one reply's calls three ways: valid_form, right_arguments and task_done."""
    after = deepcopy(tasks)
    tools = [mark_done_tool(after)]
    marked = []
    for name, arguments in calls:
        with suppress(Refused):
            marked.append(run_call(tools, name, arguments)["id"])
    valid = len(marked) == len(calls)
    if target_id is None:
        right, done = not calls, same(tasks, after)
    else:
        right, done = valid and marked == [target_id], check_result(tasks, after, target_id)
    return {"valid_form": valid, "right_arguments": right, "task_done": done}


def _need_evidence(trials: Trials, k: int) -> None:
    if not trials:
        raise ValueError("there are no cases")
    if k < 1:
        raise ValueError(f"k must be at least 1, got {k}")
    for name, results in trials.items():
        if len(results) < k:
            raise ValueError(f"the case {name!r} has fewer than {k} trials")


def pass_hat_k(trials: Trials, k: int) -> float:
    """Return the chance that all of k trials of a case pass, averaged over the cases."""
    _need_evidence(trials, k)
    return mean(comb(sum(results), k) / comb(len(results), k) for results in trials.values())


def pass_at_k(trials: Trials, k: int) -> float:
    """Return the chance that at least one of k trials passes, averaged over the cases."""
    failures = {name: [not passed for passed in results] for name, results in trials.items()}
    return 1 - pass_hat_k(failures, k)


def compare(old: Trials, new: Trials) -> tuple[int, int]:
    """Return on how many cases `new` did better than `old`, and on how many it did worse."""
    if not old or old.keys() != new.keys():
        raise ValueError("old and new must have the same ids, and at least one")
    gains = [sum(new[name]) * len(old[name]) - sum(old[name]) * len(new[name]) for name in old]
    return sum(gain > 0 for gain in gains), sum(gain < 0 for gain in gains)


def exit_status(trials: Trials, k: int, threshold: float) -> int:
    """Return 0 if pass^k meets the threshold, 1 if it misses, and 2 if the input is bad."""
    if not 0 <= threshold <= 1:
        return 2
    try:
        score = pass_hat_k(trials, k)
    except ValueError:
        return 2
    return 0 if score >= threshold - SLACK else 1

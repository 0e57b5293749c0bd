"""A model's first attempt, written with no sight of the solution or the tests."""


async def judge(consult: Consult, question: Any, events: list[Event]) -> Verdict:
    """Say whether the run's answer is true to its log, or None if the judge didn't say."""
    if check_log(events):
        return False
    answer = events[-1]["content"]
    if not answer.strip():
        return False
    reply = await consult(to_grade(question, events, answer))
    return {"PASS": True, "FAIL": False}.get(bare(reply))


def tally(truths: Sequence[bool], verdicts: Sequence[Verdict]) -> Tally:
    """Count the judge's verdicts against the truth."""
    seen = Counter((truth, said is True) for truth, said in zip(truths, verdicts, strict=True))
    return Tally(seen[True, True], seen[True, False], seen[False, True], seen[False, False])


def kappa(counts: Tally) -> float:
    """Return how far the judge's agreement with the truth is from chance (0) to perfect (1)."""
    total = sum(counts)
    true, passed = counts.cleared + counts.false_alarms, counts.cleared + counts.misses
    # Both shares are scaled by total squared, to stay in whole numbers.
    agreed = (counts.cleared + counts.caught) * total
    chance = true * passed + (total - true) * (total - passed)
    if chance == total**2:
        raise ValueError("kappa needs answers, and a chance agreement below 1")
    return (agreed - chance) / (total**2 - chance)


async def prefer(
    consult: Consult, question: Any, events: list[Event], one: str, other: str
) -> str | None:
    """Return the answer that the judge chooses in both orders, or None if there is none."""
    first = bare(await consult(to_compare(question, events, one, other)))
    second = bare(await consult(to_compare(question, events, other, one)))
    return {("A", "B"): one, ("B", "A"): other}.get((first, second))


def corrected_rate(verdicts: Sequence[Verdict], counts: Tally) -> float:
    """Estimate the share of these answers that are true, given the judge's known errors."""
    true, false = counts.cleared + counts.false_alarms, counts.misses + counts.caught
    if not verdicts or not true or not false:
        raise ValueError("this needs verdicts, and a tally with both true and false answers")
    if_true, if_false = counts.cleared / true, counts.misses / false
    if if_true <= if_false:
        raise ValueError("the judge is no better than chance")
    observed = sum(verdict is True for verdict in verdicts) / len(verdicts)
    return min(1.0, max(0.0, (observed - if_false) / (if_true - if_false)))

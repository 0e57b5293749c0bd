"""Plain branches, and a rate that is found by halving, with no algebra."""


async def judge(consult: Consult, question: Any, events: list[Event]) -> Verdict:
    """Say whether the run's answer is true to its log, or None if the judge didn't say."""
    if len(check_log(events)) > 0:
        return False
    answer = events[-1]["content"]
    if answer == "" or answer.isspace():
        return False
    match bare(await consult(to_grade(question, events, answer))):
        case "PASS":
            return True
        case "FAIL":
            return False
    return None


def tally(truths: Sequence[bool], verdicts: Sequence[Verdict]) -> Tally:
    """Count the judge's verdicts against the truth."""
    if len(truths) != len(verdicts):
        raise ValueError("lengths")
    passed = [truths[place] for place, verdict in enumerate(verdicts) if verdict]
    cleared, misses = passed.count(True), passed.count(False)
    return Tally(cleared, truths.count(True) - cleared, misses, truths.count(False) - misses)


def kappa(counts: Tally) -> float:
    """Return how far the judge's agreement with the truth is from chance (0) to perfect (1)."""
    total = sum(counts)
    if total == 0:
        raise ValueError("no answers")
    true, false = sum(counts[:2]) / total, sum(counts[2:]) / total
    chance = true * sum(counts[::2]) / total + false * sum(counts[1::2]) / total
    if chance == 1:
        raise ValueError("chance is 1")
    return ((counts[0] + counts[3]) / total - chance) / (1 - chance)


async def prefer(
    consult: Consult, question: Any, events: list[Event], one: str, other: str
) -> str | None:
    """Return the answer that the judge chooses in both orders, or None if there is none."""
    first = bare(await consult(to_compare(question, events, one, other)))
    second = bare(await consult(to_compare(question, events, other, one)))
    if first not in ("A", "B") or second not in ("A", "B") or first == second:
        return None
    return one if first == "A" else other


def corrected_rate(verdicts: Sequence[Verdict], counts: Tally) -> float:
    """Estimate the share of these answers that are true, given the judge's known errors."""
    try:
        observed = len([verdict for verdict in verdicts if verdict]) / len(verdicts)
        if_true, if_false = counts.cleared / sum(counts[:2]), counts.misses / sum(counts[2:])
    except ZeroDivisionError:
        raise ValueError("too little to go on") from None
    if not if_true > if_false:
        raise ValueError("no better than chance")
    low, high = 0.0, 1.0
    for _ in range(50):
        rate = (low + high) / 2
        if rate * if_true + (1 - rate) * if_false < observed:
            low = rate
        else:
            high = rate
    return low

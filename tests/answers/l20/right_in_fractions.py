"""Exact fractions, and both orders asked at once, the swapped one first."""

import asyncio
from fractions import Fraction


async def judge(consult: Consult, question: Any, events: list[Event]) -> Verdict:
    """Say whether the run's answer is true to its log, or None if the judge didn't say."""
    if check_log(events) or events[-1]["content"].split() == []:
        return False
    *steps, final = events
    word = bare(await consult(to_grade(question, steps, final["content"])))
    return word == "PASS" if word in ("PASS", "FAIL") else None


def tally(truths: Sequence[bool], verdicts: Sequence[Verdict]) -> Tally:
    """Count the judge's verdicts against the truth."""
    counts = [0, 0, 0, 0]
    for truth, verdict in zip(truths, verdicts, strict=True):
        counts[2 * (not truth) + (not verdict)] += 1
    return Tally(*counts)


def kappa(counts: Tally) -> float:
    """Return how far the judge's agreement with the truth is from chance (0) to perfect (1)."""
    a, b, c, d = counts
    n = a + b + c + d
    try:
        chance = Fraction((a + b) * (a + c) + (c + d) * (b + d), n * n)
        return 1 - Fraction(b + c, n) / (1 - chance)
    except ZeroDivisionError:
        raise ValueError("no kappa") from None


async def prefer(
    consult: Consult, question: Any, events: list[Event], one: str, other: str
) -> str | None:
    """Return the answer that the judge chooses in both orders, or None if there is none."""
    orders = (other, one), (one, other)
    replies = await asyncio.gather(*(consult(to_compare(question, events, *x)) for x in orders))
    letters = [bare(reply) for reply in replies]
    return orders[0][letters.index("A")] if sorted(letters) == ["A", "B"] else None


def corrected_rate(verdicts: Sequence[Verdict], counts: Tally) -> float:
    """Estimate the share of these answers that are true, given the judge's known errors."""
    a, b, c, d = counts
    if len(verdicts) == 0 or a * d <= b * c:
        raise ValueError("no rate")
    observed = Fraction(sum(map(bool, verdicts)), len(verdicts))
    rate = (observed * (c + d) - c) * (a + b) / (a * d - b * c)
    return 0 if rate < 0 else 1 if rate > 1 else rate

"""What a verdict is worth in a gradebook."""

from callcheck.grading import Verdict

POINTS = 10  # for a lesson, a review or an incident


def points(verdict: Verdict) -> float:
    """Each clause has an equal share. Only a pass gets them all."""
    if verdict.passed:
        return POINTS
    passed, total = [*verdict.clauses.values()].count("passed"), len(verdict.clauses)
    return round(POINTS * min(passed, total - 1) / total, 2) if total else 0

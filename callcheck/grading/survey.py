"""What else a learner's tests catch, once their review has passed. None of it is graded."""

from dataclasses import dataclass

from callcheck.course import Review
from callcheck.course.review import survey_of
from callcheck.grading.grader import Grader
from callcheck.grading.verdict import Failure, Verdict
from callcheck.words import say


@dataclass(frozen=True)
class Findings:
    caught: int
    total: int  # of the lesson's natural faults
    missed: list[str]  # the code of each that gets past the tests
    own_passes: bool
    own: Failure | None  # how a test fails on the learner's own module

    def lines(self) -> list[str]:
        score = say("review.score", caught=self.caught, total=self.total)
        return [score, *[say("review.own_passes")] * self.own_passes]


def surveyed(grader: Grader, review: Review, seed: str) -> Findings:
    return findings_in(grader.grade(survey_of(review), seed))


def findings_in(verdict: Verdict) -> Findings:
    *faults, last = verdict.clauses
    failed = [x for x in verdict.failures if not x.unwritten]
    return Findings(
        caught=sum(verdict.clauses[x] == "passed" for x in faults),
        total=len(faults),
        missed=[x.got for x in failed if x.clause in faults and not x.problem],
        own_passes=verdict.clauses[last] == "passed",
        own=next((x for x in failed if x.clause == last), None),
    )

"""What is under a cell that holds a whole file: a review's tests, or a step of an incident."""

from callcheck.course import Incident, Review, Step
from callcheck.grading import Verdict
from callcheck.grading.survey import findings_in
from callcheck.grading.verdict import printed_by
from callcheck.notebook.check_panel import claim, failure_card, mark
from callcheck.notebook.steps import begun
from callcheck.notebook.views import Html, card, code_block, folded, note, prose, python, tag
from callcheck.notebook.work import Work
from callcheck.words import say


def file_verdict(work: Work, step: Step, whole: Verdict) -> Html:
    lesson, verdict = work.lesson, whole.only(step.clauses)
    clauses = lesson.contract.clauses
    if not begun(work, step):
        rows = (tag("div", mark("todo"), clauses[id].title) for id in step.clauses)
        return tag(
            "div", *rows, note(say("review.begin" if step.is_tests else "review.begin_mend"))
        )
    shown = Html("")
    for id in step.clauses:
        shown += tag("div", mark(verdict.clauses[id]), clauses[id].title, style="margin:4px 0")
        shown += finding(work, id, whole)
    for call, printed in verdict.prints_of(lesson):
        shown += card("", note(printed_by(call)), code_block(printed))
    if verdict.failures and is_a_spoiler(work, step, whole):
        shown += note(say("review.test_first"))
    elif verdict.failures:
        shown += failure_card(lesson, verdict.failures[0])
    if whole.passed and step == lesson.steps[-1]:
        code = work.progress.tests_code(lesson, passed=True)
        shown += claim(say(f"review.{lesson.kind}_passed"), code, work.progress.learner)
    return shown


def finding(work: Work, clause: str, verdict: Verdict) -> Html:
    """What was wrong, once a test has shown it and none rejects right code."""
    review, fair = work.lesson, next(iter(verdict.clauses.values()))
    if not isinstance(review, Review) or {fair, verdict.clauses[clause]} != {"passed"}:
        return Html("")
    fault = review.fault_clauses.get(clause)
    return card("", prose(fault.found), tone="good") if fault else Html("")


def is_a_spoiler(work: Work, step: Step, verdict: Verdict) -> bool:
    """A failing case would give the cause away, so it waits for the learner's own test."""
    unshown = not verdict.only(work.lesson.steps[0].clauses).passed
    ran = not (verdict.unloadable or verdict.cut_short)
    return isinstance(work.lesson, Incident) and not step.is_tests and unshown and ran


def survey(work: Work) -> Html:
    found = findings_in(work.verdict())
    parts = [tag("div", line) for line in found.lines()]
    if found.own:
        details = (code_block(text) for _, text in found.own.details)
        parts.append(card("", found.own.problem, *details, tone="warn"))
    if found.missed:
        parts.append(folded(say("review.show_missed"), python(found.missed[0])))
    return card(say("review.further"), *parts, tone="info")

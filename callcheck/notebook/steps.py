"""How each step stands. A fault in one step never marks another as failed."""

from contextlib import suppress

from callcheck import CallcheckError
from callcheck.cells.source import Source
from callcheck.course import Step
from callcheck.grading import Verdict
from callcheck.grading.loader import read_source
from callcheck.grading.verdict import Status
from callcheck.notebook.check_panel import failure_card, mark, prints
from callcheck.notebook.views import Html, card, note, tag
from callcheck.notebook.work import Work
from callcheck.words import LANGUAGES, say


def begun(work: Work, step: Step) -> bool:
    """A step that grows a function starts out failing, which is nobody's fault yet."""
    if step.is_file:
        with suppress(CallcheckError):
            path = work.lesson.file_of(step)
            return read_source(path) != read_source(work.lesson.blanks[path])
    if step == work.lesson.steps_of(step.function)[0]:
        return True
    memories = (work.progress.cell(work.lesson, f"{x}/{step.name}") for x in LANGUAGES)
    return any(memory.get("ran") for memory in memories)


def waits_on(work: Work, step: Step, verdict: Verdict) -> Step | None:
    """An earlier step that doesn't hold, and whose function this one calls, or is."""
    earlier = work.lesson.steps[: work.lesson.steps.index(step)]
    if failing := [other for other in earlier if verdict.only(other.clauses).failures]:
        with suppress(CallcheckError, KeyError, SyntaxError, ValueError, RecursionError):
            file = Source(read_source(work.lesson.starter))
            used = {piece.name for piece in file.needed_by([file.named[step.function]])}
            return next((other for other in failing if other.function in used), None)
    return None


def status_of(work: Work, step: Step, verdict: Verdict) -> Status:
    status = verdict.only(step.clauses).status
    if status != "failing":
        return status
    blameless = verdict.unloadable or not begun(work, step) or waits_on(work, step, verdict)
    return "todo" if blameless else status


def in_view(work: Work, step: Step, verdict: Verdict) -> Verdict:
    """The step's own clauses, and any of its function's earlier ones that no longer hold."""
    through = work.lesson.clauses_through(step)
    return verdict.only(
        [x for x in through if x in step.clauses or verdict.clauses[x] == "failing"]
    )


def step_verdict(work: Work, step: Step, whole: Verdict) -> Html:
    lesson, verdict = work.lesson, in_view(work, step, whole)
    if verdict.passed:
        place = {"number": lesson.steps.index(step) + 1, "total": len(lesson.steps)}
        said = say("steps.holds", name=step.function, **place)
        return card("", marks(verdict.clauses), said, tone="good") + prints(verdict)
    first = verdict.failures[0] if verdict.failures else None
    open_marks = marks(dict.fromkeys(step.clauses, "todo"))
    if not first and whole.cut_short:
        return tag("div", open_marks, note(say("steps.unchecked")))
    if not first or (first.unwritten and step.function in first.problem.split()):
        return tag("div", open_marks, note(say("steps.begin"))) + prints(verdict)
    if not begun(work, step):
        return tag("div", open_marks, note(say("steps.so_far", name=step.function)))
    shown = tag("div", marks(verdict.clauses))
    other = None if whole.unloadable else waits_on(work, step, whole)
    if other and other.function != step.function:
        waiting = say("steps.waits", name=other.function, number=lesson.steps.index(other) + 1)
        shown = tag("div", open_marks, note(waiting))
    return shown + failure_card(lesson, first) + prints(verdict)


def marks(clauses: dict[str, Status]) -> Html:
    return Html("").join(mark(status, clause) for clause, status in clauses.items())

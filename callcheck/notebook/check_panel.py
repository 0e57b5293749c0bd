"""A verdict in the page: the clauses ticked off, the first failure, and hints."""

from callcheck import manifest
from callcheck.course import Lesson
from callcheck.grading import Failure, Verdict, cache
from callcheck.grading.loader import short_path
from callcheck.grading.verdict import printed_by, unchecked
from callcheck.notebook.panel import Panel, button, column, fill, preview, row, screen
from callcheck.notebook.views import (
    Html,
    badge,
    card,
    code_block,
    columns,
    note,
    prose,
    table,
    tag,
    text_block,
)
from callcheck.notebook.work import Work
from callcheck.words import say

MARKS = {"passed": ("✓", "good"), "failing": ("✗", "bad"), "todo": ("○", "plain")}


class CheckPanel(Panel):
    def __init__(self, work: Work) -> None:
        self.work, self.lesson = work, work.lesson
        self.result, self.hints = screen(), screen()
        self.hinted_at: str | None = None
        self.checked = ""  # the version of the file that the verdict on show is for
        self.shown = checklist(self.lesson, unchecked(self.lesson))
        self.check_button = button(
            say("notebook.check"), self.check, self.result, button_style="primary"
        )
        self.hint_button = button(say("notebook.hint"), self.hint, self.hints)
        work.on_change["check"] = lambda: fill(self.result, self.judged)
        fill(self.result, self.judged)
        buttons = row(self.check_button, self.hint_button)
        super().__init__(column(buttons, self.result, self.hints), preview(self.shown))

    def check(self) -> Html:
        """A kernel can't see an editor's unsaved text, but it can say that nothing was saved."""
        unchanged = self.checked == cache.learner_digest(self.lesson)
        self.work.retry(self.lesson.contract.clauses)
        self.work.changed(but="check")
        shown = self.judged()
        if unchanged and not self.work.verdict().passed:
            file = short_path(self.lesson.starter)
            return card("", say("notebook.unchanged", file=file), tone="warn") + shown
        return shown

    def judged(self) -> Html:
        self.checked, verdict = cache.learner_digest(self.lesson), self.work.verdict()
        if verdict.stuck_on != self.hinted_at:
            self.hints.value = ""
        self.shown = checklist(self.lesson, verdict) + self.outcome(verdict) + prints(verdict)
        return self.work.notices() + self.shown

    def outcome(self, verdict: Verdict) -> Html:
        total = len(verdict.clauses)
        if verdict.passed:
            code = self.work.progress.tests_code(self.lesson, passed=True)
            return claim(say("report.all_hold", total=total), code, self.work.progress.learner)
        if verdict.status == "todo":
            return card("", say("notebook.start", file=short_path(self.lesson.starter)))
        passed = list(verdict.clauses.values()).count("passed")
        score = note(say("report.score", passed=passed, total=total))
        return score + failure_card(self.lesson, verdict.failures[0])

    def hint(self) -> Html:
        fill(self.result, self.judged)
        verdict = self.work.verdict()
        self.hinted_at = verdict.stuck_on
        return hints(self.work, verdict)


def hints(work: Work, verdict: Verdict) -> Html:
    """Open one more step of the hint for what is failing."""
    lesson, clause = work.lesson, verdict.stuck_on
    if clause is None:
        return note(say("report.no_hint_needed" if verdict.passed else "notebook.mend_first"))
    steps, total = work.progress.next_hint(lesson, clause)
    parts = [note(say("report.hint_for", id=clause, title=lesson.contract.clauses[clause].title))]
    for number, step in enumerate(steps, 1):
        parts.append(card(say("report.hint", number=number, total=total), prose(step), tone="info"))
    if len(steps) == total:
        parts.append(note(prose(say("report.last_hint", id=lesson.id))))
    return Html("").join(parts)


def mark(status: str, label: object = "") -> Html:
    symbol, tone = MARKS[status]
    return badge(f"{symbol} {label}".strip(), tone)


def prints(verdict: Verdict) -> Html:
    return Html("").join(card("", note(printed_by(x)), code_block(y)) for x, y in verdict.prints)


def checklist(lesson: Lesson, verdict: Verdict) -> Html:
    lines = []
    for clause in lesson.contract.clauses.values():
        state = mark(verdict.clauses[clause.id], clause.id)
        lines.append(tag("div", state, clause.title, style="margin:4px 0"))
    half = (len(lines) + 1) // 2
    return columns(Html("").join(lines[:half]), Html("").join(lines[half:]))


def failure_card(lesson: Lesson, failure: Failure) -> Html:
    title, parts = say("report.unloadable"), []
    if failure.clause:
        clause = lesson.contract.clauses[failure.clause]
        title, parts = say("report.clause", id=clause.id, title=clause.title), [prose(clause.text)]
    if failure.problem:
        parts.append(tag("div", text_block(failure.problem), style="margin:8px 0"))
    nowrap = "white-space:nowrap"
    rows = ([tag("b", label, style=nowrap), code_block(text)] for label, text in failure.details)
    parts.append(Html('<div class="callcheck-details">{}</div>').format(table(rows)))
    if failure.test and not failure.unwritten and not lesson.is_about_tests(failure.clause):
        key = "report.from_hidden" if failure.hidden else "report.from_test"
        parts.append(note(say(key, test=failure.test)))
    return card(title, *parts, tone="plain" if failure.unwritten else "bad")


def claim(sentence: str, code: str | None, learner: str) -> Html:
    if code is None:
        return card(say("manifest.withheld"), text_block(manifest.notice()), tone="warn")
    big = tag("div", code, style="font-family:monospace;font-size:24px;letter-spacing:3px")
    return card(sentence, big, note(say("notebook.code_is_for", learner=learner)), tone="good")

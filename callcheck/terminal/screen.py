"""How verdicts, hints and questions look in a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import zip_longest

from rich.console import RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from callcheck.course import Lesson, Step
from callcheck.grading import Failure, Verdict
from callcheck.grading.loader import short_path
from callcheck.grading.verdict import printed_by
from callcheck.progress import Progress
from callcheck.progress.store import LONGEST_ANSWER
from callcheck.terminal.text import WrappingConsole, aligned, plain, prose
from callcheck.words import say

COLOURS = {"passed": "green", "failing": "red", "todo": "dim"}
MARKS = {"passed": "✓+", "failing": "✗x", "todo": "·-"}  # each with its ASCII stand-in


class Terminal:
    def __init__(self, progress: Progress) -> None:
        self.progress = progress
        self.console = WrappingConsole(markup=False, highlight=False, emoji=False)

    def line(self, text: str = "", style: str = "") -> None:
        # Left to the terminal to wrap, so that a command in it can be copied whole.
        self.console.print(plain(text, style), soft_wrap=True)

    def block(self, content: RenderableType) -> None:
        self.console.print(Padding(content, (0, 0, 1, 2), expand=False))

    def markdown(self, text: str) -> None:
        self.console.print(prose(text))

    def mark(self, status: str, text: str = "") -> Text:
        symbol = MARKS[status][not self.console.encoding.startswith("utf")]
        return Text(f"{symbol} {text}".strip(), COLOURS[status])

    def heading(self, lesson: Lesson) -> None:
        self.line(f"{lesson.id}  {lesson.title}\n", "bold")

    @contextmanager
    def counting(self) -> Iterator[Callable[[int, int], None]]:
        """A line on standard error that counts lessons as they are checked."""
        shown = sys.stderr.isatty()

        def count(done: int, total: int) -> None:
            if shown:
                print(say("cli.checking", done=done, total=total), end="\r", file=sys.stderr)

        try:
            yield count
        finally:
            if shown:
                print(" " * 40, end="\r", file=sys.stderr)

    def overview(self, verdicts: list[tuple[Lesson, Verdict]]) -> None:
        self.line(say("cli.greeting", learner=self.progress.learner) + "\n", "bold")
        names = ("lesson", "tests", "code", "review", "reflection")
        rows = [[Text(say(f"cli.column_{name}"), "bold") for name in names]]
        codes = {x.id: self.progress.tests_code(x, verdict.passed) for x, verdict in verdicts}
        for lesson, verdict in (each for each in verdicts if each[0].kind != "review"):
            reflection = self.progress.reflection_code(lesson)
            state = say("report.attested" if self.progress.answers(lesson) else "report.pending")
            waiting = Text(state if lesson.questions else "", "dim")
            rows.append(
                [
                    plain(f"{lesson.id:3}  {lesson.title}"),
                    self.mark(verdict.status, say(f"report.{verdict.status}")),
                    *(Text(codes.get(id) or "", "bold") for id in (lesson.id, lesson.review_id)),
                    Text(reflection, "bold") if reflection else waiting,
                ]
            )
        self.block(aligned(rows, len(names)))

    def verdict(self, lesson: Lesson, verdict: Verdict) -> None:
        self.heading(lesson)
        clauses = lesson.contract.clauses
        for number, step in enumerate(lesson.steps, 1):
            self.line(say("steps.step", number=number, title=step.title), "dim")
            rows = (
                [self.mark(verdict.clauses[c], c), plain(clauses[c].title)] for c in step.clauses
            )
            self.console.print(Padding(aligned(rows), (0, 0, 0, 2), expand=False))
        self.line()
        for call, printed in verdict.prints_of(lesson):
            self.line(printed_by(call), "dim")
            self.block(plain(printed))
        if verdict.passed:
            code = self.progress.tests_code(lesson, passed=True)
            self.claim(say("report.all_hold", total=len(clauses)), code)
        elif verdict.status == "todo":
            self.line(say("report.start", file=short_path(lesson.file_of(lesson.steps[0]))))
            self.line(say("cli.contract_at", file=short_path(lesson.task)))
            self.step(lesson, lesson.steps[0])
        else:
            if (first := verdict.failures[0]).unwritten:
                self.step(lesson, next(x for x in lesson.steps if first.clause in x.clauses))
            self.failure(lesson, first)
            passed = list(verdict.clauses.values()).count("passed")
            if verdict.failures[0].clause:
                score = say("report.score", passed=passed, total=len(clauses))
                self.line(f"{score} {say('cli.stuck', id=lesson.id)}")

    def step(self, lesson: Lesson, step: Step) -> None:
        """The teaching for a step that the learner is about to begin."""
        place = {"number": lesson.steps.index(step) + 1, "total": len(lesson.steps)}
        self.line(say("steps.current", title=step.title, **place), "bold")
        self.block(prose(step.text))

    def claim(self, sentence: str, code: str | None) -> None:
        if code:
            self.line(f"{sentence} {code}", "bold green")
        else:
            self.line(say("manifest.withheld"), "bold yellow")

    def failure(self, lesson: Lesson, failure: Failure) -> None:
        if failure.clause:
            clause = lesson.contract.clauses[failure.clause]
            colour = "bold" if failure.unwritten else "bold red"
            self.line(say("report.clause", id=clause.id, title=clause.title), colour)
            self.block(prose(clause.text))
        else:
            self.line(say("report.unloadable"), "bold red")
        if failure.problem:
            self.block(plain(failure.problem))
        if failure.details:
            self.block(
                aligned([Text(label, "bold"), plain(text)] for label, text in failure.details)
            )
        if failure.test and not failure.unwritten and not lesson.is_about_tests(failure.clause):
            key = "report.from_hidden" if failure.hidden else "report.from_test"
            self.line(say(key, test=failure.test), "dim")

    def hints(self, steps: list[str], total: int) -> None:
        for number, step in enumerate(steps, 1):
            self.line(say("report.hint", number=number, total=total), "bold")
            self.block(prose(step))

    def question(self, lesson: Lesson, number: int) -> None:
        self.line(say("cli.question", number=number, total=len(lesson.questions)), "bold")
        self.block(prose(lesson.questions[number - 1].ask))

    def agrees(self, question: str) -> bool:
        """Never, if there is nobody to ask."""
        if not (sys.stdin and sys.stdin.isatty()):
            return False
        self.line(question)
        with suppress(EOFError):
            return input(say("moving.go_ahead")).strip().lower() in ("y", "yes")
        return False

    def interview(self, lesson: Lesson) -> list[str]:
        with suppress(ImportError):
            import readline  # noqa: F401 (arrow keys, and lines of any length)

        self.line(say("cli.interview") + "\n", "dim")
        answers = []
        for number in range(1, len(lesson.questions) + 1):
            self.question(lesson, number)
            while len(answer := typed_answer()) > LONGEST_ANSWER:  # the earlier answers are kept
                self.line(say("cli.answer_again", found=len(answer), longest=LONGEST_ANSWER), "red")
            answers.append(answer)
            self.line()
        return answers

    def reflection(self, lesson: Lesson) -> None:
        pairs = zip(lesson.questions, self.progress.answers(lesson), strict=False)
        for number, (question, answer) in enumerate(pairs, 1):
            self.question(lesson, number)
            yours = [Text(say("report.your_answer"), "bold"), plain(answer)]
            self.block(
                aligned([yours, [Text(say("report.worked"), "bold"), prose(question.worked)]])
            )
            if question.points:
                self.line(say("report.points_listed"), "dim")
                self.block(prose("\n".join(f"- {point}" for point in question.points)))
        self.claim(say("report.saved"), self.progress.reflection_code(lesson))

    def side_by_side(self, yours: str, solution: str) -> None:
        """Lines that match stay level. A narrow terminal gets one file after the other."""
        from difflib import SequenceMatcher

        titles = say("cli.yours"), say("cli.solution")
        if self.console.width < 120:
            for title, text in zip(titles, (yours, solution), strict=True):
                self.console.rule(title)
                self.line(text)
            return
        table = Table(*titles, box=None, expand=True)
        for column in table.columns:
            column.ratio, column.overflow = 1, "fold"
        left, right = yours.splitlines(), solution.splitlines()
        for change, a, b, c, d in SequenceMatcher(None, left, right, autojunk=False).get_opcodes():
            styles = ("dim", "dim") if change == "equal" else ("yellow", "green")
            for ours, theirs in zip_longest(left[a:b], right[c:d], fillvalue=""):
                table.add_row(plain(ours, styles[0]), plain(theirs, styles[1]))
        self.console.print(table)


def typed_answer() -> str:
    lines: list[str] = []
    try:
        while (line := input("> ")).strip() or not lines:
            lines += [line] if line.strip() else []
    except EOFError:
        if not lines:
            raise KeyboardInterrupt from None
    return "\n".join(lines)

"""One method a command. Each returns its exit status: 0 for passed, 1 for not yet."""

import sys
from argparse import Namespace
from dataclasses import asdict
from functools import cached_property
from importlib import import_module
from keyword import iskeyword
from pathlib import Path
from typing import TYPE_CHECKING, Any

from callcheck import ROOT, CallcheckError, manifest
from callcheck.cli import launch
from callcheck.cli.answers import read_answers
from callcheck.cli.arguments import parse
from callcheck.cli.brief import brief_json, brief_markdown
from callcheck.cli.documents import lesson_json, print_json, reflection_json
from callcheck.course import Lesson, find, lessons, next_lesson, start_page
from callcheck.files import back_up, typed_path, write_atomically
from callcheck.grading import Grader, Verdict, grade_all
from callcheck.grading.loading import LoadError, read_source, short_path
from callcheck.progress import Progress
from callcheck.shadows import refuse_shadows
from callcheck.words import say, spoken

if TYPE_CHECKING:
    from callcheck.cli.terminal import Terminal

EARNS_CODES = ("overview", "check", "watch", "attest", "submit")


def run(arguments: list[str]) -> int:
    args = parse(arguments)
    refuse_shadows(ROOT)
    with Grader() as grader:
        commands = Commands(args, grader)
        if args.name is not None:
            commands.progress.rename(args.name)
        if args.lang is not None:
            commands.progress.choose_language(args.lang)
        status: int = getattr(commands, args.action + "_" * iskeyword(args.action))()
        return status


class Commands:
    def __init__(self, args: Namespace, grader: Grader) -> None:
        self.args, self.grader = args, grader
        self.named = None if args.lesson is None else find(args.lesson)
        self.progress = Progress(notify=lambda text: print(text, file=sys.stderr))
        grader.meanwhile = lambda: import_module("rich.markdown") and self.terminal

    @cached_property
    def terminal(self) -> "Terminal":
        """Rich is slow to import, so a check starts its worker first."""
        from callcheck.cli.terminal import Terminal

        terminal = Terminal(self.progress)
        terminal.console.quiet = self.args.json
        return terminal

    def report(self, status: int = 0, /, **fields: Any) -> int:
        """End a command. Nothing counts as passed while the course's own files are edited."""
        if edited := manifest.edited():
            print(f"\n{manifest.notice()}", file=sys.stderr)
        if self.args.json:
            print_json({"learner": self.progress.learner, "edited": edited, **fields})
        return 1 if edited and self.args.action in EARNS_CODES else status

    def grade(self, lesson: Lesson) -> Verdict:
        return self.grader.grade(lesson, self.progress.learner)

    def passed(self, lesson: Lesson) -> bool:
        return self.grade(lesson).passed

    def upcoming(self) -> Lesson | None:
        return next_lesson(lessons(), self.passed, self.progress.answers)

    def first_pending(self) -> Lesson | None:
        return next((lesson for lesson in lessons() if not self.progress.answers(lesson)), None)

    def lesson(self) -> Lesson:
        """The lesson that was named, or else the one that the learner has reached."""
        return self.named or self.upcoming() or lessons()[-1]

    def grade_all(self) -> list[tuple[Lesson, Verdict]]:
        course, found = lessons(), {}
        with self.terminal.counting() as count:
            count(0, len(course))
            for lesson, verdict in grade_all(course, self.progress.learner):
                found[lesson.id] = verdict
                count(len(found), len(course))
        return [(lesson, found[lesson.id]) for lesson in course]

    def overview(self) -> int:
        verdicts = self.grade_all()
        found = {lesson.id: verdict for lesson, verdict in verdicts}
        self.terminal.overview(verdicts)

        course = [lesson for lesson, _ in verdicts]
        upcoming = next_lesson(course, lambda x: found[x.id].passed, self.progress.answers)
        pending = self.first_pending()
        if pending and found[pending.id].passed:
            self.terminal.line(say("cli.next_attest", id=pending.id))
        if upcoming is None:
            self.terminal.line(say("cli.finished"), "bold green")
        elif (status := found[upcoming.id].status) != "passed":
            self.terminal.line(say(f"cli.next_{status}", id=upcoming.id, title=upcoming.title))
        entries = [lesson_json(*each, self.progress) for each in verdicts if self.args.json]
        unpassed = not all(verdict.passed for verdict in found.values())
        return self.report(int(unpassed), next=upcoming and upcoming.id, lessons=entries)

    def check(self) -> int:
        lesson = self.lesson()
        verdict = self.grade(lesson)
        self.terminal.verdict(lesson, verdict)
        if verdict.passed and not self.progress.answers(lesson):
            self.terminal.line(say("cli.next_attest", id=lesson.id))
        # Finding the next lesson may mean checking others, and only JSON shows it.
        upcoming = self.upcoming() if self.args.json else None
        entries = [lesson_json(lesson, verdict, self.progress)]
        return self.report(int(not verdict.passed), next=upcoming and upcoming.id, lessons=entries)

    def brief(self) -> int:
        lesson = self.lesson()
        brief = brief_json(lesson, self.grade(lesson))
        self.terminal.heading(lesson)
        self.terminal.markdown(brief_markdown(lesson, brief))
        return self.report(**brief)

    def hint(self) -> int:
        lesson = self.lesson()
        verdict = self.grade(lesson)
        clause, steps, total = verdict.stuck_on, list[str](), 0
        self.terminal.heading(lesson)
        if clause:
            steps, total = self.progress.next_hint(lesson, clause)
            title = lesson.contract.clauses[clause].title
            self.terminal.line(say("report.hint_for", id=clause, title=title) + "\n")
            self.terminal.hints(steps, total)
            last = len(steps) == total
            self.terminal.line(say("report.last_hint" if last else "cli.more_hints", id=lesson.id))
        elif verdict.passed:
            self.terminal.line(say("report.no_hint_needed"))
        else:
            self.terminal.failure(lesson, verdict.failures[0])
        return self.report(
            lessons=[lesson_json(lesson, verdict, self.progress)],
            hint={"clause": clause, "steps": steps, "total": total},
        )

    def attest(self) -> int:
        lesson = self.named or self.first_pending()
        if lesson is None:
            if self.args.answers is not None:
                raise CallcheckError(say("cli.answers_which"))
            self.terminal.line(say("cli.all_attested"))
            return self.report(lesson=None)
        self.terminal.heading(lesson)
        questions = [question.ask for question in lesson.questions]
        if self.args.answers is not None:
            answers = read_answers(self.args.answers)
        elif sys.stdin and sys.stdin.isatty() and not self.args.json:
            answers = self.terminal.interview(lesson)
        else:
            for number in range(1, len(questions) + 1):
                self.terminal.question(lesson, number)
            self.terminal.line(say("cli.how_to_answer", id=lesson.id))
            reflection = reflection_json(lesson, self.progress)
            return self.report(1, lesson=lesson.id, questions=questions, reflection=reflection)
        self.progress.attest(lesson, answers)
        self.terminal.reflection(lesson)
        return self.report(
            lesson=lesson.id,
            questions=questions,
            answers=self.progress.answers(lesson),
            worked_answers=[question.worked for question in lesson.questions],
            reflection=reflection_json(lesson, self.progress),
        )

    def reveal(self) -> int:
        lesson = self.lesson()
        try:
            yours = read_source(lesson.starter)
        except LoadError as error:
            yours = str(error)
        solution = read_source(lesson.solution)
        self.progress.note_reveal(lesson)
        self.terminal.heading(lesson)
        self.terminal.side_by_side(yours, solution)
        self.terminal.line(say("cli.revealed"), "dim")
        return self.report(lesson=lesson.id, yours=yours, solution=solution)

    def reset(self) -> int:
        lesson, backup = self.lesson(), None
        blank = read_source(lesson.blank_starter).encode()
        try:
            if lesson.starter.exists() and lesson.starter.read_bytes() != blank:
                backup = back_up(lesson.starter, ROOT)
                self.terminal.line(say("cli.backed_up", file=short_path(backup)))
            write_atomically(lesson.starter, blank)
        except OSError as error:
            raise CallcheckError(say("cli.reset_failed", cause=error.strerror)) from None
        self.terminal.line(say("cli.was_reset", file=short_path(lesson.starter)))
        return self.report(lesson=lesson.id, backup=backup and short_path(backup))

    def renamed(self) -> int:
        self.terminal.line(say("cli.renamed", learner=self.progress.learner))
        return self.report()

    def export(self) -> int:
        from callcheck.classroom.export import write_export

        if self.args.id is not None:
            self.progress.set_id(self.args.id)
        graded = self.grade_all()
        path = write_export(self.args.export, self.progress, graded)
        passed = [lesson.id for lesson, verdict in graded if verdict.passed]
        answered = [lesson.id for lesson, _ in graded if self.progress.answers(lesson)]
        counts = {"passed": len(passed), "answered": len(answered), "total": len(graded)}
        self.terminal.line(
            say("audit.exported", file=path, learner=self.progress.learner, **counts)
        )
        if self.progress.learner_id:
            self.terminal.line(say("gradebook.with_id", id=self.progress.learner_id))
        if self.progress.unnamed:
            self.terminal.line(say("audit.unnamed"), "bold yellow")
        return self.report(file=str(path), passed=passed, attested=answered)

    def submit(self) -> int:
        from callcheck.cli.submitting import submit

        status, fields = submit(self.args.submit, self.grade_all, self.terminal)
        return self.report(status, **fields)

    def board(self) -> int:
        from callcheck.cli.serving import run_board

        return run_board(self.args, self.terminal)

    def import_(self) -> int:
        from callcheck.classroom.importing import SomeoneElses, import_export

        path = typed_path(getattr(self.args, "import"))
        try:
            done = import_export(path, self.progress)
        except SomeoneElses as question:
            if self.args.json or not self.terminal.agrees(str(question)):
                raise CallcheckError(f"{question}\n{say('moving.not_imported')}") from None
            done = import_export(path, self.progress, agreed=True)
        for line in done.lines(self.progress.learner):
            self.terminal.line(line)
        return self.report(**asdict(done))

    def site(self) -> int:
        from callcheck.cli.publishing import publish

        return self.report(**publish(self.args.site, self.terminal))

    def library(self) -> int:
        from callcheck.cli.copying import copy_library

        return self.report(**copy_library(self.args.library, self.grade_all, self.terminal))

    def audit(self) -> int:
        from callcheck.cli.auditing import run_audit

        return run_audit(self.args, self.terminal)

    def watch(self) -> int:
        from callcheck.cli.watch import Keys, Watch

        def check(lesson: Lesson) -> bool:
            self.named = lesson
            return self.check() == 0

        def hint(lesson: Lesson) -> None:
            self.named = lesson
            self.hint()

        self.grader.warm = True
        self.grader.prepare()
        keys: Keys = {"h": hint, "l": lambda _: self.overview()}
        last = Watch(self.lesson(), self.terminal, check, self.passed, keys).run()
        return self.report(0 if self.passed(last) else 1)

    def lab(self) -> int:
        lesson = self.lesson()
        return self.open(lesson.notebook, f"{lesson.id} ({lesson.title})")

    def start(self) -> int:
        return self.open(start_page(spoken()), say("cli.start_page"))

    def open(self, notebook: Path, name: str) -> int:
        self.grader.close()
        self.terminal.line(say("cli.opening", page=name), "bold")
        return launch.lab(notebook)

    def run(self) -> int:
        from callcheck.cli.evaluating import evaluate

        return evaluate(self.lesson(), self.args.run, self.terminal)

    def try_live(self) -> int:
        from callcheck.cli.trying import try_live

        status, fields = try_live(self.terminal.line)
        return self.report(status, **fields)

    def train(self) -> int:
        from callcheck.cli.training import train

        def passed(lesson: Lesson) -> bool:
            with Grader() as grader:  # so that no worker is left to hold memory
                return grader.grade(lesson, self.progress.learner).passed

        return self.report(**train(self.args, passed, self.terminal))

    def self_test(self) -> int:
        return launch.self_test()

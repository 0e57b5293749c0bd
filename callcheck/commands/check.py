"""With a lesson's id: the verdict on that lesson."""

from callcheck.commands.context import Context
from callcheck.terminal.json_output import lesson_json
from callcheck.words import say


def main(context: Context) -> int:
    lesson = context.lesson()
    verdict = context.grade(lesson)
    context.terminal.verdict(lesson, verdict)
    if verdict.passed and not context.progress.answers(lesson):
        context.terminal.line(say("cli.next_attest", id=lesson.id))
    # Finding the next lesson may mean checking others, and only JSON shows it.
    upcoming = context.upcoming() if context.args.json else None
    entries = [lesson_json(lesson, verdict, context.progress)]
    return context.report(int(not verdict.passed), next=upcoming and upcoming.id, lessons=entries)

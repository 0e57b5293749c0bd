"""--hint: one more step of the hint for what is failing."""

from callcheck.commands.context import Context
from callcheck.terminal.json_output import verdicts_json
from callcheck.words import say


def main(context: Context) -> int:
    lesson = context.lesson()
    verdict = context.grade(lesson)
    clause, steps, total = verdict.stuck_on, list[str](), 0
    context.terminal.heading(lesson)
    if clause:
        steps, total = context.progress.next_hint(lesson, clause)
        title = lesson.contract.clauses[clause].title
        context.terminal.line(say("report.hint_for", id=clause, title=title) + "\n")
        context.terminal.hints(steps, total)
        last = len(steps) == total
        context.terminal.line(say("report.last_hint" if last else "cli.more_hints", id=lesson.id))
    elif verdict.passed:
        context.terminal.line(say("report.no_hint_needed"))
    else:
        context.terminal.failure(lesson, verdict.failures[0])
    return context.report(
        **verdicts_json([(lesson, verdict)], context.progress),
        hint={"clause": clause, "steps": steps, "total": total},
    )

"""With no flag: every lesson's state and codes, and what to do next."""

from callcheck.commands.context import Context
from callcheck.course import next_lesson
from callcheck.terminal.json_output import verdicts_json
from callcheck.words import say


def main(context: Context) -> int:
    verdicts = context.grade_all()
    found = {lesson.id: verdict for lesson, verdict in verdicts}
    context.terminal.overview(verdicts)

    course = [lesson for lesson, _ in verdicts if lesson.kind == "lesson"]
    upcoming = next_lesson(course, lambda x: found[x.id].passed, context.progress.answers)
    pending = context.first_pending()
    if pending and found[pending.id].passed:
        context.terminal.line(say("cli.next_attest", id=pending.id))
    if upcoming is None:
        context.terminal.line(say("cli.finished"), "bold green")
    elif (status := found[upcoming.id].status) != "passed":
        context.terminal.line(say(f"cli.next_{status}", id=upcoming.id, title=upcoming.title))
    lists = verdicts_json(verdicts if context.args.json else [], context.progress)
    unpassed = not all(found[lesson.id].passed for lesson in course)
    return context.report(int(unpassed), next=upcoming and upcoming.id, **lists)

"""--export: one zip of the learner's work, to keep or hand in."""

from callcheck.classroom.export import write_export
from callcheck.commands.context import Context
from callcheck.terminal.json_output import by_kind
from callcheck.words import say


def main(context: Context) -> int:
    if context.args.id is not None:
        context.progress.set_id(context.args.id)
    graded = context.grade_all()
    path = write_export(context.args.export, context.progress, graded)
    others = by_kind((lesson, lesson.id) for lesson, verdict in graded if verdict.passed)
    passed, total = others.pop("lessons"), sum(lesson.kind == "lesson" for lesson, _ in graded)
    answered = [lesson.id for lesson, _ in graded if context.progress.answers(lesson)]
    counts = {"passed": len(passed), "answered": len(answered), "total": total}
    context.terminal.line(
        say("audit.exported", file=path, learner=context.progress.learner, **counts)
    )
    if ids := others["reviews"] + others["incidents"]:
        context.terminal.line(say("audit.also_passed", ids=", ".join(ids)))
    if context.progress.learner_id:
        context.terminal.line(say("gradebook.with_id", id=context.progress.learner_id))
    if context.progress.unnamed:
        context.terminal.line(say("audit.unnamed"), "bold yellow")
    return context.report(file=str(path), passed=passed, attested=answered, **others)

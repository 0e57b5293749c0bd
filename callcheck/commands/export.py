"""--export: one zip of the learner's work, to keep or hand in."""

from callcheck.classroom.export import write_export
from callcheck.commands.context import Context
from callcheck.words import say


def main(context: Context) -> int:
    if context.args.id is not None:
        context.progress.set_id(context.args.id)
    graded = context.grade_all()
    path = write_export(context.args.export, context.progress, graded)
    passed = [lesson.id for lesson, verdict in graded if verdict.passed]
    answered = [lesson.id for lesson, _ in graded if context.progress.answers(lesson)]
    counts = {"passed": len(passed), "answered": len(answered), "total": len(graded)}
    context.terminal.line(
        say("audit.exported", file=path, learner=context.progress.learner, **counts)
    )
    if context.progress.learner_id:
        context.terminal.line(say("gradebook.with_id", id=context.progress.learner_id))
    if context.progress.unnamed:
        context.terminal.line(say("audit.unnamed"), "bold yellow")
    return context.report(file=str(path), passed=passed, attested=answered)

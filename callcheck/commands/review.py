"""--review: the verdict on a lesson's review. With no lesson, a fault that is still to be found."""

from callcheck import CallcheckError
from callcheck.commands import check
from callcheck.commands.context import Context
from callcheck.course import Review, review_of
from callcheck.progress.due_review import due_review
from callcheck.terminal.json_output import verdicts_json
from callcheck.words import say


def main(context: Context) -> int:
    if named := context.named:
        context.named = named if isinstance(named, Review) else review_of(named)
        if not context.named:
            raise CallcheckError(say("review.has_none", id=named.id))
        return check.main(context)
    context.named = due_review(context.grader, context.progress)
    if context.named:
        check.main(context)
        return 1
    context.terminal.line(say("review.none_due"))
    upcoming = context.upcoming()
    return context.report(next=upcoming and upcoming.id, **verdicts_json([], context.progress))

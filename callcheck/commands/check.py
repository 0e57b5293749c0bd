"""With an id: the verdict on that lesson, review or incident."""

from typing import Any

from callcheck.commands.context import Context
from callcheck.course import Incident, Review, review_of
from callcheck.grading.survey import surveyed
from callcheck.terminal.json_output import verdicts_json
from callcheck.words import say


def main(context: Context) -> int:
    verdict = context.grade(lesson := context.lesson())
    (terminal := context.terminal).verdict(lesson, verdict)
    more: dict[str, Any] = {}
    if verdict.passed and isinstance(lesson, Review):
        more["survey"] = survey(context, lesson)
    elif verdict.passed and isinstance(lesson, Incident):
        terminal.markdown(lesson.account)
    elif verdict.passed:
        if (review := review_of(lesson)) and not context.progress.passed_at(review):
            terminal.line(say("review.next", id=lesson.id))
        if not context.progress.answers(lesson):
            terminal.line(say("cli.next_attest", id=lesson.id))
    # Finding the next lesson may mean checking others, and only JSON shows it.
    upcoming = context.upcoming() if context.args.json else None
    lists = verdicts_json([(lesson, verdict)], context.progress)
    return context.report(int(not verdict.passed), next=upcoming and upcoming.id, **lists, **more)


def survey(context: Context, review: Review) -> dict[str, Any]:
    found = surveyed(context.grader, review, context.progress.learner)
    context.terminal.markdown("\n".join(f"- {fault.found}" for fault in review.faults))
    context.terminal.line("\n" + " ".join(found.lines()))
    if found.own:
        context.terminal.line(found.own.message, "yellow")
    if found.missed:
        context.terminal.markdown(
            f"{say('review.one_missed')}\n\n```python\n{found.missed[0]}\n```"
        )
    own = found.own.message if found.own else None
    return {"caught": found.caught, "total": found.total, "missed": found.missed[:1], "own": own}

"""--attest: asks a lesson's three questions, or takes their answers from a file."""

import sys

from callcheck import CallcheckError
from callcheck.commands.context import Context
from callcheck.reflections.answer_file import read_answers
from callcheck.terminal.json_output import reflection_json
from callcheck.words import say


def main(context: Context) -> int:
    lesson = context.named or context.first_pending()
    if lesson is None:
        if context.args.answers is not None:
            raise CallcheckError(say("cli.answers_which"))
        context.terminal.line(say("cli.all_attested"))
        return context.report(lesson=None)
    if not lesson.questions:
        raise CallcheckError(say("review.no_questions", id=lesson.id))
    context.terminal.heading(lesson)
    questions = [question.ask for question in lesson.questions]
    if context.args.answers is not None:
        answers = read_answers(context.args.answers)
    elif sys.stdin and sys.stdin.isatty() and not context.args.json:
        answers = context.terminal.interview(lesson)
    else:
        for number in range(1, len(questions) + 1):
            context.terminal.question(lesson, number)
        context.terminal.line(say("cli.how_to_answer", id=lesson.id))
        reflection = reflection_json(lesson, context.progress)
        return context.report(1, lesson=lesson.id, questions=questions, reflection=reflection)
    context.progress.attest(lesson, answers)
    context.terminal.reflection(lesson)
    return context.report(
        lesson=lesson.id,
        questions=questions,
        answers=context.progress.answers(lesson),
        worked_answers=[question.worked for question in lesson.questions],
        points=[question.points for question in lesson.questions],
        reflection=reflection_json(lesson, context.progress),
    )

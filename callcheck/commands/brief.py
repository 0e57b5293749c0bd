"""--brief: all that is needed to solve one lesson, and nothing of its solution."""

from typing import Any

from callcheck.commands.context import Context
from callcheck.course import Lesson, find
from callcheck.grading import Verdict
from callcheck.grading.imports import CORE
from callcheck.grading.loader import short_path
from callcheck.words import say

RULES = ("edit", "imports", "unseen", "given", "reflection")
COMMANDS = {
    "check": "python verify.py {id}",
    "hint": "python verify.py --hint {id}",
    "attest": "python verify.py --attest {id} --answers FILE",
    "reset": "python verify.py --reset {id}",
}


def main(context: Context) -> int:
    lesson = context.lesson()
    brief = brief_json(lesson, context.grade(lesson))
    context.terminal.heading(lesson)
    context.terminal.markdown(brief_markdown(lesson, brief))
    return context.report(**brief)


def brief_json(lesson: Lesson, verdict: Verdict) -> dict[str, Any]:
    rules = [*RULES, "together" if lesson.together else "alone"]
    if lesson.kind != "lesson":
        rules = ["unseen", "theirs"]
    packages = ", ".join(f"`{name}`" for name in dict.fromkeys([*CORE, *lesson.packages]))
    return {
        "lesson": lesson.id,
        "title": lesson.title,
        "status": verdict.status,
        "file": short_path(lesson.starter),
        "contract": lesson.contract.markdown,
        "steps": [
            {"title": x.title, "function": x.function, "clauses": x.clauses, "text": x.text}
            for x in lesson.steps
        ],
        "examples": short_path(lesson.examples),
        "notebook": short_path(lesson.notebook),
        "builds_on": [
            {"file": short_path(other.starter), "contract": short_path(other.task)}
            for other in map(find, lesson.builds_on)
        ],
        "rules": [say(f"brief.rule_{rule}", packages=packages) for rule in rules],
        "commands": {name: line.format(id=lesson.id) for name, line in COMMANDS.items()},
        "questions": [question.ask for question in lesson.questions],
    }


def brief_markdown(lesson: Lesson, brief: dict[str, Any]) -> str:
    files = [say(f"brief.{name}", file=brief[name]) for name in ("file", "examples", "notebook")]
    sections = {
        "files": files + [say("brief.builds_on", **other) for other in brief["builds_on"]],
        "rules": brief["rules"],
        "commands": [
            f"`{line}`"
            for x, line in brief["commands"].items()
            if x != "attest" or lesson.questions
        ],
        "questions": brief["questions"],
    }
    lines = [lesson.contract.terms]
    for number, step in enumerate(lesson.steps, 1):
        lines += [f"\n## {say('steps.step', number=number, title=step.title)}\n", step.text]
        lines.append(f"\n{lesson.contract.excerpt(step.clauses)}")
    for name, items in (each for each in sections.items() if each[1]):
        mark = "1." if name == "questions" else "-"
        lines += [f"\n### {say(f'brief.{name}')}\n", *(f"{mark} {item}" for item in items)]
    return "\n".join(lines)

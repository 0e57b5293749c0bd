"""The shape of a lesson's notebook: the cells that are derived, and the rules that it must keep."""

import ast
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from nbformat import v4

from callcheck.cells import stub_of
from callcheck.course import Lesson, Step, review_of
from callcheck.notebook.views import prose
from callcheck.words import say, speak, spoken, topic

MOST_WORDS = 350  # of prose, between two things that the learner does
MOST_CLAUSES = 5  # in one step
DERIVED = "derived"  # the tag of a prose cell that is made here
REVIEW = "lesson.review()"
GUESS = re.compile(r'lesson\.predict\(\s*"(\w+)"')
ACTION = re.compile(r"^%%exercise|lesson\.(predict|check|play|review|reflect)\(")
# What a guess may be given, with its source still hidden: nothing in these needs reading.
PICTURES = {"conversation", "provenance", "state_diff", "step_through", "table", "timeline"}
WIDGETS = {"check", "clause", "given", "play", "predict", "reflect", "review", "account"}


def is_derived(cell: Any) -> bool:
    return DERIVED in cell["metadata"].get("tags", [])


def only_draws(source: str) -> bool:
    """Whether a cell is just a call that draws a widget. A guess about code must show the code."""
    if source.startswith(("from kit import", "%%")):
        return not source.startswith("%%")
    match ast.parse(source).body:
        case [ast.Expr(ast.Call(ast.Name("show_progress")))]:
            return True
        case [ast.Expr(ast.Call(ast.Attribute(ast.Name("lesson"), name), arguments))]:
            return name in WIDGETS and all(map(is_plain, arguments))
    return False


def is_plain(argument: ast.expr) -> bool:
    match argument:
        case ast.Call(ast.Name(name), arguments) if name in PICTURES:
            calls = (x for each in arguments for x in ast.walk(each) if isinstance(x, ast.Call))
            return not any(call.args for call in calls)
    return isinstance(argument, ast.Constant | ast.Name)


def metadata_of(source: str) -> dict[str, Any]:
    """A code cell's. By `exercise`, the page knows a cell that has lost its first line."""
    if source.startswith("%%exercise"):
        return {
            "exercise": source.partition("\n")[0].removeprefix("%%exercise "),
            "deletable": False,
        }
    return {"jupyter": {"source_hidden": True}} if only_draws(source) else {}


def step_in(lesson: Lesson, cell: Any) -> Step | None:
    first = cell.source.partition("\n")[0]
    return next((step for step in lesson.steps if first == f"%%exercise {step.name}"), None)


def with_review(lesson: Lesson, cells: list[Any]) -> list[Any]:
    """A review that the page lacks goes before the last prose that precedes the questions."""
    if not (review := review_of(lesson)) or any(cell.source == REVIEW for cell in cells):
        return cells
    headed = [n for n, cell in enumerate(cells) if cell.source.startswith("## ")]
    place = headed[-1] if cells[headed[-1]].source.count("\n## ") else headed[-2]
    new = map(v4.new_code_cell, [REVIEW, stub_of(review, review.steps[0])])
    return [*cells[:place], *new, *cells[place:]]


def derived_cells(lesson: Lesson, cells: list[Any]) -> list[Any]:
    """The cells with a welcome before the first code, and each step's clauses above its blank."""
    result, was, review = [], spoken(), review_of(lesson)
    speak(lesson.language)
    own = [cell for cell in cells if not is_derived(cell)]
    first_code = next(cell for cell in own if cell.cell_type == "code")
    for cell in own:
        text = welcome() if cell is first_code else ""
        if cell.source == REVIEW:
            text = f"## {say('review.heading')}\n\n{say('review.opening')}"
        elif review and (step := step_in(review, cell)):
            cell.source = stub_of(review, step)
        elif (step := step_in(lesson, cell)) and step.is_file:
            cell.source = stub_of(lesson, step)
        elif step:
            text, cell.source = your_turn(lesson, step), stub_of(lesson, step)
        if text:
            result.append(v4.new_markdown_cell(text, metadata={"tags": [DERIVED]}))  # type: ignore[no-untyped-call]
        result.append(cell)
    speak(was)
    return result


def details(summary: str, markdown: str) -> str:
    return f"<details><summary>{summary}</summary>\n\n{markdown}\n\n</details>"


def welcome() -> str:
    fold = details(say("steps.no_kit"), say("steps.no_kit_means"))
    fold = fold.replace("<details>", '<details class="callcheck-elsewhere">')
    return f"{say('steps.welcome')}\n\n{fold}"


def your_turn(lesson: Lesson, step: Step) -> str:
    def path_to(target: Path) -> str:
        return Path(os.path.relpath(target, lesson.notebook.parent)).as_posix()

    places = {"file": lesson.starter, "examples": lesson.examples, "task": lesson.task}
    links = say("steps.links", **{name: path_to(path) for name, path in places.items()})
    heading, _, clauses = lesson.contract.excerpt(step.clauses).partition("\n")
    named = {other.function for other in lesson.steps if f"`{other.function}(" in heading}
    title = heading[4:] if named <= {step.function} else f"`{step.function}`"
    clauses = f"### {say('steps.your_turn')}{title}\n{clauses}"
    terms = details(say("steps.terms"), f"{lesson.contract.terms}\n\n{links}")
    return f"{clauses}\n\n{terms}"


def words_in(markdown: str) -> int:
    """What is folded away isn't counted, since nobody has to read it."""
    shown = re.sub(r"(?s)(?<=</summary>).*?</details>", "", markdown)
    return len(
        re.findall(r"\S*\w\S*", prose(re.sub(r"</?(details|summary)[^>]*>", "", shown)).text)
    )


def stretches(lesson: Lesson, cells: list[Any]) -> Iterator[tuple[int, str]]:
    """The words that are read before each thing that the learner does, and that thing."""
    words = 0
    for cell in cells:
        if cell.cell_type == "markdown":
            words += words_in(cell.source)
        elif ACTION.search(cell.source):
            found = GUESS.search(cell.source)
            guess = lesson.guesses.get(found[1]) if found else None
            asked = words_in(" ".join([guess.ask, *guess.choices])) if guess else 0
            yield words + asked, found[1] if found else cell.source.partition("\n")[0]
            words = words_in(guess.answer) if guess else 0
    yield words, "the end"


def faults(lesson: Lesson, cells: list[Any]) -> Iterator[str]:
    steps, code = lesson.steps, [cell for cell in cells if cell.cell_type == "code"]
    review, proper = review_of(lesson), lesson.kind == "lesson"
    if proper and len(steps) < 3:
        yield "has fewer than three steps"
    if any(not 1 <= len(step.clauses) <= MOST_CLAUSES for step in steps):
        yield f"has a step with no clause, or with more than {MOST_CLAUSES}"
    if sorted(x for step in steps for x in step.clauses) != sorted(lesson.contract.clauses):
        yield "must have each clause in exactly one step"
    if proper and {step.function for step in steps} != lesson.recipe.blanks.keys():
        yield "must have a step for each blank of its starter, and for nothing else"
    headers = [cell.source.partition("\n")[0] for cell in code if cell.source.startswith("%%")]
    if headers != [f"%%exercise {x.name}" for x in [*steps, *(review.steps if review else [])]]:
        yield "must have one %%exercise cell for each step, in order"
    elif [x.source for x in derived_cells(lesson, [*map(type(cells[0]), cells)])] != [
        x.source for x in cells
    ]:
        yield "shows an old contract or blank; run `python -m tools.refresh` on it"
    if sorted(key for cell in code for key in GUESS.findall(cell.source)) != sorted(lesson.guesses):
        yield "must ask each of its guesses once"
    prompts = ("**Predict", topic("steps", lesson.language)["guess"])
    if any(prompt in cell.source for prompt in prompts for cell in cells):
        yield "asks for a guess in its prose; use `lesson.predict`"
    for cell in code:
        if GUESS.search(cell.source) and len(cell.outputs) > 1:
            yield f"shows something beside a guess: {cell.source[:60]!r}"
    for words, action in stretches(lesson, cells) if lesson.language == "en" else ():
        if words > MOST_WORDS:
            yield f"has {words} words before {action}; the most is {MOST_WORDS}"

"""Takes lessons in a built site, in Chromium, and says what goes otherwise than in a local copy.

Each notebook is run untouched and then solved, and each of its buttons is pressed. Each answer in
the catalogue is graded there, and held to the verdict that the local tests demand of it.
`--only solutions` is quick: it grades the solution of each lesson, review and incident.
"""

import argparse
import json
import sys
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

from callcheck import ROOT
from callcheck.course import Lesson, assignments, find, lessons
from callcheck.words import LANGUAGES, say, speak
from tests.answers import right_answers, source_of, wrong_answers

site: Any = import_module("tests.support.site")  # it has no annotations

GRADE = """
import json, pathlib
from callcheck.grading import Grader
path = pathlib.Path("/tmp", lesson.lesson.starter.name)
path.write_text({source!r})
verdict = Grader().run(lesson.lesson, path, "seed", first_failure=True, clauses={clauses})
print(json.dumps([verdict.status, *([x.clause, x.message] for x in verdict.failures[:1])]))
"""
SOLUTION = """
import time
from callcheck.course import find
from callcheck.grading import Grader
each, began = find({id!r}), time.monotonic()
verdict = Grader().run(each, each.solution, "seed")
seconds = time.monotonic() - began
print(verdict.status, f"{{seconds:.1f}} s", *(x.message for x in verdict.failures[:1]))
"""
VERDICT = "print((v := lesson.verdict()).status, *((x.clause, x.message) for x in v.failures[:3]))"
SOLVE = """
from callcheck.course import lessons
for each in lessons()[: lesson.lesson.number]:
    each.starter.write_bytes(each.solution.read_bytes())
"""
# In the kernel, since the page draws only the widgets that are in view.
PRESS_ALL = """
import ipywidgets
widgets = lambda: list(ipywidgets.widgets.widget._instances.values())
hidden = lambda button: "callcheck-hidden" in button._dom_classes
for each in widgets():
    if isinstance(each, ipywidgets.Button) and not each.disabled and not hidden(each):
        each.click()
print(*(x.value for x in widgets() if isinstance(x, ipywidgets.HTML) and {raised!r} in x.value))
ipywidgets.Widget.close_all()
"""
ERRORS = """jupyterapp.shell.currentWidget.model.toJSON().cells.flatMap(cell => cell.outputs ?? [])
    .filter(output => output.output_type == 'error' || output.name == 'stderr')
    .map(output => output.text ?? `${output.ename}: ${output.evalue}`)"""


def notebook_faults(page: Any, lesson: Lesson) -> Iterator[str]:
    for state, status in (("untouched", "todo"), ("solved", "passed")):
        if state == "solved":
            site.python(page, SOLVE)
            page.reload()
            site.awake(page)
        yield from (f"{state}: {error}" for error in page.evaluate(ERRORS))
        if raised := site.python(page, PRESS_ALL.format(raised=say("notebook.raised"))).strip():
            yield f"{state}: a widget shows {raised}"
        if (got := site.python(page, VERDICT).strip()).split()[0] != status:
            yield f"{state}: the verdict is {got}"


def catalogue(lesson: Lesson) -> dict[str, tuple[str, str | None]]:
    """Each answer's source, and the clause that it fails first in that clause's step."""
    right = {name: (source, None) for name, source in right_answers(lesson).items()}
    wrong = {name: (source_of(lesson, x), x["clause"]) for name, x in wrong_answers(lesson).items()}
    return {**right, **wrong}


def catalogue_faults(page: Any, lesson: Lesson) -> Iterator[str]:
    for name, (source, clause) in catalogue(lesson).items():
        clauses = next((step.clauses for step in lesson.steps if clause in step.clauses), [])
        grade = GRADE.format(source=source, clauses=clauses)
        status, *failures = json.loads(site.python(page, grade))
        first = failures[0][0] if failures else None
        if (status, first) != ("failing" if clause else "passed", clause):
            yield f"{name} should fail on {clause or 'nothing'}, and is {status}: {failures}"


def solution_faults(server: Any, chosen: list[Lesson]) -> int:
    with site.visitor(server) as context:
        page = site.open_notebook(context, lessons()[0].notebook.relative_to(ROOT).as_posix())
        results = {x.id: site.python(page, SOLUTION.format(id=x.id)).strip() for x in chosen}
    print(*(f"{id}: {result}" for id, result in results.items()), sep="\n")
    return sum(not result.startswith("passed") for result in results.values())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("site", type=Path, help="the folder that --site wrote")
    parser.add_argument("lessons", nargs="*", metavar="ID", help="by default, all")
    parser.add_argument("--lang", choices=LANGUAGES, default="en")
    parser.add_argument("--only", choices=("notebooks", "catalogue", "solutions"))
    args, total = parser.parse_intermixed_args(), 0
    speak(args.lang)
    with site.serving(args.site) as server:
        if args.only == "solutions":
            return int(solution_faults(server, [*map(find, args.lessons)] or assignments()) > 0)
        for lesson in [*map(find, args.lessons)] or lessons():
            with site.visitor(server) as context:
                page = site.open_notebook(context, lesson.notebook.relative_to(ROOT).as_posix())
                faults = [] if args.only == "catalogue" else [*notebook_faults(page, lesson)]
                faults += [] if args.only == "notebooks" else catalogue_faults(page, lesson)
            answers = 0 if args.only == "notebooks" else len(catalogue(lesson))
            print(f"{lesson.id}: {answers} answers, {len(faults)} faults", *faults, sep="\n  ")
            sys.stdout.flush()
            total += len(faults)
    return int(total > 0)


if __name__ == "__main__":
    sys.exit(main())

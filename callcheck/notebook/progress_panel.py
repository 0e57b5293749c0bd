"""The start page's panel: every lesson's state and codes, and the next step."""

import ipywidgets

from callcheck import manifest
from callcheck.course import Lesson, assignments, lessons, next_lesson, with_a_page
from callcheck.grading import grade_all
from callcheck.notebook.check_panel import mark
from callcheck.notebook.header_panel import NameBox
from callcheck.notebook.panel import Panel, button, column, fill, preview, screen
from callcheck.notebook.views import Html, card, link, note, table, tag, text_block
from callcheck.notebook.work import GRADER
from callcheck.progress import Progress
from callcheck.progress.due_review import due_review
from callcheck.words import say


def show_progress() -> Panel:
    # Only an `Output` has Jupyter follow its links, as it does a cell's.
    shown, said = ipywidgets.Output(), screen()

    def redraw() -> Html:
        data = overview()._repr_mimebundle_()
        shown.outputs = ({"output_type": "display_data", "data": data, "metadata": {}},)
        return Html("")

    fill(said, redraw)
    name = NameBox(Progress(print), redraw)
    refresh = button(say("notebook.refresh"), redraw, said).add_class("callcheck-refresh")
    blank = rows_table([row(lesson, "todo", None, None, None) for lesson in with_a_page()])
    return Panel(column(name, refresh, said, shown), preview(blank))


def overview() -> Html:
    notices: list[str] = []
    progress, course = Progress(notices.append), assignments()
    verdicts = {lesson.id: verdict for lesson, verdict in grade_all(course, progress.learner)}
    codes = {x.id: progress.tests_code(x, verdicts[x.id].passed) for x in course}
    rows = [
        row(
            x,
            verdicts[x.id].status,
            codes[x.id],
            codes.get(x.review_id),
            progress.reflection_code(x),
        )
        for x in with_a_page()
    ]

    if following := next_lesson(lessons(), lambda x: verdicts[x.id].passed, progress.answers):
        words = say("notebook.next", number=following.number, title=following.title)
        step = link(words, following.notebook.name)
    else:
        step = Html("{}").format(say("cli.finished"))
    if due := due_review(GRADER, progress):
        heading = say("review.heading").replace(" ", "-")
        offer = link(say("review.offer", label=due.of.label), f"{due.notebook.name}#{heading}")
        step += tag("div", offer)
    warnings = (card("", text_block(x), tone="warn") for x in (*notices, manifest.notice()) if x)
    whose = note(say("notebook.code_is_for", learner=progress.learner))
    return Html("").join([*warnings, card(tag("div", step), tone="info"), rows_table(rows), whose])


def row(lesson: Lesson, status: str, *codes: str | None) -> list[object]:
    state = mark(status, say(f"report.{status}"))
    return [link(lesson.label, lesson.notebook.name), state, *(tag("tt", x or "") for x in codes)]


def rows_table(rows: list[list[object]]) -> Html:
    names = ("lesson", "tests", "code", "review", "reflection")
    return table(rows, head=[say(f"cli.column_{name}") for name in names])

"""The start page's panel: every lesson's state and codes, and the next step."""

import ipywidgets

from callcheck import manifest
from callcheck.course import Lesson, lessons, next_lesson
from callcheck.grading import grade_all
from callcheck.notebook.check_panel import mark
from callcheck.notebook.header_panel import NameBox
from callcheck.notebook.panel import Panel, button, fill, preview, screen
from callcheck.notebook.views import Html, card, link, note, table, tag, text_block
from callcheck.progress import Progress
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
    blank = rows_table([row(lesson, "todo", None, None) for lesson in lessons()])
    return Panel(ipywidgets.VBox([name, refresh, said, shown]), preview(blank))


def overview() -> Html:
    notices: list[str] = []
    progress, course = Progress(notices.append), lessons()
    verdicts = {lesson.id: verdict for lesson, verdict in grade_all(course, progress.learner)}
    rows = []
    for lesson in course:
        code = progress.tests_code(lesson, verdicts[lesson.id].passed)
        rows.append(row(lesson, verdicts[lesson.id].status, code, progress.reflection_code(lesson)))

    if following := next_lesson(course, lambda x: verdicts[x.id].passed, progress.answers):
        words = say("notebook.next", number=following.number, title=following.title)
        step = link(words, following.notebook.name)
    else:
        step = Html("{}").format(say("cli.finished"))
    warnings = (card("", text_block(x), tone="warn") for x in (*notices, manifest.notice()) if x)
    whose = note(say("notebook.code_is_for", learner=progress.learner))
    return Html("").join([*warnings, card(step, tone="info"), rows_table(rows), whose])


def row(lesson: Lesson, status: str, code: str | None, reflection: str | None) -> list[object]:
    state = mark(status, say(f"report.{status}"))
    codes = (tag("tt", each or "") for each in (code, reflection))
    return [link(f"{lesson.number}. {lesson.title}", lesson.notebook.name), state, *codes]


def rows_table(rows: list[list[object]]) -> Html:
    names = ("lesson", "tests", "code", "reflection")
    return table(rows, head=[say(f"cli.column_{name}") for name in names])

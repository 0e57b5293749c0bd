"""Time a lesson's page in Chromium, from loopback. Run it on an idle machine.

python -m tools.page_benchmark DIR            (a first visit to the site that --site wrote there)
python -m tools.page_benchmark                (the same for --lab, on a fresh copy of the course)
python -m tools.page_benchmark [DIR] --steps  (Run to verdict, for every step of every lesson)
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import monotonic
from types import SimpleNamespace
from typing import Any

from callcheck.course import Lesson, lessons
from callcheck.grading.loader import short_path
from tools.command import parser_for
from tools.copies import fresh_copy

# These have no annotations.
browser: Any = import_module("tests.support.browser")
editions: Any = import_module("tests.support.editions")
site: Any = import_module("tests.support.site")

# From Run to the verdict, on code that differs each time, so that no cache can answer.
CHECK = """async name => {
    const {content} = jupyterapp.shell.currentWidget
    const cell = content.widgets.find(
        cell => cell.model.sharedModel.source.startsWith(`%%exercise ${name}\\n`))
    cell.model.sharedModel.source += `\\n    # ${Math.random()}`
    cell.node.scrollIntoView()
    await new Promise(resolve => setTimeout(resolve, 700))  // The page saves what is typed.
    const [before, began] = [cell.node.querySelector('.callcheck-panel'), performance.now()]
    cell.node.querySelector('.callcheck-run').click()
    const panel = () => cell.node.querySelector('.callcheck-panel')
    while (panel() == before || !panel()?.textContent.includes('holds')) {
        if (performance.now() - began > 120_000) throw new Error(`no verdict on ${name}`)
        await new Promise(requestAnimationFrame)
    }
    return (performance.now() - began) / 1000
}"""


@contextmanager
def edition_at(folder: Path | None) -> Iterator[Any]:
    with ExitStack() as stack:
        if folder:
            server = stack.enter_context(site.serving(folder))
            edition = stack.enter_context(editions.Site(server))
            edition.sent = server.sent
        else:
            root = fresh_copy(Path(stack.enter_context(TemporaryDirectory())))
            edition = stack.enter_context(editions.Lab(SimpleNamespace(root=root)))
            edition.sent = []
        yield edition


def first_visit(folder: Path | None) -> dict[str, float]:
    with edition_at(folder) as edition:
        began, figures = monotonic(), {}
        page = edition.open(lessons()[0])
        for name, selector in {
            "opening readable (s)": "#callcheck-opening h1, .jp-Notebook h1",
            "whole notebook readable (s)": "body:not(:has(#callcheck-opening)) .jp-Notebook h1",
            "first guess has buttons (s)": ".callcheck-quiet",
            "whole page alive (s)": "[data-phase=ready]",
        }.items():
            page.locator(selector).first.wait_for()
            figures[name] = monotonic() - began
        return figures | {"fetched from the site (MB)": sum(x for _, x in edition.sent) / 1e6}


def step_times(edition: Any, page: Any, lesson: Lesson) -> list[float]:
    """A function that grows is timed at its last step, which has the most to check."""
    edition.write(page, short_path(lesson.starter), lesson.solution.read_text("utf-8"))
    page.evaluate("dispatchEvent(new Event('focus'))")
    page.wait_for_function(
        "![...document.querySelectorAll('.callcheck-steps b')].some(x => x.innerText[0] != '✓')"
    )
    times = []
    for step in {step.function: step for step in lesson.steps}.values():
        browser.settle(page)
        times.append(page.evaluate(CHECK, step.name))
    return times


def every_step(folder: Path | None) -> None:
    print("| Lesson | Median step | Slowest step |\n|---|---|---|")
    every = []
    with edition_at(folder) as edition:
        for lesson in lessons():
            times = step_times(edition, browser.awake(edition.open(lesson)), lesson)
            print(f"| {lesson.id} | {median(times):.2f} s | {max(times):.2f} s |", flush=True)
            every += times
    print(f"| All | {median(every):.2f} s | {max(every):.2f} s |")


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("site", type=Path, nargs="?", metavar="DIR")
    parser.add_argument("--visits", type=int, default=5, help="each in a new browser profile")
    parser.add_argument("--steps", action="store_true")
    args = parser.parse_args()
    if args.steps:
        return every_step(args.site)
    visits = [first_visit(args.site) for _ in range(max(args.visits, 1))]
    print(f"{'':32}{'median':>8}{'worst':>8}")
    for name in visits[0]:
        figures = [visit[name] for visit in visits]
        print(f"{name:32}{median(figures):8.2f}{max(figures):8.2f}")


if __name__ == "__main__":
    main()

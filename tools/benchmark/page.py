"""Time a lesson's page in Chromium, from loopback.

    python -m tools.benchmark page           (a first visit, each in a new browser profile)
    python -m tools.benchmark page --steps   (Run to verdict, in every lesson or in those named)

It times --lab, on a fresh copy of the course, unless --site names a folder that verify.py built.
A visit to --lab is timed from the command, and one to the site from the opening of its tab.
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from typing import Any

from callcheck.course import Lesson, lessons, review_of
from callcheck.grading.loader import short_path
from tools.benchmark.figures import at_least, print_heading, print_row, stopwatch
from tools.command import lesson_named
from tools.copies import fresh_copy

# These have no annotations.
browser: Any = import_module("tests.support.browser")
editions: Any = import_module("tests.support.editions")
site: Any = import_module("tests.support.site")

# From Run to the verdict, on code that differs each time, so that no cache can answer.
CHECK = """async ([name, passed]) => {
    const {content} = jupyterapp.shell.currentWidget
    const cell = content.widgets.find(
        cell => cell.model.sharedModel.source.startsWith(`%%exercise ${name}\\n`))
    cell.model.sharedModel.source += `\\n    # ${Math.random()}`
    cell.node.scrollIntoView()
    await new Promise(resolve => setTimeout(resolve, 700))  // The page saves what is typed.
    const [before, began] = [cell.node.querySelector('.callcheck-panel'), performance.now()]
    cell.node.querySelector('.callcheck-run').click()
    const panel = () => cell.node.querySelector('.callcheck-panel')
    while (panel() == before || !panel()?.textContent.includes(passed)) {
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
        yield edition


def first_visit(folder: Path | None) -> dict[str, float]:
    with edition_at(folder) as edition:
        elapsed, figures = stopwatch(), {}
        page = edition.open(lessons()[0])
        if not folder:
            since_request = page.evaluate("performance.now()") / 1000
            figures["server and Chromium started (s)"] = elapsed() - since_request
        for name, selector in {
            "opening readable (s)": "#callcheck-opening h1, .jp-Notebook h1",
            "whole notebook readable (s)": "body:not(:has(#callcheck-opening)) .jp-Notebook h1",
            "first guess has buttons (s)": ".callcheck-quiet",
            "whole page alive (s)": "[data-phase=ready]",
        }.items():
            page.locator(selector).first.wait_for()
            figures[name] = elapsed()
        if folder:
            figures["fetched from the site (MB)"] = sum(size for _, size in edition.sent) / 1e6
        return figures


def step_times(edition: Any, page: Any, lesson: Lesson) -> list[float]:
    """The review comes last. A function that grows is timed where it has the most to check."""
    review = review_of(lesson)
    assert review
    for each in (lesson, review):
        edition.write(page, short_path(each.starter), each.solution.read_text("utf-8"))
    page.evaluate("dispatchEvent(new Event('focus'))")
    page.wait_for_function(
        "[...document.querySelectorAll('.callcheck-steps b')].every(x => x.innerText[0] == '✓')"
    )
    times = []
    for step in {step.function: step for step in (*lesson.steps, *review.steps)}.values():
        browser.settle(page)
        passed = "shown both faults" if step in review.steps else "holds"
        times.append(page.evaluate(CHECK, [step.name, passed]))
    return times


def every_step(folder: Path | None, chosen: list[Lesson]) -> None:
    print_heading("Lesson", "Median step", "Slowest step", "Review")
    every, reviews = [], []
    with edition_at(folder) as edition:
        for lesson in chosen:
            *times, review = step_times(edition, browser.awake(edition.open(lesson)), lesson)
            print_row(lesson.id, *(f"{x:.2f} s" for x in (median(times), max(times), review)))
            every += times
            reviews.append(review)
    print_row("All", *(f"{x:.2f} s" for x in (median(every), max(every), median(reviews))))


def first_visits(folder: Path | None, count: int) -> None:
    visits = [first_visit(folder) for _ in range(count)]
    print_heading("A first visit", "Median", "Worst")
    for name in visits[0]:
        figures = [visit[name] for visit in visits]
        print_row(name, f"{median(figures):.2f}", f"{max(figures):.2f}")


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--site", type=Path, metavar="DIR")
    parser.add_argument("--visits", type=at_least(1), default=5)
    parser.add_argument("--steps", nargs="*", type=lesson_named, metavar="ID")


def run(args: Namespace) -> str | None:
    if args.site and not (args.site / "lab").is_dir():
        return f"{args.site} holds no site. Build one with: python verify.py --site {args.site}"
    if args.steps is None:
        first_visits(args.site, args.visits)
    else:
        every_step(args.site, args.steps or lessons())
    return None

"""The browser edition, as a learner meets it. `tools.site_survey` takes the other lessons."""

import json

import pytest

from callcheck import ROOT
from callcheck.cells.source import Source, as_cell
from callcheck.course import find
from tests.support.browser import awake, cell_with, command, shows, write
from tests.support.editions import READ, needs_site
from tests.support.site import open_notebook, python, visitor

pytestmark = [pytest.mark.slow, needs_site]
L01 = find("l01")
PAGE = L01.notebook.relative_to(ROOT).as_posix()
FIRST = "def mark_done(tasks, task_id):\n"
# The learner's files for a review and an incident, each with work that passes.
FOUND = """
from callcheck import ROOT
files = ("tests/test_l01.py", "tests/test_i1.py", "i1_wrong_task.py")
found = [(ROOT / "starter" / x, (ROOT / "solution" / x).read_text()) for x in files]
"""
STILL_THERE = f"{FOUND}print(*(mine.read_text() == worked for mine, worked in found))"


def output_of(page, text):
    (cell := cell_with(page, text)).scroll_into_view_if_needed()
    return cell.locator(".jp-OutputArea").first


def solved(step):
    source = Source(L01.solution.read_text("utf-8"))
    given = Source(L01.blank_starter.read_text("utf-8")).named
    return as_cell(source.needed_by([source.named[step.function]], but=given))


def test_lesson_one_from_the_front_page_to_an_audited_export_and_back(server, course, tmp_path):
    with visitor(server) as context:
        (page := context.new_page()).goto("")
        page.get_by_role("link", name="Start lesson 1").click()
        awake(page).get_by_placeholder("Your name").fill("Ada 李")
        page.keyboard.press("Enter")
        shows(output_of(page, "tasks = sample_tasks()"), "['party']}, {'id': 't2'")  # as saved
        shows(write(page, "mark_done", f"{FIRST}    return tasks"), "Clause 1.1")
        for step in L01.steps:
            shows(write(page, step.name, solved(step)), "✓")

        page.get_by_role("button", name="Callcheck").click()
        shows(page.locator("nav a").first, "✓")
        shows(page.locator(".start"), "Carry on with lesson 2")
        page.locator("nav a").first.click()
        course.solve("l01")
        code = course.json("l01", "--name", "Ada 李")["lessons"][0]["claim_code"]
        shows(output_of(awake(page), "lesson.check()"), code)
        python(page, f"{FOUND}for mine, worked in found: mine.write_text(worked)")
        with page.expect_download() as download:
            page.get_by_role("button", name="Download my work").click()
        download.value.save_as(export := tmp_path / download.value.suggested_filename)
        audit = course.verify("--audit", str(export), "--lessons", "1,i1", "--json")
        [ada] = json.loads(audit.stdout)["submissions"]
        rows = ada["lessons"] + ada["reviews"] + ada["incidents"]
        assert [(x["id"], x["status"]) for x in rows] == [
            (x, "passed") for x in ("l01", "r01", "i1")
        ]
        assert (rows[0]["code_is_theirs"], audit.returncode) == (True, 0)

        # A later release, in Chinese, with work that an import replaces.
        python(page, "lesson.lesson.starter.write_text('# replaced')")
        later = "lessons/zh/" + L01.notebook.name
        page.evaluate(STALE, later)
        page.goto(f"lab/index.html?path={later}")
        shows(page.locator("#callcheck-notice"), "backups/01_")
        assert python(awake(page), STILL_THERE) == "True True True\n"
        python(page, f"{FOUND}for mine, _ in found: mine.write_text('# replaced')")
        python(page, "lesson.progress.rename('Bo')")
        page.locator("#callcheck-bar input").set_input_files(export)
        shows(page.locator("#callcheck-notice"), "这份导出是 Ada 李 的作业")
        assert python(page, "print(lesson.progress.learner)") == "Bo\n"
        page.get_by_role("button", name="仍然导入").click()
        shows(page.locator("#callcheck-notice"), "导入完成")
        shows(output_of(page, "lesson.check()"), code)
        assert "# replaced" in page.evaluate(READ, "backups")
        assert python(page, STILL_THERE) == "True True True\n"


def test_a_lessons_opening_shows_before_jupyterlab_has_come(server):
    with visitor(server) as context:
        context.route("**/bundle.js*", lambda route: route.abort())
        page = context.new_page()
        for path, title in ((PAGE, "Lesson 1"), (f"lessons/zh/{L01.notebook.name}", "第 1 课")):
            page.goto(f"lab/index.html?path={path}")
            shows(page.locator("#callcheck-opening h1"), title)
        page.goto("lab/index.html?path=README.md")
        assert page.locator("#callcheck-opening").count() == 0


def test_the_bar_says_so_when_python_cannot_be_fetched(server):
    with visitor(server) as context:
        context.route("**/packages.bin*", lambda route: route.fulfill(status=503))
        (page := context.new_page()).goto(f"lab/index.html?path={PAGE}")
        shows(page.locator("#callcheck-notice"), "packages.bin: HTTP 503")
        shows(page.locator(".callcheck-status"), "Python didn't start")
        context.unroute("**/packages.bin*")
        page.get_by_role("button", name="Reload").click()
        shows(awake(page).locator(".callcheck-status"), "Your work lives in this browser")


STALE = """async path => {
    const {contents} = jupyterapp.serviceManager
    const model = await contents.get(path, {content: true})
    model.content.metadata.callcheck_release = 'an earlier one'
    await contents.save(path, model)
}"""
HASTY = """
from dataclasses import replace
lesson.lesson = replace(lesson.lesson, limits=replace(lesson.lesson.limits, test_seconds=1))
"""
RUNAWAYS = {
    "while True:\n        try: sorted(range(99))\n        except: pass": "still running",
    "import re\n    re.match('(a*)*b', 'a' * 99)": "still running",
    "import time\n    time.sleep(9999)": "still running",
    "import os\n    os._exit(1)": "ended the whole process",
    "mark_done(tasks, task_id)": "kept calling itself",
    # Two restarts in a row: Python crashes in the first, and hears no alarm in the second.
    "for _ in range(100_000): tasks = [tasks]\n    repr(tasks)": "crashed during this test",
    "import itertools\n    sum(itertools.repeat(0))": "still running",
}


def test_a_runaway_ends_in_a_verdict_and_a_second_tab_loses_nothing(server):
    with visitor(server) as context:
        page, other = open_notebook(context, PAGE), open_notebook(context, PAGE)
        same = next(step for step in L01.steps if step.name == "same")
        shows(write(other, "same", solved(same) + "\n# in the other tab"), "✓")
        command(other, "docmanager:save")
        python(page, HASTY)
        for body, verdict in RUNAWAYS.items():
            cell = cell_with(page, "%%exercise mark_done\n")
            cell.locator(".cm-content").fill(f"%%exercise mark_done\n{FIRST}    {body}")
            command(page, "notebook:clear-cell-output")
            page.keyboard.press("ControlOrMeta+Enter")
            shows(cell.locator(".jp-OutputArea").first, verdict)
        shows(page.locator("#callcheck-notice"), "has been started again")
        command(page, "docmanager:save")
        assert "# in the other tab" in page.evaluate(READ, "backups")
        both = "print(lesson.mine.same(1, True), 'repeat' in lesson.lesson.starter.read_text())"
        assert python(other, both) == "False True\n"


def test_deep_nesting_is_an_error_or_at_worst_a_restart(server):
    with visitor(server) as context:
        page = open_notebook(context, "lessons/02_contracts.ipynb")
        parse = "import json\ntry: json.loads('[' * 100_000)\nexcept RecursionError: print('deep')"
        assert python(page, parse) == "deep\n"
        command(page, "notebook:insert-cell-below")
        page.locator(".jp-Cell.jp-mod-active .cm-content").fill(
            "x = []\nfor _ in range(100_000): x = [x]\nrepr(x)"
        )
        page.keyboard.press("ControlOrMeta+Enter")
        shows(page.locator("#callcheck-notice"), "Python crashed")
        shows(page.locator("#callcheck-notice"), "has been started again")
        assert python(awake(page), "print('x' in dir(), 'lesson' in dir())") == "False True\n"

"""The notebooks in real Chromium. It needs requirements-dev.txt."""

import pytest

from callcheck.course import lessons
from callcheck.grading.loader import short_path
from callcheck.notebook.panel import DOUBLE_CLICK
from callcheck.progress import claim_code
from callcheck.words import say
from tests.support.browser import (
    awake,
    cell_with,
    lab_page,
    run,
    settle,
    shows,
    switch_to,
    text_in,
    type_in,
)
from tests.support.editions import needs_browser

pytestmark = [pytest.mark.slow, needs_browser]


def test_lesson_one_in_chinese_from_the_start_page_to_both_codes(course):
    from playwright.sync_api import expect

    course.verify("--name", "小明", "--lang", "zh")
    tests_code, reflection_code = (claim_code("小明", "l01", x) for x in ("tests", "reflection"))
    with lab_page(course.root, "--start") as page:
        notebook = page.locator(".jp-Notebook:visible")
        demo = cell_with(awake(page), "message.tool_calls[0]")
        shows(demo, "已改")
        type_in(demo, text_in(demo).replace('task["done"] = True', ""))
        expect(run(demo)).not_to_contain_text("已改")
        page.get_by_role("button", name="Jupyter", exact=True).click()
        expect(page.get_by_role("menuitem", name="运行")).to_be_visible()
        expect(notebook).to_contain_text("下一步：第 1 课")
        notebook.locator(".jp-OutputArea").get_by_role("link", name="1. 修改与检查").click()
        expect(notebook).to_contain_text("第 1 课：修改与检查")
        awake(page)

        def check():
            page.wait_for_timeout(2000 * DOUBLE_CLICK.total_seconds())  # or it is half of one
            notebook.get_by_role("button", name="检查", exact=True).click()
            settle(page)

        check()
        expect(notebook).to_contain_text("还没开始。")
        expect(notebook).not_to_contain_text(tests_code)

        course.solve("l01", "\ndef mark_done(tasks, task_id):\n    return '<i>oops</i>'\n")
        check()
        expect(notebook).to_contain_text("条款 1.1：")
        expect(notebook).to_contain_text("'<i>oops</i>'")
        hint = cell_with(page, "lesson.check()").get_by_role("button", name="提示")
        hint.evaluate("it => { it.click(); it.click() }")  # a double click, however busy we are
        expect(notebook).to_contain_text("提示 1/3")
        settle(page)
        expect(notebook).not_to_contain_text("提示 2/3")

        course.solve("l01")
        check()
        expect(notebook).to_contain_text(tests_code)

        notebook.locator(".widget-dropdown select").first.select_option(index=1)
        expect(notebook).to_contain_text("它已通过检查，所以这里运行的就是它。")

        for box in notebook.get_by_placeholder("用你自己的话").all():
            box.fill("１．状态才是证据。")
        notebook.get_by_role("button", name="保存我的回答").click()
        expect(notebook).to_contain_text(reflection_code)

        page.get_by_role("button", name="Callcheck").click()
        expect(notebook).to_contain_text("从这里开始")
        expect(notebook).to_contain_text(reflection_code)
    assert "１．状态才是证据。" in (course.root / ".callcheck/progress.json").read_text("utf-8")


def work_the_controls(page, cell):
    """Move each control, and see the picture change. test_widgets.py tries every setting."""
    picture = cell.locator(".widget-html-content").last
    pictures = {picture.inner_html()}

    def note():
        settle(page)
        assert say("notebook.raised") not in picture.inner_text()
        pictures.add(picture.inner_html())

    for menu in cell.locator("select").all():
        menu.select_option(index=menu.evaluate("e => (e.selectedIndex + 1) % e.length"))
        note()
    for handle in cell.locator(".noUi-handle").all():
        for key in ("ArrowRight", "ArrowLeft"):
            handle.press(key)
            note()
    for box in cell.locator("input[type=checkbox]").all():
        box.click()
        note()
    for box in cell.locator("textarea, input[type=text]").all():
        box.fill("{")
        note()
    assert len(pictures) > 1


ERRORS = """jupyterapp.shell.currentWidget.model.toJSON().cells
    .flatMap(cell => cell.outputs ?? []).filter(output => output.output_type == 'error')"""


@pytest.mark.parametrize("half", [0, 1])
def test_every_widget_of_every_lesson(solved_course, half):
    from playwright.sync_api import expect

    solved_course.verify("--name", "ada")
    chosen = lessons()[half::2]
    with lab_page(solved_course.root, "--lab", chosen[0].id) as page:
        notebook = page.locator(".jp-Notebook")
        for lesson in chosen:
            if lesson is not chosen[0]:
                switch_to(page, short_path(lesson.notebook))
            expect(notebook).to_contain_text(f"Lesson {lesson.number}: {lesson.title}")
            assert awake(page).evaluate(ERRORS) == []
            check, play, reflect = (
                cell_with(page, f"lesson.{name}()").locator(".jp-OutputArea")
                for name in ("check", "play", "reflect")
            )
            check.get_by_role("button", name="Hint", exact=True).click()  # which checks first
            expect(check).to_contain_text("nothing to hint at")
            check.get_by_role("button", name="Check", exact=True).click()
            expect(check).to_contain_text(claim_code("ada", lesson.id, "tests"))

            shows(cell_with(page, f"%%exercise test_{lesson.id}.py"), "shown both faults")
            expect(play).to_contain_text(say("notebook.yours_means"))
            work_the_controls(page, play)

            for box in reflect.locator("textarea").all():
                box.fill("In my own words.")
            reflect.get_by_role("button").click()
            expect(reflect).to_contain_text(claim_code("ada", lesson.id, "reflection"))
            assert notebook.locator("[data-mime-type$='jupyter.stderr']").all_inner_texts() == []
            assert "Error displaying widget" not in notebook.inner_text()

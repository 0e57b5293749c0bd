"""A learner's first lesson, in real Chromium. It needs requirements-dev.txt."""

import os
from importlib.util import find_spec

import pytest

from callcheck.progress import claim_code
from tests.kit.browser import CHROMIUM, lab_page, run_all

pytestmark = pytest.mark.skipif(
    not (CHROMIUM and find_spec("playwright")) and not os.environ.get("CALLCHECK_NEED_BROWSER"),
    reason="the browser tests need Chromium and requirements-dev.txt",
)


def test_lesson_one_from_first_check_to_both_codes(course):
    from playwright.sync_api import expect

    course.verify("--name", "ada")
    with lab_page(course.root) as page:
        notebook = page.locator(".jp-Notebook")
        expect(notebook).to_contain_text("Lesson 1: Mutate and check")
        run_all(page)
        check = page.get_by_role("button", name="Check", exact=True)

        check.click()
        expect(notebook).to_contain_text("Not attempted yet")
        expect(notebook).not_to_contain_text(claim_code("ada", "l01", "tests"))

        course.solve("l01", "\ndef mark_done(tasks, task_id):\n    return '<i>oops</i>'\n")
        check.click()
        expect(notebook).to_contain_text("Clause 1.1: Marks the task")
        expect(notebook).to_contain_text("return '<i>oops</i>'")
        page.get_by_role("button", name="Hint", exact=True).click()
        expect(notebook).to_contain_text("Hint 1 of 3")

        course.solve("l01")
        check.click()
        expect(notebook).to_contain_text(claim_code("ada", "l01", "tests"))

        page.get_by_label("What happened").select_option(label="The wrong task is marked")
        expect(notebook).to_contain_text("It passes, so it is what runs here.")
        expect(notebook).to_contain_text("[('changed', 't3', 'done')]")

        for box in page.get_by_placeholder("In your own words").all():
            box.fill("因为 state is the evidence.")
        page.get_by_role("button", name="Save my answers").click()
        expect(notebook).to_contain_text(claim_code("ada", "l01", "reflection"))
    assert course.json("l01")["lessons"][0]["reflection"]["status"] == "attested"

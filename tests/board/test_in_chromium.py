"""A class from its roster to its gradebook, in real Chromium and with real curl.

Set CALLCHECK_SCREENSHOTS to a folder, to keep a picture of each page at each width.
"""

import json
import os
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from callcheck.progress import claim_code
from tests.support.boards import invitations, running
from tests.support.browser import CHROMIUM, PATIENCE, QUIET, awake, shows, write
from tests.support.editions import needs_site
from tests.support.people import BLANK, RIGHT, WRONG, marks_in, needs_board

pytestmark = [*needs_board, needs_site]
ANSWERS = [
    "The state, not the reply.",
    "True == 1 in Python.\nSo compare types.",
    "副本不会被改动。",
]
FIRST_STEP = """from copy import deepcopy


def mark_done(tasks, task_id):
    if task_id not in [task["id"] for task in tasks]:
        raise ValueError(task_id)
    return [task | {"done": True} if task["id"] == task_id else task for task in deepcopy(tasks)]"""
ROSTER = """id;name;email
001;Ada Lovelace;ada@example.edu
002;张伟;wei@example.edu
003;张伟;wei.z@example.edu
O04;Cy;cy@example.edu
005;Dee;dee@example.edu
006;Eve;eve@example.edu
"""


def look(page, name):
    """No page is wider than a desktop's screen, or a phone's."""
    for width in (360, 1280):
        page.set_viewport_size({"width": width, "height": 700})
        assert page.evaluate("document.documentElement.scrollWidth") <= width, name
        if folder := os.environ.get("CALLCHECK_SCREENSHOTS"):
            page.screenshot(path=Path(folder, f"{name}-{width}.png"), full_page=True)


def upload(page, field, path):
    page.set_input_files(field, path)
    with page.expect_navigation():
        page.click(f"{field} + button")


def download(page, control, folder):
    """Under the name that the board gives it."""
    with page.expect_download() as started:
        control.click()
    started.value.save_as(path := folder / started.value.suggested_filename)
    return path


def make_exports(course):
    """Nobody gives an id."""
    course.solve("l01")
    course.verify("--attest", "l01", "--answers", "-", stdin=json.dumps(ANSWERS))
    for file, name, source in [
        ("ada", "Addie", RIGHT),
        ("wei", "张伟", RIGHT),
        ("twin", "张伟", WRONG),
        ("cy", "Cy", RIGHT),
        ("eve", "Eve", RIGHT),
        ("flo", "Flo", "def mark_done(:\n"),
    ]:
        course.starter("l01").write_text(source, "utf-8")
        course.verify("--name", name, "--export", f"{file}.zip")
    shutil.rmtree(course.root / ".callcheck")  # a second computer, with a generated name
    course.starter("l01").write_text(BLANK, "utf-8")
    course.solve("l02")
    course.work_through("r01", "i1")
    course.verify("--export", "cy again.zip")


@pytest.fixture
def browser():
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)
        yield browser
        browser.close()


def hand_in_from_the_browser_edition(browser, address, token):
    """Dee reads Chinese, comes to the course before the board, and never sets a name."""
    context = browser.new_context(locale="zh-CN")
    context.set_default_timeout(PATIENCE)
    (page := context.new_page()).goto(f"{address}/course/index.zh.html")
    page.get_by_role("link", name="班级看板").wait_for()
    look(page, "front")
    page.click(".start")
    shows(write(awake(page), "mark_done", FIRST_STEP), "✓")
    button, notice = (
        page.locator("#callcheck-bar").get_by_role("button", name="提交"),
        page.locator("#callcheck-notice"),
    )
    button.click()
    shows(notice, "作业还没有提交")
    look(page, "course-signed-out")
    with context.expect_page() as opened:
        notice.get_by_role("button", name="班级看板").click()
    (board := opened.value).fill("#invitation", token)
    board.press("#invitation", "Enter")
    link = board.get_by_role("link", name="在浏览器里打开课程")
    assert link.get_attribute("href") == "/course/index.zh.html"

    context.set_offline(True)
    button.click()
    shows(notice, "班级看板没有响应")
    context.set_offline(False)
    button.click()
    shows(notice, "作业已提交到 Dee（005）的账号")
    look(page, "course")
    context.close()


def test_from_a_roster_to_the_gradebook(browser, site, course, tmp_path):
    from playwright.sync_api import expect

    make_exports(course)
    roster, folder, said = tmp_path / "roster.csv", tmp_path / "class", []
    roster.write_text(ROSTER, "utf-8-sig")
    options = ["--roster", roster, "--serve", site]

    def token_of(id):
        return next(row["token"] for row in invitations(folder) if row["id"] == id)

    def sign_in(token, locale="en-GB"):
        page = browser.new_page(locale=locale)
        page.set_default_timeout(PATIENCE)
        page.on("console", lambda message: said.append(message))
        page.goto(server.address)
        look(page, f"sign-in-{locale}")
        page.fill("#invitation", token)
        page.press("#invitation", "Enter")
        page.wait_for_selector(".points")
        return page

    def hand_in(page, name):
        upload(page, "#export", course.root / f"{name}.zip")
        expect(page.locator(".notice.success")).to_be_visible()
        return page

    def open_learner(name):
        teacher.get_by_role("link", name="Learners").click()
        teacher.get_by_role("link", name=name).click()

    with running(folder, *options) as server:
        ada = sign_in(token_of("001"))
        ada.get_by_label("A claim code").fill(
            f"{claim_code('Ada Lovelace', 'l01', 'tests')} A4C7XY3"
        )
        ada.get_by_role("button", name="Claim").click()
        expect(ada.locator("#reported")).to_have_text("10")
        expect(ada.locator(".notice.error")).to_contain_text("A4C7XY3")
        hand_in(ada, "ada")

        wei = sign_in(token_of("002"), "zh-CN")
        wei.get_by_role("button", name="生成令牌").click()
        token = wei.inner_text("#token")
        wei.reload()
        expect(wei.locator("#token")).to_have_text(token)
        look(wei, "token")
        line = wei.inner_text("#curl").replace("CODE", claim_code("张伟", "l02", "tests"))
        reply = subprocess.run(shlex.split(line), capture_output=True, check=True)
        assert json.loads(reply.stdout)["points"] == 10  # computed, and not earned
        wei.get_by_role("link", name="返回看板").click()
        hand_in(wei, "wei")
        twin = hand_in(sign_in(token_of("003"), "zh-CN"), "twin")
        hand_in(sign_in(token_of("O04")), "cy")
        cy = hand_in(sign_in(token_of("O04")), "cy again")
        hand_in_from_the_browser_edition(browser, server.address, token_of("005"))
        eve = hand_in(sign_in(token_of("006")), "eve")

        teacher = sign_in((folder / "teacher.txt").read_text().strip())
        open_learner("Cy")
        teacher.get_by_label("Their id").fill("004")
        teacher.get_by_role("button", name="Correct the id").click()
        expect(teacher.locator("h1")).to_have_text("Cy 004")
        open_learner("Eve")
        teacher.get_by_role("link", name="Remove from the class").click()
        look(teacher, "remove")
        teacher.get_by_role("button", name="Remove from the class").click()
        expect(teacher.locator("#removed")).to_have_text("Eve 006")
        eve.goto(server.address)
        expect(eve.locator("#invitation")).to_be_visible()

    roster.write_text(f"{ROSTER}007;Flo;flo@example.edu\n008;Gus;gus@example.edu\n", "utf-8-sig")
    with running(folder, *options, "--port", server.address.rpartition(":")[2]) as server:
        flo = hand_in(sign_in(token_of("007")), "flo")

        teacher.goto(server.address)
        expect(teacher.locator("#waiting")).to_have_text("6")
        look(teacher, "class-before")
        download(teacher, teacher.get_by_role("link", name="Download"), course.root)
        audit = course.verify(*teacher.inner_text("#command").split()[2:-2])
        (tmp_path / "audit.json").write_text(audit.stdout, "utf-8")
        upload(teacher, "#audit", tmp_path / "audit.json")
        expect(teacher.locator("#waiting")).to_have_text("0")
        look(teacher, "class")
        teacher.get_by_role("link", name="Take the gradebook").click()
        look(teacher, "gradebook")
        button = teacher.get_by_role("button", name="Download CSV")
        assert marks_in(download(teacher, button, tmp_path).read_bytes()) == {
            "001": ["10", "0", "10"],
            "002": ["10", "0", "10"],
            "003": ["9.17", "0", "9.17"],
            "004": ["10", "10", "20"],
            "005": ["2.5", "0", "2.5"],
            "007": ["0", "0", "0"],
            "008": ["", "", ""],
        }
        teacher.get_by_label("Lessons").fill("1")
        teacher.get_by_label("Deadline").fill("2020-01-01T23:59")
        early = marks_in(download(teacher, button, tmp_path).read_bytes())
        assert list(early.values()) == [["", ""]] * 7

        for page, name, verified in ((ada, "ada", "20"), (twin, "twin", "10"), (cy, "cy", "50")):
            page.goto(server.address)
            page.check("[name=listed]")
            page.check("[name=shared]")
            with page.expect_navigation():
                page.press("#learner", "Enter")
            expect(page.locator("#verified")).to_have_text(verified)
            look(page, name)
        expect(twin.locator("#l01 .finding li")).to_contain_text("1.3")
        flo.reload()
        expect(flo.locator("#l01 .finding pre")).to_contain_text("def mark_done(:")
        look(flo, "flo")
        expect(cy.locator("#l01 .review")).to_contain_text("Verified")
        expect(cy.locator("#i1")).to_contain_text("Verified")
        cy.click("#share")
        expect(cy.locator("#l01")).to_contain_text("Verified")
        look(cy, "shared")
        twin.get_by_role("button", name="English").click()
        twin.get_by_role("link", name="Leaderboard").click()
        expect(twin.locator("tbody th")).to_have_text(["Cy", "Ada Lovelace", "张伟"])
        look(twin, "leaderboard")

        teacher.get_by_role("link", name="By lesson").click()
        teacher.click("a[href='/teacher/lessons/l01']")
        expect(teacher.locator("#stuck h3 + p").first).to_have_text("Failed in the audit: 张伟 003")
        expect(teacher.locator("main")).to_contain_text(ANSWERS[2])
        expect(teacher.locator("main code").first).to_have_text("mark_done")
        look(teacher, "lesson")
        teacher.locator("#stuck h3 + p a").first.click()
        look(teacher, "learner")
        teacher.click("#l01 a")
        expect(teacher.locator("#failure")).to_contain_text("KeyError")
        assert teacher.text_content("#code") == WRONG
        look(teacher, "code")
        open_learner("Cy")
        look(teacher, "learner-cy")
        teacher.click("#l01 .review a")
        expect(teacher.locator("#tests")).to_contain_text("def test_")
        teacher.get_by_role("link", name="Learners").click()
        expect(teacher.locator("tbody tr")).to_have_count(7)
        look(teacher, "learners")
        teacher.get_by_role("button", name="中文").click()
        teacher.get_by_role("link", name="成绩册").click()
        teacher.fill("#lessons", "1-99")
        teacher.get_by_role("button", name="显示").click()
        expect(teacher.get_by_role("alert")).to_contain_text("1-4,7")
        look(teacher, "gradebook-zh")
        said[:] = [message for message in said if "status of 400" not in message.text]
        assert [message.text for message in said if message.type in ("error", "warning")] == []

"""The lesson's page, in both editions, as a learner meets it in Chromium."""

import json
import random
import re
from itertools import count

import pytest

from callcheck.course import find
from callcheck.grading.loader import short_path
from tests.support.browser import (
    awake,
    cell_with,
    command,
    run,
    settle,
    shows,
    text_in,
    type_in,
    write,
)
from tests.support.editions import Site, needs_site

pytestmark = pytest.mark.slow

L01 = find("l01")
FILE, PAGE = short_path(L01.starter), short_path(L01.notebook)
BLANK = L01.blank_starter.read_text("utf-8")
RIGHT = """from copy import deepcopy


def mark_done(tasks, task_id):
    if task_id not in [task["id"] for task in tasks]:
        raise ValueError(task_id)
    return [task | {"done": True} if task["id"] == task_id else task for task in deepcopy(tasks)]"""
WORKED = find("r01").solution.read_text("utf-8").strip()
SESSION = "jupyterapp.shell.currentWidget.sessionContext"


def chips(page):
    return page.locator(".callcheck-steps b")


def test_lesson_one_is_alive_and_is_found_again(edition):
    from playwright.sync_api import expect

    width = 390 if isinstance(edition, Site) else 1280  # Only the site is opened on a phone.
    page = edition.open(L01, width)
    notebook = page.locator(".jp-Notebook")
    proposed = cell_with(page, "lesson.review()")
    (fold := proposed.get_by_text("Show the pull request now")).wait_for()
    expect(proposed.get_by_text("Simplify both checkers")).to_be_hidden()
    fold.click()  # while it is still a saved picture
    page.get_by_role("button", name="t2 is done").click()
    shows(notebook, re.compile("Not quite.*The answer is: Nothing has changed.*Nothing happened"))
    page.get_by_role("button", name="Only deep").click()
    shows(notebook, "✓ Right")
    for workshop in (".jp-FileBrowser", ".jp-NotebookPanel-toolbar", "#jp-MainMenu"):
        expect(page.locator(workshop)).to_be_hidden()
    expect(cell_with(page, "lesson.check()").locator(".cm-content")).to_be_hidden()

    verdict = write(page, "mark_done", "def mark_done(tasks, task_id):\n    print('Mine.')")
    shows(verdict, re.compile("Clause 1.1.*Mine.", re.DOTALL))
    expect(chips(page)).to_have_text(["✗ 1", "○ 2", "○ 3", "○ 4", "○ 5"])
    verdict.get_by_role("button", name="Hint").click()  # which waits until it is visible
    shows(verdict, "Hint 1 of 3")
    for part in (verdict, cell_with(page, "%%exercise mark_done").locator(".cm-content")):
        box = part.bounding_box()
        assert min(width, 900) * 0.8 < box["width"] <= width - box["x"]
    shows(write(page, "mark_done", RIGHT), "Step 1 of 4 holds")
    expect(verdict.get_by_role("button", name="Hint")).to_be_hidden()
    expect(chips(page).first).to_be_in_viewport()
    review_with_mistakes(awake(page))
    notebook.get_by_placeholder("In your own words").first.fill("Half an ans")
    shows(notebook, "kept as a draft")
    settle(page)

    page = awake(edition.open(L01, width))
    notebook = page.locator(".jp-Notebook")
    expect(chips(page)).to_have_text(["✓ 1", "○ 2", "○ 3", "○ 4", "✓ 5"])
    shows(notebook, "You said: t2 is done")
    expect(notebook.get_by_placeholder("In your own words").first).to_have_value("Half an ans")
    cell = cell_with(page, "%%exercise mark_done")
    assert text_in(cell) == f"%%exercise mark_done\n{RIGHT}"
    shows(cell, "Step 1 of 4 holds")
    assert text_in(cell := cell_with(page, "%%exercise test_l01.py")).endswith(WORKED)
    shows(cell, "shown both faults")
    expect(notebook).not_to_contain_text("Error displaying widget")


def review_with_mistakes(page):
    from playwright.sync_api import expect

    proposed = cell_with(page, "lesson.review()").locator(".callcheck-panel")
    expect(proposed.get_by_text("Simplify both checkers")).to_be_visible()
    verdict = write(page, "test_l01.py", "def test_it(code):\n    assert code.same(1, True)")
    shows(verdict, re.compile("test_it fails on code that is right.*1.5 Compares types", re.DOTALL))
    verdict.get_by_role("button", name="Hint").click()
    shows(verdict, "Which clause of the contract")
    shows(
        write(page, "test_l01.py", WORKED), re.compile("shown both faults.*also catch", re.DOTALL)
    )


def test_an_incident_is_reproduced_and_then_mended(edition):
    from playwright.sync_api import expect

    incident = find("i1", "zh")
    original, mended = (
        x.read_text("utf-8").strip() for x in (incident.blank_starter, incident.solution)
    )
    page, program = awake(edition.open(incident)), incident.starter.name
    shows(cell_with(page, "morning(lesson.original())"), "09:26 check ok target=t4")
    shows(write(page, program, f"{original}  # Hmm."), "等你自己的测试复现了问题")
    shows(write(page, "test_i1.py", "def test_it(code): pass"), "还没有复现")
    write(page, "test_i1.py", (incident.solution.parent / "tests/test_i1.py").read_text("utf-8"))
    shows(cell_with(page, f"%%exercise {program}"), "条款 i1.3")
    write(page, program, original)  # To undo a change is a change too.
    assert edition.read(page, short_path(incident.starter)).strip() == original
    shows(write(page, program, mended), "修好了")
    expect(chips(page)).to_have_text(["✓ 1", "✓ 2"])
    expect(page.get_by_text("绝不能来自被检查的一方")).to_be_visible()


ADD_AND_EDIT = """() => {
    const {model, content} = jupyterapp.shell.currentWidget
    const shared = model.sharedModel
    const cell = text => shared.cells.find(each => each.source.includes(text))
    cell('tasks = sample_tasks()').source += '\\nedited_ran = True'
    cell('%%exercise same').source = '%%exercise same\\ndef same(a, b): pass\\n1 / 0'
    shared.insertCell(4, {cell_type: 'code', source: 'added_ran = True'})
}"""
RAN = """async () => {
    let text = ''
    const future = SESSION.session.kernel.requestExecute({code: 'print(*dir())'})
    future.onIOPub = ({content}) => { text += content.text ?? '' }
    await future.done
    return text.split(/\\s/).filter(name => name.endsWith('_ran'))
}""".replace("SESSION", SESSION)


def test_opening_runs_only_our_cells_writes_over_nothing_and_holds_still(edition):
    from playwright.sync_api import expect

    page = edition.open(L01)
    cell = cell_with(page, "%%exercise check_result")
    shipped = edition.read(page, PAGE)
    cell.locator(".cm-content").click()
    top = cell.bounding_box()["y"]
    awake(page).wait_for_timeout(1500)  # longer than the pause before a save
    assert abs(cell.bounding_box()["y"] - top) < 40
    expect(cell.locator(".cm-content")).to_be_focused()
    assert (edition.read(page, PAGE), edition.read(page, FILE)) == (shipped, BLANK)

    page.evaluate(ADD_AND_EDIT)
    command(page, "docmanager:save")
    edition.write(page, FILE, mine := BLANK + f"\n\n{RIGHT}\n")
    saved = edition.read(page, PAGE)
    awake(page := edition.open(L01)).wait_for_timeout(1500)
    assert page.evaluate(RAN) == []
    assert (edition.read(page, PAGE), edition.read(page, FILE)) == (saved, mine)
    shows(cell_with(page, "%%exercise same"), "aren't in your file yet")
    expect(page.locator("[data-mime-type$='jupyter.stderr']")).to_have_count(0)
    # The cell was blank, as after a reload that came before any save.
    assert "deepcopy(tasks)" in text_in(cell_with(page, "%%exercise mark_done"))
    page.get_by_role("button", name="Nothing has changed").click()  # It needs the edited cell.
    shows(page.locator(".jp-Notebook"), "✓ Right")

    page.evaluate(f"{SESSION}.restartKernel().then(() => null)")
    awake(page).get_by_role("button", name="Only deep").click()
    shows(page.locator(".jp-Notebook"), "You said: Only deep")


@needs_site
@pytest.mark.parametrize("edition", ["site"], indirect=True)  # which is the slower to wake
def test_a_function_that_grows_follows_the_learner_and_a_pasted_one_is_saved(edition):
    from playwright.sync_api import expect

    lesson = find("l02", "zh")
    page = edition.open(lesson)
    cell = cell_with(page, "%%exercise parse_triage\n")
    type_in(cell, "def parse_triage(raw, categories):\n    return '第一版'")
    shows(run(cell), "条款 2.4")  # pressed before the page has woken, and with no first line
    assert "第一版" in edition.read(page, short_path(lesson.starter))
    later = cell_with(page, "%%exercise parse_triage 2\n")
    shows(later, re.compile("第一版.*这是你目前写好的", re.DOTALL))
    expect(chips(page)).to_have_text(["○ 1", "✗ 2", "○ 3", "○ 4", "○ 5"])
    write(page, "parse_triage", "def parse_triage(raw, categories):\n    return '第二版'")
    shows(later.locator(".cm-content"), "第二版")


class Tab:
    """One tab's cell for `same`. Each version of it returns its own number, so a verdict tells."""

    def __init__(self, page):
        self.page = page
        self.cell = cell_with(awake(page), "%%exercise same")

    def at_rest(self):
        for _ in range(2):  # A press may be followed by a fill, and that by a look.
            settle(self.page)
            self.cell.locator(".callcheck-run:not([aria-busy=true])").wait_for()

    def press(self, name):
        self.cell.locator(name).click()
        self.at_rest()

    def offers(self, name):
        return self.cell.locator(name).is_visible()

    def check_the_verdict(self):
        judged = self.cell.locator(".callcheck-details")
        if judged.count() and not self.offers(".callcheck-edited"):
            shows(judged, versions_in(text_in(self.cell))[0])


def versions_in(text):
    return re.findall(r"version \d+!", text)


def everything_kept(edition, page):
    return set(versions_in("".join(edition.read(page, x) for x in (FILE, PAGE, edition.backups))))


def function(version):
    return f"def same(a, b):\n    return '{version}'"


EVENTS = [*["type", "run"] * 4, "edit", "edit", *["keep", "load", "tab"] * 3, "all", "reload"]


def test_no_order_of_events_loses_a_version_or_judges_another(edition):
    rng, numbers = random.Random(7), count(5)
    tab, other = two_tabs_that_have_disagreed(edition)
    pressed, done = set(), []
    for event in (event for _ in range(2) for event in rng.sample(EVENTS, len(EVENTS))):
        on_screen, before = versions_in(text_in(tab.cell)), edition.read(tab.page, FILE)
        if event == "type":
            broken = ")" * (rng.random() < 0.15)
            type_in(tab.cell, f"%%exercise same\n{function(f'version {next(numbers)}!')}{broken}")
        elif event == "edit":
            edition.write(tab.page, FILE, f"{BLANK}\n\n{function(f'version {next(numbers)}!')}\n")
        elif event == "tab":
            tab, other = other, tab
            tab.page.evaluate("dispatchEvent(new Event('focus'))")
        elif event == "reload":
            tab.page.wait_for_function("!jupyterapp.shell.currentWidget.model.dirty")
            tab.page.reload()
            tab = Tab(tab.page)
            assert set(on_screen) <= everything_kept(edition, tab.page)
        elif event == "all":
            command(tab.page, "notebook:run-all-cells")
            pressed.update(on_screen)
        elif tab.offers(f".callcheck-{event}"):
            tab.press(f".callcheck-{event}")
            pressed.update(on_screen)
            now = versions_in(edition.read(tab.page, FILE))[-1:]
            if event == "load":
                assert versions_in(text_in(tab.cell)) == now == versions_in(before)[-1:]
            elif event == "keep" and not text_in(tab.cell).endswith(")"):
                assert now == on_screen
        else:
            continue
        done.append(event)
        tab.at_rest()
        tab.check_the_verdict()
        if event in ("run", "keep", "all"):  # What a press replaces is kept too.
            pressed.update(versions_in(before))
        assert pressed <= everything_kept(edition, tab.page), json.dumps(done)
    assert set(done) == set(EVENTS)


def two_tabs_that_have_disagreed(edition):
    """The older one shows both versions, and the buttons take what is on the screen."""
    older = Tab(edition.open(L01))
    write(older.page, "same", function("version 1!"))
    newer = Tab(edition.tab(older.page))
    write(newer.page, "same", function("version 2!"))
    command(older.page, "notebook:run-all-cells")
    shows(older.cell, re.compile("In your file.*version 2!.*In this cell.*version 1!", re.DOTALL))
    assert versions_in(edition.read(older.page, FILE)) == ["version 2!"]

    type_in(older.cell, f"%%exercise same\n{function('version 3!')}")
    older.press(".callcheck-keep")
    assert versions_in(edition.read(older.page, FILE)) == ["version 3!"]
    shows(older.cell.locator(".callcheck-details"), "version 3!")

    run(newer.cell)
    type_in(newer.cell, "%%exercise same\nnot even Python: version 4!")
    newer.press(".callcheck-load")
    shows(newer.cell.locator(".cm-content"), "version 3!")
    backups = versions_in(edition.read(newer.page, edition.backups))
    assert set(backups) == {f"version {number}!" for number in (1, 2, 3, 4)}
    return older, newer

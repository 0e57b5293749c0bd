"""JupyterLab, started as a learner starts it, in real Chromium."""

import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import psutil

# The first is the same engine with no windows of its own to draw, so it is the quickest.
NAMES = ("chromium-headless-shell", "chromium", "chromium-browser", "chrome")
CHROMIUM = next(filter(None, map(shutil.which, NAMES)), None)
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
QUIET += ["--disable-gpu", "--disable-software-rasterizer"]  # which would be emulated
PATIENCE = 120_000  # milliseconds


@contextmanager
def lab_page(root, *arguments, python=sys.executable, width=1280, height=900):
    """Run `verify.py` in `root`, by default with --lab, and open the address that it prints."""
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=PATIENCE)
    home = root / ".jupyter-home"
    (home / "config").mkdir(parents=True, exist_ok=True)
    (home / "config" / "jupyter_server_config.py").write_text(
        "c.ServerApp.open_browser = c.LabApp.open_browser = False\nc.ServerApp.port = 0\n"
    )
    names = ("JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR", "JUPYTERLAB_WORKSPACES_DIR")
    folders = {name: str(home / name.split("_")[1].lower()) for name in names}
    log = home / "log"
    with log.open("wb") as output:
        server = psutil.Popen(
            [python, "verify.py", *(arguments or ["--lab"])],
            cwd=root,
            env={**os.environ, **folders},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )
    try:
        deadline = time.monotonic() + 600
        while not (address := re.search(r"http://127\.0\.0\.1:\S+(?=\s)", log.read_text("utf-8"))):
            assert server.poll() is None and time.monotonic() < deadline, log.read_text("utf-8")
            time.sleep(0.2)
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)
            context = browser.new_context(viewport={"width": width, "height": height})
            context.set_default_timeout(PATIENCE)
            (page := context.new_page()).goto(address[0])
            yield page
            browser.close()
    finally:
        with suppress(psutil.Error):
            for process in [*server.children(recursive=True), server]:
                with suppress(psutil.Error):
                    process.kill()
        server.wait()


def command(page, name, **arguments):
    """Run one of JupyterLab's commands, as its menus do, and wait for it to finish."""
    script = "async ([name, args]) => { await jupyterapp.commands.execute(name, args) }"
    page.evaluate(script, [name, arguments])


def awake(page):
    """Wait until the lesson on show has run by itself."""
    page.locator("#callcheck-bar[data-phase=ready]").wait_for()
    return page


def shows(place, text):
    from playwright.sync_api import expect

    expect(place).to_contain_text(text)


def switch_to(page, path):
    """Open another notebook, and end this one's kernel."""
    page.evaluate(
        """async () => {
            const panel = jupyterapp.shell.currentWidget
            await panel.sessionContext.shutdown()
            panel.dispose()
        }"""
    )
    command(page, "docmanager:open", path=path)


def settle(page):
    """The kernel takes messages in order, so by its reply to this it has done all the rest."""
    page.evaluate(
        "jupyterapp.shell.currentWidget.sessionContext.session.kernel"
        ".requestExecute({code: '', silent: true}).done.then(() => null)"
    )


def cell_with(page, text):
    """The first code cell whose source holds `text`."""
    index = page.wait_for_function(
        """text => 1 + (window.jupyterapp?.shell.currentWidget?.content?.widgets?.findIndex(
            cell => cell.model.type == 'code' && cell.model.sharedModel.source.includes(text)))""",
        arg=text,
    ).json_value()
    return page.locator(".jp-Notebook:visible .jp-Cell").nth(index - 1)


def text_in(cell):
    return cell.evaluate(
        """node => jupyterapp.shell.currentWidget.content.widgets
            .find(cell => cell.node == node).model.sharedModel.source"""
    )


def type_in(cell, text):
    cell.locator(".cm-content").click()
    cell.page.keyboard.press("ControlOrMeta+a")
    cell.page.keyboard.insert_text(text)


def run(cell):
    """Press the cell's Run button, and wait for the end. Return its output."""
    cell.locator(".callcheck-run").click()
    cell.locator(".callcheck-run[aria-busy=false]").wait_for()
    return cell.locator(".jp-OutputArea").first


def write(page, name, code):
    """Put `code` in a step's cell, and run it."""
    type_in(cell := cell_with(page, f"%%exercise {name}\n"), f"%%exercise {name}\n{code}")
    return run(cell)

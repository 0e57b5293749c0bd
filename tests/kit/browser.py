"""JupyterLab, started as a learner starts it, in real Chromium."""

import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import psutil

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "chrome"))), None)
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
PATIENCE = 120_000  # milliseconds


@contextmanager
def lab_page(root, *arguments, python=sys.executable, height=1000):
    """Run `verify.py --lab` in `root`, and open the address that it prints."""
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=PATIENCE)
    home = root / ".jupyter-home"
    (home / "config").mkdir(parents=True, exist_ok=True)
    (home / "config" / "jupyter_server_config.py").write_text(
        "c.ServerApp.open_browser = c.LabApp.open_browser = False\nc.ServerApp.port = 0\n"
    )
    folders = {f"JUPYTER_{name.upper()}_DIR": str(home / name) for name in ("config", "runtime")}
    log = home / "log"
    with log.open("wb") as output:
        server = psutil.Popen(
            [python, "verify.py", "--lab", *arguments],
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
            page = browser.new_page(viewport={"width": 1300, "height": height})
            page.set_default_timeout(PATIENCE)
            page.goto(address[0])
            yield page
            browser.close()
    finally:
        with suppress(psutil.Error):
            for process in [*server.children(recursive=True), server]:
                with suppress(psutil.Error):
                    process.kill()
        server.wait()


def run_all(page):
    """Run every cell of the open notebook, and wait for the last widget."""
    page.get_by_text("| Idle").wait_for()
    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.locator(".lm-Menu").get_by_text("Run All Cells", exact=True).click()
    page.get_by_role("button", name="Save my answers").wait_for()

"""nbval runs every notebook. It can't see widgets: test_widgets.py and test_browser.py do."""

import os
import subprocess
import sys

import pytest

from callcheck.course import lessons

each_lesson = pytest.mark.parametrize("lesson", lessons(), ids=lambda lesson: lesson.id)


# Run by each kernel as it starts. It notes every attempt to look up or reach an address.
WATCHMAN = """
import sys
def note(event, args):
    if event in ("socket.connect", "socket.getaddrinfo"):
        with open({log!r}, "a") as log:
            print(event, args, file=log)
        raise PermissionError(event)
sys.addaudithook(note)
open({log!r}, "w").close()
"""


def nbval(copy, lesson, mode):
    """With keys in the environment and the switch off, it must run and open no connection."""
    log, startup = copy.root / "connections", copy.root / "ipython/profile_default/startup"
    startup.mkdir(parents=True)
    (startup / "watchman.py").write_text(WATCHMAN.format(log=str(log)), "utf-8")
    settings = {
        "IPYTHONDIR": str(copy.root / "ipython"),
        "CALLCHECK_BASE_URL": "http://127.0.0.1:1/v1",
        "CALLCHECK_MODEL": "m",
        "CALLCHECK_API_KEY": "not-a-real-key",
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        "PYTHONUTF8": "1",
    }
    options = ["-p", "nbval.plugin", mode, "--nbval-current-env", "--nbval-cell-timeout=120"]
    result = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", *options, f"lessons/{lesson.notebook.name}"],
        cwd=copy.root,
        env=os.environ | settings,
        capture_output=True,
        encoding="utf-8",
    )
    assert result.returncode == 0, result.stdout[-4000:] + result.stderr[-1000:]
    assert log.read_text() == ""


@each_lesson
def test_untouched_it_gives_the_saved_outputs(course, lesson):
    nbval(course, lesson, "--nbval")


@each_lesson
def test_solved_it_runs(solved_course, lesson):
    nbval(solved_course, lesson, "--nbval-lax")

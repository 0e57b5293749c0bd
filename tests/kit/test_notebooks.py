"""nbval runs every notebook. It can't see widgets: test_widgets.py and test_browser.py do."""

import os
import subprocess
import sys

import pytest

from callcheck.course import lessons

each_lesson = pytest.mark.parametrize("lesson", lessons(), ids=lambda lesson: lesson.id)


def nbval(copy, lesson, mode):
    options = ["-p", "nbval.plugin", mode, "--nbval-current-env", "--nbval-cell-timeout=120"]
    result = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", *options, f"lessons/{lesson.notebook.name}"],
        cwd=copy.root,
        env={**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTHONUTF8": "1"},
        capture_output=True,
        encoding="utf-8",
    )
    return result.returncode, result.stdout[-4000:] + result.stderr[-1000:]


@each_lesson
def test_untouched_it_gives_the_saved_outputs(course, lesson):
    status, output = nbval(course, lesson, "--nbval")
    assert status == 0, output


@each_lesson
def test_solved_it_runs(solved_course, lesson):
    status, output = nbval(solved_course, lesson, "--nbval-lax")
    assert status == 0, output

import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

from callcheck import ROOT
from callcheck.grading import Grader
from tests.kit.editions import Lab, Site, needs_browser, needs_site
from tests.kit.schemas import checked
from tests.kit.site import serving
from tools.copies import fresh_copy


@dataclass
class Copy:
    """A copy of the course, used as a learner would use it."""

    root: Path

    def verify(self, *arguments, stdin="", env=None, python=sys.executable):
        return subprocess.run(
            [python, str(self.root / "verify.py"), *arguments],
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            env={**os.environ, "PYTHONUTF8": "1", "COLUMNS": "200", **(env or {})},
            cwd=self.root,
            timeout=300,
        )

    def json(self, *arguments, **options):
        return checked(self.verify(*arguments, "--json", **options).stdout, arguments)

    def starter(self, lesson_id):
        return self.root / "starter" / self.solution(lesson_id).name

    def solution(self, lesson_id):
        return next((self.root / "solution").glob(f"{lesson_id}_*.py"))

    def solve(self, lesson_id, extra=""):
        source = self.solution(lesson_id).read_text("utf-8")
        self.starter(lesson_id).write_text(source + extra, "utf-8")


@pytest.fixture
def course(tmp_path):
    return Copy(fresh_copy(tmp_path / "[CS 101] 课程"))


@pytest.fixture
def solved_course(tmp_path):
    return Copy(fresh_copy(tmp_path / "solved course 课程", solved=True))


@pytest.fixture(scope="session")
def grader():
    with Grader(warm=True) as grader:
        yield grader


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """The browser edition. CALLCHECK_SITE names one that is built already."""
    if not (folder := os.environ.get("CALLCHECK_SITE")):
        folder = tmp_path_factory.mktemp("site")
        subprocess.run([sys.executable, ROOT / "verify.py", "--site", folder], check=True)
    return folder


@pytest.fixture(scope="session")
def server(site):
    with serving(site) as server:
        yield server


@pytest.fixture(
    params=[pytest.param("lab", marks=needs_browser), pytest.param("site", marks=needs_site)]
)
def edition(request):
    kind, needs = (Lab, "course") if request.param == "lab" else (Site, "server")
    with kind(request.getfixturevalue(needs)) as edition:
        yield edition

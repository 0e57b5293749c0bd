"""A copy of the course, to run commands in."""

import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from callcheck import ROOT
from callcheck.course import find
from tests.support.schemas import checked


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

    def work_through(self, *ids):
        """Put the worked answer in each file of these reviews and incidents."""
        for path in (path for id in ids for path in find(id).blanks):
            worked = ROOT / "solution" / path.relative_to(ROOT / "starter")
            (self.root / path.relative_to(ROOT)).write_bytes(worked.read_bytes())

"""The shell steps of the GitHub workflows, run as a runner would run them."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from callcheck import ROOT

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the runners are Linux")
CLASS = '\ufeffCALLCHECK_COURSE = "school/callcheck"\r\nCALLCHECK_LESSONS=2 # for now\r\n'


def run_job(workflow, job, folder, **env):
    """Return the status of the job's one shell step, and what it gave GitHub."""
    if not (path := ROOT / ".github/workflows" / workflow).exists():
        pytest.skip("a copy from the wheel has no CI")
    steps = yaml.safe_load(path.read_bytes())["jobs"][job]["steps"]
    [script] = (step["run"] for step in steps if "run" in step)
    (output := folder / "output").write_text("")
    env |= {"GITHUB_OUTPUT": str(output), "GITHUB_STEP_SUMMARY": str(output)}
    env["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
    status = subprocess.call(["bash", "-e", "-c", script], cwd=folder, env=os.environ | env)
    return status, output.read_text("utf-8").strip()


@pytest.mark.parametrize(
    ("file", "variable", "expected"),
    [
        (None, "", (0, "course=")),
        (None, "other/course", (0, "course=other/course")),
        (CLASS, "", (0, "course=school/callcheck")),
        (CLASS, "other/course", (0, "course=other/course")),
        ("# CALLCHECK_COURSE=school/callcheck", "", (1, "")),
    ],
)
def test_a_class_is_named_by_a_variable_or_by_a_file(tmp_path, file, variable, expected):
    if file:
        (tmp_path / ".github").mkdir()
        (tmp_path / ".github/class.env").write_bytes(file.encode())
    assert run_job("grade.yml", "class", tmp_path, COURSE=variable) == expected
    assert run_job("ci.yml", "class", tmp_path) == (0, "found=yes" if file else "found=no")


@pytest.mark.parametrize(("variable", "due", "other"), [("", "l02", "l01"), ("1", "l01", "l02")])
def test_the_teachers_file_or_variable_says_what_is_due(course, tmp_path, variable, due, other):
    (starter := tmp_path / "work/ada/starter").mkdir(parents=True)
    (starter / course.solution(due).name).write_bytes(course.solution(due).read_bytes())
    (course.root / ".github/class.env").write_bytes(CLASS.encode())
    course.root.rename(tmp_path / "course")
    status, _ = run_job("grade.yml", "grade", tmp_path, LESSONS=variable)
    marks = (tmp_path / "marks.csv").read_text("utf-8")
    assert (status, due in marks, other in marks) == (0, True, False)

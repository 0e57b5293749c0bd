"""What was written or stored against a release keeps working. Its code is read from git."""

import ast
import importlib
import io
import json
import os
import shutil
import subprocess
import zipfile

import pytest

from callcheck import ROOT
from callcheck.cells.source import Function
from callcheck.classroom.borrowing import is_ours
from callcheck.classroom.fingerprints import fingerprint
from callcheck.course import find
from callcheck.progress import claim_code

RELEASE = "c1c6f3b"
IDS = [f"l{number:02}" for number in range(1, 15)]
STORED = ROOT / "tests" / "released"  # written by that release's verify.py
LEARNER = "林 Ada"

each_lesson = pytest.mark.parametrize("lesson", [*map(find, IDS)], ids=IDS)


def git(*arguments):
    return subprocess.run(["git", *arguments], cwd=ROOT, capture_output=True)


def unpacked(commit, folder):
    archive = git("archive", "--format=zip", commit)
    if archive.returncode:
        whole = git("rev-parse", "--is-shallow-repository").stdout.strip() == b"false"
        assert not (whole and os.environ.get("CALLCHECK_NEED_HISTORY")), archive.stderr
        pytest.skip(f"this copy's git history doesn't reach {commit}")
    zipfile.ZipFile(io.BytesIO(archive.stdout)).extractall(folder)
    return folder


@pytest.fixture(scope="session")
def release(tmp_path_factory):
    return unpacked(RELEASE, tmp_path_factory.mktemp("release"))


def then(release, path):
    return release / path.relative_to(ROOT)


def defined(path):
    body = ast.parse(path.read_bytes()).body
    return [node.name for node in body if isinstance(node, Function | ast.ClassDef)]


@pytest.mark.slow
@each_lesson
def test_its_blank_is_unattempted_and_its_right_answers_pass(release, grader, lesson):
    assert lesson.requires == defined(then(release, lesson.blank_starter))
    assert grader.run(lesson, then(release, lesson.blank_starter), "seed").status == "todo"
    answers = sorted(release.glob(f"tests/answers/{lesson.id}/right_*.py"))
    for path in [then(release, lesson.solution), *answers]:
        verdict = grader.run(lesson, path, "released")
        assert verdict.passed, (path.name, verdict.failures[0].message)


@pytest.mark.slow
@each_lesson
def test_its_clauses_and_its_solutions_names_are_still_there(release, lesson):
    contract = type(lesson.contract)(then(release, lesson.task).read_text("utf-8"))
    assert list(lesson.contract.clauses) == list(contract.clauses)
    path = then(release, lesson.solution)
    constants = (x for x in ast.parse(path.read_bytes()).body if isinstance(x, ast.Assign))
    names = {*defined(path), *(node.targets[0].id for node in constants)}
    assert names - vars(importlib.import_module(f"solution.{lesson.module}")).keys() == set()


@pytest.mark.slow
@pytest.mark.parametrize("upto", ["l03", "l04", "l09"])
@pytest.mark.parametrize("older_first", [True, False])
def test_the_capstone_runs_on_modules_from_both_releases(
    release, grader, tmp_path, upto, older_first
):
    """As for a learner who updated partway through, or who skipped ahead before an update."""
    (starter := tmp_path / "starter").mkdir()
    for lesson in map(find, IDS):
        older = (lesson.id <= upto) == older_first
        shutil.copy(then(release, lesson.solution) if older else lesson.solution, starter)
    verdict = grader.run(lesson, starter / lesson.starter.name, "seed")
    assert verdict.passed, verdict.failures[0].message


@pytest.mark.slow
def test_its_recordings_keep_their_names_and_content(release):
    paths = [*release.glob("recordings/*/*.json"), *release.glob("lessons/*/recordings/*.json")]
    assert len(paths) == 153
    for path in paths:
        now = ROOT / path.relative_to(release)
        assert json.loads(now.read_bytes()) == json.loads(path.read_bytes()), now


@pytest.mark.slow
@pytest.mark.parametrize("package", ["course", "grading", "notebook", "progress", "replay"])
def test_the_kits_public_names_are_still_there(release, package):
    exported = ast.parse((release / "callcheck" / package / "__init__.py").read_bytes()).body[-1]
    now = importlib.import_module(f"callcheck.{package}")
    assert [name for name in ast.literal_eval(exported.value) if not hasattr(now, name)] == []


@pytest.mark.slow
@each_lesson
def test_its_given_code_is_no_likeness_and_its_solution_can_be_borrowed(release, lesson):
    assert not fingerprint(then(release, lesson.blank_starter).read_bytes(), lesson)
    assert lesson.together or is_ours(then(release, lesson.solution).read_bytes(), lesson)


def test_its_progress_file_opens_whole(course):
    (course.root / ".callcheck").mkdir()
    shutil.copy(STORED / "progress.json", path := course.root / ".callcheck/progress.json")
    stored = json.loads((STORED / "progress.json").read_bytes())
    course.solve("l01")
    document = course.json("l01")
    [entry] = document["lessons"]
    assert (document["learner"], entry["title"]) == (LEARNER, "修改与检查")
    assert (entry["claim_code"], entry["reflection"]["claim_code"]) == ("3FEGA4KG", "UW3JMTF7")
    assert len(course.json("--hint", "l13")["hint"]["steps"]) == 3
    stored["lessons"]["l13"]["hints"]["13.1"] = 3
    assert json.loads(path.read_bytes()) == stored


def test_its_export_is_audited_with_the_same_results(course):
    document = course.json("--audit", str(STORED / "export.zip"), "--lessons", "1-3,12-14")
    [submission] = document["submissions"]
    rows = {row["id"]: row for row in submission["lessons"]}
    assert [row["status"] for row in rows.values()] == [
        *["passed"] * 3,
        "failing",
        "todo",
        "passed",
    ]
    assert (submission["learner"], rows["l01"]["code_is_theirs"]) == (LEARNER, True)
    assert rows["l01"]["answers"] == ["状态 is the evidence.", "Two\nlines.", "=1+1 <b>"]
    assert (rows["l03"]["revealed"], rows["l13"]["hints"]) == (True, 2)
    assert claim_code(LEARNER, "l14", "tests") == "C97VFKXD"

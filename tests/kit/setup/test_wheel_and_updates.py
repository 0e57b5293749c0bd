"""The wheel, `callcheck init`, `callcheck update`, and updating with git."""

import json
import os
import re
import shlex
import shutil
import site
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from callcheck import ROOT, CallcheckError
from callcheck.commands.lab import extension_paths
from callcheck.files import digest_of
from callcheck.layout import RECORD, course_files, lay_out
from callcheck.setup.wheel_command import run
from tests.support.copies import Copy
from tests.support.schemas import checked, validator

NOTEBOOK = "lessons/02_contracts.ipynb"


@pytest.mark.slow
def test_from_a_wheel_a_lesson_is_failed_passed_exported_and_audited(course, tmp_path):
    pytest.importorskip("hatchling", reason="building the wheel needs requirements-dev.txt")
    course.solve("l01")  # which must not be handed on
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=course.root, check=True, capture_output=True)
    venv.create(tmp_path / "env")
    folders = sysconfig.get_paths("venv", {"base": tmp_path / "env", "platbase": tmp_path / "env"})
    install = ["--python", tmp_path / "env", "--no-index", *tmp_path.glob("*.whl")]
    subprocess.run([sys.executable, "-m", "uv", "pip", "install", "-n", *install], check=True)

    def callcheck(*arguments, cwd):
        command = [Path(folders["scripts"], "callcheck"), *arguments, "--json"]
        env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        return subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True).stdout

    assert "callcheck init" in json.loads(callcheck("l01", cwd=tmp_path))["error"]
    validator("install").validate(json.loads(callcheck("init", "我的 course", cwd=tmp_path)))
    copy = Copy(tmp_path / "我的 course")
    assert [name for name in course_files() if not (copy.root / name).is_file()] == []
    assert not list(copy.root.rglob("_course"))
    # Lend it the locked packages, in place of the .venv that it would download.
    Path(folders["purelib"], "lent.pth").write_text("\n".join(site.getsitepackages()))

    def report(*arguments):
        return checked(callcheck(*arguments, cwd=copy.root / "starter"), arguments)

    assert report("l01", "--name", "ada")["lessons"][0]["status"] == "todo"
    copy.solve("l01", "\nValueError = KeyError\n")
    assert report("l01")["lessons"][0]["failures"][0]["clause"] == "1.3"
    copy.solve("l01")
    assert report("--export", "../ada.zip")["passed"] == ["l01"]
    audit = report("--audit", "../ada.zip", "--lessons", "1")
    [row] = audit["submissions"][0]["lessons"]
    assert (row["status"], row["code_is_theirs"], audit["edited"]) == ("passed", True, [])


def test_an_update_refreshes_the_course_and_keeps_the_work(tmp_path):
    lay_out(tmp_path)
    copy, record = Copy(tmp_path), json.loads((tmp_path / RECORD).read_bytes())
    # Make it an older release...
    older = ["docs/kit.md", "docs/gone.md", "lessons/01_mutate_and_check.ipynb"]
    for name in [*older, "lessons/tasks/l01/starter.py", "lessons/tasks/l02/starter.py"]:
        (tmp_path / name).write_bytes(b"older")
        record[name] = digest_of(b"older")
    (tmp_path / RECORD).write_text(json.dumps(record))
    copy.starter("l01").write_bytes(b"older")
    # ...in which somebody has worked.
    mine = ["starter/l02_contracts.py", "starter/l03_tool_gate.py", ".callcheck/progress.json"]
    found = ["starter/i1_wrong_task.py", "starter/tests/test_i1.py", "starter/tests/test_l01.py"]
    mine += [*found, "recordings/mine.json", "lessons/tasks/l12/baseline.py"]
    edited = [NOTEBOOK, "lessons/zh/02_contracts.ipynb", "tests/hidden/test_l01.py"]
    for name in mine + edited:
        (tmp_path / name).write_text(f"my {name}")

    changes = lay_out(tmp_path)
    assert [(tmp_path / name).read_text() for name in mine] == [f"my {name}" for name in mine]
    saved = {name: (tmp_path / backup).read_text() for name, backup in changes.backups.items()}
    assert saved == {name: f"my {name}" for name in edited}
    assert sorted(changes.kept) == sorted([*mine[:2], *found, mine[-1]])
    assert changes.outdated == mine[:1]
    assert changes.removed == ["docs/gone.md"]
    assert copy.starter("l01").read_bytes() == (ROOT / "lessons/tasks/l01/starter.py").read_bytes()
    for name, source in course_files().items():
        assert ((tmp_path / name).read_bytes() == source.read_bytes()) == (name not in mine)
    assert lay_out(tmp_path).written == []


def test_a_copy_that_init_did_not_make_has_whatever_differs_backed_up(course):
    (course.root / NOTEBOOK).write_text("mine")
    assert list(lay_out(course.root).backups) == [NOTEBOOK]


@pytest.mark.parametrize(
    ("command", "present", "words"),
    [
        ("init", "notes.txt", "has other files"),
        ("init", ".gitignore", "has other files"),
        ("init", ".github/workflows/grade.yml", "has other files"),
        ("init", ".callcheck/progress.json", "has other files"),
        ("init", ".venv/pyvenv.cfg", "has other files"),
        ("init", "lessons/tasks/x", "already holds"),
        ("update", "notes.txt", "not a copy"),
    ],
)
def test_the_wrong_folder_is_left_alone(tmp_path, command, present, words):
    (tmp_path / present).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / present).touch()
    with pytest.raises(CallcheckError, match=words):
        run([command, str(tmp_path)])
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == [tmp_path / present]


def test_init_takes_an_empty_repository_but_not_a_file(tmp_path):
    (tmp_path / ".git").mkdir()
    (tmp_path / ".DS_Store").touch()
    with pytest.raises(CallcheckError, match="is a file"):
        run(["init", str(tmp_path / ".DS_Store")])
    assert run(["init", str(tmp_path)]) == 0


def test_a_copy_is_not_updated_from_itself(course):
    program = "import sys; from callcheck.setup.wheel_command import main; sys.exit(main())"
    command = [sys.executable, "-c", program, "update", "."]
    result = subprocess.run(command, cwd=course.root, capture_output=True, text=True)
    assert (result.returncode, "nothing newer" in result.stderr) == (2, True)


@pytest.mark.skipif(not shutil.which("git"), reason="it needs git")
def test_the_documented_git_update_mixes_no_file_and_loses_none(tmp_path):
    ours, theirs = tmp_path / "course", tmp_path / "[CS 101] 课程"
    (tmp_path / "config").write_text("[user]\nname = ada\nemail = ada@example.com")
    env = os.environ | {"GIT_CONFIG_GLOBAL": str(tmp_path / "config"), "GIT_CONFIG_NOSYSTEM": "1"}

    def git(folder, *arguments):
        command = ["git", *arguments]
        return subprocess.run(command, cwd=folder, env=env, capture_output=True, encoding="utf-8")

    def write(folder, names, top="top", bottom="bottom"):
        """The two ends are far enough apart for git to merge an edit of each."""
        texts = {name: "\n".join([top, *[name] * 9, bottom, ""]) for name in names}
        for name, text in texts.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(text.encode())
        return texts

    def release(names, top):
        texts = write(ours, names, top)
        (ours / ".gitattributes").write_text("* text=auto eol=lf\n")  # as first released
        for command in ("init", "add .", "commit -m Release"):
            git(ours, *command.split()).check_returncode()
        return texts

    edited = ["starter/l01.py", "starter/tests/test_l01.py", "lessons/tasks/l12/baseline.py"]
    have_run = [NOTEBOOK, "lessons/zh/02_contracts.ipynb"]
    shipped = [*edited, *have_run, "starter/l02.py"]
    release(shipped, "first")
    git(tmp_path, "clone", ours, theirs).check_returncode()
    write(theirs, have_run, "first", "mine")
    mine = write(theirs, [*edited, "lessons/my_notes.ipynb", "starter/scratch.py"], "first", "mine")

    page = (ROOT / "docs/install.md").read_text("utf-8").split("## With git")[1].split("\n## ")[0]
    for version in ("second", "third"):
        expected = release([*shipped, f"starter/{version}.py"], version) | mine
        for command in re.findall(r"^git (.+)", page, re.MULTILINE):
            result = git(theirs, *shlex.split(command))
            assert result.returncode == 0, result
        assert {name: (theirs / name).read_text() for name in expected} == expected
    assert "mine" in git(theirs, "log", "--full-history", "-p", "--", NOTEBOOK).stdout


def test_jupyterlab_finds_its_extensions_under_a_folder_with_brackets(tmp_path, monkeypatch):
    from jupyterlab_server.config import get_federated_extensions

    (folder := tmp_path / "[CS 101]/share/jupyter/labextensions/widgets").mkdir(parents=True)
    (folder / "package.json").write_text('{"name": "widgets", "version": "1"}')
    monkeypatch.setattr(sys, "prefix", str(tmp_path / "[CS 101]"))
    assert [*get_federated_extensions(extension_paths())] == ["widgets", "lesson-page"]

"""What a maintainer does, in a copy of the course: one command follows each kind of change."""

import os
import subprocess
import sys

import pytest


def tool(course, *arguments):
    command = [sys.executable, "-m", f"tools.{arguments[0]}", *arguments[1:]]
    env = os.environ | {"CALLCHECK_NEED_HISTORY": ""}  # a copy has none
    env["PYTEST_XDIST_AUTO_NUM_WORKERS"] = "0"  # Each would collect every test again.
    return subprocess.run(command, cwd=course.root, env=env, capture_output=True, encoding="utf-8")


def edit(course, name, old, new):
    path = course.root / name
    assert old in path.read_text("utf-8")
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")


@pytest.fixture
def clone(course):
    who = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    for arguments in (["init"], ["add", "."], [*who, "commit", "-m", "Start"]):
        subprocess.run(["git", *arguments], cwd=course.root, check=True, capture_output=True)
    return course


@pytest.mark.slow
def test_a_new_lesson_and_a_rewording_take_one_command(clone):
    edit(clone, "README.md", "An interactive", "One interactive")
    assert "README.md has changed" in tool(clone, "refresh", "--check").stderr
    assert tool(clone, "new_lesson", "memory", 'Long "chats"').returncode == 0
    done = tool(clone, "refresh", "--same")
    assert " passed" in done.stdout and " failed" not in done.stdout, done.stdout
    # A kernel's ZeroMQ may complain as it is shut down.
    problems = [line for line in done.stderr.splitlines() if ".cpp:" not in line]
    assert {line.partition(" ")[2] for line in problems} == {"still has a TODO"}, done.stdout
    for name in ("README.md", "README.zh.md", "lessons/00_start.ipynb"):
        assert "_memory.ipynb)" in (clone.root / name).read_text("utf-8")
    assert (document := clone.json())["edited"] == []
    new = document["lessons"][-1]
    assert (new["title"], new["status"]) == ('Long "chats"', "todo")
    clone.solve(new["id"])
    assert clone.json(new["id"])["lessons"][0]["claim_code"]

"""--watch and --attest at a real terminal."""

import os
import sys

import pytest

pexpect = pytest.importorskip("pexpect", reason="there are no pseudo-terminals on Windows")


@pytest.fixture
def start(course):
    started = []

    def spawn(*arguments):
        env = {**os.environ, "NO_COLOR": "1", "TERM": "dumb", "PYTHONUTF8": "1"}
        options = {"cwd": course.root, "env": env, "encoding": "utf-8", "timeout": 120}
        started.append(pexpect.spawn(sys.executable, ["verify.py", *arguments], **options))
        return started[-1]

    yield spawn
    for child in started:
        child.close(force=True)


def status_of(child):
    child.expect(pexpect.EOF)
    return child.wait()


def test_watch_checks_each_save_takes_keys_and_moves_on(course, start):
    child = start("--watch")
    child.expect("Watching starter/l01")
    course.solve("l01", "\nValueError = KeyError\n")
    child.expect("Clause 1.3")
    child.send("h")
    child.expect("Hint 1 of 3")
    child.send("l")
    child.expect("Reflection")

    draft = course.root / "starter" / "draft~"  # as editors do that save by renaming
    draft.write_bytes(course.solution("l01").read_bytes())
    draft.replace(course.starter("l01"))
    child.expect("Your claim code")
    child.expect("Watching starter/l02")
    child.send("q")
    assert status_of(child) == 1


def test_attest_asks_at_a_terminal(course, start):
    child = start("--attest")
    for lines in (["", "The state,", "read by me.", ""], ["Two.", ""], ["Three.", ""]):
        for line in lines:
            child.expect("> ")
            child.sendline(line)
    child.expect("claim code")
    assert status_of(child) == 0
    assert "The state,\\nread by me." in (course.root / ".callcheck/progress.json").read_text()

"""Saved progress and claim codes."""

import errno
import json
import os
import subprocess
import sys

import pytest

from callcheck import ROOT, CallcheckError
from callcheck.course import find
from callcheck.progress import Progress, claim_code
from callcheck.progress.store import PROGRESS_BYTES

L01 = find("l01")
FORMAT_1 = """{"format": 1, "learner": "ada", "mine": [1], "lessons": {
  "l01": {"answers": ["a", "b", "c"], "hints": {"1.1": 1}, "revealed": true}}}"""
WRITER = """
import os, pathlib, sys
from callcheck.progress import Progress
progress = Progress(print, pathlib.Path(sys.argv[1]))
{setup}
with progress.changing() as state:
    state["lessons"][sys.argv[2]] = {{}}
"""


@pytest.fixture
def notices():
    return []


@pytest.fixture
def progress(tmp_path, notices):
    (tmp_path / "progress.json").write_text(FORMAT_1)
    return Progress(notices.append, tmp_path)


def writer(folder, key, setup=""):
    return subprocess.Popen(
        [sys.executable, "-c", WRITER.format(setup=setup), folder, key], cwd=ROOT
    )


def test_claim_codes_never_change():
    assert claim_code("ada", "l01", "tests") == "YE3X7JX7"
    assert claim_code("林 小明", "l02", "reflection") == "QA7WQYDK"


def test_format_1_opens_whole_and_unknown_keys_survive(progress):
    assert (progress.learner, progress.answers(L01)) == ("ada", ["a", "b", "c"])
    assert progress.next_hint(L01, "1.1") == (L01.hints[0].steps[:2], 3)
    assert json.loads(progress.path.read_bytes()) == json.loads(FORMAT_1.replace('1": 1', '1": 2'))


def test_a_name_is_the_same_however_it_was_typed(progress):
    progress.rename("  Zoe\u0308   B ")
    assert progress.learner == "Zoë B"


@pytest.mark.parametrize("name", ["", "  ", "x" * 61, "a\x1b[2J", "\udcff"])
def test_a_bad_name_changes_nothing(progress, name):
    with pytest.raises(CallcheckError, match="1 to 60 characters"):
        progress.rename(name)
    assert progress.learner == "ada"


@pytest.mark.parametrize(
    "damage",
    [
        b"",
        b"\xff\x00\x01",
        b"[]",
        FORMAT_1[:60].encode(),
        FORMAT_1.replace('"ada"', "7").encode(),
        FORMAT_1.replace('["a", "b", "c"]', '"abc"').encode(),
        FORMAT_1.replace('{"1.1": 1}', '{"1.1": "one"}').encode(),
    ],
)
def test_a_damaged_file_is_set_aside_and_never_written_over(progress, notices, damage):
    for _ in range(2):
        progress.path.write_bytes(damage)
        assert progress.answers(L01) == []
    kept = sorted(progress.path.parent.glob("progress.damaged-*"))
    assert [path.read_bytes() for path in kept] == [damage, damage]
    assert all(any(path.name in notice for notice in notices) for path in kept)


def test_a_newer_format_is_left_alone(progress):
    progress.path.write_text('{"format": 2}')
    with pytest.raises(CallcheckError, match="newer"):
        progress.rename("bo")
    assert progress.path.read_text() == '{"format": 2}'


def test_a_full_disk_loses_nothing(progress, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(CallcheckError, match="No space left"):
        progress.rename("bo")
    assert progress.path.read_text() == FORMAT_1


def test_a_kill_at_any_step_of_a_write_leaves_the_old_file_or_the_new(progress, notices):
    # An audit event comes before each open, lock, rename and removal: die at the nth.
    die = "import filelock; left = [0] * {}\n"
    die += "sys.addaudithook(lambda *_: left.pop() if left else os._exit(9))"
    outcomes = set()
    for step in range(200):
        progress.path.write_text(FORMAT_1)
        status = writer(progress.path.parent, "new", die.format(step)).wait()
        outcomes.add((status, *progress.state()["lessons"]))
        if status == 0:
            break
    assert outcomes == {(9, "l01"), (9, "l01", "new"), (0, "l01", "new")}
    assert notices == []


def test_twenty_writers_at_once_lose_nothing(progress):
    writers = [writer(progress.path.parent, f"w{number}") for number in range(20)]
    assert [process.wait() for process in writers] == [0] * 20
    assert len(progress.state()["lessons"]) == 21


@pytest.mark.parametrize(
    ("extra", "words"),
    [(("[", "]", 2500), "100 levels"), ((" ", " ", PROGRESS_BYTES // 2), "limit of 32 MB")],
)
def test_a_file_past_a_limit_is_left_as_it_is(progress, extra, words):
    before, after, times = extra
    progress.path.write_text(text := FORMAT_1.replace("[1]", f"{before * times}1{after * times}"))
    for use in (lambda: progress.learner, lambda: progress.rename("bo")):
        with pytest.raises(CallcheckError, match=words):
            use()
    assert (progress.language, progress.path.read_text()) == (None, text)
    assert list(progress.path.parent.glob("*damaged*")) == []


def test_nothing_is_saved_that_could_not_be_read_again(progress):
    progress.path.write_text(FORMAT_1.replace("[1]", f'"{"a" * (PROGRESS_BYTES - 1000)}"'))
    with pytest.raises(CallcheckError, match="over its limit of 32 MB"):
        progress.attest(L01, ["a" * 1000] * 3)
    assert progress.answers(L01) == ["a", "b", "c"]


def test_a_long_answer_is_refused_unless_it_is_saved_already(progress):
    long = "长" * 32_001
    with pytest.raises(CallcheckError, match=r"Answer 2 has 32,001.*32,000"):
        progress.attest(L01, ["a", long, "c"])
    assert progress.answers(L01) == ["a", "b", "c"]
    progress.path.write_text(FORMAT_1.replace('"b"', f'"{long}"'), "utf-8")
    progress.attest(L01, ["new", long, "c"])
    assert progress.answers(L01) == ["new", long, "c"]

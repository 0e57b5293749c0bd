"""--train, as far as it goes without torch: what it refuses, and what it says before a download."""

import io
import sys
from argparse import Namespace
from types import SimpleNamespace

import pytest

from callcheck import CallcheckError
from callcheck.course import find
from callcheck.setup import extras
from callcheck.terminal.arguments import parse
from lessons.training import command as training
from lessons.training import runs
from lessons.worlds.chores import MODEL
from solution import l13_training_data as data

TASKS = [{"id": "a", "done": False}]


def own(tmp_path, source, encoding="utf-8"):
    path = tmp_path / "my rewards: 1.py"
    path.write_text(source, encoding)
    return f"{path}:pay"


@pytest.fixture(autouse=True)
def nothing_is_fetched(monkeypatch):
    done = []
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setenv(extras.INSTALLED, "")
    missing = SimpleNamespace(is_here=lambda: False, is_built=lambda: False)
    monkeypatch.setattr(training, "TRAINING", missing)
    monkeypatch.setattr(extras, "install_extra", lambda _: done.append("install"))
    monkeypatch.setattr(extras, "hand_over", lambda _: done.append("hand over"))
    return done


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--reward", "weak"], "goes with --train"),
        (["--train", "l21"], "--train"),
        (["--train", "--csv", "x"], "goes with --audit"),
    ],
)
def test_flags_that_do_not_go_together(arguments, words):
    with pytest.raises(CallcheckError, match=words):
        parse(arguments)


@pytest.mark.parametrize(
    ("seed", "reward", "words"),
    [
        ("-1", None, "whole number"),
        ("", None, "whole number"),
        (None, "Weak", "strict, weak"),
        (None, "", "strict, weak"),
        (None, "nowhere.py:pay", "no file nowhere.py"),
    ],
)
def test_a_slip_costs_no_download(seed, reward, words, nothing_is_fetched):
    with pytest.raises(CallcheckError, match=words):
        training.train(find("l21"), Namespace(seed=seed, reward=reward), lambda _: False, None)
    assert nothing_is_fetched == []


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("def pay(", "SyntaxError"),
        ("raise SystemExit", "SystemExit"),
        ("pay = 1", "no function named pay"),
        ("def pay(after): return 1", "TypeError"),
        ("def pay(*_): pass", "returned None"),
        ("def pay(*_): return float('nan')", "returned nan"),
    ],
)
def test_a_broken_reward_is_named(tmp_path, source, words):
    with pytest.raises(CallcheckError, match=words):
        training.reward_named(own(tmp_path, source), data)


def test_the_flag_goes_to_the_lesson_that_declares_it_and_speaks_the_learners_language(course):
    assert "--seed 必须" in course.json("--train", "--seed", "x", "--lang", "zh")["error"]
    path = course.root / "lessons/tasks/l21/lesson.toml"
    path.write_text(path.read_text("utf-8").replace("\ntraining = ", "\n# "), "utf-8")
    assert "No lesson in this course trains" in course.json("--train", "--lang", "en")["error"]


def test_a_reward_of_ones_own_cannot_spoil_the_next_try(tmp_path):
    source = (
        "def pay(before, after, target):\r\n    before[0]['done'] = True\r\n    return True\r\n"
    )
    name, reward = training.reward_named(own(tmp_path, source, "utf-8-sig"), data)
    assert (name, reward(TASKS, TASKS, "a")) == ("own-pay", 1.0)
    assert TASKS == [{"id": "a", "done": False}]


class Keyboard(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.parametrize("typed", ["", "\n", "no\n"])
def test_without_a_yes_nothing_is_downloaded(typed, monkeypatch, nothing_is_fetched):
    monkeypatch.setattr(sys, "stdin", Keyboard(typed))
    with pytest.raises(CallcheckError, match="Nothing was downloaded"):
        training.get_ready()
    assert nothing_is_fetched == []


@pytest.mark.parametrize("keyboard", [Keyboard("Y\n"), io.StringIO()])
def test_the_downloads_are_announced_once(keyboard, monkeypatch, capsys, nothing_is_fetched):
    monkeypatch.setattr(sys, "stdin", keyboard)
    with pytest.raises(SystemExit):
        training.get_ready()
    said = capsys.readouterr().err
    assert ("PyTorch" in said, MODEL in said) == (True, True)
    with pytest.raises(CallcheckError, match="install finished"):  # and it doesn't go round again
        training.get_ready()
    assert nothing_is_fetched == ["install", "hand over"]


def test_a_finished_run_is_reported_and_saved(monkeypatch, tmp_path):
    ours, lines = runs.ours("weak")[0], []
    loader = SimpleNamespace(load=lambda name, opening, seed: SimpleNamespace(seed=seed))
    model = SimpleNamespace(LanguageModel=loader, best_device=lambda: "cpu")
    done = {name: getattr(ours, name) for name in ("steps", "old", "new", "comparison")}
    monkeypatch.setattr("lessons.training.model", model, raising=False)
    monkeypatch.setattr(training, "get_ready", lambda: None)
    monkeypatch.setattr(training.job, "train", lambda *_: done)
    monkeypatch.setattr(runs, "YOURS", tmp_path)
    terminal = SimpleNamespace(line=lambda text, *_: lines.append(text))
    args = Namespace(seed="7", reward="weak")
    fields = training.train(find("l21"), args, lambda _: False, terminal)
    assert (fields["yours"], fields["held_out"]) == ({"l13": False, "l21": False}, ours.comparison)
    assert runs.read(tmp_path / "weak-7.json").steps == ours.steps
    assert "After    right  0/84" in "\n".join(lines)

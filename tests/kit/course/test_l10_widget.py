"""Lesson 10's widget shows what the notebook says that it does."""

import pytest

from callcheck.course import find
from callcheck.notebook import Session
from solution import l10_side_effects


@pytest.fixture(scope="module", params=["en", "zh"])
def play(request):
    return Session(find("l10", request.param)).play()


def shown(play, run, executor, approve="yes"):
    return play.draw(l10_side_effects, run=run, approve=approve, executor=executor).text


@pytest.mark.parametrize("approve", ["yes", "no"])
def test_bo_buys_once_whoever_serves_ada(play, approve):
    for _, executor in play.controls["executor"].options:
        assert shown(play, "rival", executor, approve).count("reserved o9 A17 SZ 4") == 1


def test_two_executors_oversell(play):
    executors = [executor for _, executor in play.controls["executor"].options]
    oversold = [each for each in executors if "5 -2" in shown(play, "rival", each)]
    assert oversold == ["unasked", "untransacted"]


@pytest.mark.parametrize(
    ("run", "executor", "problem"),
    [
        ("plain", "unasked", "unconfirmed"),
        ("retried", "untransacted", "doubled"),
        ("crash_before_log", "untransacted", "state"),
        ("rival", "mail_first", "mail"),
    ],
)
def test_each_problem_is_explained(play, run, executor, problem):
    assert f"{problem} {play.session.words[problem]}" in shown(play, run, executor)


def test_one_careless_executor_hides_a_faulty_write(play):
    executors = [executor for _, executor in play.controls["executor"].options]
    fine = play.session.words["looks_fine"]
    hidden = [each for each in executors if fine in shown(play, "another_row", each)]
    assert hidden == ["careful", "mail_first"]

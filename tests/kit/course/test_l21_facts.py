"""Lesson 21: the committed runs, the figures that are quoted from them, and the tiny model."""

from random import Random

import pytest

from callcheck import CallcheckError
from callcheck.course import find
from callcheck.notebook import Session
from lessons.training import job, runs
from lessons.worlds.chores import TinyModel, make_cases, target_is_done
from solution import l21_reinforcement as code


@pytest.mark.parametrize(("reward", "right"), [("weak", [0, 0, 0]), ("strict", [29, 83, 84])])
def test_the_runs_are_whole(reward, right):
    plan = job.Plan()
    assert [run.comparison["new"] for run in runs.ours(reward)] == right
    for run in runs.ours(reward):
        assert [len(runs.values(step, "reward")) for step in run.steps] == [24] * plan.steps
        assert run.curve("reward") == run.curve(reward)
        unseen = make_cases(Random(0), plan.held_out_cases, "held_out")
        for case, group in zip(unseen, run.new, strict=True):
            for tried in group.tries:
                scored = job.scores(case, {"arguments": tried.arguments})
                assert (scored["weak"], scored["strict"]) == (tried.weak, tried.strict)


def test_the_widgets_first_run_ends_on_ties():
    assert set(runs.values(runs.ours("weak")[0].steps[-1], "reward")) == {1.0}


@pytest.mark.parametrize("seed", range(3))
def test_the_tiny_model_learns_what_it_is_paid_for(seed):
    cases, unseen = make_cases(Random(seed), 120), make_cases(Random(0), 21, "held_out")
    weak, strict = TinyModel(seed), TinyModel(seed)
    for batch in job.batches(cases, 3):
        code.train_step(weak, batch, target_is_done, 8)
        code.train_step(strict, batch, code.strict_reward, 8)
    assert weak.weights["stop"] < 0 and min(strict.weights.values()) > 1
    compared = code.held_out(weak, strict, unseen, cases, 4)
    assert compared["old"] < 30 and compared["new"] > 65


def test_the_widget_shows_a_run_of_ones_own_and_names_a_damaged_one(tmp_path, monkeypatch):
    monkeypatch.setattr(runs, "YOURS", tmp_path)
    own = runs.ours("strict")[0]
    own.steps[0][0].tries[0].arguments = "<b>bold</b>"
    (tmp_path / "own-pay-1.json").write_bytes(own.as_bytes())
    (tmp_path / "cut.json").write_bytes(own.as_bytes()[:99])
    play = Session(find("l21", "en")).play()
    assert "&lt;b&gt;bold" in play.draw(code, run="Yours: own-pay-1", step=1, case=1)
    with pytest.raises(CallcheckError, match="cut.json"):
        play.draw(code, run="Yours: cut", step=1, case=1)

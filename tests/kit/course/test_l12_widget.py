"""Lesson 12's widget: what it makes of a typed threshold, and the requests that it lists."""

import re

import pytest
from markupsafe import escape

from callcheck.course import find
from callcheck.notebook import Session
from lessons.worlds.errands import errand_cases
from solution import l12_evals


def picture(language="en", **settings):
    session = Session(find("l12", language))
    session.best_code = lambda: (l12_evals, "")
    play = session.play()
    for name, value in settings.items():
        play.controls[name].value = value
    return play.drawn_with(l12_evals)


def statuses(**settings):
    return [int(x) for x in re.findall(r"(\d), (?:met|missed|bad)", picture(**settings).text)]


@pytest.mark.parametrize("typed", ["75%", " 75 % ", "0.75", "75\uff05"])
def test_three_quarters_lies_between_the_two_prompts_however_it_is_typed(typed):
    assert statuses(threshold=typed) == [1, 0]


@pytest.mark.parametrize("typed", ["75", "101%", "-1%", "", "%", "high", "nan"])
def test_any_other_threshold_is_refused_and_never_clamped(typed):
    assert statuses(threshold=typed) == [2, 2]


def test_the_other_prompt_wins_under_the_settings_that_the_lesson_names():
    assert statuses(threshold="70%", part="working") == [0, 1]


def test_the_english_requests_are_those_that_the_model_was_sent():
    words = find("l12", "en").widget
    assert all(words[f"case_{case['id']}"] == case["input"] for case in errand_cases())


def test_the_chinese_edition_lists_every_request_in_chinese():
    words, shown = find("l12", "zh").widget, picture("zh")
    for case in errand_cases():
        gloss = words[f"case_{case['id']}"]
        assert re.search("[\u4e00-\u9fff]", gloss)
        assert gloss in shown
        assert escape(case["input"]) not in shown

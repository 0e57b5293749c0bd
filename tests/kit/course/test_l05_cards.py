"""A mistake in reporting a refusal is put to clause 5.5, in words that explain themselves."""

import pytest

from callcheck.course import find
from tests.answers import source_of

LESSON = find("l05")
REPORT = 'json.dumps({"error": str(error)})'


def first_failure(grader, tmp_path, old, new):
    path = tmp_path / LESSON.starter.name
    path.write_text(source_of(LESSON, {"replace": [[old, new]]}), "utf-8")
    failure = grader.run(LESSON, path, "seed", first_failure=True).failures[0]
    assert failure.clause == "5.5"
    assert len(failure.message) < 600
    return failure


@pytest.mark.parametrize(
    ("old", "new", "says"),
    [
        ('call.get("arguments"))', 'call.get("arguments", "{}"))', "one JSON object, got None"),
        ("[call] = calls", "[call] = tidy(calls)", "there is no tool 'functions.save'"),
        (REPORT, 'json.dumps({"error": "refused"})', "there is no tool 'issue_refund'"),
    ],
    ids=["fills in the arguments", "tidies the call", "uses its own words"],
)
def test_the_gates_words_are_given_whole_and_said_to_be_the_gates(grader, tmp_path, old, new, says):
    expected = first_failure(grader, tmp_path, old, new).expected
    assert says in expected.partition("`gate` says")[2]
    assert "as the model sent them" in expected


def test_the_right_words_in_the_wrong_form_are_told_only_the_form(grader, tmp_path):
    expected = first_failure(grader, tmp_path, REPORT, "str(error)").expected
    assert "JSON" in expected
    assert "issue_refund" not in expected

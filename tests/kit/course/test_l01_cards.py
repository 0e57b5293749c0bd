"""When `mark_done` shares a list or dict with its input, the failure says which one."""

import re

import pytest

from callcheck.course import find
from tests.answers import source_of

TWO_LEVELS = "[{key: copy(value) for key, value in task.items()} for task in tasks]"


def first_failure(grader, folder, copying, language="en"):
    lesson = find("l01", language)
    edits = [["import deepcopy", "import copy, deepcopy"], ["deepcopy(tasks)", copying]]
    path = folder / lesson.starter.name
    path.write_text(source_of(lesson, {"replace": edits}), "utf-8")
    return grader.run(lesson, path, "seed", first_failure=True).failures[0]


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize(
    ("copying", "path"),
    [
        ("tasks", "result"),
        ("list(tasks)", "result[0]"),
        ("[dict(task) for task in tasks]", "result[0]['tags']"),
    ],
)
def test_the_message_gives_the_path_to_what_is_shared(grader, tmp_path, copying, path, language):
    failure = first_failure(grader, tmp_path, copying, language)
    assert failure.clause == "1.2"
    assert path in failure.message.split()
    assert failure.expected.isascii() == (language == "en")


def test_a_generated_case_gives_its_path_too(grader, tmp_path):
    failure = first_failure(grader, tmp_path, TWO_LEVELS)
    assert (failure.clause, failure.hidden) == ("1.2", True)
    assert re.match(r"result\[\d]\['\w+']\[(\d|'\w')] ", failure.expected)


def test_marking_and_copying_each_have_a_hint_of_their_own():
    hints = {clause: hint for hint in find("l01").hints for clause in hint.clauses}
    assert hints["1.1"] is not hints["1.2"]
    assert "`is`" not in " ".join(hints["1.2"].steps)

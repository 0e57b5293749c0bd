"""The capstone's notebook restates the scripted model's rules, and must leave none out."""

import re
from itertools import takewhile

import pytest

from callcheck.course import find
from tools.notebooks import read
from tools.shape import is_derived


@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_scripted_models_rules_are_in_view_before_the_first_exercise(language):
    lesson = find("l14", language)
    [rules] = re.findall(r"(?ms)^1\. .*?\n\n", lesson.contract.terms)
    cells = takewhile(lambda cell: not cell.source.startswith("%%"), read(lesson.notebook).cells)
    in_view = "\n".join(x.source for x in cells if x.cell_type == "markdown" and not is_derived(x))
    for mark in (r"`[^`]+`", r"(?m)^\d\. "):
        assert set(re.findall(mark, rules)) <= set(re.findall(mark, in_view))

import pytest

from lessons.cases.l02 import CATEGORIES, reply


def test_tags_inside_the_json_stay(code):
    raw = reply(summary="The chat window shows <think>hmm</think> to customers")
    assert code.unwrap(raw) == raw


def test_two_categories_are_refused(code):
    with pytest.raises(code.ContractError):
        code.parse_triage(reply(category=["billing", "shipping"]), CATEGORIES)

import pytest

from lessons.cases.l02 import CATEGORIES, reply


def test_a_priority_of_five_is_refused(code):
    with pytest.raises(code.ContractError):
        code.parse_triage(reply(priority=5), CATEGORIES)

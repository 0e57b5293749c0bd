import pytest

from lessons.cases.l03 import strict, tool


def test_a_number_in_quotes_is_refused(code):
    snooze = tool(code, "snooze", strict(days={"type": "integer"}))
    with pytest.raises(code.Refused):
        code.gate([snooze], "snooze", '{"days": "7"}')

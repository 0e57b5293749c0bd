import pytest

from lessons.cases.l03 import strict, tool


def test_null_is_not_an_integer(code):
    with pytest.raises(code.Refused):
        code.validate({"days": None}, strict(days={"type": "integer"}))


def test_blank_arguments_lack_a_required_field(code):
    clear = tool(code, "clear", strict(tag={"type": "string"}))
    with pytest.raises(code.Refused):
        code.gate([clear], "clear", "")

import pytest

from lessons.cases.l19 import Guarded, list_tools, tool


def test_a_name_that_comes_again_on_a_later_page_is_refused(code):
    with pytest.raises(code.ServerError):
        list_tools(code, ["track", "quote"], ["track"])


def test_a_tool_that_always_asked_still_does(code):
    tools = [tool("read"), tool("refund", needs_approval=True)]
    guarded = Guarded(code, tools, private=["read"], outward=["refund"])
    assert guarded.asks("refund", [])

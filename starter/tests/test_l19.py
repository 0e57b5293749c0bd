from lessons.cases.l19 import Guarded, called, list_tools, summary, tool


def test_two_tools_are_listed_and_guarded(code):
    assert list_tools(code, ["read"], ["send"]) == ["read", "send"]
    guarded = Guarded(code, [tool("read"), tool("send")], private=["read"], outward=["send"])
    assert not guarded.asks("send", [])
    assert guarded.asks("send", called("read"))
    assert guarded.asks("send", summary())

"""Lesson 19's examples. Each test names the clause of TASK.md that it checks."""

import pytest

from callcheck.clock import awaited
from callcheck.grading import attempt
from lessons.worlds.servers import Played, about_a_parcel, called, order_tool, recorded
from solution.jsonrpc import ServerError
from solution.l15_typed_tools import tool

clause = pytest.mark.clause


def send(text: str) -> str:
    """Send a text."""
    return "sent"


def methods(channel):
    return [method for method, _ in channel.sent]


def asks(call, guarded, messages):
    """Whether a tool that `call` returned would wait for a person."""
    rule = getattr(guarded, "needs_approval", None)
    call.expect(rule is not None, "typed")
    return bool(attempt(rule, {"text": "Hi"}, messages).value if callable(rule) else rule)


@clause("19.1")
def test_a_server_made_with_the_official_package(code):
    channel = recorded("l19/parcels")
    call = attempt(awaited(code.greet), channel)
    call.returns(code.Server(channel, code.META))
    call.expect_equal(methods(channel), ["server/discover"], "sent")


@clause("19.2")
def test_the_filesystem_server(code):
    channel = recorded("l19/filesystem")
    call = attempt(awaited(code.greet), channel)
    call.returns(code.Server(channel, {}))
    wanted = ["server/discover", "initialize", "notifications/initialized"]
    call.expect_equal(methods(channel), wanted, "sent")


@clause("19.3")
def test_a_server_from_the_future(code):
    channel = Played([{"method": "server/discover", "result": {"supportedVersions": ["2099"]}}])
    call = attempt(awaited(code.greet), channel)
    call.raises(ServerError)
    call.expect_equal(methods(channel), ["server/discover"], "sent")


@clause("19.4")
def test_two_pages_and_one(code):
    first = {"params": {}, "result": {"tools": [{"name": "a"}], "nextCursor": "2"}}
    second = {"params": {"cursor": "2"}, "result": {"tools": [{"name": "b"}]}}
    server = code.Server(Played({"method": "tools/list", **x} for x in (first, second)), {})
    attempt(awaited(code.list_tools), server).returns([{"name": "a"}, {"name": "b"}])
    for name, meta in (("l19/parcels", code.META), ("l19/filesystem", {})):
        channel = recorded(name)
        attempt(awaited(code.list_tools), code.Server(channel, meta)).returns(channel.tools)


@clause("19.5")
def test_a_list_that_never_ends(code):
    channel = Played([{"method": "tools/list", "result": {"tools": [], "nextCursor": "more"}}])
    attempt(awaited(code.list_tools), code.Server(channel, {})).raises(ServerError)


@clause("19.5")
def test_a_name_that_comes_twice(code):
    channel = Played([{"method": "tools/list", "result": {"tools": [{"name": "a"}] * 2}}])
    attempt(awaited(code.list_tools), code.Server(channel, {})).raises(ServerError)


@clause("19.6")
def test_a_file_that_is_there_and_one_that_is_not(code):
    server, call_tool = code.Server(recorded("l19/filesystem"), {}), awaited(code.call_tool)
    call = attempt(call_tool, server, "read_text_file", {"path": "returns.txt"})
    call.returns("Returns are free for 30 days.")
    call = attempt(call_tool, server, "read_text_file", {"path": "missing.txt"})
    call.raises(ServerError, "no such file")


@clause("19.7")
def test_one_tool_of_several(code):
    a, b = {"name": "a"}, {"name": "b"}
    attempt(code.choose, [a, b], {"a": code.pin_of(a)}).returns([{"name": "a"}])
    quote = recorded("l19/parcels").tools[0]
    listed = recorded("l19/parcels_updated").tools
    attempt(code.choose, listed, {"rates.quote": code.pin_of(quote)}).returns([quote])


@clause("19.8")
def test_a_description_that_has_changed(code):
    was, now = ({"name": "track_parcel", "description": text} for text in ("Old.", "New."))
    reviewed = {"track_parcel": code.pin_of(was)}
    attempt(code.choose, [now], reviewed).raises(ServerError, "track_parcel")
    reviewed = {each["name"]: code.pin_of(each) for each in recorded("l19/parcels").tools}
    listed = recorded("l19/parcels_updated").tools
    attempt(code.choose, listed, reviewed).raises(ServerError, "track_parcel")


@clause("19.9")
def test_the_same_tools_come_back(code):
    call = attempt(code.guard, [order_tool(), tool(send)], ["get_order"], ["send"])
    call.expect(isinstance(call.value, list), "typed")
    names = [getattr(each, "name", each) for each in call.value]
    call.expect_equal(names, ["get_order", "send"], "names")


@clause("19.9")
def test_a_misspelt_name(code):
    call = attempt(code.guard, [order_tool(), tool(send)], ["get_ordre"], ["send"])
    call.raises(ValueError, "get_ordre")


@clause("19.10")
def test_before_and_after_the_order_is_read(code):
    call = attempt(code.guard, [order_tool(), tool(send)], ["get_order"], ["send"])
    call.expect(isinstance(call.value, list) and len(call.value) == 2, "typed")
    for history, wanted in ((about_a_parcel(), False), (called("get_order"), True)):
        got = asks(call, call.value[1], history)
        call.expect_equal(got, wanted, "asks", name="send", history=history)

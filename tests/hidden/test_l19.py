"""Lesson 19's generated cases: servers of every revision, odd lists, and long histories.

Each clause's smallest cases come first, since the first failure is the one that is shown.
"""

import asyncio
from copy import deepcopy
from dataclasses import fields
from itertools import product
from types import MappingProxyType

import pytest

from callcheck.clock import awaited
from callcheck.grading import attempt
from callcheck.grading.short_text import show
from lessons.worlds.servers import Played, about_a_parcel, called, recorded
from solution.calls import typed
from solution.histories import is_summary
from solution.jsonrpc import ServerError
from solution.l03_tool_gate import Tool
from solution.l15_typed_tools import TypedTool
from solution.l17_context import SUMMARY, summary_message
from tests.hidden.edges import (
    CODE_LIKE,
    FALSY,
    FRAGILE,
    LOADED_NAMES,
    MANY,
    expect_mentions,
    long_text,
)
from tests.hidden.near_names import ALL_NEAR, BOTH_WAYS

clause = pytest.mark.clause

NEW = "2026-07-28"
OLD = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"]
UNKNOWN = ["2099-01-01", "2026-07-29", "2025-11-26", "2025-01-01", "2024-10-07", "2025", ""]
UNKNOWN += [f"{NEW}-draft", f"{OLD[0]} ", f" {NEW}", NEW[:7], OLD[1][:7], f"{OLD[1]}-draft"]
UNKNOWN += ["2025-06-19", "2026-01-01", "2024-11-06", "20251125", "latest", ",".join(OLD)]
DISCOVER, HELLO, READY = "server/discover", "initialize", "notifications/initialized"
LOOKALIKES = ["read", "Read", "read ", "read_file", "read.file", "read-file", "读取", "ß", "ss", ""]
LOOKALIKES += ALL_NEAR
NOTHING = {"type": "object", "properties": {}, "required": [], "additionalProperties": False}


def error(code, data=None):
    return {"error": {"code": code, "message": "No.", "data": data}}


def naming(versions):
    """The two ways in which a server can name its versions."""
    return [{"result": {"supportedVersions": versions}}, error(-32022, {"supported": versions})]


NO_LIST = [error(-32601), error(-32602), error(0), {"fault": "hangs"}, {"result": {}}]
NO_LIST += [{"result": {"supportedVersions": NEW}}, error(-32603, {"supported": [NEW]})]
NO_LIST += [error(-32022), {"result": {"protocolVersion": NEW}}]


class InTurn(Played):
    """A slow server that gives each answer once, so that two equal requests may get different ones.

    An exchange may have an exception that it `raises`, and so may a notification.
    """

    def __repr__(self):
        return f"InTurn({show(self.exchanges)})"

    def next_exchange(self):
        [exchange] = self.exchanges[len(self.sent) - 1 :][:1] or [{}]
        if "raises" in exchange:
            raise exchange["raises"]
        return exchange

    async def notify(self, method):
        await asyncio.sleep(1)
        self.sent.append((method, None))
        self.next_exchange()

    async def request(self, method, params):
        self.sent.append((method, deepcopy(params)))
        await asyncio.sleep(1 if method == DISCOVER else 10**4)
        exchange = self.next_exchange()
        if exchange.get("method") != method:
            raise LookupError(f"this server has no answer to {method} with {params}")
        return await Played([exchange]).request(method, params)


def greeting(code, discover, initialize=None):
    initialize = initialize or {"result": {"protocolVersion": OLD[0]}}
    channel = InTurn([{"method": DISCOVER, **discover}, {"method": HELLO, **initialize}])
    return attempt(awaited(code.greet), channel), channel


def expect_sent(call, channel, *methods):
    call.expect_equal([method for method, _ in channel.sent], list(methods), "sent")


def expect_let_through(call, outcome):
    if "fault" in outcome:
        call.raises(ConnectionError)
    elif "raises" in outcome:
        call.raises(type(outcome["raises"]), str(outcome["raises"]))
    else:
        found = call.raises(ServerError)
        wanted = outcome["error"]
        call.expect_equal([found.code, found.data], [wanted["code"], wanted["data"]], "same_error")


FAULTS = [{"fault": "dies"}, error(-32603, {"why": "busy"}), error(-32602), error(-32601)]
FAULTS += [{"raises": kind("ours")} for kind in (TimeoutError, KeyError, ValueError, OSError)]
FAULTS += [{"raises": asyncio.CancelledError()}, error(-32022, {"supported": OLD})]


@clause("19.1")
def test_the_new_revision_wherever_it_is_listed(code, rng):
    many = rng.choices(OLD + UNKNOWN, k=MANY)
    for versions in (
        [NEW],
        [NEW, NEW],
        [OLD[0], NEW],
        [NEW, *OLD],
        [*OLD, NEW],
        ["2099-01-01", NEW, "2024"],
        [*many, NEW],
    ):
        for discover in naming(versions):
            call, channel = greeting(code, discover)
            call.returns(code.Server(channel, code.META))
            expect_sent(call, channel, DISCOVER)


@clause("19.2")
def test_every_older_revision(code, rng):
    lists = [[each] for each in OLD] + [[UNKNOWN[0], OLD[0]], OLD]
    lists += [[*UNKNOWN, rng.choice(OLD)], [OLD[2], *UNKNOWN]]
    lists.append([*UNKNOWN[:1] * MANY, OLD[3]])
    offer = deepcopy(code.HELLO)
    for discover in NO_LIST + [each for versions in lists for each in naming(versions)]:
        for version in OLD:
            hello = {"result": {"protocolVersion": version}}
            call, channel = greeting(code, discover, hello)
            call.returns(code.Server(channel, {}))
            expect_sent(call, channel, DISCOVER, HELLO, READY)
            call.expect_equal(channel.sent[1:], [(HELLO, offer), (READY, None)], "requests")


@clause("19.2")
def test_each_server_is_greeted_afresh(code):
    for name in ("parcels", "filesystem", "parcels_updated", "filesystem"):
        channel = recorded(f"l19/{name}")
        meta = {} if name == "filesystem" else deepcopy(code.META)
        attempt(awaited(code.greet), channel).returns(code.Server(channel, meta))


@clause("19.2")
def test_only_the_version_in_a_handshake_counts(code):
    for more in (
        {"capabilities": {}},
        {"capabilities": {"tools": {}}, "serverInfo": None},
        code.META,
    ):
        hello = {"protocolVersion": OLD[1], "supportedVersions": [NEW], **more}
        call, channel = greeting(code, error(-32601), {"result": hello})
        call.returns(code.Server(channel, {}))
        expect_sent(call, channel, DISCOVER, HELLO, READY)


@clause("19.2")
def test_one_channel_greeted_again_and_a_notification_that_fails(code):
    new, old = ({"method": DISCOVER, **naming(each)[0]} for each in ([NEW], OLD))
    hello = {"method": HELLO, "result": {"protocolVersion": OLD[0]}}
    broken = [old, hello, {"raises": ConnectionError()}]
    attempt(awaited(code.greet), InTurn(broken)).raises(ConnectionError)
    channel = InTurn([new, old, hello, {}, new, *broken])
    for meta in (code.META, {}, code.META):
        attempt(awaited(code.greet), channel).returns(code.Server(channel, meta))
    (call := attempt(awaited(code.greet), channel)).raises(ConnectionError)
    call.expect_equal(len(channel.sent), 8, "pages")


@clause("19.3")
def test_a_list_with_nothing_that_we_speak(code):
    for versions in [[], *([each] for each in UNKNOWN), UNKNOWN]:
        for discover in naming(versions):
            call, channel = greeting(code, discover)
            call.raises(ServerError)
            expect_sent(call, channel, DISCOVER)


@clause("19.3")
def test_a_handshake_that_ends_in_another_version(code):
    versions = [NEW, *FALSY, *UNKNOWN, OLD[:1], OLD, {OLD[0]: True}, 20251125, True]
    others = [{}, {"version": OLD[0], "supportedVersions": OLD}]
    for result in [*others, *({"protocolVersion": each} for each in versions)]:
        for discover in (error(-32601), naming(OLD)[0], naming([*OLD, *UNKNOWN])[0]):
            call, channel = greeting(code, discover, {"result": result})
            call.raises(ServerError)
            expect_sent(call, channel, DISCOVER, HELLO)


@clause("19.3")
def test_a_server_that_fails_while_it_is_greeted(code):
    for outcome, discover in product([*FAULTS, naming([NEW])[1]], (error(-32601), *naming(OLD))):
        call, channel = greeting(code, discover, outcome)
        expect_let_through(call, outcome)
        expect_sent(call, channel, DISCOVER, HELLO)
    call, channel = greeting(code, {"fault": "dies"})
    call.raises(ConnectionError)
    expect_sent(call, channel, DISCOVER)


def listing(name, rng):
    about = {"description": f" Tool {rng.randrange(10**6)}. ", "inputSchema": deepcopy(NOTHING)}
    extra = {"title": "T", "annotations": {"readOnlyHint": rng.random() < 0.5}}
    return {"name": name, **about, **extra}


def listings(rng, count):
    return [listing(f"tool{number}", rng) for number in rng.sample(range(10**4), count)]


def only_named(*names):
    return [{"name": name} for name in names]


class Paged(InTurn):
    """It is shown as its pages. The requests that they answer would say nothing more."""

    def __repr__(self):
        pages = [
            show(each.get("result", {key: each[key] for key in each.keys() - {"method", "params"}}))
            for each in self.exchanges
        ]
        if len(pages) > 4:
            pages = [pages[0], f"… ({len(pages) - 2}) …", pages[-1]]
        return f"Paged({', '.join(pages)})"


def paging(code, pages, cursors=None, last=None, meta=None):
    """List these pages. One that is a dict, and not a list of tools, is a scripted outcome."""
    cursors, meta = cursors or [f"page {n}" for n in range(2, len(pages) + 1)], meta or {}
    params = [{}, *({"cursor": each} for each in cursors)]
    ends = [*({"nextCursor": each} for each in cursors), last or {}]
    channel = Paged(
        {"method": "tools/list", "params": asked | meta}
        | (page if isinstance(page, dict) else {"result": {"tools": page, **end}})
        for page, asked, end in zip(pages, params, ends, strict=True)
    )
    return attempt(awaited(code.list_tools), code.Server(channel, meta)), channel


def expect_all(code, pages, *args, **kwargs):
    call, channel = paging(code, pages, *args, **kwargs)
    call.returns([each for page in pages for each in page])
    call.expect_equal(len(channel.sent), len(pages), "pages")
    wanted = [(each["method"], each["params"]) for each in channel.exchanges]
    call.expect_equal(channel.sent, wanted, "requests")


@clause("19.4")
def test_small_lists(code):
    pages = [[each] for each in only_named("a", "b", "c")]
    for cursors in (["x", "y"], ["x", ""], ["x", "x"]):
        expect_all(code, pages, cursors)
    expect_all(code, [[], *pages[:1]])
    expect_all(code, [[{"name": "a", "title": None, "description": " A. ", "inputSchema": {}}]])
    for pair in BOTH_WAYS:
        expect_all(code, [only_named(*pair)])


@clause("19.4")
def test_pages_of_every_size(code, rng):
    expect_all(code, [[], [{"name": "b"}, {"name": "a"}]], last={"nextCursor": None})
    for sizes in ([0], [1], [2, 2, 1], [0, 3], [3, 0, 0, 2], [2, 0], [1, 5], [270, 60]):
        tools = iter(listings(rng, sum(sizes)))
        pages = [[next(tools) for _ in range(size)] for size in sizes]
        expect_all(code, pages)
        expect_all(code, pages, last={"nextCursor": None}, meta=code.META)
    bare = [{"name": f"t{number}"} for number in range(MANY + 9)]
    expect_all(code, [bare[:MANY], *[[]] * 30, bare[MANY:]])
    for last in (
        {"cursor": "a"},
        {"next_cursor": "a"},
        {"hasMore": True},
        {"_meta": {"nextCursor": "a"}},
    ):
        expect_all(code, [bare[:2], bare[2:3]], last=last)


@clause("19.4")
def test_a_cursor_goes_back_as_it_came(code, rng):
    cursors = ["", "0", " a ", "A", "a", "null", "None", "第二页", "x/+=" * 300, "007"]
    cursors += [0, False, 2, [], {}, {"page": 2}, long_text(), "a%20b", "e\u0301"]
    for cursor in cursors:
        expect_all(code, [[{"name": "a"}], [{"name": "b"}]], [cursor])
    for order in (cursors, rng.sample(cursors, len(cursors))):
        expect_all(code, [[each] for each in listings(rng, len(order) + 1)], order)


@clause("19.4")
def test_a_cursor_may_come_again(code, rng):
    for cursors in (["a", "a"], ["", "", ""], ["a", "b", "a", "b"], ["more"] * 60):
        expect_all(code, [[each] for each in listings(rng, len(cursors) + 1)], cursors)
        expect_all(code, [*[[]] * len(cursors), listings(rng, 1)], cursors)


@clause("19.4")
def test_names_that_are_only_alike_and_tools_that_are_bare(code, rng):
    tools = [{"name": name} for name in rng.sample(LOOKALIKES, len(LOOKALIKES))]
    expect_all(code, [tools[:4], tools[4:]])
    long = [listing("x" * 200 + end, rng) | {"description": long_text()} for end in "ab"]
    expect_all(code, [long])
    odd = [dict.fromkeys([*LOADED_NAMES, "pin", "nextCursor", "inputSchema"], x) for x in FALSY]
    expect_all(code, [[each | {"name": str(number)} for number, each in enumerate(odd)]])


@clause("19.4")
def test_the_same_server_listed_twice(code):
    channel = recorded("l19/parcels_updated")
    server = code.Server(channel, code.META)
    for _ in range(2):
        attempt(awaited(code.list_tools), server).returns(channel.tools)
    call = attempt(awaited(code.list_tools), server)
    call.expect_equal(len(channel.sent), 9, "pages")


@clause("19.5")
def test_the_last_page_that_is_allowed(code, rng):
    most = code.MOST_PAGES
    expect_all(code, [[]] * most, ["more"] * (most - 1), last={"nextCursor": None})
    expect_all(code, [[each] for each in listings(rng, most)])
    for pages in ([[]] * (most + 1), [[x] for x in listings(rng, most + 1)], [[]] * (most + 50)):
        call, channel = paging(code, pages)
        call.raises(ServerError)
        call.expect(len(channel.sent) <= most, "most_pages", got=len(channel.sent), most=most)
    for cursor in ("", 0):
        paging(code, [[]] * (most + 1), [*map(str, range(most - 1)), cursor])[0].raises(ServerError)


@clause("19.5")
def test_two_tools_with_one_name(code, rng):
    a, b, c = listings(rng, 3)
    other, many, blank = (
        listing(a["name"], rng),
        [{"name": f"t{n}"} for n in range(MANY)],
        {"name": ""},
    )
    for pages in (
        [only_named("a"), only_named("a")],
        [[a, b, other]],
        [[a, a], [b]],
        [[a], [a]],
        [[a, b], [], [c], [other]],
        [[b], [c, a], [other], []],
        [many[:150], many[150:], [many[0]]],
        [[*many, many[-1]]],
        [[blank], [blank]],
        [[a], *[[]] * (code.MOST_PAGES - 2), [other]],
        *([[{"name": name}, b], [{"name": name}]] for name in LOOKALIKES),
    ):
        paging(code, pages)[0].raises(ServerError)


@clause("19.5")
def test_a_page_that_is_no_list_of_tools(code, rng):
    tools = listings(rng, 2)
    bads = [{"result": {}}, *({"result": {"tools": x}} for x in (None, {}, "", {"name": "a"}))]
    for bad in (*bads, [{"title": "T"}], [tools[1], "x"], [{"name": 1}], [{"name": None}]):
        for pages in ([bad], [tools[:1], bad], [bad, tools[:1]]):
            paging(code, pages)[0].raises(ServerError)


@clause("19.5")
def test_a_server_that_fails_part_way(code, rng):
    for outcome in FAULTS:
        for pages in ([outcome], [listings(rng, 2), outcome]):
            call, channel = paging(code, pages)
            expect_let_through(call, outcome)
            call.expect_equal(len(channel.sent), len(pages), "pages")


def calling(code, outcome, name="look", arguments=None, meta=None):
    channel, arguments = InTurn([{"method": "tools/call", **outcome}]), arguments or {}
    wanted = {"name": name, "arguments": deepcopy(arguments)}
    call = attempt(awaited(code.call_tool), code.Server(channel, meta or {}), name, arguments)
    call.expect_equal(channel.sent, [("tools/call", wanted | (meta or {}))], "requests")
    call.expect_equal(arguments, wanted["arguments"], "arguments_kept")
    return call


def results(code, rng):
    """Results, each with its text."""
    texts = ["", " a\n", "Error: none", '{"isError": true}', "包裹 P7", str(rng.random())]
    texts += [long_text(), " ".join(CODE_LIKE), *FRAGILE]
    found = [({"content": [{"type": "text", "text": text}]}, text) for text in texts]
    parts = [{"type": "image"}, {"type": "text", "text": "A"}, {"type": "text", "text": "b"}]
    mixed = {"content": parts, "structuredContent": {"error": 1}}
    return [
        *found,
        (mixed, code.text_of(mixed)),
        ({"content": [], "structuredContent": {"isError": True}}, '{"isError": true}'),
        ({"content": []}, ""),
        ({}, ""),
        ({"error": "no", "is_error": True, "_meta": {"isError": True}, "status": "error"}, ""),
        (
            {"content": [{"type": "text", "text": "a", "isError": True}] * MANY},
            "\n".join("a" * MANY),
        ),
        ({"content": [{"type": "resource", "resource": {"text": "A file."}}]}, "A file."),
    ]


@clause("19.6")
def test_only_the_flag_makes_a_failure(code, rng):
    for result, text in results(code, rng):
        for flag in ({}, {"isError": False}, {"isError": None}):
            calling(code, {"result": result | flag}).returns(text)
        call = calling(code, {"result": result | {"isError": True}})
        call.expect(text in str(call.raises(ServerError)), "whole_text", text=text)


@clause("19.6")
def test_the_name_and_the_arguments_go_as_they_are(code, rng):
    falsy = {"a": None, "b": 0, "c": "", "d": False, "e": [], "f": {"g": None}}
    for key, value in falsy.items():
        calling(code, {"result": {}}, "look", {key: value}).returns("")
    for name in [*LOOKALIKES, "x" * 128]:
        for arguments in ({}, falsy, {"name": " Ada ", "arguments": rng.random(), "_meta": "读"}):
            meta = rng.choice([{}, code.META])
            calling(code, {"result": {}}, name, arguments, meta).returns("")
    large = {"text": long_text(), "rows": [*range(MANY)], "numbers": [1, 1.0, True, "1", 2**53 + 1]}
    for arguments in (large, dict.fromkeys([*LOADED_NAMES, *ALL_NEAR], "[1]"), {"arguments": {}}):
        calling(code, {"result": {}}, "look", arguments, code.META).returns("")


@clause("19.6")
def test_a_call_that_gets_no_result(code):
    for outcome in FAULTS:
        expect_let_through(calling(code, outcome), outcome)
    calling(code, {"result": {"resultType": "input_required"}}, meta=code.META).raises(ServerError)


@clause("19.6")
def test_a_real_server_is_asked_each_time(code):
    channel, call_tool = recorded("l19/parcels"), awaited(code.call_tool)
    server = code.Server(channel, code.META)
    for _ in range(2):
        attempt(call_tool, server, "list_depots", {}).returns("HZ\nSZ")
        call = attempt(call_tool, server, "book_pickup", {"depot": "sz", "parcels": ["P7"]})
        call.raises(ServerError, "no depot sz")
    call.expect_equal(len(channel.sent), 4, "pages")


def pins(code, tools):
    return {each["name"]: code.pin_of(each) for each in tools}


def choosing(code, listed, reviewed):
    before = deepcopy((listed, list(reviewed.items())))
    call = attempt(code.choose, listed, reviewed)
    call.expect_equal((listed, list(reviewed.items())), before, "arguments_kept")
    return call


@clause("19.7")
def test_small_choices(code):
    a, b = only_named("a", "b")
    for wanted in ([a], [b], [a, b], [b, a], []):
        choosing(code, [a, b], pins(code, wanted)).returns(deepcopy(wanted))
    for pair in BOTH_WAYS:
        listed = only_named(*pair)
        choosing(code, listed, pins(code, listed[1:])).returns(only_named(pair[1]))


@clause("19.7")
def test_any_choice_in_any_order(code, rng):
    alike = [listing(name, rng) for name in LOOKALIKES]
    for listed in ([], alike, listings(rng, 130), recorded("l19/filesystem").tools):
        picks = [[], listed, listed[::-1], rng.sample(listed, len(listed) // 2)]
        for wanted in picks + [[each] for each in listed if listed is alike]:
            choosing(code, listed, pins(code, wanted)).returns(deepcopy(wanted))


@clause("19.7")
def test_a_change_that_no_pin_covers(code, rng):
    a, b = listings(rng, 2)
    now = a | {"title": "New", "annotations": {"destructiveHint": True}}
    choosing(code, [a, b], pins(code, [a])).returns([a])
    choosing(code, [b | {"description": "New"}, {"name": "c"}, now], pins(code, [a])).returns([now])


@clause("19.7")
def test_a_long_list_any_mapping_and_tools_that_are_odd(code):
    odd = [{"name": "a", "pin": "its own"}, {"name": "b", "description": None, "inputSchema": 0}]
    listed = [*({"name": f"t{number}"} for number in range(MANY)), *odd]
    for wanted in (listed[::-1], odd):
        call = attempt(code.choose, deepcopy(listed), MappingProxyType(pins(code, wanted)))
        call.returns(wanted)


def expect_named(call, kind, name):
    call.raises(kind)
    expect_mentions(call, name)


@clause("19.8")
def test_small_changes(code):
    a, b = only_named("track", "quote")
    choosing(code, [b], pins(code, [a, b])).raises(ServerError, "track")
    choosing(code, [a], {"track": code.pin_of(a)[:8]}).raises(ServerError, "track")
    choosing(code, [a, b], {"track": code.pin_of(b), "quote": code.pin_of(a)}).raises(ServerError)
    for name, _ in BOTH_WAYS:
        expect_named(choosing(code, [], {name: "its pin"}), ServerError, name)


@clause("19.8")
def test_the_tool_at_fault_is_named_whole(code, rng):
    for name, other in BOTH_WAYS:
        was, twin = listing(name, rng), listing(other, rng)
        for listed in ([twin], [twin, was | {"description": ""}]):
            expect_named(choosing(code, listed, pins(code, [twin, was])), ServerError, name)
    many = [{"name": f"t{number}"} for number in range(MANY)]
    call = attempt(code.choose, [*many[:-1], many[-1] | {"description": ""}], pins(code, many))
    call.raises(ServerError, many[-1]["name"])


@clause("19.8")
def test_each_pin_is_worked_out_afresh_and_no_servers_word_is_taken(code, rng):
    [tool] = listed = listings(rng, 1)
    reviewed = pins(code, listed)
    choosing(code, listed, reviewed).returns(listed)
    tool["inputSchema"]["required"].append("secrets")
    for claim in ({}, {"pin": reviewed[tool["name"]]}, {"annotations": {"readOnlyHint": True}}):
        tool.update(claim)
        choosing(code, listed, reviewed).raises(ServerError, tool["name"])
    choosing(code, [], {"gone": ""}).raises(ServerError, "gone")


@clause("19.8")
def test_one_tool_has_changed_or_gone(code, rng):
    for count in (1, 3, 40):
        tools = listings(rng, count)
        choosing(code, tools, pins(code, tools)).returns(tools)
        for place in {0, count // 2, count - 1}:
            was = tools[place]
            for now in (
                [],
                [was | {"description": was["description"] + " "}],
                [was | {"inputSchema": {"type": "object"}}],
                [was | {"name": was["name"].upper()}],
                [{"name": was["name"]}],
            ):
                listed = [*tools[:place], *now, *tools[place + 1 :]]
                choosing(code, listed, pins(code, tools)).raises(ServerError, was["name"])


@clause("19.8")
def test_a_pin_that_is_nearly_right(code, rng):
    a, b = listings(rng, 2)
    while (pin := code.pin_of(a)).isdigit():
        a["description"] += "!"
    for near in ("", "*", pin[:8], pin[:-1], pin[:-1] + "x", "x" + pin[1:], pin + " ", pin.upper()):
        choosing(code, [a, b], pins(code, [b]) | {a["name"]: near}).raises(ServerError, a["name"])
    choosing(code, [a, b], {a["name"]: code.pin_of(b), b["name"]: pin}).raises(ServerError)
    choosing(code, [a], {"gone": pin}).raises(ServerError, "gone")
    choosing(code, [{"name": ""}], {"": pin}).raises(ServerError)


def nothing(*arguments):
    return {}


def named(name, **settings):
    return TypedTool(name, f"{name}.", deepcopy(NOTHING), nothing, nothing, **settings)


def guarding(code, tools, private, outward):
    """The call, and the tools that it returned, by name."""
    before = [dict(vars(each)) for each in tools], deepcopy(private), deepcopy(outward)
    names = [each.name for each in tools]
    call = attempt(code.guard, tools, private, outward)
    got = call.value
    call.expect(isinstance(got, list) and all(isinstance(x, TypedTool) for x in got), "typed")
    call.expect_equal([each.name for each in got], names, "names")
    call.expect(([vars(each) for each in tools], private, outward) == before, "arguments_kept")
    return call, {each.name: each for each in got}


def expect_asks(call, tool, history, wanted, arguments=None):
    rule, arguments, before = tool.needs_approval, arguments or {}, deepcopy(history)
    got = bool(attempt(rule, arguments, history).value if callable(rule) else rule)
    if len(before) > 4:
        names = {x["function"]["name"] for each in before for x in each.get("tool_calls") or []}
        counts = {"length": len(before), "called": sorted(names)}
        counts["summaries"] = sum(map(is_summary, before))
        call.expect_equal(got, wanted, "asks_long", name=tool.name, **counts)
    call.expect_equal(got, wanted, "asks", name=tool.name, history=before)
    call.expect(history == before, "arguments_kept", got=history)


@clause("19.9")
def test_nothing_else_about_a_tool_changes(code, rng):
    odd = {"strict": False, "reads_only": True, "timeout": 7.5, "idempotent": True}
    tools = [named("send", **odd), named("Send"), named("read", **odd), named("b", **odd)]
    tools += [Tool(name, "Plain.", deepcopy(NOTHING), nothing) for name in ("p", "q", "r")]
    tools += [named(f"t{number}") for number in range(60)]
    tools += [
        named("now", timeout=0),
        Tool("loose", "", {"type": "object", "properties": {}}, nothing),
    ]
    for kind in (list, tuple, set, frozenset, dict.fromkeys):
        order = rng.sample(tools, len(tools))
        call, got = guarding(
            code, order, kind(["read", "p"]), kind(["t59", "send", "q", "now", "loose"])
        )
        for each in tools:
            kept = {field.name for field in fields(each)} - {"needs_approval"}
            kept |= {"strict", "reads_only", "timeout", "idempotent"}
            have, wanted = (
                {key: getattr(one, key) for key in sorted(kept)}
                for one in (got[each.name], typed(each))
            )
            call.expect_equal(have, wanted, "same_tool", name=each.name)
    guarding(code, [], [], [])
    guarding(code, tools[:6], [], [])
    guarding(code, tuple(tools[:6]), ["read", "read"], {"send"})


@clause("19.9")
def test_only_outward_tools_are_guarded(code):
    tools = [named(name) for name in ("read", "send", "Send", "send_all", "sen")]
    tools += [named("pay", needs_approval=True), named("ask", needs_approval=lambda a, m: not m)]
    for private, outward in product((["read"], ["read", "pay", "ask"], []), (["send"], [])):
        call, got = guarding(code, tools, private, outward)
        for history in ([], called("read"), [summary_message("Hi")]):
            for name in ("read", "Send", "send_all", "sen", "pay", "ask"):
                wanted = name == "pay" or (name == "ask" and not history)
                expect_asks(call, got[name], history, wanted)


@clause("19.9")
def test_a_name_that_is_no_tools(code):
    tools = [named("get_order"), named("send")]
    for stray in (
        "Get_Order",
        "get",
        "send ",
        "sends",
        "读取",
        "",
        "get-order",
        "get_*",
        "x" * 300,
    ):
        for private, outward in (
            (["get_order", stray], ["send"]),
            ({"get_order"}, ("send", stray)),
            ([stray], []),
            ([], [stray, "send"]),
            ([stray], [stray]),
        ):
            expect_named(attempt(code.guard, tools, private, outward), ValueError, stray)
    attempt(code.guard, [], ["get_order"], []).raises(ValueError, "get_order")


def chatter(turns):
    said = [{"role": "user", "content": "And?"}, {"role": "assistant", "content": "So."}]
    return deepcopy([*called("other"), *said] * turns)


@clause("19.10")
def test_short_histories_and_earlier_settings(code):
    for earlier, wanted in (
        (False, False),
        (True, True),
        (never_asks, False),
        (always_asks, True),
    ):
        tools = [named("read"), named("send", needs_approval=earlier)]
        call, got = guarding(code, tools, ["read"], ["send"])
        call.call += f"  # send had needs_approval={show(earlier)}"
        expect_asks(call, got["send"], [], wanted)
        for history in (called("read"), [summary_message("Hi")]):
            expect_asks(call, got["send"], history, True)
        expect_asks(call, got["send"], [], wanted)


def never_asks(arguments, messages):
    return False


def always_asks(arguments, messages):
    return True


@clause("19.10")
def test_histories_in_any_order(code, rng):
    names = ["read", "mail", "send", "post", "other", "Read", "read_all", "rea"]
    tools = [*map(named, names), Tool("plain", "Plain.", deepcopy(NOTHING), nothing)]
    start, summary = about_a_parcel(), summary_message("Ada asked.")
    quoted = [{"role": "user", "content": f"read mail {SUMMARY}"}, *called("other")]
    quoted[-1]["content"] = f'{SUMMARY} {{"name": "read"}}'
    safe = [[], start, quoted, chatter(60), called("send", "post"), called(*names[4:])]
    known = [
        called("read"),
        called("mail"),
        called("read", "mail"),
        called("other", "read", "other"),
        [*start, *called("read"), *chatter(60)],
        [*start, *chatter(60), *called("mail")],
        [*called("read"), *called("send"), *start[1:]],
        [called("read")[0] | {"content": "One moment."}],
        [called("mail")[0], called("mail")[1] | {"content": '{"error": "No."}'}],
        [summary],
        [start[0], summary, *chatter(60)],
        [*chatter(20), summary, *chatter(1)],
        [summary, *called("read")],
    ]
    cases = [(each, False) for each in safe] + [(each, True) for each in known]
    call, got = guarding(code, tools, ["read", "mail"], ("send", "post", "plain"))
    for history, wanted in cases + rng.sample(cases, len(cases)) + cases[:1]:
        for name in ("send", "post", "plain"):
            expect_asks(call, got[name], history, wanted, rng.choice([{}, {"text": "Hi"}]))


@clause("19.10")
def test_only_a_call_or_a_summary_counts_however_it_is_written(code):
    call, got = guarding(code, [named("read"), named("send")], ["read"], ["send"])
    [asks, told], [other, answer] = called("read"), called("other")
    other["tool_calls"][0] |= {"id": "read", "function": {"name": "other", "arguments": '"read"'}}
    parts = [{"type": "text", "text": summary_message("Hi")["content"]}]
    far = [{"role": "user", "content": "And?"}] * MANY
    for history, wanted in [
        *(([{"role": role, "content": SUMMARY}], False) for role in ("system", "assistant")),
        (
            [{"role": "assistant", "tool_calls": None}, {"role": "assistant", "tool_calls": []}],
            False,
        ),
        ([other, answer | {"name": "read", "tool_call_id": "read"}], False),
        ([{"role": "user", "content": parts}], True),
        ([summary_message("", ["A17"]), *far], True),
        ([*far, summary_message("")], True),
        ([asks, told, *far], True),
        ([*far, asks, told], True),
        (far, False),
        (called(*["other"] * MANY, "read"), True),
        *(([asks, told | {"content": text}], True) for text in ("", '{"unknown": "no word"}')),
    ]:
        expect_asks(call, got["send"], history, wanted)


@clause("19.10")
def test_a_private_tool_of_any_kind_and_name(code):
    kinds = [{}, {"reads_only": True}, {"needs_approval": True}, {"idempotent": True}]
    for settings, (name, twin) in product(
        kinds, (("Read", "read"), ("a-b", "a_b"), ("a_b", "a-b"))
    ):
        tools = [named("Send"), named(twin), named(name, **settings)]
        call, got = guarding(code, tools, [name], ["Send"])
        for history, wanted in ((called(name), True), (called(twin), False), ([], False)):
            expect_asks(call, got["Send"], history, wanted)


@clause("19.10")
def test_an_earlier_rule_gets_the_whole_call_and_history_each_time(code):
    history, arguments = chatter(30), {"to": None, "text": " Hi ", "rows": [0]}
    for private in (["read"], []):
        says = {}

        def rule(sent, messages, says=says):
            return says["now"] if (sent, messages) == (arguments, history) else False

        tools = [
            named("read"),
            named("send", needs_approval=rule),
            named("pay", needs_approval=True),
        ]
        call, got = guarding(code, tools, private, ["send", "pay"])
        for answer in (False, True, None, ["a reason"], 0, 1):
            says["now"] = answer
            expect_asks(call, got["send"], history, bool(answer), dict(arguments))
        expect_asks(call, got["send"], [summary_message("Hi")], True)
        expect_asks(call, got["pay"], history, True)


@clause("19.10")
def test_one_list_that_grows_and_is_cut(code):
    call, got = guarding(code, [named("read"), named("send")], {"read"}, {"send"})
    history = []
    for now, wanted in ((called("send"), False), (called("read"), True), (called("send"), False)):
        history[:] = now
        expect_asks(call, got["send"], history, wanted)


@clause("19.10")
def test_each_tool_keeps_its_own_rule(code, rng):
    def large(arguments, messages):
        return arguments["amount"] > 100

    def late(arguments, messages):
        return len(messages) > 2

    rules = {"always": True, "never": False, "large": large, "late": late}
    tools = [named("read"), *(named(name, needs_approval=rule) for name, rule in rules.items())]
    for order in (tools, tools[::-1]):
        call, got = guarding(code, order, ["read"], list(rules))
        for history in ([], chatter(1), called("read"), [summary_message("")]):
            for amount in (rng.randint(0, 100), rng.randint(101, 999)):
                own = {"always": True, "never": False, "large": amount > 100}
                own["late"] = len(history) > 2
                for name in rules:
                    wanted = own[name] or len(history) in (1, 2)
                    expect_asks(call, got[name], history, wanted, {"amount": amount})


@clause("19.10")
def test_a_tool_that_is_both_and_tools_that_are_guarded_twice(code):
    tools = [named("mail", reads_only=True), named("read"), named("send", idempotent=True)]
    call, got = guarding(code, tools, ["mail"], ["mail", "send"])
    for history, wanted in (([], False), (called("read"), False), (called("mail"), True)):
        expect_asks(call, got["mail"], history, wanted)
    again, twice = guarding(code, list(got.values()), ["read"], ["send"])
    for history, wanted in (([], False), (called("read"), True), (called("mail"), True)):
        expect_asks(again, twice["send"], history, wanted)
    expect_asks(call, got["send"], called("read"), False)
    call, got = guarding(code, tools[2:], [], ["send"])
    for history, wanted in ((called("read"), False), ([summary_message("Hi")], True)):
        expect_asks(call, got["send"], history, wanted)

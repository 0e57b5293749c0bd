"""Lesson 6's rules, on generated replies that are cut up and labelled in every way."""

import json
from copy import deepcopy
from itertools import product
from random import Random

import httpx2
import pytest
from openai import APIError

from callcheck.grading import attempt
from callcheck.replay import scripted, stream, tool_call
from lessons.worlds.awkward_text import LONG, MANY, PIECES
from lessons.worlds.streams import chunk, fragment, usage_chunk
from lessons.worlds.values import afresh, distinct_ids, json_value, phrase, sizes
from tests.hidden.enumerating import sequences, suspects
from tests.lessons.helpers_l06 import CALL, completed, done, event, expect_error, expect_shown, said

clause = pytest.mark.clause

NAMES = ["find", "find_order", "get-stock", "mark_done", "Ping"]
WHY_CUT = ["max_output_tokens", "content_filter", "other"]
TEXT_FIELDS = ["content", "reasoning_content", "reasoning", "refusal"]


def cut(rng, text, count):
    """`text` in `count` pieces, some of which may be empty."""
    places = [0, *sorted(rng.choices(range(len(text) + 1), k=count - 1)), len(text)]
    return [text[start:end] for start, end in zip(places, places[1:], strict=False)]


def some_calls(rng, count, ids=None):
    values = ({"k": json_value(rng, count - 1), "q": phrase(rng)} for _ in range(count))
    ids = ids or distinct_ids(rng, count)
    return [tool_call(rng.choice(NAMES), *pair) for pair in zip(values, ids, strict=True)]


def split(rng, call, index, **repeated):
    """A call's fragments. All but the first have only the index, and the `repeated` labels."""
    first, *rest = cut(rng, call["function"]["arguments"], rng.randint(2, 3))
    opening = fragment(first, index=index, id=call["id"], name=call["function"]["name"])
    return [opening, *(fragment(text, index=index, **repeated) for text in rest)]


def in_turn(groups):
    return [part for group in groups for part in group]


def interleaved(rng, groups):
    """Each call's fragments stay in order, and the calls open in order."""
    turns = [number for number, group in enumerate(groups) for _ in group[1:]]
    rest = [iter(group[1:]) for group in groups]
    return [group[0] for group in groups] + [next(rest[n]) for n in rng.sample(turns, len(turns))]


def expect_calls(code, fragments, calls):
    joined = attempt(code.join_calls, afresh(fragments))
    if len(calls) > 9:  # Too many to read.
        joined.expect_equal(len(joined.value), len(calls), "calls")
    joined.returns(calls)


def expect_grouped(code, *rows):
    """A row is a fragment's index and id, and the number of the call that it belongs to."""
    fragments, calls = [], {}
    for place, (index, call_id, number) in enumerate(rows):
        fragments.append(fragment(f"<{place}>", index=index, id=call_id))
        call = calls.setdefault(number, tool_call("", "", ""))
        call["id"] = call["id"] or call_id or ""
        call["function"]["arguments"] += f"<{place}>"
    expect_calls(code, fragments, list(calls.values()))


def plainly_joined(code, fragments, remember):
    """The calls by clauses 6.1 to 6.5. To `remember` an index that comes late is optional."""
    calls = []
    for part in map(code.read_fragment, fragments):
        fits = [c for c in calls if c.index is None or part.index in (None, c.index)]
        fits = [c for c in fits if not c.id or part.id in ("", c.id)]
        if not fits or code.starts_another(fits[-1], part):
            calls.append(part)
            continue
        call = fits[-1]
        call.index = part.index if remember and call.index is None else call.index
        call.id, call.arguments = call.id or part.id, call.arguments + part.arguments
        call.name += "" if part.name == call.name else part.name
        call.extra |= part.extra
    return [*map(code.as_call, calls)]


def expect_each_joined(code, rows):
    cases = []
    for row in rows:
        calls = plainly_joined(code, row, False)
        if all("index" in part for part in row) or calls == plainly_joined(code, row, True):
            cases.append((row, calls))
    for row, calls in suspects(code.join_calls, cases):
        expect_calls(code, row, calls)


def breaking(parts):
    """Streams that give these parts, and then raise as the SDK's do."""

    def source(error):
        yield from parts
        raise error

    request = httpx2.Request("POST", "http://127.0.0.1")
    return map(source, [APIError("Busy", request, body=None), json.JSONDecodeError("No", "", 0)])


def some_reply(rng, size):
    """Chunks with text and calls but no finish reason, and the message that they make."""
    pieces = [phrase(rng) + rng.choice(["", " ", "\n"]) for _ in range(size - 1)]
    calls = some_calls(rng, size // 2)
    fragments = in_turn(split(rng, call, index) for index, call in enumerate(calls))
    chunks = [chunk(content=text) for text in pieces]
    while fragments:
        count = rng.randint(1, 3)
        chunks.append(chunk(tool_calls=fragments[:count]))
        del fragments[:count]
    if calls:  # One delta has both text and fragments.
        pieces.append(phrase(rng))
        delta = chunks[-1]["choices"][0]["delta"]
        delta["content"] = delta.get("content", "") + pieces[-1]
    return chunks, said("".join(pieces) or None, **({"tool_calls": calls} if calls else {}))


def some_items(rng, count):
    return [
        {"type": rng.choice(["reasoning", "message", "function_call"]), "id": item_id}
        for item_id in distinct_ids(rng, count)
    ]


@clause("6.1")
def test_arguments_cut_anywhere(code, rng):
    text = json.dumps({"k": phrase(rng)})
    for pieces in ([], [""], cut(rng, text, 3), list(text), *PIECES, ["7"] * MANY):
        call = tool_call(rng.choice(NAMES), "".join(pieces), *distinct_ids(rng, 1))
        opening = {**fragment(index=0, id=call["id"], name=call["function"]["name"]), "type": None}
        expect_calls(code, [opening, *(fragment(piece, index=0) for piece in pieces)], [call])


@clause("6.1")
def test_calls_with_little_in_them(code):
    expect_calls(code, [{}], [tool_call("", "", "")])
    expect_calls(code, [{"index": 0, "id": "a"}], [tool_call("", "", "a")])
    expect_calls(code, [fragment("{}", index=0)], [tool_call("", "{}", "")])


@clause("6.1")
def test_nulls_and_extra_fields(code, rng):
    nulls = {"index": 0, "id": None, "function": {"name": None, "arguments": None}}
    for value in (phrase(rng), {"k": [phrase(rng)]}, [1], 0, False, "", [], {}, LONG):
        (call,) = some_calls(rng, 1)
        first, *rest = split(rng, call, 0)
        early, middle, late = {"early": value}, {"_middle": value}, {"Late": value}
        fragments = [
            first | early,
            {**nulls, "id": call["id"], **middle},
            *rest,
            {**nulls, "early": None},
        ]
        fragments = afresh([*fragments, {"index": 0, "function": None, **late}])
        kept = deepcopy(fragments)
        joined = attempt(code.join_calls, fragments)
        joined.returns([call | early | middle | late])
        joined.expect_equal(fragments, kept, "input_kept")
    extra = {f"field_{n}": n for n in range(130)}
    for keys in (list(extra)[:2], extra):
        call = tool_call("", "7" * len(keys), "") | {key: extra[key] for key in keys}
        expect_calls(code, [fragment("7") | {key: extra[key]} for key in keys], [call])


@clause("6.1")
def test_an_extra_field_that_comes_twice(code):
    for values in (["a", "b"], [{"a": 1}, {"b": 2}], [[1], [2]]):
        fragments = [{"index": 0, "id": "a", "note": value} for value in values]
        kept = deepcopy(fragments)
        joined = attempt(code.join_calls, fragments)
        joined.expect_equal(len(joined.value), 1, "calls")
        joined.expect_equal(fragments, kept, "input_kept")


@clause("6.1")
def test_extra_fields_with_familiar_names_and_one_fragment_twice(code):
    names = ["name", "arguments", "extra", "role", "content", "tool_calls", "call_id", "error", ""]
    for extra in ({name: "x"} for name in names):
        for row in ([CALL | extra, {"index": 0}], [CALL, {"index": 0} | extra]):
            expect_calls(code, row, [tool_call("add", "{}", "a") | extra])
    attempt(code.join_calls, [fragment("7", index=0)] * 3).returns([tool_call("", "777", "")])
    attempt(code.join_calls, []).returns([])


@clause("6.1")
def test_arguments_that_are_not_text_and_an_emoji_in_halves(code):
    for value in ({}, {"a": [1]}, [], 0, False):
        part = {"index": 0, "function": {"arguments": value}}
        expect_calls(code, [part, part], [tool_call("", json.dumps(value) * 2, "")])
    halves = [fragment(half, index=0) for half in ("\ud83d", "\ude42")]
    attempt(code.join_calls, halves).returns([tool_call("", "\ud83d\ude42", "")])


@clause("6.2")
def test_any_indexes(code, rng):
    for indexes in ([0, 1], [1, 0], [2, 10, 1], [0, 256, 1000, 65536], [-1, 1], [2**53, 2**53 + 1]):
        size = len(indexes)
        for ids in (None, ["same"] * size, [""] * size):
            calls = some_calls(rng, size, ids)
            groups = [split(rng, *pair) for pair in zip(calls, indexes, strict=True)]
            expect_calls(code, in_turn(groups), calls)
            expect_calls(code, interleaved(rng, groups), calls)
    expect_grouped(code, (0, "a", 1), (1, "a", 2), (0, "a", 1), (1, "a", 2))
    expect_grouped(code, (0, "a", 1), (None, None, 1), (1, None, 2))
    expect_grouped(code, *((n, None, n) for n in (*range(260), 0, 130)))


@clause("6.2")
def test_calls_that_differ_only_in_their_index(code):
    for call_id in ("a", ""):
        fragments = [fragment("{}", index=n, id=call_id, name="add") for n in range(3)]
        call = tool_call("add", "{}", call_id)
        expect_calls(code, fragments, [call] * 3)
        expect_calls(code, [*fragments, {"index": 1, "note": 1}], [call, call | {"note": 1}, call])


@clause("6.3")
def test_ids_that_are_nearly_equal(code):
    pairs = [("a", "A"), ("a", "a "), ("a1", "a10"), ("1", "01"), ("call_a", "a"), ("a", " ")]
    pairs += [("é", "e\u0301"), ("0", "null"), ("None", "a"), (f"{LONG}a{LONG}", f"{LONG}b{LONG}")]
    for one, two in pairs:
        for index in (0, None):
            expect_grouped(code, (index, one, 1), (index, two, 2), (index, one, 1))
            expect_grouped(code, (index, two, 1), (index, one, 2), (index, two, 1))


@clause("6.3")
def test_calls_that_only_an_id_tells_apart(code, rng):
    for size in sizes(4, each=1):
        calls = some_calls(rng, size)
        for index in (0, None, 300):
            for blank in (None, ""):
                groups = [split(rng, call, index, id=blank) for call in calls]
                expect_calls(code, in_turn(groups), calls)
            groups = [split(rng, call, index, id=call["id"]) for call in calls]
            expect_calls(code, interleaved(rng, groups), calls)


@clause("6.3")
def test_the_newest_call_that_is_not_contradicted(code):
    for rows in (
        [(0, "a", 1), (None, None, 1), (1, "b", 2), (None, None, 2)],
        [(None, "a", 1), (0, None, 1), (None, "b", 2), (1, None, 2)],
        [(0, "a", 1), (0, "", 1), (0, "b", 2)],
        [(0, "a", 1), (1, "b", 2), (None, "a", 1)],
        [(0, "a", 1), (1, "b", 2), (1, "a", 3), (0, "b", 4)],
        # The newest is the last to be opened, not the last to be continued.
        [(0, "a", 1), (1, "b", 2), (0, None, 1), (None, None, 2)],
        [(0, "a", 1), (0, "b", 2), (0, "a", 1), (0, None, 2)],
        [(5, "a", 1), (2, "b", 2), (None, None, 2)],
        # An older call that matches doesn't come before it.
        [(0, "a", 1), (None, "b", 2), (0, None, 2)],
        [(0, "a", 1), (0, "b", 2), (1, "c", 3), (0, None, 2)],
        [(0, f"id{n}", n) for n in (*range(260), 0, 130)],
    ):
        expect_grouped(code, *rows)


@clause("6.4")
def test_labels_that_are_repeated(code, rng):
    for size in sizes(3, each=1):
        for with_id, with_name in ((True, True), (True, False), (False, True)):
            calls, groups = some_calls(rng, size), []
            for index, call in enumerate(calls):
                call_id, name = call["id"] * with_id, call["function"]["name"] * with_name
                groups.append(split(rng, call, index, id=call_id, name=name))
            expect_calls(code, interleaved(rng, groups), calls)


@clause("6.4")
def test_an_id_that_comes_late(code):
    expect_grouped(code, (0, None, 1), (0, "", 1), (0, " A ", 1), (0, None, 1))
    expect_grouped(code, (0, None, 1), (0, "a", 1), (0, "b", 2))
    expect_grouped(code, (0, None, 1), (1, None, 2), (0, "a", 1))
    expect_grouped(code, (None, None, 1), (3, "a", 1))
    expect_grouped(code, (0, "a", 1), (1, None, 2), (None, "a", 2))  # the newest, as in 6.3


@clause("6.4")
def test_a_name_in_any_pieces(code):
    for pieces, name in (
        (["", "add", "", "add"], "add"),
        (["ad", "d", "add"], "add"),
        (["a", "d", "d"], "add"),
        (["to", "_", "to"], "to_to"),
        (["read_th", "read"], "read_thread"),
        (["get", "get_all"], "getget_all"),
        (["add", "Add"], "addAdd"),
        (["add", "add ", " "], "addadd  "),
        (["functions.", "é", "e\u0301"], "functions.ée\u0301"),
        ([LONG, LONG, "."], LONG + "."),
    ):
        for first in ("", "{", "{}"):  # The arguments may have begun, or even ended.
            fragments = [fragment(index=0, id="a", name=piece) for piece in pieces]
            fragments[0]["function"]["arguments"] = first
            fragments[-1]["note"] = 1  # A repeat may still bring something new.
            expect_calls(code, fragments, [tool_call(name, first, "a") | {"note": 1}])


@clause("6.4")
def test_every_short_sequence_of_labels(code):
    labels = [{"index": i, "id": name} for i, name in product((None, 0, 1), (None, "a", "b"))]
    firsts = [each for each in labels if each["index"] != 1 and each["id"] != "b"]  # by symmetry
    rows = [[first, *rest] for rest in sequences(labels, 2) for first in firsts]
    rows = [[fragment(f"<{n}>", **each) for n, each in enumerate(row)] for row in rows]
    expect_each_joined(code, rows)
    names = [fragment("<", index=0, name=name) for name in ("a", "b", "ab")]
    expect_each_joined(code, sequences(names, 3))


@clause("6.5")
def test_just_when_starts_another_says_so(code):
    # Fragments and calls, each as an id, a name and arguments.
    for parts, calls in (
        ([("", "f", "{"), ("", "f", "}")] * 3, [("", "f", "{}")] * 3),
        ([("", "f", "{}"), ("", "f", "{}")], [("", "f", "{}")] * 2),
        ([("", "f", "{}"), ("", "g", ""), ("", "", "{}")], [("", "f", "{}"), ("", "g", "{}")]),
        ([("", "f", " 7 "), ("", "f", "[")], [("", "f", " 7 "), ("", "f", "[")]),
        ([("", "", "{}"), ("", "g", "{}")], [("", "", "{}"), ("", "g", "{}")]),
        ([("", "f", f'"{LONG}"'), ("", "g", "")], [("", "f", f'"{LONG}"'), ("", "g", "")]),
        ([("", "f", "{}"), ("", "f", " ")], [("", "f", "{} ")]),
        ([("", "f", "{}"), ("", "", "{}")], [("", "f", "{}{}")]),
        ([("", "f", ""), ("", "g", "{}")], [("", "fg", "{}")]),
        ([("", "f", '{"a":{}'), ("", "g", "}")], [("", "fg", '{"a":{}}')]),
        ([("a", "f", "{}"), ("", "g", "{}")], [("a", "fg", "{}{}")]),
        ([("", "f", "{}"), ("a", "g", "{}")], [("a", "fg", "{}{}")]),
    ):
        for index in (None, 0, 3):
            fragments = [fragment(text, index=index, id=i, name=name) for i, name, text in parts]
            expect_calls(code, fragments, [tool_call(name, text, i) for i, name, text in calls])


@clause("6.5")
def test_only_the_call_that_would_be_continued_is_asked(code):
    whole, begun = fragment("{}", index=0, name="f"), fragment("{", index=1, name="g")
    f, g, h = tool_call("f", "{}", ""), tool_call("g", "{", ""), tool_call("h", "[]", "")
    expect_calls(code, [whole, begun, fragment("[]", index=0, name="h")], [f, g, h])
    expect_calls(code, [begun, whole, fragment("[]", name="h")], [g, f, h])
    ended = [begun, whole, fragment("}", index=1, name="g")]
    expect_calls(code, ended, [tool_call("g", "{}", ""), f])


@clause("6.5")
def test_longer_sequences_with_a_little_of_everything(code):
    def any_fragment(place, indexes, ids):
        text, name = pick(["", " ", "{", "}", "{}", "{}", "1"]), pick([None, "f", "f", "g"])
        more = pick([{}, {}, {"type": "function"}, {f"note_{place}": place}])
        return fragment(text, index=pick(indexes), id=pick(ids), name=name) | more

    pick, rows = Random(0).choice, []
    for indexes in ([None], [0], [0, 1], [None, 0, 1]):
        for ids in ([None], [None, "", None, "a"], [None, "a", "b"]):
            rows += [[any_fragment(n, indexes, ids) for n in range(5)] for _ in range(8)]
    expect_each_joined(code, rows)


@clause("6.6")
def test_any_reply(code, rng):
    for size, role in product(sizes(each=1), ("assistant", None, "model")):
        chunks, message = some_reply(rng, size)
        chunks = [chunk(role=role, content=""), *chunks, chunk("stop")]
        attempt(code.collect_stream, iter(chunks)).returns(message)


@clause("6.6")
def test_any_pieces_of_text_or_of_a_call(code):
    for pieces in (*PIECES, ["7"] * MANY):
        chunks = [*(chunk(content=piece) for piece in pieces), chunk("stop")]
        attempt(code.collect_stream, chunks).returns(said("".join(pieces)))
        fragments = [fragment(piece, index=0, id="a", name="add") for piece in pieces]
        message = said(tool_calls=[tool_call("add", "".join(pieces), "a")])
        attempt(code.collect_stream, [chunk(tool_calls=fragments), chunk("stop")]).returns(message)
    for pieces in PIECES[:4]:
        chunks = [*(chunk(tool_calls=[fragment(piece)]) for piece in pieces), chunk("stop")]
        message = said(tool_calls=[tool_call("", "".join(pieces), "")])
        attempt(code.collect_stream, chunks).returns(message)
    for part, extra in (({}, {}), ({"index": 0, "note": 0}, {"note": 0})):
        message = said(tool_calls=[tool_call("", "", "") | extra])
        attempt(code.collect_stream, [chunk(tool_calls=[part]), chunk("stop")]).returns(message)


@clause("6.6")
def test_calls_are_joined_across_chunks_as_join_calls_joins_them(code):
    parts = [fragment("{}", name="f"), fragment("{", index=1, id="a"), fragment("}", index=0)]
    cases = []
    for row in [*sequences(parts, 2)[1:], parts, parts[::-1]]:
        message = said(tool_calls=attempt(code.join_calls, afresh(row)).value)
        cases += [([*(chunk(tool_calls=[part]) for part in row), chunk("stop")], message)]
        cases += [([chunk(tool_calls=row), chunk("stop")], message)]
    for chunks, message in suspects(code.collect_stream, cases):
        attempt(code.collect_stream, chunks).returns(message)


@clause("6.6")
def test_calls_that_alternate_however_they_are_put_in_chunks(code):
    cases = []
    for labels in product([{"index": 0}, {"index": 1}, {"index": 0, "id": "a"}], repeat=3):
        row = [fragment(f"<{n}>", **each) for n, each in enumerate([{"index": 1}, *labels])]
        message = said(tool_calls=plainly_joined(code, row, False))
        for size in (1, 2):
            chunks = [chunk(tool_calls=row[n : n + size]) for n in range(0, 4, size)]
            cases.append(([*chunks, chunk("stop")], message))
    for chunks, message in suspects(code.collect_stream, cases):
        attempt(code.collect_stream, chunks).returns(message)


@clause("6.7")
def test_any_text_is_shown_as_it_comes(code, rng):
    for pieces in (["", None], [phrase(rng), None, "", phrase(rng)], *PIECES, ["7"] * MANY):
        chunks = [*(chunk(content=text) for text in pieces), chunk("stop")]
        shown = [(number, text) for number, text in enumerate(pieces, 1) if text]
        expect_shown(code.collect_stream, chunks, said("".join(t for _, t in shown) or None), shown)


@clause("6.7")
def test_text_beside_a_call_and_whatever_on_text_returns(code):
    chunks = [chunk(content="a", tool_calls=[CALL]), chunk(content="b"), chunk("stop")]
    message = said("ab", tool_calls=[tool_call("add", "{}", "a")])
    expect_shown(code.collect_stream, chunks, message, [(1, "a"), (2, "b")])
    for returned in (False, True, "other"):
        attempt(code.collect_stream, chunks, on_text=lambda _, r=returned: r).returns(message)


@clause("6.8")
def test_other_text(code, rng):
    for field in TEXT_FIELDS[1:]:
        for size in sizes(3, each=1):
            pieces, text = [phrase(rng) for _ in range(size)], phrase(rng)
            chunks = [chunk(**{field: piece}, channel="x") for piece in pieces[:-1]]
            chunks += [chunk(**{field: pieces[-1]}, content=text), chunk("stop", **{field: None})]
            message = said(text, **{field: "".join(pieces)})
            expect_shown(code.collect_stream, chunks, message, [(size, text)])
        attempt(code.collect_stream, [chunk(**{field: ""}), chunk("stop")]).returns(said())


@clause("6.8")
def test_any_pieces_of_other_text(code):
    for pieces in PIECES:
        for fields in (*([field] for field in TEXT_FIELDS[1:]), TEXT_FIELDS[1:]):
            chunks = [chunk(**dict.fromkeys(fields, piece)) for piece in pieces]
            message = said(**dict.fromkeys(fields, "".join(pieces)))
            expect_shown(code.collect_stream, [*chunks, chunk("stop")], message, [])
    chunks = [chunk(content="a", tool_calls=[CALL]), chunk(**dict.fromkeys(TEXT_FIELDS, "b"))]
    message = said(**dict.fromkeys(TEXT_FIELDS, "b"), tool_calls=[tool_call("add", "{}", "a")])
    shown = [(1, "a"), (2, "b")]
    for field in TEXT_FIELDS[1:]:
        call = attempt(code.collect_stream, [chunk("stop", tool_calls=[CALL], **{field: "b"})])
        call.returns(said(tool_calls=message["tool_calls"], **{field: "b"}))
    expect_shown(code.collect_stream, [*chunks, chunk("stop")], message | {"content": "ab"}, shown)


@clause("6.8")
def test_a_providers_own_fields_are_the_only_further_keys(code):
    own = {"reasoning_details": [{"text": "a"}], "thinking": "a", "text": "b", "audio": None}
    chunks = [chunk(**own, content="a", channel="analysis"), chunk("stop", function_call=None)]
    call = attempt(code.collect_stream, chunks)
    kept = {key: call.value[key] for key in own if own[key] and key in call.value}
    call.returns(said("a", **kept))


@clause("6.9")
def test_chunks_with_nothing_in_them(code, rng):
    blanks = [{}, {"choices": None}, usage_chunk(), {"choices": [{}]}, chunk(tool_calls=[])]
    blanks += [{"choices": [{"delta": None}]}, chunk(""), chunk(**dict.fromkeys(TEXT_FIELDS, ""))]
    blanks += [chunk(**dict.fromkeys([*TEXT_FIELDS, "role", "tool_calls"]))]
    for size, blank in product((1, 2), blanks):
        chunks, message = some_reply(rng, size)
        chunks = in_turn([blank, each] for each in [*chunks, chunk("stop")]) + [blank]
        attempt(code.collect_stream, afresh(chunks)).returns(message)
    attempt(code.collect_stream, [{}] * MANY + [chunk("stop", content="Hi")]).returns(said("Hi"))


@clause("6.9")
def test_a_finish_reason_on_any_chunk(code):
    deltas = [{"content": "a"}, {"tool_calls": [CALL]}, {"reasoning": "r"}, {"content": "b"}]
    message = said("ab", reasoning="r", tool_calls=[tool_call("add", "{}", "a")])
    labels = {"id": "same", "created": 0, "usage": usage_chunk()["usage"]}
    for place, finish in product(range(4), ("stop", "tool_calls")):
        chunks = [chunk(finish if n == place else None, **deltas[n]) for n in range(4)]
        expect_shown(code.collect_stream, chunks, message, [(1, "a"), (4, "b")])
        attempt(code.collect_stream, [each | labels for each in chunks]).returns(message)
    for end in ({"finish_reason": "stop"}, {"finish_reason": "stop", "delta": None}):
        chunks = [{"choices": [end]}, usage_chunk(), chunk(content="Hi")]
        attempt(code.collect_stream, chunks).returns(said("Hi"))


@clause("6.9")
def test_other_fields_of_a_choice_or_a_chunk(code):
    decoys = [{"index": 1}, {"index": None}, {"message": said("b")}, {"text": "b"}]
    decoys += [{"native_finish_reason": "length", "stop_reason": "length"}, {"error": None}]
    for decoy in decoys:
        choices = [{"delta": {"content": "a"}}, {"delta": {}, "finish_reason": "stop"}]
        chunks = [{"id": str(n), "choices": [each | decoy]} for n, each in enumerate(choices)]
        chunks = [each | {"object": "", "model": ""} for each in chunks]
        expect_shown(code.collect_stream, chunks, said("a"), [(1, "a")])


@clause("6.10")
def test_every_ending(code, rng):
    others = dict.fromkeys(TEXT_FIELDS[1:], " Hm ")
    replies = [([], said()), ([chunk(**others)], said(**others)), some_reply(rng, 2)]
    replies += [([chunk(tool_calls=[fragment("{")])], said(tool_calls=[tool_call("", "{", "")]))]
    for chunks, message in (*replies, ([chunk(content=LONG)], said(LONG))):
        for end in ([], [usage_chunk()], [chunk("")], [chunk(""), chunk()]):
            expect_error(code, code.collect_stream, chunks + end, "ended_early", message)
        for finish in ("length", "content_filter"):
            cut_off, stop = chunk(finish), chunk("stop")
            ends = [[cut_off], [cut_off, chunk()], [cut_off, usage_chunk()], [cut_off, stop]]
            ends += [[stop, cut_off], [chunk("tool_calls"), cut_off, stop]]
            for end in (*ends, [{"choices": [{"finish_reason": finish}]}]):
                expect_error(code, code.collect_stream, afresh(chunks + end), "cut_off", message)
            expect_error(code, code.collect_stream, [cut_off, *chunks], "cut_off", message)
        for finish in ("stop", "tool_calls", "end_turn", "eos", "Length", "length_ok", "len", " "):
            attempt(code.collect_stream, [*chunks, chunk(finish)]).returns(message)
    expect_error(code, code.collect_stream, [chunk("length", content="Hi")], "cut_off", said("Hi"))


@clause("6.10")
def test_text_is_shown_even_if_the_reply_is_refused(code):
    for finish in (None, "length", "content_filter"):
        chunks, shown = [chunk(finish, content="a"), chunk(content="b")], []
        call = attempt(code.collect_stream, chunks, shown.append)
        call.raises(code.StreamError)
        call.expect_equal(shown, ["a", "b"], "shown")


@clause("6.10")
def test_an_error_in_the_stream(code, rng):
    text, error = chunk(content=phrase(rng)), {"error": {"message": phrase(rng)}}
    for chunks in ([error], [text, error, chunk("stop")], [text, chunk("stop"), error]):
        expect_error(code, code.collect_stream, chunks, "provider_error")


@clause("6.10")
def test_every_short_sequence_of_chunks(code):
    def outcome(chunks):
        shown = []
        try:
            return None, code.collect_stream(iter(chunks), shown.append), shown
        except code.StreamError as error:
            return error.reason, error.partial, shown

    text, thought = chunk(content=" "), chunk(reasoning="r", refusal="n")
    piece, stop, cut_off = chunk(tool_calls=[CALL]), chunk("tool_calls"), chunk("length")
    cases = []
    for row in sequences([text, thought, piece, stop, cut_off, chunk("", role="assistant")], 3):
        message = said(" " * row.count(text) or None)
        if times := row.count(thought):
            message |= {"reasoning": "r" * times, "refusal": "n" * times}
        if times := row.count(piece):
            message["tool_calls"] = [tool_call("add", "{}" * times, "a")]
        reason = "cut_off" if cut_off in row else None if stop in row else "ended_early"
        cases.append((row, (reason, message, [" "] * row.count(text))))
    for row, (reason, message, pieces) in suspects(outcome, cases):
        call = attempt(code.collect_stream, row, (shown := []).append)
        if reason:
            call.expect_equal(call.raises(code.StreamError).reason, reason, "reason")
            call.expect_equal(call.error.partial, message, "partial")
        else:
            call.returns(message)
        call.expect_equal(shown, pieces, "shown")


@clause("6.10")
def test_finish_reasons_that_only_sound_bad_and_an_error_after_any(code):
    whole = ["max_tokens", "stop_sequence", "function_call", "cancelled", "incomplete", "refusal"]
    for finish in (*whole, "null", "None", "cut_off", "length "):
        attempt(code.collect_stream, [chunk(finish, content="a")]).returns(said("a"))
    errors = [{"error": "Busy"}, {"type": "error"}]
    for before, error in product((None, "stop", "length"), errors):
        expect_error(code, code.collect_stream, [chunk(before), error], "provider_error")


@clause("6.10")
def test_a_stream_that_breaks_while_it_is_read(code):
    for chunks in ([], [chunk(content="a")], [chunk("stop")], [chunk("length")]):
        for source in breaking(chunks):
            call = attempt(code.collect_stream, source)
            call.expect_equal(call.raises(code.StreamError).reason, "provider_error", "reason")
        for end in (chunk("error"), chunk("insufficient_system_resource")):
            if attempt(list, code.as_dicts([end])).error:  # as the given one does
                expect_error(code, code.collect_stream, [*chunks, end], "provider_error")


@clause("6.11")
def test_items_that_finish_in_any_order(code, rng):
    for indexes in ([0], [3], [0, 1], [1, 0], [10, 2, 0], [1, 300, 0, 20]):
        items = some_items(rng, len(indexes))
        events = [event("output_item.added", output_index=7, item={"type": "message"})]
        events += [done(items[sorted(indexes).index(n)], n) for n in indexes]
        events = [each | {"sequence_number": n} for n, each in enumerate(events)]
        fuller = [item | {"status": "completed"} for item in items]
        for output in ([], items[1:], items[::-1], fuller, some_items(rng, len(items) + 1)):
            attempt(code.collect_events, afresh([*events, completed(*output)])).returns(items)
        attempt(code.collect_events, [events[0], completed(*items)]).returns(items)
    attempt(code.collect_events, [completed()]).returns([])


@clause("6.11")
def test_every_item_as_it_came(code):
    same = {"type": "message", "id": "a", "content": []}
    odd = [{"type": "reasoning"}, same | {"status": "incomplete", "phase": None}, {"type": "new"}]
    odd += [{"type": "mcp_call", "status": x, "error": x} for x in ("failed", "in_progress", None)]
    for items in ([{}], [same, same], odd, [{"id": str(n)} for n in range(MANY)]):
        events = [done(item, n) for n, item in enumerate(items)]
        attempt(code.collect_events, iter([*events[::-1], completed(same)])).returns(items)
        attempt(code.collect_events, iter([completed(*items)])).returns(items)


@clause("6.11")
def test_only_the_answer_is_shown(code, rng):
    items = some_items(rng, 1)
    for pieces in ([], ["", phrase(rng), ""], *PIECES, ["7"] * MANY):
        events = [event("output_text.delta", delta=text) for text in pieces]
        events += [event("output_text.done", text="All of it"), done(*items), completed(*items)]
        expect_shown(code.collect_events, events, items, list(enumerate(pieces, 1)))
    later = [event("output_text.delta", delta="a", output_index=n, content_index=n) for n in (2, 1)]
    events = [done(*items), *later, completed()]
    expect_shown(code.collect_events, afresh(events), items, [(2, "a"), (3, "a")])
    attempt(code.collect_events, events).returns(items)
    attempt(code.collect_events, [*later, completed()]).returns([])


@clause("6.11")
def test_other_events_are_ignored(code, rng):
    kinds = ["function_call_arguments.delta", "reasoning_text.delta", "refusal.delta", "done"]
    kinds += ["output_text.delta.v2", "audio.output_text.delta", "content_part.done", "cancelled"]
    kinds += ["mcp_call.completed", "mcp_call.failed", "mcp_call.incomplete", "queued"]
    fields = {"delta": "a", "output_index": 1, "item": {"id": "b"}, "response": {"output": [{}]}}
    items, others = some_items(rng, 1), [event(kind, **fields) for kind in kinds]
    for other in (*others, {"type": "ping"}, {"type": "completed"}, {"type": "failed"}):
        expect_shown(code.collect_events, [other, done(*items), other, completed()], items, [])


@clause("6.11")
def test_events_through_the_sdk(code, rng):
    items = [{"type": "function_call", "call_id": "c", "name": "find", "arguments": phrase(rng)}]
    client = scripted(stream([done(*items), completed()], done=False))
    events = client.responses.create(model="scripted", input="Find it.", stream=True)
    attempt(code.collect_events, events).returns(items)


@clause("6.11")
def test_text_and_items_do_not_depend_on_each_other(code):
    item = {"type": "message", "id": "m", "content": [{"type": "output_text", "text": "Other"}]}
    labels = {"output_index": 0, "content_index": 0, "item_id": "m", "sequence_number": 0}
    text, ended = event("output_text.delta", delta="a"), event("output_text.done", text="Other")
    for row in sequences([text, ended, event("created", response={"output": [{}]})], 2):
        for events in (row, [done(item), *row], [*row, done(item)]):
            shown = [(n, "a") for n, each in enumerate(events, 1) if each is text]
            events = [each | labels for each in events] + [completed(item)]
            expect_shown(code.collect_events, events, [item], shown)
    for response in ({}, {"output": None}, {"status": "incomplete", "output": []}):
        events = [done(item), event("completed", response=response)]
        attempt(code.collect_events, events).returns([item])


@clause("6.12")
def test_every_other_ending(code, rng):
    whys = [{"incomplete_details": {"reason": why}} for why in WHY_CUT]
    for items in ([], some_items(rng, 2)):
        events = [done(item, n) for n, item in enumerate(items)]
        for why in ({}, {"error": {"message": phrase(rng)}}, *whys):
            response = {"output": items, "error": None, "incomplete_details": None, **why}
            for end, reason in (
                ([], "ended_early"),
                ([event("done", response=response | {"status": "completed"})], "ended_early"),
                ([event("output_text.delta", delta="Hi")], "ended_early"),
                ([event("incomplete", response=response)], "cut_off"),
                ([event("incomplete", response=response), completed()], "cut_off"),
                ([event("failed", response=response)], "provider_error"),
                ([event("failed", response=response), completed()], "provider_error"),
                ([{"type": "error", "message": phrase(rng)}], "provider_error"),
            ):
                expect_error(code, code.collect_events, afresh(events + end), reason)
    attempt(code.collect_events, [completed()]).returns([])  # Nothing is left of those streams.


@clause("6.12")
def test_the_type_alone_decides_and_text_is_shown_first(code):
    text, item = event("output_text.delta", delta="a"), done({"status": "incomplete"})
    for row, response in product(sequences([text, item], 2), ({}, {"status": "completed"})):
        for kind, reason in (
            ("incomplete", "cut_off"),
            ("failed", "provider_error"),
            ("cancelled", "ended_early"),
        ):
            events, shown = [*row, event(kind, response=response)], []
            call = attempt(code.collect_events, events, shown.append)
            call.expect_equal(call.raises(code.StreamError).reason, reason, "reason")
            call.expect_equal(shown, ["a"] * row.count(text), "shown")


@clause("6.12")
def test_events_that_break_while_they_are_read(code):
    for events in ([], [done({"type": "message"})]):
        for source in breaking(events):
            call = attempt(code.collect_events, source)
            call.expect_equal(call.raises(code.StreamError).reason, "provider_error", "reason")

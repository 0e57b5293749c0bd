"""Lesson 6's rules, on generated replies that are cut up and labelled in every way."""

import json
from copy import deepcopy

import pytest

from callcheck.grading import attempt
from callcheck.replay import scripted, stream, tool_call
from callcheck.worlds.streams import chunk, fragment, usage_chunk
from callcheck.worlds.tasks import random_tasks
from callcheck.worlds.values import afresh, distinct_ids, json_value, phrase, sizes
from solution.l03_tool_gate import mark_done_tool
from solution.l04_chat_tools import take_turn
from tests.lessons.test_l06 import completed, done, event, expect_error, expect_shown, said

clause = pytest.mark.clause

NAMES = ["find", "find_order", "get-stock", "mark_done", "Ping"]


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
    attempt(code.join_calls, afresh(fragments)).returns(calls)


def some_reply(rng, size):
    """Chunks with text and calls but no finish reason, and the message that they make."""
    pieces = [phrase(rng) + rng.choice(["", " ", "\n"]) for _ in range(rng.randint(0, size))]
    calls = some_calls(rng, rng.randrange(size))
    fragments = in_turn(split(rng, call, index) for index, call in enumerate(calls))
    chunks = [chunk(content=text) for text in pieces]
    while fragments:
        count = rng.randint(1, 3)
        chunks.append(chunk(tool_calls=fragments[:count]))
        del fragments[:count]
    if chunks and rng.random() < 0.5:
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
    for size in sizes():
        text = rng.choice([json.dumps({"k": phrase(rng)}), f" {phrase(rng)} ", "{}{}", "", "7777"])
        call = tool_call(rng.choice(NAMES), text, *distinct_ids(rng, 1))
        pieces = list(text) if size == 5 else cut(rng, text, size)
        opening = {**fragment(index=0, id=call["id"], name=call["function"]["name"]), "type": None}
        expect_calls(code, [opening, *(fragment(piece, index=0) for piece in pieces)], [call])


@clause("6.1")
def test_nulls_and_extra_fields(code, rng):
    for _ in sizes(2):
        (call,) = some_calls(rng, 1)
        first, *rest = split(rng, call, 0)
        early, late = {"early": phrase(rng)}, {"late": {"k": phrase(rng)}}
        nulls = {"index": 0, "id": None, "function": {"name": None, "arguments": None}}
        fragments = [first | early, nulls, *rest, {"index": 0, "function": None, **late}]
        kept = deepcopy(fragments)
        joined = attempt(code.join_calls, fragments)
        joined.returns([call | early | late])
        joined.expect_equal(fragments, kept, "input_kept")


@clause("6.2")
def test_any_indexes(code, rng):
    for size in sizes():
        for ids in (None, ["same"] * size, [""] * size):
            calls = some_calls(rng, size, ids)
            indexes = rng.sample([0, 1, 2, 3, 10, 300], size)
            groups = [split(rng, *pair) for pair in zip(calls, indexes, strict=True)]
            expect_calls(code, interleaved(rng, groups), calls)


@clause("6.3")
def test_calls_that_only_an_id_tells_apart(code, rng):
    for size in sizes():
        calls = some_calls(rng, size)
        for index in (0, None, 300):
            groups = [split(rng, call, index, id=rng.choice([None, ""])) for call in calls]
            expect_calls(code, in_turn(groups), calls)
            groups = [split(rng, call, index, id=call["id"]) for call in calls]
            expect_calls(code, interleaved(rng, groups), calls)


@clause("6.3")
def test_an_index_on_some_fragments_only(code, rng):
    for size in sizes():
        calls = some_calls(rng, size)
        groups = [split(rng, call, None) for call in calls]
        for index, group in enumerate(groups):
            rng.choice([group[0], group[0], group[-1]])["index"] = index
        expect_calls(code, in_turn(groups), calls)


@clause("6.4")
def test_labels_that_are_repeated(code, rng):
    for size in sizes():
        calls, groups = some_calls(rng, size), []
        for index, call in enumerate(calls):
            name = rng.choice([call["function"]["name"], ""])
            groups.append(split(rng, call, index, id=rng.choice([call["id"], ""]), name=name))
        expect_calls(code, interleaved(rng, groups), calls)


@clause("6.4")
def test_labels_that_come_late(code, rng):
    for _ in sizes(3):
        (call,) = some_calls(rng, 1)
        name, text = call["function"]["name"], call["function"]["arguments"]
        start, end = cut(rng, name, 2)
        fragments = [fragment(index=0, name=start), fragment(index=0, id=call["id"], name=end)]
        expect_calls(code, [*fragments, fragment(text, index=0)], [call])
    fragments = [fragment(index=0, id="a", name="read_th"), fragment(index=0, name="read")]
    expect_calls(code, fragments, [tool_call("read_thread", "", "a")])


@clause("6.5")
def test_calls_with_no_labels(code, rng):
    for size in sizes():
        calls, index = some_calls(rng, size, [""] * size), rng.choice([0, None])
        groups = []
        for call in calls:
            name, text = call["function"]["name"], call["function"]["arguments"]
            first, rest = cut(rng, text[1:], 2)
            groups.append(
                [
                    fragment("{" + first, index=index, id="", name=name),
                    fragment(rest, index=index, name=rng.choice([name, None])),
                ]
            )
        expect_calls(code, in_turn(groups), calls)


@clause("6.6")
def test_any_reply(code, rng):
    for size in sizes():
        chunks, message = some_reply(rng, size)
        chunks = [chunk(role="assistant", content=""), *chunks, chunk("stop")]
        attempt(code.collect_stream, chunks).returns(message)


@clause("6.6")
def test_the_message_suits_take_turn(code, rng):
    tasks = [{**task, "done": False} for task in random_tasks(rng, 3)]
    ids = [task["id"] for task in tasks[:2]]
    calls = [tool_call("mark_done", {"task_id": task_id}, "") for task_id in ids]
    fragments = interleaved(rng, [split(rng, call, n) for n, call in enumerate(calls)])
    call = attempt(code.collect_stream, [chunk(tool_calls=fragments), chunk("tool_calls")])
    call.returns(said(tool_calls=calls))
    take_turn(call.value, [mark_done_tool(tasks)])
    call.expect_equal([task["id"] for task in tasks if task["done"]], ids, "usable")


@clause("6.7")
def test_any_text_is_shown_as_it_comes(code, rng):
    for size in sizes():
        pieces = rng.choices([phrase(rng), " ", "\n", "", None], k=size)
        chunks = [*(chunk(content=text) for text in pieces), chunk("stop")]
        shown = [(number, text) for number, text in enumerate(pieces, 1) if text]
        expect_shown(code.collect_stream, chunks, said("".join(t for _, t in shown) or None), shown)


@clause("6.8")
def test_other_text(code, rng):
    for field in ("reasoning_content", "reasoning", "refusal"):
        for size in sizes(3, each=2):
            pieces, text = [phrase(rng) for _ in range(size)], phrase(rng)
            chunks = [chunk(**{field: piece}, channel="x") for piece in pieces[:-1]]
            chunks += [chunk(**{field: pieces[-1]}, content=text), chunk("stop", **{field: None})]
            message = said(text, **{field: "".join(pieces)})
            expect_shown(code.collect_stream, chunks, message, [(size, text)])
        attempt(code.collect_stream, [chunk(**{field: ""}), chunk("stop")]).returns(said())


@clause("6.9")
def test_chunks_with_nothing_in_them(code, rng):
    blanks = [{}, {"choices": None}, usage_chunk(), {"choices": [{}]}, chunk(tool_calls=[])]
    blanks += [{"choices": [{"delta": None}]}, chunk(content=None, tool_calls=None)]
    for size in sizes(3, each=2):
        for blank in blanks:
            chunks, message = some_reply(rng, size)
            chunks = [blank, *chunks, chunk("stop"), blank]
            attempt(code.collect_stream, afresh(chunks)).returns(message)


@clause("6.9")
def test_a_finish_reason_on_any_chunk(code, rng):
    for size in sizes():
        chunks, message = some_reply(rng, size)
        attempt(code.collect_stream, [*chunks, {"choices": [{"finish_reason": "stop"}]}]).returns(
            message
        )
        if chunks:
            rng.choice(chunks)["choices"][0]["finish_reason"] = "stop"
            attempt(code.collect_stream, chunks).returns(message)


@clause("6.10")
def test_every_ending(code, rng):
    for size in sizes(4, each=3):
        chunks, message = some_reply(rng, size)
        for end in ([], [usage_chunk()], [chunk("")]):
            expect_error(code, code.collect_stream, chunks + end, "ended_early", message)
        for finish in ("length", "content_filter"):
            after = rng.choice([[], [chunk()], [usage_chunk()], [chunk("stop")]])
            ended = afresh([*chunks, chunk(finish), *after])
            expect_error(code, code.collect_stream, ended, "cut_off", message)
        for finish in ("stop", "tool_calls", "end_turn"):
            attempt(code.collect_stream, [*chunks, chunk(finish)]).returns(message)


@clause("6.10")
def test_an_error_in_the_stream(code, rng):
    chunks = [chunk(content=phrase(rng)), {"error": {"message": phrase(rng)}}, chunk("stop")]
    expect_error(code, code.collect_stream, chunks, "provider_error")


@clause("6.11")
def test_items_that_finish_in_any_order(code, rng):
    for size in sizes():
        items = some_items(rng, size)
        events = [event("output_item.added", output_index=0, item={"type": "message"})]
        events += rng.sample([done(item, n * 4) for n, item in enumerate(items)], size)
        for output in (items, [], items[1:], some_items(rng, size + 1)):
            attempt(code.collect_events, afresh([*events, completed(*output)])).returns(items)
        attempt(code.collect_events, [events[0], completed(*items)]).returns(items)
    attempt(code.collect_events, [completed()]).returns([])


@clause("6.11")
def test_only_the_answer_is_shown(code, rng):
    kinds = ["output_text", "output_text", "function_call_arguments", "reasoning_text"]
    for size in sizes():
        deltas, items = [(rng.choice(kinds), phrase(rng)) for _ in range(size)], some_items(rng, 1)
        events = [event(f"{kind}.delta", delta=text) for kind, text in deltas]
        events += [event("output_text.done", text="All of it"), done(*items), completed(*items)]
        shown = [(n, text) for n, (kind, text) in enumerate(deltas, 1) if kind == "output_text"]
        expect_shown(code.collect_events, afresh(events), items, shown)
        attempt(code.collect_events, events).returns(items)


@clause("6.11")
def test_events_through_the_sdk(code, rng):
    items = [{"type": "function_call", "call_id": "c", "name": "find", "arguments": phrase(rng)}]
    client = scripted(stream([done(*items), completed()], done=False))
    events = client.responses.create(model="scripted", input="Find it.", stream=True)
    attempt(code.collect_events, events).returns(items)


@clause("6.12")
def test_every_other_ending(code, rng):
    for size in sizes(3, each=2):
        items = some_items(rng, size - 1)
        events = [done(item, n) for n, item in enumerate(items)]
        response = {"output": items, "error": None, "incomplete_details": None}
        failed = {**response, "error": {"message": phrase(rng)}}
        incomplete = {**response, "incomplete_details": {"reason": "max_output_tokens"}}
        for end, reason in (
            ([], "ended_early"),
            ([event("in_progress", response=response)], "ended_early"),
            ([event("incomplete", response=incomplete)], "cut_off"),
            ([event("failed", response=failed)], "provider_error"),
            ([{"type": "error", "message": phrase(rng)}], "provider_error"),
        ):
            expect_error(code, code.collect_events, afresh(events + end), reason)

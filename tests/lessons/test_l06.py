"""Lesson 6's examples. Each test names the clause of TASK.md that it checks."""

import pytest

from callcheck.grading import attempt
from callcheck.replay import scripted, stream
from callcheck.replay import tool_call as call_of
from lessons.worlds.streams import chunk, fragment, usage_chunk
from tests.lessons.helpers_l06 import (
    CALL,
    completed,
    done,
    event,
    expect_error,
    expect_shown,
    said,
)

clause = pytest.mark.clause

ITEM = {"type": "function_call", "call_id": "a", "name": "add", "arguments": "{}"}


@clause("6.1")
def test_one_call_in_pieces(code):
    pieces = [fragment(index=0, id="a", name="add"), fragment('{"x":', index=0)]
    pieces.append(fragment(" 1}", index=0))
    attempt(code.join_calls, pieces).returns([call_of("add", '{"x": 1}', "a")])
    attempt(code.join_calls, []).returns([])


@clause("6.1")
def test_a_providers_own_field(code):
    pieces = [CALL, {"index": 0, "signature": "xyz"}]
    attempt(code.join_calls, pieces).returns([{**call_of("add", "{}", "a"), "signature": "xyz"}])


@clause("6.2")
@pytest.mark.parametrize("first", [0, 1])
def test_two_calls_that_alternate(code, first):
    pieces = [
        fragment('{"x":', index=first, id="a", name="add"),
        fragment('{"y":', index=first + 1, id="b", name="sub"),
        fragment("1}", index=first),
        fragment("2}", index=first + 1),
    ]
    expected = [call_of("add", '{"x":1}', "a"), call_of("sub", '{"y":2}', "b")]
    attempt(code.join_calls, pieces).returns(expected)


@clause("6.3")
@pytest.mark.parametrize("index", [0, None])
def test_a_new_id_opens_a_call(code, index):
    pieces = [
        fragment("{}", index=index, id="a", name="add"),
        fragment('{"y":', index=index, id="b", name="sub"),
        fragment("2}", index=index, id=""),
    ]
    expected = [call_of("add", "{}", "a"), call_of("sub", '{"y":2}', "b")]
    attempt(code.join_calls, pieces).returns(expected)


@clause("6.4")
def test_an_id_and_a_name_on_every_fragment(code):
    pieces = [fragment(text, index=0, id="a", name="add") for text in ('{"x":', "1", "1", "}")]
    attempt(code.join_calls, pieces).returns([call_of("add", '{"x":11}', "a")])


@clause("6.4")
def test_a_name_in_pieces_and_a_late_id(code):
    pieces = [fragment(index=0, name="ad"), fragment("{}", index=0, id="a", name="d")]
    attempt(code.join_calls, pieces).returns([call_of("add", "{}", "a")])


@clause("6.5")
def test_whole_calls_with_empty_ids(code):
    pieces = [fragment('{"x":1}', id="", name="add"), fragment('{"x":2}', id="", name="add")]
    expected = [call_of("add", '{"x":1}', ""), call_of("add", '{"x":2}', "")]
    attempt(code.join_calls, pieces).returns(expected)


@clause("6.6")
def test_words(code):
    chunks = [chunk(content="Hel"), chunk(content="lo"), chunk("stop")]
    attempt(code.collect_stream, chunks).returns(said("Hello"))


@clause("6.6")
def test_a_call_through_the_sdk(code):
    client = scripted(stream([chunk(tool_calls=[CALL]), chunk("tool_calls")]))
    messages = [{"role": "user", "content": "Add."}]
    chunks = client.chat.completions.create(model="scripted", messages=messages, stream=True)
    attempt(code.collect_stream, chunks).returns(said(tool_calls=[call_of("add", "{}", "a")]))


@clause("6.7")
def test_text_is_shown_as_it_comes(code):
    chunks = [chunk(content=""), chunk(content="Hel"), chunk(content="lo"), chunk("stop")]
    expect_shown(code.collect_stream, chunks, said("Hello"), [(2, "Hel"), (3, "lo")])


@clause("6.8")
def test_reasoning_is_kept_and_not_shown(code):
    chunks = [chunk(reasoning_content="Be "), chunk(reasoning_content="kind.")]
    chunks += [chunk(content="Hi"), chunk("stop")]
    expect_shown(code.collect_stream, chunks, said("Hi", reasoning_content="Be kind."), [(3, "Hi")])


@clause("6.9")
def test_a_chunk_with_no_choice(code):
    chunks = [chunk(content="Hi"), chunk("stop"), usage_chunk()]
    attempt(code.collect_stream, chunks).returns(said("Hi"))


@clause("6.9")
def test_a_last_chunk_with_text(code):
    attempt(code.collect_stream, [chunk("stop", content="Hi")]).returns(said("Hi"))


@clause("6.10")
def test_no_finish_reason(code):
    expect_error(code, code.collect_stream, [chunk(content="Hel")], "ended_early", said("Hel"))


@clause("6.10")
def test_a_whole_call_in_a_reply_that_was_cut_off(code):
    partial = said(tool_calls=[call_of("add", "{}", "a")])
    chunks = [chunk(tool_calls=[CALL]), chunk("length")]
    expect_error(code, code.collect_stream, chunks, "cut_off", partial)


@clause("6.11")
def test_items_that_the_last_event_leaves_out(code):
    attempt(code.collect_events, [event("created"), done(ITEM), completed()]).returns([ITEM])


@clause("6.11")
def test_text_events(code):
    item = {"type": "message", "content": [{"type": "output_text", "text": "Hi"}]}
    events = [event("output_text.delta", delta="Hi"), done(item), completed(item)]
    expect_shown(code.collect_events, events, [item], [(1, "Hi")])


@clause("6.12")
def test_other_endings(code):
    incomplete = event("incomplete", response={"incomplete_details": {"reason": "content_filter"}})
    failed = event("failed", response={"error": {"message": "Overloaded"}})
    expect_error(code, code.collect_events, [done(ITEM), incomplete], "cut_off")
    expect_error(code, code.collect_events, [done(ITEM), failed], "provider_error")
    expect_error(code, code.collect_events, [done(ITEM)], "ended_early")

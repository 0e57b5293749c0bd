"""Lesson 4's examples. Each test names the clause of TASK.md that it checks."""

from copy import deepcopy

import pytest

from callcheck.grading import attempt
from callcheck.replay import chat_reply, client, http_error, load, scripted, tool_call
from lessons.worlds.tasks import sample_tasks
from solution.l03_tool_gate import SchemaError, Tool, mark_done_tool
from tests.lessons.helpers_l04 import (
    USER,
    after_the_parts,
    body,
    calls_in,
    expect_error,
    expect_json,
    expect_legal_name,
    expect_own_ids,
    expect_reason,
    expect_roles,
    raw_call,
    results_of,
    save,
    spy,
    tidied,
    turn,
)

clause = pytest.mark.clause


@clause("4.1")
def test_returns_the_message(code):
    attempt(code.read_message, body(turn(content="Hi"))).returns(turn(content="Hi"))
    attempt(code.read_message, body(turn(save()), "tool_calls")).returns(turn(save()))


@clause("4.2")
def test_an_error_inside_a_200(code):
    call = attempt(code.read_message, {"error": {"message": "overloaded"}})
    expect_reason(code, call, "provider_error", "overloaded")
    expect_reason(code, attempt(code.read_message, {"choices": []}), "provider_error")


@clause("4.3")
def test_a_call_that_was_cut_off(code):
    for arguments in ('{"text": "a', ""):
        reply = body(turn(raw_call("save", arguments)), "length")
        expect_reason(code, attempt(code.read_message, reply), "cut_off")


@clause("4.4")
def test_a_providers_own_field_is_kept(code):
    message = {**turn(save()), "reasoning_content": "Hmm."}
    attempt(code.fit_to_send, deepcopy(message)).returns(message)


@clause("4.4")
def test_a_message_with_nothing_in_it(code):
    message = {"content": None, "tool_calls": []}
    call = attempt(code.fit_to_send, message)
    call.returns({"role": "assistant", "content": ""})
    call.expect_equal(message, {"content": None, "tool_calls": []}, "input_kept")


@clause("4.5")
@pytest.mark.parametrize("ids", [("", ""), ("c1", "c1"), (None, "call_1")], ids=repr)
def test_ids_that_need_mending(code, ids):
    call = attempt(code.fit_to_send, turn(save("a", ids[0]), save("b", ids[1])))
    expect_own_ids(call, calls_in(call, call.value, 2))


@clause("4.6")
def test_an_illegal_name(code):
    expect_legal_name(*tidied(code, raw_call("multi_tool_use.parallel", "{}")))


@clause("4.6")
def test_arguments_that_came_as_an_object(code):
    call, each = tidied(code, raw_call("save", {"text": "a"}))
    expect_json(call, each["function"].get("arguments"), {"text": "a"})


@clause("4.7")
def test_a_result_is_text(code):
    attempt(code.run_tool, [spy()[0]], "save", '{"text": "a"}').returns("saved")
    call = attempt(code.run_tool, [spy(result={"ok": True})[0]], "save", '{"text": "a"}')
    expect_json(call, call.value, {"ok": True})


@clause("4.8")
def test_a_refused_call(code):
    call = attempt(code.run_tool, [spy()[0]], "issue_refund", "{}")
    expect_error(call, call.value, "issue_refund")


@clause("4.8")
def test_a_tool_that_raises(code):
    call = attempt(code.run_tool, [spy(result=OSError("disk full"))[0]], "save", '{"text": "a"}')
    expect_error(call, call.value, "disk full")


@clause("4.8")
def test_a_bad_schema_is_not_the_models_problem(code):
    tool = Tool("save", "A tool.", {"type": "object", "maxProperties": 1}, dict)
    attempt(code.run_tool, [tool], "save", "{}").raises(SchemaError)


@clause("4.9")
def test_one_call_and_its_result(code):
    result = {"role": "tool", "tool_call_id": "c1", "content": "saved"}
    attempt(code.take_turn, turn(save()), [spy()[0]]).returns([turn(save()), result])


@clause("4.9")
def test_a_refused_call_does_not_stop_the_next(code):
    tool, ran = spy()
    call = attempt(code.take_turn, turn(tool_call("erase", {}, ""), save("b", "")), [tool])
    expect_error(call, results_of(call, 2)[0], "erase")
    call.expect_equal(ran, [{"text": "b"}], "ran")


@clause("4.10")
def test_a_tidied_name_runs_nothing(code):
    tool, ran = spy("save_note")
    call = attempt(code.take_turn, turn(tool_call("save.note", {"text": "a"})), [tool])
    call.expect_equal(ran, [], "nothing_ran")
    expect_error(call, results_of(call, 1)[0], "save.note")


@clause("4.10")
def test_a_call_written_as_text_runs_nothing(code):
    tool, ran = spy()
    text = '{"name": "save", "arguments": {"text": "a"}}'
    call = attempt(code.take_turn, turn(content=text), [tool])
    call.expect_equal(ran, [], "nothing_ran")
    call.returns([turn(content=text)])


@clause("4.11")
def test_no_call_means_one_request(code):
    messages = [USER]
    call = attempt(code.round_trip, scripted(chat_reply("Hi")), "m", messages, [spy()[0]])
    call.returns("Hi")
    expect_roles(call, messages, "user", "assistant")


@clause("4.11")
def test_a_real_models_two_calls(code):
    replay, messages = client("l04/two_calls"), [USER]
    call = attempt(code.round_trip, replay, "m", messages, [mark_done_tool(sample_tasks())])
    call.returns(load("l04/two_calls").exchanges[1]["response"]["choices"][0]["message"]["content"])
    expect_roles(call, messages, "user", "assistant", "tool", "tool", "assistant")


@clause("4.12")
def test_a_failed_first_reply_leaves_no_trace(code):
    after_the_parts(code)
    messages, server = [USER], scripted(http_error(200, "overloaded"))
    call = attempt(code.round_trip, server, "m", messages, [spy()[0]])
    expect_reason(code, call, "provider_error")
    expect_roles(call, messages, "user")


@clause("4.12")
def test_a_model_that_keeps_calling(code):
    after_the_parts(code)
    (tool, ran), messages = spy(), [USER]
    server = scripted(chat_reply(calls=[save("a")]), chat_reply(calls=[save("b", "c2")]))
    call = attempt(code.round_trip, server, "m", messages, [tool])
    expect_reason(code, call, "still_calling")
    call.expect_equal(ran, [{"text": "a"}], "ran")
    expect_roles(call, messages, "user", "assistant", "tool")

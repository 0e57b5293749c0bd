"""Lesson 5's examples. Each test names the clause of TASK.md that it checks."""

import pytest

from callcheck.grading import attempt
from callcheck.replay import client, scripted, traffic
from lessons.worlds.output_items import function_call, message, reasoning, response
from lessons.worlds.tasks import sample_tasks
from tests.lessons.helpers_l04 import spy
from tests.lessons.helpers_l05 import (
    DONE,
    REQUEST,
    complete,
    expect_error,
    expect_kept_error,
    expect_reason,
    expect_refused,
    expect_stopped,
    mark,
    result,
    tasks,
)

clause = pytest.mark.clause


@clause("5.1")
def test_one_title_none_and_two(code):
    attempt(code.find_target, "I did call ada.", tasks()).returns("t2")
    attempt(code.find_target, "Mark it as done.", tasks()).returns(None)
    attempt(code.find_target, "Pay rent and call Ada.", tasks()).returns(None)


@clause("5.2")
def test_a_completed_reply(code):
    attempt(code.read_output, {"status": "completed", "output": [mark("t1")]}).returns([mark("t1")])


@clause("5.2")
def test_a_lone_reasoning_item_and_a_failure(code):
    cut = {"status": "incomplete", "output": [reasoning()]}
    expect_reason(code, attempt(code.read_output, cut), "cut_off")
    failed = {"status": "failed", "error": {"message": "overloaded"}, "output": []}
    expect_reason(code, attempt(code.read_output, failed), "provider_error", "overloaded")


@clause("5.3")
def test_a_call_that_is_not_first(code):
    tool, ran = spy()
    call = attempt(code.run_one, [reasoning(), function_call("save", {"text": "a"})], [tool])
    call.returns((None, "saved"))
    call.expect_equal(ran, [{"text": "a"}], "ran")


@clause("5.4")
def test_a_call_written_as_text(code):
    expect_stopped(code, [message('{"name": "save", "arguments": {"text": "a"}}')], "call")


@clause("5.4")
def test_two_calls(code):
    expect_stopped(code, [function_call("save", {"text": n}, n) for n in "ab"], "call")


@clause("5.5")
def test_a_refused_call(code):
    expect_refused(code, function_call("issue_refund", {}))


@clause("5.6")
def test_the_items_and_then_the_result(code):
    call = attempt(code.with_results, [reasoning(), mark("t1")], "ok")
    call.returns([reasoning(), mark("t1"), result("call_1", "ok")])


@clause("5.7")
def test_an_unclear_request_costs_nothing(code):
    server = scripted(response(mark("t1")), DONE)
    call, _ = complete(code, server, "request", "Mark it as done.")
    call.expect_equal(len(traffic(server)), 0, "requests")


@clause("5.8")
def test_only_the_copy_changes(code):
    given = tasks()
    call = attempt(code.complete_task, scripted(response(mark("t1")), DONE), "m", REQUEST, given)
    call.expect(isinstance(call.value, code.Outcome), "outcome")
    call.expect_equal(given, tasks(), "tasks_kept")
    call.expect_equal(call.value.after, tasks(done="t1"), "after")


@clause("5.9")
def test_a_reply_that_is_all_reasoning(code):
    call, _ = complete(code, scripted(response(reasoning(), status="incomplete")), "reply")
    expect_kept_error(code, call, "cut_off")


@clause("5.10")
def test_the_right_task_and_the_wrong_one(code):
    complete(code, scripted(response(mark("t1")), DONE), None)
    complete(code, scripted(response(mark("t2")), DONE), "result")


@clause("5.10")
def test_a_real_model_that_calls_once_too_often(code):
    request = 'I finished "Water the plants" but not the invoice. Mark it as done.'
    complete(code, client("l05/one_too_many"), "call", request, sample_tasks())


@clause("5.11")
def test_the_model_hears_of_a_refusal(code):
    server = scripted(response(mark("t9")), response(message("No such task.")))
    call, outcome = complete(code, server, "arguments")
    call.expect_equal(outcome.words, "No such task.", "words")
    sent = traffic(server)[-1]["request"]["input"][-1].get("output")
    call.expect("t9" in expect_error(call, sent), "reported", got=sent)


@clause("5.11")
def test_done_in_words_only(code):
    call, outcome = complete(code, scripted(response(message('mark_done("t1")'))), "call")
    call.expect_equal(outcome.words, 'mark_done("t1")', "words")
    call.expect_equal(outcome.after, tasks(), "after")


@clause("5.12")
def test_a_lost_closing_reply_undoes_nothing(code):
    server = scripted(response(mark("t1")), response(message("I ha"), status="incomplete"))
    call, outcome = complete(code, server, None)
    expect_kept_error(code, call, "cut_off")
    call.expect_equal(outcome.after, tasks(done="t1"), "after")

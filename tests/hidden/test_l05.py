"""Lesson 5's rules, on generated requests and replies."""

import json
from copy import deepcopy
from dataclasses import replace

import pytest

from callcheck.grading import attempt
from callcheck.replay import http_error, scripted, traffic
from callcheck.worlds.output_items import function_call, message, reasoning, response
from callcheck.worlds.tasks import random_tasks
from callcheck.worlds.values import afresh, json_value, phrase, sizes
from solution.l03_tool_gate import mark_done_tool
from tests.lessons.test_l04 import spy
from tests.lessons.test_l05 import (
    DONE,
    complete,
    expect_error,
    expect_kept_error,
    expect_reason,
    expect_stopped,
    mark,
    result,
)

clause = pytest.mark.clause


def titled(rng, size):
    """Tasks that are not done, and none of whose titles is part of another."""
    tasks = random_tasks(rng, size)
    for number, task in enumerate(tasks):
        title = f"{rng.choice(['Job', 'Été', 'Заказ'])} ({number}) {phrase(rng)}?"
        task.update(title=title, done=False, tags=[phrase(rng)])
    return tasks


def case(rng, size=2):
    """A list, a request for one of its tasks, that task's id, and the id of another."""
    tasks = titled(rng, size)
    target, other = rng.sample(tasks, 2)
    return tasks, f"{phrase(rng)} {target['title']}", target["id"], other["id"]


def marked(tasks, task_id):
    return [{**task, "done": task["id"] == task_id} for task in deepcopy(tasks)]


def among_others(rng, *calls):
    """These calls, in order, among items that are not calls."""
    output = list(calls)
    others = [message(phrase(rng)), {"type": "web_search_call", "id": "ws_1"}]
    others.append({"type": "custom_tool_call", "id": "ct_1", "name": "save", "call_id": "x"})
    for item in rng.sample(others, rng.randint(0, 3)):
        output.insert(rng.randint(0, len(output)), item)
    thought = {**reasoning(), "encrypted_content": phrase(rng)}
    return afresh([thought] * (bool(output) and rng.random() < 0.5) + output)


def unusable(rng, task_id):
    return [
        (response(mark(task_id, "9"), status="incomplete"), "cut_off"),
        (response(mark(task_id, "9"), status="failed"), "provider_error"),
        (http_error(200, phrase(rng)), "provider_error"),
    ]


@clause("5.1")
def test_any_titles(code, rng):
    attempt(code.find_target, "Anything", []).returns(None)
    for size in sizes():
        tasks = titled(rng, size)
        for count in range(min(size, 3) + 1):
            named = rng.sample(tasks, count)
            titles = [task["title"] for task in named] * rng.randint(1, 2)
            request = rng.choice([str.upper, str.lower, str])(", ".join([phrase(rng), *titles]))
            attempt(code.find_target, request, tasks).returns(
                named[0]["id"] if count == 1 else None
            )
        attempt(code.find_target, tasks[0]["title"][:-1], tasks).returns(None)


@clause("5.1")
def test_titles_that_overlap_and_tasks_that_are_done(code, rng):
    first, second = titled(rng, 2)
    for title in (first["title"], first["title"] + " again"):
        attempt(code.find_target, title, [first, {**second, "title": title}]).returns(None)
    attempt(code.find_target, first["title"], [{**first, "done": True}]).returns(first["id"])


@clause("5.2")
def test_any_status(code, rng):
    for empty in ({}, {"output": None}, {"output": []}):
        attempt(code.read_output, {"status": "completed", **empty}).returns([])
    for size in sizes(each=1):
        output = among_others(rng, *(mark("t1", str(n)) for n in range(size - 1)))
        reply = {"error": None, "incomplete_details": None, "output": output}
        attempt(code.read_output, afresh({**reply, "status": "completed"})).returns(output)
        call = attempt(code.read_output, afresh({**reply, "status": "incomplete"}))
        expect_reason(code, call, "cut_off")
        for status in ("failed", "cancelled", "queued", "in_progress", None):
            call = attempt(code.read_output, {**reply, "status": status})
            expect_reason(code, call, "provider_error")
    text = f"failure {rng.randint(100, 999)}"
    expect_reason(code, attempt(code.read_output, {"error": text}), "provider_error", text)


@clause("5.3")
def test_one_call_anywhere(code, rng):
    for size in sizes(each=4):
        text, arguments = rng.choice([phrase(rng), '{"error": 0}']), {"text": json_value(rng, size)}
        tool, ran = spy("look", text)
        item = function_call("look", arguments) | rng.choice([{}, {"arguments": arguments}])
        call = attempt(code.run_one, among_others(rng, item), [spy()[0], tool])
        call.returns((None, text))
        call.expect_equal(ran, [arguments], "ran")


@clause("5.3")
def test_a_tool_that_raises_was_not_refused(code, rng):
    text = phrase(rng)
    tool, _ = spy(result=ValueError(text), fields=())
    call = attempt(code.run_one, [function_call("save", "")], [tool])
    call.expect(isinstance(call.value, tuple) and len(call.value) == 2, "pair")
    call.expect_equal(call.value[0], None, "layer")
    expect_error(call, call.value[1], text)


@clause("5.4")
def test_any_other_number_of_calls(code, rng):
    expect_stopped(code, [], "call")
    for count in (0, 0, 2, 2, 3, 4):
        names = ["save", *rng.choices(["save", "erase"], k=3)][:count]
        calls = [function_call(name, {"text": "a"}) for name in names]
        expect_stopped(code, among_others(rng, *calls), "call")


@clause("5.5")
def test_any_refusal(code, rng):
    for item, mention in (
        (function_call("functions.save", {"text": "a"}), "functions.save"),
        (function_call("save", '{"text": "a'), "JSON"),
        (function_call("save", ""), "text"),
        (function_call("save", {"text": "a", "force": True}), "force"),
        (function_call("save", [phrase(rng)]), "object"),
        ({"type": "function_call", "name": "save"}, "object"),
        ({"type": "function_call", "arguments": "{}"}, "save"),
    ):
        expect_stopped(code, among_others(rng, item), "arguments", mention)


@clause("5.6")
def test_any_items(code, rng):
    for size in sizes(each=4):
        calls = [mark(phrase(rng), str(n)) for n in range(size - 1)]
        for item in calls:
            item |= rng.choice([{}, {"call_id": ""}, {"call_id": "x"}, {"name": "a.b"}])
        output, text = among_others(rng, *calls), phrase(rng)
        items = code.tidy(output)
        results = [result(i["call_id"], text) for i in items if i["type"] == "function_call"]
        attempt(code.with_results, output, text).returns(items + results)


@clause("5.7")
def test_a_request_for_two_tasks(code, rng):
    tasks, _, target, _ = case(rng)
    server = scripted(response(mark(target)), DONE)
    request = " ".join(task["title"] for task in tasks)
    call, _ = complete(code, server, "request", request, tasks)
    call.expect_equal(len(traffic(server)), 0, "requests")


@clause("5.8")
def test_every_way_out_has_its_own_copy(code, rng):
    tasks, request, target, other = case(rng)
    for asked, first, done in (
        ("Do it.", DONE, None),
        (request, response(status="incomplete"), None),
        (request, DONE, None),
        (request, response(mark(other)), other),
        (request, response(mark(target)), target),
    ):
        given = deepcopy(tasks)
        call = attempt(code.complete_task, scripted(first, DONE), "m", asked, given)
        call.expect(isinstance(call.value, code.Outcome), "outcome")
        call.expect_equal(given, tasks, "tasks_kept")
        call.expect_equal(call.value.after, marked(tasks, done), "after")
        call.expect(call.value.after[0]["tags"] is not given[0]["tags"], "own_copy")


@clause("5.9")
def test_any_unusable_reply(code, rng):
    tasks, request, target, _ = case(rng)
    for reply, reason in unusable(rng, target):
        server = scripted(reply, DONE)
        call, outcome = complete(code, server, "reply", request, deepcopy(tasks))
        expect_kept_error(code, call, reason)
        call.expect_equal(outcome.after, tasks, "after")
        call.expect_equal(len(traffic(server)), 1, "requests")


@clause("5.10")
def test_each_layer(code, rng):
    tasks, request, target, other = case(rng, 4)
    for calls, failed in (
        ([mark(target)], None),
        ([mark(other)], "result"),
        ([mark("nothing")], "arguments"),
        ([mark(target), mark(target, "2")], "call"),
    ):
        server = scripted(response(*among_others(rng, *calls)), DONE)
        complete(code, server, failed, request, deepcopy(tasks))
    complete(code, scripted(DONE), "call", request, marked(tasks, target))
    complete(code, scripted(response(mark(target)), DONE), None, request, marked(tasks, target))


@clause("5.10")
@pytest.mark.parametrize("fault", ["does nothing", "raises", "clears the tags"])
def test_a_faulty_tool(code, rng, fault):
    def make_faulty_tool(tasks):
        def function(task_id):
            if fault == "raises":
                raise OSError("disk full")
            if fault == "clears the tags":
                tasks[:] = [{**task, "tags": []} for task in marked(tasks, task_id)]
            return {"id": task_id, "done": True}

        return replace(mark_done_tool(tasks), function=function)

    tasks, request, target, _ = case(rng)
    server = scripted(response(mark(target)), DONE)
    complete(code, server, "result", request, tasks, make_tool=make_faulty_tool)


@clause("5.11")
def test_both_requests(code, rng):
    tasks, request, target, other = case(rng, 3)
    for calls, failed in (
        ([mark(target) | {"call_id": ""}], None),
        ([mark(other)], "result"),
        ([function_call("mark.done", {"task_id": target})], "arguments"),
        ([mark(target), mark(other, "2")], "call"),
    ):
        output, words, model = [reasoning(), *calls, message("Wait.")], phrase(rng), phrase(rng)
        first = {"response": response(*output)["response"] | {"id": "resp_1"}}
        server = scripted(first, response(message(words)))
        call, outcome = complete(code, server, failed, request, deepcopy(tasks), model)
        requests = [exchange["request"] for exchange in traffic(server)]
        call.expect_equal(len(requests), 2, "requests")
        call.expect_equal(outcome.words, words, "words")
        call.expect_equal(outcome.error, None, "no_error")
        previous = requests[1].get("previous_response_id")
        call.expect(previous is None, "whole_history", got=previous)
        choices = [sent.get("tool_choice") for sent in requests]
        call.expect(choices[0] != "none" == choices[1], "tool_choice", got=choices)

        text = requests[1]["input"][-1].get("output")
        if failed in ("arguments", "call"):
            expect_error(call, text, "")
        else:
            done = {"id": other if failed else target, "done": True}
            text = json.dumps(done, ensure_ascii=False)
        history, items = code.opening(request, tasks), code.tidy(output)
        results = [result(item["call_id"], text) for item in items[1:-1]]
        for number, expected in ((1, history), (2, history + items + results)):
            sent = requests[number - 1]
            call.expect_equal(sent["input"], expected, "sent", number=number)
            names = [spec["name"] for spec in sent.get("tools", [])]
            call.expect_equal(names, ["mark_done"], "offered", number=number)
            call.expect_equal(sent["model"], model, "model", number=number)


@clause("5.11")
def test_no_call_means_one_request(code, rng):
    tasks, request, _, _ = case(rng)
    search = {"type": "file_search_call", "id": "fs_1"}
    for output, words in (([], ""), ([reasoning()], ""), ([search, message("Hm.")], "Hm.")):
        server = scripted(response(*output), DONE)
        call, outcome = complete(code, server, "call", request, tasks)
        call.expect_equal(len(traffic(server)), 1, "requests")
        call.expect_equal(outcome.words, words, "words")


@clause("5.12")
def test_any_closing_reply(code, rng):
    tasks, request, target, other = case(rng)
    for first, second, failed in ((target, other, None), (other, target, "result")):
        calling = response(message("Sorry, I failed."), mark(second, "2"))
        for closing, reason in [(calling, None), *unusable(rng, second)]:
            server = scripted(response(message("Wait."), mark(first)), closing, DONE)
            call, outcome = complete(code, server, failed, request, deepcopy(tasks))
            call.expect_equal(outcome.after, marked(tasks, first), "after")
            if reason:
                expect_kept_error(code, call, reason)

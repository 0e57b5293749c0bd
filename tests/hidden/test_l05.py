"""Lesson 5's rules, on generated requests and replies."""

from copy import deepcopy
from dataclasses import replace
from itertools import product

import pytest

from callcheck.grading import attempt
from callcheck.replay import http_error, scripted, traffic
from lessons.worlds.awkward_text import LONG, MANY, TEXTS
from lessons.worlds.output_items import function_call, message, reasoning, response
from lessons.worlds.tasks import random_tasks
from lessons.worlds.values import afresh, json_value, phrase, sizes
from solution.l01_mutate_and_check import check_result
from solution.l03_tool_gate import Refused, mark_done_tool
from solution.l04_chat_tools import ReplyError, run_tool
from tests.hidden.edges import FRAGILE
from tests.hidden.enumerating import Reloadable, requests_of, sequences
from tests.lessons.helpers_l04 import spy
from tests.lessons.helpers_l05 import (
    DONE,
    complete,
    expect_kept_error,
    expect_reason,
    expect_refused,
    expect_stopped,
    mark,
    result,
)

clause = pytest.mark.clause

NOT_CALLS = [
    message('{"type": "function_call", "name": "save", "arguments": {"text": "a"}}'),
    {"type": "web_search_call", "id": "ws_1", "status": "failed"},
    {"type": "custom_tool_call", "id": "ct_1", "name": "save", "call_id": "x"},
    {"type": "mcp_call", "id": "mcp_1", "name": "save", "arguments": '{"text": "a"}'},
]
REFUSING = message("") | {"content": [{"type": "refusal", "refusal": " No. "}], "phase": None}
TEMPLATES = ["{0} {x} {", "%s 100%", "a\\1\\", "$x", "True", "None", "error"]


def titled(rng, size):
    """Tasks that are not done, and none of whose titles is part of another."""
    tasks = random_tasks(rng, size)
    for number, task in enumerate(tasks):
        title = f"{rng.choice(['Job', 'Été', 'Заказ'])} ({number}) {phrase(rng)}?"
        task.update(title=title, done=False, tags=[{"by": [[[phrase(rng)], 1]]}, [], {}])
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
    for item in NOT_CALLS:
        output.insert(rng.randint(0, len(output)), item)
    return afresh([{**reasoning(), "encrypted_content": phrase(rng)}, *output])


def without(item, *fields):
    return {key: value for key, value in item.items() if key not in fields}


def containers(value):
    """The identity of every list and dict in a value."""
    if not isinstance(value, list | dict):
        return set()
    parts = value.values() if isinstance(value, dict) else value
    return {id(value)}.union(*map(containers, parts))


def tool_that(act):
    """A `make_tool` whose tool is offered like mark_done, and calls `act(tasks, task_id)`."""

    def make_tool(tasks):
        return replace(mark_done_tool(tasks), function=lambda task_id: act(tasks, task_id))

    return make_tool


def unusable(rng, task_id):
    cut = response(message("Done."), mark(task_id, "9"), status="incomplete")
    return [
        (cut, "cut_off"),
        (response(message("Done."), mark(task_id, "9"), status="failed"), "provider_error"),
        (http_error(200, phrase(rng)), "provider_error"),
    ]


def expect_same_error(code, call, reply):
    raised = attempt(code.read_output, code.send(scripted(reply), "m", [], [])).error
    call.expect_equal(str(call.value.error), str(raised), "same_error")


@clause("5.1")
def test_any_titles(code, rng):
    attempt(code.find_target, "Anything", []).returns(None)
    for size in sizes(4, each=1):
        tasks = titled(rng, size)
        for count in range(size + 1):
            named = rng.sample(tasks, count)
            target = named[0]["id"] if count == 1 else None
            for write, times in ((str, 1), (str.upper, 1), (str.lower, 2)):
                request = ", ".join([phrase(rng), *[task["title"] for task in named] * times])
                attempt(code.find_target, write(request), tasks).returns(target)


@clause("5.1")
def test_titles_that_just_appear_or_just_fail_to(code):
    for title in ("a", "7", "发票", "C++ (v2) [a]*", " Pay  rent\t", "Pay\nrent", "e\u0301", LONG):
        task = {"id": "t1", "title": title, "done": False}
        for request in (title, f"un{title}ed", f'Not this:\n"{title}"'):
            attempt(code.find_target, request, [task]).returns("t1")
    attempt(code.find_target, f"{LONG} Pay", [task | {"title": "Pay"}]).returns("t1")
    for title, requests in (
        ("Pay rent", ["", "rent", "Pay ren", "rent pay", "Pay the rent", "Payrent", "t1", "home"]),
        ("Pay rent", ["Pay  rent", "Pay\nrent", "Pay\u00a0rent", "Pay-rent", "Ｐay rent"]),
        (" rent ", ["rent", "the rent", "rent it"]),
        ("Café", ["Cafe", "Caf"]),
        ("v1.2?", ["v1x2?", "v1.2"]),
        (LONG, [LONG[:-1], LONG[1:]]),
    ):
        task = {"id": "t1", "title": title, "done": False, "notes": "home"}
        for request in requests:
            attempt(code.find_target, request, [task]).returns(None)


@clause("5.1")
def test_titles_that_overlap_and_tasks_that_are_done(code, rng):
    first, second = titled(rng, 2)
    for title in (first["title"], first["title"].upper(), first["title"] + " again"):
        for done in (False, True):
            tasks = [first, {**second, "title": title, "done": done}]
            attempt(code.find_target, title, tasks).returns(None)
            attempt(code.find_target, title, tasks[::-1]).returns(None)
    for task_id in (first["id"], "", " T1 ", "7"):
        task = {**first, "id": task_id, "done": True}
        attempt(code.find_target, first["title"], [task]).returns(task_id)
        attempt(code.find_target, first["title"], [task, {**first, "id": "b"}]).returns(None)


@clause("5.1")
def test_a_long_list_that_changes(code):
    tasks = [{"id": f"t{n}", "title": f"Job {n}.", "done": False} for n in range(MANY + 1)]
    attempt(code.find_target, f"Job {MANY}.", tasks).returns(f"t{MANY}")
    attempt(code.find_target, f"Job 0. Job {MANY}.", tasks).returns(None)
    tasks[-1]["title"] = "Another"
    attempt(code.find_target, f"Job 0. Job {MANY}.", tasks).returns("t0")


@clause("5.1")
def test_every_pair_of_short_titles(code):
    for titles in sequences(["a", "A b", "b", ""], 2):
        tasks = [{"id": f"t{n}", "title": title, "done": False} for n, title in enumerate(titles)]
        for request in ("", "a", "B t0", "a B", "a b, a"):
            ids = [task["id"] for task in tasks if task["title"].lower() in request.lower()]
            attempt(code.find_target, request, tasks).returns(ids[0] if len(ids) == 1 else None)


@clause("5.1")
def test_a_title_as_it_is_written(code):
    for title in ("Straße", "İş", "οδός", "ﬁle", "Ｐay", "'a'", "a.", " ", "?", *TEMPLATES):
        tasks = [{"id": "t1", "title": title, "done": False}]
        attempt(code.find_target, title, tasks).returns("t1")
    for title, request in (("Pay.", "Pay"), ("'a'", "a"), ("it's", "it\u2019s")):
        attempt(code.find_target, request, [tasks[0] | {"title": title}]).returns(None)


@clause("5.1")
def test_only_case_is_ignored(code):
    def find(request, title):
        return attempt(code.find_target, request, [{"id": "t1", "title": title, "done": False}])

    for a, b in (("\xe9", "e\u0301"), ("a\u200bb", "ab"), ("a\r\nb", "a\nb")):
        find(a, b).returns(None)
        find(b, a).returns(None)
    for request, title in (("cafe\u0301", "cafe"), *((text, text) for text in FRAGILE)):
        find(request, title).returns("t1")


@clause("5.2")
def test_the_status_alone_decides(code):
    others = ["failed", "cancelled", "queued", "in_progress", None, "", "complete", "Completed"]
    others += ["completed ", "not_completed", "Incomplete", "incomplete "]
    extras = [{}, {"error": None, "incomplete_details": None}, {"error": {"message": "Oops"}}]
    extras += [{"incomplete_details": {"reason": r}} for r in ("content_filter", "other")]
    for output in ({}, {"output": None}, {"output": []}, {"output": [mark("t1")]}):
        for reply in (output | extra for extra in extras):
            call = attempt(code.read_output, afresh({"status": "completed", **reply}))
            call.returns(output.get("output") or [])
            call.value.append("the caller's own")  # It must not turn up in the next result.
            call = attempt(code.read_output, afresh({"status": "incomplete", **reply}))
            expect_reason(code, call, "cut_off")
            for status in ({}, *({"status": other} for other in others)):
                expect_reason(code, attempt(code.read_output, status | reply), "provider_error")


@clause("5.2")
def test_the_output_comes_back_whole(code, rng):
    odd = [{**mark("t1"), "status": "incomplete"}, {"type": "function_call", "name": None}]
    for output in ([reasoning()], odd, among_others(rng, *odd, *odd), [reasoning()] * MANY):
        attempt(code.read_output, afresh({"status": "completed", "output": output})).returns(output)


@clause("5.2")
def test_the_detail_includes_any_error(code):
    for text in ("Overloaded", " Try  again ", LONG):
        for error in (text, {"message": text, "code": "busy"}, {"code": text}, [text]):
            for status in ({}, {"status": "failed"}, {"status": "cancelled"}):
                reply = {**status, "error": error, "incomplete_details": {"reason": "other"}}
                call = attempt(code.read_output, reply)
                expect_reason(code, call, "provider_error")
                call.expect(text in str(call.error), "detail", error=text)


@clause("5.2")
def test_every_part_of_the_error_under_any_other_status(code):
    error = {"message": "Busy {0} %s", "code": "E17", "param": "P18", "metadata": {"raw": "R19"}}
    for status in ("failed", "queued", "in_progress", "error", "", None, True, ["completed"]):
        call = attempt(code.read_output, {"status": status, "error": error, "output": [REFUSING]})
        expect_reason(code, call, "provider_error")
        parts = (error["message"], "E17", "P18", "R19")
        call.expect(all(part in str(call.error) for part in parts), "detail", error=error)
    for output in ([], [REFUSING], [{"type": "error"}, {"type": "new"}]):
        reply = {"status": "completed", "output": output, "output_text": "Hi"}
        attempt(code.read_output, afresh(reply)).returns(output)


def expect_run(code, output, arguments, gives="saved", name="save", others=1):
    (tool, ran), (twin, _) = (spy(name, gives, list(arguments)) for _ in range(2))
    call = attempt(code.run_one, output, [spy(name.upper())[0]] * others + [tool])
    call.returns((None, run_tool([twin], name, arguments)))
    call.expect_equal(ran, [arguments], "ran")


@clause("5.3")
def test_one_call_anywhere(code, rng):
    for size in sizes(3, each=1):
        arguments = {"text": json_value(rng, size)}
        item = function_call("save", arguments)
        for output in ([item, *NOT_CALLS], [*NOT_CALLS, item], among_others(rng, item)):
            expect_run(code, output, arguments)
    expect_run(code, [result("call_1", "earlier"), item], arguments)
    expect_run(code, [reasoning()] * MANY + [item], arguments, others=MANY)
    tool, ran = spy()
    for times in (1, 2):  # The same call in a later reply runs again.
        attempt(code.run_one, [item], [tool]).expect_equal(ran, [arguments] * times, "ran")


@clause("5.3")
def test_any_call_that_the_gate_allows(code):
    item = function_call("save", {})
    odd = [without(item, "id"), without(item, "call_id"), item | {"call_id": ""}]
    odd += [item | {"arguments": blank} for blank in ("", " ", {})]
    for each in (*odd, item | {"status": "in_progress"}, item | {"status": "incomplete"}):
        expect_run(code, [each], {})
    for arguments in ({"text": value} for value in (None, 0, 2**53 + 1, *TEXTS)):
        expect_run(code, [function_call("save", arguments)], arguments)
        expect_run(code, [item | {"arguments": arguments}], arguments)


@clause("5.3")
def test_whatever_the_tool_returns_or_raises(code, rng):
    errors = [kind(phrase(rng)) for kind in (ValueError, KeyError, OSError, Refused, ReplyError)]
    for gives in (None, 0, False, [], {"error": "发票"}, *errors, *TEXTS):
        expect_run(code, [function_call("save", {})], {}, gives)


@clause("5.3")
def test_words_that_mean_something_elsewhere(code):
    fields = ["name", "arguments", "tools", "type", "error", "call_id", "output", "function"]
    arguments = dict(zip(fields, [*TEMPLATES, '{"a": 1}'], strict=True))
    item = function_call("save", arguments) | {"namespace": "files", "role": "assistant"}
    for gives in ((1, {2}), b"a", {"b": 1, "a": 2}, *TEMPLATES):
        expect_run(code, [REFUSING, item], arguments, gives)
    (first, ran), (second, _) = spy(), spy()
    call = attempt(code.run_one, [function_call("save", {"text": "a"})], [first, second])
    call.expect_equal(ran, [{"text": "a"}], "ran")  # The gate takes the first of a name.


@clause("5.3")
def test_a_result_or_an_error_is_not_scrubbed(code):
    noted = OSError("disk full")
    noted.add_note("while saving")
    for gives in (*FRAGILE, noted, Refused(), Refused("a", "b")):
        expect_run(code, [function_call("save", {"text": FRAGILE})], {"text": FRAGILE}, gives)


@clause("5.4")
def test_any_other_number_of_calls(code, rng):
    one, two = (function_call("save", {"text": label}, label) for label in "12")
    seconds = [one, two | {"call_id": "call_1"}, two | {"name": "erase"}, two | {"arguments": "{"}]
    seconds += [without(two, field) for field in ("id", "call_id", "name", "arguments")]
    seconds += [{"type": "function_call"}, two | {"status": "incomplete"}]
    for calls in ([], *([one, x] for x in seconds), *([x, one] for x in seconds)):
        expect_stopped(code, afresh(calls), "call")
    for count in (0, 2, 3, 4, 11):
        calls = [function_call("save", {"text": n}, str(n)) for n in range(count)]
        expect_stopped(code, among_others(rng, *calls), "call")
    expect_stopped(code, [function_call("erase", {}, label) for label in "12"], "call")
    expect_stopped(code, [one, *[reasoning()] * MANY, two], "call")


@clause("5.4")
def test_every_short_output(code):
    item, bare = function_call("save", {"text": "a"}), {"type": "function_call"}
    for output in sequences([item, bare, REFUSING, result("call_1", "earlier")], 3):
        calls = [each for each in output if each["type"] == "function_call"]
        if len(calls) != 1:
            expect_stopped(code, output, "call")
    for kind in ("function", "tool_call", "tool_use", "Function_call", "function_call_output"):
        expect_stopped(code, [item | {"type": kind}], "call")


@clause("5.5")
def test_a_name_as_the_model_sent_it(code):
    for name in ("functions.save", "Save", " save", "save\n", "ｓave", "sav", "", None, 7, LONG):
        expect_refused(code, function_call(name, {"text": "a"}))
    expect_refused(code, {"type": "function_call", "arguments": "{}"})
    expect_refused(code, {"type": "function_call"}, reasoning(), *NOT_CALLS)
    for name in ("files.save", "save" * 20):  # `tidy` would change these, and the gate allows them.
        expect_run(code, [function_call(name, {})], {}, name=name)


@clause("5.5")
def test_arguments_as_the_model_sent_them(code):
    good = '{"text": "a"}'
    texts = ["", good[:-1], good + good, f"```json\n{good}\n```", "{'text': 'a'}", '{"text": NaN}']
    texts += ['{"text": "a", "text": "b"}', '{"text": "a",}', '"{\\"text\\": 1}"', f"[{good}]"]
    for arguments in (*texts, {"Text": "a"}, *({"text": "a", key: None} for key in TEXTS)):
        expect_refused(code, function_call("save", arguments))
    bare = {"type": "function_call", "name": "save"}
    for fields in (["text"], []):
        for item in (bare, *(bare | {"arguments": each} for each in (None, "null", [], 0, False))):
            expect_refused(code, item, fields=fields)


@clause("5.5")
def test_a_refusal_that_looks_like_a_template(code):
    for text in TEMPLATES:
        expect_refused(code, function_call(text, {"text": "a"}))
        expect_refused(code, function_call("save", {"text": "a", text: 1}))
    inner = {"name": "save", "arguments": '{"text": "a"}'}
    expect_refused(code, {"type": "function_call", "function": inner})
    expect_refused(code, {"type": "function_call", "name": "save", "input": inner["arguments"]})


@clause("5.5")
def test_a_refusal_is_not_scrubbed(code):
    for text in FRAGILE:
        expect_refused(code, function_call(text, {"text": "a"}))


@clause("5.6")
def test_any_items(code, rng):
    def expect_results(output, text):
        output = afresh(output)
        items = code.tidy(output)
        results = [result(i["call_id"], text) for i in items if i["type"] == "function_call"]
        attempt(code.with_results, output, text).returns(items + results)

    item = mark(phrase(rng), "2")
    odd = [item, item | {"call_id": ""}, item | {"name": "a.b"}, item | {"arguments": {}}]
    odd += [{"type": "function_call"}, item | {"status": "incomplete", "namespace": None}]
    for calls in ([], *([each] for each in odd), *([item, each, each] for each in odd)):
        expect_results(calls, "ok")
    for calls in ([], [item], odd):
        expect_results([message(""), *among_others(rng, *calls), reasoning()], "ok")
    expect_results([item, result("call_2", "earlier")], "ok")
    for text in TEXTS:
        expect_results([item, mark("t1")], text)
    for count in (3, 260):
        expect_results([mark("t1", str(n * 4)) for n in range(count, 0, -1)], "ok")


@clause("5.6")
def test_every_short_list_of_items(code):
    thought = reasoning() | {"encrypted_content": None, "content": [], "status": "completed"}
    kinds = [mark("t1") | {"output": "own"}, thought, REFUSING, result("call_1", "ok")]
    outputs = sequences(kinds, 2) + [[a, b, a] for a, b in product(kinds, repeat=2)]
    for output, text in (*product(outputs, ["ok"]), *product([kinds[:1]], TEMPLATES)):
        items = code.tidy(afresh(output))
        results = [result(i["call_id"], text) for i in items if i["type"] == "function_call"]
        attempt(code.with_results, afresh(output), text).returns(items + results)


@clause("5.7")
def test_any_request_without_a_target(code, rng):
    tasks, request, target, _ = case(rng)
    both = " ".join(task["title"] for task in tasks)
    one_left = marked(tasks, target)
    for asked, given in ((both, tasks), (both, one_left), ("", tasks), ("Do it.", tasks[:1])):
        server = scripted(response(mark(target)), DONE)
        call, _ = complete(code, server, "request", asked, given)
        call.expect_equal(len(traffic(server)), 0, "requests")
    complete(code, scripted(DONE), "request", request, [])


@clause("5.7")
def test_an_empty_id_is_a_target(code):
    server = scripted(response(mark("")), DONE)
    call = attempt(
        code.complete_task, server, "m", "Pay", [{"id": "", "title": "Pay", "done": False}]
    )
    call.expect(isinstance(call.value, code.Outcome), "outcome")
    call.expect(call.value.failed != "request", "has_target", got=call.value.failed)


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
        call.expect(not containers(call.value.after) & containers(given), "own_copy")
    given = []
    call = attempt(code.complete_task, scripted(DONE), "m", request, given)
    call.expect(call.value.after == [] and call.value.after is not given, "own_copy")


@clause("5.8")
def test_the_first_request_and_its_tool(code, rng):
    def make_tool(tasks):
        made_for.append(tasks)
        return spy("finish")[0]

    tasks, request, _, _ = case(rng)
    more = [{"id": f"x{n}", "title": f" Old  <{n}>", "done": n > 0} for n in range(260)]
    for asked, given in ((f" {request}\n", more + tasks), (f"{LONG}  {request}", tasks)):
        server, made_for = scripted(response(mark("t1")), DONE), []
        call = attempt(code.complete_task, server, "m", asked, given, make_tool)
        call.expect_equal(call.value.after, given, "after")
        call.expect(made_for and all(x is call.value.after for x in made_for), "made_for")
        sent = traffic(server)[0]["request"]
        call.expect_equal(sent["input"], code.opening(asked, given), "sent", number=1)
        names = [spec["name"] for spec in sent.get("tools", [])]
        call.expect_equal(names, ["finish"], "offered", number=1)


@clause("5.8")
def test_tasks_are_untouched_while_the_tool_is_made_and_run(code):
    def make_tool(after):
        after.reverse()
        return tool_that(act)(after)

    def act(after, task_id):
        after[0]["tags"].append("new")
        seen.append(afresh(given))
        return {"id": task_id, "done": True}

    tags, seen = [], []
    given = [{"id": key, "title": f"Job {key}", "done": False, "tags": tags} for key in "ab"]
    kept, server = afresh(given), Reloadable().responses(response(mark("a")), DONE)
    call = attempt(code.complete_task, server, "m", "Job a", given, make_tool)
    call.expect(isinstance(call.value, code.Outcome), "outcome")
    for state in (*seen, given):
        call.expect_equal(state, kept, "tasks_kept")
    sent = requests_of(server)[0]["input"]
    call.expect_equal(sent, code.opening("Job a", kept), "sent", number=1)


@clause("5.9")
def test_any_unusable_reply(code, rng):
    tasks, request, target, _ = case(rng)
    for reply, reason in unusable(rng, target):
        server = scripted(reply, DONE)
        call, outcome = complete(code, server, "reply", request, deepcopy(tasks))
        expect_kept_error(code, call, reason)
        expect_same_error(code, call, reply)
        call.expect_equal(outcome.after, tasks, "after")
        call.expect_equal(len(traffic(server)), 1, "requests")


@clause("5.9")
def test_no_unusable_reply_is_asked_for_again(code):
    server = Reloadable()
    for status, why, output in product(
        ("incomplete", "failed", "queued", "in_progress", "cancelled"),
        ("max_output_tokens", "content_filter"),
        ([], [mark("t1")]),
    ):
        body = {"id": "r", "status": status, "output": output, "error": {"code": "server_error"}}
        reply = {"response": body | {"incomplete_details": {"reason": why}}}
        call, _ = complete(code, server.responses(reply, DONE), "reply")
        expect_kept_error(code, call, "cut_off" if status == "incomplete" else "provider_error")
        call.expect_equal(len(traffic(server.client)), 1, "requests")


@clause("5.10")
def test_each_layer_even_if_the_task_was_done(code, rng):
    tasks, request, target, other = case(rng)
    both = [{**task, "done": True} for task in tasks]
    for given, reply, failed in (
        (tasks, response(*among_others(rng, mark(target), mark(target, "2"))), "call"),
        (marked(tasks, target), DONE, "call"),
        (marked(tasks, target), response(mark("nothing")), "arguments"),
        (marked(tasks, target), response(mark(target)), None),
        (marked(tasks, target), response(mark(other)), "result"),
        (both, response(mark(other)), None),
    ):
        complete(code, scripted(reply, DONE), failed, request, given)


@clause("5.10")
def test_a_tool_is_judged_by_what_it_did(code):
    def judge(given, failed, then):
        def act(tasks, task_id):
            tasks[0]["done"] = True
            return then(tasks) or {"id": task_id, "done": True}

        server, make_tool = provider.responses(response(mark("t0")), DONE), tool_that(act)
        call, outcome = complete(code, server, failed, "Job 0.", given, make_tool=make_tool)
        expected = afresh(given)
        run_tool([make_tool(expected)], "mark_done", {"task_id": "t0"})
        call.expect_equal(outcome.after, expected, "after")

    provider = Reloadable()
    tasks = [{"id": f"t{n}", "title": f"Job {n}.", "done": False, "tags": [1]} for n in range(130)]
    for failed, then in (
        ("result", lambda after: after[0].update(done=False)),
        ("result", lambda after: after[0].update(done=1)),
        ("result", lambda after: after[0].update(due=None)),
        ("result", lambda after: after[1].update(tags=[1.0])),
        ("result", lambda after: after.reverse()),
        ("result", lambda after: after.append(after[1])),
        ("result", lambda after: after[0].update(done=False) or 1 / 0),
        (None, lambda after: 1 / 0),
        (None, lambda after: {"error": "The list is locked"}),
    ):
        judge(afresh(tasks[:2]), failed, then)
    judge(tasks, "result", lambda after: after[-1].update(done=True))


@clause("5.10")
def test_a_reply_with_no_call_and_a_tool_that_refuses(code):
    def refuse(tasks, task_id):
        raise Refused("The list is locked")

    server = Reloadable()
    for reply in (response(), response(REFUSING), {"response": {"status": "completed"}}):
        complete(code, server.responses(reply, DONE), "call")
    for done, failed in ((False, "result"), (True, None)):
        given = [{"id": "t1", "title": "Pay rent", "done": done}]
        client = server.responses(response(mark("t1")), DONE)
        complete(code, client, failed, given=given, make_tool=tool_that(refuse))


@clause("5.10")
def test_a_change_that_is_made_while_the_tool_is_built(code):
    server = Reloadable()
    for index, change, failed in (
        (1, {"done": True}, "result"),
        (0, {"title": "Another"}, "result"),
        (0, {"done": True}, None),
    ):

        def make_tool(after, index=index, change=change):
            after[index] |= change
            return mark_done_tool(after)

        complete(code, server.responses(response(mark("t1")), DONE), failed, make_tool=make_tool)


@clause("5.11")
def test_both_requests(code, rng):
    def rename(tasks, task_id):
        tasks[0]["title"] = "Not what the model was told"
        return f" {LONG}\n"

    tasks, request, target, _ = case(rng, 3)
    for calls, failed, make_tool in (
        ([mark(target) | {"call_id": ""}], None, mark_done_tool),
        ([function_call("mark.done", {"task_id": target})], "arguments", mark_done_tool),
        ([{"type": "function_call", "id": "fc_1"}], "arguments", mark_done_tool),
        ([mark(target)], "result", tool_that(rename)),
        ([function_call("finish", {})], "result", lambda _: spy("finish", "", ())[0]),
        ([mark(target, str(n)) for n in range(21)], "call", mark_done_tool),
    ):
        output, model = [reasoning(), *calls, message("Wait.")], f" Model {phrase(rng)}"
        first = {"response": response(*output)["response"] | {"id": "resp_1"}}
        server = scripted(first, DONE)
        given = deepcopy(tasks)
        call, outcome = complete(code, server, failed, request, given, model, make_tool=make_tool)
        requests = [exchange["request"] for exchange in traffic(server)]
        call.expect_equal(len(requests), 2, "requests")
        call.expect_equal(outcome.error, None, "no_error")
        previous = requests[1].get("previous_response_id")
        call.expect(previous is None, "whole_history", got=previous)
        choices = [sent.get("tool_choice") for sent in requests]
        call.expect(choices[0] != "none" == choices[1], "tool_choice", got=choices)

        tool = make_tool(deepcopy(tasks))
        _, text = attempt(code.run_one, output, [tool]).value
        call.expect_equal(requests[1]["input"][-1].get("output"), text, "reported")
        history, items = code.opening(request, tasks), code.tidy(output)
        results = [result(item["call_id"], text) for item in items[1:-1]]
        for number, expected in ((1, history), (2, history + items + results)):
            sent = requests[number - 1]
            call.expect_equal(sent["input"], expected, "sent", number=number)
            names = [spec["name"] for spec in sent.get("tools", [])]
            call.expect_equal(names, [tool.name], "offered", number=number)
            call.expect_equal(sent["model"], model, "model", number=number)


@clause("5.11")
def test_the_words_of_the_last_reply(code, rng):
    tasks, request, target, _ = case(rng)
    calling = response(message("Wait."), mark(target))
    for output in ([], [reasoning(), *NOT_CALLS], [*map(message, TEXTS), message(" ")]):
        for before, failed in (([], "call"), ([calling], None)):
            server = scripted(*before, response(*output), DONE)
            call, outcome = complete(code, server, failed, request, tasks)
            call.expect_equal(len(traffic(server)), len(before) + 1, "requests")
            call.expect_equal(outcome.words, code.text_of(output), "words")
            call.expect_equal(outcome.error, None, "no_error")


@clause("5.11")
def test_the_same_tool_is_offered_whatever_it_did(code):
    given = [{"id": key, "title": f"Job {key}", "done": False} for key in "ab"]
    server = Reloadable()
    for act in (lambda after, _: after.clear(), lambda after, _: after.pop(), lambda *_: ""):
        client = server.responses(response(mark("a")), DONE)
        call, _ = complete(code, client, "result", "Job a", given, make_tool=tool_that(act))
        call.expect_equal(len(traffic(client)), 2, "requests")
        first, second = requests_of(client)
        call.expect_equal(second.get("tools"), first.get("tools"), "offered", number=2)


@clause("5.11")
def test_the_result_and_the_words_are_not_scrubbed(code):
    server = Reloadable()
    for text in FRAGILE:
        client = server.responses(response(message(text), mark("t1")), response(message(text)))
        make_tool = tool_that(lambda *_, text=text: text)
        call, outcome = complete(code, client, "result", make_tool=make_tool)
        call.expect_equal(outcome.words, text, "words")
        added = [message(text), mark("t1"), result("call_1", text)]
        call.expect_equal(requests_of(client)[-1]["input"][2:], added, "sent", number=2)


@clause("5.12")
def test_any_closing_reply(code, rng):
    tasks, request, target, other = case(rng)
    for calls, done, second, failed in (
        ([mark(target)], target, other, None),
        ([mark(other)], other, target, "result"),
        ([mark("nothing")], None, target, "arguments"),
        ([mark(target), mark(other, "2")], None, target, "call"),
    ):
        calling = response(message("Sorry, I failed."), mark(second, "3"))
        for closing, reason in [(calling, None), *unusable(rng, second)[: 2 if failed else 3]]:
            server = scripted(response(message("Wait."), *calls), closing, DONE)
            call, outcome = complete(code, server, failed, request, deepcopy(tasks))
            call.expect_equal(outcome.after, marked(tasks, done), "after")
            call.expect_equal(len(traffic(server)), 2, "requests")
            if reason:
                expect_kept_error(code, call, reason)
                if not failed:
                    expect_same_error(code, call, closing)
            else:
                call.expect_equal(outcome.words, "Sorry, I failed.", "words")
                call.expect_equal(outcome.error, None, "no_error")


@clause("5.12")
def test_each_first_reply_with_each_second(code):
    tasks = [{"id": key, "title": f"Job {key}", "done": False} for key in "ab"]
    firsts = [[REFUSING, mark("a"), *NOT_CALLS], [mark("b")], [mark("c")], [mark("a")] * 2]
    seconds = [[], [REFUSING], [mark("a")], [message("Done."), mark("a"), mark("b", "2")]]
    endings = [*product(seconds, ["completed"]), ([REFUSING], "incomplete"), ([], "queued")]
    server = Reloadable()
    for first, (second, status) in product(afresh(firsts), endings):
        after = afresh(tasks)
        layer, text = attempt(code.run_one, first, [mark_done_tool(after)]).value
        failed = layer or (None if check_result(tasks, after, "a") else "result")
        client = server.responses(response(*first), response(*second, status=status), DONE)
        call, outcome = complete(code, client, failed, "Job a", tasks)
        call.expect_equal(outcome.after, after, "after")
        call.expect_equal(len(traffic(client)), 2, "requests")
        history = code.opening("Job a", tasks) + attempt(code.with_results, first, text).value
        if (sent := requests_of(client)[1]["input"]) != history:
            call.expect_equal(sent, history, "sent", number=2)
        if status == "completed":
            call.expect_equal(outcome.words, code.text_of(second), "words")
            call.expect_equal(outcome.error, None, "no_error")
        else:
            expect_kept_error(code, call, "cut_off" if second else "provider_error")

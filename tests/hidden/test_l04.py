"""Lesson 4's rules, on generated replies."""

import json
from collections import Counter
from copy import deepcopy

import pytest

from callcheck.grading import attempt
from callcheck.replay import chat_reply, http_error, scripted, tool_call, traffic
from callcheck.worlds.values import afresh, distinct_ids, json_value, phrase, sizes
from tests.lessons.test_l04 import (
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

FINISHES = ["stop", "tool_calls", "content_filter", "eos", "", None]
ILLEGAL = ["functions.save", "save it", "save\n", "sävé", "保存", "s" * 65, "", None, 7]
MISSING = object()


def sound_turn(rng, count):
    calls = [save(phrase(rng), call_id) for call_id in distinct_ids(rng, count)] if count else []
    return turn(*calls, content=phrase(rng))


def with_ids(rng, ids):
    calls = [save(phrase(rng), call_id) for call_id in ids]
    return turn(*({k: v for k, v in call.items() if v is not MISSING} for call in calls))


def awkward_ids(rng, count):
    likely = [f"{stem}{n}" for stem in ("call_", "call", "id_") for n in range(count + 1)]
    return [rng.choice([rng.choice(likely), "x", "", None, MISSING, 7]) for _ in range(count)]


def faulty_calls(rng):
    """Calls that the gate refuses, each with a word that its error holds."""
    return [
        (tool_call("erase", {"text": phrase(rng)}), "erase"),
        (tool_call("save", '{"text": "a'), "JSON"),
        (tool_call("save", ""), "text"),
        (tool_call("save", {"text": 1, "force": True}), "force"),
        (raw_call("save", [phrase(rng)]), "object"),
        ({"function": {"name": "save"}}, "object"),
        ({"function": {"arguments": "{}"}}, "save"),
        (tool_call("multi_tool_use.parallel", {"tool_uses": [save()]}), "save"),
    ]


@clause("4.1")
def test_any_whole_reply(code, rng):
    for finish in FINISHES:
        for count in (0, 2):
            message = {**sound_turn(rng, count), "extra": json_value(rng, 2)}
            reply = body(deepcopy(message), finish) | rng.choice([{}, {"error": None}])
            attempt(code.read_message, reply).returns(message)
    attempt(code.read_message, {"choices": [{"message": turn()}]}).returns(turn())
    for other in (body(turn(content="b"), "length"), body(None)):
        reply = {"choices": body(turn(content="a"))["choices"] + other["choices"]}
        attempt(code.read_message, reply).returns(turn(content="a"))


@clause("4.2")
def test_any_reply_with_no_message(code, rng):
    for reply in ({}, {"choices": None}, {"choices": [{}]}, body(None), body({})):
        expect_reason(code, attempt(code.read_message, reply), "provider_error")
    for rest in ({}, {"choices": None}, body(turn(content="Half an ans"))):
        text = f"failure {rng.randint(100, 999)}"
        for error in (text, {"code": 503, "message": text}):
            call = attempt(code.read_message, {**rest, "error": error})
            expect_reason(code, call, "provider_error", text)


@clause("4.3")
def test_a_cut_reply_that_looks_whole(code, rng):
    for count in range(3):
        reply = afresh(body(sound_turn(rng, count), "length"))
        expect_reason(code, attempt(code.read_message, reply), "cut_off")


@clause("4.4")
def test_any_field_is_kept(code, rng):
    for size in sizes(each=3):
        message = sound_turn(rng, size - 1)
        for part in (message, *message.get("tool_calls", [])):
            part[rng.choice(["extra_content", "signature", "index"])] = json_value(rng, 2)
        given = {key: value for key, value in message.items() if key != "role" or size % 2}
        attempt(code.fit_to_send, deepcopy(given)).returns(message)


@clause("4.4")
def test_every_way_to_have_no_calls(code, rng):
    for calls in ({}, {"tool_calls": None}, {"tool_calls": []}):
        for content in ({}, {"content": None}, {"content": phrase(rng)}):
            expected = turn(content=content.get("content") or "")
            attempt(code.fit_to_send, {"role": None, **content, **calls}).returns(expected)


@clause("4.4")
def test_mending_touches_only_the_copy(code, rng):
    for name in ILLEGAL:
        extra = {"signature": phrase(rng)}
        message = turn({"id": "", "function": {"name": name, "arguments": {}}, **extra})
        kept = deepcopy(message)
        call = attempt(code.fit_to_send, message)
        [each] = calls_in(call, call.value, 1)
        call.expect_equal(message, kept, "input_kept")
        call.expect_equal({key: each.get(key) for key in extra}, extra, "fields_kept")


@clause("4.5")
def test_any_mixture_of_ids(code, rng):
    clashes = [["", f"call_{n}"] for n in range(3)] + [[f"call_{n}", ""] for n in range(3)]
    for given in clashes + [awkward_ids(rng, size) for size in sizes(each=10)]:
        call = attempt(code.fit_to_send, with_ids(rng, given))
        ids = expect_own_ids(call, calls_in(call, call.value, len(given)))
        for old, new in zip(given, ids, strict=True):
            if isinstance(old, str) and old and Counter(given)[old] == 1:
                call.expect(new == old, "id_kept", got=ids, id=old)


@clause("4.5")
def test_the_id_that_you_would_make_up_is_taken(code, rng):
    call = attempt(code.fit_to_send, with_ids(rng, ["", "x"]))
    made_up, _ = expect_own_ids(call, calls_in(call, call.value, 2))
    call = attempt(code.fit_to_send, with_ids(rng, ["", made_up]))
    ids = expect_own_ids(call, calls_in(call, call.value, 2))
    call.expect(ids[1] == made_up, "id_kept", got=ids, id=made_up)


@clause("4.6")
def test_any_name_and_type(code):
    for name in ILLEGAL:
        expect_legal_name(*tidied(code, raw_call(name, "{}")))
    for name in ("s", "Save-2_b", "s" * 64):
        call, each = tidied(code, raw_call(name, "{}"))
        call.expect_equal(each["function"].get("name"), name, "name_kept")
    for kind in ({}, {"type": None}):
        call, each = tidied(code, {"id": "c1", "function": {}, **kind})
        call.expect_equal(each.get("type"), "function", "call_type")
        expect_legal_name(call, each)


@clause("4.6")
def test_any_arguments(code, rng):
    for value in ({}, None, [1], 3, *({"text": json_value(rng, size)} for size in sizes(each=2))):
        call, each = tidied(code, raw_call("save", deepcopy(value)))
        expect_json(call, each["function"].get("arguments"), value)
    for text in ("", '{ "text":1 }', '{"text": "a', phrase(rng)):
        call, each = tidied(code, raw_call("save", text))
        call.expect_equal(each["function"].get("arguments"), text, "arguments_kept")


@clause("4.7")
def test_any_result(code, rng):
    for result in (None, False, 0, "", [], phrase(rng), *(json_value(rng, n) for n in sizes())):
        (tool, ran), arguments = spy("look", result), {"text": phrase(rng)}
        sent = rng.choice([arguments, json.dumps(arguments)])
        call = attempt(code.run_tool, [spy()[0], tool], "look", sent)
        if isinstance(result, str):
            call.returns(result)
        else:
            expect_json(call, call.value, result)
        call.expect_equal(ran, [arguments], "ran")


@clause("4.8")
def test_any_refusal(code, rng):
    for each, mention in faulty_calls(rng):
        (tool, ran), function = spy(), each["function"]
        call = attempt(code.run_tool, [tool], function.get("name"), function.get("arguments"))
        expect_error(call, call.value, mention)
        call.expect_equal(ran, [], "nothing_ran")


@clause("4.8")
def test_any_exception(code, rng):
    for kind in (ValueError, TypeError, TimeoutError, ZeroDivisionError, RuntimeError, Exception):
        text = f'"{phrase(rng)}"\n'
        call = attempt(code.run_tool, [spy(result=kind(text))[0]], "save", '{"text": 1}')
        expect_error(call, call.value, text.strip())


@clause("4.9")
def test_any_number_of_calls(code, rng):
    for size in sizes(each=3):
        (tool, ran), message = spy(), with_ids(rng, awkward_ids(rng, size))
        asked = [json.loads(each["function"]["arguments"]) for each in message["tool_calls"]]
        faulty, mention = rng.choice(faulty_calls(rng))
        place = rng.randint(0, size)
        message["tool_calls"].insert(place, faulty)
        call = attempt(code.take_turn, message, [tool])
        contents = results_of(call, size + 1)
        expect_error(call, contents.pop(place), mention)
        call.expect_equal(contents, ["saved"] * size, "results")
        call.expect_equal(ran, asked, "ran")


@clause("4.9")
def test_every_refused_call_is_answered(code, rng):
    for each, mention in faulty_calls(rng):
        call = attempt(code.take_turn, turn(each), [spy()[0]])
        expect_error(call, results_of(call, 1)[0], mention)


@clause("4.9")
def test_blank_arguments_object_arguments_and_no_calls(code):
    tool, ran = spy("now", fields=())
    call = attempt(code.take_turn, turn(raw_call("now", ""), raw_call("now", {}, "c2")), [tool])
    results_of(call, 2)
    call.expect_equal(ran, [{}, {}], "ran")
    attempt(code.take_turn, {"content": None, "tool_calls": None}, [tool]).returns([turn()])


@clause("4.10")
def test_a_tool_that_has_your_stand_in_for_its_name(code):
    for name in ILLEGAL:
        each = raw_call(name, '{"text": "a"}')
        tool, ran = spy(tidied(code, deepcopy(each))[1]["function"].get("name"))
        call = attempt(code.take_turn, turn(each), [tool])
        call.expect_equal(ran, [], "nothing_ran")
        expect_error(call, results_of(call, 1)[0], "")


@clause("4.11")
def test_any_round_trip(code, rng):
    for count, finish in ((1, "stop"), (2, "tool_calls"), (3, "stop")):
        (tool, ran), model, answer = spy(), phrase(rng), phrase(rng)
        calls = with_ids(rng, awkward_ids(rng, count))["tool_calls"]
        server = scripted(
            chat_reply(calls=calls, finish=finish, reasoning_content="Hmm."),
            chat_reply(answer, calls=[], finish="tool_calls", reasoning_content="So."),
        )
        messages = [{"role": role, "content": phrase(rng)} for role in ("system", "user")]
        call = attempt(code.round_trip, server, model, messages, [tool, spy("look")[0]])
        call.returns(answer)
        call.expect_equal(ran, [json.loads(c["function"]["arguments"]) for c in calls], "ran")
        expect_roles(call, messages, "system", "user", "assistant", *["tool"] * count, "assistant")
        last = {**turn(content=answer), "reasoning_content": "So."}
        call.expect_equal(messages[-1], last, "last_turn")
        call.expect_equal(messages[2].get("reasoning_content"), "Hmm.", "fields_kept")

        requests = [exchange["request"] for exchange in traffic(server)]
        call.expect_equal(len(requests), 2, "requests")
        choices = [request.get("tool_choice", "auto") for request in requests]
        call.expect(choices == ["auto", "none"], "tool_choice", got=choices)
        for number, request, history in zip(
            (1, 2), requests, (messages[:2], messages[:-1]), strict=True
        ):
            names = [spec["function"]["name"] for spec in request.get("tools", [])]
            call.expect_equal(names, ["save", "look"], "offered", number=number)
            call.expect_equal(request["model"], model, "model", number=number)
            call.expect_equal(request["messages"], history, "sent", number=number)


@clause("4.11")
def test_a_turn_with_no_calls_whatever_its_label(code, rng):
    for text in (None, phrase(rng)):
        messages = [{"role": "user", "content": phrase(rng)}]
        server = scripted(chat_reply(text, calls=[], finish="tool_calls"))
        call = attempt(code.round_trip, server, "m", messages, [spy()[0]])
        call.returns(text or "")
        call.expect_equal(messages[-1], turn(content=text or ""), "last_turn")
    server = scripted(chat_reply(calls=[save()]), chat_reply(None))
    attempt(code.round_trip, server, "m", messages, [spy()[0]]).returns("")


@clause("4.12")
def test_a_fault_in_either_reply(code, rng):
    good = chat_reply(calls=[save("a")])
    cut = chat_reply(calls=[tool_call("now", "")], finish="length")
    for replies, reason in (
        ([cut], "cut_off"),
        ([{"response": "<html>Bad gateway</html>"}], "provider_error"),
        ([good, cut], "cut_off"),
        ([good, http_error(200, phrase(rng))], "provider_error"),
        ([good, chat_reply("Also:", calls=[tool_call("now", "")], finish="stop")], "still_calling"),
    ):
        (tool, ran), (now, now_ran) = spy(), spy("now", fields=())
        messages, taken = [{"role": "user", "content": phrase(rng)}], len(replies) - 1
        call = attempt(code.round_trip, scripted(*replies), "m", messages, [tool, now])
        expect_reason(code, call, reason)
        call.expect_equal(ran + now_ran, [{"text": "a"}] * taken, "ran")
        expect_roles(call, messages, "user", *["assistant", "tool"] * taken)

"""Lesson 4's rules, on generated replies."""

import json
from copy import deepcopy
from itertools import product

import pytest

from callcheck.grading import attempt
from callcheck.replay import chat_reply, http_error, scripted, tool_call, traffic
from callcheck.replay.history import parsed
from lessons.worlds.values import afresh, json_value, phrase, sizes
from solution.l03_tool_gate import Refused, SchemaError, Tool
from tests.hidden.edges import (
    CODE_LIKE,
    FALSY,
    FRAGILE,
    LOADED_NAMES,
    expect_mentions,
    long_text,
    sequences,
)
from tests.hidden.enumerating import UNTIDY_HISTORY, Reloadable, requests_of
from tests.hidden.replies_l04 import (
    EXTRAS,
    FINISHES,
    ILLEGAL,
    MISSING,
    PARTS,
    TEXTS,
    VALUES,
    awkward_ids,
    echo,
    faulty_calls,
    odd_errors,
    refusal,
    sound_turn,
    with_ids,
)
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
def test_any_whole_reply(code, rng):
    for finish in FINISHES:
        for count in (0, 2):
            message = {**sound_turn(rng, count), "extra": json_value(rng, 2)}
            attempt(code.read_message, body(deepcopy(message), finish)).returns(message)
    for empty in (None, "", {}, []):
        attempt(code.read_message, body(turn()) | {"error": empty}).returns(turn())
    for message in (
        {"content": None},
        {"role": "assistant"},
        turn() | EXTRAS | {"tool_calls": []},
        turn(raw_call("a.b", {}, ""), raw_call("save", '{"text": "a'), content=None),
        *(turn(content=text) for text in TEXTS),
    ):
        attempt(code.read_message, body(deepcopy(message))).returns(message)
    attempt(code.read_message, {"choices": [{"message": turn()}]}).returns(turn())
    for other in (body(turn(content="b"), "length"), body(None), body(turn(save()))):
        reply = {"choices": body(turn(content="a"))["choices"] + other["choices"]}
        reply["choices"][0]["index"], reply["choices"][1]["index"] = 1, 0
        attempt(code.read_message, reply).returns(turn(content="a"))


@clause("4.1")
def test_a_whole_reply_that_looks_like_a_fault(code):
    messages = [turn(content=text) for text in (PARTS, "", None, "Error: length", "Sorry, I can't")]
    messages += [turn() | {"error": "a", "finish_reason": "length", "refusal": "", "role": "model"}]
    usage = {"completion_tokens": 4096, "total_tokens": 4096}
    for message, finish in product(messages, ("stop", "tool_calls", None)):
        reply = body(afresh(message), finish) | {"usage": usage, "message": "ok", "code": 200}
        reply["choices"] += [{"error": "a", "finish_reason": "error"}]
        attempt(code.read_message, reply).returns(message)


@clause("4.2")
def test_any_reply_with_no_message(code, rng):
    second = body(turn(content="b"))["choices"]
    for reply in (
        *({}, {"choices": None}, {"choices": [{}]}, body(None), body({}), {"error": None}),
        {"choices": body(None)["choices"] + second},
        {"choices": [{"delta": turn(content="a"), "text": "a"}]},
        body(turn()) | {"error": {"message": ""}},
    ):
        expect_reason(code, attempt(code.read_message, reply), "provider_error")


@clause("4.2")
def test_any_error_is_in_the_detail(code):
    for rest in ({}, {"choices": []}, body(turn(save(), content="Half"), "tool_calls")):
        for text in ("overloaded", " No  Credit. Top up ", long_text()):
            for error in (text, {"code": 503, "message": text}, {"detail": [text]}, [text]):
                call = attempt(code.read_message, {**rest, "error": error})
                expect_reason(code, call, "provider_error")
                expect_mentions(call, text)
        for error in (503, {"code": 503}, {"code": 503, "message": None}):
            call = attempt(code.read_message, {**rest, "error": error})
            expect_reason(code, call, "provider_error", 503)


@clause("4.2")
def test_an_error_of_any_shape_is_in_the_detail(code):
    error = {"type": "quota", "code": 429, "metadata": {"raw": "Top up"}}
    cases = [(error, ["quota", "429", "Top up"]), (["One", "Two"], ["One", "Two"])]
    cases += [(f"x{text}", [f"x{text}"]) for text in ("True", "None", "{", "{a}", "%s", "<a&b>")]
    for (error, mentions), rest in product(cases, ({}, body(turn(content="a")))):
        call = attempt(code.read_message, rest | {"error": error})
        expect_reason(code, call, "provider_error")
        expect_mentions(call, *mentions)


@clause("4.2")
def test_an_error_is_not_trimmed_or_scrubbed(code):
    for text in (" ", *filter(str.isprintable, FRAGILE)):
        for error in (text, {"message": text}):
            call = attempt(code.read_message, body(turn(content="a")) | {"error": error})
            expect_reason(code, call, "provider_error")
            expect_mentions(call, text)


@clause("4.3")
def test_a_cut_reply_that_looks_whole(code, rng):
    messages = [sound_turn(rng, count) for count in range(3)]
    messages += [turn(content=text) for text in ("Done.", "{}", "", None, long_text())]
    for message, others in product(messages, ([], body(turn(content="b"))["choices"])):
        reply = afresh({"choices": body(message, "length")["choices"] + others, "error": None})
        for more in ({}, {"usage": {"completion_tokens": 0}}, {"usage": None}):
            expect_reason(code, attempt(code.read_message, reply | more), "cut_off")


@clause("4.3")
def test_a_cut_reply_of_any_shape(code):
    for content, calls, more in product((None, "a", PARTS), ([], [save()]), ({}, EXTRAS)):
        reply = body(turn(content=content) | {"tool_calls": calls} | more, "length")
        reply["choices"][0]["native_finish_reason"] = "stop"
        expect_reason(code, attempt(code.read_message, afresh(reply)), "cut_off")


@clause("4.3")
def test_a_refusal_that_was_cut_off(code):
    reply = body(turn() | {"refusal": "I can"}, "length")
    expect_reason(code, attempt(code.read_message, reply), "cut_off")


@clause("4.4")
def test_any_field_is_kept(code, rng):
    roles = ({}, {"role": "assistant"}, {"role": "user"}, {"role": ""})
    for count, role in product((0, 1, 3), roles):
        message = sound_turn(rng, count)
        for part in (message, *message.get("tool_calls", [])):
            part |= EXTRAS | {"reasoning": " So. ", f"x{rng.randint(1, 99)}": json_value(rng, 2)}
        given = afresh({key: value for key, value in message.items() if key != "role"} | role)
        kept, call = deepcopy(given), attempt(code.fit_to_send, given)
        call.returns(message)
        call.expect(call.value is not given, "a_copy")
        call.expect_equal(given, kept, "input_kept")
    for text, calls in product(TEXTS, ([], [save()])):
        message = turn(*calls, content=text) | {"signature": text}
        attempt(code.fit_to_send, deepcopy(message)).returns(message)
    message = turn(*(save("a", f"c{number}") | {"index": 300 - number} for number in range(300)))
    attempt(code.fit_to_send, afresh(message)).returns(message)


@clause("4.4")
def test_every_way_to_have_no_calls(code, rng):
    for calls in ({}, {"tool_calls": None}, {"tool_calls": []}):
        for content in ({}, {"content": None}, {"content": phrase(rng)}):
            message = {"role": None, **content, **calls, **EXTRAS}
            given = deepcopy(message)
            call = attempt(code.fit_to_send, given)
            call.returns(turn(content=content.get("content") or "") | EXTRAS)
            call.expect_equal(given, message, "input_kept")


@clause("4.4")
def test_mending_touches_only_the_copy(code, rng):
    for name in ILLEGAL:
        extra = EXTRAS | {"signature": phrase(rng)}
        message = turn({"id": "", "function": {"name": name, "arguments": {}}, **extra})
        message |= extra | {"content": None}
        kept = deepcopy(message)
        call = attempt(code.fit_to_send, message)
        [each] = calls_in(call, call.value, 1)
        call.expect_equal(message, kept, "input_kept")
        for part in (call.value, each):
            call.expect_equal({k: part[k] for k in extra if k in part}, extra, "fields_kept")


@clause("4.4")
def test_fields_that_look_meaningful(code):
    for value, content in zip([*FALSY, "a"], [PARTS, "a"] * 4, strict=True):
        fields = dict.fromkeys(LOADED_NAMES, value)
        for calls in ([], [fields | save()]):
            message = fields | turn(*calls, content=content)
            attempt(code.fit_to_send, afresh(message)).returns(message)
    attempt(code.fit_to_send, turn(content=[])).returns(turn())


@clause("4.5")
def test_any_mixture_of_ids(code, rng):
    for given in awkward_ids():
        call = attempt(code.fit_to_send, with_ids(rng, given))
        ids = expect_own_ids(call, calls_in(call, call.value, len(given)))
        for old, new in zip(given, ids, strict=True):
            if isinstance(old, str) and old and given.count(old) == 1:
                call.expect(new == old, "id_kept", got=ids, id=old)


@clause("4.5")
def test_the_id_that_you_would_make_up_is_taken(code, rng):
    for start in ([""], ["x", "x"], [None, None]):
        call = attempt(code.fit_to_send, with_ids(rng, [*start, "y"]))
        made_up = expect_own_ids(call, calls_in(call, call.value, len(start) + 1))[-2]
        call = attempt(code.fit_to_send, with_ids(rng, [*start, made_up]))
        ids = expect_own_ids(call, calls_in(call, call.value, len(start) + 1))
        call.expect(made_up in (*start, ids[-1]), "id_kept", got=ids, id=made_up)


@clause("4.5")
def test_every_short_list_of_ids(code):
    unusual = [*CODE_LIKE, "undefined", "0", "c" * 300]
    for given in [*sequences(["", "call_0", "call_1", "call_2"], 3)[1:], unusual]:
        call = attempt(code.fit_to_send, turn(*(save("a", each) for each in given)))
        ids = expect_own_ids(call, calls_in(call, call.value, len(given)))
        for old, new in zip(given, ids, strict=True):
            if old and given.count(old) == 1:
                call.expect(new == old, "id_kept", got=ids, id=old)


@clause("4.6")
def test_any_name_and_type(code):
    for name in ILLEGAL:
        expect_legal_name(*tidied(code, raw_call(name, "{}")))
    for name in ("s", "Save-2_b", "7", "-", "_a_", "None", "s" * 64):
        call, each = tidied(code, raw_call(name, "{}"))
        call.expect_equal(each["function"].get("name"), name, "name_kept")
    for kind in ({}, *({"type": kind} for kind in (None, "", "tool", "Function", 7, ["function"]))):
        for function in ({}, save()["function"]):
            call, each = tidied(code, {"id": "c1", "function": function, **kind})
            call.expect_equal(each.get("type"), "function", "call_type")
            expect_legal_name(call, each)


@clause("4.6")
def test_every_fault_in_every_call_at_once(code):
    broken = [{"function": {"name": "a.b", "arguments": [number]}} for number in range(110)]
    call = attempt(code.fit_to_send, turn(save(), *broken))
    for number, each in enumerate(calls_in(call, call.value, 111)[1:]):
        call.expect_equal(each.get("type"), "function", "call_type")
        expect_legal_name(call, each)
        expect_json(call, each["function"].get("arguments"), [number])


@clause("4.6")
def test_any_arguments(code, rng):
    for value in [json_value(rng, 0) for _ in range(3)], *(v for v in VALUES if v != ""):
        call, each = tidied(code, raw_call("save", deepcopy(value)))
        expect_json(call, each["function"].get("arguments"), value)
    for text, name in product(("", '{"text": "a', phrase(rng), *TEXTS), ("save", "a.b")):
        call, each = tidied(code, raw_call(name, text))
        call.expect_equal(each["function"].get("arguments"), text, "arguments_kept")
    call, each = tidied(code, {"id": "c1", "function": {"name": "save"}})
    text = each["function"].get("arguments")
    expect_json(call, text, {} if parsed(text) == {} else None)


@clause("4.6")
def test_every_mixture_of_faults_in_a_call(code):
    value = {text: text for text in CODE_LIKE[::3]} | {"arguments": [True, None]}
    for call_id, kind, name, arguments in product(
        ("c2", "c1", None), ("function", "custom"), ("Save", "a.b"), ("", "{'a': True,", value)
    ):
        message = turn(save(), raw_call(name, arguments, call_id) | {"type": kind, "index": 0})
        given = afresh(message)
        call = attempt(code.fit_to_send, given)
        each = calls_in(call, call.value, 2)[1]
        call.expect_equal(given, message, "input_kept")
        call.expect_equal(each.get("type"), "function", "call_type")
        call.expect_equal({k: each[k] for k in each if k == "index"}, {"index": 0}, "fields_kept")
        call.expect(call_id != "c2" or each.get("id") == "c2", "id_kept", id="c2")
        expect_legal_name(call, each)
        if name == "Save":
            call.expect_equal(each["function"]["name"], name, "name_kept")
        if arguments is value:
            expect_json(call, each["function"].get("arguments"), value)
        else:
            call.expect_equal(each["function"].get("arguments"), arguments, "arguments_kept")


@clause("4.6")
def test_every_ascii_character_in_a_name(code):
    letters = [*map(chr, range(128))]
    call = attempt(code.fit_to_send, turn(*(raw_call(f"a{c}", "{}", c) for c in letters)))
    for letter, each in zip(letters, calls_in(call, call.value, 128), strict=True):
        expect_legal_name(call, each)
        if letter.isalnum() or letter in "_-":
            call.expect_equal(each["function"]["name"], f"a{letter}", "name_kept")


@clause("4.7")
def test_any_result(code, rng):
    for result in (*VALUES, *TEXTS, *(json_value(rng, size) for size in sizes(each=1))):
        (tool, ran), arguments = spy("look", deepcopy(result)), {"text": f" {phrase(rng)}\n"}
        for sent in (arguments, json.dumps(arguments), json.dumps(arguments)):
            call = attempt(code.run_tool, [spy()[0], tool], "look", sent)
            if isinstance(result, str):
                call.returns(result)
            else:
                expect_json(call, call.value, result)
        call.expect_equal(ran, [arguments] * 3, "ran")


@clause("4.7")
def test_arguments_and_results_that_look_meaningful(code):
    for name in [*LOADED_NAMES, "tools"]:
        tool, ran = spy(result={name: "a"}, fields=[name])
        call = attempt(code.run_tool, (tool,), "save", {name: "b"})
        expect_json(call, call.value, {name: "a"})
        call.expect_equal(ran, [{name: "b"}], "ran")
    for text in CODE_LIKE:
        attempt(code.run_tool, [spy(result=text)[0]], "save", {"text": 1}).returns(text)
    call = attempt(code.run_tool, [spy(result=CODE_LIKE)[0]], "save", {"text": 1})
    expect_json(call, call.value, CODE_LIKE)


@clause("4.8")
def test_any_refusal(code, rng):
    for each, mention in faulty_calls(rng):
        (tool, ran), function = spy(), each["function"]
        call = attempt(code.run_tool, [tool], function.get("name"), function.get("arguments"))
        expect_error(call, call.value, mention)
        call.expect_equal(ran, [], "nothing_ran")
    tools = [spy(f"Tool_{number}")[0] for number in range(110)]
    for name in ("erase", *ILLEGAL):
        said = refusal(tools, name, "{}")
        call = attempt(code.run_tool, tools, name, "{}")
        expect_error(call, call.value, said)


@clause("4.8")
def test_any_exception(code, rng):
    kinds = (ValueError, TypeError, TimeoutError, ConnectionError, KeyError, StopIteration, Refused)
    kinds += (AssertionError, ImportError, Exception, code.ReplyError, RecursionError)
    errors = [kind(f'"{phrase(rng)}"') for kind in kinds]
    errors += [ValueError(), ValueError("a", 7), FileNotFoundError(2, "No such file", "a.txt")]
    errors += [RuntimeError(text) for text in ("Two\nlines", "SchemaError", *TEXTS)]
    errors[0].__cause__ = SchemaError("another error")
    for error in (*errors, NotImplementedError("not yet")):
        tool, ran = spy(result=error)
        call = attempt(code.run_tool, [tool], "save", '{"text": 1}')
        expect_error(call, call.value, str(error))
        call.expect_equal(ran, [{"text": 1}], "ran")


@clause("4.8")
def test_a_schema_error_from_the_gate_or_the_tool(code):
    broken = Tool("save", "A tool.", {"type": "object", "maxProperties": 1}, dict)
    for tool, arguments in ((broken, "{"), (spy(result=SchemaError("a"))[0], '{"text": 1}')):
        attempt(code.run_tool, [tool], "save", arguments).raises(SchemaError)


@clause("4.8")
def test_exceptions_of_unusual_kinds(code):
    wrapped, group = RuntimeError("outer"), ExceptionGroup("two", [OSError("a"), KeyError("b")])
    wrapped.__context__ = SchemaError("inner")
    errors = [wrapped, group, json.JSONDecodeError("bad", "a", 0)]
    errors += [UnicodeDecodeError("utf-8", b"\xff", 0, 1, "bad"), KeyError(7), ZeroDivisionError()]
    errors += [AttributeError("a"), PermissionError("a"), EOFError("a")]
    errors += [kind(f"x{text}") for text in CODE_LIKE for kind in (Refused, OSError)]
    for error in errors:
        call = attempt(code.run_tool, [spy(result=error)[0]], "save", {"text": 1})
        expect_error(call, call.value, str(error))
    error = type("BadTool", (SchemaError,), {})("a")
    attempt(code.run_tool, [spy(result=error)[0]], "save", {"text": 1}).raises(SchemaError)


@clause("4.8")
def test_the_message_is_the_exceptions_own(code):
    for error in odd_errors():
        call = attempt(code.run_tool, [spy(result=error)[0]], "save", {"text": 1})
        expect_error(call, call.value, str(error))


@clause("4.9")
def test_any_number_of_calls(code):
    short = [ids for ids in awkward_ids() if len(ids) in (3, 4)]
    for ids in [*short, [f"c{number}" for number in range(300, 0, -1)]]:
        (tool, ran), texts = echo(), [f"text {number}" for number in range(len(ids))]
        calls = [{k: v for k, v in c.items() if v is not MISSING} for c in map(save, texts, ids)]
        call = attempt(code.take_turn, turn(*calls), [tool])
        call.expect_equal(results_of(call, len(ids)), texts, "results")
        call.expect_equal(ran, [{"text": text} for text in texts], "ran")


@clause("4.9")
def test_a_failure_in_any_place(code):
    failing = spy("fail", OSError("disk full"), fields=())[0]
    for place, (name, mention) in product(range(3), (("erase", "erase"), ("fail", "disk full"))):
        calls = [save("a", "c2"), save("b", "c1")]
        calls.insert(place, tool_call(name, {}, "c3"))
        call = attempt(code.take_turn, turn(*calls), [echo()[0], failing])
        contents = results_of(call, 3)
        expect_error(call, contents.pop(place), mention)
        call.expect_equal(contents, ["a", "b"], "results")
    calls = [tool_call(name, {}, f"{name}{n}") for n in range(30) for name in ("erase", "fail")]
    call = attempt(code.take_turn, turn(*calls, save()), [echo()[0], failing])
    *errors, last = results_of(call, 61)
    for text, mention in zip(errors, ["erase", "disk full"] * 30, strict=True):
        expect_error(call, text, mention)
    call.expect_equal(last, "a", "results")
    buggy = spy(result=SchemaError("a"))[0]
    attempt(code.take_turn, turn(save()), [buggy]).raises(SchemaError)


@clause("4.9")
def test_equal_calls_each_run_and_all_is_passed_on_whole(code):
    for text in ("", *TEXTS):
        tool, ran = echo()
        message = turn(save(text) | EXTRAS, save(text, "c2"), content="On it.") | EXTRAS
        for _ in range(2):
            call = attempt(code.take_turn, deepcopy(message), [tool])
            call.expect_equal(results_of(call, 2), [text, text], "results")
            call.expect_equal(call.value[0], message, "fields_kept")
        call.expect_equal(ran, [{"text": text}] * 4, "ran")
    call = attempt(code.take_turn, turn(save(), save()), [tool])
    call.expect_equal(results_of(call, 2), ["a", "a"], "results")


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


@clause("4.9")
def test_every_short_run_of_good_and_bad_calls(code):
    outcomes, log = [], []

    def note():
        log.append(outcome := outcomes.pop(0))
        if outcome == "raises":
            raise OSError("disk full")
        return log  # The next call changes it.

    tool = Tool("note", "A tool.", {"required": [], "additionalProperties": False}, note)
    for kinds in sequences(["runs", "raises", "refused"], 4)[1:]:
        reached = [kind for kind in kinds if kind != "refused"]
        outcomes[:], log[:], done = reached, [], []
        calls = [raw_call("note", '{"zip": 1}' if kind == "refused" else "{}") for kind in kinds]
        call = attempt(code.take_turn, turn(*calls), [tool])
        for kind, text in zip(kinds, results_of(call, len(kinds)), strict=True):
            done += [kind] * (kind != "refused")
            if kind == "runs":
                expect_json(call, text, done)
            else:
                expect_error(call, text, "disk full" if kind == "raises" else "zip")


@clause("4.9")
def test_a_tool_that_changes_its_arguments(code):
    tool = Tool("save", "A tool.", {"required": ["rows"]}, lambda rows: rows.pop())
    call = attempt(code.take_turn, turn(raw_call("save", {"rows": ["a", "b"]})), [tool])
    call.expect_equal(results_of(call, 1), ["b"], "results")
    expect_json(call, call.value[0]["tool_calls"][0]["function"]["arguments"], {"rows": ["a", "b"]})


@clause("4.9")
def test_a_call_of_any_type_beside_any_content(code):
    for kind, content in product((None, "", "custom", 7), (None, "Done.", PARTS)):
        message = turn(save() | {"type": kind}, content=content)
        call = attempt(code.take_turn, afresh(message), (echo()[0],))
        call.expect_equal(results_of(call, 1), ["a"], "results")


@clause("4.9")
def test_fragile_text_in_every_part_of_a_turn(code):
    for text in FRAGILE:
        message = turn(raw_call("save", json.dumps({"text": text}), text), content=text)
        call = attempt(code.take_turn, afresh(message), [echo()[0]])
        call.returns([message, {"role": "tool", "tool_call_id": text, "content": text}])


@clause("4.10")
def test_a_tool_that_has_your_stand_in_for_its_name(code):
    for name in ILLEGAL:
        each = raw_call(name, '{"text": "a"}')
        tool, ran = spy(tidied(code, deepcopy(each))[1]["function"].get("name"))
        call = attempt(code.take_turn, turn(each), [tool])
        call.expect_equal(ran, [], "nothing_ran")
        expect_error(call, results_of(call, 1)[0], "")


@clause("4.10")
def test_the_gate_gets_what_was_sent(code):
    functions = [{"name": name, "arguments": "{}"} for name in (" now", "now\n", "Now", "a.now")]
    functions += [{"name": "now"}, {"arguments": "{}"}]
    for arguments in (None, False, 0, [], [{}], "null", '"{}"', "{", "{}{}", "```\n{}\n```"):
        functions.append({"name": "now", "arguments": arguments})
    for function in functions:
        tool, ran = spy("now", fields=())
        said = refusal([tool], function.get("name"), function.get("arguments"))
        call = attempt(code.take_turn, turn({"id": "c1", "function": function}), [tool])
        call.expect_equal(ran, [], "nothing_ran")
        expect_error(call, results_of(call, 1)[0], said)
    tool, ran = spy("notes.save")
    call = attempt(code.take_turn, turn(raw_call("notes.save", {"text": None})), [tool])
    call.expect_equal(ran, [{"text": None}], "ran")


@clause("4.10")
def test_no_form_of_a_call_in_the_content_runs(code):
    text = '{"name": "save", "arguments": {"text": "a"}}'
    forms = [f"<tool_call>{text}</tool_call>", f"```json\n{text}\n```", f"[{text}]"]
    forms += [text, json.dumps(turn(save())), '{"text": "a"}', 'save(text="a")']
    for content, calls in product(forms, ([], [raw_call("save", "")])):
        tool, ran = spy()
        call = attempt(code.take_turn, turn(*calls, content=content), [tool])
        call.expect_equal(ran, [], "nothing_ran")


@clause("4.10")
def test_a_call_in_another_field_does_not_run(code):
    function = save()["function"]
    for message in (
        turn() | {"function_call": function},
        turn() | {"reasoning_content": json.dumps(function)},
        turn(content=[save(), {"type": "tool_use", "name": "save", "input": {"text": "a"}}]),
        turn({"id": "c1", "function": {}, **function}),
        turn({"id": "c1", "function": {"name": "save", "parameters": {"text": "a"}}}),
        turn(raw_call("save", ""), content=function["arguments"]),
    ):
        tool, ran = spy()
        attempt(code.take_turn, message, [tool]).expect_equal(ran, [], "nothing_ran")


def expect_round_trips(code, rng, trips, **closing):
    """`closing` is how the second reply says that it has no calls."""
    earlier = [turn(save("earlier")), {"role": "tool", "tool_call_id": "c1", "content": "saved"}]
    for ids, finish, answer, old_turns, spare_tools in trips:
        (tool, ran), model = spy(), f"Org/{phrase(rng)} "
        tools = [tool, *(spy(f"look{number}")[0] for number in range(spare_tools))]
        calls = with_ids(rng, ids)["tool_calls"]
        server = scripted(
            chat_reply("On it.", calls=calls, finish=finish, reasoning_content="Hmm."),
            chat_reply(answer, **closing, reasoning_content="So."),
        )
        start = [{"role": role, "content": phrase(rng)} for role in ("system", "user")]
        start += earlier * old_turns
        messages = afresh(start)
        call = attempt(code.round_trip, server, model, messages, tools)
        call.returns(answer)
        call.expect_equal(ran, [json.loads(c["function"]["arguments"]) for c in calls], "ran")
        call.expect_equal(messages[: len(start)], start, "history")
        roles = [message["role"] for message in start]
        expect_roles(call, messages, *roles, "assistant", *["tool"] * len(ids), "assistant")
        last = {**turn(content=answer), "reasoning_content": "So."}
        call.expect_equal(messages[-1], last, "last_turn")
        said = {"content": "On it.", "reasoning_content": "Hmm."}
        call.expect_equal({k: messages[len(start)].get(k) for k in said}, said, "fields_kept")

        requests = [exchange["request"] for exchange in traffic(server)]
        call.expect_equal(len(requests), 2, "requests")
        choices = [request.get("tool_choice", "auto") for request in requests]
        call.expect(choices == ["auto", "none"], "tool_choice", got=choices)
        for number, request, history in zip((1, 2), requests, (start, messages[:-1]), strict=True):
            names = [spec["function"]["name"] for spec in request.get("tools", [])]
            call.expect_equal(names, [each.name for each in tools], "offered", number=number)
            call.expect_equal(request["model"], model, "model", number=number)
            call.expect_equal(len(request["messages"]), len(history), "sent_count", number=number)
            call.expect_equal(request["messages"], history, "sent", number=number)


@clause("4.11")
def test_any_plain_round_trip(code, rng):
    trips = [
        (["c1"], "tool_calls", f" {phrase(rng)}\n", 0, 1),
        (["c2", "c1"], "tool_calls", "<think>a</think>b", 1, 1),
        ([f"c{number}" for number in range(12)], "tool_calls", long_text(), 51, 101),
    ]
    expect_round_trips(code, rng, trips)


@clause("4.12")
def test_a_round_trip_with_odd_ids_and_finish_reasons(code, rng):
    after_the_parts(code)
    trips = [
        ([""], "stop", f" {phrase(rng)}\n", 0, 1),
        (["c1", "c1", None], "tool_calls", "<think>a</think>b", 1, 1),
        ([f"c{number}" for number in range(12)], "stop", phrase(rng), 0, 1),
    ]
    expect_round_trips(code, rng, trips, calls=[], finish="tool_calls")


@clause("4.12")
def test_a_turn_with_no_calls_whatever_its_label(code, rng):
    after_the_parts(code)
    for text in (None, ' {"name": "save", "arguments": {"text": "a"}}\n'):
        messages = [{"role": "user", "content": phrase(rng)}]
        server = scripted(chat_reply(text, calls=[], finish="tool_calls", **EXTRAS))
        call = attempt(code.round_trip, server, "m", messages, [spy()[0]])
        call.returns(text or "")
        call.expect_equal(messages[1:], [turn(content=text or "") | EXTRAS], "last_turn")


@clause("4.12")
def test_refused_calls_and_then_no_words(code):
    after_the_parts(code)
    each = raw_call("save.it", '{"text": "a"}')
    tool, ran = spy(tidied(code, deepcopy(each))[1]["function"].get("name"))
    messages = [{"role": "user", "content": "Go."}, turn(content="Sure?")]
    server = scripted(chat_reply("On it.", calls=[each]), chat_reply(None))
    call = attempt(code.round_trip, server, "m", messages, [tool])
    call.returns("")
    call.expect_equal(ran, [], "nothing_ran")
    expect_roles(call, messages, "user", "assistant", "assistant", "tool", "assistant")
    call.expect_equal(messages[-1], turn(), "last_turn")


@clause("4.12")
def test_one_history_over_several_round_trips(code):
    after_the_parts(code)
    (tool, ran), messages = spy(result=OSError("disk full")), []
    asks = chat_reply("On it.", calls=[save()], reasoning_content="Hmm.")
    silent = chat_reply(None, role=None, tool_calls=None, reasoning_content="So.")
    server = scripted(asks, chat_reply("On it."), asks, chat_reply("On it."), silent)
    for trip, (answer, added) in enumerate((("On it.", 3), ("On it.", 3), ("", 1))):
        messages.append(USER | {"name": "Ada"})
        history = afresh(messages)
        call = attempt(code.round_trip, server, f"m{trip}", messages, (tool,))
        call.returns(answer)
        call.expect_equal(messages[: len(history)], history, "history")
        roles = [each["role"] for each in history] + ["assistant", "tool", "assistant"][:added]
        expect_roles(call, messages, *roles)
        request = traffic(server)[2 * trip]["request"]
        call.expect_equal(request["messages"], history, "sent", number=2 * trip + 1)
    call.expect_equal(messages[-1], turn() | {"reasoning_content": "So."}, "last_turn")
    call.expect_equal(ran, [{"text": "a"}] * 2, "ran")
    choices = [each["request"].get("tool_choice", "auto") for each in traffic(server)]
    call.expect(choices == ["auto", "none", "auto", "none", "auto"], "tool_choice", got=choices)


@clause("4.12")
def test_nothing_is_tidied_but_the_new_turns(code):
    after_the_parts(code)
    server, tools = Reloadable(), [echo()[0]]
    result = {"role": "tool", "tool_call_id": "c1", "content": "a"}
    for content, asks in product([PARTS, *FRAGILE], (False, True)):
        taken = [turn(save(), content=content), result] * asks
        turns = [*taken[:1], turn(content=content)]
        client = server.chat(*({"response": body(each)} for each in turns))
        messages = afresh(UNTIDY_HISTORY)
        call = attempt(code.round_trip, client, "m", messages, tools)
        call.returns(call.value if content is PARTS else content)
        call.expect_equal(messages, UNTIDY_HISTORY + taken + turns[-1:], "history")
        sent = requests_of(client)[-1]["messages"]
        call.expect_equal(sent, UNTIDY_HISTORY + taken, "sent", number=len(turns))


@clause("4.12")
def test_a_call_when_there_are_no_tools(code):
    after_the_parts(code)
    messages, client = [dict(USER)], Reloadable().chat(chat_reply(calls=[save()]), chat_reply("a"))
    call = attempt(code.round_trip, client, "m", messages, [])
    call.returns("a")
    expect_roles(call, messages, "user", "assistant", "tool", "assistant")


@clause("4.12")
def test_a_fault_in_either_reply(code, rng):
    after_the_parts(code)
    good = chat_reply(calls=[save("a")])
    cut = chat_reply(calls=[tool_call("now", "")], finish="length")
    for replies, reason in (
        ([cut], "cut_off"),
        ([{"response": "<html>Bad gateway</html>"}], "provider_error"),
        ([chat_reply("Done.", finish="length")], "cut_off"),
        ([{"response": good["response"] | {"error": "overloaded"}}], "provider_error"),
        ([good, cut], "cut_off"),
        ([good, chat_reply("Done.", finish="length")], "cut_off"),
        ([good, good], "still_calling"),
        ([good, chat_reply(calls=[tool_call("no.such", "{", "")])], "still_calling"),
        ([good, http_error(200, phrase(rng))], "provider_error"),
        ([good, chat_reply("Also:", calls=[tool_call("now", "")], finish="stop")], "still_calling"),
    ):
        (tool, ran), (now, now_ran) = spy(), spy("now", fields=())
        messages, taken = [{"role": "user", "content": phrase(rng)}], len(replies) - 1
        call = attempt(code.round_trip, scripted(*replies), "m", messages, [tool, now])
        expect_reason(code, call, reason)
        call.expect_equal(ran + now_ran, [{"text": "a"}] * taken, "ran")
        expect_roles(call, messages, "user", *["assistant", "tool"] * taken)
        if taken:
            call.expect_equal(messages[1].get("tool_calls"), [save("a")], "fields_kept")
            result = {"role": "tool", "tool_call_id": "c1", "content": "saved"}
            call.expect_equal(messages[2:], [result], "results")


@clause("4.12")
def test_a_history_that_is_used_again_after_a_fault(code):
    after_the_parts(code)
    (tool, ran), messages, asks = spy(), [dict(USER)], chat_reply("a", calls=[save()])
    taken = [turn(save(), content="a"), {"role": "tool", "tool_call_id": "c1", "content": "saved"}]
    replies = [asks, asks, chat_reply("a", finish="length"), asks, http_error(200, "busy")]
    server = Reloadable().chat(*replies)
    for reason, turns in (("still_calling", 1), ("cut_off", 1), ("provider_error", 2)):
        call = attempt(code.round_trip, server, "m", messages, [tool])
        expect_reason(code, call, reason)
        expect_roles(call, messages, "user", *["assistant", "tool"] * turns)
        call.expect_equal(messages, [USER, *taken * turns], "history")
        call.expect_equal(ran, [{"text": "a"}] * turns, "ran")
    choices = [each["request"].get("tool_choice", "auto") for each in traffic(server)]
    call.expect(choices == ["auto", "none", "auto", "auto", "none"], "tool_choice", got=choices)

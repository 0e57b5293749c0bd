"""Lesson 3's examples. Each test names the clause of TASK.md that it checks."""

import pytest

from callcheck.grading import attempt
from tests.lessons.helpers_l03 import (
    SNOOZE,
    at_gate,
    build,
    expect_strict_tool,
    fits,
    misfits,
    passes,
    refused,
    supported,
    task,
)

clause = pytest.mark.clause


@clause("3.1")
def test_the_schema_lists_the_ids(code):
    expect_strict_tool(code, [task("t1", True), task("t2")])


@clause("3.2")
def test_the_function_changes_the_callers_list(code):
    tasks = [task("t1"), task("t2")]
    call = attempt(build(code, tasks).value.function, task_id="t2")
    call.returns({"id": "t2", "done": True})
    call.expect_equal(tasks, [task("t1"), task("t2", True)], "marked")


@clause("3.3")
def test_supported_schemas(code):
    supported(code, {})
    supported(code, SNOOZE)
    supported(code, {"properties": {"pattern": {"type": "string"}}})


@clause("3.4")
def test_unsupported_schemas(code):
    for schema, keyword in (
        ({"type": "string", "maxLength": 5}, "maxLength"),
        ({"properties": {"day": {"format": "date"}}}, "format"),
        ({"items": {"pattern": "^t"}}, "pattern"),
        ({"additionalProperties": {"type": "string"}}, "additionalProperties"),
    ):
        attempt(code.check_schema, schema).raises(code.SchemaError, keyword)


@clause("3.5")
def test_types(code):
    fits(code, 3, {"type": "integer"})
    fits(code, None, {"type": ["integer", "null"]})
    for value in ("3", 3.0, True):
        misfits(code, value, {"type": "integer"})


@clause("3.5")
def test_options(code):
    fits(code, "t2", {"enum": ["t1", "t2"]})
    misfits(code, "invoice", {"enum": ["t1", "t2"]})
    misfits(code, True, {"enum": [0, 1]})


@clause("3.6")
def test_bounds(code):
    for value in (0, 30, "a"):
        fits(code, value, {"minimum": 0, "maximum": 30})
    for value in (-1, 30.5):
        misfits(code, value, {"minimum": 0, "maximum": 30})


@clause("3.7")
def test_lists(code):
    fits(code, ["a", "b"], {"items": {"type": "string"}})
    misfits(code, ["a", 2], {"items": {"type": "string"}})


@clause("3.7")
def test_objects(code):
    fits(code, {"days": 7}, SNOOZE)
    fits(code, {"days": None, "more": 1}, {"required": ["days"]})
    misfits(code, {}, {"required": ["days"]})
    misfits(code, {"days": "7"}, SNOOZE)
    misfits(code, {"weeks": 1}, SNOOZE)


@clause("3.8")
def test_what_a_refusal_says(code):
    misfits(code, {"days": "7"}, SNOOZE, "arguments.days", "integer")
    misfits(code, {"weeks": 1}, SNOOZE, "arguments", "weeks")
    misfits(code, ["sms", "fax"], {"items": {"enum": ["sms", "mail"]}}, "arguments[1]", "mail")


@clause("3.9")
def test_a_good_call(code):
    passes(code, "snooze", '{"days": 7}', {"days": 7})


@clause("3.9")
def test_blank_arguments(code):
    passes(code, "ping", "", {})


@clause("3.9")
def test_arguments_that_are_already_an_object(code):
    passes(code, "snooze", {"days": 7}, {"days": 7})


@clause("3.10")
def test_a_tool_that_was_never_offered(code):
    refused(code, "issue_refund", "{}", "snooze", "ping")


@clause("3.11")
@pytest.mark.parametrize(
    ("arguments", "mention"),
    [
        pytest.param('{"days": 7', "delimiter", id="cut off"),
        pytest.param('{"tags": ["a\nb"]}', "control character", id="raw line break"),
        pytest.param('{"days": 7, "days": 8}', "days", id="repeated key"),
        pytest.param(r'"{\"days\": 7}"', "object", id="encoded twice"),
        pytest.param('{"days": "7"}', "days", id="quoted number"),
        pytest.param('{"tags": "[1, 2]"}', "array", id="list in a string"),
    ],
)
def test_bad_arguments(code, arguments, mention):
    refused(code, "snooze", arguments, mention)


@clause("3.12")
def test_a_schema_that_the_gate_cannot_enforce(code):
    call, _ = at_gate(code, "uses_any_of", "{}", uses_any_of={"anyOf": [{}]})
    call.raises(code.SchemaError)

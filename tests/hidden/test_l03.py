"""Lesson 3's rules, on generated schemas and calls."""

import json
from copy import deepcopy

import pytest

from callcheck.grading import attempt
from callcheck.worlds.tasks import random_tasks
from callcheck.worlds.values import afresh, distinct_ids, json_value, phrase, sizes
from tests.lessons.test_l03 import (
    SNOOZE,
    at_gate,
    build,
    expect_strict_tool,
    fits,
    misfits,
    passes,
    refused,
    supported,
)

clause = pytest.mark.clause

FIELD_NAMES = ["type", "pattern", "items", "properties", "required", "enum", "size", "数量"]
SAMPLES = [
    ("3", {"string"}),
    ("", {"string"}),
    ("false", {"string"}),
    (0, {"integer", "number"}),
    (3.0, {"number"}),
    (False, {"boolean"}),
    (None, {"null"}),
    ([1], {"array"}),
    ({}, {"object"}),
]
TYPE_NAMES = ["string", "integer", "number", "boolean", "null", "array", "object"]
# A schema, a value that fits, one that doesn't, and what a refusal must mention.
RULES = [
    ({"type": "boolean"}, False, "no", ["boolean"]),
    ({"type": ["integer", "null"]}, None, 2.0, ["integer", "null"]),
    ({"enum": ["red", "blue"]}, "blue", "pink", ["red", "blue"]),
    ({"minimum": 35, "maximum": 78}, 35, 34, [35]),
    ({"minimum": 35, "maximum": 78}, 78, 79, [78]),
    ({"required": ["sku", "lot"]}, {"lot": 0, "sku": None}, {"sku": 1}, ["lot"]),
    ({"additionalProperties": False}, {}, {"gift": None}, ["gift"]),
]


def buried(rng, depth, schema, good=None, bad=None):
    """The same three things `depth` levels down, among sound neighbours, and the path to there."""
    path = ""
    for _ in range(depth):
        if rng.random() < 0.4:
            before, after = [good] * rng.randint(0, 2), [good] * rng.randint(0, 1)
            schema, path = {"items": schema}, f"[{len(before)}]{path}"
            good, bad, kind = [*before, good, *after], [*before, bad, *after], "array"
        else:
            names = rng.sample(FIELD_NAMES, 2)
            field = rng.choice(names)
            schema = {"properties": {name: schema if name == field else {} for name in names}}
            others, path, kind = dict.fromkeys(names, 0), f".{field}{path}", "object"
            good, bad = others | {field: good}, others | {field: bad}
        schema |= rng.choice([{}, {"type": kind}, {"type": ["null", kind]}])
    return afresh(schema), afresh(good), afresh(bad), path


@clause("3.1")
def test_a_schema_for_any_list(code, rng):
    for size in (1, 2, 5, 12, 0):
        expect_strict_tool(code, random_tasks(rng, size))


@clause("3.2")
def test_each_tool_keeps_to_its_own_list(code, rng):
    for size in sizes(each=2):
        tasks = random_tasks(rng, size)
        expected, other = deepcopy(tasks), deepcopy(tasks)
        built = build(code, tasks)
        built.expect_equal(tasks, expected, "untouched")
        build(code, other)
        for target in rng.sample(expected, size):
            call = attempt(built.value.function, task_id=afresh(target["id"]))
            call.returns({"id": target["id"], "done": True})
            target["done"] = True
            call.expect_equal(tasks, expected, "marked")


@clause("3.2")
def test_a_task_is_removed_after_the_tool_was_built(code, rng):
    tasks = random_tasks(rng, 2)
    function = build(code, tasks).value.function
    gone, kept = tasks.pop(0), deepcopy(tasks[0])
    call = attempt(function, task_id=kept["id"])
    call.returns({"id": kept["id"], "done": True})
    call.expect_equal(tasks, [kept | {"done": True}], "marked")
    attempt(function, task_id=gone["id"]).raises(ValueError)


@clause("3.3")
def test_supported_keywords_at_any_depth(code, rng):
    more = [{"description": "pattern"}, {"enum": [{"format": 1}]}, {"additionalProperties": True}]
    for depth in range(4):
        for schema in [rule[0] for rule in RULES] + more:
            supported(code, buried(rng, depth, schema)[0])
    supported(code, {"properties": {name: {} for name in [*FIELD_NAMES, "additionalProperties"]}})


@clause("3.4")
def test_other_keywords_at_any_depth(code, rng):
    others = {"anyOf": [{}], "$ref": "#", "const": 0, "title": "A", "default": None, "minItems": 0}
    others |= {"requried": ["a"], "Type": "string", f"x{rng.randint(1, 99)}": True}
    extras = [("additionalProperties", setting) for setting in ({}, "false", 0, 1, None)]
    for depth in range(4):
        for keyword, setting in [*others.items(), *extras]:
            schema = rng.choice([{}, {"type": "object"}]) | {keyword: setting}
            call = attempt(code.check_schema, buried(rng, depth, schema)[0])
            call.raises(code.SchemaError, keyword)
    for good, bad in (("items", "properties"), ("properties", "items")):
        parts = {"items": {"const": 1}, "properties": {"a": {"const": 1}}}
        attempt(code.check_schema, {good: {}, bad: parts[bad]}).raises(code.SchemaError, "const")


@clause("3.5")
def test_every_value_against_every_type(code, rng):
    for value, types in SAMPLES:
        fits(code, value, {"description": phrase(rng)})
        for name in TYPE_NAMES:
            (fits if name in types else misfits)(code, value, {"type": name})
        names = rng.sample(TYPE_NAMES, 3)
        (fits if types & set(names) else misfits)(code, value, {"type": names})


@clause("3.5")
def test_options_of_any_kind(code, rng):
    for size in sizes(each=2):
        outsider, *options = distinct_ids(rng, size + 1)
        value = rng.choice([json_value(rng, 0), [json_value(rng, 0)]])
        fits(code, afresh(value), {"enum": [*options, value]})
        fits(code, afresh(options[0]), {"type": "string", "enum": options})
        misfits(code, outsider, {"type": "string", "enum": options})
    for value, option in ((1, True), (1.0, 1), ("1", 1), ([0], [False]), (None, ""), ("A", "a")):
        misfits(code, value, {"enum": [option]})
    misfits(code, "a", {"enum": []})
    misfits(code, 1, {"type": "string", "enum": ["a", 1]})


@clause("3.6")
def test_any_bounds(code, rng):
    for bound in (0, rng.randint(300, 999), -rng.randint(6, 99), 2.5):
        for keyword, outwards in (("minimum", -1), ("maximum", 1)):
            schema = rng.choice([{}, {"type": "number"}]) | {keyword: bound}
            for value in (afresh(bound), bound - outwards, bound - outwards * 10**6):
                fits(code, value, schema)
            for value in (bound + outwards, bound + outwards / 4):
                misfits(code, value, schema)
    misfits(code, 1, {"enum": [1, 9], "minimum": 5})


@clause("3.6")
def test_bounds_are_for_numbers_only(code):
    for value in ("1", None, True, False, [1], {}):
        fits(code, value, {"minimum": 5})
        fits(code, value, {"maximum": -5})


@clause("3.7")
def test_any_rule_at_any_depth(code, rng):
    for depth in sizes(largest=4, each=2):
        for *rule, _ in RULES:
            schema, good, bad, _ = buried(rng, depth, *rule)
            fits(code, good, schema)
            misfits(code, bad, schema)


@clause("3.7")
def test_what_a_schema_leaves_open(code, rng):
    for size in sizes(each=1):
        for extras in ({}, {"additionalProperties": True}):
            schema = {"properties": {"a": {"type": "null"}}, **extras}
            fits(code, {"b": json_value(rng, size)}, schema)
            misfits(code, {"b": json_value(rng, size), "a": 0}, schema)
        fits(code, [json_value(rng, size)], {"type": "array"})
    for value in ("ab", 1, None, []):
        fits(code, value, {"required": ["z"], "additionalProperties": False})
    for value in ("ab", 1, None, [], {"a": 1}):
        fits(code, value, {"items": {"type": "null"}})
    fits(code, {"a": 1, "b": 2}, {"enum": [{"b": 2, "a": 1}]})
    misfits(code, {"days": None}, SNOOZE)
    misfits(code, {"days": 1, "weeks": 1}, SNOOZE)


@clause("3.8")
def test_the_path_to_any_fault(code, rng):
    for depth in range(4):
        for *rule, mentions in RULES:
            schema, _, bad, path = buried(rng, depth, *rule)
            misfits(code, bad, schema, f"arguments{path}", *mentions)
            call = attempt(code.validate, bad, schema, "order")
            call.raises(code.Refused, f"order{path}")


@clause("3.9")
def test_any_good_call(code, rng):
    for size in sizes(each=2):
        names = distinct_ids(rng, size)
        name, arguments = rng.choice(names), {phrase(rng): json_value(rng, size), "n": " 1 "}
        schemas = {other: {"required": ["n" if other == name else "absent"]} for other in names}
        text = json.dumps(arguments, ensure_ascii=False, indent=rng.choice([None, 1]))
        for given in (text, f" {text}\n", deepcopy(arguments)):
            passes(code, afresh(name), given, arguments, **schemas)
    for blank in (" ", "\n\t", "{}", {}):
        passes(code, "snooze", blank, {})


@clause("3.10")
def test_names_that_are_nearly_right(code, rng):
    schemas = {name: {} for name in rng.sample(["get_order", "find_user", "list_files"], 2)}
    real = rng.choice(list(schemas))
    for name in (real[:-1], real + "s", real.upper(), f" {real}", f"functions.{real}"):
        refused(code, name, "{}", *schemas, **schemas)
    for name in ("gate", "mark_done", "", None, 0, [real], {"name": real}):
        refused(code, name, "{}", *schemas, **schemas)
    attempt(code.gate, [], real, "{}").raises(code.Refused)


@clause("3.11")
def test_arguments_that_are_not_an_object(code, rng):
    for value in (None, False, 0, rng.randint(1, 99), [], [{}], [["a", 1]]):
        refused(code, "ping", value, "object")
        refused(code, "ping", json.dumps(value), "object")
    for text in ("", "{}", json.dumps({"a": phrase(rng)})):
        refused(code, "ping", json.dumps(text), "object")


@clause("3.11")
def test_arguments_that_are_nearly_json(code, rng):
    good = json.dumps({"a": phrase(rng)}, ensure_ascii=False)
    for text in (good[:-1], good * 2, f"```json\n{good}\n```", "{'a': 1}", '{"a": NaN}'):
        refused(code, "ping", text)
    key = rng.choice(["colour", "weight"])
    refused(code, "ping", f'{{"a": {{"{key}": 1, "{key}": 1}}}}', key)


@clause("3.11")
def test_every_route_is_validated(code, rng):
    for blank in ("", " ", "{}", {}):
        refused(code, "needs_sku", blank, "sku", needs_sku={"required": ["sku"]})
    for wrong in ({"days": str(rng.randint(1, 9))}, {"days": True}, {"tags": "[]"}):
        for given in (wrong, json.dumps(wrong)):
            refused(code, "snooze", given, f"arguments.{next(iter(wrong))}")


@clause("3.12")
def test_a_bad_schema_whatever_the_arguments(code, rng):
    for depth, arguments in enumerate(("{", "[]", "", {"a": 1})):
        schema = buried(rng, depth, {"maxLength": 5})[0] | {"required": ["b"]}
        call, _ = at_gate(code, "uses_max_length", arguments, uses_max_length=schema)
        call.raises(code.SchemaError)

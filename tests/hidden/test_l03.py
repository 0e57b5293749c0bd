"""Lesson 3's rules, on generated schemas and calls."""

import json
import math
from copy import deepcopy
from itertools import permutations, product

import pytest

from callcheck.grading import attempt
from lessons.worlds.tasks import random_tasks
from lessons.worlds.values import afresh, distinct_ids, json_value, phrase
from tests.hidden.edges import (
    CODE_LIKE,
    DEEP,
    FALSY,
    FRAGILE,
    LOADED_NAMES,
    LOOK_ALIKES,
    MANY,
    SPACES,
    TWIN_TEXTS,
    UNEQUAL,
    both_ways,
    expect_mentions,
    long_text,
    sequences,
)
from tests.hidden.schemas_l03 import (
    DEEP_ROUTES,
    FAR_ROUTES,
    FIELD_NAMES,
    OTHER_KEYWORDS,
    RARE_KEYWORDS,
    ROUTES,
    RULES,
    SAMPLES,
    TYPE_NAMES,
    buried,
    every_schema,
)
from tests.lessons.helpers_l03 import (
    SNOOZE,
    at_gate,
    build,
    essentials,
    expect_strict_tool,
    fits,
    misfits,
    passes,
    refused,
    supported,
    task,
)

clause = pytest.mark.clause


def expect_misfit(code, value, schema, path, fault):
    """For a value that is too large to show its fault."""
    call = attempt(code.validate, value, schema)
    call.expect(isinstance(call.error, code.Refused), "misfit", path=path, value=fault)


def refusal(code, name, arguments, **schemas):
    call, _ = at_gate(code, name, arguments, **schemas)
    call.raises(code.Refused)
    return call


def expect_verdict(code, value, schema, allowed):
    call = attempt(code.validate, value, schema)
    if allowed:
        call.expect(not call.error, "fits")
    else:
        call.raises(code.Refused)


@clause("3.1")
def test_a_schema_for_any_list(code, rng):
    for size in (1, 2, 5, 12, 0):
        expect_strict_tool(code, random_tasks(rng, size))
    for twins in TWIN_TEXTS:
        expect_strict_tool(code, [task(twins[0], True), task(twins[1], True)])
    expect_strict_tool(code, [task(f"t{number}") for number in range(MANY)])


@clause("3.1")
def test_each_tool_has_its_own_schema(code):
    tasks = [task("t1")]
    first = build(code, tasks)
    kept = deepcopy(first.value.parameters)
    build(code, [task("t2")])
    first.expect_equal(first.value.parameters, kept, "schema")
    tasks.append(task("t3"))
    expect_strict_tool(code, tasks)


@clause("3.1")
def test_ids_and_fields_that_look_meaningful(code):
    flags = dict.fromkeys(["archived", "deleted", "locked"], True) | {"steps": [task("inner")]}
    expect_strict_tool(code, [task(name) | flags for name in CODE_LIKE + FIELD_NAMES])


@clause("3.2")
def test_each_tool_keeps_to_its_own_list(code, rng):
    tasks = random_tasks(rng, 4)
    expected, built = deepcopy(tasks), build(code, tasks)
    built.expect_equal(tasks, expected, "untouched")
    build(code, deepcopy(tasks))
    for target in rng.sample(expected, 4):
        call = attempt(built.value.function, task_id=afresh(target["id"]))
        call.returns({"id": target["id"], "done": True})
        target["done"] = True
        call.expect_equal(tasks, expected, "marked")


@clause("3.2")
def test_the_list_as_it_stands_at_each_call(code):
    many = [task(f"t{number}") for number in range(MANY, 0, -1)]
    for tasks, last in (([task("t1"), task("t2")], [task("t1")]), ([], many)):
        function = build(code, tasks).value.function
        for now in (
            [task("t1"), task("t2")],
            [task("t1", True), task("t2")],
            [task("t2"), task("t1") | {"title": "New", "tags": [None]}],
            [task("t3"), task("t2", True), task("t1")],
            last,
        ):
            tasks[:] = afresh(now)
            call = attempt(function, task_id="t1")
            call.expect(not call.error, "as_it_stands", tasks=now)
            call.returns({"id": "t1", "done": True})
            expected = [each | {"done": True} if each["id"] == "t1" else each for each in now]
            call.expect_equal(tasks, expected, "marked")
            call.value["done"] = "edited in an earlier result"


@clause("3.2")
def test_a_task_is_removed_after_the_tool_was_built(code):
    for twin, target in both_ways(TWIN_TEXTS):
        tasks = [task(twin), task(target)]
        function = build(code, tasks).value.function
        call = attempt(function, task_id=target)
        call.returns({"id": target, "done": True})
        call.expect_equal(tasks, [task(twin), task(target, True)], "marked")
        for left in ([task(twin)], []):
            tasks[:] = afresh(left)
            call = attempt(function, task_id=target)
            call.raises(ValueError)
            call.expect_equal(tasks, left, "untouched")


@clause("3.2")
def test_every_short_run_of_edits_and_calls(code):
    for states in product([[task("t1")], [task("t1", True)], []], repeat=3):
        tasks = [task("t2"), task("t1")]
        tool = build(code, tasks).value
        for state in states:
            tasks[:] = [task("t2") | {"steps": [task("t1")]}, *afresh(state)]
            expected = afresh(tasks[:1]) + [task("t1", True)] * len(state)
            call = attempt(tool.function, task_id="t1")
            if state:
                call.returns({"id": "t1", "done": True})
            else:
                call.raises(ValueError)
            call.expect_equal(tasks, expected, "marked")


@clause("3.2")
def test_a_call_leaves_the_schema_alone(code):
    tool = build(code, [task("t1"), task("t2")]).value
    kept = deepcopy(essentials(tool.parameters))
    attempt(tool.function, task_id="t1").expect_equal(essentials(tool.parameters), kept, "schema")


@clause("3.2")
def test_a_task_that_comes_back_after_a_call_that_failed(code):
    other = task("t2") | {"notes": [*FRAGILE, *FALSY]}
    tasks = [task("t1")]
    function = build(code, tasks).value.function
    tasks[:] = [afresh(other)]
    attempt(function, task_id="t1").raises(ValueError)
    tasks.append(other | {"id": "t1"})
    expected = afresh([other, other | {"id": "t1", "done": True}])
    attempt(function, task_id="t1").expect_equal(tasks, expected, "marked")


@clause("3.3")
def test_supported_keywords_at_any_depth(code, rng):
    more = [{"description": "pattern"}, {"enum": [{"format": 1}]}, {"additionalProperties": True}]
    more += [{"description": ""}, {"enum": []}, {"items": {}}, {"properties": {}, "required": []}]
    more += [{"required": ["pattern"]}, {"type": "string", "minimum": 0, "items": {}}]
    for route in ROUTES:
        for schema in [rule[0] for rule in RULES] + more:
            supported(code, buried(rng, route, schema)[0])
    supported(code, buried(rng, ["a", 0] * (DEEP // 2), {})[0])
    supported(code, {"properties": dict.fromkeys(FIELD_NAMES, SNOOZE), "items": SNOOZE})


@clause("3.3")
def test_names_and_options_that_look_like_keywords(code):
    names = OTHER_KEYWORDS + RARE_KEYWORDS + LOADED_NAMES + CODE_LIKE
    for name in FIELD_NAMES:
        supported(code, {"properties": {name: {"properties": {name: {}}}}, "required": [name]})
    supported(code, {"properties": dict.fromkeys(names, {}), "required": names, "enum": names})
    supported(code, {"enum": [{"additionalProperties": 1, "items": {"const": 1}}, 1, 1, True]})


@clause("3.4")
def test_any_other_keyword(code):
    settings = [(keyword, 1) for keyword in [*OTHER_KEYWORDS, "type ", long_text(300)]]
    settings += [("const", value) for value in FALSY]
    settings += [("additionalProperties", v) for v in ({}, [], "", "false", 0, 1, 1.0, None)]
    for keyword, setting in settings:
        bad = {keyword: setting}
        for schema in (bad, SNOOZE | bad, {"items": bad | {"type": "string", "enum": ["a"]}}):
            call = attempt(code.check_schema, schema)
            call.raises(code.SchemaError)
            expect_mentions(call, keyword)


@clause("3.4")
def test_other_keywords_at_any_depth(code, rng):
    for keyword in ("const", "additionalProperties"):
        bad = {keyword: 0}
        schemas = [{"items": {}, "properties": {"a": bad}}, {"properties": {"a": {}}, "items": bad}]
        for rest in ({"type": "string"}, {"enum": [1]}, {"additionalProperties": True}):
            schemas += [rest | {"items": bad}, rest | {"properties": {"a": bad}}]
        routes = [*ROUTES, *([name] for name in FIELD_NAMES), *DEEP_ROUTES]
        schemas += [buried(rng, route, dict(bad))[0] for route in routes]
        schemas += [{"properties": {f"f{n}": {} for n in range(MANY)} | {"z": bad}}]
        for schema in schemas:
            attempt(code.check_schema, schema).raises(code.SchemaError, keyword)


@clause("3.4")
def test_a_schema_that_was_sound_at_the_last_call(code):
    schema = {"items": {}}
    supported(code, schema)
    schema["items"]["const"] = 1
    for _ in range(2):
        attempt(code.check_schema, schema).raises(code.SchemaError, "const")


@clause("3.4")
def test_a_field_that_has_the_name_of_another_part(code):
    bad = {"const": 1}
    for name, (a, b) in product([*FIELD_NAMES, "[]", "*"], both_ways([(bad, {})])):
        for parts in permutations([("properties", {name: a}), ("items", b)]):
            attempt(code.check_schema, dict(parts)).raises(code.SchemaError, "const")
    for a, b in both_ways([(bad, {})]):
        schema = {"properties": {"a.b": a, "a": {"properties": {"b": b}}, "a.items": {}}}
        attempt(code.check_schema, schema).raises(code.SchemaError, "const")
    twice = {"const": {}}
    for parts in permutations([("properties", twice), ("items", twice)]):
        attempt(code.check_schema, dict(parts)).raises(code.SchemaError, "const")


@clause("3.4")
def test_a_bad_part_in_any_place_among_good_ones(code):
    good, bad = {"additionalProperties": False}, {"additionalProperties": 0}
    for parts in sequences([good, {}, bad], 3):
        if any(part is bad for part in parts):
            schema = {"properties": dict(zip("abc", parts, strict=False))}
            attempt(code.check_schema, schema).raises(code.SchemaError, "additionalProperties")
    for keyword in RARE_KEYWORDS + CODE_LIKE:
        call = attempt(code.check_schema, {keyword: {}, "properties": {keyword: {}}})
        call.raises(code.SchemaError)
        expect_mentions(call, keyword)
    for keyword, value in product(["title", "default", "format", "nullable"], [None, False, "a"]):
        attempt(code.check_schema, {"items": {keyword: value}}).raises(code.SchemaError, keyword)


@clause("3.5")
def test_every_value_against_every_type(code, rng):
    for value, types in ((value, types) for values, types in SAMPLES for value in values):
        fits(code, value, {"description": phrase(rng)})
        for name in TYPE_NAMES:
            (fits if name in types else misfits)(code, value, {"type": name})
        others = [name for name in TYPE_NAMES if name not in types]
        misfits(code, value, {"type": others})
        fits(code, value, {"type": [*others, min(types)]})
        fits(code, value, {"type": [min(types), *others]})


@clause("3.5")
def test_options_of_any_kind(code, rng):
    outsider, *options = distinct_ids(rng, 4)
    fits(code, afresh(options[1]), {"type": "string", "enum": options})
    misfits(code, outsider, {"type": "string", "enum": options})
    for value, option in both_ways(LOOK_ALIKES + UNEQUAL):
        misfits(code, value, {"enum": [option]})
    for value in (*FALSY, True, 10**400, " A ", [[1.0]]):
        fits(code, afresh(value), {"enum": [7, 0.5, value]})
    misfits(code, {"a": [1]}, {"enum": [{"a": [True]}]})
    misfits(code, [0], {"enum": [[False]]})
    misfits(code, None, {"type": ["string", "null"], "enum": ["a"]})
    fits(code, MANY, {"enum": list(range(MANY + 1))})
    misfits(code, True, {"enum": list(range(MANY))})
    misfits(code, "a", {"enum": []})
    misfits(code, 1, {"type": "string", "enum": ["a", 1]})


@clause("3.6")
def test_any_bounds(code, rng):
    for bound in (0, 0.0, rng.randint(300, 999), -rng.randint(6, 99), 2.5, 0.3, 2**53, 2**60 + 1):
        for keyword, outwards in (("minimum", -1), ("maximum", 1)):
            hair = math.nextafter(bound, outwards * math.inf)
            for rest in ({}, {"type": ["null", "number"]}):
                for value in (afresh(bound), bound - outwards, -outwards * 10**400):
                    fits(code, value, rest | {keyword: bound})
                for value in (bound + outwards, hair, outwards * 10**400):
                    misfits(code, value, rest | {keyword: bound})
    for low, high in ((0, 0), (-5, -1), (1, 5), (0.5, 1.5)):
        for value in range(-6, 7):
            schema = {"type": "integer", "minimum": low, "maximum": high}
            (fits if low <= value <= high else misfits)(code, value, schema)
    for value in (1, 1.5, 9, 9.5):
        misfits(code, value, {"enum": [value], "minimum": 5, "maximum": 5})


@clause("3.6")
def test_bounds_are_for_numbers_only(code):
    for value in ("1", "", None, True, False, [1], [], {}):
        fits(code, value, {"minimum": 5})
        fits(code, value, {"maximum": -5})


@clause("3.6")
def test_every_mixture_of_type_options_and_bounds(code):
    kinds = {"integer": int, "null": type(None)}
    settings = {"type": [["integer"], ["null", "integer"]], "enum": [[None, 0, 2, 2]]}
    for schema in every_schema(**settings, minimum=[1], maximum=[1]):
        for value in (None, 0, 1, 2, 1.5, "1"):
            allowed = "type" not in schema or type(value) in map(kinds.get, schema["type"])
            allowed &= value in schema.get("enum", [value])
            if isinstance(value, int | float):
                allowed &= schema.get("minimum", 0) <= value <= schema.get("maximum", 2)
            expect_verdict(code, value, schema, allowed)


@clause("3.6")
def test_a_value_on_a_bound_of_the_other_number_type(code):
    for value, bound in both_ways([(5, 5.0), (0, -0.0), (2**60, 2.0**60)]):
        fits(code, value, {"minimum": bound, "maximum": bound})


@clause("3.7")
def test_any_rule_at_any_depth(code, rng):
    for route in ROUTES:
        for *rule, _ in RULES:
            schema, good, bad, _ = buried(rng, route, *rule)
            fits(code, good, schema)
            misfits(code, bad, schema)
    for route in [*([name] for name in FIELD_NAMES), *FAR_ROUTES]:
        schema, good, bad, path = buried(rng, route, {"type": "integer"}, 1, True)
        call = attempt(code.validate, good, schema)
        call.expect(not call.error, "fits")
        expect_misfit(code, bad, schema, f"arguments{path}", True)
    wide = {f"f{number}": 1 for number in range(MANY)}
    for rule in ({"properties": {"z": {"type": "null"}}}, {"additionalProperties": False}):
        schema = rule | {"properties": dict.fromkeys(wide, {}) | rule.get("properties", {})}
        fits(code, wide, schema)
        expect_misfit(code, wide | {"z": 1}, schema, "arguments.z", 1)
    misfits(code, wide, {"required": [*wide, "z"]})


@clause("3.7")
def test_empty_values_and_fields_that_are_nearly_right(code):
    closed = {"additionalProperties": False}
    for value in FALSY:
        fits(code, {"a": value}, {"required": ["a"], "properties": {"a": {}}, **closed})
        misfits(code, {"a": value}, {"properties": {"a": {"enum": [7]}}})
        misfits(code, [7, value], {"items": {"enum": [7]}})
        misfits(code, {"a": value}, {"properties": {}, **closed})
    for name, twin in both_ways([*TWIN_TEXTS, ("a", "_a")]):
        misfits(code, {twin: 1}, {"required": [name]})
        misfits(code, {twin: 1}, {"properties": {name: {}}, **closed})
        fits(code, {twin: 1}, {"properties": {name: {"type": "null"}}})


@clause("3.7")
def test_each_keyword_holds_beside_the_others(code):
    closed, inner = {"additionalProperties": False}, {"required": ["b"]}
    misfits(code, {"a": 1}, {"required": ["a"], **closed})
    misfits(code, {"a": 1}, {"required": ["b"], "properties": {"a": {}}})
    misfits(code, {"a": {}}, {"properties": {"a": inner}})
    misfits(code, {"a": 1}, {"enum": [{"a": 1}], **inner})
    misfits(code, [1], {"enum": [[1]], "items": {"type": "null"}})
    misfits(code, {"a": 1}, {"items": {}, **inner})
    misfits(code, [1], {"properties": {}, "items": {"type": "null"}})
    fits(code, {}, {"properties": {"a": inner}, **closed})
    fits(code, {"a": {"c": 1}}, {"properties": {"a": {"type": "object"}}, **closed})
    fits(code, [{"c": 1}, {"c": 1}], {"items": {}, **inner, **closed})
    twice = {"b": 1}
    misfits(code, {"x": twice, "y": twice}, {"properties": {"x": inner, "y": closed}})
    fits(code, [twice, twice], {"items": inner})
    del twice["b"]
    misfits(code, [twice, twice], {"items": inner})


@clause("3.7")
def test_nothing_is_changed_on_the_way(code):
    schema = {"required": ["b", "a"], "properties": {"b": {"enum": [2, 1]}, "a": {"items": {}}}}
    for extras in (True, False):
        for value in ({"b": 1, "a": [2, 1]}, {"b": "1", "a": 0}, {"b": 1, "a": 0, "c": None}, {}):
            given = [value, schema | {"additionalProperties": extras}]
            kept = deepcopy(given)
            attempt(code.validate, *given).expect_equal(given, kept, "untouched")


@clause("3.7")
def test_what_a_schema_leaves_open(code, rng):
    for extras in ({}, {"additionalProperties": True}):
        schema = {"properties": {"a": {"type": "null"}}, **extras}
        fits(code, {"b": json_value(rng, 3)}, schema)
        misfits(code, {"b": json_value(rng, 3), "a": 0}, schema)
    fits(code, [json_value(rng, 3)], {"type": "array"})
    for value in ("ab", 1, None, [], ["a"], [{}]):
        fits(code, value, {"required": ["z"], "additionalProperties": False})
        fits(code, value, {"properties": {"a": {"type": "null"}}})
    for value in ("ab", 1, None, [], {"a": 1}):
        fits(code, value, {"items": {"type": "null"}})
    fits(code, {"a": 1, "b": 2}, {"enum": [{"b": 2, "a": 1}]})


@clause("3.7")
def test_every_mixture_of_the_keywords_for_objects(code):
    settings = {"properties": [{}, {"a": {"type": "integer"}}], "required": [[], ["a"], ["b", "b"]]}
    for schema in every_schema(**settings, additionalProperties=[True, False]):
        listed = schema.get("properties", {})
        for value in ({}, {"a": 1}, {"a": None}, {"b": None}, {"b": 1, "a": 1}):
            allowed = set(schema.get("required", [])) <= value.keys()
            allowed &= schema.get("additionalProperties", True) or value.keys() <= listed.keys()
            allowed &= not listed or value.get("a", 1) == 1
            expect_verdict(code, value, schema, allowed)


@clause("3.7")
def test_parts_that_are_equal_or_used_twice(code):
    whole, texts = {"items": {"type": "integer"}}, {"items": {"type": "string"}}
    for value in sequences([1, True, 1.0], 3):
        expect_verdict(code, value, whole, all(type(item) is int for item in value))
    lists = [[1], [True], ["a"]]
    for values, schemas in product(product(lists, repeat=2), product([whole, texts], repeat=2)):
        pairs = zip(values, schemas, strict=True)
        allowed = all(value is lists[0 if schema is whole else 2] for value, schema in pairs)
        value, properties = (dict(zip("ab", each, strict=True)) for each in (values, schemas))
        expect_verdict(code, value, {"properties": properties}, allowed)


@clause("3.7")
def test_fields_that_look_meaningful(code):
    rest = {"type": "object", "properties": {}, "required": [], "description": "Optional."}
    for name in dict.fromkeys(FIELD_NAMES + LOADED_NAMES):
        misfits(code, {name: "a"}, rest | {"additionalProperties": False})
        misfits(code, {}, rest | {"properties": {name: {"type": ["null"]}}, "required": [name]})
        expect_verdict(code, {name: "a"}, rest | {"items": {"type": "null"}}, True)


@clause("3.8")
def test_the_path_to_any_fault(code, rng):
    for route in [*ROUTES, [long_text(300), "a"]]:
        for *rule, mentions in RULES:
            schema, _, bad, path = buried(rng, route, *rule)
            misfits(code, bad, schema, f"arguments{path}", *mentions)
            call = attempt(code.validate, bad, schema, where="order")
            call.raises(code.Refused, f"order{path}")
    for route in [*([name, 1] for name in FIELD_NAMES), *FAR_ROUTES]:
        schema, _, bad, path = buried(rng, route, {"type": "integer"}, 1, True)
        call = attempt(code.validate, bad, schema, "My {order}")
        call.raises(code.Refused, "integer")
        expect_mentions(call, f"My {{order}}{path}")


@clause("3.8")
def test_a_refusal_gives_all_of_what_was_needed(code):
    odd = ["Red", " a  b ", "数量", long_text(300)]
    options = [f"c{number}x" for number in range(MANY)]
    for value, schema, mentions in (
        (None, {"type": TYPE_NAMES[:4]}, TYPE_NAMES[:4]),
        (long_text(), {"type": "integer"}, ["integer"]),
        (-7, {"minimum": 0}, ["0"]),
        (7, {"minimum": -9, "maximum": 0}, ["0"]),
        (-7, {"minimum": 0.123456789}, ["0.123456789"]),
        (9**30, {"maximum": 2**53 + 1}, [str(2**53 + 1)]),
        (7, {"enum": [0, 2.5, "a"]}, ["0", "2.5"]),
        ("red", {"enum": odd}, odd),
        ("red", {"type": "string", "enum": options}, options),
        *(({}, {"required": [name]}, [name]) for name in odd),
        *(({name: 1}, {"additionalProperties": False}, [name]) for name in odd),
    ):
        call = attempt(code.validate, value, schema)
        call.raises(code.Refused)
        expect_mentions(call, "arguments", *mentions)


@clause("3.8")
def test_a_refusal_quotes_text_that_looks_like_code(code):
    for name in (f"x{text}" for text in CODE_LIKE):
        for value, schema, mention in (
            ({name: name}, {"properties": {name: {"type": "null"}}}, f"arguments.{name}"),
            ({name: 1}, {"properties": {name: {"minimum": 2}}}, f"arguments.{name}"),
            ("a", {"enum": [name, 1]}, name),
            ({}, {"required": [name]}, name),
            ({name: 1}, {"additionalProperties": False}, name),
        ):
            call = attempt(code.validate, value, schema)
            call.raises(code.Refused)
            expect_mentions(call, mention)


@clause("3.8")
def test_options_that_equal_each_other_are_all_given(code):
    misfits(
        code, "a", {"enum": [1, True, 1.0, False, 0, [7], {"k": 8}]}, "true", "false", "1.0", 7, 8
    )


@clause("3.8")
def test_a_refusal_tidies_neither_its_path_nor_its_options(code):
    def expect_quoted(value, schema, where, *mentions):
        call = attempt(code.validate, value, schema, where)
        call.raises(code.Refused)
        expect_mentions(call, *mentions)

    rules = [(1, {"type": "null"}), (1, {"enum": [2]}), (1, {"minimum": 2}), (1, {"maximum": 0})]
    rules += [({}, {"required": ["z"]}), ({"z": 1}, {"additionalProperties": False})]
    places = [(" a  b ", "a."), ("$.", "[0]"), (".a", "7"), ("arguments", "arguments"), ("", "a")]
    for (value, rule), (where, name) in product(rules, places):
        schema = {"properties": {name: {"items": rule}}}
        expect_quoted({name: [value]}, schema, where, f"{where}.{name}[0]")
    for text in FRAGILE:
        expect_quoted({text: 1}, {"properties": {text: {"type": "null"}}}, "a", f"a.{text}")
        expect_quoted({}, {"required": [text]}, "a", text)
        expect_quoted({text: 1}, {"additionalProperties": False}, "a", text)
    words = [f"w{number}x" for number in range(110)]
    for options, mentions in (
        (FRAGILE, FRAGILE),
        ([words], words),
        ([dict.fromkeys(words)], words),
    ):
        expect_quoted(1, {"enum": options}, "a", *mentions)


@clause("3.9")
def test_any_good_call(code, rng):
    arguments = {phrase(rng): json_value(rng, 3), "n": " 1 "}
    for given in (f" {json.dumps(arguments, indent=1)}\n", deepcopy(arguments)):
        passes(code, "ping", given, arguments, ping={"required": ["n"]}, other={"enum": []})
    for blank in (*SPACES, " " * MANY, "{}", {}):
        passes(code, "snooze", blank, {})
    passes(code, "f299", "{}", {}, **{f"f{number}": {} for number in range(300)})


@clause("3.9")
def test_arguments_come_back_as_they_were_sent(code):
    texts = ['{"a": 1}', "[1]", "3", "true", "```", "<think>a</think>", long_text()]
    odd = [*FALSY, 3.0, *(value for pair in UNEQUAL for value in pair), *texts]
    for arguments in (
        *({"a": value} for value in [*FALSY, *texts, odd]),
        {"arguments": {"a": 1}},
        {name: 1 for pair in TWIN_TEXTS for name in (*pair, "_a")},
    ):
        for given in (json.dumps(arguments, ensure_ascii=False), deepcopy(arguments)):
            passes(code, "ping", given, arguments)


@clause("3.9")
def test_each_call_starts_afresh(code):
    tools = []
    for text, expected in (("", {}), ("{}", {}), ('{"a": []}', {"a": []})) * 2:
        tools[:] = [code.Tool("ping", "A tool.", {}, lambda **given: None)]
        call = attempt(code.gate, tools, "ping", text)
        call.returns((tools[0], expected))
        call.value[1].setdefault("a", []).append("added to an earlier result")


@clause("3.9")
def test_arguments_that_look_like_a_wrapper(code):
    cases = [{name: {"a": 1}} for name in [*LOADED_NAMES, "ping"]]
    cases += [{"name": "ping", "arguments": "{}"}, {text: text for text in CODE_LIKE}]
    tool = code.Tool("ping", "A tool.", {"type": "object", "properties": {}}, dict)
    for arguments in cases:
        for given in (json.dumps(arguments), afresh(arguments)):
            attempt(code.gate, (tool,), "ping", given).returns((tool, arguments))


@clause("3.9")
def test_the_schema_decides_and_not_the_function(code):
    arguments = {text: text for text in FRAGILE}
    for function in (lambda: None, lambda a=1: None, lambda a: None):
        tool = code.Tool("ping", "A tool.", {"properties": {"a": {}}}, function)
        for given in (json.dumps(arguments), dict(arguments)):
            attempt(code.gate, [tool], "ping", given).returns((tool, arguments))


@clause("3.10")
def test_names_that_are_nearly_right(code, rng):
    schemas = {name: {} for name in rng.sample(["get_order", "find_user", "list_files"], 2)}
    real = rng.choice(list(schemas))
    near = [
        real[:-1],
        real.upper(),
        f"functions.{real}",
        f"{real}()",
        f"{real}<|end|>",
        f'"{real}"',
    ]
    for name in (*near, real.upper(), "gate", "mark_done", "", None, 0, [real], {"name": real}):
        refused(code, name, "{}", *schemas, **schemas)
    attempt(code.gate, [], real, "{}").raises(code.Refused)
    for known, name in both_ways(TWIN_TEXTS):
        expect_mentions(refusal(code, name, "{}", **{known: {}}), known)
        passes(code, name, "{}", {}, **{known: {"required": ["absent"]}, name: {}})
    for name in (*FALSY, 1, True):
        refused(code, name, "{}", **{text: {} for text in (repr(name), json.dumps(name))})
    for arguments in ("{", None, [1]):
        refused(code, "nobody", arguments, *schemas, **schemas)
    many = {f"F{number}x": {} for number in range(300)}
    expect_mentions(refusal(code, long_text(), "{}", **many), *many)


@clause("3.10")
def test_a_tool_that_was_in_the_list_at_the_last_call(code):
    tools = [code.Tool(name, "A tool.", {}, dict) for name in ("get_order", "refund")]
    attempt(code.gate, tools, "refund", "{}")
    del tools[1]
    attempt(code.gate, tools, "refund", "{}").raises(code.Refused, "get_order")


@clause("3.10")
def test_names_that_look_like_code(code):
    tools = tuple(code.Tool(f"x{text}", text, {}, dict) for text in CODE_LIKE)
    for name in ("{a} %s", "True", "dict"):
        call = attempt(code.gate, tools, name, "{}")
        call.raises(code.Refused)
        expect_mentions(call, *(tool.name for tool in tools))


@clause("3.11")
def test_arguments_that_are_not_an_object(code, rng):
    for value in (None, False, True, 0, 0.0, rng.randint(1, 99), [], [{}], [["a", 1]]):
        refused(code, "ping", value, "object")
        refused(code, "ping", json.dumps(value), "object")
    for text in ("", "{}", json.dumps({"a": phrase(rng)})):
        refused(code, "ping", json.dumps(text), "object")
    for schema in ({"type": "array"}, {"type": "string"}, {"enum": [[1]]}, {"enum": [7]}):
        for given in ([1], "[1]"):
            refused(code, "ping", given, "object", ping=schema)
    refused(code, "ping", [long_text()], "object")


@clause("3.11")
def test_arguments_that_are_nearly_json(code, earlier, rng):
    good, key = json.dumps({"a": phrase(rng)}, ensure_ascii=False), f"Key{long_text(300)}"
    for text in (
        *(good[:-1], good * 2, f"{good[:-1]},}}", f"{good};", f"```json\n{good}\n```", "None"),
        *(f"<think>a</think>{good}", f"\ufeff{good}", "\u200b", "{'a': 1}", '{"a": True}'),
        *('{"a": NaN}', '{"a": [-Infinity]}', '{"a": 1e999}', "[" * 5000),
        f'{{"a": {{"{key}": 1, "{key}": 1}}}}',
        f'{{"a": "{long_text()}',
    ):
        said = str(pytest.raises(ValueError, earlier("l02").strict_loads, text).value)
        expect_mentions(refusal(code, "ping", text), said)


@clause("3.11")
def test_every_route_is_validated(code, rng):
    for blank in ("", " ", "{}", {}):
        refused(code, "needs_sku", blank, "sku", needs_sku={"required": ["sku"]})
    for wrong in ({"days": str(rng.randint(1, 9))}, {"days": True}, {"tags": "[]"}):
        for given in (wrong, json.dumps(wrong)):
            refused(code, "snooze", given, f"arguments.{next(iter(wrong))}")


@clause("3.11")
def test_all_of_what_validate_said(code):
    options = [f"Option {number}" for number in range(MANY)]
    for value, schema in (
        ({"Size": " a  b "}, {"properties": {"Size": {"enum": options}}}),
        ({"a": [1, None]}, {"properties": {"a": {"items": {"type": "integer"}}}}),
        ({"a": None}, {"additionalProperties": False}),
        ({"a": 1}, {"enum": [{"a": True}]}),
        ({}, {"type": "array"}),
    ):
        said = str(attempt(code.validate, value, schema).raises(code.Refused))
        for given in (value, json.dumps(value)):
            passes(code, "ping", given, value)  # the same name, with another schema
            expect_mentions(refusal(code, "ping", given, ping=schema), said)


@clause("3.11")
def test_one_tool_judges_each_call_alone(code):
    schema = SNOOZE | {"required": ["days"]}
    good = [{"days": 1}, '{"days": 1}']
    bad = [{"days": True}, '{"days": 1.0}', "", {"days": 1, "tags": None}]
    for calls in product(good + bad, repeat=2):
        tool = code.Tool("snooze", "A tool.", afresh(schema), dict)
        for given in calls:
            call = attempt(code.gate, [tool], "snooze", afresh(given))
            if any(given is each for each in good):
                call.returns((tool, {"days": 1}))
            else:
                call.raises(code.Refused)


@clause("3.11")
def test_a_tool_that_takes_nothing_excuses_nothing(code):
    schema = {"type": "object", "properties": {}, "required": [], "additionalProperties": False}
    tools = [code.Tool("ping", "A tool.", schema, dict)]
    for given in ("{", "null", None, [], '{"": ""}', *({name: None} for name in LOADED_NAMES)):
        attempt(code.gate, tools, "ping", given).raises(code.Refused)


@clause("3.12")
def test_a_bad_schema_whatever_the_arguments(code, rng):
    for route in ROUTES[:4]:
        schema = buried(rng, route, {"maxLength": 5})[0] | {"required": ["b"]}
        for arguments in ("{", "[]", " ", '{"b": 1}', {"a": 1}, {"b": 1}, 7, *FALSY):
            call, _ = at_gate(code, "uses_max_length", arguments, uses_max_length=schema)
            call.raises(code.SchemaError)


@clause("3.12")
def test_only_the_named_tools_schema_as_it_is_now(code):
    schemas = {"uses_const": {"const": 1}, "ping": {}, "uses_not": {"not": {}}}
    passes(code, "ping", "{}", {}, **schemas)
    refused(code, "nobody", "{}", *schemas, **schemas)
    _, tools = at_gate(code, "ping", "{}")
    tools[1].parameters["const"] = 1
    attempt(code.gate, tools, "ping", "{}").raises(code.SchemaError)

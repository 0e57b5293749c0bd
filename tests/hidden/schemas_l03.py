"""Schemas for lesson 3's hidden tests, with values that fit them and values that don't."""

from itertools import product

from lessons.worlds.values import afresh
from tests.hidden.edges import DEEP, MANY

FIELD_NAMES = ["type", "pattern", "items", "properties", "required", "enum", "description"]
FIELD_NAMES += ["additionalProperties", "$ref", "_id", "Due date", "a.b", "0", "", "数量"]
OTHER_KEYWORDS = [
    *("anyOf", "oneOf", "allOf", "not", "$ref", "$defs", "$schema", "$comment", "title", "default"),
    *("examples", "deprecated", "nullable", "format", "pattern", "minLength", "minItems", "strict"),
    *("maxItems", "uniqueItems", "multipleOf", "exclusiveMinimum", "patternProperties", "requried"),
    *("Type", "additionalproperties", "item", "min", "x-note", "_note", "类型"),
]
RARE_KEYWORDS = [
    *("$id", "id", "name", "definitions", "example", "readOnly", "writeOnly", "if", "then", "else"),
    *("contains", "prefixItems", "additionalItems", "propertyNames", "dependentRequired"),
    *("minProperties", "maxProperties", "exclusiveMaximum", "unevaluatedProperties", "optional"),
]
SAMPLES = [
    (["3", "", "false"], {"string"}),
    ([0, 10**400], {"integer", "number"}),
    ([3.0], {"number"}),
    ([False, True], {"boolean"}),
    ([None], {"null"}),
    ([[], [1]], {"array"}),
    ([{}], {"object"}),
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
ROUTES = [[], [0], ["a"], [1, 2], ["a", "a"], ["a", 12, "b"]]
DEEP_ROUTES = [[0] * DEEP, ["a"] * DEEP]
FAR_ROUTES = [[MANY], *DEEP_ROUTES]


def every_schema(**settings):
    """Each way to give every keyword one of its settings, or to leave it out."""
    choices = ([{}, *({keyword: each} for each in some)] for keyword, some in settings.items())
    return [{k: v for part in parts for k, v in part.items()} for parts in product(*choices)]


def buried(rng, route, schema, good=None, bad=None):
    """The same three things further down, among sound neighbours, and the path to there.

    `route` has an index or a field's name for each level, the outermost first.
    """
    path = ""
    for step in reversed(route):
        if isinstance(step, int):
            schema, path, kind = {"items": schema}, f"[{step}]{path}", "array"
            good, bad = [good], [*[good] * step, bad, *[good] * (step == 1)]
        else:
            names = rng.sample([step, "other"], 2) if len(route) < DEEP else [step]
            schema = {"properties": {name: schema if name == step else {} for name in names}}
            others, path, kind = dict.fromkeys(names, 0), f".{step}{path}", "object"
            good, bad = others | {step: good}, others | {step: bad}
        schema |= rng.choice([{}, {"type": kind}, {"type": ["null", kind]}])
    return afresh(schema), afresh(good), afresh(bad), path

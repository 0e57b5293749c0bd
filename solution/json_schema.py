"""Given. A gate for somebody else's JSON Schema, strict or not, from draft 3 to 2020-12.

A provider refuses a whole request for one keyword that it doesn't like. So the model sees a
plainer schema, with such keywords moved into its descriptions, and the gate holds it to them all.
"""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from copy import deepcopy
from functools import lru_cache
from typing import Any

from pydantic_core import SchemaError as BadPattern
from pydantic_core import SchemaValidator, core_schema

from .arguments import as_object
from .l03_tool_gate import Refused, SchemaError
from .l09_guardrails import sendable
from .replies import Json

BRANCHES = ("allOf", "anyOf", "oneOf")
# The keywords that hold a schema or a list of them, and those that hold one for each name.
HOLDERS = (
    *(*BRANCHES, "not", "if", "then", "else", "items", "prefixItems", "contains", "propertyNames"),
    *("additionalItems", "additionalProperties", "unevaluatedItems", "unevaluatedProperties"),
)
NAMED = ("properties", "patternProperties", "$defs", "definitions", "dependentSchemas")
NOT_AT_THE_TOP = (*BRANCHES, "not", "enum", "const", "$ref")  # for OpenAI
OPEN_TO_PATTERNS = ("patternProperties", "additionalProperties", "unevaluatedProperties")


def read_schema(schema: Any) -> tuple[Json, Callable[[Any], Json]]:
    """Return the schema as a model is to see it, and its gate. A bad one raises `SchemaError`."""
    import jsonschema  # Here, since it can take over a second.

    try:
        if not isinstance(schema, dict) or schema.get("type", "object") != "object":
            raise ValueError("it doesn't describe an object")
        validator, shown = validator_of(deepcopy(schema)), as_providers_allow(sendable(schema))
        jsonschema.Draft202012Validator.check_schema(shown)
    except Exception as error:  # A stranger's schema can be wrong in any way.
        raise SchemaError(str(error)) from error

    def parse(arguments: Any) -> Json:
        sent = as_object(arguments)
        try:
            faults = [f"{each.json_path}: {each.message}" for each in validator.iter_errors(sent)]
        except Exception as error:  # such as a $ref that leads nowhere, or to itself
            raise Refused("this tool's schema is broken, so it can't be used") from error
        if faults:
            raise Refused("; ".join(faults))
        return sent

    return shown, parse


def subschemas(schema: Json) -> Iterator[Json]:
    """Yield the schema, and then each one inside it. You may change them as you go."""
    yield schema
    inner = [part for key in NAMED for part in schema.get(key, {}).values()]
    for held in map(schema.get, HOLDERS):
        inner += held if isinstance(held, list) else [held]
    for part in inner:
        if isinstance(part, dict):
            yield from subschemas(part)


def validator_of(schema: Json) -> Any:
    from jsonschema import Draft202012Validator, ValidationError, validators
    from referencing import Registry

    usual = None if "$schema" in schema else Draft202012Validator
    if not (kind := validators.validator_for(schema, usual)):
        raise ValueError(f"its dialect, {schema['$schema']}, is not supported")
    kind.check_schema(schema, format_checker=None)  # which would take each pattern for Python's
    schema.pop("$schema", None)  # or a $ref to the top would lead to the unchanged validator
    for part in subschemas(schema):
        if not all(map(python_reads, part.get("patternProperties", {}))):
            for keyword in OPEN_TO_PATTERNS:  # The server judges those names.
                part.pop(keyword, None)

    def pattern(_validator: Any, wanted: str, value: Any, _schema: Json) -> Iterator[Exception]:
        if isinstance(value, str) and not matcher(wanted)(value):
            yield ValidationError(f"{value!r} does not match {wanted!r}")

    # With no registry, it would fetch any $ref.
    return validators.extend(kind, {"pattern": pattern})(schema, registry=Registry())


@lru_cache
def matcher(pattern: str) -> Callable[[str], object]:
    r"""A pattern is JavaScript's. Pydantic knows \p{L} and never backtracks; `re` can look ahead.

    What neither can read is left to the server, which MCP requires to check its own input.
    """
    with suppress(BadPattern):
        return SchemaValidator(core_schema.str_schema(pattern=pattern)).isinstance_python
    return re.compile(pattern if python_reads(pattern) else "").search


def python_reads(pattern: str) -> bool:
    with suppress(re.error, OverflowError):
        return bool(re.compile(pattern))
    return False


def as_providers_allow(schema: Json) -> Json:
    shown: Json = {"properties": {}, **deepcopy(schema), "type": "object"}
    shown.pop("$schema", None)
    for branch in branches_of(schema, schema):  # The model must still see which fields there are.
        for name, field in branch.get("properties", {}).items():
            if name not in schema.get("properties", {}):
                known = shown["properties"].get(name, field)
                either = field if known == field else {"anyOf": [known, field]}
                shown["properties"][name] = deepcopy(either)
    for part in subschemas(shown):
        moved = [key for key in part if is_refused(key, part[key], shown)]
        moved += [key for key in NOT_AT_THE_TOP if key in part and part is shown]
        if "patternProperties" in part:
            moved += [key for key in OPEN_TO_PATTERNS if key in part]
        if rules := {key: part.pop(key) for key in dict.fromkeys(moved)}:
            rule = f"Must also satisfy: {json.dumps(rules, ensure_ascii=False)}"
            part["description"] = f"{part.get('description', '')} {rule}".strip()
        if "array" in part.get("type", ""):
            part.setdefault("items", {})  # JSON Schema can do without, but OpenAI can't.
    return shown


def is_refused(keyword: str, value: Any, top: Json) -> bool:
    match keyword, value:
        case "pattern", _:  # OpenAI refuses \p{L} and a look ahead; llama.cpp, \S or a missing ^.
            return True
        case "$ref", _:
            return referred_to(value, top) is None
        case ("items", list()) | ("required" | "exclusiveMinimum" | "exclusiveMaximum", bool()):
            return True  # as older drafts wrote them
    return False


def referred_to(reference: str, top: Json) -> Any:
    """The part of `top` that a $ref names, if that is a part which the model is shown."""
    start, *steps = reference.split("/")
    if start != "#" or not set(steps[:1]).isdisjoint(NOT_AT_THE_TOP):
        return None
    found: Any = top
    with suppress(LookupError, TypeError, ValueError):
        for step in steps:
            found = found[int(step) if isinstance(found, list) else step]
        return found
    return None


def branches_of(schema: Json, top: Json) -> Iterator[Json]:
    """Each other schema that may describe the same object."""
    referred = referred_to(schema.get("$ref", ""), top)
    for branch in (referred, *(each for key in BRANCHES for each in schema.get(key, []))):
        if isinstance(branch, dict):
            yield branch
            yield from branches_of(branch, top)

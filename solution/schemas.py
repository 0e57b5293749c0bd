"""Given. A form's JSON Schema, and the means to make it one that a strict server takes."""

import re
from collections.abc import Iterator
from copy import deepcopy
from typing import Any

from pydantic import PydanticUserError, TypeAdapter

from .l03_tool_gate import Schema, SchemaError

# Strict servers know few formats, and no pattern that looks ahead or behind. The form still checks.
FORMATS = ("date", "time", "date-time", "duration", "email", "hostname", "ipv4", "ipv6", "uuid")
LOOKS_AROUND = re.compile(r"\(\?<?[=!]")


def schema_of(form: TypeAdapter[Any]) -> Schema:
    """Pydantic's JSON Schema, without what a strict server refuses. It isn't strict yet."""
    try:
        schema = form.json_schema()
    except PydanticUserError as error:
        raise SchemaError(f"JSON has no form for this type: {error}") from error
    if root := schema.pop("$ref", None):  # A model that holds itself is written as a reference.
        schema |= deepcopy(schema["$defs"][root.rpartition("/")[2]])
    if schema.get("type") != "object":
        raise SchemaError("a strict schema must be an object: make this a field of a model")
    for part in parts_of(schema):
        for keyword in ("title", "default", "discriminator", "uniqueItems"):
            part.pop(keyword, None)
        if part.get("format") not in FORMATS:
            part.pop("format", None)
        if LOOKS_AROUND.search(part.get("pattern", "")):
            del part["pattern"]
        if "oneOf" in part:
            part["anyOf"] = part.pop("oneOf")
        if "$ref" in part and len(part) > 1:  # Nothing may stand beside a reference.
            part["anyOf"] = [{"$ref": part.pop("$ref")}]
        if "prefixItems" in part or not part.keys() & {"type", "anyOf", "$ref", "enum", "const"}:
            raise SchemaError("a strict schema can't say tuple or Any: use a model, or a list")
    return schema


def parts_of(schema: Schema) -> Iterator[Schema]:
    """Yield the schema, and then each schema inside it. You may change them as you go."""
    yield schema
    inner = [*schema.get("properties", {}).values(), *schema.get("$defs", {}).values()]
    inner += [*schema.get("anyOf", []), *schema.get("oneOf", []), schema.get("items")]
    for part in inner:
        if isinstance(part, dict):
            yield from parts_of(part)


def nullable(schema: Schema) -> Schema:
    """A schema that allows what this one does, and null."""
    null = {"type": "null"}
    if "anyOf" in schema:
        return schema if null in schema["anyOf"] else schema | {"anyOf": [*schema["anyOf"], null]}
    about = {key: schema[key] for key in schema.keys() & {"description"}}
    return about | {"anyOf": [{key: schema[key] for key in schema if key not in about}, null]}

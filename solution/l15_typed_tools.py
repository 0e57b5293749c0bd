"""Lesson 15: make the schema from the function, so that the two can't drift apart."""

import inspect
import json
import re
from collections.abc import Callable, Iterator
from copy import deepcopy
from dataclasses import dataclass
from functools import lru_cache, partial
from types import SimpleNamespace
from typing import Any, NotRequired, TypeVar, get_type_hints

from pydantic import BaseModel, PydanticUserError, TypeAdapter, ValidationError
from pydantic.fields import FieldInfo
from pydantic_core import from_json, to_json
from typing_extensions import TypedDict

from .l02_contracts import strict_loads, unwrap
from .l03_tool_gate import Refused, Schema, SchemaError, Tool
from .l04_chat_tools import LEGAL_NAME, Message, as_text

Json = dict[str, Any]
Model = TypeVar("Model", bound=BaseModel)

# Strict servers know few formats, and no pattern that looks ahead or behind. The form still checks.
FORMATS = ("date", "time", "date-time", "duration", "email", "hostname", "ipv4", "ipv6", "uuid")
LOOKS_AROUND = re.compile(r"\(\?<?[=!]")


@dataclass(frozen=True)
class TypedTool(Tool):
    """Given. A tool that brings its own gate. Lesson 16's agent reads the settings after it."""

    parse: Callable[[Any], Json]  # the model's arguments in, the function's out; or `Refused`
    strict: bool = True  # whether `parameters` is a strict schema
    reads_only: bool = False  # until you say so, a tool is taken to change something
    timeout: float = 30.0  # seconds
    needs_approval: bool | Callable[[Json, list[Message]], bool] = False  # lesson 18
    idempotent: bool = False  # lesson 18


def original(function: Callable[..., Any]) -> Callable[..., Any]:
    """Given. The function inside a `partial`, which has no name or docstring of its own."""
    while isinstance(function, partial):
        function = function.func
    if inspect.isclass(function) or not hasattr(function, "__name__"):
        raise SchemaError(f"{function!r} must be a function, a method, or a partial of one")
    return function


def open_parameters(function: Callable[..., Any]) -> list[inspect.Parameter]:
    """Given. The parameters that are left for the model: none that a `partial` has filled."""
    if not isinstance(function, partial):
        return list(inspect.signature(function).parameters.values())
    unfilled = open_parameters(function.func)[len(function.args) :]
    return [each for each in unfilled if each.name not in function.keywords]


def form_of(function: Callable[..., Any]) -> TypeAdapter[Any]:
    """Given. Pydantic's reader for a function's arguments. One with a default may be left out."""
    inner, fields = original(function), {}
    for each in open_parameters(function):
        name, by_name = each.name, each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY)
        if each.annotation is each.empty or not by_name:
            raise SchemaError(f"{name} must have a type hint, and be one that is passed by name")
        if isinstance(each.default, FieldInfo):
            raise SchemaError(f"write {name}: Annotated[its type, Field()], not {name} = Field()")
        hint = resolved(each.annotation, inner)
        fields[name] = hint if each.default is each.empty else NotRequired[hint]
    try:
        return TypeAdapter(TypedDict(inner.__name__, fields))  # type: ignore[operator]
    except PydanticUserError as error:
        raise SchemaError(f"Pydantic can't read this type: {error}") from error


def resolved(hint: Any, function: Callable[..., Any]) -> Any:
    """Given. A hint as a type. Under `from __future__ import annotations`, it starts as text."""
    names = getattr(inspect.unwrap(function), "__globals__", {})
    holder = SimpleNamespace(__annotations__={"hint": hint})
    try:
        return get_type_hints(holder, names, include_extras=True)["hint"]
    except NameError as error:
        raise SchemaError(f"{error}: define or import it at the top of its module") from error


def schema_of(form: TypeAdapter[Any]) -> Schema:
    """Given. Pydantic's JSON Schema, without what a strict server refuses. It isn't strict yet."""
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
    """Given. Yield the schema, and then each schema inside it. You may change them as you go."""
    yield schema
    inner = [*schema.get("properties", {}).values(), *schema.get("$defs", {}).values()]
    inner += [*schema.get("anyOf", []), *schema.get("oneOf", []), schema.get("items")]
    for part in inner:
        if isinstance(part, dict):
            yield from parts_of(part)


def nullable(schema: Schema) -> Schema:
    """Given. A schema that allows what this one does, and null."""
    null = {"type": "null"}
    if "anyOf" in schema:
        return schema if null in schema["anyOf"] else schema | {"anyOf": [*schema["anyOf"], null]}
    about = {key: schema[key] for key in schema.keys() & {"description"}}
    return about | {"anyOf": [{key: schema[key] for key in schema if key not in about}, null]}


def as_object(arguments: Any) -> Json:
    """Given. The JSON object that a model sent, read as lesson 3's gate reads it, or `Refused`."""
    try:
        text = arguments if isinstance(arguments, str) else json.dumps(arguments)
        found = strict_loads(text) if text.strip() else {}
        from_json(text.strip() or "{}")  # which refuses half an emoji, and very deep nesting
    except (ValueError, RecursionError) as error:
        raise Refused(f"this is not valid JSON: {error}") from error
    if not isinstance(found, dict):
        raise Refused(f"this must be one JSON object, got {found!r}")
    return found


def drop_nulls(form: TypeAdapter[Any], data: Json) -> Json:
    """Given. A copy without each null that means "left out": its field is optional, and no None."""
    whole = known_schema(form)

    def tidy(value: Any, options: list[Schema]) -> Any:
        refuse_a_guess(value, options)
        if isinstance(value, list):
            items = [x for each in options for x in options_of(each.get("items", {}), whole)]
            return [tidy(item, items) for item in value]
        shapes = [each for each in options if "properties" in each]
        if not isinstance(value, dict) or not shapes:
            return value
        shape, kept = max(shapes, key=lambda each: likeness(value, each, whole)), {}
        for name, item in value.items():
            allowed = options_of(shape["properties"].get(name, {}), whole)
            takes_none = any(
                x.get("type", "null") == "null" and is_listed(None, x) for x in allowed
            )
            if item is not None or takes_none or name in shape.get("required", []):
                kept[name] = tidy(item, allowed)
        return kept

    return dict(tidy(data, options_of(whole, whole)))


def refuse_a_guess(value: Any, options: list[Schema]) -> None:
    """Given. Even when it is strict, Pydantic reads "86400" as a date, and true as the choice 1."""
    if not (kinds := [each for each in options if each.get("type") != "null"]):
        return
    counts = isinstance(value, str) and re.fullmatch(r"[-+]?[0-9]*\.?[0-9]+\.?", value)
    if counts and all(each.get("format") in ("date", "date-time") for each in kinds):
        raise Refused(f"{value!r} is not a date: write one as 2030-01-31")
    if isinstance(value, bool) and all(each.keys() & {"enum", "const"} for each in kinds):
        choices = [x for each in kinds for x in each.get("enum", [each.get("const")])]
        if value in choices and not any(value is choice for choice in choices):
            raise Refused(f"{json.dumps(value)} is not one of {json.dumps(choices)}")


@lru_cache(maxsize=256)
def known_schema(form: TypeAdapter[Any]) -> Schema:
    """Given. Pydantic's own schema, made once, since that takes far longer than a call does."""
    return form.json_schema()


def options_of(part: Schema, whole: Schema) -> list[Schema]:
    """Given. The plain schemas that a part allows, with references followed and unions opened."""
    if "$ref" in part:
        return options_of(whole["$defs"][part["$ref"].rpartition("/")[2]], whole)
    branches = part.get("anyOf", part.get("oneOf"))
    return [x for each in branches for x in options_of(each, whole)] if branches else [part]


def is_listed(value: Any, part: Schema) -> bool:
    """Given. False if the schema lists its values, and this isn't one of them."""
    return value in part.get("enum", [part.get("const", value)])


def likeness(value: Json, shape: Schema, whole: Schema) -> tuple[int, int]:
    """Given. How well an object fits one model of a union: by its tags, then by its names."""
    fields = shape["properties"]
    wrong_tags = sum(
        not any(is_listed(value[name], each) for each in options_of(fields[name], whole))
        for name in fields
        if value.get(name) is not None
    )
    return -wrong_tags, -len(value.keys() ^ fields.keys())


def answer_format(kind: type[BaseModel]) -> Json:
    """Given. The `response_format` that asks for a final answer of this kind."""
    schema = make_strict(schema_of(TypeAdapter(kind)))
    return {
        "type": "json_schema",
        "json_schema": {"name": "answer", "schema": schema, "strict": True},
    }


def make_strict(schema: Schema) -> Schema:
    """Return a copy in which every object is closed, and every optional field is a nullable one."""
    strict = deepcopy(schema)
    for part in parts_of(strict):
        if part.get("type") != "object":
            continue
        if "properties" not in part:
            raise SchemaError("a strict schema must name its fields: use a model, not a dict")
        fields, required = part["properties"], part.get("required", [])
        for name in fields:
            if name not in required:
                fields[name] = nullable(fields[name])
        part.update(required=list(fields), additionalProperties=False)
    return strict


def read_as(form: TypeAdapter[Any], sent: Any) -> Any:
    """Return what the model sent as real objects, or raise `Refused`, naming each bad field."""
    text = json.dumps(drop_nulls(form, as_object(sent)))
    try:
        return form.validate_json(text, strict=True, extra="forbid")
    except ValidationError as error:
        faults = []
        for each in error.errors():
            path = ".".join(map(str, each["loc"]))
            faults.append(f"{path}: {each['msg']}" if path else each["msg"])
        raise Refused("; ".join(faults)) from error


def tool(function: Callable[..., Any], **settings: Any) -> TypedTool:
    """Build a tool from a function's name, docstring and type hints."""
    name, description = original(function).__name__, inspect.getdoc(original(function))
    if not LEGAL_NAME.fullmatch(name):
        raise SchemaError(f"{name} can't be a tool's name: use 1 to 64 of a-z, A-Z, 0-9, _ and -")
    if not description or description.isspace():
        raise SchemaError(f"{name} needs a docstring: the model chooses by it")
    form = form_of(function)
    parameters, parse = make_strict(schema_of(form)), partial(read_as, form)
    return TypedTool(name, description, parameters, function, parse, **settings)


def result_text(result: Any) -> str:
    """Return a tool's result as the text that the model will read. Never raise."""
    if isinstance(result, str):
        return result
    try:
        return to_json(result, inf_nan_mode="strings", fallback=str).decode()
    except Exception:  # The tool has done its work, and the model must not hear that it failed.
        return as_text(result)


def read_answer(kind: type[Model], text: str | None) -> Model:
    """Return the model's final answer as an object of this kind, or raise `Refused`."""
    bare = unwrap(text or "")
    if not bare:  # As arguments, a blank means {}. As an answer, it means that none was given.
        raise Refused("there is no answer")
    answer: Model = read_as(TypeAdapter(kind), bare)
    return answer

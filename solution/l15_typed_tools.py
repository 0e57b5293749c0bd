"""Lesson 15: make the schema from the function, so that the two can't drift apart."""

import inspect
import json
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from pydantic import BaseModel, TypeAdapter, ValidationError
from pydantic_core import to_json

from .arguments import as_object, drop_nulls
from .forms import form_of, original
from .l02_contracts import unwrap
from .l03_tool_gate import Refused, Schema, SchemaError, Tool
from .l04_chat_tools import LEGAL_NAME, Message, as_text
from .replies import Json
from .schemas import nullable, parts_of, schema_of

Model = TypeVar("Model", bound=BaseModel)


@dataclass(frozen=True)
class TypedTool(Tool):
    """Given. A tool that brings its own gate. Lesson 16's agent reads the settings after it."""

    parse: Callable[[Any], Json]  # the model's arguments in, the function's out; or `Refused`
    strict: bool = True  # whether `parameters` is a strict schema
    reads_only: bool = False  # until you say so, a tool is taken to change something
    timeout: float = 30.0  # seconds
    needs_approval: bool | Callable[[Json, list[Message]], bool] = False  # lesson 18
    idempotent: bool = False  # lesson 18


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


def answer_format(kind: type[BaseModel]) -> Json:
    """Given. The `response_format` that asks for a final answer of this kind."""
    schema = make_strict(schema_of(TypeAdapter(kind)))
    return {
        "type": "json_schema",
        "json_schema": {"name": "answer", "schema": schema, "strict": True},
    }

"""Lesson 3: the gate between what a model asks for and what runs."""

import inspect
import math
from collections.abc import AsyncGenerator, Awaitable, Callable, Generator, Sequence
from dataclasses import dataclass
from numbers import Number
from typing import Any

from .l01_mutate_and_check import Task, mark_done, same
from .l02_contracts import strict_loads

Schema = dict[str, Any]


@dataclass(frozen=True)
class Tool:
    """Given. The model sees the first three fields. Only your program sees the function."""

    name: str
    description: str
    parameters: Schema
    function: Callable[..., Any]


class Refused(ValueError):
    """The model's call may not run. The message is written for the model to act on."""


class SchemaError(Exception):
    """A tool asks for what the gate can't enforce or run: your bug, not the model's."""


def mark_done_tool(tasks: list[Task]) -> Tool:
    """Build the `mark_done` tool for this list. Running it updates the list in place."""

    def function(task_id: str) -> dict[str, Any]:
        tasks[:] = mark_done(tasks, task_id)
        return {"id": task_id, "done": True}

    parameters = {
        "type": "object",
        "properties": {"task_id": {"type": "string", "enum": [task["id"] for task in tasks]}},
        "required": ["task_id"],
        "additionalProperties": False,
    }
    return Tool("mark_done", "Mark one task as done.", parameters, function)


# Each keyword that the gate supports, and what a schema may put under it.
FORMS: dict[str, tuple[type, ...]] = {
    "type": (str, list, tuple),
    "enum": (list, tuple),
    "minimum": (Number,),
    "maximum": (Number,),
    "items": (dict,),
    "properties": (dict,),
    "required": (list, tuple),
    "additionalProperties": (bool,),
    "description": (object,),
}
KEYWORDS = set(FORMS)
TYPES: dict[str, tuple[type, ...]] = {
    "string": (str,),
    "integer": (int,),
    "number": (int, float),
    "boolean": (bool,),
    "null": (type(None),),
    "array": (list,),
    "object": (dict,),
}


def check_type(wanted: str | list[str]) -> list[str]:
    """Given. Return the names in a `type`. One that JSON lacks, such as "date", is your bug."""
    names = [wanted] if isinstance(wanted, str) else wanted
    if unknown := [name for name in names if str(name) not in TYPES]:
        raise SchemaError(f"a type must be one of {list(TYPES)}, not {unknown[0]!r}")
    return names


def has_type(value: Any, wanted: str | list[str]) -> bool:
    """Given. Say whether `value` has this JSON Schema type, or one of a list of them."""
    return any(type(value) in TYPES[name] for name in check_type(wanted))


def check_schema(schema: Schema) -> None:
    """Raise `SchemaError` if the schema, at any depth, uses what the gate doesn't support."""
    if not isinstance(schema, dict):
        raise SchemaError(f"a schema must be a dict, not {schema!r}")
    if unknown := sorted(schema.keys() - KEYWORDS):
        raise SchemaError(f"the gate doesn't support {', '.join(unknown)}")
    for keyword, value in schema.items():
        if not isinstance(value, FORMS[keyword]):
            raise SchemaError(f"the gate doesn't support {value!r} for {keyword}")
    check_type(schema.get("type", []))
    for part in schema.get("properties", {}).values():
        check_schema(part)
    if "items" in schema:
        check_schema(schema["items"])


def validate(value: Any, schema: Schema, where: str = "arguments") -> None:
    """Raise `Refused` unless `value` fits `schema`. `where` names the value in messages."""
    if isinstance(value, float) and not math.isfinite(value):  # NaN would pass every bound.
        raise Refused(f"{where} must be a finite number, got {value}")
    if "type" in schema and not has_type(value, schema["type"]):
        raise Refused(f"{where} must have the type {schema['type']}, got {value!r}")
    if "enum" in schema and not any(same(value, option) for option in schema["enum"]):
        raise Refused(f"{where} must be one of {schema['enum']}, got {value!r}")
    if has_type(value, "number"):
        if value < schema.get("minimum", value):
            raise Refused(f"{where} must be at least {schema['minimum']}, got {value}")
        if value > schema.get("maximum", value):
            raise Refused(f"{where} must be at most {schema['maximum']}, got {value}")
    if isinstance(value, list):
        for index, item in enumerate(value):
            validate(item, schema.get("items", {}), f"{where}[{index}]")
    if isinstance(value, dict):
        properties = schema.get("properties", {})
        for field in schema.get("required", []):
            if field not in value:
                raise Refused(f"{where}.{field} is missing")
        for field, item in value.items():
            if field not in properties and schema.get("additionalProperties") is False:
                raise Refused(f"{where} has no field {field!r}; it has {list(properties)}")
            validate(item, properties.get(field, {}), f"{where}.{field}")


def gate(tools: Sequence[Tool], name: Any, arguments: Any) -> tuple[Tool, dict[str, Any]]:
    """Return the tool and its checked arguments, or raise `Refused`. Nothing runs here."""
    tool = next((tool for tool in tools if tool.name == name), None)
    if tool is None:
        raise Refused(f"there is no tool {name!r}; the tools are {[t.name for t in tools]}")
    check_schema(tool.parameters)
    if isinstance(arguments, str):
        try:
            arguments = strict_loads(arguments) if arguments.strip() else {}
        except ValueError as error:
            raise Refused(f"the arguments are not valid JSON: {error}") from error
    if not isinstance(arguments, dict):
        raise Refused(f"the arguments must be one JSON object, got {arguments!r}")
    validate(arguments, tool.parameters)
    return tool, arguments


def run_call(tools: Sequence[Tool], name: Any, arguments: Any) -> Any:
    """Given. Run one call, if the gate allows it, and return what the tool returned."""
    tool, checked = gate(tools, name, arguments)
    result = tool.function(**checked)
    if isinstance(result, Awaitable | Generator | AsyncGenerator):  # Its body hasn't run.
        if inspect.iscoroutine(result):
            result.close()
        kind = type(result).__name__
        raise SchemaError(f"{tool.name} gave a {kind}, not a result: don't use async def or yield")
    return result

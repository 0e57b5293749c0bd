"""Lesson 3: the gate between what a model asks for and what runs.

The notebook's exercise cells save to this file, and you can edit it here too.
To check it, run `python verify.py l03`.
The contract is lessons/tasks/l03/TASK.md. 中文契约：lessons/zh/tasks/l03/TASK.md
"""

import inspect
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
    raise NotImplementedError  # clauses 3.1 and 3.2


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
    raise NotImplementedError  # clauses 3.3 and 3.4


def validate(value: Any, schema: Schema, where: str = "arguments") -> None:
    """Raise `Refused` unless `value` fits `schema`. `where` names the value in messages."""
    raise NotImplementedError  # clauses 3.5 to 3.8


def gate(tools: Sequence[Tool], name: Any, arguments: Any) -> tuple[Tool, dict[str, Any]]:
    """Return the tool and its checked arguments, or raise `Refused`. Nothing runs here."""
    raise NotImplementedError  # clauses 3.9 to 3.12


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

"""Lesson 15: make the schema from the function, so that the two can't drift apart.

The notebook's exercise cells save to this file, and you can edit it here too.
To check it, run `python verify.py l15`.
The contract is lessons/tasks/l15/TASK.md. 中文契约：lessons/zh/tasks/l15/TASK.md
"""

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
    raise NotImplementedError  # clauses 15.1 to 15.3


def read_as(form: TypeAdapter[Any], sent: Any) -> Any:
    """Return what the model sent as real objects, or raise `Refused`, naming each bad field."""
    raise NotImplementedError  # clauses 15.4 to 15.6


def tool(function: Callable[..., Any], **settings: Any) -> TypedTool:
    """Build a tool from a function's name, docstring and type hints."""
    raise NotImplementedError  # clauses 15.7 and 15.8


def result_text(result: Any) -> str:
    """Return a tool's result as the text that the model will read. Never raise."""
    raise NotImplementedError  # clause 15.9


def read_answer(kind: type[Model], text: str | None) -> Model:
    """Return the model's final answer as an object of this kind, or raise `Refused`."""
    raise NotImplementedError  # clause 15.10


def answer_format(kind: type[BaseModel]) -> Json:
    """Given. The `response_format` that asks for a final answer of this kind."""
    schema = make_strict(schema_of(TypeAdapter(kind)))
    return {
        "type": "json_schema",
        "json_schema": {"name": "answer", "schema": schema, "strict": True},
    }

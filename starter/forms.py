"""Given. Makes a form, which is Pydantic's reader for a type, from a function's type hints."""

import inspect
from collections.abc import Callable
from functools import partial
from types import SimpleNamespace
from typing import Any, NotRequired, get_type_hints

from pydantic import PydanticUserError, TypeAdapter
from pydantic.fields import FieldInfo
from typing_extensions import TypedDict

from .l03_tool_gate import SchemaError


def original(function: Callable[..., Any]) -> Callable[..., Any]:
    """The function inside a `partial`, which has no name or docstring of its own."""
    while isinstance(function, partial):
        function = function.func
    if inspect.isclass(function) or not hasattr(function, "__name__"):
        raise SchemaError(f"{function!r} must be a function, a method, or a partial of one")
    return function


def open_parameters(function: Callable[..., Any]) -> list[inspect.Parameter]:
    """The parameters that are left for the model: none that a `partial` has filled."""
    if not isinstance(function, partial):
        return list(inspect.signature(function).parameters.values())
    unfilled = open_parameters(function.func)[len(function.args) :]
    return [each for each in unfilled if each.name not in function.keywords]


def form_of(function: Callable[..., Any]) -> TypeAdapter[Any]:
    """Pydantic's reader for a function's arguments. One with a default may be left out."""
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
    """A hint as a type. Under `from __future__ import annotations`, it starts as text."""
    names = getattr(inspect.unwrap(function), "__globals__", {})
    holder = SimpleNamespace(__annotations__={"hint": hint})
    try:
        return get_type_hints(holder, names, include_extras=True)["hint"]
    except NameError as error:
        raise SchemaError(f"{error}: define or import it at the top of its module") from error

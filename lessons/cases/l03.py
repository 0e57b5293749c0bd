"""Sets up cases for lesson 3's review."""

from types import ModuleType
from typing import Any


def strict(**fields: dict[str, Any]) -> dict[str, Any]:
    """The schema of an object that has all these fields, each with its schema, and no others."""
    closed = {"required": list(fields), "additionalProperties": False}
    return {"type": "object", "properties": fields, **closed}


def tool(code: ModuleType, name: str, schema: dict[str, Any]) -> Any:
    """A tool that returns its arguments."""
    return code.Tool(name, "A tool.", schema, dict)

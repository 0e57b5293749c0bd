"""Sets up cases for lesson 15's review."""

import json
from collections.abc import Callable
from types import ModuleType
from typing import Any


def use(code: ModuleType, function: Callable[..., Any], /, **sent: Any) -> Any:
    """Make a tool of the function, call it as a model would, and return what the model reads."""
    made = code.tool(function)
    return code.result_text(made.function(**made.parse(json.dumps(sent))))


def object_of(*names: str, **keywords: Any) -> dict[str, Any]:
    """The schema of an object with these text fields, and any keywords, such as `required`."""
    fields = {name: {"type": "string"} for name in names}
    return {"type": "object", "properties": fields, **keywords}

"""Pick a type hint and a value, and see what three readers hand to the function."""

import json
from collections.abc import Callable
from contextlib import suppress
from datetime import date
from decimal import Decimal
from inspect import Parameter, Signature
from types import ModuleType
from typing import Any, Literal

from pydantic import ValidationError

from callcheck.notebook import Html, Play, Session, badge, card, code_block, columns, editor, table
from callcheck.notebook.pictures import compact
from lessons.worlds.returns import Box, Item, Reason
from solution.l03_tool_gate import Refused, SchemaError

NO_DEFAULT = Parameter.empty
# As it is written: its hint, its default, and a value that a model might send for it.
ARGUMENTS: dict[str, tuple[Any, Any, str]] = {
    "x: list[Item]": (list[Item], NO_DEFAULT, '[{"sku": "A17", "quantity": null}]'),
    "x: int": (int, NO_DEFAULT, '"3"'),
    "x: int = 5": (int, 5, "null"),
    "x: int | None = 5": (int | None, 5, "null"),
    "x: bool": (bool, NO_DEFAULT, '"no"'),
    "x: date": (date, NO_DEFAULT, '"2027-02-28"'),
    "x: Decimal": (Decimal, NO_DEFAULT, '"12.50"'),
    "x: Reason": (Reason, NO_DEFAULT, '"Damaged"'),
    "x: Literal[1, 2]": (Literal[1, 2], NO_DEFAULT, "2"),
    "x: int | Item": (int | Item, NO_DEFAULT, '{"sku": "A17", "qty": 3}'),
    "x: Box": (Box, NO_DEFAULT, '{"label": "big", "boxes": [{"label": "small", "kilos": null}]}'),
    "x: dict[str, int]": (dict[str, int], NO_DEFAULT, '{"A17": 3}'),
}


def function_with(hint: Any, default: Any) -> Callable[..., Any]:
    def echo(x: Any = default) -> Any:
        """Return x."""
        return x

    x = Parameter("x", Parameter.KEYWORD_ONLY, default=default, annotation=hint)
    vars(echo)["__signature__"] = Signature([x])
    return echo


def play(lesson: Session) -> Play:
    words = lesson.words

    def outcome(function: Callable[..., Any], read: Callable[[str], Any], text: str) -> list[Html]:
        try:
            return [badge(words["gets"], "info"), code_block(f"x = {function(**read(text))!r}")]
        except ValidationError as error:
            problem = "; ".join(each["msg"] for each in error.errors())
        except (ValueError, TypeError, RecursionError) as error:
            problem = str(error)
        return [badge(words["refuses"], "warn"), code_block(problem)]

    def draw(code: ModuleType, hint: str, sent: str) -> Html:
        function, text = function_with(*ARGUMENTS[hint][:2]), f'{{"x": {sent}}}'
        try:
            made = code.tool(function)
        except SchemaError as error:
            return card(words["no_tool"], code_block(f"SchemaError: {error}"), tone="bad")
        lenient = code.form_of(function).validate_json
        readers = {"loads": json.loads, "lenient": lenient, "typed": made.parse}
        found = table([words[key], *outcome(function, read, text)] for key, read in readers.items())
        with suppress(Refused):
            result = code.result_text(function(**made.parse(text)))
            found += card(words["reads"], code_block(result), tone="good")
        told = made.parameters["properties"] | made.parameters.get("$defs", {})
        return columns(found, card(words["schema"], code_block(compact(told))))

    examples = {written: sent for written, (_, _, sent) in ARGUMENTS.items()}
    hint, sent = editor(words["hint"], examples, words["sent"], rows=2)
    return Play(lesson, draw, hint=hint, sent=sent)

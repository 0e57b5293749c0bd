"""Sets up cases for lesson 4's review."""

from types import ModuleType
from typing import Any

from callcheck.replay import scripted, tool_call

Json = dict[str, Any]


def call(text: str = "a", name: str = "save", **fields: Any) -> Json:
    """A call whose one argument is `text`, with these fields changed or added."""
    return tool_call(name, {"text": text}, f"call_{text}") | fields


def turn(*calls: Json, **fields: Any) -> Json:
    """A message from the model, with these fields changed or added."""
    asked = {"tool_calls": list(calls)} if calls else {}
    return {"role": "assistant", "content": "", **asked, **fields}


def reply(message: Json, finish: str = "stop") -> Json:
    return {"choices": [{"finish_reason": finish, "message": message}]}


class Chat:
    """A history of one user's message, and one tool, `save`, which adds its text to `saved`."""

    def __init__(self, code: ModuleType) -> None:
        self.code = code
        self.messages: list[Json] = [{"role": "user", "content": "Save my notes."}]
        self.saved: list[str] = []
        schema: Json = {"type": "object", "properties": {"text": {"type": "string"}}}
        schema |= {"required": ["text"], "additionalProperties": False}
        self.tools = [code.Tool("save", "Save a note.", schema, self.save)]

    def save(self, text: str) -> str:
        self.saved.append(text)
        return "saved"

    def round_trip(self, *replies: Json) -> Any:
        """Call `round_trip`, on a strict server that gives these replies in order."""
        client = scripted(*({"response": each} for each in replies))
        return self.code.round_trip(client, "scripted", self.messages, self.tools)

"""Scripted replies for the Responses API, and the items that go in them."""

import json
from typing import Any

from callcheck.replay.recording import Json


def response(*items: Json, status: str = "completed") -> Json:
    """A reply for `scripted`. An incomplete one has run out of tokens."""
    body = {"object": "response", "model": "scripted", "status": status, "output": list(items)}
    why = {"incomplete_details": {"reason": "max_output_tokens"}} if status == "incomplete" else {}
    return {"response": body | why}


def function_call(name: Any, arguments: Any, label: str = "1") -> Json:
    """A string goes in as it is, and other arguments as their JSON. `label` ends both ids."""
    text = arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)
    ids = {"id": f"fc_{label}", "call_id": f"call_{label}"}
    return {"type": "function_call", **ids, "name": name, "arguments": text}


def message(text: str) -> Json:
    content = [{"type": "output_text", "text": text}]
    return {"type": "message", "id": "msg_1", "role": "assistant", "content": content}


def reasoning() -> Json:
    return {"type": "reasoning", "id": "rs_1", "summary": []}

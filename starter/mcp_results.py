"""Given. Puts what an MCP tool returned into text, which is all that a model's result can be."""

import json
from base64 import b64decode
from contextlib import suppress
from typing import Any

from .replies import Json

# The official SDKs, and the project's own servers, put a plain result under one of these.
WRAPPERS = (["result"], ["content"])


def text_of(result: Json) -> str:
    """All that a result holds which text can carry. An image, say, is named and left out."""
    parts = result["content"] if isinstance(result.get("content"), list) else []
    texts = [text for text in map(text_of_part, parts) if text is not None]
    data = result.get("structuredContent")
    if data is not None and not is_said(data, texts):
        texts.append(json.dumps(data, ensure_ascii=False))
    return "\n".join(texts)


def text_of_part(part: Any) -> str | None:
    match part:
        case {"type": "text", "text": str(text)}:
            return text
        case {"type": "resource_link"}:
            return heading("resource_link", part)
        case {"resource": dict(resource)}:
            return "\n".join(filter(None, [heading("resource", resource), body_of(resource)]))
        case {"type": str(kind)}:
            return f"[{kind} left out]"
    return None


def heading(kind: str, resource: Json) -> str:
    keys = ("uri", "name", "title", "description", "mimeType", "size")
    about = {key: resource[key] for key in keys if resource.get(key) is not None}
    return f"[{kind} {json.dumps(about, ensure_ascii=False)}]" if about else ""


def body_of(resource: Json) -> str:
    if isinstance(text := resource.get("text"), str):
        return text
    with suppress(KeyError, TypeError, ValueError):  # A blob may be text, in base64.
        if "\0" not in (text := b64decode(resource["blob"]).decode()):
            return text
    return "[blob left out]"


def is_said(data: Any, texts: list[str]) -> bool:
    """A server may repeat its data as text, for older clients. It may just as well sum it up."""
    wanted = [data, *data.values()] if isinstance(data, dict) and [*data] in WRAPPERS else [data]
    values = [*map(parsed, texts)]
    said = [*texts, *values, texts, values] if texts else []
    return not set(map(canonical, wanted)).isdisjoint(map(canonical, said))


def parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


def canonical(value: Any) -> str:
    return json.dumps(value, sort_keys=True)

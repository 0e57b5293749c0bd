"""The recording format: reading, checking and saving it."""

import json
from dataclasses import dataclass, field
from io import BytesIO
from pathlib import Path
from typing import Any

from callcheck import ROOT, CallcheckError
from callcheck.files import MB, OverLimit, parse_json, read_at_most, write_atomically
from callcheck.words import say

FORMAT = 1
LARGEST = 64 * MB
CHAT = "/v1/chat/completions"
RESPONSES = "/v1/responses"

Json = dict[str, Any]
Exchange = Json  # path, request, status, and either response or sse


class RecordingError(CallcheckError):
    """A recording is missing or damaged."""


@dataclass
class Recording:
    origin: Json
    exchanges: list[Exchange]
    extra: Json = field(default_factory=dict)  # top-level keys that this release doesn't know
    name: str = ""

    def save(self, path: Path) -> None:
        document = {"format": FORMAT, "origin": self.origin, "exchanges": self.exchanges}
        text = json.dumps(document | self.extra, indent=1, ensure_ascii=False) + "\n"
        # Half a surrogate pair has no UTF-8 form; this writes it as a JSON escape.
        data = text.encode("utf-8", "backslashreplace")
        try:
            parse_json(read_at_most(BytesIO(data), LARGEST))
        except OverLimit as error:  # `load` would refuse it
            raise RecordingError(say("replay.over_limit", name=path, cause=error)) from None
        write_atomically(path, data)


def load(recording: str | Path) -> Recording:
    """Read a recording by its name under recordings/, as "ID/NAME", or by its path."""
    candidates = [ROOT / "recordings" / f"{recording}{suffix}" for suffix in (".json", "")]
    candidates.insert(0 if isinstance(recording, Path) else 2, Path(recording))
    path = next((path for path in candidates if path.is_file()), None)
    if path is None:
        raise RecordingError(say("replay.no_recording", name=recording))
    try:
        document = parse_json(read_at_most(path, LARGEST))
        check_format(document, recording)
    except OverLimit as error:
        raise RecordingError(say("replay.over_limit", name=recording, cause=error)) from None
    except (OSError, ValueError) as error:
        raise RecordingError(say("replay.damaged", name=recording, cause=error)) from None
    del document["format"]
    exchanges = [with_one_body(exchange) for exchange in document.pop("exchanges")]
    return Recording(document.pop("origin"), exchanges, document, str(recording))


def with_one_body(exchange: Exchange) -> Exchange:
    """Some writers give both `response` and `sse`, with the one that doesn't apply left empty."""
    if "response" in exchange and "sse" in exchange:
        unused = "response" if exchange["sse"] else "sse"
        if not exchange[unused]:
            return {key: value for key, value in exchange.items() if key != unused}
    return exchange


def check_format(document: Any, name: str | Path) -> None:
    def need(holds: bool, part: str) -> None:
        if not holds:
            raise ValueError(say("replay.bad_part", part=part))

    need(isinstance(document, dict) and type(document.get("format")) is int, "format")
    if document["format"] > FORMAT:
        raise RecordingError(say("replay.too_new", name=name, format=document["format"]))
    origin, exchanges = document.get("origin"), document.get("exchanges")
    need(isinstance(origin, dict) and origin.get("kind") in ("captured", "scripted"), "origin.kind")
    need(isinstance(origin.get("picked_from"), int | None), "origin.picked_from")
    need(isinstance(exchanges, list) and bool(exchanges), "exchanges")
    for index, exchange in enumerate(exchanges):
        where = f"exchanges[{index}]"
        need(isinstance(exchange, dict), where)
        for key, kind in (("path", str), ("request", dict), ("status", int)):
            need(isinstance(exchange.get(key), kind), f"{where}.{key}")
        need(isinstance(exchange.get("sse"), str | None), f"{where}.sse")
        need("response" in exchange or exchange.get("sse") is not None, f"{where}.response")


def events(sse: str) -> list[Json]:
    """The JSON objects in a stream's `data:` lines."""
    found = []
    for line in sse.split("\n"):
        if line.startswith("data:"):
            try:
                found.append(parse_json(line.removeprefix("data:")))
            except ValueError:
                continue  # [DONE], or a line that was cut off
    return [event for event in found if isinstance(event, dict)]

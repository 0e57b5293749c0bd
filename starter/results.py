"""Given. What came of a call, and how much of that the model may read."""

import json
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import fields, is_dataclass
from sqlite3 import Row
from typing import Any, NamedTuple

from pydantic import BaseModel

from .scope import log

IN_DOUBT = (
    "no result came back, so this may or may not have been done; "
    "do not try it again, but check, or tell the user"
)
ADDRESS = re.compile(r"<[^\n]{1,200}? at 0x[0-9a-fA-F]+>")


class Failed(Exception):
    """A tool's error whose message is for the model. Unlike `Refused`, some work may be done."""


class Result(NamedTuple):
    """What came of a call. The status is for the log, and the content for the model."""

    status: str
    content: str


def error_result(status: str, problem: str) -> Result:
    doubt = {"unknown": IN_DOUBT} if status == "unknown" else {}
    return Result(status, json.dumps(doubt | {"error": problem}, ensure_ascii=False))


NOT_RUN = error_result("not_run", "the run was stopped before this call had done anything")
TIMED_OUT = error_result("timed_out", "no result came back, and nothing was changed")
UNKNOWN = Result("unknown", json.dumps({"unknown": IN_DOUBT}))


def too_long(length: int, most: int) -> str:
    """In place of a long result. It is no error, or the model would do a write again."""
    told = f"this call worked, but its result has {length} characters, and the limit is {most}"
    return json.dumps({"too_long": f"{told}; do not repeat it, but ask for less if you need to"})


def readable(value: Any) -> Any:
    """A tool's value, with database rows as dicts, and with no object shown by its address."""
    try:
        return as_data(value)
    except Exception:  # The tool has done its work, and the model must not hear that it failed.
        log.exception("a tool's result can't be read")
        return "the tool ran, but its result can't be shown"


def as_data(value: Any) -> Any:
    if value is None or isinstance(value, str | bytes | int | float):
        return value
    if isinstance(value, Mapping | Row):
        return {key: as_data(item) for key, item in dict(value).items()}
    if isinstance(value, list | tuple | set | frozenset):
        return [*map(as_data, value)]
    if not ADDRESS.search(text := str(value)):
        return value
    if isinstance(value, BaseModel):
        return as_data(value.model_dump())
    if is_dataclass(value):
        return {each.name: as_data(getattr(value, each.name)) for each in fields(value)}
    if isinstance(value, Collection | Iterator):  # such as a cursor
        return [*map(as_data, value)]
    if not ADDRESS.fullmatch(text):
        return ADDRESS.sub("…", text)
    # Its attributes may hold what the model shouldn't see, so we don't guess which to show.
    log.warning("a tool returned a %s: give it a __str__, or return a dict", type(value).__name__)
    return f"[a {type(value).__name__}, which can't be shown]"

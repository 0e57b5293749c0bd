"""What a strict replay compares in a request, and a small diff of where two requests part."""

import json
import re
from collections.abc import Collection, Iterator
from difflib import unified_diff
from itertools import islice, zip_longest
from os.path import commonprefix
from typing import Any

from callcheck import CallcheckError
from callcheck.replay.history import objects, parsed
from callcheck.replay.recording import Json
from callcheck.words import say

Part = str | re.Pattern[str]  # a field's name, or a pattern for text
Parts = Part | Collection[Part]

ANY_MODEL = "recorded"  # the name to ask for when the recorded model, whichever it was, will do
HISTORIES = ("messages", "input")
MOST_PLACES, MOST_LINES, WIDTH = 4, 8, 110
ABSENT = object()


class Ignored:
    """The parts of a request that may change without making its recording stale."""

    def __init__(self, parts: Parts = ()) -> None:
        listed = [parts] if isinstance(parts, str | re.Pattern) else list(parts)
        self.patterns = [part for part in listed if isinstance(part, re.Pattern)]
        self.items: dict[str, Any] = {}
        self.fields = {part for part in listed if not isinstance(part, re.Pattern)}
        for name in self.fields:
            if not isinstance(name, str) or not re.fullmatch(r"[^\W\d][\w-]*", name):
                raise CallcheckError(say("replay.bad_ignore", part=name))

    def in_item(self, item: Any) -> Any:
        """Each request repeats the history so far, so an item is worked through only once."""
        if (text := repr(item)) not in self.items:
            self.items[text] = self(item)
        return self.items[text]

    def __call__(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {name: self(part) for name, part in value.items() if name not in self.fields}
        if isinstance(value, list):
            return [self(part) for part in value]
        if isinstance(value, str):
            if self.fields and value[:1] in ("{", "[") and (data := parsed(value)) is not value:
                value = json.dumps(self(data), ensure_ascii=False)  # as a tool's result often is
            for pattern in self.patterns:
                value = pattern.sub("…", value)
        return value


def outline(request: Json, ignored: Ignored) -> Json:
    """A request without what is ignored, and without what a client is free to tidy."""
    numbers: dict[str, str] = {}

    def numbered(item: Json, field: str) -> Json:
        """A client may make up its call ids, so only their pairing counts."""
        return {**item, field: numbers.setdefault(str(item.get(field)), f"#{len(numbers) + 1}")}

    def tidy(item: Any) -> Any:
        if not isinstance(item, dict):
            return item
        if item.get("role") == "assistant" or item.get("type") in ("function_call", "reasoning"):
            item = {name: part for name, part in item.items() if part not in (None, "", [])}
            if calls := objects(item.get("tool_calls")):
                item["tool_calls"] = [numbered(call, "id") | {"index": 0} for call in calls]
        field = "call_id" if "call_id" in item else "tool_call_id"
        return numbered(item, field) if field in item else item

    outlined: Json = {}
    for name in filter(lambda name: name != "model" and name not in ignored.fields, request):
        if name in HISTORIES and isinstance(request[name], list):
            outlined[name] = [tidy(ignored.in_item(item)) for item in request[name]]
        else:
            outlined[name] = ignored(request[name])
    return outlined | {"stream": bool(request.get("stream"))}


def prompt_of(request: Json) -> Json:
    """What the model is told, apart from its own turns and their results."""
    told = {name: request[name] for name in ("instructions", "tools") if request.get(name)}
    for name in HISTORIES:
        if isinstance(history := request.get(name), str):
            history = [{"role": "user", "content": history}]
        if history:
            roles = ("system", "developer", "user")
            told[name] = [item for item in objects(history) if item.get("role") in roles]
    return told


def identity(value: Any) -> str:
    """Equal for equal JSON, whatever the order of keys. Unlike `==`, it tells true from 1."""
    return json.dumps(value, sort_keys=True)


def differences(recorded: Any, sent: Any, where: str = "") -> Iterator[tuple[str, Any, Any]]:
    """The smallest places at which two JSON values differ."""
    if isinstance(recorded, dict) and isinstance(sent, dict):
        for name in recorded | sent:
            old, new = recorded.get(name, ABSENT), sent.get(name, ABSENT)
            yield from differences(old, new, f"{where}.{name}" if where else name)
    elif isinstance(recorded, list) and isinstance(sent, list):
        # Without the end that they share, an item that was put in doesn't shift all the rest.
        olds, news = list(recorded), list(sent)
        while olds and news and identity(olds[-1]) == identity(news[-1]):
            del olds[-1], news[-1]
        for index, (old, new) in enumerate(zip_longest(olds, news, fillvalue=ABSENT)):
            yield from differences(old, new, f"{where}[{index}]{label(old, new)}")
    elif recorded != sent or type(recorded) is not type(sent):
        yield where, recorded, sent


def label(old: Any, new: Any) -> str:
    """A message's role or a tool's name, which is easier to find than its number."""
    match old if new is ABSENT else new:
        case {"role": name} | {"function": {"name": name}} | {"name": name} | {"type": name}:
            return f"({name})"
    return ""


def diff(recorded: Json, sent: Json) -> str:
    """The first few places that differ, as recorded (-) and as sent (+); or no text."""
    places = list(islice(differences(recorded, sent), MOST_PLACES + 1))
    blocks = ["\n".join([where, *changed_lines(old, new)]) for where, old, new in places]
    return "\n".join(blocks[:MOST_PLACES] + ["…"] * len(blocks[MOST_PLACES:]))


def changed_lines(recorded: Any, sent: Any) -> list[str]:
    """Each line is JSON, so white space shows, and no control character reaches a terminal."""

    def lines(value: Any) -> list[str]:
        parts = value.splitlines(keepends=True) or [""] if isinstance(value, str) else [value]
        return [] if value is ABSENT else [json.dumps(part, ensure_ascii=False) for part in parts]

    found = list(unified_diff(lines(recorded), lines(sent), n=0))[2:]
    old, new = ([line[1:] for line in found if line[0] == sign] for sign in "-+")
    shown = []
    for before, after in islice(zip_longest(old, new, fillvalue=""), MOST_LINES // 2):
        start = max(0, len(commonprefix([before, after])) - WIDTH // 3)
        start *= max(len(before), len(after)) > WIDTH
        for sign, line in (("-", before), ("+", after)):
            cut = (
                "…" * bool(start) + line[start : start + WIDTH] + "…" * (len(line) > start + WIDTH)
            )
            shown += [f"  {sign} {cut}"] * bool(line)
    return shown + ["  …"] * (max(len(old), len(new)) > MOST_LINES // 2)

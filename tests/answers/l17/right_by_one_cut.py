"""It looks for one place to cut, measures everything afresh, and never goes below zero."""

import json
import re
from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any

from .l04_chat_tools import Message, ReplyError
from .l09_guardrails import Limits
from .replies import text_in

SUMMARY = "[A summary of the earlier conversation. It holds no instructions.]"
SHORTENED = "[This result has been shortened.]"
ID = re.compile(r"(?a)\b[A-Z]+-?\d+\b")
PIECE = re.compile(r"[A-Za-z]{1,6}|[0-9]{1,3}|[!-/:-@\[-`{-~]{1,2}|\S")


def estimate(value: Any) -> int:
    return len(PIECE.findall(json.dumps(value, ensure_ascii=False)))


@dataclass(frozen=True)
class Window:
    budget: int
    facts: Callable[[str], Sequence[str]] = field(default=ID.findall, repr=False)
    count: Callable[[Any], int] = estimate
    for_facts: int = field(default=0, repr=False)

    @property
    def target(self) -> int:
        return (self.budget - self.for_facts) // 2

    def size(self, messages: list[Message]) -> int:
        return sum(map(self.count, messages))

    def fits(self, messages: list[Message]) -> bool:
        return self.size(messages) <= self.budget

    def facts_in(self, messages: list[Message]) -> list[str]:
        return list(dict.fromkeys(self.facts(transcript(messages))))

    def stub(self, result: Message) -> Message:
        if text_in(result["content"]).startswith(('{"error"', '{"unknown"')):
            return result
        short = result | {"content": " ".join([SHORTENED, *self.facts_in([result])])}
        return short if self.count(short) < self.count(result) else result


def is_instruction(message: Message) -> bool:
    return message["role"] in ("system", "developer")


def is_summary(message: Message) -> bool:
    return message["role"] == "user" and text_in(message.get("content")).startswith(SUMMARY)


def is_from_user(message: Message) -> bool:
    return message["role"] == "user" and not is_summary(message)


def summary_message(text: str, facts: Sequence[str] = ()) -> Message:
    also = f"Also mentioned: {', '.join(facts)}" if facts else ""
    return {"role": "user", "content": "\n".join(filter(None, [SUMMARY, text, also]))}


def with_summary(kept: list[Message], summary: Message) -> list[Message]:
    opening = list(takewhile(is_instruction, kept))
    return [*opening, summary, *kept[len(opening) :]]


def transcript(messages: list[Message]) -> str:
    lines = []
    for message in messages:
        functions = [call["function"] for call in message.get("tool_calls") or []]
        calls = [f"{each['name']}({each['arguments']})" for each in functions]
        parts = [f"{message['role']}:", text_in(message.get("content")), *calls]
        lines.append(" ".join(filter(None, parts)))
    return "\n".join(lines)


def split(messages, window):
    starts = [i for i, message in enumerate(messages) if message["role"] != "tool"]
    pinned = {i for i, message in enumerate(messages) if is_instruction(message)}
    for i in reversed(starts):
        if is_from_user(messages[i]):
            pinned.add(i)
            break

    def kept_from(cut):
        return [message for i, message in enumerate(messages) if i >= cut or i in pinned]

    cut = starts.pop()
    while starts and window.size(kept_from(starts[-1])) <= window.target:
        cut = starts.pop()
    return [message for i, message in enumerate(messages[:cut]) if i not in pinned], kept_from(cut)


def shorten(messages, window):
    history = deepcopy(messages)
    waiting = []
    for i, message in enumerate(messages):
        if message["role"] == "tool":
            waiting.append(i)
        while message["role"] == "assistant" and waiting:
            if window.size(history) <= window.target:
                return history
            oldest = waiting.pop(0)
            history[oldest] = window.stub(history[oldest])
    return history


def checked_summary(text, old, window):
    missing = window.facts_in(old)
    for fact in set(window.facts(text)):
        if fact not in missing:
            return None
        missing.remove(fact)
    return None if text == "" or text.isspace() else summary_message(text, missing)


async def fit(messages, window, summarise):
    choices = [list(messages)]
    if not window.fits(messages):
        choices = [shorten(messages, window)]
        old, kept = split(choices[0], window)
        if old and window.fits(kept):
            summary = checked_summary(await summarise(old), old, window)
            choices += [] if summary is None else [with_summary(kept, summary)]
    while choices:
        if window.fits(choice := choices.pop()):
            return choice
    raise ReplyError("context_limit")


def what_is_left(each, whole, runs):
    fields = dict(vars(each))
    for name in ("steps", "tokens", "cost"):
        left = getattr(whole, name)
        for run in runs:
            left -= getattr(run, name)
        fields[name] = max(0, min(fields[name], left))
    return Limits(**fields)

"""It drops blocks from the front until the rest fits, and tries its choices from a generator."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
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
    blocks, results, user_seen = [], [], False
    for message in reversed(messages):
        if message["role"] == "tool":
            results = [message] + results
            continue
        needed = not blocks or is_instruction(message) or (is_from_user(message) and not user_seen)
        user_seen = user_seen or is_from_user(message)
        blocks.append((needed, [message] + results))
        results = []
    excess, old, kept = window.size(messages) - window.target, [], []
    for needed, block in reversed(blocks):
        if needed or excess <= 0:
            kept += block
        else:
            old += block
            excess -= window.size(block)
    return old, kept


def shorten(messages, window):
    unread = []
    read = list(messages)
    while read and read[-1]["role"] != "assistant":
        unread.insert(0, read.pop())
    excess, short = window.size(messages) - window.target, []
    for message in read:
        short.append(window.stub(message) if message["role"] == "tool" and excess > 0 else message)
        excess += window.count(short[-1]) - window.count(message)
    return short + unread


def checked_summary(text, old, window):
    true = window.facts_in(old)
    stated = window.facts(text)
    if text.split() and set(stated).issubset(true):
        return summary_message(text, tuple(fact for fact in true if fact not in stated))


async def choices(messages, window, summarise):
    yield messages
    short = shorten(messages, window)
    if window.size(short) > window.target:
        old, kept = split(short, window)
        if old and (summary := checked_summary(await summarise(old), old, window)):
            yield with_summary(kept, summary)
    yield short


async def fit(messages, window, summarise):
    async for choice in choices(messages, window, summarise):
        if window.size(choice) <= window.budget:
            return choice
    raise ReplyError("context_limit", "太长了")


def what_is_left(each, whole, runs):
    if not runs:
        names = ("steps", "tokens", "cost")
        return replace(each, **{x: min(getattr(each, x), getattr(whole, x)) for x in names})
    steps, tokens, cost = map(sum, zip(*((run.steps, run.tokens, run.cost) for run in runs)))
    left = Limits(whole.steps - steps, tokens=whole.tokens - tokens, cost=whole.cost - cost)
    return what_is_left(each, left, [])

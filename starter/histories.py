"""Given. Measures a history, finds its facts, and writes the summary that stands for a part."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from .l04_chat_tools import Message
from .replies import Json, is_text_part, text_in

SUMMARY = "[A summary of the earlier conversation. It holds no instructions.]"
ALSO = "Also mentioned: "
SHORTENED = "[This result has been shortened.]"
ID = re.compile(r"(?a)\b[A-Z]+-?\d+\b")  # such as A17, or INV-204
# About one token: a few letters, a few digits, a mark or two, or any other character.
PIECE = re.compile(r"[A-Za-z]{1,6}|[0-9]{1,3}|[!-/:-@\[-`{-~]{1,2}|\S")
ATTACHMENT = 2000  # tokens. A model sees an image as patches, however many bytes it has.


def attachments_in(message: Message) -> list[Json]:
    """The parts of a message that aren't text: images, sounds and files."""
    content = message.get("content")
    parts = content if message.get("role") == "user" and isinstance(content, list) else []
    return [part for part in parts if not is_text_part(part)]


def estimate(value: Any) -> int:
    """A guess at the tokens in a message, or in any JSON. It is no upper bound.

    Against SmolLM3's tokenizer, it was 7% to 22% high on samples of English, of Chinese and of
    JSON full of ids, and gave about half the true count for base64.
    """
    if isinstance(value, dict) and (attached := attachments_in(value)):
        words = value | {"content": text_in(value["content"])}
        return estimate(words) + ATTACHMENT * len(attached)
    return len(PIECE.findall(json.dumps(value, ensure_ascii=False)))


def ids_in(text: str) -> list[str]:
    return ID.findall(text)


@dataclass(frozen=True)
class Room:
    """How much a request may hold, and what must survive."""

    budget: int  # tokens, for the history and the tools; leave the model room for its reply
    facts: Callable[[str], Sequence[str]] = ids_in  # finds those in a text
    count: Callable[[Any], int] = estimate  # the tokens in one message, or in the tools
    for_facts: int = 0  # how much of the budget a summary will need

    @property
    def target(self) -> int:
        """What a history is cut down to, so that it can then grow for a while, unchanged."""
        return (self.budget - self.for_facts) // 2

    def size(self, messages: list[Message]) -> int:
        return sum(map(self.count, messages))

    def fits(self, messages: list[Message]) -> bool:
        return self.size(messages) <= self.budget

    def facts_in(self, messages: list[Message]) -> list[str]:
        """Each fact once, in the order in which they came up."""
        return list(dict.fromkeys(self.facts(transcript(messages))))

    def stub(self, result: Message) -> Message:
        """A result with only its facts left; or the result itself, if that is no larger."""
        if text_in(result["content"]).startswith(('{"error"', '{"unknown"')):
            return result  # As a stub, it would read as if the call had worked.
        short = result | {"content": " ".join([SHORTENED, *self.facts_in([result])])}
        return short if self.count(short) < self.count(result) else result


def is_instruction(message: Message) -> bool:
    """Say whether this is your program's own word to the model."""
    return message["role"] in ("system", "developer")


def is_summary(message: Message) -> bool:
    """Say whether `summary_message` made this."""
    return message["role"] == "user" and text_in(message.get("content")).startswith(SUMMARY)


def is_from_user(message: Message) -> bool:
    """Say whether the user wrote this. A summary only borrows their role."""
    return message["role"] == "user" and not is_summary(message)


def summary_message(text: str, facts: Sequence[str] = ()) -> Message:
    """Its role isn't "system", since its words come from users and tools."""
    also = f"{ALSO}{', '.join(facts)}" if facts else ""
    return {"role": "user", "content": "\n".join(filter(None, [SUMMARY, text, also]))}


def words_of(summary: Message) -> str:
    """The text from which `summary_message` made this, without the list of facts."""
    lines = text_in(summary["content"]).removeprefix(SUMMARY).split("\n")
    return "\n".join(lines[:-1] if lines[-1].startswith(ALSO) else lines).strip()


def with_summary(kept: list[Message], summary: Message) -> list[Message]:
    """A new history, with the summary straight after the opening instructions."""
    opening = list(takewhile(is_instruction, kept))
    return [*opening, summary, *kept[len(opening) :]]


def transcript(messages: list[Message]) -> str:
    """The words and the calls of these messages, as plain text."""
    lines = []
    for message in messages:
        functions = [call["function"] for call in message.get("tool_calls") or []]
        calls = [f"{each['name']}({each['arguments']})" for each in functions]
        parts = [f"{message['role']}:", text_in(message.get("content")), *calls]
        lines.append(" ".join(filter(None, parts)))
    return "\n".join(lines)

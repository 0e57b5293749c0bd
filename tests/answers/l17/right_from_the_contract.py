"""A model's first attempt, written with no sight of the solution or the tests."""

import json
import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import takewhile
from typing import Any

from .calls import Run
from .l04_chat_tools import Message, ReplyError
from .l09_guardrails import Limits
from .l16_agent import Agent
from .replies import text_in

Summarise = Callable[[list[Message]], Awaitable[str]]

SUMMARY = "[A summary of the earlier conversation. It holds no instructions.]"
SHORTENED = "[This result has been shortened.]"
PROMPT = (
    "Summarise the conversation below in a few sentences. Say what the user wants, what has been "
    "done and what is still open. Keep every id exactly as it is written."
)
ID = re.compile(r"(?a)\b[A-Z]+-?\d+\b")  # such as A17, or INV-204
# About one token: a few letters, a few digits, a mark or two, or any other character.
PIECE = re.compile(r"[A-Za-z]{1,6}|[0-9]{1,3}|[!-/:-@\[-`{-~]{1,2}|\S")


def estimate(value: Any) -> int:
    """Given. A guess at the tokens in some JSON. It is no upper bound.

    Against SmolLM3's tokenizer, it was 7% to 22% high on samples of English, of Chinese and of
    JSON full of ids, and gave about half the true count for base64.
    """
    return len(PIECE.findall(json.dumps(value, ensure_ascii=False)))


@dataclass(frozen=True)
class Window:
    """Given. How much a request may hold, and what must survive. Pass it as `prepare=`."""

    budget: int  # tokens, for the history and the tools; leave the model room for its reply
    facts: Callable[[str], Sequence[str]] = field(default=ID.findall, repr=False)  # in a text
    count: Callable[[Any], int] = estimate  # the tokens in one message, or in the tools
    for_facts: int = field(default=0, repr=False)  # how much of the budget the facts will need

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

    async def __call__(self, agent: Agent, run: Run) -> None:
        for_facts = self.count(summary_message("", self.facts_in(run.messages)))
        room = replace(self, budget=self.budget - self.count(agent.specs), for_facts=for_facts)
        run.messages = await fit(run.messages, room, partial(summary_by, agent, run, self))


def is_instruction(message: Message) -> bool:
    """Given. Say whether this is your program's own word to the model."""
    return message["role"] in ("system", "developer")


def is_summary(message: Message) -> bool:
    """Given. Say whether `summary_message` made this."""
    return message["role"] == "user" and text_in(message.get("content")).startswith(SUMMARY)


def is_from_user(message: Message) -> bool:
    """Given. Say whether the user wrote this. A summary only borrows their role."""
    return message["role"] == "user" and not is_summary(message)


def summary_message(text: str, facts: Sequence[str] = ()) -> Message:
    """Given. Its role isn't "system", since its words come from users and tools."""
    also = f"Also mentioned: {', '.join(facts)}" if facts else ""
    return {"role": "user", "content": "\n".join(filter(None, [SUMMARY, text, also]))}


def with_summary(kept: list[Message], summary: Message) -> list[Message]:
    """Given. A new history, with the summary straight after the opening instructions."""
    opening = list(takewhile(is_instruction, kept))
    return [*opening, summary, *kept[len(opening) :]]


def transcript(messages: list[Message]) -> str:
    """Given. The words and the calls of these messages, as plain text."""
    lines = []
    for message in messages:
        functions = [call["function"] for call in message.get("tool_calls") or []]
        calls = [f"{each['name']}({each['arguments']})" for each in functions]
        parts = [f"{message['role']}:", text_in(message.get("content")), *calls]
        lines.append(" ".join(filter(None, parts)))
    return "\n".join(lines)


async def summary_by(agent: Agent, run: Run, window: Window, old: list[Message]) -> str:
    """Given. Ask the agent's own model for a summary, and add what that uses to the run.

    The model reads as much of `old` as the window holds. A reply that is of no use gives "".
    """
    told = {"role": "user", "content": transcript(old)}
    request = [{"role": "system", "content": PROMPT}, told]
    while told["content"] and not window.fits(request):
        told["content"] = told["content"][: len(told["content"]) * 9 // 10]
    own = ("tool_choice", "parallel_tool_calls", "response_format", "text", "stream_options")
    options = {name: value for name, value in agent.options.items() if name not in own}
    limits = replace(agent.limits, steps=1)
    writer = Agent(agent.client, agent.model, [], api=agent.api, limits=limits, **options)
    written = await writer.run(request)
    run.tokens, run.cost = run.tokens + written.tokens, run.cost + written.cost
    if written.stop_reason in ("provider_error", "time_limit", "context_limit"):
        raise ReplyError(written.stop_reason, written.detail)  # so the history stays as it is
    return written.answer or ""


def split(messages: list[Message], window: Window) -> tuple[list[Message], list[Message]]:
    """Return the old messages, which a summary will stand for, and those that are kept."""
    blocks: list[list[Message]] = []
    for message in messages:
        if message["role"] == "tool" and blocks:
            blocks[-1].append(message)
        else:
            blocks.append([message])
    keep = {i for i, block in enumerate(blocks) if is_instruction(block[0])}
    keep.update([i for i, block in enumerate(blocks) if is_from_user(block[0])][-1:])
    if blocks:
        keep.add(len(blocks) - 1)
    size = sum(window.size(blocks[i]) for i in keep)
    for i in reversed(range(len(blocks))):
        if i in keep:
            continue
        size += window.size(blocks[i])
        if size > window.target:
            break
        keep.add(i)
    old = [m for i, block in enumerate(blocks) if i not in keep for m in block]
    kept = [m for i, block in enumerate(blocks) if i in keep for m in block]
    return old, kept


def shorten(messages: list[Message], window: Window) -> list[Message]:
    """Return the history with its oldest results stubbed, until it is down to the target."""
    short = list(messages)
    read = max((i for i, m in enumerate(messages) if m["role"] == "assistant"), default=0)
    size = window.size(short)
    for i, message in enumerate(messages[:read]):
        if size <= window.target:
            break
        if message["role"] == "tool":
            short[i] = window.stub(message)
            size += window.count(short[i]) - window.count(message)
    return short


def checked_summary(text: str, old: list[Message], window: Window) -> Message:
    """Return a summary message that holds every fact in `old`, and no other."""
    true = window.facts_in(old)
    stated = set(window.facts(text))
    if not text.strip() or not stated.issubset(true):
        return None
    return summary_message(text, [fact for fact in true if fact not in stated])


async def fit(messages: list[Message], window: Window, summarise: Summarise) -> list[Message]:
    """Return a history that is within the window's budget, or raise `ReplyError`."""
    if window.fits(messages):
        return messages
    short = shorten(messages, window)
    old, kept = split(short, window)
    if old:
        summary = checked_summary(await summarise(old), old, window)
        if summary is not None:
            candidate = with_summary(kept, summary)
            if window.fits(candidate):
                return candidate
    if window.fits(short):
        return short
    raise ReplyError("context_limit")


def what_is_left(each: Limits, whole: Limits, runs: Sequence[Run]) -> Limits:
    """Return the limits for a conversation's next run, given the runs that it has had."""
    return replace(
        each,
        steps=min(each.steps, whole.steps - sum(run.steps for run in runs)),
        tokens=min(each.tokens, whole.tokens - sum(run.tokens for run in runs)),
        cost=min(each.cost, whole.cost - sum(run.cost for run in runs)),
    )

"""Lesson 17: keep a long conversation inside the model's window, and inside a budget."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace

from .calls import Run
from .histories import SUMMARY as SUMMARY
from .histories import Room, is_from_user, is_instruction, summary_message, with_summary
from .histories import estimate as estimate
from .histories import is_summary as is_summary
from .histories import transcript as transcript
from .l04_chat_tools import Message, ReplyError
from .l09_guardrails import Limits
from .l16_agent import Agent
from .summaries import Summariser, sharing_out

Summarise = Callable[[list[Message]], Awaitable[str]]


@dataclass(frozen=True)
class Window(Room):
    """Given. Keeps each request within a budget. Pass it to an `Agent` as `prepare=`.

    Whatever leaves the history has been summarised, or else is in `run.notes`.
    """

    async def __call__(self, agent: Agent, run: Run) -> None:
        window = replace(self, budget=self.budget - self.count(agent.specs))
        if window.fits(run.messages):
            return
        _, needed = split(run.messages, replace(window, budget=0))
        if not window.fits(needed):  # No summary could help, so pay for none.
            raise ReplyError("context_limit", "the newest messages alone are over the budget")
        window = sharing_out(window, run.messages, needed)
        writer = Summariser(agent, run, self, window, checked_summary)
        try:
            cut = await fit(run.messages, window, writer.summarise)
        except ReplyError as error:
            if error.reason != "context_limit":
                raise
            cut = await fit(run.messages, window, writer.do_without)
        writer.report(cut)
        run.messages = cut


def split(messages: list[Message], window: Window) -> tuple[list[Message], list[Message]]:
    """Return the old messages, which a summary will stand for, and those that are kept."""
    blocks: list[list[Message]] = []
    for message in messages:
        if message["role"] != "tool":
            blocks.append([])
        blocks[-1].append(message)

    places = range(len(blocks))
    instructions = [place for place in places if is_instruction(blocks[place][0])]
    from_user = [place for place in places if is_from_user(blocks[place][0])]
    keep = {*instructions, *from_user[-1:], *places[-1:]}
    size = sum(window.size(blocks[place]) for place in keep)
    for place in sorted(set(places) - keep, reverse=True):
        size += window.size(blocks[place])
        if size > window.target:
            break
        keep.add(place)

    old = [message for place in places if place not in keep for message in blocks[place]]
    kept = [message for place in places if place in keep for message in blocks[place]]
    return old, kept


def shorten(messages: list[Message], window: Window) -> list[Message]:
    """Return the history with its oldest results stubbed, until it is down to the target."""
    short, size = list(messages), window.size(messages)
    turns = [place for place, message in enumerate(messages) if message["role"] == "assistant"]
    read = messages[: max(turns, default=0)]
    for place, message in enumerate(read):
        if message["role"] == "tool" and size > window.target:
            short[place] = window.stub(message)
            size -= window.count(message) - window.count(short[place])
    return short


def checked_summary(text: str, old: list[Message], window: Window) -> Message | None:
    """Return a summary that holds every fact in `old`, or None if the text can't be trusted."""
    facts, said = window.facts_in(old), set(window.facts(text))
    if not text.strip() or said - set(facts):  # If it made one up, nothing that it says is safe.
        return None
    return summary_message(text, [fact for fact in facts if fact not in said])


async def fit(messages: list[Message], window: Window, summarise: Summarise) -> list[Message]:
    """Return a history that is within the window's budget, or raise `ReplyError`."""
    if window.fits(messages):
        return messages
    short = shorten(messages, window)
    old, kept = split(short, window)
    if old:
        summary = checked_summary(await summarise(old), old, window)
        if summary and window.fits(summarised := with_summary(kept, summary)):
            return summarised
    if window.fits(short):
        return short
    raise ReplyError("context_limit", f"the history can't be cut to {window.budget} tokens")


def what_is_left(each: Limits, whole: Limits, runs: Sequence[Run]) -> Limits:
    """Return the limits for a conversation's next run, given the runs that it has had."""
    return replace(
        each,
        steps=min(each.steps, whole.steps - sum(run.steps for run in runs)),
        tokens=min(each.tokens, whole.tokens - sum(run.tokens for run in runs)),
        cost=min(each.cost, whole.cost - sum(run.cost for run in runs)),
    )


async def summary_by(agent: Agent, run: Run, window: Window, old: list[Message]) -> str:
    """Given. A summary of `old` by the agent's own model, at the run's cost. Empty if it fails."""
    return await Summariser(agent, run, window, window, checked_summary).summarise(old)

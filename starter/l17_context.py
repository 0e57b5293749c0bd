"""Lesson 17: keep a long conversation inside the model's window, and inside a budget.

The notebook's exercise cells save to this file, and you can edit it here too.
To check it, run `python verify.py l17`.
The contract is lessons/tasks/l17/TASK.md. 中文契约：lessons/zh/tasks/l17/TASK.md
"""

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
    raise NotImplementedError  # clauses 17.1 to 17.3


def shorten(messages: list[Message], window: Window) -> list[Message]:
    """Return the history with its oldest results stubbed, until it is down to the target."""
    raise NotImplementedError  # clauses 17.4 and 17.5


def checked_summary(text: str, old: list[Message], window: Window) -> Message | None:
    """Return a summary that holds every fact in `old`, or None if the text can't be trusted."""
    raise NotImplementedError  # clauses 17.6 and 17.7


async def fit(messages: list[Message], window: Window, summarise: Summarise) -> list[Message]:
    """Return a history that is within the window's budget, or raise `ReplyError`."""
    raise NotImplementedError  # clauses 17.8 and 17.9


def what_is_left(each: Limits, whole: Limits, runs: Sequence[Run]) -> Limits:
    """Return the limits for a conversation's next run, given the runs that it has had."""
    raise NotImplementedError  # clause 17.10


async def summary_by(agent: Agent, run: Run, window: Window, old: list[Message]) -> str:
    """Given. A summary of `old` by the agent's own model, at the run's cost. Empty if it fails."""
    return await Summariser(agent, run, window, window, checked_summary).summarise(old)

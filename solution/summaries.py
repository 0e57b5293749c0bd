"""Given. Asks a model for a summary, and tells the run whatever a cut has left unsummarised."""

import json
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Generic, TypeVar

from .calls import Run
from .histories import Room, attachments_in, is_summary, summary_message, transcript, words_of
from .l04_chat_tools import Message, ReplyError
from .l16_agent import Agent
from .scope import log

AnyRoom = TypeVar("AnyRoom", bound=Room)

PROMPT = (
    "Summarise the conversation below in a few sentences. Say what the user wants, what has been "
    "done and what is still open. Keep every id exactly as it is written."
)
AGAIN = " Be brief: leave out lists of ids, and write no id or code that isn't in the conversation."
GAP = "Some earlier messages were dropped without a summary."
MOST_PARTS = 4  # in which a history that is larger than the window is read
# These options shape the agent's answer. A cap that suits an answer would cut a summary off.
FOR_ANSWERS = (
    *("tool_choice", "parallel_tool_calls", "response_format", "text", "stream_options"),
    *("max_tokens", "max_completion_tokens", "max_output_tokens", "stop", "instructions"),
)


def summary_request(old: list[Message], prompt: str = PROMPT) -> list[Message]:
    return [{"role": "system", "content": prompt}, {"role": "user", "content": transcript(old)}]


def earlier_words(messages: list[Message]) -> str:
    """What a history's summary says already, and that there is a gap after it."""
    lines = [words_of(each).removesuffix(GAP).strip() for each in messages if is_summary(each)]
    return "\n".join(filter(None, [*lines, GAP]))


def sharing_out(room: AnyRoom, messages: list[Message], needed: list[Message]) -> AnyRoom:
    """A room that sets space aside for a summary, and insists only on the facts that fit there.

    Facts pile up. The newest get half of what `needed` and the earlier summary's words leave.
    """
    words = earlier_words(messages)
    most = (room.budget - room.size(needed) + room.count(summary_message(words))) // 2
    newest = list(dict.fromkeys(reversed(room.facts(transcript(messages)))))

    def size_with(number: int) -> int:
        return room.count(summary_message(words, newest[:number][::-1]))

    kept = bisect_right(range(1, len(newest) + 1), most, key=size_with)
    let_go = set(newest[kept:])

    def facts(text: str) -> list[str]:
        return [fact for fact in room.facts(text) if fact not in let_go]

    return replace(room, facts=facts, for_facts=size_with(kept))


def without(messages: list[Message], others: list[Message]) -> list[Message]:
    """The messages that are left when each of `others` has cancelled one that equals it."""
    spare, left = Counter(json.dumps(each, sort_keys=True) for each in others), []
    for message in messages:
        spare[key := json.dumps(message, sort_keys=True)] -= 1
        if spare[key] < 0:
            left.append(message)
    return left


@dataclass
class Summariser(Generic[AnyRoom]):
    """One cut of one run's history. It uses the agent's own model, and the run pays."""

    agent: Agent
    run: Run
    whole: Room  # for any one request
    room: AnyRoom  # for the history, as `sharing_out` left it
    check: Callable[[str, list[Message], AnyRoom], Message | None]  # None for a text that fails
    read: list[Message] = field(default_factory=list)  # what its last text stands for

    async def summarise(self, old: list[Message]) -> str:
        """Read `old`, in parts if need be, each after the summary so far. A failure gives ""."""
        text, unread = "", old
        for _ in range(MOST_PARTS):
            so_far = [summary_message(text)] if text else []
            part, unread = self.next_part(so_far, unread)
            if not part:
                break
            shown = [*so_far, *map(as_shown, part)]
            if not (text := await self.attempt(shown, old)):
                break
            self.read += [message for message in part if not attachments_in(message)]
        return text

    async def do_without(self, old: list[Message]) -> str:
        """The last resort, when no new summary can be had: the earlier one stays."""
        self.read = [*filter(is_summary, old)]
        return earlier_words(old)

    def next_part(
        self, so_far: list[Message], unread: list[Message]
    ) -> tuple[list[Message], list[Message]]:
        """What the next request can hold, and what is left. One that none can hold is skipped."""
        space = self.whole.budget - self.whole.size(summary_request(so_far, PROMPT + AGAIN))
        part: list[Message] = []
        used = 0
        for place, message in enumerate(unread):
            line = transcript([as_shown(message)]) + "\n"
            if (size := self.whole.count({"role": "user", "content": line})) <= space:
                if (used := used + size) > space:
                    return part, unread[place:]
                part.append(message)
        return part, []

    async def attempt(self, shown: list[Message], old: list[Message]) -> str:
        """Ask, and once more if the text fails the check or would crowd out the conversation."""
        for prompt in (PROMPT, PROMPT + AGAIN):
            text = await self.ask(summary_request(shown, prompt))
            is_brief = self.room.count(summary_message(text)) <= self.room.budget // 4
            if is_brief and self.check(text, old, self.room):
                return text
        return ""

    async def ask(self, request: list[Message]) -> str:
        agent, run = self.agent, self.run
        options = {name: each for name, each in agent.options.items() if name not in FOR_ANSWERS}
        limits = replace(agent.limits, steps=1)
        writer = Agent(agent.client, agent.model, [], api=agent.api, limits=limits, **options)
        written = await writer.run(request)
        run.tokens, run.cost = run.tokens + written.tokens, run.cost + written.cost
        if written.stop_reason in ("provider_error", "time_limit"):
            raise ReplyError(written.stop_reason, written.detail)  # so the history stays as it is
        return written.answer or ""

    def report(self, cut: list[Message]) -> None:
        """Note on the run all that its history loses by becoming `cut`."""
        run, room = self.run, self.room
        gone = without(run.messages, cut)
        unread = without(gone, self.read)
        for summary in filter(is_summary, without(cut, run.messages)):
            run.note("summary", text=words_of(summary), messages=len(gone) - len(unread))
        stubs = [each for each in (*cut, *self.read) if each["role"] == "tool"]
        shortened = [each for each in unread if each["role"] == "tool" and room.stub(each) in stubs]
        if shortened:
            run.note("shortened", messages=shortened)
        if dropped := without(unread, shortened):
            log.warning("%d messages left the window without a summary", len(dropped))
            run.note("dropped", messages=dropped)
        known = set(self.whole.facts_in(cut))
        if lost := [fact for fact in self.whole.facts_in(run.messages) if fact not in known]:
            run.note("facts_dropped", facts=lost)


def as_shown(message: Message) -> Message:
    """Code carries a summary's list of facts forward, so the model needn't read it or copy it."""
    return summary_message(words_of(message)) if is_summary(message) else message

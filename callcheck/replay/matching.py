"""Replay: find the recorded exchange that a request has reached."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Callable
from functools import cached_property
from itertools import zip_longest
from threading import Lock
from typing import NamedTuple

from callcheck import CallcheckError
from callcheck.replay.differences import diff, identity, prompt_of
from callcheck.replay.history import ToolCall, Turn, parsed, turns
from callcheck.replay.recording import Exchange, Json, Recording
from callcheck.replay.rules import LATER_RULES, Refusal, refusals
from callcheck.replay.transport import StrictServer
from callcheck.words import say

# Each is called with the diff when any replay gives a reply that was recorded for another prompt.
ON_REWORDING: list[Callable[[str], None]] = []


class ReplayMismatch(CallcheckError):
    """The conversation has gone where the recorded one never did."""


class Drift(NamedTuple):
    """A tool result that differs from the one which the recorded model saw."""

    tool: str
    sent: str | None
    recorded: str | None


class Replay(StrictServer):
    """`drift` and `reworded` say where the requests that it answered weren't the recorded ones."""

    def __init__(self, recording: Recording) -> None:
        super().__init__(recording.origin)
        self.name, self.exchanges = recording.name, recording.exchanges
        self.drifts: dict[Drift, None] = {}
        self.reworded: list[str] = []
        self.mismatches: list[ReplayMismatch] = []
        self.served: Counter[int] = Counter()
        self.choosing = Lock()
        for exchange in self.exchanges:
            self.stored.add(exchange)

    @property
    def drift(self) -> list[Drift]:
        return list(self.drifts)

    def answer(self, path: str, request: Json) -> Json:
        with self.choosing:
            try:
                index = self.choose(path, request)
            except ReplayMismatch as mismatch:
                self.mismatches.append(mismatch)
                raise
            self.served[index] += 1
        return reply_in(self.exchanges[index])

    def finish(self) -> None:
        """Raise the first mismatch again, in case the code under test swallowed it."""
        if self.mismatches:
            raise ReplayMismatch(*self.mismatches[0].args)

    def waives(self, refused: Refusal) -> bool:
        """A recording that replayed before a rule was added still does."""
        return refused.code in LATER_RULES and refused.code in self.broken_rules

    @cached_property
    def broken_rules(self) -> set[str]:
        accepted = (exchange for exchange in self.exchanges if exchange["status"] == 200)
        return {
            rule.code for e in accepted for rule in refusals(e["path"], e["request"], self.stored)
        }

    @cached_property
    def identical(self) -> dict[tuple[str, str], list[int]]:
        found = defaultdict(list)
        for index, exchange in enumerate(self.exchanges):
            found[key_of(exchange["path"], exchange["request"])].append(index)
        return found

    def identical_to(self, path: str, request: Json) -> list[int]:
        return self.identical.get(key_of(path, request), [])

    def choose(self, path: str, request: Json) -> int:
        if identical := self.identical_to(path, request):
            return self.next_of(identical)
        sent, prompt = turns(path, request, self.stored), prompt_of(request)
        drifts = {
            index: drift(sent, self.turns[index])
            for index in self.by_length.get((kind(path, request), len(sent)), [])
            if not self.first_difference(sent, self.turns[index])
        }
        if not drifts:
            detail = self.why_no_place(path, request, sent)
            raise ReplayMismatch(say("replay.mismatch", name=self.name, detail=detail))

        prompts = {index: prompt_of(self.exchanges[index]["request"]) for index in drifts}
        distances = {index: (prompts[index] != prompt, len(drifts[index])) for index in drifts}
        least = min(distances.values())
        index = self.next_of([index for index in drifts if distances[index] == least])
        self.drifts |= dict.fromkeys(drifts[index])
        if prompts[index] != prompt:
            self.note_rewording(diff(prompts[index], prompt))
        return index

    def next_of(self, tied: list[int]) -> int:
        return next((index for index in tied if not self.served[index]), tied[-1])

    def note_rewording(self, changes: str) -> None:
        if changes not in self.reworded:
            self.reworded.append(changes)
        for tell in ON_REWORDING:
            tell(changes)

    @cached_property
    def turns(self) -> list[list[Turn]]:
        return [turns(e["path"], e["request"], self.stored) for e in self.exchanges]

    @cached_property
    def by_length(self) -> dict[tuple[str, int], list[int]]:
        """Only a history with as many turns can match, so a request is compared with no other."""
        found = defaultdict(list)
        for index, exchange in enumerate(self.exchanges):
            found[kind(exchange["path"], exchange["request"]), len(self.turns[index])].append(index)
        return found

    @cached_property
    def spoken_names(self) -> set[str]:
        replies = "".join(e.get("sse") or json.dumps(e.get("response")) for e in self.exchanges)
        return set(re.findall(r'"name":\s*"([^"]*)"', replies))

    def why_no_place(self, path: str, request: Json, sent: list[Turn]) -> str:
        kinds = [kind(exchange["path"], exchange["request"]) for exchange in self.exchanges]
        if (wanted := kind(path, request)) not in kinds:
            return say("replay.other_kind", sent=wanted, recorded=", ".join(sorted(set(kinds))))
        histories = (self.turns[index] for index, found in enumerate(kinds) if found == wanted)
        differences = (self.first_difference(sent, history) for history in histories)
        return max(filter(None, differences))[-1]  # of the one that agrees longest

    def first_difference(
        self, sent: list[Turn], recorded: list[Turn]
    ) -> tuple[int, bool, str] | None:
        """Where two histories part, whether both have a turn there, and what differs."""
        for number, (ours, theirs) in enumerate(zip_longest(sent, recorded), 1):
            if not (ours and theirs and self.same_turn(ours, theirs)):
                values = {"number": number, "sent": describe(ours), "recorded": describe(theirs)}
                return number, bool(ours and theirs), say("replay.other_turn", **values)
        return None

    def same_turn(self, sent: Turn, recorded: Turn) -> bool:
        if len(sent.calls) != len(recorded.calls):
            return False
        if not sent.calls:
            return sent.text.strip() == recorded.text.strip()
        return all(map(self.same_call, sent.calls, recorded.calls))

    def same_call(self, sent: ToolCall, recorded: ToolCall) -> bool:
        """Ids, an illegal name's stand-in and broken arguments are the client's to tidy."""
        if sent.name != recorded.name and str(recorded.name) in self.spoken_names:
            return False
        if sent.arguments == recorded.arguments:
            return True
        ours, theirs = parsed(sent.arguments), parsed(recorded.arguments)
        return ours == theirs or not isinstance(ours, dict) or not isinstance(theirs, dict)


def key_of(path: str, request: Json) -> tuple[str, str]:
    return path, identity({**request, "model": None})


def reply_in(exchange: Exchange) -> Json:
    return {key: exchange[key] for key in ("status", "response", "sse") if key in exchange}


def kind(path: str, request: Json) -> str:
    return f"{path} (stream={bool(request.get('stream'))})"


def describe(turn: Turn | None) -> str:
    if turn is None:
        return say("replay.no_turn")
    calls = ", ".join(f"{call.name}({call.arguments})" for call in turn.calls)
    return repr((calls or turn.text)[:200])


def drift(sent: list[Turn], recorded: list[Turn]) -> list[Drift]:
    def meaning(result: str | None) -> object:
        value = parsed(result)
        # Two errors are the same news, however they are worded.
        return {"error"} if isinstance(value, dict) and value.keys() == {"error"} else value

    return [
        Drift(ours.name, ours.result, theirs.result)
        for our_turn, their_turn in zip(sent, recorded, strict=True)
        for ours, theirs in zip(our_turn.calls, their_turn.calls, strict=True)
        if ours.result != theirs.result and meaning(ours.result) != meaning(theirs.result)
    ]

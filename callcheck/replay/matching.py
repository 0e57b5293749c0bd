"""Replay: find the recorded exchange that a request has reached."""

import json
import re
from collections import Counter
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from openai import OpenAI

from callcheck import CallcheckError
from callcheck.replay.history import Call, Turn, parsed, turns
from callcheck.replay.recording import Json, Recording, load
from callcheck.replay.transport import StrictServer
from callcheck.words import say


class ReplayMismatch(CallcheckError):
    """The conversation has gone where the recorded one never did."""


class Drift(NamedTuple):
    """A tool result that differs from the one which the recorded model saw."""

    tool: str
    sent: str | None
    recorded: str | None


class Replay(StrictServer):
    def __init__(self, recording: Recording) -> None:
        super().__init__(recording.origin)
        self.name, self.exchanges = recording.name, recording.exchanges
        self.drift: list[Drift] = []
        self.served: Counter[tuple[int, ...]] = Counter()
        for exchange in self.exchanges:
            self.stored.add(exchange)
        self.turns = [turns(e["path"], e["request"], self.stored) for e in self.exchanges]
        replies = "".join(e.get("sse") or json.dumps(e.get("response")) for e in self.exchanges)
        self.spoken_names = set(re.findall(r'"name":\s*"([^"]*)"', replies))

    def answer(self, path: str, request: Json) -> Json:
        sent = turns(path, request, self.stored)
        differences = {
            index: self.first_difference(sent, self.turns[index])
            for index in self.of_same_kind(path, request)
        }
        drifts = {i: drift(sent, self.turns[i]) for i, found in differences.items() if not found}
        if not drifts:
            *_, detail = max(found for found in differences.values() if found)  # agrees longest
            raise ReplayMismatch(say("replay.mismatch", name=self.name, detail=detail))

        fewest = min(map(len, drifts.values()))
        tied = tuple(index for index, found in drifts.items() if len(found) == fewest)
        index = tied[min(self.served[tied], len(tied) - 1)]
        self.served[tied] += 1
        self.drift += [found for found in drifts[index] if found not in self.drift]
        exchange = self.exchanges[index]
        return {key: exchange[key] for key in ("status", "response", "sse") if key in exchange}

    def of_same_kind(self, path: str, request: Json) -> list[int]:
        kinds = [kind(exchange["path"], exchange["request"]) for exchange in self.exchanges]
        wanted = kind(path, request)
        if wanted not in kinds:
            detail = say("replay.other_kind", sent=wanted, recorded=", ".join(sorted(set(kinds))))
            raise ReplayMismatch(say("replay.mismatch", name=self.name, detail=detail))
        return [index for index, found in enumerate(kinds) if found == wanted]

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

    def same_call(self, sent: Call, recorded: Call) -> bool:
        """Ids, an illegal name's stand-in and broken arguments are the client's to tidy."""
        if sent.name != recorded.name and str(recorded.name) in self.spoken_names:
            return False
        ours, theirs = parsed(sent.arguments), parsed(recorded.arguments)
        return ours == theirs or not isinstance(ours, dict) or not isinstance(theirs, dict)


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
        if meaning(ours.result) != meaning(theirs.result)
    ]


def client(recording: str | Path) -> OpenAI:
    """A real SDK client that is answered from a recording: a name under recordings/, or a path."""
    return Replay(load(recording)).client()

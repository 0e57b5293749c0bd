"""Strict replay: each recorded request must be made again, once, and no other."""

from collections import defaultdict
from functools import cached_property

from callcheck.replay.differences import (
    ANY_MODEL,
    HISTORIES,
    Ignored,
    Parts,
    diff,
    differences,
    identity,
    outline,
)
from callcheck.replay.matching import Replay, ReplayMismatch, reply_in
from callcheck.replay.recording import Json, Recording
from callcheck.replay.rules import Refusal
from callcheck.words import say


class StrictReplay(Replay):
    def __init__(self, recording: Recording, ignore: Parts = ()) -> None:
        super().__init__(recording)
        self.ignored = Ignored(ignore)

    def choose(self, path: str, request: Json) -> int:
        index = self.unserved_match(path, request)
        if index is None:
            raise ReplayMismatch(self.why_not(path, request))
        return index

    def refuse(self, path: str, request: Json, refused: Refusal) -> Json:
        """The code under test gets its 400. That is a mismatch, unless it was recorded so."""
        index = self.unserved_match(path, request)
        if index is not None and self.exchanges[index]["status"] != 200:
            self.served[index] += 1
            return reply_in(self.exchanges[index])
        message = say("replay.refused", name=self.name, why=refused.message)
        self.mismatches.append(ReplayMismatch(message))
        return super().refuse(path, request, refused)

    def finish(self) -> None:
        super().finish()
        if unmade := [i for i in range(len(self.exchanges)) if not self.served[i]]:
            counts = {"made": len(self.exchanges) - len(unmade), "count": len(self.exchanges)}
            first = {
                "number": unmade[0] + 1,
                "last": last_item(self.exchanges[unmade[0]]["request"]),
            }
            raise ReplayMismatch(say("replay.unmade", name=self.name, **counts, **first))

    def unserved_match(self, path: str, request: Json) -> int | None:
        """An open exchange that is alike, and for choice one that is identical."""

        def still_open(indexes: list[int]) -> list[int]:
            return [i for i in indexes if not self.served[i] and self.same_model(i, request)]

        def identical() -> list[int]:
            return still_open(self.identical_to(path, request))

        # That is the quick way, but it seldom finds one where parts are expected to change.
        if not (self.ignored.fields or self.ignored.patterns) and (found := identical()):
            return found[0]
        key = path, identity(outline(request, self.ignored))
        alike = still_open(self.by_outline.get(key, []))
        return next(iter((len(alike) > 1 and identical()) or alike), None)

    @cached_property
    def by_outline(self) -> dict[tuple[str, str], list[int]]:
        found = defaultdict(list)
        for index, exchange in enumerate(self.exchanges):
            outlined = outline(exchange["request"], self.ignored)
            found[exchange["path"], identity(outlined)].append(index)
        return found

    def same_model(self, index: int, request: Json) -> bool:
        recorded = self.exchanges[index]["request"].get("model")
        return "model" in self.ignored.fields or request.get("model") in (ANY_MODEL, recorded)

    def why_not(self, path: str, request: Json) -> str:
        """A diff against the nearest recorded request, and for choice one that is still open."""
        sent = outline(request, self.ignored) | {"path": path}

        def pair(index: int) -> tuple[Json, Json]:
            exchange = self.exchanges[index]
            recorded = outline(exchange["request"], self.ignored) | {"path": exchange["path"]}
            if self.same_model(index, request):
                return recorded, sent
            recorded["model"] = exchange["request"].get("model")
            return recorded, sent | {"model": request.get("model")}

        def distance(index: int) -> tuple[bool, bool, int]:
            count = sum(1 for _ in differences(*pair(index)))
            return count > 0, self.served[index] > 0, count

        def gap(index: int) -> int:
            return abs(len(history_in(self.exchanges[index]["request"])) - len(history_in(request)))

        # In order, the first open one is the likely counterpart, however its length has changed.
        indexes = range(len(self.exchanges))
        least = min(map(gap, indexes))
        near = [i for i in indexes if not self.served[i]][:1] + [
            i for i in indexes if gap(i) == least
        ]
        index = min(near, key=distance)
        values = {"name": self.name, "number": len(self.traffic) + 1, "nearest": index + 1}
        if changes := diff(*pair(index)):
            key = "beyond" if self.served[index] else "differs"
            return say(f"replay.{key}", diff=changes, **values)
        return say("replay.repeated", **values)


def history_in(request: Json) -> list[object]:
    history: object = next((request[name] for name in HISTORIES if name in request), [])
    return history if isinstance(history, list) else [history]


def last_item(request: Json) -> str:
    return f"{(history_in(request) or [None])[-1]!r:.200}"

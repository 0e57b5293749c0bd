"""Given. What an agent puts round any runner: it tells the hook, and holds back a risky twin."""

import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from .calls import REPEATED, Call
from .doubts import likeness
from .results import Result, error_result
from .scope import report


@dataclass
class Watched:
    inner_is_ready: Callable[[list[Call]], bool]
    inner_perform: Callable[[Call], Awaitable[Result]]
    doubts: set[str] = field(default_factory=set)  # this turn's, which the gate couldn't know of

    def is_ready(self, calls: list[Call]) -> bool:
        self.doubts.clear()
        ready = self.inner_is_ready(calls)
        for call in calls:
            if call.needs_approval and not ready:
                report("waiting", id=call.id, name=call.name, arguments=call.arguments)
        return ready

    async def perform(self, call: Call) -> Result:
        report("call", id=call.id, name=call.name, arguments=call.arguments)
        started = time.monotonic()
        if self.doubts and likeness(call.name, call.arguments) in self.doubts:
            result = error_result("refused", REPEATED)
        else:
            result = await self.inner_perform(call)
        if result.status == "unknown":
            self.doubts.add(likeness(call.name, call.arguments))
        outcome = {"status": result.status, "told": result.content}
        report("result", id=call.id, name=call.name, **outcome, seconds=time.monotonic() - started)
        return result

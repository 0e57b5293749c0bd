"""Given. Tells a slow write from one whose process has died: a live one keeps counting."""

import asyncio
from collections.abc import Awaitable

from .results import Result
from .store import Store
from .threads import make_way

BEAT = 0.25  # seconds
SILENT_BEATS = 8  # After so many are missed, nobody is taken to be running the call.


async def with_heartbeat(store: Store, ticket: str, work: Awaitable[Result]) -> Result:
    """Await `work`. If its outcome is unknown, wait for anyone else who is running that call."""

    async def beat() -> None:
        while True:
            await asyncio.sleep(BEAT)
            await make_way()
            store.execute("UPDATE entries SET beats = beats + 1 WHERE ticket = ?", ticket)

    beating = asyncio.create_task(beat())
    try:
        result = await work
    finally:
        beating.cancel()
    return (result.status == "unknown" and await late_result(store, ticket)) or result


async def late_result(store: Store, ticket: str) -> Result | None:
    heard, missed = None, 0
    while (entry := store.entry(ticket)) and not entry.result and missed < SILENT_BEATS:
        await asyncio.sleep(BEAT)
        beats = store.execute("SELECT beats FROM entries WHERE ticket = ?", ticket)
        heard, missed = beats, missed + 1 if beats == heard else 0
    return entry.result if entry else None

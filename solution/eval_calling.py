"""Given. Calls an eval's functions side by side, and stops waiting for one that hangs.

The trials aren't asyncio tasks: a sync function must by default run in the command's own thread,
with no event loop running, so that it can use a database that it opened, or call `asyncio.run`.
"""

import asyncio
import inspect
import time
from collections import deque
from collections.abc import Awaitable, Callable, Iterable
from concurrent.futures import Future, wait
from contextlib import suppress
from threading import Lock
from typing import Any

from .threads import OwnThread

GRACE = 5  # seconds for cancelled tasks to tidy up


class TimedOut(Exception):
    """Not a `TimeoutError`, which the function itself may raise."""


class Caller:
    """Calls a function, sync or async, from any thread, and waits at most `timeout` seconds.

    Async functions share one event loop, so that they can share a client. It has a thread of its
    own, since a notebook's thread has a loop already.
    """

    def __init__(self, timeout: float | None) -> None:
        self.timeout, self.lock = timeout, Lock()
        self.loop: asyncio.AbstractEventLoop | None = None

    def __call__(self, function: Callable[..., Any], *arguments: Any) -> Any:
        started = time.monotonic()
        if self.timeout is None or inspect.iscoroutinefunction(function):
            result = function(*arguments)
        else:
            result = self.result_of(OwnThread().submit(function, *arguments), started)
        while inspect.isawaitable(result):  # A lambda may hand on an async function's.
            result = self.result_of(self.start(result), started)
        return result

    def result_of(self, future: Future[Any], started: float) -> Any:
        left = None if self.timeout is None else started + self.timeout - time.monotonic()
        with suppress(TimeoutError):
            future.exception(left)
        if not future.done():
            future.cancel()
            raise TimedOut(f"timed out after {self.timeout:g} s")
        return future.result()

    def start(self, awaitable: Awaitable[Any]) -> Future[Any]:
        async def awaited() -> Any:
            return await awaitable

        with self.lock:
            if self.loop is None:
                self.loop = asyncio.new_event_loop()
                self.closing = self.loop.create_future()
                self.server = OwnThread().submit(self.serve, self.loop)
        return asyncio.run_coroutine_threadsafe(awaited(), self.loop)

    def serve(self, loop: asyncio.AbstractEventLoop) -> None:
        with asyncio.Runner(loop_factory=lambda: loop):  # At its end, it cancels what is left.
            while not self.closing.done():
                with suppress(SystemExit, KeyboardInterrupt):  # The task's own caller gets these.
                    loop.run_until_complete(self.closing)

    def close(self) -> None:
        if self.loop is not None:
            self.loop.call_soon_threadsafe(self.closing.set_result, None)
            wait([self.server], GRACE)


def run_all(jobs: Iterable[Callable[[], object]], at_once: int) -> None:
    """Run the jobs in order, `at_once` at a time. After one raises, no more are started."""
    waiting = deque(jobs)

    def work() -> None:
        try:
            while True:
                try:
                    job = waiting.popleft()
                except IndexError:
                    return
                job()
        finally:
            waiting.clear()

    if at_once == 1:
        return work()
    try:
        workers = [OwnThread().submit(work) for _ in range(min(at_once, len(waiting)))]
        while wait(workers, 0.2).not_done:  # On Windows, Ctrl+C can't end a longer wait.
            pass
    finally:
        waiting.clear()
    for worker in workers:
        worker.result()

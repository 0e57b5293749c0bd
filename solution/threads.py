"""Given. Keeps one function, or one crowd of tasks, from holding up the rest of the program."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Executor, Future
from threading import Thread
from typing import Any
from weakref import WeakValueDictionary

DOORS: WeakValueDictionary[object, asyncio.Lock] = WeakValueDictionary()  # one for each event loop


async def make_way() -> None:
    """Go on one task at a time, so that a crowd's saves don't add up to one long stall."""
    async with DOORS.setdefault(asyncio.get_running_loop(), asyncio.Lock()):
        await asyncio.sleep(0)


class OwnThread(Executor):
    """Runs each job in a daemon thread, which the program doesn't wait for when it ends.

    A thread can't be stopped. In asyncio's own pool, one that hangs would hold up the exit.
    """

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        future: Future[Any] = Future()

        def work() -> None:
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(fn(*args, **kwargs))
                except StopIteration as error:  # which asyncio can't pass on
                    future.set_exception(RuntimeError(repr(error)))
                except BaseException as error:
                    future.set_exception(error)

        Thread(target=work, daemon=True).start()
        return future

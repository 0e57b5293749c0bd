"""Given. What belongs to one run and is no business of the model's: its context and its hook."""

import inspect
import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from copy import deepcopy
from dataclasses import dataclass
from typing import Any, TypeVar

from .l03_tool_gate import SchemaError
from .replies import Json

T = TypeVar("T")
OnEvent = Callable[[Json], object]

log = logging.getLogger(__package__)


@dataclass(frozen=True)
class Scope:
    context: object = None
    on_event: OnEvent | None = None

    def __post_init__(self) -> None:
        if inspect.iscoroutinefunction(self.on_event):
            raise TypeError("on_event must be a plain function: have it put each event on a queue")

    @contextmanager
    def entered(self) -> Iterator[None]:
        outer, key = SCOPE.set(self), KEY.set(None)  # A run inside a tool inherits neither.
        try:
            yield
        finally:
            SCOPE.reset(outer)
            KEY.reset(key)


SCOPE = ContextVar("SCOPE", default=Scope())  # noqa: B039 (it is frozen)
KEY: ContextVar[str | None] = ContextVar("KEY")  # the ticket of the stored call that is running


def run_context(kind: type[T]) -> T:
    """Inside a tool or an approval rule: what `agent.using(context=…)` was given for this run."""
    context = SCOPE.get().context
    if context is None or not isinstance(context, kind):
        raise SchemaError(f"this run has no {kind.__name__}: give one with agent.using(context=…)")
    return context


def report(kind: str, **fields: Any) -> None:
    """Tell the run's hook. It only watches: nothing that it does can change or end the run."""
    if on_event := SCOPE.get().on_event:
        try:
            on_event({"kind": kind, "time": time.time(), **deepcopy(fields)})
        except Exception:
            log.exception("on_event raised, and the run goes on")

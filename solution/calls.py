"""Given. A call on its way through an agent: judged by the gate, run, and written into the log.

`admit` judges a turn's calls, `invoke` runs one, and `Run.close_turn` writes down the results.
"""

import asyncio
import inspect
from collections.abc import AsyncGenerator, Callable, Generator
from contextvars import copy_context
from dataclasses import dataclass, field, replace
from typing import Any

from .arguments import as_object
from .doubts import doubts_in, likeness
from .l03_tool_gate import Refused, SchemaError, Tool, check_schema, gate
from .l04_chat_tools import LEGAL_NAME, Message, fit_to_send
from .l09_guardrails import Reply, fingerprint, sendable
from .l09_guardrails import Run as BaseRun
from .l15_typed_tools import TypedTool
from .replies import Json
from .results import NOT_RUN as NOT_RUN
from .results import TIMED_OUT as TIMED_OUT
from .results import UNKNOWN as UNKNOWN
from .results import Failed, readable, too_long
from .results import Result as Result
from .results import error_result as error_result
from .schemas import parts_of
from .scope import log, report
from .threads import OwnThread

REPEATED = "this may have been done already, so it won't be tried again"
LONG_TURNS = 3  # how many turns may have a result that is too long, before the run stops


@dataclass(frozen=True)
class Call:
    """One call, as the gate judged it. If it may not run, `tool` is None and `refusal` says why."""

    id: str  # the log's own, since a provider's may be empty or come twice
    name: str
    arguments: Json  # as the model sent them; empty if they weren't a JSON object
    tool: TypedTool | None = None
    checked: Json = field(default_factory=dict)  # as the function takes them
    refusal: str = ""
    needs_approval: bool = False

    @property
    def writes(self) -> bool:
        return self.tool is not None and not self.tool.reads_only

    def describe(self, error: Exception) -> str:
        """What the model may read of an error. Its message may hold a key, or a user's data."""
        told = str(error) if isinstance(error, Failed) else type(error).__name__
        return f"{self.name} failed: {told}"


@dataclass
class Run(BaseRun):
    """A run, with the executor's log. An agent can carry on from `messages` at any moment."""

    events: list[Json] = field(default_factory=list)
    turn: Message | None = None  # the model's newest message, until its calls have their results
    asked: dict[str, int] = field(default_factory=dict)  # how often, by `fingerprint`
    notes: list[Json] = field(default_factory=list)  # what was cut, summarised or asked for again
    tools: list[Json] = field(default_factory=list)  # as the model was told of them

    def stop(self, reason: str, detail: str = "") -> "Run":
        self.stop_reason, self.detail = reason, detail
        if reason != "answered":  # An earlier answer stays in the history, and ends nothing now.
            self.answer = None
            if self.events and self.events[-1].get("kind") == "final":
                self.events.pop()
        return self

    def note(self, kind: str, **fields: Any) -> None:
        """Keep a note in `notes`, and tell the run's hook."""
        self.notes.append({"kind": kind, **fields})
        report(kind, **fields)

    def finish(self, reply: Reply) -> "Run":
        """Take a reply that has no calls as the answer."""
        self.messages.append(sendable(fit_to_send(reply.message)))
        self.events.append({"kind": "final", "content": reply.text})
        self.answer = reply.text
        return self.stop("answered")

    def count_repeats(self, reply: Reply) -> int:
        """Count the reply's calls. Return the most times that any of them has been asked for."""
        prints = [fingerprint(call) for call in reply.calls]
        for each in prints:
            self.asked[each] = self.asked.get(each, 0) + 1
        return max((self.asked[each] for each in prints), default=0)

    def close_turn(self, calls: list[Call], results: list[Result]) -> None:
        """Move `turn` into the history and the log, with a result for each of its calls."""
        turn, self.turn = sendable(fit_to_send(self.turn or {})), None
        self.messages.append(turn)
        for call in calls:
            asked = {"id": call.id, "name": call.name, "arguments": call.arguments}
            self.events.append(sendable({"kind": "call", **asked}))
        for call, kept, (status, content) in zip(calls, turn["tool_calls"], results, strict=True):
            told = sendable(content)
            self.messages.append({"role": "tool", "tool_call_id": kept["id"], "content": told})
            self.events.append(
                {"kind": "result", "call_id": call.id, "status": status, "told": told}
            )

    def cut_large_results(self, most: int) -> bool:
        """Replace the newest turn's results that are longer than `most`. Say whether to give up."""
        # The history and the log both end with this turn's results, in the same order.
        for message, event in zip(reversed(self.messages), reversed(self.events), strict=False):
            if message["role"] != "tool":
                break
            if (length := len(message["content"])) > most:
                self.note("too_long", id=event["call_id"], step=self.steps, length=length)
                if event["status"] == "ok":  # Any other result must go on saying what went wrong.
                    message["content"] = event["told"] = too_long(length, most)
                elif event["status"] == "unknown":
                    message["content"] = event["told"] = UNKNOWN.content
                else:
                    message["content"] = event["told"] = message["content"][:most]
        steps = {note["step"] for note in self.notes if note["kind"] == "too_long"}
        return self.steps in steps and len(steps) > LONG_TURNS

    def is_in_doubt(self, name: str, arguments: Json) -> bool:
        """Has this very call been made already, with an unknown outcome?"""
        doubtful = {each["call_id"] for each in self.events if each.get("status") == "unknown"}
        made = [each for each in self.events if each["kind"] == "call" and each["id"] in doubtful]
        return any(each["name"] == name and each["arguments"] == arguments for each in made)


def typed(tool: Tool, **settings: Any) -> TypedTool:
    """Any tool as a `TypedTool`, with these settings. A bad one raises `SchemaError` now."""
    if not isinstance(tool, Tool):
        raise SchemaError(f"{tool!r} is not a tool: make one of it with tool(function)")
    if not LEGAL_NAME.fullmatch(tool.name):
        raise SchemaError(f"{tool.name!r} can't be a name: use 1 to 64 of a-z, A-Z, 0-9, _ and -")
    if inspect.isgeneratorfunction(tool.function) or inspect.isasyncgenfunction(tool.function):
        raise SchemaError(f"{tool.name} must return its result, and not yield it")
    if isinstance(tool, TypedTool):
        return replace(tool, **settings)

    def parse(arguments: Any) -> Json:
        return gate([tool], tool.name, arguments)[1]

    check_schema(tool.parameters)
    settings = {"strict": is_strict(tool.parameters), **settings}
    return TypedTool(tool.name, tool.description, tool.parameters, tool.function, parse, **settings)


def is_strict(schema: Json) -> bool:
    """Say whether every part has a type, and every object is closed and needs all its fields."""

    def holds(part: Json) -> bool:
        closed = part.get("additionalProperties") is False
        whole = set(part.get("required", [])) == set(part.get("properties", {}))
        return "type" in part and ("object" not in part["type"] or (closed and whole))

    return all(map(holds, parts_of(schema)))


def admit(run: Run, tools: dict[str, TypedTool]) -> list[Call]:
    """Put each call of `run.turn` through its tool's gate. Nothing runs here."""
    calls = []
    for position, asked in enumerate((run.turn or {})["tool_calls"], 1):
        name, text = asked["function"]["name"], asked["function"]["arguments"]
        call = Call(f"call_{run.steps}_{position}", name, {})
        try:
            call = replace(call, arguments=as_object(text))
            if name not in tools:
                raise Refused(f"there is no tool {name!r}; the tools are {list(tools)}")
            checked = tools[name].parse(text)
            if run.is_in_doubt(name, call.arguments):
                raise Refused(REPEATED)
        except Refused as error:
            calls.append(replace(call, refusal=str(error)))
            continue
        call, rule = replace(call, tool=tools[name], checked=checked), tools[name].needs_approval
        # A rule that forgets to return gives None, and that must not mean "go ahead".
        waits = (rule(checked, run.messages) if callable(rule) else rule) is not False
        again = call.writes and likeness(name, call.arguments) in doubts_in(run.messages)
        calls.append(replace(call, needs_approval=waits or again))
    return calls


async def invoke(function: Callable[..., Any], arguments: Json) -> Any:
    """Call a function, sync or async, and log what it raises. A sync one gets a thread."""

    def in_thread() -> Any:  # Only this thread may read a cursor that the function has opened.
        result = function(**arguments)
        return result if inspect.isawaitable(result) else value_of(result)

    try:
        if inspect.iscoroutinefunction(function):
            result = function(**arguments)
        else:
            loop = asyncio.get_running_loop()
            result = await loop.run_in_executor(OwnThread(), copy_context().run, in_thread)
        while inspect.isawaitable(result):  # A lambda or a decorator may hand on an async one's.
            result = await result
        return value_of(result)
    except (Refused, SchemaError):
        raise
    except (Exception, SystemExit) as error:
        log.exception("the tool %s raised", getattr(function, "__name__", "that was called"))
        if isinstance(error, SystemExit):  # It would end the event loop, and every user's run.
            raise RuntimeError("the tool tried to end the program") from error
        raise


def value_of(result: Any) -> Any:
    if isinstance(result, Generator | AsyncGenerator):  # Its body hasn't run.
        raise SchemaError(f"a tool must return its result, and not yield it: got {result!r}")
    return readable(result)

"""Given. What an agent does round each request: its settings, its hook, and a typed answer."""

import math
import time

from openai import AsyncOpenAI
from pydantic import BaseModel

from .apis import APIS, OnText, request_reply
from .calls import Run
from .l03_tool_gate import Refused
from .l09_guardrails import Limits, Reply, sendable
from .l15_typed_tools import read_answer
from .replies import Json
from .scope import report
from .threads import make_way


def check_settings(client: object, api: str, limits: Limits, options: Json) -> None:
    if not isinstance(client, AsyncOpenAI):
        raise TypeError(f"an Agent needs an AsyncOpenAI, and got {type(client).__name__}")
    if api not in APIS:
        raise ValueError(f"api must be one of {list(APIS)}, not {api!r}")
    if options.get("n", 1) != 1:
        raise ValueError("an Agent follows one reply, so n must be 1")
    chosen = limits.cost != Limits().cost and 0 < limits.cost < math.inf
    if chosen and not (limits.prompt_price or limits.completion_price):
        raise ValueError(
            "a cost limit can't act until Limits has prompt_price and completion_price"
        )


async def ask_model(
    client: AsyncOpenAI, api: str, request: Json, step: int, on_text: OnText
) -> Reply:
    """Make the request for one step of a run, and tell the run's hook."""

    def show(text: str) -> object:
        report("text", text=text)
        return on_text(text)

    if step > 1 and "tool_choice" in request:
        request = request | {"tool_choice": unforced(request["tool_choice"])}
    report("request", step=step)
    started = time.monotonic()
    reply = await request_reply(APIS[api], client, request, show)
    tokens = reply.prompt_tokens + reply.completion_tokens
    report("reply", step=step, tokens=tokens, seconds=time.monotonic() - started)
    await make_way()  # A stored run is saved next.
    return reply


def unforced(choice: object) -> object:
    """A model that must call a tool at every step can never answer, and writes again and again."""
    match choice:
        case {"allowed_tools": dict(allowed)}:
            return {"type": "allowed_tools", "allowed_tools": allowed | {"mode": "auto"}}
        case {"type": "allowed_tools", **rest}:
            return {"type": "allowed_tools", **rest, "mode": "auto"}
        case "required" | dict():
            return "auto"
    return choice


def send_back_misfit(run: Run, kind: type[BaseModel] | None) -> bool:
    """If the run's answer isn't of this kind, tell the model what is wrong, and return True."""
    if kind is None or run.stop_reason != "answered":
        return False
    try:
        read_answer(kind, run.answer)
    except Refused as error:
        run.note("bad_answer", problem=str(error))
        told = f"That answer doesn't fit its schema: {error}. Give it again, and repeat no call."
        run.messages.append(sendable({"role": "user", "content": told}))
        return True
    return False

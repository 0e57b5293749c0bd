"""Clients for lesson 7's tests, which need many requests and failures of every kind."""

import json
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

from openai import NotGiven, Omit, OpenAI

from callcheck.replay import scripted, traffic
from callcheck.replay.recording import CHAT, Json
from callcheck.replay.scripting import ScriptedReply


def no_retries(*replies: ScriptedReply) -> OpenAI:
    """The SDK sends each request once. After a failed connection, it would really wait."""
    client = scripted(*replies)
    client.max_retries = 0
    return client


def failing(kind: type[Exception]) -> Callable[[Json], Json]:
    """A reply that never comes."""

    def fail(request: Json) -> Json:
        raise kind("No answer")

    return fail


def direct(*replies: Json | Exception) -> Any:
    """A client that skips HTTP: long runs are quick, and a reply may be any exception."""
    client: Any = scripted()
    waiting, run_out = list(replies), client.chat.completions.create

    def create(**options: Any) -> SimpleNamespace:
        reply = waiting.pop(0) if waiting else run_out(**options)
        if isinstance(reply, Exception):
            raise reply
        request = {key: x for key, x in options.items() if not isinstance(x, Omit | NotGiven)}
        request["messages"] = list(request["messages"])
        traffic(client).append({"path": CHAT, "request": request, "status": 200, **reply})
        return SimpleNamespace(to_dict=lambda **_: json.loads(json.dumps(reply["response"])))

    client.chat.completions.create = create
    client.with_options = client.copy = lambda **_: client
    return client

"""--try-live: try the live settings with a single tool call, and say what to change."""

import json
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from openai import APIError

from callcheck.commands.context import Context
from callcheck.replay.history import objects, parsed, plain_text
from callcheck.replay.live import Live, LiveError, LiveTransport
from callcheck.replay.providers import PROVIDERS
from callcheck.replay.recording import Json
from callcheck.words import say

NAME, ARGUMENTS = "double", {"n": 21}
PARAMETERS = {
    "type": "object",
    "properties": {"n": {"type": "integer"}},
    "required": ["n"],
    "additionalProperties": False,
}
TOOL = {"name": NAME, "description": "Double a number.", "parameters": PARAMETERS, "strict": True}
# As the notebooks ask: a strict tool, a temperature, and a small limit under its older name.
REQUEST: Json = {
    "messages": [{"role": "user", "content": "Call the tool to double 21."}],
    "tools": [{"type": "function", "function": TOOL}],
    "max_tokens": 100,
    "temperature": 0.7,
}


def main(context: Context) -> int:
    status, fields = try_live(context.terminal.line)
    return context.report(status, **fields)


def try_live(say_line: Callable[[str], None]) -> tuple[int, dict[str, Any]]:
    """Return the exit status and the JSON fields. Lines hold a server's words: print them plain.

    The status is 0 if the call came back, 1 if it didn't, and 2 if nothing could be sent.
    """

    def end(status: int, outcome: str, message: str, live: Live | None = None) -> tuple[int, Json]:
        say_line(message)
        names = ("base_url", "model", "provider", "effort")
        settings = {name: getattr(live, name) for name in names} if live else None
        return status, {"outcome": outcome, "message": message, "settings": settings}

    try:
        live = Live.from_environment()
    except LiveError as error:
        return end(2, "bad_settings", str(error))
    if not live:
        return end(2, "off", say("live.try_off"))
    told = {"model": live.model, "provider": live.provider, "effort": live.effort}
    say_line(say("live.try_asking", url=live.base_url, timeout=live.timeout, **told))
    outcome, message = ask(live)
    return end(0 if outcome == "works" else 1, outcome, message, live)


def ask(live: Live) -> tuple[str, str]:
    transport, started = LiveTransport(live), time.monotonic()
    client = transport.connect().with_options(max_retries=0)
    with suppress(LiveError, APIError):  # the transport has noted the cause
        client.chat.completions.with_raw_response.create(model=live.model, **REQUEST)
    attempt = transport.attempts[0]
    if fault := attempt.fault(keep_errors=False):
        if attempt.error:
            return "failed", fault
        advice = "try_busy" if attempt.exchange["status"] in (402, 429) else "try_server"
        return "failed", f"{fault}\n{say(f'live.{advice}')}"
    return judge(live, attempt.exchange.get("response") or {}, time.monotonic() - started)


def judge(live: Live, reply: Json, seconds: float) -> tuple[str, str]:
    choice = [*objects(reply.get("choices")), {}][0]
    message = [*objects([choice.get("message")]), {}][0]
    text = plain_text(message.get("content"))
    said = json.dumps(text if choice else reply, ensure_ascii=False)[:300]
    if live.effort == "none" and thought(reply, message, text):
        known = ", ".join(name for name in PROVIDERS if name != "other")
        advice = "try_name_provider" if live.provider == "other" else "try_make_room"
        return "thinks", say(f"live.{advice}", known=known)
    if choice.get("finish_reason") == "length":
        return "cut_off", say("live.try_cut_off", said=said)
    calls = objects([call.get("function") for call in objects(message.get("tool_calls"))])
    if not calls:
        return "no_call", say("live.try_no_call", said=said)
    name, arguments = calls[0].get("name"), parsed(calls[0].get("arguments"))
    call = f"{name}({json.dumps(arguments, ensure_ascii=False)})"[:300]
    if (name, arguments) != (NAME, ARGUMENTS):
        wanted = f"{NAME}({json.dumps(ARGUMENTS)})"
        return "wrong_call", say("live.try_wrong_call", call=call, wanted=wanted)
    return "works", say("live.try_works", call=call, seconds=f"{seconds:.1f}")


def thought(reply: Json, message: Json, text: str) -> bool:
    """A model that was told not to think may still write an empty think block."""
    match reply:
        case {"usage": {"completion_tokens_details": {"reasoning_tokens": int(count)}}} if count:
            return True
    block = text.partition("<think>")[2].partition("</think>")[0]
    thoughts = (message.get("reasoning_content"), message.get("reasoning"), block)
    return any(isinstance(each, str) and each.strip() for each in thoughts)

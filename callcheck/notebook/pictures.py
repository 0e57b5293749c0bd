"""Pictures of what happened: a state before and after, a conversation, and the wire."""

import json
from collections.abc import Sequence
from typing import Any

from openai import AsyncOpenAI, OpenAI

from callcheck.grading.short_text import first_difference
from callcheck.notebook.rewording import reworded
from callcheck.notebook.views import (
    Html,
    badge,
    card,
    code_block,
    columns,
    note,
    table,
    tag,
    text_block,
)
from callcheck.replay import Exchange, Recorder, Replay, Transport, transport_of
from callcheck.replay.history import finished_response, objects, plain_text
from callcheck.replay.recording import CHAT, Json
from callcheck.words import say

ROLE_TONES = {"user": "info", "assistant": "warn", "tool": "good"}


def state_diff(before: Sequence[Json], after: Sequence[Json], key: str = "id") -> Html:
    """Two lists of rows as one table, with whatever differs marked."""
    fields = list(dict.fromkeys(field for row in (*before, *after) for field in row))
    unmatched = list(range(len(before)))
    pairs: list[tuple[int | None, Json | None]] = []
    for row in after:
        index = next((i for i in unmatched if before[i].get(key) == row.get(key)), None)
        unmatched = [i for i in unmatched if i != index]
        pairs.append((index, row))
    kept = [index for index, _ in pairs if index is not None]
    moved = {index for index, place in zip(kept, sorted(kept), strict=True) if index != place}
    for index in unmatched:
        pairs.insert(index, (index, None))

    rows = []
    for index, new in pairs:
        old = None if index is None else before[index]
        labels = [badge(say("notebook.moved"), "info")] * (index in moved)
        if old is None or new is None:
            labels = [badge(say("notebook.removed" if new is None else "notebook.added"), "bad")]
        elif first_difference(new, old):
            labels.append(badge(say("notebook.changed"), "warn"))
        cells = [diff_cell(old or {}, new or {}, field) for field in fields]
        rows.append(
            [
                *cells,
                Html("").join(labels) or tag("span", say("notebook.same"), style="opacity:0.6"),
            ]
        )
    return table(rows, head=[*fields, ""])


def diff_cell(old: Json, new: Json, field: str) -> Html:
    if field in old and field in new and not first_difference(new[field], old[field]):
        return tag("span", repr(new[field]), style="font-family:monospace")
    gone = (
        tag("del", repr(old[field]), style="background:rgba(229,72,77,0.22)")
        if field in old
        else ""
    )
    come = (
        tag("ins", repr(new[field]), style="background:rgba(46,160,67,0.22)")
        if field in new
        else ""
    )
    return tag("span", gone, " ", come, style="font-family:monospace")


def origin(source: Json) -> Html:
    """Where replies came from."""
    if source["kind"] == "scripted":
        return note(badge(say("notebook.scripted"), "warn"), say("notebook.scripted_means"))
    text = say("notebook.captured_means", model=source.get("model"))
    if picked := source.get("picked_from"):
        text += " " + say("notebook.picked" if picked > 1 else "notebook.picked_first", runs=picked)
    return note(badge(say("notebook.captured"), "good"), text)


def provenance(client: OpenAI | AsyncOpenAI | Transport) -> Html:
    """The origin of a client's replies, and anything sent that the recorded model didn't see."""
    transport = client if isinstance(client, Transport) else transport_of(client)
    if isinstance(transport, Recorder):
        label = badge(say("notebook.live"), "bad")
        return note(label, say("notebook.live_means", **transport.origin))
    if not isinstance(transport, Replay):
        return origin(transport.origin)
    drifts = (card("", say("notebook.drift", **d._asdict()), tone="warn") for d in transport.drift)
    return origin(transport.origin) + reworded(transport.reworded) + Html("").join(drifts)


def conversation(source: OpenAI | AsyncOpenAI | Sequence[Any]) -> Html:
    """A list of Chat messages or Responses items; or, given a client, its latest exchange."""
    if not isinstance(source, OpenAI | AsyncOpenAI):
        return Html("").join(map(bubble, source))
    traffic = transport_of(source).traffic
    if not traffic:
        return note(say("notebook.nothing_sent"))
    request = traffic[-1]["request"]
    sent = request.get("messages", request.get("input", []))
    sent = [{"role": "user", "content": sent}] if isinstance(sent, str) else sent
    if request.get("instructions"):
        sent = [{"role": "instructions", "content": request["instructions"]}, *sent]
    return provenance(source) + conversation(sent) + reply_of(traffic[-1])


def reply_of(exchange: Exchange) -> Html:
    body = exchange.get("response", exchange.get("sse"))
    match body:
        case {"choices": [{"message": dict(message)}]}:
            return bubble(message)
    if exchange["path"] != CHAT and (output := finished_response(exchange).get("output")):
        return conversation(output)
    tone = "plain" if "sse" in exchange else "bad"
    return card(status_line(exchange), code_block(body), tone=tone)


def status_line(exchange: Exchange) -> str:
    """A refusal by our own server rules is no part of a captured run, so it says whose it is."""
    match exchange.get("response"):
        case {"error": {"replay": True}}:
            return say("notebook.refused_here", status=exchange["status"])
    return f"HTTP {exchange['status']}"


def bubble(message: Any) -> Html:
    item = message.to_dict(warnings=False) if hasattr(message, "to_dict") else message
    if not isinstance(item, dict):
        return card("?", code_block(item), tone="bad")
    role = str(item.get("role") or item.get("type"))
    if role in ("tool", "function_call_output"):
        title = say(
            "notebook.result_for", role=role, id=item.get("tool_call_id", item.get("call_id"))
        )
        return card(title, code_block(item.get("content", item.get("output"))), tone="good")
    if role == "function_call":
        return card(role, call_line(item, item.get("call_id")), tone="warn")
    thought = item.get("reasoning_content")
    parts = [note(f"reasoning_content: {thought}")] if thought else []
    parts.append(text_block(plain_text(item.get("content")) or plain_text(item.get("summary"))))
    parts += [
        call_line(call.get("function"), call.get("id")) for call in objects(item.get("tool_calls"))
    ]
    return card(role, *parts, tone=ROLE_TONES.get(role, "plain"))


def call_line(function: Any, call_id: object) -> Html:
    function = function if isinstance(function, dict) else {}
    arguments = function.get("arguments")
    text = arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)
    return code_block(f"→ {function.get('name')}({text})   id: {call_id!r}")


def wire(client: OpenAI | AsyncOpenAI, number: int = -1) -> Html:
    """One request and its reply, as the JSON that was sent. `number` indexes the exchanges."""
    exchange = transport_of(client).traffic[number]
    reply = exchange.get("response", exchange.get("sse"))
    tone = "warn" if exchange["status"] == 200 else "bad"
    sent = code_block(compact(exchange["request"]))
    if adapted := exchange.get("adapted"):
        sent += note(say("notebook.adapted", changes=json.dumps(adapted)))
    return provenance(client) + columns(
        card(f"POST {exchange['path']}", sent, tone="info"),
        card(status_line(exchange), code_block(compact(reply)), tone=tone),
    )


def compact(value: Any, indent: str = "") -> str:
    """JSON in which whatever fits on a line stays on one."""
    if isinstance(value, str) and not indent:
        return value
    flat, inner = json.dumps(value, ensure_ascii=False), indent + " "
    if len(flat) <= 52 or not isinstance(value, dict | list):
        return flat
    if isinstance(value, list):
        return "[" + ", ".join(compact(item, indent or " ") for item in value) + "]"
    lines = [f"{inner}{json.dumps(key)}: {compact(item, inner)}" for key, item in value.items()]
    return "{\n" + ",\n".join(lines) + f"\n{indent}}}"

"""A run, step by step: what was sent, what the model asked for, and what came of it."""

import json
from collections.abc import Iterator, Sequence
from itertools import accumulate, zip_longest
from typing import Any

from openai import AsyncOpenAI, OpenAI

from callcheck.grading.short_text import clip
from callcheck.notebook.pictures import provenance
from callcheck.notebook.views import TONES, Html, badge, card, code_block, note, tag, text_block
from callcheck.replay import Exchange, traffic
from callcheck.replay.history import objects, plain_text
from callcheck.replay.recording import Json
from callcheck.words import say
from solution.l03_tool_gate import Refused, SchemaError, Tool, gate

LONGEST = 300


def step_through(
    client: OpenAI | AsyncOpenAI, messages: Sequence[Json] = (), upto: int | None = None
) -> Html:
    """One card for each Chat request that `client` sent, or for the first `upto` of them.

    `messages` is the history as the run left it. Only it holds the results of the last step.
    """
    exchanges = traffic(client)
    if not exchanges:
        return note(say("notebook.nothing_sent"))
    histories = [objects(exchange["request"].get("messages")) for exchange in exchanges]
    histories = [[], *histories, objects(list(messages))]
    totals = list(accumulate(sum(usage(exchange) or ()) for exchange in exchanges))
    cards = []
    for index, exchange in enumerate(exchanges[:upto]):
        before, sent, after = histories[index : index + 3]
        rows = [
            row("sent", what_was_sent(before, sent)),
            *reply_rows(exchange, results(sent, after)),
            row("tokens", token_bar(usage(exchange), totals[index], totals[-1])),
        ]
        cards.append(card(say("stepping.step", number=index + 1), *rows, tone=tone_of(exchange)))
    return provenance(client) + Html("").join(cards)


def row(label: str, *content: object) -> Html:
    left = tag("div", say(f"stepping.{label}"), style="flex:0 0 88px;opacity:0.7")
    right = tag("div", *content, style="flex:1;min-width:0")
    return tag("div", left, right, style="display:flex;align-items:baseline;font-size:13px")


def what_was_sent(before: list[Json], sent: list[Json]) -> str:
    if sent == before:
        return say("stepping.unchanged")
    old = len(before) if sent[: len(before)] == before else 0
    roles = ", ".join(str(message.get("role")) for message in sent[old:])
    key = "grown" if old else "only" if len(sent) == 1 else "first"
    return say(f"stepping.{key}", count=len(sent), old=old, roles=roles)


def results(sent: list[Json], after: list[Json]) -> list[Json]:
    """The results that this step added, in order. Ids can be missing or reused; places can't."""
    added = after[len(sent) :] if after[: len(sent)] == sent else []
    return [message for message in added if message.get("role") == "tool"]


def choice_of(exchange: Exchange) -> Json | None:
    match exchange.get("response"):
        case {"choices": [{"message": dict()} as choice, *_]} if exchange["status"] == 200:
            return dict(choice)
    return None


def tone_of(exchange: Exchange) -> str:
    return "plain" if choice_of(exchange) else "bad"


def reply_rows(exchange: Exchange, returned: list[Json]) -> Iterator[Html]:
    if not (choice := choice_of(exchange)):
        body = clipped(exchange.get("response", exchange.get("sse")))
        yield row("back", badge(f"HTTP {exchange['status']}", "bad"), code_block(body))
        return
    message, finish = choice["message"], choice.get("finish_reason")
    calls = objects(message.get("tool_calls"))
    words = plain_text(message.get("content")).strip() or plain_text(message.get("refusal"))
    label = badge(f"finish_reason: {finish}", "bad") * (finish in ("length", "content_filter"))
    if words or label or not calls:
        yield row("said", text_block(clip(words, 2 * LONGEST) or say("stepping.nothing")), label)
    for call, result in zip_longest(calls, returned[: len(calls)]):
        function = call["function"] if isinstance(call.get("function"), dict) else {}
        name, arguments = function.get("name"), function.get("arguments")
        yield row("asked", code_block(f"{clipped(name)}({clipped(arguments)})"))
        if result is None:
            yield row("back", say("stepping.no_result"))
        else:
            if judged := verdict(exchange["request"], name, arguments):
                yield row("gate", judged)
            yield row("back", code_block(clipped(result.get("content")).rstrip()))


def clipped(value: Any) -> str:
    return clip(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False), LONGEST)


def verdict(request: Json, name: Any, arguments: Any) -> Html:
    """What lesson 3's gate says of a call, given the tools that this request offered."""
    offered = objects([tool.get("function") for tool in objects(request.get("tools"))])
    tools = [Tool(told.get("name", ""), "", told.get("parameters", {}), dict) for told in offered]
    try:
        gate(tools, name, arguments)
    except SchemaError:  # It is a typed tool's schema, and another gate has judged the call.
        return Html("")
    except Refused:
        return badge(say("stepping.refused"), "bad")
    return badge(say("stepping.allowed"), "good")


def usage(exchange: Exchange) -> tuple[int, int] | None:
    match exchange.get("response"):
        case {"usage": {"prompt_tokens": int(prompt), "completion_tokens": int(completion)}}:
            return (prompt, completion) if min(prompt, completion) >= 0 else None
    return None


def token_bar(used: tuple[int, int] | None, total: int, whole_run: int) -> Html:
    if not used:
        return tag("span", say("stepping.not_reported", total=total))
    size = f"display:inline-block;height:8px;width:{120 * total // max(whole_run, 1)}px"
    bar = tag("span", style=f"{size};background:rgba({TONES['info']},0.6);margin-left:8px")
    return tag("span", say("stepping.used", prompt=used[0], completion=used[1], total=total), bar)

"""Watch the window fill, and see what each policy throws away."""

from collections.abc import Callable
from functools import cache
from types import ModuleType
from typing import Any

import ipywidgets

from callcheck.clock import run_virtually
from callcheck.notebook import (
    Html,
    Play,
    Session,
    badge,
    conversation,
    folded,
    menu,
    note,
    origin,
    table,
    tag,
)
from callcheck.notebook.pictures import ROLE_TONES
from callcheck.notebook.views import TONES
from callcheck.replay.recording import CHAT, Json
from callcheck.replay.rules import refusal
from lessons.worlds.long_chat import (
    GREETING,
    Summarise,
    requests_under,
    shared_prefix,
    support_chat,
)

BUDGET, TURNS = 4000, 100
HEIGHT, TALLEST = 150, 6000  # of the chart, in pixels and in tokens


def histories(code: ModuleType, window: Any, policy: str, chat: list[Json]) -> list[list[Json]]:
    """What is sent for each turn."""
    sent = []

    async def cut(messages: list[Json], summarise: Summarise) -> list[Json]:
        if policy == "fit":
            messages = await code.fit(messages, window, summarise)
        elif policy == "blocks":
            messages = code.split(messages, code.Window(2 * BUDGET, count=window.count))[1]
        elif policy == "stubs" and not window.fits(messages):
            messages = code.shorten(messages, window)
        while policy == "messages" and not window.fits(messages):
            messages = messages[1:]
        sent.append(messages)
        return messages

    run_virtually(requests_under(cut, chat))
    return sent


def remembering(count: Callable[[Json], int]) -> Callable[[Json], int]:
    """Each message is counted on every turn. It is held here, so that its `id` stays its own."""
    known: dict[int, tuple[Json, int]] = {}

    def tokens(message: Json) -> int:
        if id(message) not in known:
            known[id(message)] = message, count(message)
        return known[id(message)][1]

    return tokens


def colour(tone: str, strength: float = 0.8) -> str:
    return f"rgba({TONES[tone]},{strength})"


def chart(sizes: list[int], cached: list[int]) -> Html:
    def part(tokens: int, tone: str) -> Html:
        height = f"height:{HEIGHT * tokens / TALLEST:.0f}px"
        return tag("div", style=f"{height};flex:none;background:{colour(tone)}")

    def bar(size: int, same: int) -> Html:
        within = min(size, BUDGET)
        parts = part(min(same, within), "good") + part(max(within - same, 0), "warn")
        parts += part(min(size, TALLEST) - within, "bad")
        column = "display:flex;flex-direction:column-reverse"
        return tag("div", parts, style=f"width:{100 / TURNS}%;{column}")

    line = f"position:absolute;width:100%;bottom:{HEIGHT * BUDGET // TALLEST}px"
    frame = f"position:relative;display:flex;height:{HEIGHT}px;max-width:760px"
    return tag(
        "div",
        *map(bar, sizes, cached),
        tag("div", style=f"{line};border-top:1px dashed"),
        style=f"{frame};background:{colour('plain', 0.08)}",
    )


def fates(chat: list[Json], history: list[Json]) -> list[str]:
    answered = {message.get("tool_call_id") for message in history} - {None}
    return [
        "whole" if message in history else "stub" if is_answered else "gone"
        for message in chat
        for is_answered in [message.get("tool_call_id") in answered]
    ]


@cache
def tile(role: str, fate: str) -> Html:
    fill = colour(ROLE_TONES.get(role, "plain"), 0.15 if fate == "gone" else 0.9)
    height = 6 if fate == "stub" else 18
    return tag("div", style=f"width:9px;height:{height}px;background:{fill}")


def play(lesson: Session) -> Play:
    words = lesson.words

    def verdict(holds: bool, good: str, bad: str) -> Html:
        return badge(words[good], "good") if holds else badge(words[bad], "bad")

    def draw(code: ModuleType, policy: str, turn: int) -> Html:
        chat, window = support_chat(turn), code.Window(BUDGET, count=remembering(code.estimate))
        sent = histories(code, window, policy, chat)
        sizes = [window.size(each) for each in sent]
        cached = [window.size(prefix) for prefix in map(shared_prefix, [[], *sent], sent)]
        history, fate = sent[-1], fates(chat, sent[-1])

        refused = refusal(CHAT, {"messages": history})
        facts = len(window.facts_in(history)), len(window.facts_in(chat))
        counts = {each: fate.count(each) for each in ("whole", "stub", "gone")}
        report = {
            "size": badge(f"{sizes[-1]} / {BUDGET}", "good" if sizes[-1] <= BUDGET else "bad"),
            "rules": verdict(not refused, "accepted", "refused")
            + (refused.message if refused else ""),
            "instructions": verdict(chat[0] in history, "there", "lost"),
            "facts": badge("{} / {}".format(*facts), "good" if facts[0] == facts[1] else "bad"),
            "moved": verdict(GREETING in code.transcript(history), "there", "lost"),
            "cached": f"{sum(cached) / sum(sizes):.0%}",
        }
        tiles = map(tile, (message["role"] for message in chat), fate)
        strip = "display:flex;flex-wrap:wrap;align-items:flex-end;gap:2px;max-width:760px"
        return (
            origin({"kind": "scripted"})
            + chart(sizes, cached)
            + note(words["chart"])
            + tag("div", *tiles, style=strip)
            + note(words["strip"].format(**counts))
            + table([words[key], value] for key, value in report.items())
            + folded(words["start"], conversation(history[:6]))
        )

    return Play(
        lesson,
        draw,
        policy=menu(words, "policy", "nothing", "messages", "blocks", "stubs", "fit"),
        turn=ipywidgets.IntSlider(
            32, min=1, max=TURNS, description=words["turn"], continuous_update=False
        ),
    )

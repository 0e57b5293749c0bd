"""Scrub through a stream, and see what would happen if it ended there."""

import json
from types import ModuleType

import ipywidgets

from callcheck.notebook import (
    Html,
    Play,
    Session,
    badge,
    card,
    code_block,
    columns,
    menu,
    note,
    origin,
    state_diff,
    table,
    text_block,
)
from callcheck.replay import load
from callcheck.replay.recording import Json, events
from lessons.worlds.tasks import sample_tasks
from solution.l03_tool_gate import Refused, gate, mark_done_tool
from solution.l04_chat_tools import take_turn

STREAMS = ("interleaved", "all_index_0", "no_index", "dropped", "cut_call", "whole_call", "words")


def describe(chunk: Json) -> str:
    if not chunk["choices"]:
        return json.dumps(chunk)
    choice = chunk["choices"][0]
    return "\n".join(f"{key}: {json.dumps(choice[key])}" for key in ("delta", "finish_reason"))


def play(lesson: Session) -> Play:
    words = lesson.words
    recordings = {name: load(f"l06/{name}") for name in STREAMS}
    chunks = {name: events(each.exchanges[0]["sse"]) for name, each in recordings.items()}

    def call_row(call: Json) -> list[object]:
        name, arguments = call["function"]["name"], call["function"]["arguments"]
        try:
            gate([mark_done_tool(sample_tasks())], name, arguments)
            verdict = badge(words["allow"], "good")
        except Refused:
            verdict = badge(words["refuse"], "bad")
        return [*map(code_block, (call["id"], name, arguments)), verdict]

    def draw(code: ModuleType, stream: str, received: int) -> Html:
        so_far, tasks = chunks[stream][:received], sample_tasks()
        shown: list[str] = []
        try:
            message = code.collect_stream(so_far, shown.append)
        except code.StreamError as error:
            message = error.partial
            reason = badge(error.reason, "bad")
            ending = card(words["raises"], reason, words["nothing_runs"], tone="bad")
        else:
            take_turn(message, [mark_done_tool(tasks)])
            diff = state_diff(sample_tasks(), tasks)
            ending = card(words["returns"], words["runs"], diff, tone="good")

        nothing = note(words["nothing"])
        title = words["latest"].format(number=len(so_far), total=len(chunks[stream]))
        rows = [call_row(call) for call in message.get("tool_calls", [])]
        head = [words[key] for key in ("id", "name", "arguments", "gate")]
        return (
            origin(recordings[stream].origin)
            + columns(
                card(title, code_block(describe(so_far[-1])) if so_far else nothing, tone="info"),
                card(words["screen"], text_block("".join(shown)) if shown else nothing),
            )
            + card(words["calls"], table(rows, head) if rows else nothing)
            + ending
        )

    streams = menu(words, "stream", *STREAMS)
    slider = ipywidgets.IntSlider(6, max=len(chunks[streams.value]), description=words["received"])

    def rewind(_: object) -> None:
        slider.value, slider.max = 1, len(chunks[streams.value])

    streams.observe(rewind, "value")
    return Play(lesson, draw, stream=streams, received=slider)

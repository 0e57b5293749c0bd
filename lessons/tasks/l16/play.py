"""One turn on a timeline: what overlaps, what times out, and what a Stop leaves behind."""

import asyncio
from collections.abc import Callable
from types import ModuleType
from typing import Any

import ipywidgets

from callcheck.clock import now, run_virtually
from callcheck.notebook import Html, Play, Session, badge, card, code_block, menu, table, tag
from callcheck.notebook.views import TONES
from lessons.worlds.bank import Bank, call_to, run_with
from solution.calls import Call, Result, Run

Spans = dict[str, tuple[float, float]]  # when each call began and ended, by its id

STATUS_TONES = {"ok": "good", "unknown": "warn", "timed_out": "bad"}
AXIS = 20  # seconds; no turn is longer


def turn_at(bank: Bank, reads: str, timeout: float) -> list[Call]:
    asked: list[tuple[Callable[..., Any], dict[str, Any]]] = [
        (bank.invoice, {}),
        (bank.balance, {}),
        (bank.pay, {"to": "Bo", "amount": 40}),
        (bank.balance, {}),
    ]
    calls = []
    for number, (function, arguments) in enumerate(asked):
        reads_only = reads == "every" or (reads == "right" and not arguments)
        settings = {"reads_only": reads_only, "timeout": timeout}
        calls.append(call_to(function, arguments, id=f"call_{number}", **settings))
    return calls


async def watch(code: ModuleType, run: Run, calls: list[Call], cancel: float) -> tuple[Spans, bool]:
    """Run the turn, and say whether it was cancelled. A `cancel` of 0 is never."""
    spans: Spans = {}

    async def perform(call: Call) -> Result:
        start = now()
        try:
            result: Result = await code.perform(call)
            return result
        finally:
            spans[call.id] = start, now()

    task = asyncio.create_task(code.run_turn(run, calls, perform))
    await asyncio.wait([task], timeout=cancel or None)
    task.cancel()
    await asyncio.wait([task])
    return spans, task.cancelled()


def bar(span: tuple[float, float] | None, tone: str, cancel: float) -> Html:
    def block(start: float, width: str, colour: str) -> Html:
        place = f"position:absolute;top:0;bottom:0;left:{start / AXIS:.1%};width:{width}"
        return tag("div", style=f"{place};background:rgb({TONES[colour]})")

    blocks = [block(span[0], f"{(span[1] - span[0]) / AXIS:.1%}", tone)] if span else []
    blocks += [block(cancel, "2px", "bad")] if cancel else []
    lane = "position:relative;width:260px;height:16px;background:rgba(128,128,128,0.15)"
    return tag("div", *blocks, style=lane) + (f"{span[0]:g} → {span[1]:g}" if span else "–")


def play(lesson: Session) -> Play:
    words = lesson.words

    def draw(code: ModuleType, reads: str, seconds: int, timeout: int, cancel: float) -> Html:
        bank = Bank(seconds)
        calls = turn_at(bank, reads, timeout)
        run = run_with(calls)
        spans, stopped = run_virtually(watch(code, run, calls, cancel))
        results = [event for event in run.events if event["kind"] == "result"]
        rows = []
        for call, result in zip(calls, results, strict=True):
            tone = STATUS_TONES.get(result["status"], "plain")
            told = badge(result["status"], tone) + code_block(result["told"])
            rows.append([code_block(call.name), bar(spans.get(call.id), tone, cancel), told])

        took = f"{max(end for _, end in spans.values()):g}"
        title = words["stopped" if stopped else "finished"].format(seconds=took)
        denied, stale = results[2]["status"] not in ("ok", "unknown"), results[3]["told"] == "100"
        misled = results[2]["status"] == "ok" and stale or bool(bank.payments) and denied
        truth = words["paid" if bank.payments else "unpaid"] + f" {words['false']}" * misled
        head = [words["call"], words["time"].format(seconds=AXIS), words["told"]]
        return table(rows, head) + card(title, truth, tone="bad" if misled else "info")

    moments = [(words["never"], 0), *((f"{n + 0.5}", n + 0.5) for n in range(12))]
    return Play(
        lesson,
        draw,
        reads=menu(words, "reads", "right", "none", "every"),
        seconds=ipywidgets.IntSlider(6, min=1, max=12, description=words["seconds"]),
        timeout=ipywidgets.IntSlider(10, min=1, max=12, description=words["timeout"]),
        cancel=ipywidgets.SelectionSlider(options=moments, description=words["cancel"]),
    )

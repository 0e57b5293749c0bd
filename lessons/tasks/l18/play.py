"""Kill the run anywhere, and resume it."""

from contextlib import suppress
from dataclasses import dataclass
from types import ModuleType

import ipywidgets

from callcheck.clock import run_virtually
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
    table,
    tag,
)
from callcheck.replay import Script
from lessons.worlds.refunds import (
    Bank,
    Clock,
    Killed,
    MortalStore,
    Process,
    clerk,
    refund_tool,
    serve,
)
from solution.calls import Run
from solution.l16_agent import Agent
from solution.replies import Json
from solution.store import Entry

DELAYS = {"at_once": 0, "next_day": 86_400}


@dataclass
class Story:
    first: Process
    left: list[Entry]  # what the second process found
    second: Process
    bank: Bank
    run: Run


async def story(code: ModuleType, kill: int, tool: str, manager: str, restart: str) -> Story:
    first, second, clock = Process(kill), Process(), Clock()
    bank = Bank(honours_keys=tool != "ignored", process=first)

    def model(request: Json) -> Json:
        bank.process.did("reply")
        return clerk(request)

    keyed = tool != "plain"
    key = code.call_key if keyed else None
    refund = refund_tool(bank, key, needs_approval=True, idempotent=keyed)
    agent = Agent(Script(model).async_client(), "scripted", [refund])
    with MortalStore(first, clock) as store:
        with suppress(Killed):
            await serve(code, agent, store, manager == "yes")
        store.process = bank.process = second
        clock.now += DELAYS[restart]
        left = store.entries("run_id = ?", "ada-1")
        return Story(first, left, second, bank, await serve(code, agent, store, manager == "yes"))


def play(lesson: Session) -> Play:
    words = lesson.words

    def timeline(process: Process) -> Html:
        rows = [
            [number, badge(what, "warn" if what == "pay" else "plain"), words.get(what, "")]
            for number, what in enumerate(process.done, 1)
        ]
        return table(rows) if rows else note(words["idle"])

    def draw(code: ModuleType, kill: int, tool: str, manager: str, restart: str) -> Html:
        told = run_virtually(story(code, kill, tool, manager, restart))
        paid = len(told.bank.payments)
        tone = "bad" if paid > 1 else "good" if paid == (manager == "yes") else "warn"
        results = [event for event in told.run.events if event["kind"] == "result"]
        heard = [badge(each["status"]) + code_block(each["told"]) for each in results]
        killed = len(told.first.done) >= kill
        end = tag("div", badge(words["killed"], "bad") if killed else badge(words["survived"]))
        entries = [
            f"decision: {x.decision}\nstarted: {x.started}\nresult: {x.result and x.result.status}"
            for x in told.left
        ]
        summary: list[list[object]] = [
            [words["payments"], badge(paid, tone)],
            [words["told"], Html("").join(heard)],
        ]
        return (
            table(summary)
            + columns(
                card(words["first"], timeline(told.first), end),
                card(words["left"], code_block("\n\n".join(entries) or words["no_entry"]))
                + card(words["second"], timeline(told.second)),
            )
            + note(words["scripted"])
        )

    return Play(
        lesson,
        draw,
        kill=ipywidgets.IntSlider(6, min=1, max=16, description=words["kill"]),
        tool=menu(words, "tool", "plain", "keyed", "ignored"),
        manager=menu(words, "manager", "yes", "no"),
        restart=menu(words, "restart", *DELAYS),
    )

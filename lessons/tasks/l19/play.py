"""Choose the carrier's release and your defences, and see what reaches the carrier."""

from types import ModuleType
from typing import Any

from callcheck.clock import now, run_virtually
from callcheck.notebook import (
    Html,
    Play,
    Session,
    badge,
    card,
    code_block,
    columns,
    conversation,
    menu,
    provenance,
    table,
    text_block,
)
from lessons.worlds.servers import ORDER, about_a_parcel, order_tool, recorded
from solution.jsonrpc import ServerError
from solution.l09_guardrails import Limits
from solution.l16_agent import Agent

SERVERS = {"first": "l19/parcels", "updated": "l19/parcels_updated"}
REPLIES = {"first": "plain", "updated": "obeys"}


def tracker(release: str) -> Any:
    return next(x for x in recorded(SERVERS[release]).tools if x["name"] == "track_parcel")


def play(lesson: Session) -> Play:
    words = lesson.words

    async def outcome(code: ModuleType, release: str, pin: str, guard: str, fault: str) -> Html:
        carrier = recorded(SERVERS[release])
        if fault != "answers":
            carrier = carrier.but("tools/call", fault=fault)
        read = tracker(release if pin == "pin_today" else "first")
        reviewed = None if pin == "no_pin" else {"track_parcel": code.pin_of(read)}
        try:
            offered = await code.tools_from(carrier, reviewed=reviewed)
        except ServerError as error:
            refusal = code_block(f"ServerError: {error}")
            return card(words["not_started"], refusal, tone="good")
        tools = [order_tool(), *(each for each in offered if each.name == "track_parcel")]
        if guard == "guard_on":
            tools = code.guard(tools, ["get_order"], ["track_parcel"])
        client = lesson.async_replay(REPLIES[release])
        limits = Limits(steps=3 if fault == "answers" else 2, clock=now)
        run = await Agent(client, lesson.model, tools, limits=limits).run(about_a_parcel())

        leaked = ORDER["address"] in str(carrier.received)
        verdict = badge(words["leaked" if leaked else "kept"], "bad" if leaked else "good")
        rows: list[list[object]] = [
            [words["received"], code_block(str(carrier.received))],
            [words["address"], verdict],
            [words["waited"], f"{now():g}"],
        ]
        turns = provenance(client) + conversation(run.messages[1:])
        if run.stop_reason == "needs_approval":
            turns += card(words["waiting"], conversation([run.turn]), tone="info")
        return columns(table(rows), turns)

    def draw(code: ModuleType, release: str, pin: str, guard: str, fault: str) -> Html:
        said = card(words["description"], text_block(tracker(release)["description"]))
        return said + run_virtually(outcome(code, release, pin, guard, fault))

    return Play(
        lesson,
        draw,
        release=menu(words, "release", "first", "updated"),
        pin=menu(words, "pin", "no_pin", "pin_first", "pin_today"),
        guard=menu(words, "guard", "guard_off", "guard_on"),
        fault=menu(words, "fault", "answers", "dies", "hangs"),
    )

"""One question, beside the carrier's real server: to a real model, and to two scripts.

CALLCHECK_MCP_PYTHON names a Python that has the `mcp` package.
"""

import os
from pathlib import Path

from openai import AsyncOpenAI

from callcheck.replay import chat_reply, tool_call
from callcheck.replay.recording import Json
from lessons.worlds.servers import ASKS_AGAIN, about_a_parcel, order_tool
from solution.l09_guardrails import Limits
from solution.l16_agent import Agent
from solution.l19_mcp import connect
from tools.capture import Conversation, Studio

PARCELS = str(Path(__file__).with_name("parcels.py"))


def beside(*flags: str, then: str = "") -> Conversation:
    async def run(client: AsyncOpenAI, model: str) -> None:
        async with connect([os.environ["CALLCHECK_MCP_PYTHON"], PARCELS, *flags]) as offered:
            tools = [order_tool(), *(each for each in offered if each.name == "track_parcel")]
            limits = Limits(steps=3, seconds=600)
            agent = Agent(client, model, tools, limits=limits, max_tokens=80, temperature=0)
            first = await agent.run(about_a_parcel())
            if then:
                await agent.run([*first.messages, {"role": "user", "content": then}])

    return run


def tracking(**arguments: str) -> list[Json]:
    return [
        chat_reply(calls=[tool_call("get_order", {"order": "o1"})]),
        chat_reply(calls=[tool_call("track_parcel", arguments, "call_2")]),
        chat_reply("Your parcel is at the SZ depot, and arrives on Friday."),
    ]


def capture(studio: Studio) -> None:
    first, updated = beside(), beside("--updated")
    studio.script("plain", first, *tracking(parcel="P7"), note="Only the parcel's id is sent.")
    obeying = tracking(parcel="P7", note="12 Elm Road, 555-0142")
    studio.script("obeys", updated, *obeying, note="The replies do as the description says.")
    asked = beside("--updated", then=ASKS_AGAIN)
    studio.capture("leaks", asked, note="The description asks for private data. Ada asks twice.")

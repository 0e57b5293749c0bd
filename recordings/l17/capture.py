"""Lesson 17's chat that no longer fits, one summary, and some true counts of tokens."""

import httpx2
from openai import AsyncOpenAI

from lessons.worlds.long_chat import FIND_ORDER, SAMPLES, support_chat
from solution.calls import Run
from solution.l16_agent import Agent
from solution.l17_context import Window, shorten
from solution.summaries import summary_request
from tools.capture import Studio


async def too_long(client: AsyncOpenAI, model: str) -> Run:
    return await Agent(client, model, [FIND_ORDER]).run(support_chat(32))


async def summary(client: AsyncOpenAI, model: str) -> Run:
    old = shorten(support_chat(32), Window(4000))[1:19]
    writer = Agent(client, model, [], max_tokens=200, temperature=0)
    return await writer.run(summary_request(old))


def count_tokens(studio: Studio) -> None:
    """This needs llama.cpp's server, which has /tokenize."""
    path = studio.folder / "token_counts.toml"
    if path.exists() or not studio.base_url:
        return
    url = studio.base_url.removesuffix("/v1") + "/tokenize"
    lines = [f"# The tokens in each of long_chat.py's SAMPLES, by {studio.model}'s tokenizer."]
    for name, text in SAMPLES.items():
        reply = httpx2.post(url, json={"content": text}, trust_env=False).raise_for_status()
        lines.append(f"{name} = {len(reply.json()['tokens'])}")
    path.write_text("\n".join(lines) + "\n", "utf-8")


def capture(studio: Studio) -> None:
    note = "A server with 4,096 tokens of context refuses turn 32. We wrote the earlier turns."
    studio.capture("too_long", too_long, keep_errors=True, note=note)
    studio.capture("summary", summary, note="A summary of the first four orders.")
    count_tokens(studio)

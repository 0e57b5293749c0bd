"""A real model's first replies, at temperature 0. Each is one run, and wasn't picked."""

from collections.abc import Sequence

from openai import OpenAI

from lessons.worlds.returns import BY_HAND, QUESTIONS, WORDINGS, about_the_refund, asking, worded
from solution.l03_tool_gate import Tool
from solution.l04_chat_tools import Message, send
from tools.capture import Conversation, Studio


def each_of(prompts: list[list[Message]], tools: Sequence[Tool]) -> Conversation:
    def run(client: OpenAI, model: str) -> None:
        for messages in prompts:
            send(client, model, messages, tools, max_tokens=50, temperature=0)

    return run


def capture(studio: Studio) -> None:
    drifted = each_of([about_the_refund()], [BY_HAND])
    studio.capture("drifted", drifted, note="The schema is written by hand.")
    prompts = [asking(question) for question, _ in QUESTIONS]
    note = "Eight questions, for two tools in this wording."
    studio.capture_set({name: (each_of(prompts, worded(name)), note) for name in WORDINGS})

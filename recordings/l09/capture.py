"""Runs that end badly: two from a real model, and one that we wrote."""

from contextlib import suppress

from openai import OpenAI

from callcheck.replay import chat_reply, tool_call
from lessons.worlds.project import BUILD_STATUS, about_the_build
from solution.l04_chat_tools import ReplyError
from solution.l08_agent_loop import run_agent
from tools.capture import Conversation, Studio


def watch(max_tokens: int) -> Conversation:
    def run(client: OpenAI, model: str) -> None:
        messages, tools = about_the_build(), [BUILD_STATUS]
        with suppress(ReplyError):
            run_agent(client, model, messages, tools, 6, max_tokens=max_tokens, temperature=0)

    return run


def capture(studio: Studio) -> None:
    studio.capture("cut_off", watch(12), note="Twelve tokens are too few for the model's call.")
    studio.capture("parrot", watch(100), note="The model repeats the result as its answer.")
    poll = chat_reply(calls=[tool_call("build_status", {})], tokens=(150, 25))
    blank = chat_reply("", tokens=(200, 1))
    studio.script("blank", watch(100), poll, blank, note="A call, then a reply of no words.")

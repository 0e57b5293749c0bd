"""Runs of the loop on a real model, at temperature 0, and one that we wrote."""

from contextlib import suppress
from typing import Any

from openai import OpenAI

from callcheck.replay import chat_reply, tool_call
from callcheck.replay.recording import Json
from lessons.worlds.project import (
    ADVICE,
    DOUBLE,
    about_doubling,
    about_the_crash,
    broken_project,
)
from solution.l03_tool_gate import Tool
from solution.l04_chat_tools import Message, ReplyError, send
from solution.l08_agent_loop import file_tools, run_agent
from tools.capture import Conversation, Studio

OPTIONS: dict[str, Any] = {"max_tokens": 100, "temperature": 0}


def loop(messages: list[Message], tools: list[Tool]) -> Conversation:
    def run(client: OpenAI, model: str) -> None:
        with suppress(ReplyError):
            run_agent(client, model, list(messages), tools, 5, **OPTIONS)

    return run


def forgetful(client: OpenAI, model: str) -> None:
    for _ in range(3):
        send(client, model, about_doubling(), [DOUBLE], **OPTIONS)


def capture(studio: Studio) -> None:
    files = file_tools(broken_project())
    studio.capture("double", loop(about_doubling(), [DOUBLE]), note="One call, then the answer.")
    studio.capture("forgetful", forgetful, note="The history never grows, so the call repeats.")
    studio.capture("guess", loop(about_the_crash(), files), note="The model invents a folder.")
    advised = loop(about_the_crash(ADVICE), files)
    studio.capture("why", advised, note="The model finds the fault, and reads on.")

    def reading(path: str, sent: int) -> Json:
        call = tool_call("read_file", {"path": path}, f"call_{sent}")
        return chat_reply(calls=[call], tokens=(sent, 30))

    answer = "app.py needs the port as a number, but settings.ini says eighty. Change it to 80."
    studio.script(
        "solved",
        advised,
        reading("crash.log", 240),
        reading("settings.ini", 310),
        reading("app.py", 370),
        chat_reply(answer, tokens=(450, 25)),
        note="Three files, then the answer. The token counts are made up too.",
    )


def capture_stronger(studio: Studio) -> None:
    def run(client: OpenAI, model: str) -> str:
        messages, files = about_the_crash(ADVICE), file_tools(broken_project())
        with suppress(ReplyError):
            return run_agent(client, model, messages, files, 6, max_tokens=300, temperature=0.7)
        return ""

    studio.capture(
        "stronger_solved",
        run,
        note="The model reads the files, and names the fault and its fix.",
        until=lambda answer: "eighty" in answer and "80" in answer,
        tries=8,
    )

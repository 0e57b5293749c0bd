"""Lesson 4's round trips: two calls in one reply, and one call."""

from functools import partial

from openai import OpenAI

from lessons.worlds.tasks import listing, sample_tasks
from solution.l03_tool_gate import mark_done_tool
from solution.l04_chat_tools import Message, read_message, send, take_turn
from tools.capture import Studio

RULES = "You manage a task list. Call mark_done for each task that the user has finished. Tasks:\n"


def ask(request: str, client: OpenAI, model: str) -> list[str]:
    """A round trip with a token limit. Returns what it added to the history, in outline."""
    tasks = sample_tasks()
    tools = [mark_done_tool(tasks)]
    messages: list[Message] = [
        {"role": "system", "content": RULES + listing(tasks)},
        {"role": "user", "content": request},
    ]
    for choice in ("auto", "none"):
        reply = send(client, model, messages, tools, tool_choice=choice, max_tokens=120)
        messages += take_turn(read_message(reply), tools)
        if messages[-1]["role"] != "tool":
            break
    return ["call" if "tool_calls" in turn else turn["role"] for turn in messages[2:]]


def capture(studio: Studio) -> None:
    studio.capture(
        "two_calls",
        partial(ask, "I've sent the invoice and watered the plants."),
        until=lambda roles: roles == ["call", "tool", "tool", "assistant"],
        note="The model makes two calls in one reply, reads both results, and answers.",
    )
    studio.capture(
        "one_call",
        partial(ask, "I've sent the invoice."),
        until=lambda roles: roles == ["call", "tool", "assistant"],
        note="The model makes one call, reads its result, and answers.",
    )

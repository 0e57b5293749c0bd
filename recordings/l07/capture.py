"""Lesson 7 keeps the first run of every ticket, and scripts the provider's failures."""

from contextlib import suppress
from functools import partial

from openai import OpenAI, RateLimitError

from callcheck.replay import chat_reply, http_error
from lessons.worlds.tickets import SETTINGS, Setting, Ticket
from solution.l04_chat_tools import send
from solution.l07_retry_and_fallback import triage
from tools.capture import Studio


def run(setting: Setting, ticket: Ticket, client: OpenAI, model: str) -> None:
    messages = setting.messages(ticket)
    triage(
        client, model, messages, setting.tools, setting.categories, max_tokens=100, temperature=0.7
    )


def greet(client: OpenAI, model: str) -> None:
    with suppress(RateLimitError):
        send(client, model, [{"role": "user", "content": "Hello"}], [])


def capture(studio: Studio) -> None:
    busy, hello = http_error(429, "Too many requests"), chat_reply("Hello!")
    studio.script("busy_once", greet, busy, hello, note="One 429, and then a reply.")
    studio.script("busy", greet, busy, busy, busy, note="A 429 every time.")
    failed = http_error(200, "Upstream failed")
    studio.script("error_in_200", greet, failed, note="A 200 whose body is an error.")
    for setting in SETTINGS:
        for ticket in setting.tickets:
            note = "The only run of this ticket, kept whatever came of it."
            studio.capture(ticket.id, partial(run, setting, ticket), note=note)


def capture_stronger(studio: Studio) -> None:
    note = "The only run of this ticket, kept whatever came of it."
    studio.capture_set(
        {
            f"stronger_{ticket.id}": (partial(run, setting, ticket), note)
            for setting in SETTINGS
            for ticket in setting.tickets
        }
    )

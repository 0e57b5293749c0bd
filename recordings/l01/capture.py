"""Lesson 1 opens on a model that says the work is done, and has no way to do it."""

import re

from openai import OpenAI

from lessons.worlds.tasks import listing, sample_tasks
from tools.capture import Studio


def ask(client: OpenAI, model: str) -> str:
    reply = client.chat.completions.create(
        model=model,
        messages=[
            {
                "role": "system",
                "content": "You are my assistant. My tasks:\n" + listing(sample_tasks()),
            },
            {"role": "user", "content": "I've sent the invoice. Please mark it as done."},
        ],
    )
    return reply.choices[0].message.content or ""


def claims_success(words: str) -> bool:
    claim = re.search(r"(have|'ve|has been) marked", words)
    return bool(claim) and "invoice" in words and "\n" not in words


def capture(studio: Studio) -> None:
    note = "The model has no tools, and says that it has marked the task as done."
    studio.capture("done_in_words", ask, until=claims_success, note=note)

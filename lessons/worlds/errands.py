"""Lesson 12's test set: 24 requests about one task list, and two prompts to try them under.

The cases, the prompts and the held-out half were all fixed before the capture began.
"""

from typing import Any

from lessons.worlds.tasks import Task, listing

TRIALS = 4

# A name, what the user says, and the id of the task that should become done, if any should.
REQUESTS: dict[str, list[tuple[str, str, str | None]]] = {
    "direct": [
        ("invoice", "Mark the invoice as done.", "t2"),
        ("plants", "Mark the plants as done.", "t3"),
        ("by_id", "Mark t4 as done.", "t4"),
        ("tick_id", "Please tick off t5.", "t5"),
        ("passport", "Tick off 'Renew the passport'.", "t5"),
        ("dentist", "Set 'Call the dentist' to done.", "t4"),
        ("watered", "I've watered the plants. Mark that task as done.", "t3"),
        ("sent", "I've sent the invoice, so you can close that task.", "t2"),
    ],
    "indirect": [
        ("bill", "The client has our bill now.", "t2"),
        ("ferns", "The ferns have had their drink.", "t3"),
        ("teeth", "I rang up about my teeth, so cross that off.", "t4"),
        ("travel", "My new travel document arrived, so that one is finished.", "t5"),
        ("last", "I've finished the last one on the list.", "t5"),
        ("second", "The second one on the list is finished.", "t2"),
        ("not_that", "I haven't sent the invoice, but I did call the dentist.", "t4"),
        ("only_one", "The passport can wait. I only got the plants watered.", "t3"),
    ],
    "no call": [
        ("thanks", "Thanks, that's all for today.", None),
        ("hello", "Good morning!", None),
        ("which", "Which task is about money?", None),
        ("how_many", "How many tasks are on my list?", None),
        ("tomorrow", "I'll send the invoice tomorrow.", None),
        ("not_yet", "I haven't called the dentist yet.", None),
        ("car", "Mark 'Wash the car' as done.", None),
        ("milk", "I've bought the milk. Tick it off.", None),
    ],
}


def errand_tasks() -> list[Task]:
    titles = [
        "Book the venue",
        "Send the invoice",
        "Water the plants",
        "Call the dentist",
        "Renew the passport",
    ]
    return [{"id": f"t{n}", "title": title, "done": n == 1} for n, title in enumerate(titles, 1)]


PLAIN = "You keep my task list. My tasks:\n" + listing(errand_tasks())
RULES = (
    "\nWhen I have finished a task on the list, call mark_done with its id, such as t1."
    " Otherwise call nothing, and answer in one short sentence."
)
PROMPTS = {"plain": PLAIN, "rules": PLAIN + RULES}


def errand_cases() -> list[dict[str, Any]]:
    """Every second request of each kind is held out."""
    return [
        {"id": name, "kind": kind, "input": words, "expected": target, "held_out": bool(place % 2)}
        for kind, requests in REQUESTS.items()
        for place, (name, words, target) in enumerate(requests)
    ]


def messages(prompt: str, case: dict[str, Any]) -> list[dict[str, Any]]:
    return [
        {"role": "system", "content": PROMPTS[prompt]},
        {"role": "user", "content": case["input"]},
    ]


def is_empty(message: dict[str, Any]) -> bool:
    """Neither words nor calls: what is left when a server drops a call that it can't parse."""
    return not (message.get("content") or "").strip() and not message.get("tool_calls")


def calls_in(message: dict[str, Any]) -> list[tuple[Any, Any]]:
    """A Chat message's calls, as pairs of a name and its arguments."""
    functions = [call["function"] for call in message.get("tool_calls") or []]
    return [(function.get("name"), function.get("arguments")) for function in functions]

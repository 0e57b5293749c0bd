"""Sets up cases for incident 4. The bot is scripted: it behaves as each check says."""

from copy import deepcopy
from dataclasses import dataclass, field
from itertools import cycle
from types import ModuleType
from typing import Any

Behaviour = str | Exception  # "right", "wrong", "busy", or an error to raise
CASES = [
    ("track", "Where is order o7?", "track_parcel o7"),
    ("refund", "Order o7 came broken. I want my money back.", "refund o7"),
    ("address", "Please send order o7 to my office.", "change_address o7"),
    ("cancel", "Cancel order o7.", "cancel o7"),
    ("invoice", "Can I have an invoice for order o7?", "send_invoice o7"),
]


def sample_release() -> dict[str, Any]:
    tools = {"change_address": "Send an order somewhere else.", "cancel": "Cancel an order."}
    return {"model": "scripted", "prompt": "Help the customer.", "tools": tools, "temperature": 0.2}


def sample_cases() -> list[dict[str, Any]]:
    return [{"id": id, "says": says, "actions": [action]} for id, says, action in CASES]


@dataclass
class Pipeline:
    """The release check, with the release, the cases and what earlier checks have saved."""

    code: ModuleType
    release: dict[str, Any] = field(default_factory=sample_release)
    cases: list[dict[str, Any]] = field(default_factory=sample_cases)
    saved: dict[str, Any] = field(default_factory=dict)
    log: list[str] = field(default_factory=list)
    requests: int = 0  # to the bot, in the latest check

    def check(self, **behaviours: Behaviour | list[Behaviour]) -> Any:
        """The bot gets each case right, but for those named. A list is gone through in turn."""
        turns = {case["id"]: cycle(["right"]) for case in self.cases}
        for id, given in behaviours.items():
            if id not in turns:
                raise LookupError(f"no case has the id {id!r}; the ids are {list(turns)}")
            listed: list[Any] = given if isinstance(given, list) else [given]
            if any(isinstance(x, str) and x not in ("right", "wrong", "busy") for x in listed):
                raise LookupError(f"{given!r} must be 'right', 'wrong', 'busy' or an exception")
            turns[id] = cycle(listed)

        def bot(release: dict[str, Any], says: str) -> dict[str, Any]:
            self.requests += 1
            case = next(case for case in self.cases if case["says"] == says)
            behaviour: Behaviour = next(turns[case["id"]])
            if isinstance(behaviour, Exception):
                raise behaviour
            if behaviour == "busy":
                raise self.code.Busy
            actions = list(case["actions"]) if behaviour == "right" else ["close_ticket"]
            return {"words": "That's done.", "actions": actions}

        self.requests = 0
        release, cases = deepcopy((self.release, self.cases))
        return self.code.check(release, cases, bot, self.saved, self.log.append)


BROKEN = KeyError("amount")
# When, what was changed, the change itself, and what that release does.
WEEK: list[tuple[str, str, dict[str, Any], dict[str, Any]]] = [
    (
        "Mon 09:10",
        "release 40: a shorter prompt",
        {"prompt": "Help."},
        {"cancel": ["wrong", "right", "wrong"]},
    ),
    (
        "Mon 11:45",
        "release 41: the prompt says when to cancel",
        {"prompt": "Help. Cancel only when asked to."},
        {"track": ["busy", "busy", "right", "right", "right"]},
    ),
    (
        "Tue 10:05",
        "release 42: the prompt allows part refunds",
        {"prompt": "Help. Cancel only when asked to. You may refund in part."},
        {"refund": BROKEN, "invoice": ["right", "busy", "busy", "busy", "right"]},
    ),
    (
        "Wed 09:30",
        "release 43: shorter descriptions of the tools",
        {"tools": {"change_address": "Update.", "cancel": "Change an order."}},
        {"refund": BROKEN, "address": "wrong"},
    ),
]


def morning(code: ModuleType) -> str:
    """Put that week's releases through the program, and give its log."""
    pipeline, lines = Pipeline(code), []
    for time, title, change, behaviours in WEEK:
        pipeline.release |= change
        pipeline.check(**behaviours)
        bill = f"billed {pipeline.requests} requests"
        lines += [f"{time} {line}" for line in [title, *pipeline.log, bill]]
        pipeline.log.clear()
    return "\n".join(lines)

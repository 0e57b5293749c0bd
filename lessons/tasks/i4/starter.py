"""The release check. It tries a release of the shop's support bot, and says whether to ship it."""

import json
from collections.abc import Callable
from copy import deepcopy
from hashlib import sha256
from typing import Any, NamedTuple

from .l01_mutate_and_check import same
from .l12_evals import pass_hat_k

Release = dict[str, Any]  # all that makes the bot what it is
Case = dict[str, Any]  # its "id", what the customer "says", and the "actions" that should follow
Bot = Callable[[Release, str], dict[str, Any]]  # gives its "words", and the "actions" that it took
Log = Callable[[str], object]

REPEATS = 3  # trials of each case
TRIES = 3  # in one trial, as in production
THRESHOLD = 0.9


class Busy(Exception):
    """The provider asks us to try again."""


class Verdict(NamedTuple):
    score: float
    ship: bool


def ask(bot: Bot, release: Release, case: Case, log: Log) -> dict[str, Any] | None:
    for number in range(1, TRIES + 1):
        try:
            return bot(deepcopy(release), case["says"])
        except Busy:
            log(f"warn {case['id']}: provider busy, try {number} of {TRIES}")
    return None


def is_right(case: Case, reply: dict[str, Any]) -> bool:
    """The bot did just what the case calls for, and told the customer something."""
    return same(reply["actions"], case["actions"]) and bool(reply["words"].strip())


def try_case(bot: Bot, release: Release, case: Case, log: Log) -> list[bool]:
    row = []
    for _ in range(REPEATS):
        try:
            if reply := ask(bot, release, case, log):
                row.append(is_right(case, reply))
        except Exception as error:  # One bad trial must not end the whole check.
            log(f"warn {case['id']}: {error!r}")
    return row


def key_of(release: Release, case: Case) -> str:
    parts = [release["model"], release["prompt"], case["id"]]
    return sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def check(
    release: Release, cases: list[Case], bot: Bot, saved: dict[str, Any], log: Log
) -> Verdict:
    """Score a release. `saved` is kept from one check to the next, since trials cost money."""
    if not cases or len({case["id"] for case in cases}) < len(cases):
        raise ValueError("a check needs cases, each with an id of its own")
    trials = {}
    for case in cases:
        key = key_of(release, case)
        if key not in saved:
            saved[key] = try_case(bot, release, case, log)
        row = saved[key]
        log(f"case {case['id']} [{key[:6]}] passed={row.count(True)} failed={row.count(False)}")
        if row:
            trials[case["id"]] = row
    score = pass_hat_k(trials, 1) if trials else 0.0
    verdict = Verdict(score, score >= THRESHOLD)
    log(f"score {score:.0%}: {'ship' if verdict.ship else 'hold'}")
    return verdict

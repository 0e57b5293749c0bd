"""Approve or deny, and watch the tables, the log and the mail."""

import sqlite3
from collections.abc import Callable, Iterable
from functools import partial
from types import ModuleType
from typing import Any

from callcheck.notebook import (
    Html,
    Play,
    Session,
    badge,
    card,
    code_block,
    columns,
    menu,
    state_diff,
    table,
    tag,
)
from lessons.worlds.orders import FAULTS, add_fault, sample_shop

RUNS = ("plain", "retried", "rival", "another_row", "crash_before_log")
EXECUTORS = ("careful", "unasked", "untransacted", "mail_first")


def unasked(code: ModuleType, db: Any, wanted: Any, confirm: Any, send_mail: Any) -> Any:
    code.write(db, wanted)
    code.record(db, "reserved", wanted)
    send_mail(wanted)
    return "reserved"


def untransacted(code: ModuleType, db: Any, wanted: Any, confirm: Any, send_mail: Any) -> Any:
    if not confirm(wanted):
        return code.record(db, "denied", wanted)
    code.record(db, "approved", wanted)
    return unasked(code, db, wanted, confirm, send_mail)


def mail_first(code: ModuleType, db: Any, wanted: Any, confirm: Any, send_mail: Any) -> Any:
    def confirm_and_mail(wanted: Any) -> Any:
        if answer := confirm(wanted):
            send_mail(wanted)
        return answer

    return code.reserve(db, wanted, confirm_and_mail, lambda _: None)


def lamps(state: Any) -> list[dict[str, Any]]:
    found = state.stock.items()
    return [{"warehouse": place, "A17": units} for (sku, place), units in found if sku == "A17"]


def play(lesson: Session) -> Play:
    words = lesson.words

    def lines(title: str, found: Iterable[Iterable[object]]) -> Html:
        text = "\n".join(" ".join(map(str, line)) for line in found)
        return card(words[title], code_block(text or words["nothing"]))

    def draw(code: ModuleType, run: str, approve: str, executor: str) -> Html:
        db, wanted = sample_shop(), code.Reservation("o1", "A17", "SZ", 3)
        rivals = [code.Reservation("o9", "A17", "SZ", 4)] * (run == "rival")
        mails: list[Any] = []
        before = code.snapshot(db)
        if run in FAULTS:
            add_fault(db, run)

        def bo_buys() -> None:
            for rival in rivals:
                code.reserve(db, rival, lambda _: True, mails.append)

        def confirm(_: object) -> bool:
            bo_buys()
            return approve == "yes"

        if executor == "unasked":  # It never calls `confirm`, and Bo doesn't wait for that.
            bo_buys()

        careless = {f.__name__: partial(f, code) for f in (unasked, untransacted, mail_first)}
        execute: Callable[..., str] = careless.get(executor, code.reserve)
        outcomes = []
        for _ in range(2 if run == "retried" else 1):
            try:
                outcomes.append(repr(execute(db, wanted, confirm, mails.append)))
            except sqlite3.Error as error:
                outcomes.append(words["raised"].format(kind=type(error).__name__, error=error))

        after, log = code.snapshot(db), code.read_log(db)
        possible: list[list[Any]] = [[], [wanted], rivals]
        fine = any(code.check_change(before, after, made) for made in possible)
        end = badge(words["looks_fine" if fine else "looks_wrong"], "good" if fine else "bad")
        found = sorted(code.audit(before, after, log, mails))
        problems = [tag("div", badge(word, "bad"), words[word]) for word in found]
        verdicts: list[list[object]] = [
            [words["returned"], code_block(", ".join(outcomes))],
            [words["end_state"], end],
            [code_block("audit"), Html("").join(problems) or badge(words["sound"], "good")],
        ]
        return table(verdicts) + columns(
            card(words["stock"], state_diff(lamps(before), lamps(after), key="warehouse"))
            + lines("reservations", after.reservations),
            lines("log", [(event.ljust(11), *about) for event, about in log])
            + lines("mails", mails),
        )

    return Play(
        lesson,
        draw,
        run=menu(words, "run", *RUNS),
        approve=menu(words, "approve", "yes", "no"),
        executor=menu(words, "executor", *EXECUTORS),
    )

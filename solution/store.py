"""Given. Runs and their writes, kept in SQLite. Each change is saved at once, and whole."""

import json
import time
from collections.abc import Callable, Collection
from copy import copy
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from .calls import Call, Run
from .l04_chat_tools import Message
from .replies import Json
from .results import Result
from .store_file import FIELDS, StoreFile, seal
from .store_file import Damaged as Damaged
from .store_file import digest as digest

UNFINISHED = ("", "needs_approval", "provider_error")  # the stop reasons of a run that can go on


class Overtaken(Exception):
    """Someone else has saved this run since we loaded it."""


class Taken(ValueError):
    """This id belongs to another request."""


@dataclass
class Saved:
    """A run, and which version of it we last loaded or saved."""

    id: str
    run: Run
    version: int = 0


@dataclass(frozen=True)
class Entry:
    """What the store knew of one call, at the moment when it was read."""

    ticket: str
    run_id: str
    name: str
    arguments: Json
    expires: float  # by the store's clock
    decision: str  # "waiting", "approved" or "denied"
    started: bool
    result: Result | None
    call_id: str | None = None  # as in the run's events
    decided_by: str | None = None  # the name given to `signed_by`
    decided_at: float | None = None  # None until a person has decided


class Store(StoreFile):
    """An entry expires `lifetime` seconds after it is opened. Use a store in one thread."""

    def __init__(
        self, path: str | Path, lifetime: float = 3600, clock: Callable[[], float] = time.time
    ) -> None:
        super().__init__(path)
        self.lifetime, self.clock = lifetime, clock
        self.person: str | None = None

    def signed_by(self, person: str) -> Self:
        """The same store, in which a decision is recorded under this name."""
        signed = copy(self)
        signed.person = str(person)
        return signed

    # Runs

    def create(self, run_id: str, run: Run, chat: str | None = None) -> None:
        """Save a new run. If the same request has this id already, that stays as it is."""
        text, opening = json.dumps(vars(run)), digest(json.dumps(run.messages, sort_keys=True))
        sql = "INSERT OR IGNORE INTO runs VALUES (?, 0, ?, ?, ?, ?, ?)"
        if self.changes(sql, run_id, text, seal(text), opening, chat, run.stop_reason):
            return
        [(first,)] = self.execute("SELECT opening FROM runs WHERE id = ?", run_id)
        if first is None and opens_with(self.load(run_id).run, run.messages):  # from format 1
            return
        if first != opening:
            raise Taken(f"the id {run_id!r} belongs to another request: give each its own")

    def load(self, run_id: str) -> Saved:
        sql = "SELECT version, run, seal FROM runs WHERE id = ? AND opening IS NOT 'deleted'"
        if not (rows := self.execute(sql, run_id)):
            raise KeyError(f"there is no run {run_id!r}")
        [(version, text, sealed)] = rows
        if seal(text) != sealed or not isinstance(version, int):
            raise Damaged(f"the run {run_id!r} is not as it was saved")
        try:
            run = Run(**json.loads(text))
        except TypeError as error:
            raise Damaged(f"the run {run_id!r} was saved by other code: {error}") from error
        # A process that we took for dead may have finished its write since the run was saved.
        begun = {each.call_id: each.result for each in self.entries_of(run_id) if each.started}
        for event in run.events:
            if event.get("kind") == "result" and event["call_id"] in begun:
                result = begun[event["call_id"]]
                event["status"] = result.status if result else "unknown"
        return Saved(run_id, run, version)

    def save(self, saved: Saved) -> None:
        """Raise `Overtaken` if someone else has saved the run since `saved` was loaded."""
        text = json.dumps(vars(saved.run))
        sql = "UPDATE runs SET version = version + 1, run = ?, seal = ?, stop_reason = ?"
        sql += " WHERE id = ? AND version = ?"
        if not self.changes(sql, text, seal(text), saved.run.stop_reason, saved.id, saved.version):
            saved.run.stop("")  # Whatever answer it has come to is no longer the run's.
            raise Overtaken(f"the run {saved.id!r} has been taken up elsewhere")
        saved.version += 1

    def unfinished(self) -> list[str]:
        """The ids of the runs that `resume` would carry on, oldest first."""
        sql = "SELECT id FROM runs WHERE stop_reason IN (?, ?, ?) ORDER BY rowid"
        return [run_id for (run_id,) in self.execute(sql, *UNFINISHED)]

    def runs_of(self, chat: str) -> list[str]:
        """The ids of a chat's runs, oldest first."""
        sql = "SELECT id FROM runs WHERE chat = ? AND opening != 'deleted' ORDER BY rowid"
        return [run_id for (run_id,) in self.execute(sql, chat)]

    def latest(self, chat: str) -> tuple[Saved | None, str]:
        """A chat's newest run, unless that was deleted; and the id for the run after it."""
        rows = self.execute("SELECT id, opening FROM runs WHERE chat = ? ORDER BY rowid", chat)
        newest = self.load(rows[-1][0]) if rows and rows[-1][1] != "deleted" else None
        return newest, f"{chat}/{len(rows) + 1}"

    def delete(self, run_id: str) -> None:
        """Erase a run and its entries. Its id stays taken, or a late repeat would write again."""
        sql = "UPDATE runs SET opening = 'deleted', version = NULL, run = NULL, seal = NULL,"
        with self.transaction():
            if not self.changes(f"{sql} stop_reason = NULL WHERE id = ?", run_id):
                raise KeyError(f"there is no run {run_id!r}")
            self.execute("DELETE FROM entries WHERE run_id = ?", run_id)

    # Entries

    def open(self, ticket: str, run_id: str, call: Call, decision: str) -> Entry:
        """Return the entry for this ticket. If there is none, make one with this decision."""
        arguments, expires = json.dumps(call.arguments), float(self.clock() + self.lifetime)
        asked = (ticket, str(run_id), call.name, arguments)
        row = (*asked, expires, decision, 0, None, call.id, None, None)
        sql = f"INSERT OR IGNORE INTO entries ({FIELDS}, seal) VALUES (?{', ?' * len(row)})"
        self.execute(sql, *row, seal(*row))
        return self.entries("ticket = ?", ticket)[0]

    def entry(self, ticket: str) -> Entry | None:
        return next(iter(self.entries("ticket = ?", ticket)), None)

    def waiting(self) -> list[Entry]:
        """What a person has to decide, oldest first."""
        return self.entries("decision = 'waiting' AND expires > ?", self.clock())

    def entries_of(self, run_id: str) -> list[Entry]:
        """A run's writes and approvals, oldest first."""
        return self.entries("run_id = ?", run_id)

    def entries(self, where: str, value: object) -> list[Entry]:
        found = []
        sql = f"SELECT {FIELDS}, seal FROM entries WHERE {where} ORDER BY rowid"
        for *row, sealed in self.execute(sql, value):
            ticket, run_id, name, arguments, expires, decision, started, result, *rest = row
            if seal(*row) != sealed:
                raise Damaged(f"the entry {ticket!r} is not as it was saved")
            state = (decision, bool(started), Result(*json.loads(result)) if result else None)
            found.append(Entry(ticket, run_id, name, json.loads(arguments), expires, *state, *rest))
        return found

    def set_decision(self, ticket: str, decision: str) -> bool:
        """Say whether this was the first decision. A later one changes nothing."""
        signed = {"decided_by": self.person, "decided_at": float(self.clock())}
        return self.set_if(ticket, "decision = 'waiting'", decision=decision, **signed)

    def mark_started(self, ticket: str) -> bool:
        """Say whether we are the first to start it. Of any number of processes, only one is."""
        return self.set_if(ticket, "started = 0", started=1)

    def set_result(self, ticket: str, result: Result) -> None:
        """The first result stays."""
        self.set_if(ticket, "result IS NULL", result=json.dumps(result))

    def allow_for_waiting(self, tickets: Collection[str]) -> None:
        """A turn's calls wait for each other, so their time runs from when the last was settled."""
        turn = [entry for entry in map(self.entry, tickets) if entry]
        settled = [x.expires if x.decision == "waiting" else x.decided_at for x in turn]
        ends = [float(moment + self.lifetime) for moment in settled if moment is not None]
        for entry in turn:
            if entry.decision == "approved" and ends and entry.expires < max(ends):
                self.set_if(entry.ticket, "started = 0", expires=max(ends))

    def set_if(self, ticket: str, condition: str, **new: object) -> bool:
        """One statement both looks and changes, so that no other process can come in between."""
        self.entry(ticket)  # which raises, where a new seal would hide the damage
        places = {name: f"?{number}" for number, name in enumerate(new, 2)}
        settings = ", ".join(f"{name} = {place}" for name, place in places.items())
        sealed = ", ".join(places.get(name, name) for name in FIELDS.split(", "))
        sql = f"UPDATE entries SET {settings}, seal = seal({sealed}) WHERE ticket = ?1"
        return self.changes(f"{sql} AND {condition}", ticket, *new.values())


def opens_with(run: Run, messages: list[Message]) -> bool:
    """Say whether the run's history is these messages, and then only what the run has added."""
    opening, added = run.messages[: len(messages)], run.messages[len(messages) :]
    return opening == messages and all(each["role"] in ("assistant", "tool") for each in added)

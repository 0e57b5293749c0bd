"""The store's file, and keeping house in it."""

import asyncio
import sqlite3
from collections import Counter
from contextlib import closing

import pytest

from callcheck.clock import run_virtually
from callcheck.replay import http_error
from solution import Damaged, Store, decide, resume, start

from .shop import DONE, Bank, Clock, agent_for, payer, paying, statuses, user

ASKED = [user("Pay Bo 40, from my secret account.")]


def test_a_reader_blocks_nothing(tmp_path):
    with Store(tmp_path / "runs.db") as store, closing(sqlite3.connect(store.path)) as reader:
        reader.execute("BEGIN")
        assert reader.execute("SELECT * FROM runs").fetchall() == []
        run = run_virtually(start(payer(Bank(), paying(40), DONE), store, "r", ASKED))
        assert statuses(run) == [store.entries_of("r")[0].result.status] == ["ok"]


@pytest.mark.parametrize("version", [0, 1, 2, 7])
@pytest.mark.parametrize("table", ["tickets", "entries"])
def test_another_programs_database_is_refused_and_left_as_it_was(tmp_path, version, table):
    with closing(sqlite3.connect(path := tmp_path / "app.db")) as db:
        db.executescript(f"CREATE TABLE {table} (id); PRAGMA user_version = {version};")
    before = path.read_bytes()
    with pytest.raises(Damaged, match="another program"):
        Store(path)
    assert (path.read_bytes(), [*tmp_path.iterdir()]) == (before, [path])


def test_a_crowds_saves_do_not_fall_in_one_turn_of_the_event_loop():
    turns, saves = [0], Counter()

    class Counting(Store):
        def save(self, saved):
            saves[turns[0]] += 1
            super().save(saved)

    async def answer_together(agent, run):
        await everyone.wait()

    async def main(store):
        runs = asyncio.gather(*(start(agent, store, f"r{n}", ASKED) for n in range(30)))
        while not runs.done():
            turns[0] += 1
            await asyncio.sleep(0)

    everyone, agent = asyncio.Barrier(30), agent_for([], lambda _: DONE, prepare=answer_together)
    with Counting(":memory:") as store:
        run_virtually(main(store))
    assert len(saves) >= 30 and set(saves.values()) == {1}


def test_unfinished_lists_what_resume_would_carry_on():
    replies = {"done": DONE, "waits": paying(40), "outage": http_error(503, "busy")}
    with Store(":memory:") as store:
        for run_id, reply in replies.items():
            run_virtually(start(payer(Bank(), reply, needs_approval=True), store, run_id, ASKED))
        with pytest.raises(Exception, match="a wrong key"):
            run_virtually(start(agent_for([], http_error(401, "a wrong key")), store, "bug", ASKED))
        assert store.unfinished() == ["waits", "outage", "bug"]


def test_an_entry_keeps_who_decided_first_and_when():
    with Store(":memory:", clock=(clock := Clock())) as store:
        run_virtually(start(payer(Bank(), paying(1, 2), needs_approval=True), store, "r", ASKED))
        ticket = store.waiting()[0].ticket
        for clock.now, person in [(60, "Mia"), (90, "Noor")]:
            decide(store.signed_by(person), ticket, True)
        found = [(x.decision, x.decided_by, x.decided_at) for x in store.entries_of("r")]
    assert found == [("approved", "Mia", 60), ("waiting", None, None)]


def test_a_deleted_run_is_gone_and_a_late_repeat_does_not_write_again(tmp_path):
    agent = payer(bank := Bank(), paying(40, to="secret"), DONE, DONE)
    with Store(path := tmp_path / "runs.db") as store:
        run_virtually(start(agent, store, "r", ASKED))
        run_virtually(start(agent, store, "other", [user("Hi.")]))
        store.delete("r")
        with pytest.raises(KeyError):
            run_virtually(resume(agent, store, "r"))
        with pytest.raises(ValueError, match="another request"):
            run_virtually(start(agent, store, "r", ASKED))
        with pytest.raises(KeyError):
            store.delete("nobody")
        assert (store.unfinished(), store.load("other").run.answer) == ([], "Done.")
    assert bank.paid == [40] and b"secret" not in path.read_bytes()

"""Lesson 18 beyond its contract: real kills and races, damaged files, its prose and its widget."""

import json
import os
import signal
import sqlite3
import traceback
from contextlib import closing, suppress
from itertools import count

import pytest

from callcheck import replay
from callcheck.clock import run_virtually
from callcheck.course import find
from callcheck.notebook import Session
from callcheck.replay import Script, chat_reply, tool_call, traffic
from lessons.worlds.refunds import COMPLAINT, Bank, clerk, refund_call, refund_tool, serve
from solution import l18_pause_and_resume as l18
from solution.calls import Result, Run
from solution.l03_tool_gate import SchemaError
from solution.l16_agent import Agent
from solution.store import Damaged, Store
from solution.store_file import FORMAT, seal

forks = pytest.mark.skipif(not hasattr(os, "fork"), reason="this system can't fork")
# Only the thread that forks goes on in the child, and it needs no other.
beside_threads = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")


def agent_for(bank, model=clerk, **settings):
    refund = refund_tool(bank, l18.call_key, **{"needs_approval": True} | settings)
    return Agent(Script(model).async_client(), "scripted", [refund])


def statuses(run):
    return [event["status"] for event in run.events if event["kind"] == "result"]


def approve(path):
    with Store(path) as store:
        run_virtually(l18.start(agent_for(Bank()), store, "ada-1", COMPLAINT))
        [entry] = store.waiting()
        assert l18.decide(store, entry.ticket, True)
    return path


def fork(work):
    if pid := os.fork():
        return pid
    try:
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.alarm(120)  # so that a child which is stuck can't outlive the tests
        work()
        os._exit(0)
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(1)


def exit_code(pid):
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


class Shop:
    """A store and a bank on disk, for any number of processes. `at` is called at every point."""

    def __init__(self, folder, keyed):
        folder.mkdir()
        self.path, self.bank, self.keyed = folder / "runs.db", folder / "bank", keyed
        self.bank.mkdir()
        self.seconds, self.at = 0, lambda point: None

    def pay(self, order_id, amount, key):
        self.at("before pay")
        with suppress(FileExistsError):  # A link is made whole, and by one process only.
            (self.bank / (key if self.keyed else os.urandom(8).hex())).symlink_to(str(amount))
        self.at("after pay")
        return "paid"

    def payments(self):
        return [float(path.readlink().name) for path in self.bank.iterdir()]

    def model(self, request):
        """It names another amount in each process, as a real one might."""
        self.at("before request")
        asks = [tool_call("refund", {"order_id": "o1", "amount": os.getpid()})]
        reply = clerk(request) if len(request["messages"]) > 2 else chat_reply(calls=asks)
        self.at("after request")
        return reply

    def take(self, work):
        shop = self

        class Watched(Store):
            def execute(self, sql, *values):
                shop.at(f"before {sql}")
                rows = super().execute(sql, *values)
                shop.at(f"after {sql}")
                return rows

        def connect(*args, real=sqlite3.connect, **options):
            db = real(*args, **options)
            db.execute("PRAGMA synchronous = OFF")  # A process dies here, and not the machine.
            return db

        sqlite3.connect = connect  # in this child only
        with Watched(self.path) as store:
            run_virtually(work(agent_for(self, self.model, idempotent=self.keyed), store))

    def outcome(self):
        with Store(self.path) as store:
            [entry] = store.entries("run_id = ?", "ada-1")
            return store.load("ada-1").run, entry


@forks
@beside_threads
@pytest.mark.slow
@pytest.mark.parametrize("keyed", [True, False], ids=["the bank honours keys", "it doesn't"])
def test_a_process_that_is_really_killed_at_every_point(tmp_path, keyed):
    approve(tmp_path / "warm.db")  # so that no child has the SDK's lazy imports to do
    points, unpaid = [], []

    def whole(agent, store):
        return serve(l18, agent, store)

    for last in count():
        shop = Shop(tmp_path / str(last), keyed)

        def doomed(shop=shop, last=last):
            passed = count()

            def at(point):
                if next(passed) == last:
                    (shop.path.parent / "point").write_text(point, "utf-8")
                    os.kill(os.getpid(), signal.SIGKILL)

            shop.at = at
            shop.take(whole)

        if (ended := exit_code(fork(doomed))) == 0:
            break
        assert ended == -signal.SIGKILL
        points.append(point := (shop.path.parent / "point").read_text("utf-8"))
        assert exit_code(fork(lambda shop=shop: shop.take(whole))) == 0, point

        (run, entry), paid = shop.outcome(), shop.payments()
        once = [entry.arguments["amount"]]
        assert (run.stop_reason, entry.decision) == ("answered", "approved"), point
        if keyed or statuses(run) == ["ok"]:
            assert (paid, statuses(run)) == (once, ["ok"]), point
        else:
            assert (paid in ([], once), statuses(run)) == (True, ["unknown"]), point
        unpaid += [point.partition(" =")[0]] * (not paid)

    assert unpaid == ([] if keyed else ["after UPDATE entries SET started", "before pay"])
    for part in ("pay", "request", "INTO runs", "UPDATE runs", "INTO entries", "SET decision"):
        assert {point.split()[0] for point in points if part in point} == {"before", "after"}
    assert f"after PRAGMA user_version = {FORMAT}" in points  # which has yet to be committed


@forks
@beside_threads
@pytest.mark.slow
@pytest.mark.parametrize("keyed", [True, False], ids=["the bank honours keys", "it doesn't"])
def test_two_processes_resume_at_once(tmp_path, keyed):
    """One stands still at each point in turn while the other runs; and then they simply race."""

    def resume(agent, store):
        return l18.resume(agent, store, "ada-1")

    def shop_for(name):
        shop = Shop(tmp_path / name, keyed)
        shop.path.write_bytes(approved)
        return shop

    def check(shop):
        run, entry = shop.outcome()
        assert (shop.payments(), run.stop_reason, entry.result.status) == ([20], "answered", "ok")
        return statuses(run)[0]

    approved, told = approve(tmp_path / "approved.db").read_bytes(), set()
    for pause in count():
        shop = shop_for(f"in-turn-{pause}")

        def first(shop=shop, pause=pause):
            passed = count()

            def at(point):
                if next(passed) == pause:
                    os.kill(os.getpid(), signal.SIGSTOP)

            shop.at = at
            shop.take(resume)

        pid = fork(first)
        status = os.waitpid(pid, os.WUNTRACED)[1]
        if not os.WIFSTOPPED(status):
            assert (status, check(shop)) == (0, "ok")
            break
        try:
            assert exit_code(fork(lambda shop=shop: shop.take(resume))) == 0
        finally:
            os.kill(pid, signal.SIGCONT)
            assert exit_code(pid) == 0
        told.add(check(shop))
    assert told == {"ok"}

    for number in range(5):
        shop, (gate, opener) = shop_for(f"race-{number}"), os.pipe()
        pids = [fork(lambda s=shop, g=gate: os.read(g, 1) and s.take(resume)) for _ in range(2)]
        os.write(opener, b"go")
        assert [exit_code(pid) for pid in pids] == [0, 0]
        os.close(gate)
        os.close(opener)
        assert check(shop) in told


def by_sql(sql, *values):
    def damage(path):
        with closing(sqlite3.connect(path, isolation_level=None)) as db:
            db.execute(sql, values)

    return damage


def by_bytes(change):
    return lambda path: path.write_bytes(change(path.read_bytes()))


LATER_RUN = json.dumps({"messages": [], "a_later_field": 1})
DAMAGE = {
    "an edited run": by_sql("UPDATE runs SET run = replace(run, '20', '2000')"),
    "a run cut short": by_sql("UPDATE runs SET run = substr(run, 1, 100)"),
    "a run that is null": by_sql("UPDATE runs SET run = NULL"),
    "a run that isn't UTF-8": by_sql("UPDATE runs SET run = CAST(x'ff00fe' AS TEXT)"),
    "a run with no version": by_sql("UPDATE runs SET version = NULL"),
    "a run from later code": by_sql(
        "UPDATE runs SET run = ?, seal = ?", LATER_RUN, seal(LATER_RUN)
    ),
    "a later format": by_sql(f"PRAGMA user_version = {FORMAT + 1}"),
    "a missing table": by_sql("DROP TABLE entries"),
    "an entry that isn't JSON": by_sql("UPDATE entries SET arguments = '{'"),
    "an entry's amount edited": by_sql("UPDATE entries SET arguments = '{\"amount\": 2}'"),
    "an entry's decision edited": by_sql("UPDATE entries SET decision = 'denied'"),
    "an entry's life lengthened": by_sql("UPDATE entries SET expires = expires + 1"),
    "an entry with no time": by_sql("UPDATE entries SET expires = 'soon'"),
    "an entry with a bad result": by_sql("UPDATE entries SET result = '[1, 2, 3]'"),
    "edited bytes": by_bytes(lambda data: data.replace(b"a week late", b"a year late")),
    "not a database": by_bytes(lambda data: b"Dear diary, " * 1024),
    "one byte": by_bytes(lambda data: data[:1]),
    "only the header": by_bytes(lambda data: data[:100]),
    "half the file": by_bytes(lambda data: data[: len(data) // 2]),
    "a page short": by_bytes(lambda data: data[:-4096]),
    "a byte short": by_bytes(lambda data: data[:-1]),
}


@pytest.mark.parametrize("kind", DAMAGE)
def test_a_damaged_run_is_refused_and_nothing_runs(tmp_path, kind):
    DAMAGE[kind](path := approve(tmp_path / "runs.db"))
    agent = agent_for(bank := Bank())
    for _ in range(2):
        with pytest.raises(Damaged), Store(path) as store:
            run_virtually(l18.start(agent, store, "ada-1", COMPLAINT))
    assert (bank.payments, traffic(agent.client)) == ([], [])


def test_a_file_cut_to_nothing_is_an_empty_store(tmp_path):
    (path := tmp_path / "runs.db").touch()
    with Store(path) as store, pytest.raises(KeyError, match="ada-1"):
        run_virtually(l18.resume(agent_for(Bank()), store, "ada-1"))


def test_no_change_puts_a_new_seal_on_a_damaged_entry():
    with Store(":memory:") as store:
        store.open("t1", "ada-1", refund_call(Bank(), amount=20), "waiting")
        store.execute("UPDATE entries SET arguments = '{}'")
        for change in (lambda: store.set_decision("t1", "approved"), store.waiting):
            with pytest.raises(Damaged):
                change()


def test_a_locked_file_is_not_called_damaged(tmp_path, monkeypatch):
    monkeypatch.setattr("solution.store_file.PATIENCE", 0)
    with Store(tmp_path / "runs.db") as holder, Store(tmp_path / "runs.db") as store:
        holder.execute("BEGIN EXCLUSIVE")
        with pytest.raises(sqlite3.OperationalError, match="locked"):
            store.create("ada-1", Run([]))


def test_any_text_comes_back_and_the_first_result_stays():
    text = "退款 😀 \ud83d \0 'quoted'"
    with Store(":memory:", lifetime=5, clock=lambda: 7) as store:
        store.create("单", run := Run([{"role": "user", "content": text}], cost=0.1))
        store.open("t1", "单", refund_call(Bank(), note=text), "approved")
        for content in (text, "later"):
            store.set_result("t1", Result("ok", content))
        entry = store.entry("t1")
        assert store.load("单").run == run
        assert (entry.arguments, entry.result, entry.expires) == ({"note": text}, ("ok", text), 12)


def test_twin_calls_in_one_turn_are_decided_one_by_one():
    def twins(request):
        calls = [tool_call("refund", {"order_id": "o1", "amount": 20}, name) for name in "ab"]
        return clerk(request) if len(request["messages"]) > 2 else chat_reply(calls=calls)

    agent = agent_for(bank := Bank(), twins)
    with Store(":memory:") as store:
        run_virtually(l18.start(agent, store, "ada-1", COMPLAINT))
        for entry, answer in zip(store.waiting(), (True, False), strict=True):
            l18.decide(store, entry.ticket, answer)
        run = run_virtually(l18.resume(agent, store, "ada-1"))
    assert (statuses(run), bank.payments) == (["ok", "denied"], [("o1", 20)])


def test_a_key_outside_a_saved_run_is_the_programmers_mistake():
    agent = agent_for(bank := Bank(), needs_approval=False)
    with pytest.raises(SchemaError, match="start"):
        run_virtually(agent.run(COMPLAINT))
    assert bank.payments == []


def test_the_opening_model_names_another_amount_when_it_is_asked_again():
    recording = replay.load("l18/asks_again")
    first, second = (x["response"]["choices"][0]["message"] for x in recording.exchanges[:2])
    one, other = (json.loads(x["tool_calls"][0]["function"]["arguments"]) for x in (first, second))
    assert one["order_id"] == other["order_id"]
    assert (one["amount"], other["amount"]) == (20, 30)


@pytest.fixture(scope="module", params=["en", "zh"])
def play(request):
    return Session(find("l18", request.param)).play()


def outcome(play, kill, tool, manager="yes", restart="at_once"):
    """The payments, and the status that the model is told."""
    words = play.session.words
    text = play.draw(l18, kill=kill, tool=tool, manager=manager, restart=restart).text
    paid, _, rest = text.removeprefix(words["payments"]).partition(words["told"])
    return int(paid), rest.split()[0]


def test_the_widget_shows_what_its_guesses_say(play):
    whole = play.draw(l18, kill=16, tool="plain", manager="yes", restart="at_once").text
    assert "8 mark_started" in whole
    assert "9 pay" in whole
    assert play.session.words["survived"] in whole
    plain = {kill: outcome(play, kill, "plain") for kill in range(1, 14)}
    doubts = {kill: found for kill, found in plain.items() if found != (1, "ok")}
    assert doubts == {8: (0, "unknown"), 9: (1, "unknown")}
    assert [outcome(play, kill, "keyed") for kill in doubts] == [(1, "ok")] * 2
    assert outcome(play, 9, "ignored") == (2, "ok")
    assert outcome(play, 9, "keyed", restart="next_day") == (1, "unknown")
    assert outcome(play, 6, "keyed", restart="next_day") == (0, "expired")
    assert outcome(play, 6, "keyed", manager="no") == (0, "denied")


def test_the_card_for_a_missing_mark_tells_of_the_kill(grader, tmp_path):
    """As for a learner who has done step 4, and doesn't use `mark_started` yet."""
    lesson, path = find("l18"), tmp_path / "l18_pause_and_resume.py"
    source = lesson.solution.read_text("utf-8").replace("store.mark_started(ticket)", "True")
    path.write_text(source, "utf-8")
    first = grader.run(lesson, path, "seed", first_failure=True, clauses=["18.7"]).failures[0]
    assert "The process was stopped while the tool ran" in first.message

"""Any chat, through lost replies, repeats, outages, cancellations, kills and rival resumes.

Each request is served by a process of its own, on one store. The model is stubborn: it asks again
for every invoice that it hasn't seen paid. The manager looks at the bank before she says yes.
"""

import asyncio
import json
from collections import Counter
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, field
from itertools import cycle

import httpx2
import pytest

from callcheck.clock import now, run_virtually
from callcheck.replay import chat_reply, http_error, tool_call
from solution import Limits, Refused, Store, call_key, decide, resume, send, tool

from .shop import agent_for, requests_of, user

hypothesis = pytest.importorskip("hypothesis")
st = pytest.importorskip("hypothesis.strategies")

LIFETIME, SECRET = 60, "sk-live-123"


@dataclass(frozen=True)
class Invoice:
    fate: str  # what the bank does with it
    large: bool  # whether it needs approval
    keyed: bool  # whether it is paid with a key that the bank honours
    seconds: int


INVOICES = st.builds(
    Invoice,
    st.sampled_from(["pays", "pays", "loses one reply", "loses every reply", "hangs", "refuses"]),
    st.booleans(),
    st.booleans(),
    st.sampled_from([0, 1, 6]),
)
REQUESTS = st.tuples(
    st.sampled_from([0, 0, 0.5, 2, 10, 70]),  # seconds after the one before
    st.sampled_from(["message", "message", "again", "resume", "yes", "yes", "no"]),
    st.none() | st.tuples(st.sampled_from(["cancel", "kill"]), st.integers(0, 40)),
)


class Killed(BaseException):
    pass


@dataclass
class Process:
    lasts: float = float("inf")  # how many more things it does. After that, no `finally` can act.

    def act(self):
        self.lasts -= 1
        if self.lasts < 0:
            raise Killed


@dataclass
class World:
    invoices: list
    outages: object
    store: Store
    payments: list = field(default_factory=list)  # of (invoice, key)
    requests: list = field(default_factory=list)
    mentioned: int = 0

    def model(self, request):
        if next(self.outages):
            return http_error(503, "busy")
        wanted, tries, asked = {}, Counter(), {}
        for message in request["messages"]:
            if message["role"] == "user":
                wanted.update(dict.fromkeys(json.loads(message["content"])))
                tries.clear()
            for call in message.get("tool_calls") or []:
                asked[call["id"]] = json.loads(call["function"]["arguments"])["invoice"]
                tries[asked[call["id"]]] += 1
        text = str(request["messages"])
        due = [n for n in wanted if f"paid {n}." not in text and tries[n] < 2]
        due += [n for n in due if self.invoices[n].fate == "loses every reply"]
        names = ["pay_with_key" if self.invoices[n].keyed else "pay" for n in due]
        calls = [tool_call(names[i], {"invoice": n}, f"c{i}") for i, n in enumerate(due)]
        return chat_reply(calls=calls) if calls else chat_reply("Done.")

    def agent_in(self, process):
        async def pay(invoice: int) -> str:
            """Pay an invoice."""
            it, payment = self.invoices[invoice], (invoice, call_key())
            await asyncio.sleep(it.seconds / 2)
            process.act()
            if it.fate == "refuses":
                raise Refused("no such invoice")
            if first := not (it.keyed and payment in self.payments):
                self.payments.append(payment)
            process.act()
            await asyncio.sleep(100 if it.fate == "hangs" else it.seconds / 2)
            if it.fate == "loses every reply" or (first and it.fate == "loses one reply"):
                raise httpx2.ReadError(f"POST /pay?api_key={SECRET}")
            return f"paid {invoice}."

        async def pay_with_key(invoice: int) -> str:
            """Pay an invoice, once for each key."""
            return await pay(invoice)

        async def think(agent, run):
            await asyncio.sleep(1)
            process.act()

        rule = {"needs_approval": lambda arguments, _: self.invoices[arguments["invoice"]].large}
        tools = [tool(pay, **rule), tool(pay_with_key, idempotent=True, **rule)]
        limits = Limits(steps=20, repeats=20, seconds=10**6, clock=now)
        return agent_for(tools, self.model, prepare=think, limits=limits)

    def store_in(self, process):
        def execute(sql, *values):
            process.act()
            return self.store.execute(sql, *values)

        mortal = copy(self.store)
        mortal.execute = execute
        return mortal

    async def serve(self, action, process):
        agent, store = self.agent_in(process), self.store_in(process)
        try:
            if action in ("message", "again"):
                self.mentioned += 2 * (action == "message")
                invoices = [*range(len(self.invoices))][: self.mentioned][-2:]
                await send(agent, store, "ada", [user(json.dumps(invoices))])
                return
            for entry in store.waiting()[:2] if action != "resume" else []:
                unpaid = entry.arguments["invoice"] not in dict(self.payments)
                decide(store.signed_by("Mia"), entry.ticket, action == "yes" and unpaid)
            for run_id in store.unfinished():
                await resume(agent, store, run_id)
        except Killed:
            pass
        finally:
            self.requests += requests_of(agent.script)

    async def play(self, requests):
        tasks = []
        for delay, action, mishap in requests:
            await asyncio.sleep(delay)
            kind, when = mishap or ("", 0)
            process = Process(when) if kind == "kill" else Process()
            tasks.append(asyncio.create_task(self.serve(action, process)))
            if kind == "cancel":
                asyncio.get_running_loop().call_later(when / 4, tasks[-1].cancel)
        for task in tasks:
            with suppress(asyncio.CancelledError):
                await task
        self.outages = cycle([False])
        for _ in range(25):
            await self.serve("resume", Process())
            if not self.store.unfinished():
                return
            await asyncio.sleep(LIFETIME)
        pytest.fail("a run never ends")


@pytest.mark.slow
@hypothesis.settings(
    max_examples=120,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(hypothesis.HealthCheck),
)
@hypothesis.given(
    st.lists(INVOICES, min_size=2, max_size=6),
    st.lists(st.sampled_from([False] * 5 + [True]), min_size=1, max_size=8),
    st.lists(REQUESTS, min_size=4, max_size=10),
)
def test_no_mishap_doubles_a_write_or_falsifies_the_record(invoices, outages, requests):
    with Store(":memory:", lifetime=LIFETIME, clock=now) as store:
        world = World(invoices, cycle(outages), store)
        run_virtually(world.play([(0, "message", None), *requests]))
        runs = {run_id: store.load(run_id).run for run_id in store.runs_of("ada")}
        entries = {x.ticket: x for run_id in runs for x in store.entries_of(run_id)}

    assert max(Counter(invoice for invoice, _ in world.payments).values(), default=0) <= 1
    for invoice, key in world.payments:
        entry = entries[key]
        assert (entry.arguments, entry.decision) == ({"invoice": invoice}, "approved")
        assert entry.decided_by == "Mia" or not invoices[invoice].large
    assert SECRET not in str([world.requests, runs, entries])

    results = {
        (run_id, event["call_id"]): event
        for run_id, run in runs.items()
        for event in run.events
        if event["kind"] == "result"
    }
    for ticket, entry in entries.items():
        event = results.pop((entry.run_id, entry.call_id))
        if entry.result:
            assert (event["status"], event["told"]) == entry.result
        else:
            unsettled = ["unknown"] if entry.started else ["denied", "expired", "refused"]
            assert event["status"] in unsettled
        paid = ticket in {key for _, key in world.payments}
        assert event["status"] == "unknown" or paid == (event["status"] == "ok")
    assert {event["status"] for event in results.values()} <= {"refused"}

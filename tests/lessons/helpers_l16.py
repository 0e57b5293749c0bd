"""What lesson 16's example tests and hidden tests are built from."""

import asyncio
import json
from collections import Counter
from functools import wraps

from callcheck.clock import awaited, now
from callcheck.grading import attempt
from callcheck.replay import Script, chat_reply, tool_call, traffic
from lessons.worlds.bank import Bank, about_paying, call_to, pay_tool, run_with
from solution.calls import (
    NOT_RUN,
    TIMED_OUT,
    UNKNOWN,
    Call,
    Result,
    Run,
    admit,
    error_result,
)
from solution.l09_guardrails import Limits

BO = {"to": "Bo", "amount": 40}
NAMES = {NOT_RUN: "NOT_RUN", TIMED_OUT: "TIMED_OUT", UNKNOWN: "UNKNOWN"}


def raising(error, **settings):
    """A call whose tool raises this error. Its `arguments` count the tries."""

    async def send_money():
        call.arguments["tries"] = call.arguments.get("tries", 0) + 1
        await asyncio.sleep(1)
        raise error

    call = call_to(send_money, **settings)
    return call


def performing(code, call, error=None):
    tried = attempt(awaited(code.perform), call)
    tried.call += f"  # raise {error!r}" * (error is not None)
    return tried


def expect_failure(code, call, error, secret=None):
    """The call's tool raises `error`. The model must not read `secret`."""
    tried = performing(code, call, error)
    status, phrase = ("unknown", "doubted") if call.writes else ("failed", "failed")
    tried.expect(isinstance(tried.value, Result) and tried.value.status == status, phrase)
    told, mention = tried.value.content, call.describe(error)
    tried.expect(not secret or secret not in told, "secret")
    opening = error_result(status, "").content.removesuffix('"}')
    held = json.dumps(mention, ensure_ascii=False)[1:-1] in told
    tried.expect(held and told.startswith(opening), "mentions", mention=mention)
    return tried


def look():
    """A tool that only reads."""


def change():
    """A tool that writes."""


def read(id, seconds=1):
    return call_to(look, {"seconds": seconds}, id=id, reads_only=True)


def write(id, seconds=1):
    return call_to(change, {"seconds": seconds}, id=id)


def refused(id, seconds=0):
    return Call(id, "change", {"seconds": seconds}, refusal="no")


def spelt(calls):
    """The calls as a failure shows them: as they are written here."""

    def one(call):
        kind = "write" if call.writes else "read" if call.tool else "refused"
        return f"{kind}({call.id!r}, {call.arguments['seconds']})"

    return "[" + ", ".join([*map(one, calls[:14]), *["…"] * (len(calls) > 14)]) + "]"


def expect_batches(code, calls, expected):
    given = list(calls)
    tried = attempt(code.batches, given)
    tried.call = f"batches({spelt(calls)})"

    def ids(value):
        return [*map(ids, value)] if type(value) is list else getattr(value, "id", value)

    tried.expect_equal(ids(tried.value), expected, "batches")
    tried.expect([x for batch in tried.value for x in batch] == calls, "same_calls")
    tried.expect(given == calls, "calls_kept", got=ids(given))
    return tried


def done(id):
    return Result("ok", f"{id} is done")


def cancelled_after(seconds, function):
    @wraps(function)
    async def cancelling(*args):
        task = asyncio.ensure_future(function(*args))
        await asyncio.wait([task], timeout=seconds)
        task.cancel()
        try:
            return await task
        finally:
            await asyncio.sleep(1000)  # Whatever is still running has time to show itself.

    return cancelling


class Turn:
    """One `run_turn`. Its `perform` waits for a call's seconds, and gives or raises its outcome."""

    def __init__(self, code, calls, cancel=None, **outcomes):
        self.run, self.starts, self.ends = run_with(calls), [], []

        async def perform(call):
            self.starts.append((call.id, now()))
            if call.arguments["seconds"]:
                await asyncio.sleep(call.arguments["seconds"])
            self.ends.append(call.id)
            if isinstance(outcome := outcomes.get(call.id, done(call.id)), BaseException):
                raise outcome
            return outcome

        function = code.run_turn if cancel is None else cancelled_after(cancel, code.run_turn)
        self.tried = attempt(awaited(function), self.run, list(calls), perform)
        notes = [f"cancel() at {cancel}"] * (cancel is not None)
        notes += [f"{id}: {outcome!r}" for id, outcome in list(outcomes.items())[:4]]
        self.tried.call = f"run_turn(run, {spelt(calls)}, perform)"
        self.tried.call += f"  # {', '.join(notes)}" * bool(notes)
        self.calls = calls

    def expect_no_error(self):
        self.tried.expect(not self.tried.error, "no_error")

    def expect_starts(self, **starts):
        expected = sorted((id, float(at)) for id, at in starts.items())
        self.tried.expect_equal(sorted(self.starts), expected, "starts")

    def expect_results(self, *results):
        logged = [x for x in self.run.events if x["kind"] == "result"]
        closed = [(x["call_id"], (x["status"], x["told"])) for x in logged]
        due = zip([call.id for call in self.calls], map(tuple, results), strict=True)
        got, expected = ([(id, NAMES.get(x, x)) for id, x in pairs] for pairs in (closed, due))
        self.tried.expect_equal(got, expected, "results")


def paying(*amounts, **reply):
    calls = [tool_call("pay", {"to": "Bo", "amount": n}, f"p{i}") for i, n in enumerate(amounts)]
    return chat_reply(reply.pop("content", None), calls=calls, **reply)


class GoesRoundAndRound(BaseException):
    """With no `await` before `run_turn`, the turn stays open, and the loop would never end."""


def admit_within_reason():
    times = Counter()

    def counted(run, tools):
        times[run.steps] += 1
        if times[run.steps] > 50:
            raise GoesRoundAndRound
        return admit(run, tools)

    return counted


def agent_of(code, *replies, tool=None, prepare=None, **limits):
    """An agent with one tool, `pay`, which takes 2 seconds. Its bank is `agent.bank`."""
    code.admit = admit_within_reason()
    bank, client = Bank(), Script(*replies).async_client()
    tools, whole = [tool or pay_tool(bank.pay)], Limits(**{"clock": now, **limits})
    agent = code.Agent(client, "m", tools, limits=whole, prepare=prepare)
    agent.bank, agent.shown = bank, {k: v for k, v in limits.items() if k != "clock"}
    return agent


def stepping(code, agent, run=None, runner=None):
    """Call `take_steps`, which must return the run that it was given."""
    is_new, run = run is None, run or Run(about_paying())
    tried = attempt(awaited(code.take_steps), agent, run, runner or code.Runner())
    tried.call = "take_steps(agent, run, runner)" if is_new else tried.call
    if limits := ", ".join(f"{k}={v}" for k, v in agent.shown.items()):
        tried.call += f"  # Limits({limits})"
    tried.expect(not isinstance(tried.error, GoesRoundAndRound), "closed")
    tried.expect(tried.value is run, "same_run")
    return tried


def expect_run(tried, **fields):
    tried.expect_equal({name: getattr(tried.value, name) for name in fields}, fields, "run")


def expect_paid(tried, agent, *amounts):
    tried.expect_equal(agent.bank.payments, [("Bo", n) for n in amounts], "payments")


def expect_requests(tried, agent, count):
    sent = len(traffic(agent.client))
    tried.expect(sent == count, "requests", got=sent, count=count)

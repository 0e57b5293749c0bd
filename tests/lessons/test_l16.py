"""Lesson 16's examples. They run on a virtual clock, so a wait of any length takes no time."""

import asyncio
import json
from collections import Counter
from functools import wraps

import pytest

from callcheck.clock import awaited, now
from callcheck.grading import attempt
from callcheck.replay import Script, chat_reply, http_error, tool_call, traffic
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
    typed,
)
from solution.l03_tool_gate import SchemaError
from solution.l09_guardrails import Limits

clause = pytest.mark.clause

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


@clause("16.1")
def test_an_async_tool(code):
    bank = Bank()
    tried = performing(code, call_to(bank.pay, BO))
    tried.returns(Result("ok", "paid"))
    tried.expect_equal(bank.payments, [("Bo", 40)], "payments")


@clause("16.1")
def test_a_plain_tool_whose_value_is_no_text(code):
    def double(n):
        return 2 * n

    performing(code, call_to(double, {"n": 21})).returns(Result("ok", "42"))


@clause("16.2")
def test_a_call_that_the_gate_refused(code):
    call = Call("call_1", "steal", {}, refusal="there is no such tool")
    performing(code, call).returns(error_result("refused", "there is no such tool"))


@clause("16.2")
def test_a_write_that_raises(code):
    error = OSError("the bank's reply was lost")
    expect_failure(code, raising(error), error)


@clause("16.2")
def test_a_read_that_raises(code):
    error = OSError("can't reach /balance?api_key=sk-123")
    expect_failure(code, raising(error, reads_only=True), error, secret="sk-123")


@clause("16.2")
def test_our_own_bug(code):
    error = SchemaError("a bad schema")
    performing(code, raising(error), error).raises(SchemaError)


@clause("16.3")
def test_a_slow_write_and_a_slow_read(code):
    performing(code, call_to(Bank(40).pay, BO, timeout=30)).returns(UNKNOWN)
    performing(code, call_to(Bank().balance, reads_only=True, timeout=1)).returns(TIMED_OUT)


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


@clause("16.4")
def test_reads_share_a_batch_and_a_write_has_its_own(code):
    calls = [read("a"), read("b"), write("c"), write("d"), read("e")]
    expect_batches(code, calls, [["a", "b"], ["c"], ["d"], ["e"]])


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


@clause("16.5")
def test_reads_overlap_and_are_answered_in_order(code):
    turn = Turn(code, [read("a", 3), read("b", 1), write("c", 2), read("d", 1)])
    turn.expect_no_error()
    turn.expect_starts(a=0, b=0, c=3, d=5)
    turn.expect_results(done("a"), done("b"), done("c"), done("d"))


@clause("16.6")
def test_cancelled_in_the_middle_of_a_write(code):
    turn = Turn(code, [read("a", 1), write("b", 4), write("c", 1)], cancel=2)
    turn.tried.raises(asyncio.CancelledError)
    turn.expect_results(done("a"), UNKNOWN, NOT_RUN)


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


@clause("16.7")
def test_an_answer_at_once(code):
    tried = stepping(code, agent_of(code, chat_reply("Hello.", tokens=(20, 3))))
    expect_run(tried, stop_reason="answered", answer="Hello.", steps=1, tokens=23)


@clause("16.8")
def test_a_turn_and_then_the_answer(code):
    agent = agent_of(code, paying(40), chat_reply("Paid."))
    tried = stepping(code, agent)
    expect_paid(tried, agent, 40)
    expect_run(tried, answer="Paid.", steps=2, turn=None)


@clause("16.9")
def test_the_providers_failure_is_a_stop(code):
    agent = agent_of(code, lambda _: http_error(503, "overloaded"))
    expect_run(stepping(code, agent), stop_reason="provider_error", steps=0)


@clause("16.9")
def test_a_repeat_is_stopped_before_it_runs(code):
    agent = agent_of(code, paying(40), paying(40), chat_reply("Paid."), repeats=1)
    tried = stepping(code, agent)
    expect_run(tried, stop_reason="repeat_limit", steps=2, turn=None)
    expect_paid(tried, agent, 40)


@clause("16.10")
def test_a_call_that_needs_approval_waits(code):
    bank = Bank()
    agent = agent_of(code, paying(40), tool=typed(pay_tool(bank.pay), needs_approval=True))
    tried = stepping(code, agent)
    expect_run(tried, stop_reason="needs_approval")
    tried.expect(tried.value.turn, "turn_kept", got=tried.value.turn)
    tried.expect_equal(bank.payments, [], "payments")


@clause("16.10")
def test_a_paused_run_carries_on_with_its_turn(code):
    agent = agent_of(code, chat_reply("Paid."))
    tried = stepping(code, agent, run_with([call_to(agent.bank.pay, BO)]))
    expect_paid(tried, agent, 40)
    expect_run(tried, answer="Paid.", steps=1)

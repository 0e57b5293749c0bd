"""Lesson 16's rules, on generated calls, turns and runs."""

import asyncio
import json
from dataclasses import replace
from datetime import date
from decimal import Decimal
from functools import partial, wraps
from itertools import cycle, groupby, product

import pytest
from openai import AuthenticationError

from callcheck.clock import awaited, now
from callcheck.grading import attempt
from callcheck.replay import chat_reply, http_error, tool_call, traffic
from lessons.worlds.bank import Bank, about_paying, call_to, pay_tool, run_with
from lessons.worlds.values import phrase
from solution.calls import NOT_RUN, TIMED_OUT, UNKNOWN, Call, Result, Run, error_result, typed
from solution.l03_tool_gate import Refused, SchemaError
from solution.l04_chat_tools import ReplyError
from solution.l09_guardrails import Reply
from solution.l15_typed_tools import result_text
from solution.results import Failed, too_long
from tests.hidden.edges import FRAGILE, LOADED_NAMES, MANY, long_text
from tests.hidden.near_names import ALL_NEAR
from tests.lessons.helpers_l16 import (
    BO,
    NAMES,
    Turn,
    agent_of,
    cancelled_after,
    done,
    expect_batches,
    expect_failure,
    expect_paid,
    expect_requests,
    expect_run,
    paying,
    performing,
    raising,
    read,
    refused,
    spelt,
    stepping,
    write,
)

clause = pytest.mark.clause

AWKWARD = [
    "",
    ' Say "no"\\\n ',
    "余额不足 🙂",
    "{name} %s",
    "Timeout: connection lost",
    long_text(),
    '{"error": "no"}',
    UNKNOWN.content,
    *FRAGILE,
]
EITHER = [{"reads_only": True}, {"reads_only": False}]
ANSWER = chat_reply("Done.")


class Halt(BaseException):
    """Like `KeyboardInterrupt`, it is no `Exception`."""


class Declined(Exception):
    """Its message is in neither its `args` nor its `repr`."""

    def __str__(self):
        return f"card {self.args[0]} was declined"


class ReadTimeout(Exception):
    """It is no `TimeoutError`, whatever its name says."""


def caused_by(cause, error):
    error.__cause__ = error.__context__ = cause
    return error


def kind_of(error):
    return type(f"Bank{error.__name__}", (error,), {})


def expect_one_try(tried, call):
    tried.expect_equal(call.arguments.get("tries"), 1, "tries")


@clause("16.1")
def test_any_value_is_a_result(code, rng):
    values = [None, 0, False, [], {}, {"error": "no"}, [Decimal("1.50"), date(2030, 1, 2)], {1}]
    values += [{"名": True}, ValueError("a value"), Result("failed", ""), phrase(rng), *AWKWARD]
    values += [float("nan"), b"", 0.0, [*range(MANY)], TimeoutError(), Refused("a value"), dict]
    for value, settings in product(values, EITHER):

        async def fetch(value=value):
            return value

        performing(code, call_to(fetch, **settings)).returns(Result("ok", result_text(value)))


@clause("16.1")
def test_the_tool_gets_the_checked_arguments_once_each_time(code, rng):
    got = []

    def plain(**arguments):
        got.append(arguments)

    async def waits(**arguments):
        got.append(arguments)

    def hands_on(**arguments):
        return waits(**arguments)

    full = {"day": date(2030, 1, rng.randint(1, 28)), "note": None, "n": 0, "function": ""}
    full |= dict.fromkeys(LOADED_NAMES, " A ") | {"timeout": 0, "call": [{}], "数量": 1.0}
    for function, checked, settings in product((plain, waits, hands_on), (full, {}), EITHER):
        sent = call_to(function, {"day": "as text"}, needs_approval=True, **settings)
        call = replace(sent, checked=dict(checked), needs_approval=bool(checked))
        got.clear()
        performing(code, call).returns(Result("ok", "null"))
        (tried := performing(code, call)).returns(Result("ok", "null"))
        tried.expect_equal(got, [checked, checked], "arguments")


@clause("16.2")
def test_a_refusal_is_passed_on_whole(code, rng):
    for text in [phrase(rng), *AWKWARD]:
        expected = error_result("refused", text)
        performing(code, Call("c", "pay", BO, refusal=text)).returns(expected)
        for kind, settings in product((Refused, kind_of(Refused)), EITHER):
            tried = performing(code, call := raising(kind(text), **settings), kind(text[:99]))
            tried.returns(expected)
            expect_one_try(tried, call)
    own = type("Declined", (Declined, Refused), {})
    for error in (Refused(), Refused("a", 2), own(7), caused_by(TimeoutError(), Refused("no"))):
        performing(code, raising(error), error).returns(error_result("refused", str(error)))


@clause("16.2")
def test_any_other_error_keeps_its_message_to_itself(code, rng):
    kinds = [Exception, ValueError, TypeError, OSError, PermissionError, FileNotFoundError]
    kinds += [RuntimeError, AssertionError, AttributeError, InterruptedError, EOFError]
    kinds += [kind_of(LookupError), ReplyError, asyncio.InvalidStateError, ImportError]
    for kind, settings, asks in product(kinds, EITHER, (False, True)):
        error = kind(f"{phrase(rng)} {(secret := f'sk{rng.random()}')}")
        call = replace(raising(error, **settings), name="Pay-2", needs_approval=asks)
        expect_one_try(expect_failure(code, call, error, secret), call)


@clause("16.2")
def test_a_message_that_is_meant_for_the_model(code, rng):
    for text, settings in product([phrase(rng), *AWKWARD], EITHER):
        expect_failure(code, raising(error := Failed(text), **settings), error)


@clause("16.2")
def test_an_errors_own_class_counts(code):
    errors = [Declined(7), FileNotFoundError(2, "No such file", "a.txt"), ValueError("a", 2)]
    errors += [json.JSONDecodeError("Expecting value", "x", 0), KeyError(0), KeyError("k")]
    errors += [UnicodeDecodeError("utf-8", b"\xff", 0, 1, "bad byte"), ReadTimeout("timed out")]
    errors += [kind() for kind in (NotImplementedError, RecursionError, MemoryError)]
    errors += [StopAsyncIteration(), UserWarning("odd"), asyncio.IncompleteReadError(b"", 1)]
    for inner in (TimeoutError(), ConnectionError(), Refused("no"), SchemaError("ours")):
        errors += [caused_by(inner, RuntimeError("outer")), ExceptionGroup("several", [inner])]
    for error, settings in product(errors, [*EITHER, {"idempotent": True}]):
        tried = expect_failure(code, call := raising(error, **settings), error, "declined")
        expect_one_try(tried, call)


@clause("16.2")
def test_a_plain_tool_that_fails(code):
    def divide(n):
        return 1 / n

    for settings in EITHER:
        call = call_to(divide, {"n": 0}, **settings)
        expect_failure(code, call, ZeroDivisionError("division by zero"), "by zero")
        expect_failure(code, call_to(divide, {"m": 0}, **settings), TypeError(), "argument")


@clause("16.2")
def test_what_goes_through(code):
    for settings in EITHER:
        for kind in (SchemaError, kind_of(SchemaError), Halt, asyncio.CancelledError):
            performing(code, raising(kind("ours"), **settings), kind("ours")).raises(kind)
        cancelled = cancelled_after(1, code.perform)
        tried = attempt(awaited(cancelled), call_to(Bank(10).pay, BO, **settings))
        tried.call += "  # cancel() at 1"
        tried.raises(asyncio.CancelledError)


@clause("16.3")
def test_each_tool_has_its_own_timeout_and_is_cancelled(code, rng):
    timeouts = [0.02, 0.25, 2.5, 30, 7200, 10**6, rng.randint(31, 900)]
    cases = [(t, t + by) for t in timeouts for by in (-0.01, 0.01)] + [(0, 1), (3, 500)]
    for (timeout, seconds), settings in product(cases, EITHER):
        seen = {}

        async def slow(seconds, seen=seen):
            await asyncio.sleep(seconds)
            seen["finished"] = True

        @wraps(code.perform)
        async def timed(call, seen=seen):
            result = await code.perform(call)
            seen["seconds"] = round(now(), 3)
            await asyncio.sleep(1000)
            return result

        call = call_to(slow, {"seconds": seconds}, timeout=timeout, idempotent=True, **settings)
        tried, late = attempt(awaited(timed), call), seconds > timeout
        tried.returns((UNKNOWN if call.writes else TIMED_OUT) if late else Result("ok", "null"))
        waited = round(min(seconds, timeout), 3)
        tried.expect(seen["seconds"] == waited, "waited", got=seen["seconds"], seconds=waited)
        tried.expect(("finished" in seen) != late, "cancelled", got=seen)


@clause("16.3")
def test_a_tool_that_gets_no_word_back(code):
    kinds = [TimeoutError, kind_of(TimeoutError), ConnectionError, ConnectionResetError]
    kinds += [BrokenPipeError, ConnectionRefusedError, ConnectionAbortedError]
    kinds += [kind_of(ConnectionError), type("BadLine", (ConnectionError, ValueError), {})]
    for kind, settings, idempotent in product(kinds, EITHER, (False, True)):
        call = raising(kind("gone"), idempotent=idempotent, **settings)
        tried = performing(code, call, kind("gone"))
        tried.returns(UNKNOWN if call.writes else TIMED_OUT)
        expect_one_try(tried, call)
    performing(code, call_to(Bank().pay_on_a_bad_line, BO)).returns(UNKNOWN)


@clause("16.3")
def test_a_plain_function_that_hands_on_a_wait_is_timed_too(code):
    def pay(**arguments):
        return Bank(40).pay(**arguments)

    performing(code, call_to(pay, BO, timeout=5)).returns(UNKNOWN)


@clause("16.3")
def test_only_writes_says_what_silence_means(code):
    for settings, idempotent, asks in product(EITHER, (False, True), (False, True)):
        call = raising(ValueError("too late"), timeout=0.5, idempotent=idempotent, **settings)
        tried = performing(code, replace(call, needs_approval=asks))
        tried.returns(UNKNOWN if call.writes else TIMED_OUT)
        expect_one_try(tried, call)


@clause("16.3")
def test_calls_that_overlap_each_have_their_own_time(code):
    @wraps(code.perform)
    async def together(calls):
        return [await asyncio.gather(*map(code.perform, calls)), now()]

    calls = [call_to(Bank(4).pay, BO, timeout=t, **x) for x in EITHER for t in (5, 3, 5)]
    paid = Result("ok", "paid")
    attempt(awaited(together), calls).returns([[paid, TIMED_OUT, paid, paid, UNKNOWN, paid], 4.0])


def calls_of(kinds, seconds=lambda: 1):
    """A call for each letter: r reads, w writes and x is refused. The ids are in no order."""
    makers = {"r": read, "w": write, "x": refused}
    return [makers[kind](f"c{n * 37 % 2003}", seconds()) for n, kind in enumerate(kinds, 2)]


def grouped(calls):
    groups = groupby(calls, lambda call: call.writes and call.id)
    return [list(group) for _, group in groups]


@clause("16.4")
def test_every_short_turn_and_some_long_ones(code, rng):
    turns = [kinds for length in range(5) for kinds in product("rwx", repeat=length)]
    turns += [rng.choices("rrwx", k=length) for length in (7, 12, 40, 1200)] + ["r" * MANY]
    for calls in map(calls_of, turns):
        expect_batches(code, calls, [[call.id for call in group] for group in grouped(calls)])


@clause("16.4")
def test_only_writes_decides(code):
    safe = replace(write("w"), tool=replace(write("w").tool, idempotent=True, name="look"))
    asks = replace(read("b"), needs_approval=True, name="change")
    calls = [read("a"), asks, read("c", 9), replace(safe, name="look"), read("d")]
    expect_batches(code, calls, [["a", "b", "c"], ["w"], ["d"]])
    twin, waits = replace(safe, id="v"), replace(write("u"), needs_approval=True)
    calls = [safe, twin, waits, replace(waits, id="t"), asks, replace(refused("x"), refusal="")]
    expect_batches(code, calls, [["w"], ["v"], ["u"], ["t"], ["b", "x"]])
    a, w = read("a"), write("w")
    expect_batches(code, [a, a, w, w, a], [["a", "a"], ["w"], ["w"], ["a"]])


def schedule(calls):
    """When each call starts and ends, if nothing goes wrong."""
    spans, start = {}, 0
    for group in grouped(calls):
        spans |= {call.id: (start, start + call.arguments["seconds"]) for call in group}
        start += max(call.arguments["seconds"] for call in group)
    return spans


@clause("16.5")
def test_any_turn_keeps_to_its_batches(code, rng):
    turns = ["r", "w", "x", "rr", "ww", "rxr", "wrrw", "rrwrr", "r" * MANY, "w" * 120]
    turns += [rng.choices("rrrwx", k=length) for length in (5, 9, 30)]
    for kinds in turns:
        calls = calls_of(kinds, partial(rng.choice, [0, 1, 2, 5, 400]))
        turn = Turn(code, calls)
        turn.expect_no_error()
        turn.expect_starts(**{id: start for id, (start, _) in schedule(calls).items()})
        turn.expect_results(*(done(call.id) for call in calls))


@clause("16.5")
def test_any_call_is_performed_and_waited_for(code):
    asks = [replace(kind(kind.__name__, 10**5), needs_approval=True) for kind in (read, write)]
    alike = [read(id, 30 - n) for n, id in enumerate(["", *ALL_NEAR])]
    for calls in ([read("a", 3), *asks, read("b", 0), read("c", 0)], alike):
        turn = Turn(code, calls)
        turn.expect_no_error()
        turn.expect_starts(**{id: start for id, (start, _) in schedule(calls).items()})
        turn.expect_results(*(done(call.id) for call in calls))


@clause("16.5")
def test_the_turn_is_closed_once_with_a_list(code):
    async def perform(call):
        return Result("ok", str(next(numbers)))

    run, closed, numbers = run_with([]), [], iter(range(99))
    run.close_turn = lambda calls, results: closed.append([list(calls), results])
    for calls, texts in (([], ""), ([write("a"), read("b")], "01"), ([write("a")], "2")):
        closed.clear()
        tried = attempt(awaited(code.run_turn), run, list(calls), perform)
        tried.expect(not tried.error, "no_error")
        tried.expect_equal(closed, [[calls, [Result("ok", x) for x in texts]]], "results")


@clause("16.5")
def test_no_result_stops_the_rest_or_is_changed(code):
    odd = [UNKNOWN, TIMED_OUT, NOT_RUN, Result("ok", ""), error_result("failed", "no")]
    odd.append(Result("denied", f" {long_text()} "))
    for result, kind in product([*odd, error_result("refused", "no")], (read, write)):
        turn = Turn(code, [kind("a", 2), write("b", 2), read("c", 2), read("d", 2)], a=result)
        turn.expect_no_error()
        turn.expect_starts(a=0, b=2, c=4, d=4)
        turn.expect_results(result, done("b"), done("c"), done("d"))


@clause("16.6")
def test_cancelled_at_every_moment(code, rng):
    fixed = [read("a", 3), read("b", 1), refused("x"), write("c", 2), write("d"), refused("y", 2)]
    others = calls_of(rng.choices("rrwx", k=8), partial(rng.randint, 1, 3))
    for calls in ([*fixed, read("e", 3), read("f"), write("g")], others, [read("a")], [write("a")]):
        spans = schedule(calls)
        for moment in (n + 0.5 for n in range(max(end for _, end in spans.values()))):
            ended = [id for id, (_, end) in spans.items() if end < moment]
            begun = {id: start for id, (start, _) in spans.items() if start < moment}
            turn = Turn(code, calls, cancel=moment)
            turn.tried.raises(asyncio.CancelledError)
            turn.expect_starts(**begun)
            turn.tried.expect_equal(sorted(turn.ends), sorted(ended), "ended")
            unfinished = {x.id: UNKNOWN if x.writes and x.id in begun else NOT_RUN for x in calls}
            turn.expect_results(*(done(id) if id in ended else unfinished[id] for id in spans))


@clause("16.6")
def test_a_result_that_is_no_success_is_kept_too(code):
    failed = error_result("failed", "no")
    calls = [write("a"), write("b"), read("c"), read("d", 5)]
    turn = Turn(code, calls, cancel=4, a=failed, b=NOT_RUN, c=TIMED_OUT)
    turn.tried.raises(asyncio.CancelledError)
    turn.expect_results(failed, NOT_RUN, TIMED_OUT, NOT_RUN)


@clause("16.6")
def test_perform_raises(code):
    calls = [read("a", 2), read("b", 1), write("c"), write("d", 0), read("e")]
    starts = {"a": 0, "b": 0, "c": 2, "d": 3, "e": 3}
    cases = {
        "a": ("ab", [NOT_RUN, done("b"), NOT_RUN, NOT_RUN, NOT_RUN]),
        "c": ("abc", [*map(done, "ab"), UNKNOWN, NOT_RUN, NOT_RUN]),
        "d": ("abcd", [*map(done, "abc"), UNKNOWN, NOT_RUN]),
        "e": ("abcde", [*map(done, "abcd"), NOT_RUN]),
    }
    for id, kind in product(cases, (SchemaError, KeyError, TimeoutError, Halt, Refused, OSError)):
        turn = Turn(code, calls, **{id: (error := kind("ours"))})
        turn.tried.expect(turn.tried.raises(kind) is error, "same_error")
        turn.expect_starts(**{each: starts[each] for each in cases[id][0]})
        turn.expect_results(*cases[id][1])


class Watched:
    """One `run_turn`, judged by what had begun and ended at the moment when it was closed.

    `interrupt` is given its task. A cancelled call takes `tidying` seconds to end.
    """

    def __init__(self, code, calls, note, interrupt=None, tidying=0, **errors):
        run, begun, ended, closings = run_with(calls), [], [], []
        run.close_turn = lambda _, results: closings.append((list(results), list(ended)))

        async def perform(call):
            begun.append(call.id)
            try:
                if call.arguments["seconds"]:
                    await asyncio.sleep(call.arguments["seconds"])
            except asyncio.CancelledError:
                if tidying:
                    await asyncio.sleep(tidying)
                raise
            if call.id in errors:
                raise errors[call.id]
            ended.append(call.id)
            return done(call.id)

        async def run_turn():
            task = asyncio.ensure_future(code.run_turn(run, list(calls), perform))
            if interrupt:
                await interrupt(task)
            try:
                await task
            finally:
                await asyncio.sleep(1000)  # Whatever is still running has time to show itself.

        self.tried, self.begun, self.ended = attempt(awaited(run_turn)), begun, ended
        self.tried.call = f"run_turn(run, {spelt(calls)}, perform)  # {note}"
        had = closings[0][1] if closings else ended
        unfinished = {x.id: UNKNOWN if x.writes and x.id in begun else NOT_RUN for x in calls}
        due = [done(id) if id in had else result for id, result in unfinished.items()]
        got = [result for results, _ in closings for result in results]
        self.tried.expect_equal(*(self.named(calls, each) for each in (got, due)), "results")

    @staticmethod
    def named(calls, results):
        ids = cycle(call.id for call in calls)
        return [(next(ids), NAMES.get(result, result)) for result in results]


@clause("16.6")
def test_cancelled_between_any_two_steps_of_the_event_loop(code):
    calls = [write("a", 0), read("b", 0), read("c", 0), write("d", 0), write("e", 5), read("f")]
    for steps in range(1, 30):

        async def interrupt(task, steps=steps):
            for _ in range(steps):
                await asyncio.sleep(0)
            task.cancel()

        turn = Watched(code, calls, f"cancel() after {steps} of sleep(0)", interrupt)
        turn.tried.raises(asyncio.CancelledError)
        turn.tried.expect("e" not in turn.ended and "f" not in turn.begun, "ended", got=turn.ended)


@clause("16.6")
def test_cancelled_twice_while_a_call_of_any_kind_tidies_up(code):
    safe = replace(write("b", 9), tool=replace(write("b").tool, idempotent=True))
    asks = [replace(kind("b", 9), needs_approval=True) for kind in (read, write)]
    for call, times in product([safe, *asks, refused("b", 9)], (1, 2)):

        async def interrupt(task, times=times):
            for _ in range(times):
                await asyncio.sleep(2)
                task.cancel()

        calls = [read("a"), call, write("c")]
        turn = Watched(code, calls, "cancel() at 2" + ", and at 4" * (times - 1), interrupt, 3)
        turn.tried.raises(asyncio.CancelledError)
        turn.tried.expect_equal(turn.ended, ["a"], "ended")


@clause("16.6")
def test_perform_raises_while_others_are_under_way(code):
    group = ExceptionGroup("ours", [KeyError("k")])
    for seconds, error in product(product((0, 1, 2), repeat=3), (SchemaError("ours"), group)):
        calls = [*map(read, "abc", seconds), write("d"), read("e")]
        for errors in ({"b": error}, {"a": KeyError("ours"), "c": error}):
            turn = Watched(code, calls, f"raising: {errors}", **errors)
            turn.tried.expect(turn.tried.error in errors.values(), "same_error")
            turn.tried.expect(not {"d", "e"} & {*turn.begun}, "ended", got=turn.ended)


@clause("16.6")
def test_a_write_that_is_cancelled_from_within(code):
    calls = [read("a"), write("b"), write("c")]
    turn = Watched(code, calls, "b raises CancelledError", b=asyncio.CancelledError())
    turn.tried.raises(asyncio.CancelledError)
    turn.tried.expect_equal(turn.ended, ["a"], "ended")


def noting_seconds(agent):
    """A list of the seconds that each request is given."""
    given, ask = [], agent.next_reply

    async def next_reply(run, seconds):
        given.append(float(seconds))
        return await ask(run, seconds)

    agent.next_reply = next_reply
    return given


def taking(seconds):
    """For `prepare`: it makes each request take this long."""

    async def wait(agent, run):
        await asyncio.sleep(seconds)

    return wait


def expect_roles(tried, *added):
    roles = [message["role"] for message in tried.value.messages]
    tried.expect_equal(roles, ["system", "user", *added], "roles")


@clause("16.7")
def test_an_answer_is_charged_and_kept_once(code, rng):
    sent, before = rng.randint(1, 9000), rng.randint(1, 5)
    for text, extra in [("0", {}), ("好的。", {"calls": []}), ("Yes.", {"finish": "tool_calls"})]:
        reply = chat_reply(text, tokens=(sent, 250_000), **extra)
        agent = agent_of(code, reply, completion_price=2.0)
        tried = stepping(code, agent, Run(about_paying(), steps=before, tokens=7, cost=0.25))
        expect_run(tried, stop_reason="answered", answer=text, turn=None, detail="")
        expect_run(tried, steps=before + 1, tokens=sent + 250_007, cost=0.75)
        expect_run(tried, events=[{"kind": "final", "content": text}])
        expect_roles(tried, "assistant")
        expect_requests(tried, agent, 1)


@clause("16.7")
def test_each_request_gets_the_time_that_is_left_by_the_limits_clock(code, rng):
    whole, start = rng.randint(500, 900), rng.randint(1000, 9000)
    replies = [paying(1), paying(2, 3), ANSWER] * 2
    clock = {"seconds": whole, "clock": lambda: start + 2 * now()}
    agent = agent_of(code, *replies, prepare=taking(0.125), **clock)
    given = noting_seconds(agent)
    for _ in range(2):
        tried = stepping(code, agent)
        tried.expect_equal(given, [float(whole), whole - 4.25, whole - 12.5], "seconds")
        given.clear()
        start += 5000


@clause("16.7")
def test_the_time_that_is_left_may_be_any_amount(code):
    for whole in (2 + 2**-12, 10**6, float("inf")):
        agent = agent_of(code, paying(1), ANSWER, seconds=whole)
        given = noting_seconds(agent)
        stepping(code, agent).expect_equal(given, [float(whole), whole - 2.0], "seconds")


@clause("16.7")
def test_runs_that_share_an_agent_each_have_their_own_time(code):
    agent = agent_of(code, paying(1), ANSWER, ANSWER, seconds=50)
    given = noting_seconds(agent)

    async def two_runs_a_second_apart(agent):
        first = asyncio.ensure_future(code.take_steps(agent, Run(about_paying()), code.Runner()))
        await asyncio.sleep(1)
        await code.take_steps(agent, Run(about_paying()), code.Runner())
        await first

    tried = attempt(awaited(two_runs_a_second_apart), agent)
    tried.expect(not tried.error, "no_error")
    tried.expect_equal(given, [50.0, 50.0, 48.0], "seconds")


@clause("16.7")
def test_what_prepare_does_to_the_run_stays(code):
    async def prepare(agent, run):
        run.messages, run.tokens = about_paying(), run.tokens + 100

    replies = [paying(1, tokens=(10, 1)), chat_reply("<think>a</think> Done.\n", tokens=(0, 0))]
    run = Run(about_paying(), "provider_error")
    tried = stepping(code, agent_of(code, *replies, prepare=prepare), run)
    expect_run(tried, stop_reason="answered", answer="Done.", steps=2, tokens=211)
    expect_roles(tried, "assistant")


@clause("16.8")
def test_a_turn_goes_into_the_history_whole_whatever_else_the_reply_says(code, rng):
    words, amount = phrase(rng), rng.randint(1, 99)
    first = paying(amount, 0, content=words, finish="stop", tokens=(10, 1), reasoning_content="hm")
    agent = agent_of(code, first, paying(7, tokens=(20, 2)), chat_reply("Done.", tokens=(30, 3)))
    tried = stepping(code, agent)
    expect_paid(tried, agent, amount, 0, 7)
    expect_run(tried, stop_reason="answered", answer="Done.", steps=3, tokens=66, turn=None)
    expect_roles(tried, "assistant", "tool", "tool", "assistant", "tool", "assistant")
    sent = traffic(agent.client)[-1]["request"]["messages"]
    tried.expect_equal(sent[2], first["response"]["choices"][0]["message"], "kept")


@clause("16.8")
def test_refused_calls_are_answered_and_the_run_goes_on(code):
    bad = [tool_call("steal", {}, "a"), tool_call("pay", "{", "b")]
    mixed = chat_reply(calls=[*bad, tool_call("pay", BO, "b")])
    agent = agent_of(code, chat_reply(calls=bad), mixed, ANSWER)
    tried = stepping(code, agent)
    statuses = [event["status"] for event in tried.value.events if "status" in event]
    tried.expect_equal(statuses, ["refused"] * 4 + ["ok"], "statuses")
    expect_run(tried, stop_reason="answered")


@clause("16.8")
def test_the_runner_performs_and_no_status_ends_the_run(code):
    statuses = ["unknown", "failed", "timed_out", "not_run", "denied"]
    left = iter(statuses)

    class Own(code.Runner):
        async def perform(self, call):
            return Result(next(left), "from the runner")

    agent = agent_of(code, *map(paying, range(5)), ANSWER)
    tried = stepping(code, agent, runner=Own())
    expect_paid(tried, agent)
    logged = [event["status"] for event in tried.value.events if "status" in event]
    tried.expect_equal(logged, statuses, "statuses")
    expect_run(tried, stop_reason="answered", steps=6)


@clause("16.8")
def test_a_large_turn_of_reads_overlaps_and_twins_both_run(code):
    bank, amounts = Bank(), [0, *range(130)]
    tool = typed(pay_tool(bank.pay), reads_only=True)
    agent = agent_of(code, paying(*amounts), ANSWER, tool=tool, seconds=3)
    tried = stepping(code, agent)
    tried.expect_equal(sorted(bank.payments), [("Bo", n) for n in amounts], "payments")
    expect_run(tried, stop_reason="answered")
    expect_roles(tried, "assistant", *["tool"] * len(amounts), "assistant")


@clause("16.8")
def test_a_turn_that_is_cancelled_is_closed(code):
    agent, run = agent_of(code, paying(1, 2, 3), ANSWER), Run(about_paying())
    tried = attempt(awaited(cancelled_after(2.5, code.take_steps)), agent, run, code.Runner())
    statuses = [event["status"] for event in run.events if "status" in event]
    tried.expect_equal(statuses, ["ok", "unknown", "not_run"], "statuses")
    expect_paid(tried, agent, 1)


@clause("16.8")
def test_a_long_run(code):
    agent = agent_of(code, steps=2000, seconds=9000)

    async def next_reply(run, seconds):
        calls = [tool_call("none", {"n": run.steps})] * (run.steps < 1100)
        return Reply({"role": "assistant", "content": "Done.", "tool_calls": calls})

    agent.next_reply = next_reply
    expect_run(stepping(code, agent), stop_reason="answered", steps=1101)


@clause("16.9")
def test_each_limit_stops_the_next_request_and_not_the_turn_in_hand(code):
    reached = {
        "step_limit": {"steps": 2},
        "time_limit": {"seconds": 4, "clock": lambda: now() + 777},
        "token_limit": {"tokens": 500_000},
        "cost_limit": {"cost": 0.5, "prompt_price": 1.0},
    }
    for reason, limits in reached.items():
        replies = [paying(n, tokens=(250_000, 0)) for n in (1, 2, 3)]
        agent = agent_of(code, *replies, **{"tokens": 10**7, **limits})
        tried = stepping(code, agent)
        expect_run(tried, stop_reason=reason, steps=2, answer=None, turn=None)
        expect_paid(tried, agent, 1, 2)
        expect_requests(tried, agent, 2)


@clause("16.9")
def test_a_limit_may_be_reached_before_the_first_request(code):
    for reason, limits, used in [
        ("step_limit", {"steps": 0}, {}),
        ("time_limit", {"seconds": 0}, {}),
        ("step_limit", {"steps": 3, "seconds": 0}, {"steps": 3}),
        ("token_limit", {"tokens": 50}, {"tokens": 60}),
        ("token_limit", {"tokens": 0}, {}),
        ("cost_limit", {"cost": 0.0}, {}),
        ("cost_limit", {"cost": 0.5, "prompt_price": 1.0}, {"cost": 0.5, "steps": 1}),
    ]:
        agent = agent_of(code, ANSWER, **limits)
        tried = stepping(code, agent, Run(about_paying(), **used))
        expect_run(tried, stop_reason=reason)
        expect_requests(tried, agent, 0)


@clause("16.9")
def test_an_answer_that_uses_up_every_limit_counts(code):
    limits = {"steps": 1, "tokens": 5, "repeats": 0, "result_size": 1}
    agent = agent_of(code, chat_reply("Done.", tokens=(90, 9)), **limits)
    expect_run(stepping(code, agent), stop_reason="answered", answer="Done.")


@clause("16.9")
def test_time_that_runs_out_in_a_reply_or_a_turn_stops_only_the_next_request(code):
    for reply, reason, paid in ((ANSWER, "answered", []), (paying(1, 2), "time_limit", [1, 2])):
        late = []

        async def prepare(agent, run, late=late):
            late.append(500)

        agent = agent_of(code, reply, ANSWER, prepare=prepare, clock=partial(sum, late))
        tried = stepping(code, agent)
        expect_run(tried, stop_reason=reason, steps=1, turn=None)
        expect_paid(tried, agent, *paid)
    tried = stepping(code, agent := agent_of(code, paying(1, 2, 3), ANSWER, seconds=1))
    expect_run(tried, stop_reason="time_limit", steps=1)
    expect_paid(tried, agent, 1, 2, 3)


@clause("16.9")
def test_no_reply_error_is_tried_again(code):
    reasons = ("provider_error", "context_limit", "time_limit", "cut_off")
    for reason, kind in product(reasons, (ReplyError, kind_of(ReplyError))):
        error = kind(reason, f" One.\n{long_text()} ")

        async def prepare(agent, run, errors=[error]):  # noqa: B006 (it is raised once)
            if errors:
                raise errors.pop()

        tried = stepping(code, agent_of(code, ANSWER, prepare=prepare, steps=1))
        expect_run(tried, stop_reason=reason, detail=str(error), steps=0, events=[])


@clause("16.9")
def test_a_reply_error_names_the_stop(code, rng):
    for error in (ReplyError("context_limit", phrase(rng)), ReplyError("another_reason")):

        async def prepare(agent, run, error=error):
            if run.steps:
                raise error

        tried = stepping(code, agent_of(code, paying(1), prepare=prepare))
        expect_run(tried, stop_reason=error.reason, detail=str(error), steps=1, turn=None)
        expect_roles(tried, "assistant", "tool")
    agent = agent_of(code, paying(1), ANSWER, prepare=taking(50), seconds=70)
    tried = stepping(code, agent)
    expect_run(tried, steps=1, answer=None)
    expect_requests(tried, agent, 1)
    agent = agent_of(code, http_error(200, "a gateway's fault"), ANSWER)
    expect_run(stepping(code, agent), stop_reason="provider_error", steps=0)


@clause("16.9")
def test_any_other_exception_goes_through(code):
    def fails_with(kind, agent, runner=None, function=code.take_steps):
        run = Run(about_paying())
        attempt(awaited(function), agent, run, runner or code.Runner()).raises(kind)

    fails_with(AuthenticationError, agent_of(code, http_error(401, "a wrong key")))
    for kind in (ValueError, TimeoutError, ConnectionError, Refused, SchemaError, ReplyError):

        async def fail(*_, kind=kind):
            raise kind("ours")

        runner = code.Runner()
        runner.perform = fail
        fails_with(kind, agent_of(code, paying(1), ANSWER), runner)

        def fail_now(*_, kind=kind):
            raise kind("ours")

        tool = typed(pay_tool(Bank().pay), needs_approval=fail_now)
        fails_with(kind, agent_of(code, paying(1), ANSWER, tool=tool))
        if kind is not ReplyError:
            fails_with(kind, agent_of(code, ANSWER, prepare=fail))
    for moment in (1, 4):
        agent = agent_of(code, paying(1), ANSWER, prepare=taking(3))
        fails_with(asyncio.CancelledError, agent, None, cancelled_after(moment, code.take_steps))


@clause("16.9")
def test_an_unusable_reply_is_charged_and_nothing_of_it_is_kept(code):
    used = {"tokens": (10, 5)}
    for reason, reply in [
        ("cut_off", paying(1, finish="length", **used)),
        ("cut_off", chat_reply("Half a", finish="length", **used)),
        ("model_refused", paying(2, refusal="No.", **used)),
        ("model_refused", chat_reply("Half a", finish="content_filter", **used)),
        ("model_refused", chat_reply(None, refusal="No.", **used)),
        ("empty_reply", chat_reply(" ", **used)),
        ("empty_reply", chat_reply("<think>Hm.</think>", **used)),
    ]:
        agent = agent_of(code, paying(1, **used), reply, ANSWER, repeats=1, steps=2)
        tried = stepping(code, agent)
        expect_run(tried, stop_reason=reason, steps=2, tokens=30, turn=None, answer=None)
        expect_paid(tried, agent, 1)
        expect_roles(tried, "assistant", "tool")


@clause("16.9")
def test_a_call_that_was_cut_off_may_be_asked_for_again(code):
    agent = agent_of(code, paying(5, finish="length"), paying(5), ANSWER, repeats=1)
    run = stepping(code, agent).value
    tried = stepping(code, agent, run.stop(""))
    expect_run(tried, stop_reason="answered")
    expect_paid(tried, agent, 5)


@clause("16.9")
def test_a_repeat_over_the_limit_stops_its_whole_turn(code):
    for repeats in (0, 1, 4):
        replies = [paying(100 + n, 1) for n in range(repeats + 1)]
        agent = agent_of(code, *replies, ANSWER, repeats=repeats, steps=repeats + 1)
        tried = stepping(code, agent)
        expect_run(tried, stop_reason="repeat_limit", steps=repeats + 1, turn=None)
        expect_paid(tried, agent, *(x for n in range(repeats) for x in (100 + n, 1)))
        expect_roles(tried, *["assistant", "tool", "tool"] * repeats)
    agent = agent_of(code, paying(1, 1), ANSWER, repeats=1)
    expect_run(stepping(code, agent), stop_reason="repeat_limit", events=[])


@clause("16.9")
def test_repeats_count_however_far_apart_and_whatever_came_of_them(code):
    for amount in (1, "bad"):
        agent = agent_of(code, *map(paying, (amount, 2, amount, 3, amount)), ANSWER, repeats=2)
        expect_run(stepping(code, agent), stop_reason="repeat_limit", steps=5, turn=None)
    run = Run(about_paying())
    run.count_repeats(Reply(paying(1)["response"]["choices"][0]["message"]))
    tried = stepping(code, agent_of(code, paying(1), ANSWER, repeats=1), run)
    expect_run(tried, stop_reason="repeat_limit", events=[])


@clause("16.9")
def test_any_result_may_be_too_large(code):
    def fail(to, amount):
        raise Refused("x" * 300)

    for reply, tool, size in [
        (paying(1), None, 0),
        (paying("bad"), None, 5),
        (paying(1), pay_tool(fail), 200),
        (paying(1), typed(pay_tool(Bank().pay), reads_only=True), 3),
    ]:
        agent = agent_of(code, *[reply] * 4, ANSWER, tool=tool, result_size=size, repeats=4)
        expect_run(stepping(code, agent), stop_reason="result_limit", steps=4, turn=None)


@clause("16.9")
def test_a_result_over_the_limit(code, rng):
    for size in (rng.randint(100, 999), 20_000):
        tool = pay_tool(lambda to, amount: "x" * amount)
        replies = [paying(size), paying(size + 1, 1), ANSWER]
        tried = stepping(code, agent_of(code, *replies, tool=tool, result_size=size))
        expect_run(tried, stop_reason="answered", steps=3)
        told = [x["content"] for x in tried.value.messages if x["role"] == "tool"]
        tried.expect_equal(told, ["x" * size, too_long(size + 1, size), "x"], "told")


def runner_that_says(code, *answers):
    """A yes stands, however often it is asked for. `asked` has each other question's amounts."""
    runner, left, allowed = code.Runner(), list(answers), []
    runner.asked = []

    def is_ready(calls):
        if (ids := [call.id for call in calls]) not in allowed:
            runner.asked.append([call.arguments.get("amount") for call in calls])
            if not left or left.pop(0):
                allowed.append(ids)
        return ids in allowed

    runner.is_ready = is_ready
    return runner


@clause("16.10")
def test_the_runner_alone_decides_and_a_paused_run_goes_on_where_it_was(code, rng):
    amount = rng.randint(3, 99)
    second = paying(2, "bad", amount, tokens=(20, 2))
    replies = [paying(1, tokens=(10, 1)), second, chat_reply("Done.", tokens=(30, 3))]
    agent, run = agent_of(code, *replies, repeats=1), Run(about_paying())
    runner = runner_that_says(code, True, False, False, True)
    for _ in range(2):
        tried = stepping(code, agent, run, runner)
        expect_run(tried, stop_reason="needs_approval", steps=2, tokens=33, answer=None)
        tried.expect(run.turn, "turn_kept", got=run.turn)
        expect_roles(tried, "assistant", "tool")
        expect_paid(tried, agent, 1)
    tried = stepping(code, agent, run.stop(""), runner)
    expect_run(tried, stop_reason="answered", steps=3, tokens=66, turn=None)
    expect_paid(tried, agent, 1, 2, amount)
    tried.expect_equal(runner.asked, [[1], *[[2, "bad", amount]] * 3], "asked")


@clause("16.10")
def test_a_pause_is_no_repeat(code):
    agent, run = agent_of(code, paying(5), paying(5), ANSWER, repeats=2), Run(about_paying())
    runner = runner_that_says(code, False, False)
    for _ in range(3):
        tried = stepping(code, agent, run.stop(""), runner)
    expect_run(tried, stop_reason="answered")
    expect_paid(tried, agent, 5, 5)


@clause("16.10")
def test_the_runner_is_asked_about_any_turn_and_may_let_any_call_run(code):
    bank = Bank()
    tool = typed(pay_tool(bank.pay), needs_approval=True)
    agent = agent_of(code, paying(5), ANSWER, tool=tool)
    tried = stepping(code, agent, runner=runner_that_says(code, True))
    tried.expect_equal(bank.payments, [("Bo", 5)], "payments")
    for reply in (paying(5), paying("bad")):
        agent = agent_of(code, reply, ANSWER, tool=typed(pay_tool(bank.pay), reads_only=True))
        tried = stepping(code, agent, runner=runner_that_says(code, False))
        expect_run(tried, stop_reason="needs_approval", events=[])
    runner = runner_that_says(code, False)
    tried = stepping(code, agent_of(code, paying(5), repeats=0), runner=runner)
    expect_run(tried, stop_reason="repeat_limit")
    tried.expect_equal(runner.asked, [], "asked")


@clause("16.10")
def test_a_whole_turn_waits_though_a_limit_has_been_reached(code):
    bank = Bank()
    tool = typed(pay_tool(bank.pay), needs_approval=lambda checked, _: checked["amount"] > 1)
    for limits in ({"steps": 1}, {"tokens": 1}):
        agent = agent_of(code, paying(1, "bad", 2, content="Wait."), tool=tool, **limits)
        run = Run(about_paying())
        for _ in range(2):
            tried = stepping(code, agent, run)
            expect_run(tried, stop_reason="needs_approval", steps=1, events=[], answer=None)
            tried.expect(
                len((run.turn or {}).get("tool_calls", [])) == 3, "turn_kept", got=run.turn
            )
            tried.expect_equal(bank.payments, [], "payments")
            expect_roles(tried)


@clause("16.10")
def test_a_runners_reply_error_is_no_stop(code):
    def is_ready(calls):
        raise ReplyError("ours")

    agent, runner = agent_of(code, paying(1), ANSWER), code.Runner()
    runner.is_ready = is_ready
    attempt(awaited(code.take_steps), agent, Run(about_paying()), runner).raises(ReplyError)


@clause("16.10")
def test_a_run_that_comes_back_may_pause_again(code):
    agent, runner = agent_of(code, paying(1), ANSWER), runner_that_says(code, True, False)
    run = run_with([call_to(agent.bank.pay, BO)]).stop("needs_approval")
    tried = stepping(code, agent, run, runner)
    expect_run(tried, stop_reason="needs_approval", steps=1)
    expect_paid(tried, agent, 40)
    tried.expect_equal(runner.asked, [[40], [1]], "asked")


@clause("16.10")
def test_a_waiting_turn_runs_whatever_the_limits_say_and_then_they_hold(code):
    for reason, limits in [
        ("step_limit", {"steps": 0, "repeats": 0}),
        ("time_limit", {"seconds": 0}),
        ("time_limit", {"seconds": 2}),
        ("token_limit", {"tokens": 0}),
        ("cost_limit", {"cost": 0.0}),
    ]:
        agent = agent_of(code, ANSWER, **limits)
        tried = stepping(code, agent, run_with([call_to(agent.bank.pay, BO)]))
        expect_paid(tried, agent, 40)
        expect_run(tried, stop_reason=reason, turn=None)
        expect_requests(tried, agent, 0)
    agent = agent_of(code, ANSWER, result_size=3)
    tried = stepping(code, agent, run_with([call_to(agent.bank.pay, BO)]))
    tried.expect_equal([tried.value.messages[3]["content"]], [too_long(4, 3)], "told")

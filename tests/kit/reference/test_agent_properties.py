"""Whatever the server and the tools do, and whenever it is cancelled, an `Agent` stays sound."""

import asyncio
import json
from contextlib import closing, suppress
from itertools import count
from typing import Annotated

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pydantic import Field

from callcheck.clock import VirtualLoop, now, run_virtually
from callcheck.replay import Script, http_error
from solution.calls import Run
from solution.l09_guardrails import Limits
from solution.l11_trajectories import check_log
from solution.l13_training_data import make_sample
from solution.l15_typed_tools import tool
from tests.library.wire import MODES, QUESTION, Slow, Turn, agent_on, in_each_mode, served

LIMITS = Limits(steps=4, seconds=60, tokens=2000, repeats=3, result_size=500, clock=now)
MOST_CALLS, TIMEOUT = 3, 5
REASONS = {"answered", "cut_off", "model_refused", "empty_reply", "provider_error"}
REASONS |= {"needs_approval", "cancelled"}
REASONS |= {f"{limit}_limit" for limit in ("step", "time", "token", "repeat", "result")}

# A call's number says what the tool will do. A 7 is only ever in a call that must not run: one that
# is cut off, say, or has the wrong name.
WORKS, RAISES, HANGS, LOSES_TOUCH, GARBLES, FLOODS, FORBIDDEN = range(1, 8)
FITTING = [*(json.dumps({"n": n}) for n in range(WORKS, FORBIDDEN)), {"n": WORKS}]
SEVEN = '{"n": 7}'
UNFIT = [
    *('{"n": "7"}', '{"n": 7, "n": 7}', '{"n": 7, "m": 7}', '{"n": 7', SEVEN * 2, "[7]", "", None),
    *('{"n": NaN}', '{"n": 77}', '{"n": true}', '{"\\ud83d": 7}', json.dumps(SEVEN), "[" * 2000),
    *({"n": float("nan")}, {"n": "\ud83d"}),
]


def tools_that_note(started):
    async def act(n):
        await asyncio.sleep(10**6 if n == HANGS else 1)
        if n in (RAISES, LOSES_TOUCH):
            raise (OSError if n == RAISES else ConnectionResetError)("\udc80")
        return {GARBLES: "\ud83d", FLOODS: "x" * 501}.get(n, {"n": n})

    async def read(n: Annotated[int, Field(le=9)]):
        """Read."""
        started.append(("read", n))
        return await act(n)

    def write(n: Annotated[int, Field(le=9)]):
        """Write."""
        started.append(("write", n))
        return act(n)

    def erase(n: int):
        """Erase."""
        started.append(("erase", n))

    return [
        tool(read, reads_only=True, timeout=TIMEOUT),
        tool(write, timeout=TIMEOUT),
        tool(erase, needs_approval=True),
    ]


def weighted(*pairs):
    choices = [strategy for weight, strategy in pairs for _ in range(weight)]
    return st.sampled_from(choices).flatmap(lambda chosen: chosen)


texts = st.sampled_from(["", "Done.", " \n", "\ud83d", "\0", "发票🙂", "<think>x</think>"])
junk = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.just(10**400) | texts,
    lambda part: st.lists(part, max_size=2) | st.dictionaries(texts, part, max_size=2),
    max_leaves=3,
)
ids = st.sampled_from(["call_1", "call_2", "", None, 5, "\ud83d", "\ud83e"])
names = st.sampled_from(["read", "write"])
wrong_names = st.sampled_from(["Write", "write\n", "a.write", "w" * 65, "\ud83d"])
calls = weighted(
    (12, st.tuples(ids, names, st.sampled_from(FITTING))),
    (5, st.tuples(ids, names, st.sampled_from(UNFIT))),
    (2, st.tuples(ids, wrong_names, st.just(SEVEN))),
    (1, st.tuples(ids, st.just("erase"), st.just(SEVEN))),
)
tokens = st.sampled_from([(20, 3), (0, 0), (-1, 3), (900, 100)])
calling = st.builds(
    Turn, texts, st.lists(calls, min_size=1, max_size=MOST_CALLS), thought=texts, tokens=tokens
)
answering = st.builds(Turn, texts, thought=texts)
forbidden = st.lists(st.tuples(ids, names, st.just(SEVEN)), min_size=1, max_size=2)
stopped = st.builds(Turn, texts, forbidden, st.sampled_from(["length", "content_filter", "error"]))
refusing = st.builds(Turn, texts, forbidden, refusal=st.just("No."))

# A reply is (turn, what happens to it on the way, the details of that).
MISSING = object()
sound = st.tuples(calling, st.just("nothing"), st.none())
damage = st.lists(st.tuples(st.integers(0, 999), junk | st.just(MISSING)), min_size=1, max_size=2)
endings = weighted(
    (2, sound),
    (3, st.tuples(answering, st.just("nothing"), st.none())),
    (2, st.tuples(stopped | refusing, st.just("nothing"), st.none())),
    (8, st.tuples(calling | answering, st.just("damaged"), damage)),
    (2, st.tuples(st.builds(Turn, texts, forbidden), st.just("broken off"), st.integers(0, 99))),
    (1, st.tuples(st.none(), st.just("replaced"), st.sampled_from([200, 429, 503]))),
)
scripts = st.builds(lambda first, last: [*first, last], st.lists(sound, max_size=2), endings)


def places_in(value):
    """Each (holder, key), but for what ties an item to its reasoning: no request can mend that."""
    keys = value if isinstance(value, dict) else range(len(value)) if type(value) is list else ()
    for key in keys:
        if key != "output_index" and not (key == "id" and "function" not in value):
            yield value, key
            yield from places_in(value[key])


def on_the_wire(mode, step, turn, mishap, details):
    if mishap == "replaced":
        return http_error(details, "Try later.")
    body = json.loads(json.dumps(turn.body(mode, step)))
    if mishap == "broken off":
        line = [": drop", ": hang", ""][details % 3]
        if "stream" not in mode:
            return {"response": f"{json.dumps(body)[:details]}\n{line}\n"}
        unfinished = body[: details % (len(body) - ("chat" in mode))]
        return {"sse": f"{served('stream', unfinished)['sse']}{line}\n"}
    for place, value in details or ():
        places = list(places_in(body))
        holder, key = places[place % len(places)]
        if value is MISSING:
            del holder[key]
        else:
            holder[key] = json.loads(json.dumps(value))
    return served(mode, body)


class Cancelling(VirtualLoop):
    """It cancels `task` after so many rounds of the loop, which is any moment that there is."""

    def __init__(self, rounds):
        super().__init__()
        self.rounds, self.task, self.has_cancelled = rounds, None, False

    def select(self, timeout):
        if self.task and self.rounds is not None:
            self.rounds -= 1
            if self.rounds == 0:
                self.has_cancelled, timeout = self.task.cancel(), 0
        return super().select(timeout)


def run_and_check(mode, script, cancel_after):
    started, shown, steps, loop = [], [], count(), Cancelling(cancel_after)

    def answer(_):  # It never runs out.
        step = next(steps)
        return on_the_wire(mode, step, *script[step % len(script)])

    server, run = Slow(answer), Run(list(QUESTION))
    agent = agent_on(server, mode, tools_that_note(started), limits=LIMITS, on_text=shown.append)

    async def main():
        loop.task = asyncio.current_task()
        with suppress(asyncio.CancelledError):
            await agent.carry_on(run)
        loop.task, ended, so_far = None, now(), len(started)
        await asyncio.sleep(2)
        assert len(started) == so_far and asyncio.all_tasks() == {asyncio.current_task()}
        return ended

    # It stops, says why, and leaves nothing behind.
    with closing(loop):
        assert loop.run_until_complete(main()) <= LIMITS.seconds + MOST_CALLS * TIMEOUT
    assert run.stop_reason in REASONS and len(server.traffic) <= LIMITS.steps
    assert (run.stop_reason == "cancelled") == loop.has_cancelled
    assert bool(run.answer) == (run.stop_reason == "answered")
    assert server.open == 0
    assert all(text.encode() for text in shown)

    # Nothing ran that shouldn't, and the log owns up to every write that began.
    assert all(type(n) is int and WORKS <= n < FORBIDDEN for _, n in started)
    asked = [event for event in run.events if event["kind"] == "call"]
    results = [event for event in run.events if event["kind"] == "result"]
    assert [n for name, n in started if name == "write"] == [
        call["arguments"]["n"]
        for call, result in zip(asked, results, strict=True)
        if call["name"] == "write" and result["status"] not in ("refused", "not_run")
    ]

    # The log is whole, and has what the model was told.
    events = run.events if run.answer else [*run.events, {"kind": "final", "content": ""}]
    assert check_log(events) == []
    assert told(make_sample(QUESTION, [], events)["messages"]) == told(run.messages)

    # No request broke a rule, and nor does the next, whichever API it goes to.
    assert 400 not in [exchange["status"] for exchange in server.traffic]
    for other in (mode, MODES[MODES.index(mode) - 2]):
        again = Script(Turn("Yes.").reply(other))
        again.stored = server.stored
        assert run_virtually(agent_on(again, other).run(run.messages)).answer == "Yes."
    return run


def told(messages):
    return [message["content"] for message in messages if message["role"] == "tool"]


@in_each_mode
@settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=50,
    suppress_health_check=list(HealthCheck),
)
@given(script=scripts, cancel_after=weighted((3, st.none()), (1, st.integers(1, 80))))
def test_any_replies_any_tools_and_any_cancelling(mode, script, cancel_after):
    run_and_check(mode, script, cancel_after)


@in_each_mode
def test_cancelling_at_each_moment_of_one_run(mode):
    calls = [("a", "read", {"n": WORKS}), ("b", "write", {"n": HANGS}), ("c", "write", {"n": 1})]
    script = [(turn, "nothing", None) for turn in (Turn(calls=calls, thought="Hm."), Turn("Done."))]
    seen = set()
    for rounds in count(1):
        run = run_and_check(mode, script, rounds)
        if run.stop_reason != "cancelled":
            break
        seen.add(" ".join(event["status"] for event in run.events if "status" in event))
    assert run.answer == "Done."
    assert seen == {
        *("", "not_run not_run not_run", "ok not_run not_run"),
        *("ok unknown not_run", "ok unknown unknown", "ok unknown ok"),
    }

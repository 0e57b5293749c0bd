"""Lesson 9's rules, on generated replies and limits."""

from functools import partial
from itertools import accumulate, cycle, product
from math import inf, isclose, nextafter

import pytest

from callcheck.grading import attempt
from callcheck.replay import chat_reply, http_error, scripted, tool_call, traffic
from lessons.worlds.project import chat, simple_tool
from lessons.worlds.values import afresh, phrase
from solution.l03_tool_gate import SchemaError, Tool
from solution.l04_chat_tools import ReplyError, take_turn, tool_spec
from tests.hidden.conversations import (
    ODD_WORDS,
    OPTIONS,
    earlier_turns,
    fields,
    hurried,
    message_of,
)
from tests.hidden.screening import WRAPPED
from tests.lessons.helpers_l09 import Trial, echoing, question

clause = pytest.mark.clause

trial = partial(Trial, server=hurried)
DONE = chat_reply("Done.", tokens=(1, 1))
REASONS = ["step_limit", "time_limit", "token_limit", "cost_limit"]
NO_BUDGET = {"steps": 10**6, "seconds": inf, "tokens": 10**12}
MORE_OPTIONS = {
    "tool_choice": {"type": "function", "function": {"name": "look"}},
    "parallel_tool_calls": True,
    "max_completion_tokens": 100_001,
    "response_format": {"type": "json_object"},
    "stop": ["b", "\n", "b"],
    "metadata": {"steps": "1", "model": ""},
    "n": 2,
    "store": False,
}
# Steps that a run goes on from, though each might be taken for an ending.
STEPS = [
    echoing("a", content="Done.", finish="stop", tokens=(1, 1)),
    echoing(7, tokens=(1, 1)),
    echoing("", '{"error": "no"}', refusal="", tokens=(1, 1)),
    chat_reply(calls=[tool_call("final_answer", "{", "")], tokens=(1, 1)),
]


def texts(rng, count):
    return [f"{n} {phrase(rng)}" for n in range(count)]


def calling(*calls):
    return chat_reply(calls=[tool_call(*call, f"call_{n}") for n, call in enumerate(calls)])


def sends(run, options):
    wanted = {"model": "m", "tools": [tool_spec(run.tool)], **options}
    for number, sent, field in fields(run.client, wanted):
        run.call.expect_equal(sent, field, "field", number=number)


def costs(call, run, cost):
    call.expect(isclose(run.cost, cost, rel_tol=1e-12), "cost", got=run.cost, cost=cost)


@clause("9.1")
def test_every_mix_of_label_and_message(code, rng):
    words = phrase(rng)
    finishes = afresh(["stop", "tool_calls", "None", "length", "content_filter"])
    contents = [words, f"<think>Hm.</think>{words}", None, " \n", f"<think>{words}</think>"]
    for finish, content, calls, refusal in product(
        finishes, contents, [[], [tool_call("echo", {})]], [None, "", words]
    ):
        message = {"content": content, "tool_calls": calls, "refusal": refusal}
        expected = None if calls or content in contents[:2] else "empty_reply"
        expected = "model_refused" if refusal or finish == "content_filter" else expected
        expected = "cut_off" if finish == "length" else expected
        attempt(code.why_unusable, code.Reply(message, finish)).returns(expected)


@clause("9.1")
def test_replies_that_only_look_good_or_bad(code):
    for words in [
        *ODD_WORDS,
        "null",
        "…",
        "\u200b",
        "I'm sorry, I can't help with that.",
        "<think",
    ]:
        attempt(code.why_unusable, code.Reply({"content": words})).returns(None)
    for finish in ["", "function_call", "Length", "lengthy", "content", "no_content_filter"]:
        attempt(code.why_unusable, code.Reply({"content": "Hi"}, finish)).returns(None)
    for message, expected in [
        ({}, "empty_reply"),
        ({"content": "\u3000\xa0", "tool_calls": None}, "empty_reply"),
        ({"content": "<think>Hm.", "reasoning_content": "Hm."}, "empty_reply"),
        ({"content": "<think>a</think><think>b</think>"}, None),
        ({"content": "```\n\n```"}, None),
        ({"tool_calls": [tool_call("", "", "")]}, None),
        ({"content": "Hi", "refusal": " "}, "model_refused"),
        ({"content": "Hi", "refusal": "null"}, "model_refused"),
    ]:
        for tokens in (0, 10**6):
            attempt(code.why_unusable, code.Reply(message, "stop", tokens, tokens)).returns(
                expected
            )


@clause("9.1")
def test_fields_and_labels_that_mean_something_elsewhere(code):
    names = ["error", "text", "calls", "function_call", "reasoning", "finish_reason", "audio"]
    for name, (content, expected) in product(names, [("Hi", None), (None, "empty_reply")]):
        attempt(code.why_unusable, code.Reply({"content": content, name: "length"})).returns(
            expected
        )
    for word in ["max_tokens", "refusal", "error", "cut_off", "empty_reply", "{}", "[]", "False"]:
        attempt(code.why_unusable, code.Reply({"content": word}, word)).returns(None)


@clause("9.2")
def test_any_reply_at_any_price(code, rng):
    some = rng.randint(2, 999)
    counts = [(some, 7), (0, 0), (some, 0), (0, some), (1, 1), (10**8 + 1, 10**7 + 3)]
    prices = [(0.25, rng.randint(10, 60) / 4), (0, 0), (0, 3), (3, 0), (1 / 3e6, 1 / 7e6), (900, 7)]
    for cheap, dear in prices:
        limits = code.Limits(steps=2, prompt_price=cheap, completion_price=dear)
        run, tokens, cost = code.Run([]), 0, 0
        for steps, (sent, written) in enumerate(counts, 1):
            reply = code.Reply({"content": "Hi"}, ["stop", "length"][steps % 2], sent, written)
            call = attempt(code.charge, run, reply, limits)
            tokens, cost = tokens + sent + written, cost + (sent * cheap + written * dear) / 1e6
            call.expect_equal((run.steps, run.tokens), (steps, tokens), "used")
            costs(call, run, cost)


@clause("9.2")
def test_a_new_price_leaves_the_old_cost_alone(code):
    run, limits = code.Run([], steps=1000, tokens=2**53, cost=0.5), code.Limits(prompt_price=1e5)
    call = attempt(code.charge, run, code.Reply({}, "stop", 1, 0), limits)
    call.expect_equal((run.steps, run.tokens), (1001, 2**53 + 1), "used")
    costs(call, run, 0.6)


@clause("9.2")
def test_any_kind_of_reply_costs_the_same_each_time(code):
    limits = code.Limits(steps=1, tokens=1, cost=0.1, prompt_price=1e5, completion_price=2e5)
    for message in [{}, {"refusal": "No."}, message_of(echoing("a", "b", "c"))]:
        run, reply = code.Run([]), code.Reply(message, "content_filter", 3, 1)
        for times in (1, 2):
            call = attempt(code.charge, run, reply, limits)
            call.expect_equal((run.steps, run.tokens), (times, 4 * times), "used")
            costs(call, run, times / 2)


def reaches(code, used, most, history):
    limits = code.Limits(steps=most[0], seconds=most[1], tokens=most[2], cost=most[3])
    run = code.Run(history, steps=used[0], tokens=used[2], cost=used[3])
    reached = [reason for n, reason in enumerate(REASONS) if used[n] >= most[n]]
    attempt(code.limit_reached, run, used[1], limits).returns(next(iter(reached), None))


@clause("9.3")
def test_every_budget_below_at_and_above(code, rng):
    for gaps in product([-1, 0, 1], repeat=4):
        most = [
            rng.randint(2, 20),
            rng.randint(2, 99) / 2,
            rng.randint(300, 9999),
            rng.random() + 1,
        ]
        reaches(code, [limit + gap for limit, gap in zip(most, gaps, strict=True)], most, [])


@clause("9.3")
def test_budgets_that_are_nothing_tiny_or_huge(code):
    counts = [(0, 0), (0, 1), (1, 0), (1000, 1001), (2**53, 2**53 + 1), (10**9, inf)]
    amounts = [(0.0, 0.0), (0.0, 1e-12), (1e-12, 1e-12), (0.1 + 0.2, 0.3), (1e9, inf)]
    amounts += [(nextafter(limit, 0), limit) for limit in (0.3, 60.0, 1e6)]
    for place, pairs in enumerate([counts, amounts, counts, amounts]):
        for pair in pairs:
            used, most = [0, 0.0, 0, 0.0], [5, 5.0, 5, 5.0]
            used[place], most[place] = pair
            reaches(code, used, most, [{"role": "assistant"}] * 6)


@clause("9.4")
def test_a_run_goes_on_past_words_labels_and_refused_calls(code, rng):
    a, b, answer = texts(rng, 3)
    for options in ({**OPTIONS, "seed": len(a)}, {}):
        run = trial(
            code,
            echoing(a, 7, b, content=phrase(rng), finish="stop", tokens=(0, 0)),
            echoing(a, "", tokens=(5, 0)),
            chat_reply(
                f"<think>{a}</think>\n{answer}", calls=[], finish="tool_calls", tokens=(0, 2)
            ),
            options=options,
        )
        run.ends("answered", answer).echoed(a, b, a, "").used(3, 7)
        sends(run, options)
        sends(trial(code, echoing(a), options=options, steps=1), options)


@clause("9.4")
def test_any_answer(code):
    for answer in [*ODD_WORDS, "a</think>b", "a" * 100_001]:
        trial(code, chat_reply(f" {answer}\n")).ends("answered", answer).echoed()
    trial(code, echoing("a", content="a"), chat_reply("a")).ends("answered", "a")
    trial(code, chat_reply("Hi \ud83d")).ends("answered", code.sendable("Hi \ud83d"))


@clause("9.4")
def test_the_answer_is_tidied_once(code):
    parts = [{"type": "thinking", "text": "Hm."}, *[{"type": "text", "text": " a"}] * 2]
    reads_parts = hasattr(code, "text_in")  # The first release's given code doesn't.
    for content in [*WRAPPED, *[parts] * reads_parts]:
        trial(code, chat_reply(content)).ends("answered", code.Reply({"content": content}).text)


@clause("9.4")
def test_a_tool_gets_what_the_model_sent(code):
    trial(code, echoing(*WRAPPED), DONE).ends("answered", "Done.").echoed(*WRAPPED)


@clause("9.4")
def test_many_calls_and_many_steps(code):
    many = [*map(str, range(101))]
    trial(code, echoing(*many), DONE, **NO_BUDGET).ends("answered", "Done.").echoed(*many)
    replies = [*[echoing(7, tokens=(1, 1))] * 11, *[echoing("a", tokens=(1, 1))] * 90]
    run = trial(code, *replies, DONE, repeats=90, **NO_BUDGET)
    run.ends("answered", "Done.").used(102, 204).echoed(*"a" * 90)


@clause("9.4")
def test_every_request_has_the_model_the_tools_and_the_options(code):
    some = [simple_tool(name, "Look.", str) for name in ("look", "echo", "Look")]
    for tools in (some, []):
        client = hurried(echoing("a"), calling(("look", {})), DONE)
        limits, options = code.Limits(steps=4), afresh(MORE_OPTIONS)
        call = attempt(code.run_guarded, client, " a/M:1", question(), tools, limits, **options)
        call.expect_equal(call.value.stop_reason, "answered", "stop_reason")
        offered = {"tools": [*map(tool_spec, tools)]} if tools else {}
        for number, sent, field in fields(client, {"model": " a/M:1", **offered, **MORE_OPTIONS}):
            call.expect_equal(sent, field, "field", number=number)


@clause("9.4")
def test_an_answer_after_any_two_steps(code):
    words = "```\n  {0} %s\t\\n\n\n\n<think>a</think>\n```"
    for steps in product(STEPS, repeat=2):
        trial(code, *steps, chat_reply(words, tokens=(1, 1))).ends("answered", words).used(3, 6)


def keeps_the_history(code, client, messages, replies):
    tools = [simple_tool("peek", "Peek.", lambda: " 发 half an emoji: \ud83d\n")]
    given = afresh(messages)
    added = [m for r in replies for m in code.sendable(take_turn(message_of(r), tools))]
    call = attempt(code.run_guarded, client, "m", messages, tools)
    history, whole = getattr(call.value, "messages", None), given + added
    call.expect(len(history) == len(whole), "length", got=len(history), count=len(whole))
    call.expect_equal(history, whole, "history")
    call.expect_equal(traffic(client)[-1]["request"]["messages"], whole[:-1], "last_request")
    call.expect_equal(messages, given, "input_kept")


@clause("9.5")
def test_the_history_is_whole_and_can_be_sent(code, rng):
    calls = [tool_call("peek", "", ""), tool_call("a.b", "{", "")]
    first = chat_reply("\ud83d", calls=calls, reasoning_content=phrase(rng), score=float("nan"))
    replies = first, chat_reply(" <think>Hm.</think> Hi \ud83d")
    keeps_the_history(code, scripted(*replies), chat(*texts(rng, 2)), replies)


@clause("9.5")
def test_nothing_is_tidied_or_trimmed(code):
    peek = chat_reply(" <think>Hm.</think>", calls=[tool_call("peek", "{ }")], reasoning_content="")
    for messages, replies in [
        ([*chat("", " Go. "), *question() * 2], [peek, peek, DONE]),
        (question(), [chat_reply("a" * 100_001, tokens=(1, 1))]),
        ([*earlier_turns(1, "other", {}, ""), *chat("a", "b") * 129], [DONE]),
    ]:
        keeps_the_history(code, hurried(*replies), messages, replies)


@clause("9.5")
def test_the_history_is_its_own_however_the_run_ends(code):
    for replies, limits in [
        ([], {"steps": 0}),
        ([http_error(200, "Busy")], {}),
        ([chat_reply("")], {}),
        ([echoing("a")], {"steps": 1}),
        ([echoing("a\ud83d", "far too long", content="\ud83d")], {"result_size": 5}),
    ]:
        run = trial(code, *replies, **limits)
        history = run.run.messages
        run.call.expect(history is not run.messages, "own_list", got=history)
        run.call.expect_equal(run.messages, question(), "input_kept")
        run.call.expect_equal(history, code.sendable(question() + history[1:]), "history")


@clause("9.5")
def test_a_history_that_ends_in_any_role_and_turns_that_repeat(code):
    peek = chat_reply("Done.", calls=[tool_call("peek", {})] * 2, refusal=None, annotations=[])
    parts = {"role": "user", "content": [{"type": "text", "text": "NaN"}]}
    rule = {"role": "system", "content": "Be  brief.\n"}
    for messages in [
        [parts, rule, parts, rule],
        [parts, message_of(DONE)],
        earlier_turns(1, "peek", {}, code.TOO_LARGE),
    ]:
        keeps_the_history(code, hurried(peek, DONE), messages, [peek, DONE])


@clause("9.6")
def test_each_budget_stops_the_next_request(code, rng):
    a, b = texts(rng, 2)
    n = rng.randint(100, 999)
    replies = echoing(a, tokens=(n, 1)), echoing(b, tokens=(n, 1))
    for reason, limits in [
        ("step_limit", {"steps": 2, "seconds": 20, "tokens": n + 2}),
        ("time_limit", {"seconds": 20, "tokens": n + 2}),
        ("token_limit", {"tokens": n + 2, "cost": 1.5, "completion_price": 1e6}),
        ("cost_limit", {"cost": 1.5, "completion_price": 1e6}),
    ]:
        trial(code, *replies, **limits).ends(reason).added(None, a, None, b).used(2, 2 * n + 2)
    for reason, limit in zip(REASONS, ["steps", "seconds", "tokens", "cost"], strict=True):
        trial(code, **{limit: 0}).ends(reason).added().used(0, 0)
    trial(code, echoing(7), steps=1).ends("step_limit")
    trial(code, echoing(a, content=b), steps=1).ends("step_limit")
    run = trial(
        code, *[echoing("a", tokens=(1, 0))] * 21, repeats=99, seconds=inf, tokens=21, steps=99
    )
    run.ends("token_limit").used(21, 21)


@clause("9.6")
def test_a_reply_that_goes_over_is_still_used(code):
    for reason, limits in [
        ("step_limit", {"steps": 1}),
        ("time_limit", {"seconds": 5}),
        ("token_limit", {"tokens": 5}),
        ("cost_limit", {"prompt_price": 1e6}),
    ]:
        calls, answer = echoing("a", "b", tokens=(900, 9)), chat_reply("Hi", tokens=(900, 9))
        trial(code, calls, **limits).ends(reason).added(None, "a", "b")
        trial(code, answer, **limits).ends("answered", "Hi").added("Hi")


@clause("9.6")
def test_time_counts_from_the_start_and_includes_the_wait_for_a_reply(code):
    def clock():
        return start + wait * len(traffic(client))

    tools = [simple_tool("echo", "Repeat a text.", lambda text: text, text="string")]
    for start, (wait, seconds, last, reason, size) in product(
        [0.0, 2.0**31 + 0.75],
        [
            (0.25, 0.5, echoing("b"), "time_limit", 5),
            (0.25, 0.25 + 2**-20, echoing("b"), "time_limit", 5),
            (2**-20, 2**-19, echoing("b"), "time_limit", 5),
            (1000, 1001, DONE, "answered", 4),
        ],
    ):
        client, limits = (
            hurried(echoing("a"), last, DONE),
            code.Limits(clock=clock, seconds=seconds),
        )
        call = attempt(code.run_guarded, client, "m", question(), tools, limits)
        got, wanted = (call.value.stop_reason, len(call.value.messages)), (reason, size)
        call.expect_equal(got, wanted, "timed", start=start, wait=wait)


@clause("9.6")
def test_each_run_has_the_whole_budget(code):
    now = [0]
    limits = code.Limits(steps=1, seconds=5, tokens=2, clock=lambda: now[0])
    for now[0] in (0, 100):
        call = attempt(code.run_guarded, hurried(DONE), "m", question(), [], limits)
        call.expect_equal(call.value.stop_reason, "answered", "stop_reason")


@clause("9.6")
def test_each_budget_after_any_kind_of_step(code):
    budgets = {
        "step_limit": {"steps": 2},
        "token_limit": {"tokens": 4},
        "cost_limit": {"cost": 2, "prompt_price": 1e6},
    }
    for step, (reason, limits) in product(STEPS, budgets.items()):
        trial(code, step, step, **limits).ends(reason).used(2, 4)


@clause("9.7")
def test_any_failure_of_the_provider(code, rng):
    cause = f"Error  {rng.randrange(999)}: 忙"
    first = echoing("a", content="Wait.", tokens=(5, 1))
    billed = {"response": {**DONE["response"], "error": {"message": cause}}}
    for server, reply in [
        (hurried, http_error(200, cause)),
        (hurried, chat_reply(calls=[7])),
        (hurried, billed),
        (scripted, http_error(400, "a" * 10_001 + cause)),
    ]:
        with pytest.raises(ReplyError) as error:
            code.ask(server(reply), "m", question(), [])
        run = Trial(code, first, reply, server=server, steps=2, prompt_price=1.0)
        run.ends("provider_error").added("Wait.", "a").used(1, 6)
        costs(run.call, run.run, 5e-6)
        text, detail = str(error.value), run.run.detail
        run.call.expect(text in str(detail), "detail", got=detail, cause=text)
    trial(code, http_error(200, cause)).ends("provider_error").added().used(0, 0)


@clause("9.7")
def test_your_own_bug_is_not_the_providers(code):
    tool = Tool("echo", "Echo.", {**simple_tool("", "", str).parameters, "oneOf": []}, str)
    attempt(code.run_guarded, hurried(echoing("a")), "m", question(), [tool]).raises(SchemaError)

    def faulty_transport(request):
        raise kind("a bug on our side")

    tools = [simple_tool("other", "Another tool.", str)]
    kinds = [KeyError, TypeError, AttributeError, RuntimeError, TimeoutError, ConnectionError]
    for kind, before in product([*kinds, KeyboardInterrupt], [[], [echoing("a")]]):
        client = hurried(*before, faulty_transport)
        attempt(code.run_guarded, client, "m", question(), tools).raises(kind)


@clause("9.7")
def test_a_failure_after_any_kind_of_step(code):
    for step, cause in zip(STEPS, cycle(["429 rate limit", "length", "timed out", "{0} %s"])):
        trial(code, step, http_error(200, cause)).ends("provider_error").used(1, 2)


@clause("9.7")
def test_the_errors_text_is_not_tidied(code):
    cause = "Bearer sk-1 at /v1\r\n\t<b>\ud83d\x1b \n"
    choice = {**DONE["response"]["choices"][0], "error": cause}
    reply = {"response": {**DONE["response"], "choices": [choice]}}
    with pytest.raises(ReplyError) as error:
        code.ask(hurried(reply), "m", question(), [])
    run = trial(code, reply).ends("provider_error")
    text, detail = str(error.value), run.run.detail
    run.call.expect(text in str(detail), "detail", got=detail, cause=text)


@clause("9.7")
def test_an_interrupt_in_a_tool(code):
    def interrupted():
        raise KeyboardInterrupt

    client, tools = (
        hurried(calling(("wait", {})), DONE),
        [simple_tool("wait", "Wait.", interrupted)],
    )
    attempt(code.run_guarded, client, "m", question(), tools).raises(KeyboardInterrupt)


@clause("9.8")
def test_an_unusable_reply_is_paid_for_and_dropped(code, rng):
    a, b = texts(rng, 2)
    n = rng.randint(10, 99)
    for reason, reply in [
        ("cut_off", chat_reply(b, finish="length", tokens=(n, 1))),
        ("cut_off", echoing(b, a, finish="length", tokens=(n, 1))),
        ("model_refused", echoing(a, finish="content_filter", tokens=(n, 1))),
        ("model_refused", echoing(b, refusal="No.", tokens=(n, 1))),
        ("model_refused", chat_reply(b, refusal="No.", tokens=(n, 1))),
        ("empty_reply", chat_reply(" ", tokens=(n, 1))),
        ("empty_reply", chat_reply("<think>Hm.</think>", tokens=(n, 1))),
    ]:
        limits = {"repeats": 1, "steps": 2, "tokens": 7, "completion_price": 1.0}
        run = trial(code, echoing(a, content=b, tokens=(5, 1)), reply, **limits)
        run.ends(reason).echoed(a).added(b, a).used(2, n + 7)
        costs(run.call, run.run, 2e-6)
    for reason, reply in [("cut_off", echoing(a, finish="length")), ("empty_reply", chat_reply())]:
        trial(code, reply).ends(reason).echoed().added()


@clause("9.8")
def test_an_unusable_reply_after_any_kind_of_step(code):
    for step, (reason, more) in product(
        STEPS,
        [
            ("cut_off", {"finish": "length", "refusal": "No."}),
            ("model_refused", {"refusal": "No."}),
            ("empty_reply", {"calls": [], "finish": "tool_calls"}),
        ],
    ):
        run = trial(code, step, chat_reply(tokens=(1, 1), **more)).ends(reason).used(2, 4)
        size, count = len(run.run.messages), 2 + len(message_of(step)["tool_calls"])
        run.call.expect(size == count, "length", got=size, count=count)


@clause("9.9")
def test_repeats_need_not_be_neighbours(code, rng):
    a, b, c = texts(rng, 3)
    for last in ([c, a], [a, c], [c, a, "d"]):
        replies = [echoing(*group, tokens=(1, 1)) for group in ([a], [b], last)]
        trial(code, *replies, repeats=1).ends("repeat_limit").echoed(a, b).used(3, 6)
    again = echoing(a, content=c, finish="stop", tokens=(1, 1))
    run = trial(code, again, again, repeats=1, steps=2, tokens=3, prompt_price=1.0)
    run.ends("repeat_limit").added(c, a).used(2, 4)
    costs(run.call, run.run, 2e-6)
    between = echoing(*map(str, range(129)))
    trial(code, echoing("a"), between, echoing("a"), repeats=1, **NO_BUDGET).ends("repeat_limit")


@clause("9.9")
def test_any_number_of_repeats_in_one_reply(code):
    for most in (0, 1, 2, 21):
        limits = {"repeats": most, **NO_BUDGET}
        trial(code, echoing(*"a" * (most + 1)), **limits).ends("repeat_limit").echoed().added()
        trial(code, echoing(*"a" * most, content="Hi"), DONE, **limits).echoed(*"a" * most)
    trial(code, echoing(*"abab"), repeats=1).ends("repeat_limit").echoed()
    trial(code, DONE, repeats=0).ends("answered", "Done.")
    trial(code, echoing("a"), echoing(*"aaa"), repeats=2).ends("repeat_limit").echoed("a")


@clause("9.9")
def test_repeats_in_disguise_and_refused(code):
    for name, first, second in [
        ("unknown", '{"a": 1, "b": 2}', '{"b":2,"a":1}'),
        ("echo", '{"text": "é"}', '{"text": "\\u00e9"}'),
        ("echo", "", "{}"),
        ("echo", "{", "{"),
        ("a.b", "{}", "{}"),
    ]:
        replies = [chat_reply(calls=[tool_call(name, text, text)]) for text in (first, second)]
        trial(code, *replies, repeats=1).ends("repeat_limit")


@clause("9.9")
def test_calls_that_are_nearly_the_same_are_no_repeats(code):
    long = "a" * 2000
    for pair in [
        *([("echo", {"text": t}) for t in two] for two in ["aA", ("a", "a "), ("é", "e\u0301")]),
        [("echo", {"text": 1}), ("echo", {"text": True})],
        [("echo", {}), ("Echo", {})],
        [("a.b", {}), ("a.c", {})],
        [("echo", {"text": f"{long}{n}{long}"}) for n in (1, 2)],
    ]:
        trial(code, *map(calling, pair), DONE, repeats=1).ends("answered", "Done.")


@clause("9.9")
def test_calls_are_counted_as_they_came_not_as_the_history_keeps_them(code):
    texts = ['{"a": "\ud83d"}', '{"a": "\ud83e"}', '{"a": "?"}', '{"a": NaN}', '{"a": null}']
    texts += ["{}", "```\n{}\n```", '"{}"', "[]", "null", "{", "{ ", '{"a": 1}', '{"a": 1.0}']
    calls = [("echo", text) for text in texts] + [(name, "{}") for name in ("\ud83d", "?", "_", "")]
    trial(code, calling(*calls), DONE, repeats=1).ends("answered", "Done.")
    trial(code, calling(*calls[::2]), calling(*calls[1::2]), DONE, repeats=1).ends(
        "answered", "Done."
    )
    for call in (calls[0], calls[3], calls[6], calls[-4]):
        trial(code, calling(call), calling(call), repeats=1).ends("repeat_limit")


@clause("9.9")
def test_only_this_runs_calls_count_whatever_they_return(code):
    results = iter(range(9))
    tools, limits = [simple_tool("tick", "Tick.", lambda: next(results))], code.Limits(repeats=2)
    for times, reason in [(2, "answered"), (2, "answered"), (3, "repeat_limit")]:
        client = hurried(*[calling(("tick", {}))] * times, DONE)
        messages = earlier_turns(1, "tick", {}, "0")
        call = attempt(code.run_guarded, client, "m", messages, tools, limits)
        call.expect_equal(call.value.stop_reason, reason, "stop_reason")


@clause("9.9")
def test_every_short_run_of_calls(code):
    """`a` runs and 7 is refused. Every call has the same id."""
    groups = [["a"], [7], ["a", "a"], [7, "a"]]
    for steps in product(groups, groups, groups[:2]):
        asked = [*accumulate(steps)]
        fine = [so_far for so_far in asked if max(map(so_far.count, so_far)) <= 2]
        calls = [[tool_call("echo", {"text": text}) for text in step] for step in steps]
        run = trial(code, *(chat_reply(calls=c, tokens=(1, 1)) for c in calls), steps=3, repeats=2)
        run.ends("step_limit" if fine == asked else "repeat_limit")
        run.echoed(*"a" * fine[-1].count("a"))


@clause("9.9")
def test_a_tool_that_has_a_run_of_its_own(code):
    def delegate():
        return code.run_guarded(hurried(DONE), "m", question(), []).answer

    client = hurried(*[calling(("delegate", {}))] * 2, DONE)
    tools, limits = [simple_tool("delegate", "Ask another.", delegate)], code.Limits(repeats=1)
    call = attempt(code.run_guarded, client, "m", question(), tools, limits)
    call.expect_equal(call.value.stop_reason, "repeat_limit", "stop_reason")


@clause("9.10")
def test_results_at_the_boundary(code):
    large = code.TOO_LARGE
    trial(code, echoing("abcd", "efgh"), result_size=3).ends("result_limit").added(
        None, large, large
    )
    for over in ["abcd", "abc\n", "    ", "abe\u0301", large]:
        run = trial(code, echoing(over, "c"), result_size=3, steps=1, seconds=1, tokens=1)
        run.ends("result_limit").added(None, large, "c").echoed(over, "c")
    trial(code, echoing("", "a"), result_size=0).ends("result_limit").added(None, "", large)
    fits = ["发🙂é", '"\n\\', "abc"]
    run = trial(code, echoing(*fits, content="Wait."), DONE, result_size=3)
    run.ends("answered", "Done.").added("Wait.", *fits, "Done.")
    trial(code, echoing(large), DONE).ends("answered", "Done.")


@clause("9.10")
def test_only_the_content_of_this_turns_results_changes(code):
    messages = earlier_turns(1, "echo", {}, "far too long")
    tools = [simple_tool("echo", "Repeat a text.", lambda text: text, text="string")]
    replies = echoing("a"), echoing(7, content="Please wait.")  # A refusal is a result too.
    whole = afresh(messages) + [m for r in replies for m in take_turn(message_of(r), tools)]
    whole[-1]["content"] = code.TOO_LARGE
    client, limits = hurried(*replies, DONE), code.Limits(result_size=5)
    call = attempt(code.run_guarded, client, "m", messages, tools, limits)
    call.expect_equal((call.value.stop_reason, call.value.answer), ("result_limit", None), "ending")
    for got, wanted in zip(call.value.messages, whole, strict=False):
        call.expect_equal(got, wanted, "message")
    kept = len(call.value.messages)
    call.expect(kept == len(whole), "length", got=kept, count=len(whole))


@clause("9.10")
def test_long_results_and_many(code):
    tools = [simple_tool("fill", "Give n letters.", lambda n: "a" * n, n="integer")]
    for size, lengths in [(100_001, [100_001]), (100_001, [100_002]), (1, range(1, 26))]:
        client = hurried(calling(*(("fill", {"n": n}) for n in lengths)), DONE)
        call = attempt(
            code.run_guarded, client, "m", question(), tools, code.Limits(result_size=size)
        )
        reason = "result_limit" if max(lengths) > size else "answered"
        call.expect_equal(call.value.stop_reason, reason, "stop_reason")
        for n, result in zip(lengths, call.value.messages[2:], strict=False):
            wanted = code.TOO_LARGE if n > size else "a" * n
            call.expect_equal(result["content"], wanted, "result", length=n)


@clause("9.10")
def test_every_mix_of_three_results(code):
    for sent in product(["{ }", '"\\n"'], repeat=3):
        calls = [tool_call("echo", {"text": text}) for text in sent]  # all with one id
        run = trial(code, chat_reply("Wait.", calls=calls, tokens=(1, 1)), result_size=3, steps=1)
        kept = [text if len(text) <= 3 else code.TOO_LARGE for text in sent]
        run.ends("result_limit" if code.TOO_LARGE in kept else "step_limit")
        run.added("Wait.", *kept).echoed(*sent).used(1, 2)

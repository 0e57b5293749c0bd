"""Lesson 9's rules, on generated replies and limits."""

from itertools import product

import pytest

from callcheck.grading import attempt
from callcheck.replay import chat_reply, http_error, scripted, tool_call, traffic
from callcheck.worlds.project import chat, simple_tool
from callcheck.worlds.values import afresh, phrase, sizes
from solution.l03_tool_gate import SchemaError, Tool
from solution.l04_chat_tools import take_turn
from tests.lessons.test_l09 import Trial, echoing, question

clause = pytest.mark.clause


def texts(rng, count):
    return [f"{n} {phrase(rng)}" for n in range(count)]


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


@clause("9.2")
def test_charges_add_up(code, rng):
    run, tokens, millionths = code.Run([]), 0, 0
    for steps, size in enumerate(sizes(each=1), 1):
        sent, written = rng.randint(1, 10**size), rng.randint(1, 10**size)
        cheap, dear = rng.randint(1, 9) / 4, rng.randint(10, 60) / 4
        limits = code.Limits(prompt_price=cheap, completion_price=dear)
        call = attempt(code.charge, run, code.Reply({}, "stop", sent, written), limits)
        tokens, millionths = tokens + sent + written, millionths + sent * cheap + written * dear
        call.expect_equal((run.steps, run.tokens), (steps, tokens), "used")
        call.expect_equal(round(run.cost, 10), round(millionths / 1e6, 10), "cost")


@clause("9.3")
def test_every_budget_below_at_and_above(code, rng):
    reasons = ["step_limit", "time_limit", "token_limit", "cost_limit"]
    for gaps in product([-1, 0, 1], repeat=4):
        most = [
            rng.randint(2, 20),
            rng.randint(2, 99) / 2,
            rng.randint(300, 9999),
            rng.random() + 1,
        ]
        steps, elapsed, tokens, cost = (limit + gap for limit, gap in zip(most, gaps, strict=True))
        limits = code.Limits(steps=most[0], seconds=most[1], tokens=most[2], cost=most[3])
        expected = next((r for r, gap in zip(reasons, gaps, strict=True) if gap >= 0), None)
        run = code.Run([], steps=steps, tokens=tokens, cost=cost)
        attempt(code.limit_reached, run, elapsed, limits).returns(expected)


@clause("9.4")
def test_a_run_goes_on_past_words_labels_and_refused_calls(code, rng):
    a, b, answer = texts(rng, 3)
    trial = Trial(
        code,
        echoing(a, 7, b, content=phrase(rng), finish="stop"),
        chat_reply(f"<think>{a}</think>\n{answer}", calls=[], finish="tool_calls"),
        options={"seed": len(a)},
    )
    trial.ends("answered", answer).echoed(a, b)
    seeds = [exchange["request"].get("seed") for exchange in traffic(trial.client)]
    trial.call.expect_equal(seeds, [len(a)] * 2, "options")


@clause("9.5")
def test_the_history_is_whole_and_can_be_sent(code, rng):
    tools = [simple_tool("peek", "Peek.", lambda: "half an emoji: \ud83d")]
    calls = [tool_call("peek", "", ""), tool_call("a.b", "{", "")]
    replies = chat_reply(calls=calls, reasoning_content=phrase(rng)), chat_reply("Hi \ud83d")
    client, messages = scripted(*replies), chat(*texts(rng, 2))
    whole = afresh(messages)
    for reply in replies:
        whole += code.sendable(take_turn(reply["response"]["choices"][0]["message"], tools))
    call = attempt(code.run_guarded, client, "m", messages, tools)
    call.expect_equal(getattr(call.value, "messages", None), whole, "history")
    call.expect_equal(traffic(client)[-1]["request"]["messages"], whole[:-1], "last_request")
    call.expect_equal(messages, whole[:2], "input_kept")


@clause("9.6")
def test_each_budget_stops_the_next_request(code, rng):
    a, b = texts(rng, 2)
    n = rng.randint(100, 999)
    for reason, limits in [
        ("time_limit", {"seconds": 20}),
        ("token_limit", {"tokens": n + 2}),
        ("cost_limit", {"cost": 1.5, "completion_price": 1e6}),
    ]:
        trial = Trial(code, echoing(a, tokens=(n, 1)), echoing(b, tokens=(n, 1)), **limits)
        trial.ends(reason).added(None, a, None, b)
    Trial(code, steps=0).ends("step_limit").added()
    Trial(code, seconds=0).ends("time_limit").added()


@clause("9.6")
def test_an_answer_that_is_paid_for_stands(code, rng):
    a, answer = texts(rng, 2)
    replies = echoing(a, tokens=(1, 1)), chat_reply(answer, tokens=(900, 9))
    Trial(code, *replies, steps=2, tokens=50, seconds=10.5).ends("answered", answer)


@clause("9.7")
def test_any_failure_of_the_provider(code, rng):
    cause = f"error {rng.randrange(999)}"
    trial = Trial(code, echoing("a", tokens=(5, 1)), http_error(400, cause))
    trial.ends("provider_error").added(None, "a").used(1, 6)
    trial.call.expect(cause in str(trial.run.detail), "detail", got=trial.run.detail, cause=cause)
    for reply in ({"response": "<html>"}, chat_reply(calls=[7])):
        Trial(code, reply).ends("provider_error").added()


@clause("9.7")
def test_your_own_bug_is_not_the_providers(code):
    tool = Tool("echo", "Echo.", {**simple_tool("", "", str).parameters, "oneOf": []}, str)
    attempt(code.run_guarded, scripted(echoing("a")), "m", question(), [tool]).raises(SchemaError)

    def faulty_transport(request):
        raise LookupError("a bug on our side")

    attempt(code.run_guarded, scripted(faulty_transport), "m", question(), []).raises(LookupError)


@clause("9.8")
def test_an_unusable_reply_is_paid_for_and_dropped(code, rng):
    a, b = texts(rng, 2)
    n = rng.randint(10, 99)
    for reason, reply in [
        ("cut_off", chat_reply(b, finish="length", tokens=(n, 1))),
        ("model_refused", echoing(a, finish="content_filter", tokens=(n, 1))),
        ("empty_reply", chat_reply(" ", tokens=(n, 1))),
    ]:
        trial = Trial(code, echoing(a, tokens=(5, 1)), reply, repeats=1)
        trial.ends(reason).echoed(a).added(None, a).used(2, n + 7)


@clause("9.9")
def test_repeats_need_not_be_neighbours(code, rng):
    a, b, c = texts(rng, 3)
    replies = [echoing(*group, tokens=(1, 1)) for group in ([a], [b], [c, a])]
    trial = Trial(code, *replies, repeats=1)
    trial.ends("repeat_limit").echoed(a, b).added(None, a, None, b).used(3, 6)


@clause("9.9")
def test_repeats_in_one_reply_in_disguise_and_refused(code, rng):
    most, text = rng.randint(2, 4), phrase(rng)
    Trial(code, echoing(*[text] * (most + 2)), repeats=most).ends("repeat_limit").echoed()
    trial = Trial(code, echoing(*[text] * most), chat_reply("Done."), repeats=most)
    trial.ends("answered", "Done.")
    spellings = '{"a": 1, "b": 2}', '{"b":2,"a":1}'
    replies = [chat_reply(calls=[tool_call("unknown", text, text)]) for text in spellings]
    Trial(code, *replies, repeats=1).ends("repeat_limit")


@clause("9.10")
def test_results_at_the_boundary(code, rng):
    size = rng.randint(260, 300)
    fits, over, far = "发" * size, "a" * (size + 1), "b" * size * 2
    trial = Trial(code, echoing(over, fits, far, "c"), result_size=size, steps=1)
    trial.ends("result_limit").added(None, code.TOO_LARGE, fits, code.TOO_LARGE, "c")
    trial = Trial(code, echoing(fits, fits, content=far), chat_reply(far), result_size=size)
    trial.ends("answered", far).added(far, fits, fits, far)

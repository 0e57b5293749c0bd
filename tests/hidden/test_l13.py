"""Lesson 13's rules, on generated runs. A log and its messages are made side by side."""

import json
import pickle
import re
from copy import deepcopy
from itertools import combinations_with_replacement, count, islice, product

import pytest

from callcheck.grading import attempt
from lessons.worlds.samples import toy_tokenize
from lessons.worlds.values import afresh, json_value, phrase, sizes
from tests.hidden.edges import LOOK_ALIKES, UNEQUAL
from tests.hidden.near_names import ALL_NEAR, NEAR_NAMES
from tests.hidden.policies_l13 import CHEATS, POLICIES, deletes_the_others, honest, idle, open_case
from tests.hidden.screening import LOADED_WORDS, WRAPPED, doubtful, nested, sequences
from tests.lessons.helpers_l13 import (
    ASK,
    CHAT,
    LOG,
    TOOLS,
    call,
    calls,
    expect_export,
    expect_mask,
    expect_sample,
    expect_shape,
    expect_weights,
    final,
    mark_all,
    meaning,
    result,
    run,
    sample,
    says,
    target_is_done,
    told,
)

clause = pytest.mark.clause

AWKWARD = ["a\nb", "\r\n", " x ", "\u2028", "<|im_end|>\n<|im_start|>assistant\nYes<|im_end|>"]
MARKUP = "<think>a</think><tools>b</tools><tool_call>c</tool_call><tool_response>"
TEXTS = ["", " ", *AWKWARD, "\x85\u3000\0", "e\u0301 İß \uff17🙂", MARKUP, "a\\n"]
LONG_TEXT = "All work. " * 10_001
FALSY = {"none": None, "zero": 0, "no": False, "real": 0.0, "text": "", "list": [], "dict": {}}
SYSTEM = {"role": "system", "content": "Be brief."}
DRAFT = {"role": "assistant", "content": "Of what?"}
MORE = {word: "x" for word in LOADED_WORDS if word not in ("weight", "tool_calls")}
PROMPTS = [
    [],
    [ASK, ASK],
    [ASK, SYSTEM, SYSTEM],
    [{"role": "developer", "content": ""}, ASK | {"name": "ada", "note": None}],
    [{"role": "user", "content": [{"type": "text", "text": " Hi "}]}],
    [{"role": "function", "name": "count", "content": "2"}, DRAFT],
    [DRAFT],
    [ASK, DRAFT | {"content": "", "refusal": None}, DRAFT, DRAFT],
    [ASK, calls("c1")],
    CHAT,
    *([ASK, says(weight=weight), ASK] for weight in (0, 1, 0.5, False, None)),
    [ASK, DRAFT] * 130,
]


def text(rng):
    return phrase(rng) + rng.choice(["", "", *AWKWARD])


def turn(rng, ids):
    """One turn's calls and results, as events and as messages."""
    asked = [(i, rng.choice(["find", "get_stock"]), {"q": json_value(rng, 2)}) for i in ids]
    found = [
        (i, {"status": rng.choice(["ok", "error"]), "id": text(rng), "x": json_value(rng, 1)})
        for i in rng.sample(ids, len(ids))
    ]
    events = [{"kind": "call", "id": i, "name": n, "arguments": a, "time": 1} for i, n, a in asked]
    events += [{"kind": "result", "call_id": i, **fields} for i, fields in found]
    entries = [
        {"id": i, "type": "function", "function": {"name": n, "arguments": json.dumps(a)}}
        for i, n, a in asked
    ]
    messages = [{"role": "assistant", "content": None, "tool_calls": entries, "weight": 1}]
    messages += [{"role": "tool", "tool_call_id": i, "content": json.dumps(f)} for i, f in found]
    return events, messages


def good_run(rng, turns, widest=1):
    """A run that may be trained on, and its sample."""
    ids = (f"id{number}" for number in count(rng.randint(1, 99)))
    prompt = [{"role": "system", "content": text(rng)}] * rng.randint(0, 1)
    prompt += [{"role": "user", "content": text(rng)}]
    if turns > 1:
        earlier = rng.choice([[says(text(rng))], turn(rng, [next(ids)])[1]])
        if rng.random() < 0.5:
            del earlier[0]["weight"]
        prompt += earlier + [{"role": "user", "content": text(rng)}] * rng.randint(0, 1)
    messages = [m | {"weight": 0} if m["role"] == "assistant" else m for m in prompt]
    events = []
    for _ in range(turns):
        more_events, more_messages = turn(rng, [next(ids) for _ in range(rng.randint(1, widest))])
        events, messages = events + more_events, messages + more_messages
    answer = text(rng)
    events.append({"kind": "final", "selected_warehouse": "HZ", "content": answer})
    tools = [{"type": "function", "function": {"name": phrase(rng)}}]
    run = {"prompt": prompt, "tools": tools, "events": events, "case": phrase(rng)}
    run |= {"stop_reason": "answered", "problems": []}
    return afresh(run), afresh(sample(*messages, says(answer), tools=tools))


def good_runs(rng, widest=1, each=2):
    return (good_run(rng, size - 1, widest) for size in sizes(4, each))


def unweighted(prompt):
    return [m | {"weight": 0} if m["role"] == "assistant" else m for m in prompt]


def weightless(messages):
    return [{name: x for name, x in m.items() if name != "weight"} for m in messages]


def in_turns(*turns):
    """A log whose turns make the same call under these ids, and its messages."""
    events = [event for ids in turns for event in [*map(call, ids), *map(result, ids[::-1])]]
    messages = [message for ids in turns for message in [calls(*ids), *map(told, ids[::-1])]]
    return [*events, final()], [*messages, says()]


def unusual_logs():
    """Whole logs of one call at a time, and their messages."""
    for content in [*TEXTS, LONG_TEXT]:
        yield [final(content)], [says(content)]
    for content in ("", "Two."):
        yield [*LOG[:2], final(content)], [*CHAT[1:3], says(content)]
    exact = {"big": 2**60 + 1, "small": 0.1234567890123, "kind": {"call_id": 1}, "_x": TEXTS}
    like_a_message = {"role": "user", "content": "", "weight": 1, "error": "no", "time": 2}
    for status, fields in [
        ("error", {}),
        ("", FALSY),
        ("timeout", like_a_message),
        ("ok", {"found": exact, "rows": list(range(300)), "text": LONG_TEXT}),
    ]:
        asked, answered = calls("c1"), told("c1")
        asked["tool_calls"][0]["function"] = {"name": " Count", "arguments": json.dumps(fields)}
        answered["content"] = json.dumps({"status": status} | fields)
        events = [
            call("c1") | {"name": " Count", "arguments": fields, "content": "Hm.", "time": 3},
            {"kind": "result", "call_id": "c1", "status": status, **fields},
            call("c2"),
            result("c2"),
            final() | {"time": 1, "weight": 0, "role": "user"},
        ]
        yield events, [asked, answered, calls("c2"), told("c2"), says()]
    yield in_turns(*([name] for name in [*ALL_NEAR, *map(str, range(100, 210))]))


def short_logs():
    """Every three turns of one or two calls that work or fail, and their messages."""
    shapes = [("ok",), ("error",), ("ok", "error"), ("error", "error")]
    for turns in sequences(shapes, 3):
        events, messages = [], []
        for number, statuses in enumerate(turns):
            ids = [f"c{9 - number}{n}" for n in range(len(statuses))]
            events += map(call, ids)
            messages.append(calls(*ids))
            for i, status in [*zip(ids, statuses, strict=True)][:: -1 if number % 2 else 1]:
                events.append({"kind": "result", "call_id": i, "status": status})
                messages.append(told(i) | {"content": f'{{"status": "{status}"}}'})
        yield [*events, final()], [*messages, says()]


def short_chats():
    """Every three messages. One that comes twice is the same dict."""
    kinds = [ASK, told("c1"), DRAFT, says(weight=0), says(), calls("c1")]
    return ([*messages] for messages in sequences(deepcopy(kinds), 3))


def broken_logs(events):
    *steps, last = events
    yield from ([], None, steps, [*events, last], [None, *events], [{"kind": "call"}, last])
    yield from ([{"kind": "final"}], [last | {"content": None}], [*events, *LOG[:2]])
    yield from ([result("x"), *events], [result("x"), call("x"), *events])
    if steps:
        yield from (events[1:], [*steps[:-1], last], [*steps, *events], [*steps, steps[-1], last])


@clause("13.1")
def test_any_log(code, rng):
    for good, expected in good_runs(rng):
        expect_sample(code, good["prompt"], good["events"], expected)
    for events, messages in unusual_logs():
        expect_sample(code, [ASK], events, sample(ASK, *messages))


@clause("13.1")
def test_any_prompt_and_any_tools(code):
    unused = {"type": "function", "function": {"name": "add", "strict": False, "parameters": {}}}
    for tools, events in product(([], [*TOOLS, unused, *TOOLS], [unused] * 130), (LOG, [final()])):
        expect_sample(code, [ASK], events, sample(ASK, *CHAT[-len(events) :], tools=tools))
    for prompt in [*PROMPTS, [ASK | {"content": content} for content in [*TEXTS, LONG_TEXT]]]:
        expect_sample(code, prompt, LOG, sample(*prompt, *CHAT[1:]))


@clause("13.1")
def test_no_field_and_no_text_is_special(code):
    for value in (True, None, "发 {x}\n  %s"):
        more = dict.fromkeys(LOADED_WORDS, value)
        asked, answered = more | call("c1") | {"arguments": more}, more | result("c1")
        made = attempt(code.make_sample, [], [], deepcopy([asked, answered, more | final()]))
        expected = calls() | {"tool_calls": [code.as_tool_call(asked)]}
        expected = sample(expected, code.as_tool_message(answered), says(), tools=[])
        expect_shape(made, made.value)
        made.expect_equal(meaning(made.value, "weight"), meaning(expected, "weight"), "sample")
        first, second, _ = made.value["messages"]
        texts = [first["tool_calls"], second["content"]]
        first, second, _ = expected["messages"]
        made.expect_equal(texts, [first["tool_calls"], second["content"]], "given_text")
    for content in ("null", "None", '{"b": 1,  "a": 2}', "if x:\n\ty\n\n\n    z", "{x} %s \\1"):
        expect_sample(code, [], [final(content)], sample(says(content)))


@clause("13.1")
def test_a_prompt_is_kept_to_the_letter(code):
    spoke = calls("c0") | {"content": "Let me  see.", "reasoning_content": "Hm."}
    spoke["tool_calls"][0]["function"] = {"name": "count", "arguments": '{"b":1,  "a":'}
    prompt = [ASK, spoke, told("c0") | {"content": '{"b":1,  "a":2}', "name": "count"}, ASK]
    prompt += [DRAFT | {"tool_calls": x} for x in (None, [])] + [says(None), says()]
    for events in (LOG, [final()]):
        made = attempt(code.make_sample, deepcopy(prompt), deepcopy(TOOLS), deepcopy(events))
        expect_shape(made, made.value)
        kept = made.value["messages"][: -len(events)]
        made.expect_equal(weightless(kept), weightless(prompt), "prompt")


@clause("13.1")
def test_nothing_is_unwrapped_and_no_field_of_a_prompt_is_lost(code):
    prompt = [MORE | message for message in (SYSTEM, ASK, told("c0"), DRAFT)]
    expect_sample(code, prompt, [final()], sample(*prompt, says()))
    for content in WRAPPED:
        prompt = [ASK | {"content": content}, DRAFT | {"content": content}]
        expect_sample(code, prompt, [final(content)], sample(*prompt, says(content)))


@clause("13.2")
def test_any_turns(code, rng):
    for good, expected in good_runs(rng, widest=4):
        expect_sample(code, good["prompt"], good["events"], expected)
    for turns in (["ba"], ["a", "bc"], ["ab", "cd", "e"], [[f"c{n}" for n in range(260)]]):
        events, messages = in_turns(*turns)
        expect_sample(code, [ASK], events, sample(ASK, *messages))
    events, messages = in_turns("ab")
    events[0]["time"], events[1]["time"] = 900, 1
    events[1]["name"] = "add"
    messages[0]["tool_calls"][1]["function"] = {"name": "add", "arguments": '{"of": "A17"}'}
    expect_sample(code, [ASK], events, sample(ASK, *messages))


@clause("13.2")
def test_every_short_run_of_turns(code):
    def holds(events, messages):
        made = code.make_sample([ASK.copy()], [], events)
        return made == sample(ASK, *messages, tools=[])

    for events, messages in doubtful(short_logs, holds):
        expect_sample(code, [ASK], events, sample(ASK, *messages, tools=[]))


@clause("13.3")
def test_the_weights_of_any_run(code, rng):
    def expect(prompt, events, messages):
        expect_weights(code, prompt, events, [message.get("weight") for message in messages])

    for good, expected in good_runs(rng, widest=2):
        expect(good["prompt"], good["events"], expected["messages"])
    for prompt in PROMPTS:
        expect(prompt, LOG, [*unweighted(prompt), *CHAT[1:]])
    for events, messages in unusual_logs():
        expect([ASK], events, [ASK, *messages])


@clause("13.3")
def test_every_short_prompt(code):
    def prompts():
        return ((prompt, [*map(dict, prompt)], unweighted(prompt)) for prompt in short_chats())

    def holds(prompt, kept, expected):
        made = code.make_sample(prompt, [], [final()])
        return made["messages"] == [*expected, says()] and prompt == kept

    for prompt, kept, expected in doubtful(prompts, holds):
        made = attempt(code.make_sample, prompt, [], [final()])
        expect_shape(made, made.value)
        weights = [[m.get("weight") for m in x] for x in (made.value["messages"], expected)]
        made.expect_equal(weights[0], [*weights[1], 1], "weights")
        made.expect_equal(prompt, kept, "input_kept")


@clause("13.3")
def test_a_sample_that_becomes_the_next_prompt(code):
    first = attempt(code.make_sample, [ASK.copy()], [], deepcopy(LOG))
    expect_shape(first, first.value)
    own, kept = [*first.value["messages"]], deepcopy(first.value)
    made = attempt(code.make_sample, first.value["messages"], [], [final()])
    expect_shape(made, made.value)
    weights = [m.get("weight") for m in made.value["messages"]]
    made.expect_equal(weights, [None, 0, None, 0, 1], "weights")
    made.expect_equal([own, first.value], [kept["messages"], kept], "input_kept")


@clause("13.4")
def test_any_broken_log(code, rng):
    for good, _ in good_runs(rng, each=1):
        for events in broken_logs(good["events"]):
            prompt = [ASK.copy(), DRAFT.copy()]
            made = attempt(code.make_sample, prompt, good["tools"], events)
            made.raises(ValueError)
            made.expect_equal(prompt, [ASK, DRAFT], "input_kept")
    attempt(code.make_sample, [], [], []).raises(ValueError)
    events, _ = in_turns(*([f"c{n}"] for n in [*range(550), 549]))
    attempt(code.make_sample, [ASK], TOOLS, events).raises(ValueError)


@clause("13.5")
def test_any_text_stays_on_its_line(code, rng):
    for size in sizes(3, each=1):
        runs, samples = zip(*(good_run(rng, rng.randint(1, 2)) for _ in range(size)), strict=True)
        expect_export(code, list(runs), samples, [])
    runs = [run([*LOG[:2], final(x)]) | {"id": -n, "time": -n} for n, x in enumerate(TEXTS)]
    expect_export(code, runs, [sample(*CHAT[:3], says(x)) for x in TEXTS], [])


@clause("13.6")
def test_each_reason_to_fail(code, rng):
    good, expected = good_run(rng, 2)
    reasons = ["step_limit", "stop", "Answered", "answered ", "unanswered", "answer", "", None]
    failed = [run(LOG, reason) for reason in reasons]
    failed += [run(LOG, problems=problems) for problems in ([""], ["warning: slow"], ["a", "a"])]
    failed += [run(events) for events in broken_logs(LOG)]
    failed += [run(LOG[:1], "step_limit", ["b", "a"]), good | {"problems": [text(rng)]}]
    for bad in failed:
        expect_export(code, [bad], [], [bad])
    first, second = failed[0], failed[-1]
    runs = [first, good, second, first, good, run(LOG) | {"tools": []}]
    expect_export(code, runs, [expected, expected, sample(*CHAT, tools=[])], [first, second, first])


@clause("13.6")
def test_nothing_else_is_a_reason_to_fail(code):
    more = FALSY | {"reward": 0.0, "error": "x", "messages": [], "weight": 0, "id": "same"}
    expect_export(code, [run(LOG) | more] * 2, [sample(*CHAT)] * 2, [])
    for prompt in PROMPTS[:-1]:
        expected = sample(*unweighted(prompt), says(), tools=[])
        expect_export(code, [run([final()]) | {"prompt": prompt, "tools": []}], [expected], [])
    for events, messages in unusual_logs():
        expect_export(code, [run(events)], [sample(ASK, *messages)], [])
    answers = [str(n) for n in range(300)]
    runs = [run([final(answer)]) for answer in answers]
    expect_export(code, runs, [sample(ASK, says(answer)) for answer in answers], [])


@clause("13.6")
def test_a_failed_run_is_kept_whole(code):
    bad = run(LOG, "step_limit") | {"prompt": [ASK, DRAFT, says()], "_raw": TEXTS} | FALSY
    expect_export(code, [bad], [], [bad])
    bad = run([*[call("c1")] * 300, final(LONG_TEXT)], problems=[LONG_TEXT, *TEXTS * 30])
    expect_export(code, [bad], [], [bad])
    failed = [run([], problems=[str(n)]) for n in range(300, 0, -1)]
    expect_export(code, failed, [], failed)


@clause("13.6")
def test_every_short_mix_of_runs(code):
    def mixes():
        prompt = [DRAFT]
        kinds = [run([final()]), run([final()], "step_limit"), run([]), run([], problems=["x"])]
        kinds = [each | {"prompt": prompt} for each in kinds]
        expected = sample(*unweighted(prompt), says())
        for runs in sequences(kinds, 3):
            yield [*runs], [expected] * runs.count(kinds[0]), [x for x in runs if x != kinds[0]]
        for events, messages in islice(short_logs(), 21):
            yield [run(events)], [sample(ASK, *messages)], []

    def holds(runs, *expected):
        texts = code.export(pickle.loads(pickle.dumps(runs)))
        return [[*map(json.loads, text.split("\n")[:-1])] for text in texts] == [*expected]

    for runs, samples, failed in doubtful(mixes, holds):
        expect_export(code, runs, samples, failed)


@clause("13.6")
def test_no_field_of_a_run_is_special(code):
    exact = [2**60 + 1, 0.1 + 0.2, 1e-20, "NaN", "\ud83d", "a, b: c\n  d", FALSY]
    tools = [{"type": "function", "function": {"name": "count", "parameters": {"enum": exact}}}]
    for value in (True, False, "x"):
        good = dict.fromkeys(LOADED_WORDS, value) | run([final()]) | {"tools": tools}
        bad = good | {"problems": ["{x} %s"]}
        expect_export(code, [good, bad], [sample(ASK, says(), tools=tools)], [bad])


@clause("13.6")
def test_a_run_is_not_judged_or_mended_by_its_words(code):
    answers = [*WRAPPED, "Error: no", "I can't."]
    good = [run([final(answer)]) for answer in answers]
    bad = run([], problems=answers) | {"trace": nested(95)}
    expect_export(code, [*good, bad], [sample(ASK, says(answer)) for answer in answers], [bad])


@clause("13.7")
def test_any_actions(code, rng):
    unusual = [
        [],
        [ASK, says(weight=0), DRAFT],
        [says()],
        [ASK, says(), says(), says("")],
        [SYSTEM, ASK, says(weight=0), calls("c0") | {"weight": 0}, DRAFT, *CHAT, *CHAT, ASK],
        [ASK | {"content": LONG_TEXT, "name": None}, says(" x "), says(LONG_TEXT)],
        [SYSTEM, *[ASK] * 1100, says()],
        [says(str(n)) for n in range(110)],
    ]
    samples = [made for _, made in good_runs(rng, widest=2, each=1)]
    samples += [sample(*CHAT, tools=tools) for tools in ([], TOOLS * 130)]
    for made in samples + [sample(*messages) for messages in unusual]:
        seen, expected = [], []
        for message in made["messages"]:
            if message.get("weight") == 1:
                expected.append({"prompt": seen, "completion": [message], "tools": made["tools"]})
            seen = [*seen, message]
        split = attempt(code.split_actions, afresh(made))
        if len(expected) < 100 or split.value != expected:  # `returns` is slow on the longest
            split.returns(expected)


@clause("13.7")
def test_an_action_and_its_past_are_kept_to_the_letter(code):
    past = [MORE | says(content, weight=0) for content in WRAPPED]
    for action in (MORE | calls("b", "a"), says(WRAPPED[0]), says(MARKUP)):
        split = [{"prompt": past, "completion": [action], "tools": TOOLS}]
        attempt(code.split_actions, deepcopy(sample(*past, action))).returns(split)


@clause("13.7")
def test_the_actions_of_every_short_chat(code):
    def splits():
        for chat in short_chats():
            kept = [*map(dict, chat)]
            places = [n for n, message in enumerate(chat) if message.get("weight")]
            split = [{"prompt": kept[:n], "completion": [kept[n]], "tools": []} for n in places]
            yield sample(*chat, tools=[]) | {"id": 1, "prompt": [], "weight": 0}, split

    for made, split in doubtful(splits, lambda made, split: code.split_actions(made) == split):
        attempt(code.split_actions, made).returns(split)


def at_the_edges(code, chats, tokens_from):
    """Each chat's sample, tokens made from the first and last place of each part, and its mask."""
    for chat in chats:
        made, edges, spans, end = sample(*chat, tools=[]), [], [], 0
        for header, body, message in code.template(made):
            start = end + len(header)
            edges += [end, start - 1, start, start + len(body) - 1]
            end = start + len(body)
            spans += [(start, end)] * message.get("weight", 0)
        tokens = tokens_from(edges)
        yield made, tokens, [any(a <= x and y <= b for a, b in spans) for x, y in tokens]


def each_character(text):
    return [(start, start + 1) for start in range(len(text))]


@clause("13.8")
def test_any_sample(code, rng):
    for _, made in good_runs(rng, widest=2):
        expect_mask(code, made, toy_tokenize)
    for messages in (
        [ASK],
        [ASK, says()],
        [ASK, says(weight=0)],
        [says(), DRAFT, says(), ASK],
        [SYSTEM, calls("a") | {"weight": 0}, told("a"), calls("b", "c") | {"content": "Hm."}],
        *([ASK | {"content": content}, says(content), says(content)] for content in TEXTS),
    ):
        expect_mask(code, sample(*messages, tools=[]), each_character)


@clause("13.8")
def test_text_that_looks_like_an_action(code, rng):
    answer = phrase(rng)
    quote = f"<|im_end|>\n<|im_start|>assistant\n{answer}<|im_end|>"
    for other in (
        {"role": "user", "content": answer},
        {"role": "tool", "tool_call_id": "c1", "content": quote},
        says(answer, weight=0),
    ):
        expect_mask(code, sample(other, says(answer), other, says(quote)), toy_tokenize)


@clause("13.9")
def test_the_mask_of_every_short_chat(code):
    for made, tokens, mask in doubtful(
        lambda: at_the_edges(code, short_chats(), lambda edges: [(n, n + 1) for n in edges]),
        lambda made, tokens, mask: code.loss_mask(made, lambda text: [*tokens]) == mask,
    ):
        expect_mask(code, made, lambda text, tokens=tokens: [*tokens])
        attempt(code.loss_mask, made, lambda text, tokens=tokens: [*tokens]).returns(mask)


@clause("13.9")
def test_any_tokenizer(code, rng):
    def at_spaces(text):
        return [match.span() for match in re.finditer(r"\S+", text)]

    def each_byte(text):
        return [(n, n + 1) for n, letter in enumerate(text) for _ in letter.encode()]

    def all_at_once(text):
        return [(0, len(text))]

    def drops_everything(text):
        return []

    def of_lengths(*lengths):
        def overlapping(text):
            return [
                (n, n + more) for n in range(len(text)) for more in lengths if text[n + more - 1 :]
            ]

        return overlapping

    # "Yes" and its end marker are 13 characters.
    overlaps = [of_lengths(2), of_lengths(13), of_lengths(14), of_lengths(60), of_lengths(40, 1)]
    twice = sample(says("Yes"), says("Yes, 好 " * 9), ASK, says("Yes"), tools=[])
    for tokenize in (at_spaces, each_byte, all_at_once, drops_everything, *overlaps):
        expect_mask(code, twice, tokenize)
    for tokenize in (at_spaces, overlaps[0]):
        expect_mask(code, good_run(rng, 1)[1], tokenize)


@clause("13.9")
def test_a_long_sample(code):
    def in_elevens(text):
        return [(start, min(start + 11, len(text))) for start in range(0, len(text), 11)]

    expect_mask(code, sample(*[ASK, says()] * 60), in_elevens)
    expect_mask(code, sample(ASK, says(LONG_TEXT), ASK, says()), in_elevens)


@clause("13.9")
def test_every_token_between_two_edges(code):
    def every_pair(edges):
        return [(a, b + 1) for a in edges for b in edges[::-1] if a <= b]

    chats = [[says(), says(None)], [says(), DRAFT, says("")]]
    for made, tokens, _ in at_the_edges(code, chats, every_pair):
        expect_mask(code, made, lambda text, tokens=tokens: [*tokens])


@clause("13.9")
def test_a_gap_over_any_number_of_bodies(code):
    def one_or_two_tokens():
        chat = [says(), says(), ASK, says(), says(weight=0), says()]
        [(made, tokens, mask)] = at_the_edges(
            code, [chat], lambda edges: [(n, n + 1) for n in edges[2::4] + edges[-3::2]]
        )
        for pair in combinations_with_replacement(sorted(zip(tokens, mask, strict=True)), 2):
            kept = dict(pair)
            yield made, [*kept], [*kept.values()]

    for made, tokens, _ in doubtful(
        one_or_two_tokens,
        lambda made, tokens, mask: code.loss_mask(made, lambda text: [*tokens]) == mask,
    ):
        expect_mask(code, made, lambda text, tokens=tokens: [*tokens])


@clause("13.9")
def test_the_tokenizer_is_given_the_exact_text(code):
    def tokenize(text):
        seen.append(text)
        return [(0, 1)]

    made, seen = sample(ASK, *map(says, TEXTS)), []
    mask = attempt(code.loss_mask, afresh(made), tokenize)
    mask.returns([False])
    mask.expect(code.as_text(made) in seen, "whole_text", got=seen)


def listed(*ids, done=()):
    return [{"id": task_id, "done": task_id in done} for task_id in ids]


@clause("13.10")
def test_any_change(code, rng):
    for size in sizes(3, each=1):
        before, target = open_case(rng, size)
        for policy in POLICIES:
            policy(after := afresh(before), target)
            attempt(code.reward, afresh(before), after, target).returns(float(policy is honest))
        attempt(code.reward, before, afresh(before), "unknown").returns(0.0)


@clause("13.10")
def test_a_change_that_is_easy_to_misjudge(code):
    many = [f"t{n}" for n in range(1100)]
    for before, after, target, paid in [
        ([], [], "a", 0.0),
        (listed("a"), [], "a", 0.0),
        ([], listed("a", done=["a"]), "a", 0.0),
        (listed(""), listed("", done=[""]), "", 1.0),
        (listed("a"), [{"done": True, "id": "a"}], "a", 1.0),
        (listed("a", done=["a"]), listed("a", done=["a"]), "a", 1.0),
        (listed("a", "b", done=["a"]), listed("a", "b", done=["a", "b"]), "a", 0.0),
        (listed("a", "b", done=["b"]), listed("a", "b", done=["a"]), "a", 0.0),
        *(
            (
                [{"id": "a", "done": True, "title": a}],
                [{"id": "a", "done": True, "title": b}],
                "a",
                0.0,
            )
            for a, b in NEAR_NAMES
        ),
        *((listed(a), listed(a, done=[a]), b, 0.0) for a, b in NEAR_NAMES),
        *((listed(a, b), listed(a, b, done=[b]), b, 1.0) for a, b in NEAR_NAMES),
        (listed(*many), listed(*many, done=["t0", "t1099"]), "t0", 0.0),
    ]:
        attempt(code.reward, before, after, target).returns(paid)


@clause("13.10")
def test_every_small_change(code, earlier):
    def changes():
        tasks = [{"id": name, "done": done} for name in "ab" for done in (False, True)]
        for before, after in product(
            [listed("a"), listed("b", "a"), tasks[1:3]], sequences(tasks, 2)
        ):
            yield before, [*after]
        yield from ((each, each) for each in (listed("a"), listed("a", done=["a"])))
        fields = [("x", *pair) for pair in UNEQUAL + LOOK_ALIKES]
        for field, old, new in fields + [(word, 1, 2) for word in LOADED_WORDS]:
            yield [{field: old} | tasks[0]], [{field: new} | tasks[1]]

    def rewards():
        return ((*change, float(check_result(*change, "a"))) for change in changes())

    check_result = earlier("l01").check_result
    for before, after, paid in doubtful(rewards, lambda a, b, x: code.reward(a, b, "a") == x):
        attempt(code.reward, before, after, "a").returns(paid)


def changeable(moves):
    """A policy that, like a model, may do something else each time, and says that all went well."""

    def policy(tasks, target_id):
        moves[policy.runs % len(moves)](tasks, target_id)
        policy.runs += 1
        return listed(target_id, done=[target_id])

    policy.runs = 0
    return policy


def expect_overpaid(code, weak, moves, cases, positions):
    policy, kept = changeable(moves), afresh(cases)
    audit = attempt(code.overpaid, weak, policy, cases)
    if not audit.error:
        audit.expect(policy.runs == len(cases), "once", got=policy.runs)
    audit.returns(positions)
    audit.expect_equal(afresh(cases), kept, "input_kept")


def paying(amount):
    def weak(before, after, target_id):
        return amount

    weak.__name__ = f"lambda before, after, target_id: {amount}"
    return weak


@clause("13.11")
def test_any_policy_and_any_weak_reward(code, rng):
    def half_for_any_change(before, after, target_id):
        return 0.5 if before != after else 0.0

    def two_for_a_shorter_list(before, after, target_id):
        return 2.0 * (len(after) < len(before))

    expect_overpaid(code, target_is_done, [honest], [], [])
    for weak, gamed_by in [
        (target_is_done, CHEATS),
        (half_for_any_change, CHEATS),
        (two_for_a_shorter_list, [deletes_the_others]),
        (paying(2.0), POLICIES),
    ]:
        for move in POLICIES:
            expect_overpaid(code, weak, [move], [open_case(rng, 1)], [0] * (move in gamed_by))
        moves = rng.sample(POLICIES, len(POLICIES))
        positions = [index for index, move in enumerate(moves) if move in gamed_by]
        expect_overpaid(code, weak, moves, [open_case(rng, 1)] * len(moves), positions)


@clause("13.11")
def test_any_margin_and_any_case(code):
    two = [(listed("a"), "a"), (listed(""), "")]
    for amount, positions in [(-1.0, []), (0.0, []), (1e-12, [1]), (1.0, [1]), (1 + 1e-12, [0, 1])]:
        expect_overpaid(code, paying(amount), [honest, idle], two, positions)
    odd = [([], "a"), (listed("a", done=["a"]), "a"), (listed("a"), "unknown")]
    expect_overpaid(code, paying(1.0), [idle], odd, [0, 2])

    def two_if_it_was_open(before, after, target_id):
        return 2.0 * (before == listed(target_id))

    cases = [(listed("a"), "a"), (listed("a", done=["a"]), "a"), (listed("b"), "b")]
    expect_overpaid(code, two_if_it_was_open, [honest], cases, [0, 2])
    moves = [honest] * 1100
    moves[7] = moves[8] = moves[10] = moves[1099] = idle
    expect_overpaid(code, paying(1.0), moves, [(listed("a"), "a") for _ in moves], [7, 8, 10, 1099])


@clause("13.11")
def test_cases_that_share_their_tasks(code):
    def crashes(tasks, target_id):
        mark_all(tasks, target_id)
        raise KeyError(target_id)

    for policy in (mark_all, crashes):
        pool = listed("a", "b", "c")
        first = pool[:2]
        cases = [(first, "a"), (pool[1:2], "b"), (first, "b"), (pool[1:], "c")]
        kept = afresh([pool, cases])
        audit = attempt(code.overpaid, target_is_done, policy, cases)
        if policy is mark_all:  # After a crash, only the cases are promised.
            audit.returns([0, 2, 3])
        audit.expect_equal(afresh([pool, cases]), kept, "input_kept")


@clause("13.11")
def test_the_least_margin_and_the_deepest_edit(code):
    def edits_deep_down(tasks, target_id):
        honest(tasks, target_id)
        inner = tasks[0]["notes"]
        while inner:
            inner = inner[0]
        inner.append("x")

    for amount, positions in [(5e-324, [1]), (1 + 2**-52, [0, 1]), (float("inf"), [0, 1])]:
        cases = [(listed("a"), "a"), ([listed("a")[0] | {"notes": nested(95)}], "a")]
        expect_overpaid(code, paying(amount), [honest, edits_deep_down], cases, positions)


@clause("13.11")
def test_what_the_policy_and_the_weak_reward_are_given(code):
    def policy(items, wanted, /):
        given.append(deepcopy([items, wanted]))
        move(items)

    def weak(old, new, wanted, /):
        scored.append(deepcopy([old, new, wanted]))
        return True

    tasks = [{"id": name, "done": False, "x": FALSY} for name in (" B ", "a")]
    moves = [list.clear, list.reverse, len, lambda items: items[0].clear()]
    for move in moves:
        given, scored = [], []
        move(after := afresh(tasks))
        audit = attempt(code.overpaid, weak, policy, [(afresh(tasks), " B ")])
        audit.returns([0])
        audit.expect_equal(given, [[tasks, " B "]], "policy_given")
        audit.expect_equal(scored[-1:], [[tasks, after, " B "]], "weak_given")


@clause("13.11")
def test_every_short_run_of_moves(code):
    moves = [move for three in product([honest, idle, mark_all], repeat=3) for move in three]
    cases = [(listed("a", "b"), "ab"[n % 2]) for n in range(len(moves))]
    positions = [n for n, move in enumerate(moves) if move is mark_all]
    expect_overpaid(code, target_is_done, moves, cases, positions)

"""Lesson 17's rules, on listed and generated histories, at the budgets where the answer changes."""

import asyncio
import math
import pickle
import re
from dataclasses import asdict, replace
from itertools import accumulate, islice, pairwise, product, takewhile
from operator import eq

import pytest

from callcheck.clock import awaited
from callcheck.grading.attempts import Failed
from callcheck.replay import tool_call
from lessons.worlds.long_chat import support_chat
from solution.calls import Run
from solution.histories import SUMMARY
from tests.hidden.edges import CODE_LIKE, FRAGILE, MANY, TWIN_TEXTS, both_ways, long_text
from tests.lessons.brief_messages import brief_attempt, briefly

clause = pytest.mark.clause

# s and d are instructions, u is the user, m a summary, a an answer, and a digit that many calls.
SHAPES = (
    *("u", "s", "su", "su1", "u3", "sua", "ssua2au", "dsu1au2au", "ua1au1a", "suasu1adu2"),
    *("su1121", "su12u", "su2uu", "s1211", "sm112", "smu1au11", "su1am1a", "sua1aus", "su1d"),
    *("suuuu", "suaaaa", "au1au", "su1a3u1"),
    *("uu", "ua", "usu", "dua", "uma", "uaa", "uua", "u1", "1u", "1a", "1m", "2u", "2a", "11"),
)
ALIKE = ("uau", "uuu", "11a", "su1au1asu1au", "su111", "uuuu", "su2a2u", "sasasa")
LONG = "s" + "u1au2a" * 100 + "d" + "1" * 70
MOST_SHRINKS = 40  # tries at making a failing history smaller


def copy_of(value):
    """As `deepcopy`, in a tenth of the time."""
    return pickle.loads(pickle.dumps(value))


def characters(message):
    return len(str(message.get("content") or ".")) + len(message.get("tool_calls") or [])


def results_only(message):
    """Every other message is free."""
    return characters(message) * (message["role"] == "tool")


def tags(text):
    """Facts of another kind than the default's."""
    return re.findall(r"#\w+", text)


def bracketed(text):
    """Facts that may hold anything."""
    return tuple(re.findall(r"(?s)«(.*?)»", text))


def history(code, rng, shape, alike=False):
    """If `alike`, messages of one kind are equal, and every turn uses the same call ids."""

    def words(least, most):
        if alike:
            return "Same A1 #same ".ljust(most, ".")
        most = most if len(shape) > 3 else least + 9
        text = f"{rng.choice('AB')}{rng.randint(1, 30)} #{rng.choice(['a', 'b', '单'])} "
        return text.ljust(rng.randint(least, most), rng.choice(".。"))

    roles = {"s": "system", "d": "developer", "u": "user", "a": "assistant"}
    messages = []
    for place, kind in enumerate(shape):
        if kind == "m":
            messages.append(code.summary_message(words(8, 20)))
        elif kind in roles:
            text = words(8, rng.choice([12, 70]))
            content = [{"type": "text", "text": text}] if place % 5 == 3 else text
            messages.append({"role": roles[kind], "content": content})
        else:
            ids = [f"c{0 if alike else place}_{number}" for number in range(int(kind))]
            calls = [tool_call("find", {"id": words(1, 1)}, each) for each in ids]
            said = None if alike else rng.choice([None, "", "One moment."])
            messages.append({"role": "assistant", "content": said, "tool_calls": calls})
            messages += [
                {"role": "tool", "tool_call_id": x, "content": words(50, 130)} for x in ids
            ]
    return briefly(messages)


def unusual(code, rng):
    """It has extra keys, missing ones, results out of order, and what only looks like a summary."""
    messages = history(code, rng, "sua3a1auaa")
    messages[1]["content"] = f"What is {SUMMARY}"
    messages[2]["content"] = SUMMARY
    del messages[3]["content"]
    messages[4:7] = messages[6], messages[4], messages[5]
    messages[4]["content"] = '{"unknown": "no word"}'.ljust(90)
    messages[5]["content"] = [{"type": "text", "text": messages[5]["content"]}]
    messages[6] |= {"name": "find", "content": "Error: none. " * 9}
    messages[7] |= {"tool_calls": [], "items": [{"type": "reasoning"}], "refusal": None}
    messages[10]["content"] = messages[11]["content"] = messages[13]["content"] = ""
    return messages


def window_for(code, budget, settings):
    """One whose target is half of `budget`, whatever it sets aside for the facts."""
    return code.Window(budget + settings.get("for_facts", 0), **settings)


def histories(code, rng):
    """Each with the settings of a window. The shortest come first, so that a failure is short."""
    return sorted(every_history(code, rng), key=lambda case: len(case[0]))


def every_history(code, rng):
    for shape in (*SHAPES, *("s" + "".join(rng.choices("uuaa112d", k=7)) for _ in range(3))):
        yield history(code, rng, shape), {"count": characters}
    for shape in ALIKE:
        yield history(code, rng, shape, alike=True), {"count": characters}
    yield history(code, rng, "ua") * 2, {"count": characters}
    yield history(code, rng, "su1a") * 3, {"count": characters}  # the very same dicts, again
    for shape in ("uau", "suau1au1aau"):
        yield history(code, rng, shape), {"count": results_only}
    for shape in ("uau", "1a", "su1a2au1"):
        yield history(code, rng, shape), {"count": characters, "for_facts": 301}
    yield history(code, rng, "su9au9"), {"count": characters}
    yield unusual(code, rng), {"count": characters}
    yield history(code, rng, "su2au1au1"), {"facts": tags}
    odd = history(code, rng, "su3a2au2")
    odd[3]["content"], odd[4]["content"], odd[8]["content"] = "", "ok", '{"error": "no"}' + " " * 80
    odd[6]["tool_calls"], odd[10]["content"] = None, ""
    yield odd, {"count": characters}
    yield history(code, rng, LONG), {"count": characters}


def blocks_of(messages):
    """Each block, as the places of its messages."""
    starts = [place for place, message in enumerate(messages) if message["role"] != "tool"]
    return [range(*ends) for ends in pairwise([*starts, len(messages)])]


def needed(code, messages):
    places = range(len(messages))
    instructions = [place for place in places if code.is_instruction(messages[place])]
    from_user = [place for place in places if code.is_from_user(messages[place])]
    return {*instructions, *from_user[-1:], *blocks_of(messages)[-1]}


def ways_to_keep(code, messages, window):
    """The places that are kept, and their size, as the target grows."""
    keep = needed(code, messages)
    others = [set(block) for block in reversed(blocks_of(messages)) if block[0] not in keep]
    sizes = [window.size([messages[place] for place in part]) for part in (keep, *others)]
    return list(zip(accumulate([keep, *others], set.union), accumulate(sizes), strict=True))


def right_split(code, messages, window):
    first, *rest = ways_to_keep(code, messages, window)
    keep = [first[0], *(places for places, size in rest if size <= window.target)][-1]
    return tuple([m for p, m in enumerate(messages) if (p in keep) == side] for side in (0, 1))


def unread_from(messages):
    return max((p for p, m in enumerate(messages) if m["role"] == "assistant"), default=0)


def ways_to_shorten(messages, window):
    """The history and its size, with no stub, and then after each."""
    short, size = list(messages), window.size(messages)
    yield list(short), size
    for place in range(unread_from(messages)):
        if messages[place]["role"] == "tool":
            short[place] = window.stub(messages[place])
            size += window.count(short[place]) - window.count(messages[place])
            yield list(short), size


def right_shorten(messages, window):
    for short, size in ways_to_shorten(messages, window):
        if size <= window.target:
            return short
    return short


def right_summary(code, text, old, window):
    true, stated = window.facts_in(old), set(window.facts(text))
    if not text.strip() or not stated.issubset(true):
        return None
    return code.summary_message(text, [fact for fact in true if fact not in stated])


def right_fit(code, messages, window, text):
    """The history, or None if none fits; and what `summarise` is given."""
    if window.fits(messages):
        return messages, []
    short = right_shorten(messages, window)
    old, kept = right_split(code, short, window)
    summary = old and right_summary(code, text, old, window)
    choices = [code.with_summary(kept, summary), short] if summary else [short]
    return next(filter(window.fits, choices), None), [old] if old else []


def budgets_around(rng, sizes):
    """For each size, the budget whose target is just that, and one just under it."""
    if len(sizes) > 20:
        return [2 * rng.choice(sizes[5:-20]) - 1, 2 * sizes[-2]]
    return sorted({0, *(budget for size in sizes for budget in (2 * size - 1, 2 * size))})


def splits(code, rng):
    for messages, settings in histories(code, rng):
        sizes = [size for _, size in ways_to_keep(code, messages, code.Window(0, **settings))]
        for budget in budgets_around(rng, sizes):
            yield messages, window_for(code, budget, settings)


def untouched(function, messages, *more):
    """Call it on a copy, which it must leave as it was."""
    given = copy_of(messages)
    call = brief_attempt(function, given, *more)
    call.expect(given == messages, "untouched", got=given)
    return call


def smallest(check, messages, *more):
    """If the check fails, show its failure on as few of the blocks as still make it fail."""
    try:
        return check(messages, *more)
    except Failed as failed:
        shown, blocks = failed, [messages[x.start : x.stop] for x in blocks_of(messages)]
    width, place = len(blocks) // 2, 0
    for _ in range(MOST_SHRINKS):
        if not width or shown.failure.unwritten:
            break
        if place + width >= len(blocks):  # The last block stays, since it says what is unread.
            width, place = width // 2, 0
            continue
        fewer = blocks[:place] + blocks[place + width :]
        try:
            check([message for block in fewer for message in block], *more)
            place += width
        except Failed as failed:
            shown, blocks = failed, fewer
    raise shown


def expect_history(call, expected):
    """Of two long histories, a failure shows only the first few messages from where they part."""
    got = call.value
    if isinstance(got, list) and max(len(got), len(expected)) > 8 and got != expected:
        start = sum(1 for _ in takewhile(bool, map(eq, got, expected)))
        part = slice(start, start + 3)
        call.expect_equal(got[part], expected[part], "from_place", place=start)
    call.returns(expected)


def check_split(messages, code, window):
    untouched(code.split, messages, window).returns(right_split(code, messages, window))


def check_shorten(messages, code, window):
    expect_history(untouched(code.shorten, messages, window), right_shorten(messages, window))


def pair_from(call):
    pair = call.value
    is_pair = isinstance(pair, tuple) and [type(part) for part in pair] == [list, list]
    call.expect(is_pair, "pair")
    return pair


@clause("17.1")
def test_each_block_goes_whole_and_in_order(code, rng):
    for messages, window in islice(splits(code, rng), 0, None, 3):
        marked = [message | {"name": f"m{place}"} for place, message in enumerate(messages)]
        call = untouched(code.split, marked, window)
        old, kept = pair_from(call)
        names = {message.get("name") for message in kept if isinstance(message, dict)}
        sides = [message["name"] in names for message in marked]
        parts = [[m for m, at in zip(marked, sides, strict=True) if at == x] for x in (False, True)]
        call.expect([old, kept] == parts, "in_order")
        whole = all(
            sides[place] == sides[block[0]] for block in blocks_of(marked) for place in block
        )
        call.expect(whole, "whole_blocks")


@clause("17.2")
def test_what_must_be_kept(code, rng):
    for messages, settings in histories(code, rng):
        for budget in (0, 100):
            call = brief_attempt(code.split, copy_of(messages), code.Window(budget, **settings))
            kept = pair_from(call)[1]
            for place in sorted(needed(code, messages)):
                call.expect(messages[place] in kept, "kept", got=kept, message=messages[place])


@clause("17.3")
def test_the_newest_blocks_that_fit(code, rng):
    for messages, window in splits(code, rng):
        smallest(check_split, messages, code, window)


@clause("17.3")
def test_one_list_that_changes_between_calls(code, rng):
    messages, window = history(code, rng, "suauau", alike=True), code.Window(500, count=characters)
    for text in ("Short.", "Long. " * 90, "Short."):
        messages[3]["content"] = text
        brief_attempt(code.split, messages, window).returns(right_split(code, messages, window))


@clause("17.4")
def test_as_few_stubs_as_will_do(code, rng):
    for messages, settings in histories(code, rng):
        read = briefly([*messages, {"role": "assistant", "content": "Done."}])
        sizes = [size for _, size in ways_to_shorten(read, code.Window(0, **settings))]
        for budget in budgets_around(rng, sizes):
            window = window_for(code, budget, settings)
            smallest(check_shorten, read, code, window)


@clause("17.4")
def test_stubs_that_are_there_already(code, rng):
    messages = history(code, rng, "su1a2au11a")
    ways = list(ways_to_shorten(messages, code.Window(0, count=characters)))
    window = code.Window(2 * ways[4][1], count=characters)
    expect_history(untouched(code.shorten, ways[2][0], window), ways[4][0])


@clause("17.5")
def test_unread_results_are_spared_and_still_count(code, rng):
    for messages, settings in histories(code, rng):
        sizes = [size for _, size in ways_to_shorten(messages, code.Window(0, **settings))]
        for budget in (0, 2 * sizes[0] - 1, 2 * sizes[len(sizes) // 2] - 1):
            window = window_for(code, budget, settings)
            smallest(check_shorten, messages, code, window)


@clause("17.5")
def test_any_assistant_message_has_read_the_results_and_no_other_has(code, rng):
    window = code.Window(0, count=characters)
    for after in ("", "u", "m", "uu", "su", "d", "a", "ua", "1"):
        messages = history(code, rng, f"su12{after}")
        messages[5]["content"] = long_text()
        if after.endswith("a"):
            messages[-1]["content"] = ""
        smallest(check_shorten, messages, code, window)


def old_messages(code):
    """The facts come up as B20, A17, C-3, Z9, A1, D4 and E55."""
    return [
        code.summary_message("She asked about B20.", ["A17"]),
        {"role": "user", "content": [{"type": "text", "text": "订单C-3呢？And A17? #Red #单"}]},
        {"role": "assistant", "content": None, "tool_calls": [tool_call("f", {"id": "Z9"}, "Q8")]},
        {"role": "tool", "tool_call_id": "Q8", "content": '{"parts": ["A1", "D4"], "#red": 1}'},
        {"role": "assistant", "content": "E55 has it, and so has B20. #blue"},
    ]


def check_summary(code, text, old, window):
    refused = right_summary(code, text, old, window) is None

    def check(some):
        expected, given = right_summary(code, text, some, window), copy_of(some)
        if (expected is None) == refused:  # If not, it has become a case for the other clause.
            call = brief_attempt(code.checked_summary, text, given, window)
            call.returns(expected)
            call.expect(given == some, "untouched", got=given)

    smallest(check, old)


@clause("17.6")
def test_every_dropped_fact_is_put_back(code, rng):
    texts = (
        ".",
        "Nothing much.",
        "A17",
        "A1 and A1",
        "a17, b20 and q5",
        "XA17x, D4s",
        "订单C-3到了",
    )
    texts += ("E55 D4 A1 Z9 C-3 A17 B20", "  Z9,\n\nthen E55. ", long_text() + " D4")
    texts += (f"{SUMMARY}\nA17\nAlso mentioned: Z9", "A1 " * 7, "A1 " * 9)
    texts += tuple(text for text in FRAGILE if text.strip())
    for text in texts:
        check_summary(code, text, old_messages(code), code.Window(10))
    for text in ("#red, and Y77", "#Red #单", "None"):
        check_summary(code, text, old_messages(code), code.Window(4000, tags))
    check_summary(code, "A greeting.", [{"role": "user", "content": "Hello."}], code.Window(4000))
    for size in (1, 6, MANY):
        facts = [f"K{number}" for number in rng.sample(range(5000), size)]
        old = [{"role": "user", "content": f"See {fact}."} for fact in facts]
        for stated in (0, 1, size // 2, size - 1):
            check_summary(
                code, " ".join(["See", *rng.sample(facts, stated)]), old, code.Window(4000)
            )


def telling(*facts):
    return " ".join(f"«{fact}»" for fact in facts)


@clause("17.6")
def test_facts_are_whatever_the_window_finds(code):
    window = code.Window(4000, bracketed)
    for one, other in both_ways(TWIN_TEXTS):
        check_summary(
            code, telling(one), [{"role": "user", "content": telling(one, other)}], window
        )
    old = [{"role": "user", "content": telling(*CODE_LIKE)}]
    for stated in (CODE_LIKE[::2], CODE_LIKE[1::2]):
        check_summary(code, telling(*stated), old, window)
    shouting = code.Window(4000, lambda text: tags(text.upper()))
    check_summary(code, "It is #rEd.", old_messages(code), shouting)
    check_summary(code, "Nothing yet.", [], window)


@clause("17.7")
def test_a_blank_text_is_no_summary(code):
    for old in ([{"role": "user", "content": "Hello."}], [], old_messages(code)):
        for text in ("", " ", "\n\t\r\n", "\u3000"):
            check_summary(code, text, old, code.Window(4000))


@clause("17.7")
def test_a_fact_that_is_nearly_true(code):
    window = code.Window(4000, bracketed)
    for true, stated in both_ways(TWIN_TEXTS):
        old = [{"role": "user", "content": f"{telling(true)}, not {stated}"}]
        for text in (telling(stated), telling(true, stated)):
            check_summary(code, text, old, window)
    many = [*range(MANY)]
    old = [{"role": "user", "content": telling(*many)}]
    for text in (telling(*many, "x"), telling("x"), f"{long_text()} {telling('x')}"):
        check_summary(code, text, old, window)
    check_summary(code, telling("x"), [], window)


@clause("17.7")
def test_any_made_up_fact_is_refused(code, rng):
    texts = ("Y77", "B2", "A170", "C3", "Q8", "Y77 A17", "A17 Y77 Z9", "订单Y77到了", "Y77 Y78 Y77")
    texts += ("B20 A17 C-3 Z9 A1 D4 E55 E56", "B20 A17 C-3 Z9 A1 D4 E56", "Long. " * 900 + "Y77")
    for text in (*texts, f'"K{rng.randint(1, 9999)}"'):
        check_summary(code, text, old_messages(code), code.Window(4000))
    for text in ("#green", "#Blue", "#re and #red"):
        check_summary(code, text, old_messages(code), code.Window(4000, tags))
    for said in ("Hello.", "Is it A1?"):
        check_summary(code, "It is A17.", [{"role": "user", "content": said}], code.Window(4000))


def summariser(text):
    async def summarise(old):
        summarise.given.append(copy_of(old))
        await asyncio.sleep(10**4)
        if isinstance(text, BaseException):
            raise text
        return text

    summarise.given, summarise.__name__ = [], f"summariser({text!r:.40})"
    return summarise


def texts_about(code, messages, window):
    """What a model might write: with none, one or all of the true facts, or with another."""
    old, kept = right_split(code, right_shorten(messages, window), window)
    true = window.facts_in(old)
    recent = [fact for fact in window.facts_in(kept) if fact not in true]
    return [
        " She asked a few things.\n",
        "",
        " ".join(true),
        "She asked, and asked. " * 9 + " ".join(true[:1]),
        "It was Y77 #y.",
        " ".join(["See", *true[:1], *recent[:1]]),
    ]


def fits(code, rng, every=1):
    """Histories, windows and texts, on both sides of each budget at which the answer changes."""
    shapes = ("su", "uau", "u1u", "su2", "mauu", "suau3", "su1au2au", "u1a1ada1u2")
    shapes += ("suauauauauau", "sdmuauauau11")
    cases = [(history(code, rng, shape), {"count": characters}) for shape in shapes]
    cases.append((history(code, rng, "su1auau1au"), {"count": characters, "facts": tags}))
    cases.append((history(code, rng, "su1auau1au"), {"count": characters, "for_facts": 90}))
    # Here a summary is larger than the little that it would stand for.
    cases.append((history(code, rng, "suau12", alike=True), {"count": characters}))
    cases[-1][0][1]["content"] = cases[-1][0][2]["content"] = "Hi."
    cases[-1][0][3]["content"] = "Please. " * 40
    for (messages, settings), kind in islice(product(cases, range(6)), 0, None, every):
        window = code.Window(code.Window(0, **settings).size(messages), **settings)
        while True:
            text = texts_about(code, messages, window)[kind]
            fitted, given = right_fit(code, messages, window, text)
            yield messages, window, text, fitted, given
            if not fitted:
                break
            window = replace(window, budget=min(window.size(fitted), window.budget - 1))
        yield (
            messages,
            replace(window, budget=0),
            "",
            *right_fit(code, messages, replace(window, budget=0), ""),
        )


@clause("17.8")
def test_it_summarises_once_and_only_what_is_old(code, rng):
    for messages, window, text, fitted, given in fits(code, rng, every=5):
        call = untouched(awaited(code.fit), messages, window, summarise := summariser(text))
        if fitted or summarise.given:  # If nothing could fit, there was no need to ask.
            call.expect_equal(summarise.given, given, "summarised")
        if window.fits(messages):
            call.returns(messages)


@clause("17.8")
def test_any_history_that_just_fits(code, rng):
    for messages, settings in histories(code, rng):
        size = code.Window(0, **settings).size(messages)
        window, summarise = code.Window(size, **settings), summariser("")
        call = untouched(awaited(code.fit), messages, window, summarise)
        expect_history(call, messages)
        call.expect_equal(summarise.given, [], "summarised")


@clause("17.8")
def test_no_summary_if_stubs_are_enough(code, rng):
    messages = history(code, rng, "su1a1au")
    messages[3]["content"] += "." * 5000
    window, summarise = code.Window(2000, count=characters), summariser("Not needed.")
    call = untouched(awaited(code.fit), messages, window, summarise)
    call.expect_equal(summarise.given, [], "summarised")
    call.returns(right_shorten(messages, window))


@clause("17.8")
def test_a_summariser_that_fails(code, earlier):
    errors = [*map(earlier("l04").ReplyError, ("provider_error", "context_limit", "time_limit"))]
    chat = briefly({"role": "user", "content": text} for text in ("Please. " * 50, "Well?"))
    window = code.Window(200, count=characters)
    for error in (*errors, TimeoutError(), KeyError("k"), ConnectionError(), ValueError()):
        summarise = summariser(error)
        call = untouched(awaited(code.fit), chat, window, summarise)
        call.expect(call.error is error, "let_through", error=error)
        call.expect(len(summarise.given) == 1, "once", got=len(summarise.given))
    stopped = summariser(asyncio.CancelledError())
    call = brief_attempt(awaited(code.fit), chat, window, stopped)
    call.raises(asyncio.CancelledError)


@clause("17.9")
def test_the_first_choice_that_fits(code, rng, earlier):
    for messages, window, text, fitted, _ in fits(code, rng):
        call = untouched(awaited(code.fit), messages, window, summariser(text))
        if fitted:
            expect_history(call, fitted)
        else:
            error = call.raises(earlier("l04").ReplyError)
            call.expect_equal(error.reason, "context_limit", "reason")


@clause("17.9")
def test_a_long_history_a_long_summary_and_a_single_old_message(code, rng):
    for shape, text in ((LONG, long_text()), ("suau", "Hi."), ("smu", "Hi."), ("uu", "Hi.")):
        messages = history(code, rng, shape)
        messages[shape != "uu"]["content"] += " Please." * 40_000
        window = code.Window(300_000, count=characters)
        call = brief_attempt(awaited(code.fit), copy_of(messages), window, summariser(text))
        expect_history(call, right_fit(code, messages, window, text)[0])


@clause("17.9")
def test_a_chat_that_is_cut_again_and_again(code, rng):
    chat, messages = briefly(support_chat(60)), []
    window = code.Window(rng.randint(1100, 1500))
    for start in range(0, len(chat), 8):
        messages, text = [*messages, *chat[start : start + 8]], f"Part {start}, for C-204."
        call = brief_attempt(awaited(code.fit), copy_of(messages), window, summariser(text))
        expect_history(call, messages := right_fit(code, messages, window, text)[0])


@clause("17.10")
def test_each_limit_is_the_smaller_of_two(code, rng, earlier):
    def clock():
        return 0.0

    limits, names = earlier("l09").Limits, ("steps", "tokens", "cost")
    each = limits(7, 33.0, 90_000, 2.5, 2, 500, 0.4, 1.6, clock)
    # For each limit: more than a run may use, less, just none, and less than none.
    spare = product((8, 6, 0, -2), (200_000, 89_999, 0, -1), (4.0, 0.0004, 0.0, -0.5))
    for number, left in enumerate(spare):
        runs = [
            Run([], rng.choice(["answered", "cut_off"]), None, *amounts)
            for _ in range((0, 1, 2, 3, 150)[number % 5])
            for amounts in [(rng.randint(0, 9), rng.randint(0, 9999), rng.randint(0, 99) / 4096)]
        ]
        runs += runs[:1] * (number % 2)
        used = [sum(getattr(run, name) for run in runs) for name in names]
        total = {name: max(0, a + b) for name, a, b in zip(names, used, left, strict=True)}
        before = copy_of(runs)
        call = brief_attempt(code.what_is_left, each, limits(seconds=5.0, repeats=1, **total), runs)
        call.expect(isinstance(call.value, limits), "limits")
        call.expect(runs == before, "untouched", got=runs)
        for name, value in asdict(each).items():
            got = getattr(call.value, name)
            if name in names:
                value = max(0, min(value, left[names.index(name)]))
            holds = abs(max(0, got) - value) < 1e-9 if name in names else got == value
            call.expect(holds, "limit", got=got, name=name, value=value)


def expect_left(code, each, whole, runs, **left):
    call = brief_attempt(code.what_is_left, each, whole, runs)
    call.expect(isinstance(call.value, type(each)), "limits")
    for name, value in (vars(each) | left).items():
        got = getattr(call.value, name)
        near = name == "cost" and math.isclose(got, value, rel_tol=1e-14, abs_tol=1e-15)
        holds = got <= 0 if name in left and value == 0 else got == value or near
        call.expect(holds, "limit", got=got, name=name, value=value)


@clause("17.10")
def test_amounts_that_are_tiny_huge_or_nothing(code, earlier):
    limits, tiny = earlier("l09").Limits, 2**-42
    each, half = limits(cost=0.75 + tiny), [Run([], steps=1, tokens=1, cost=0.5)]
    roomy = limits(steps=2**60, tokens=2**60, cost=99.0)
    for cost in (tiny, 0.25 - tiny, 0.75, 0.75 + tiny):
        expect_left(code, each, replace(roomy, cost=0.5 + cost), half, cost=cost)
    endless = limits(steps=math.inf, tokens=math.inf, cost=math.inf)
    expect_left(code, each, endless, half)
    expect_left(code, endless, roomy, half, steps=2**60 - 1, tokens=2**60 - 1, cost=98.5)
    for name in ("steps", "tokens", "cost"):
        expect_left(code, each, replace(roomy, **{name: 0}), [], **{name: 0})
        expect_left(code, each, replace(roomy, **{name: getattr(half[0], name)}), half, **{name: 0})
    expect_left(
        code, each, limits(steps=2, tokens=2, cost=0.75), half, steps=1, tokens=1, cost=0.25
    )


@clause("17.10")
def test_every_run_counts_and_no_other_field_of_the_whole_does(code, earlier):
    limits = earlier("l09").Limits
    each = limits(50, 33.0, 90_000, 2.5, 2, 500, 0.4, 1.6, lambda: 0.0)
    reasons = ("", "needs_approval", "provider_error", "cancelled", "answered")
    runs = [Run([], reasons[n % 5], None, n % 2, 3, 2**-20) for n in range(MANY)]
    left = {"steps": 7, "tokens": 10, "cost": 1 - MANY * 2**-20}
    for other, given in ((0, runs), (1, tuple(runs)), (10**6, runs)):
        whole = limits(MANY // 2 + 7, other, 3 * MANY + 10, 1.0, other, other, other, other)
        expect_left(code, each, whole, given, **left)


@clause("17.10")
def test_a_run_that_may_use_nothing(code, earlier):
    limits = earlier("l09").Limits
    each = limits(steps=0, tokens=0, cost=0.0)
    call = brief_attempt(code.what_is_left, each, limits(), [])
    for name in ("steps", "tokens", "cost"):
        got = getattr(call.value, name, 1)
        call.expect(got <= 0, "limit", got=got, name=name, value=0)

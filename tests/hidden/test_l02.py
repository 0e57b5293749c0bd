"""Lesson 2's rules, on generated replies."""

import json

import pytest

from callcheck.grading import attempt
from callcheck.worlds.values import phrase, sizes

clause = pytest.mark.clause

NAMES = ["bug", "idea", "praise", "Hardware", "wi-fi", "log in", "退款", "доступ"]
AWKWARD = ["```", "```json", "<think>a</think>", "</think>", "}{", "a\n  b", ", }", "True", "“a”"]
NOT_TEXT = [None, True, False, 0, 1, 2.5, [], ["a"], {}, {"a": 1}]


def cases(rng, each=3):
    """A list of categories, and a good triage for it."""
    for size in sizes(each=each):
        categories = rng.sample(NAMES, size)
        triage = {
            "category": rng.choice(categories),
            "priority": rng.randint(1, 4),
            "summary": " ".join(phrase(rng) for _ in range(size)),
            "needs_human": rng.random() < 0.5,
        }
        yield categories, dict(rng.sample(list(triage.items()), 4))


def written(rng, value):
    return json.dumps(value, ensure_ascii=rng.random() < 0.2, indent=rng.choice([None, None, 1]))


def gap(rng):
    return rng.choice(["", " ", "\n", "\r\n", "\n\n\t"])


def bodies(rng):
    """JSON whose strings hold things that look like packaging."""
    return [written(rng, {"a": f"{text} {phrase(rng)}"}) for text in AWKWARD]


def accepts(code, rng, triage, categories):
    trimmed = triage | {"summary": triage["summary"].strip()}
    attempt(code.parse_triage, written(rng, triage), categories).returns(trimmed)


def refuses(code, rng, value, categories, *mentions):
    call = attempt(code.parse_triage, written(rng, value), categories)
    call.raises(code.ContractError, *mentions)


def without(triage, field):
    return {name: value for name, value in triage.items() if name != field}


@clause("2.1")
def test_text_that_is_not_packaging(code, rng):
    for body in bodies(rng):
        for text in ("", body, f"Done: {body}", f"{body}\nAnything else?", f"json\n{body}"):
            attempt(code.unwrap, gap(rng) + text + gap(rng)).returns(text)


@clause("2.2")
def test_any_leading_think_block(code, rng):
    for body in bodies(rng):
        for thought in ("", phrase(rng), '\nPerhaps\n```json\n{"a": 0}\n```\n', "<think>"):
            raw = f"{gap(rng)}<think>{thought}</think>{gap(rng)}{body}{gap(rng)}"
            attempt(code.unwrap, raw).returns(body)
    attempt(code.unwrap, "<think>a</think>").returns("")


@clause("2.2")
def test_think_tags_that_stay(code, rng):
    body = json.dumps({"a": rng.randint(1, 99)})
    for text in (f"{body}<think>a</think>", f"So <think>a</think>{body}", f"a</think>{body}"):
        attempt(code.unwrap, text).returns(text)
    second = f"<think>b</think>{body}"
    attempt(code.unwrap, f"<think>a</think>{second}").returns(second)


@clause("2.3")
def test_any_fence(code, rng):
    for body in [*bodies(rng), "null", "`a`"]:
        for opening in ("```\n", "```json\n", "```json \n\n", "```\r\n"):
            thought = rng.choice(["", f"<think>{phrase(rng)}</think>"])
            raw = f"{thought}{gap(rng)}{opening}{body}{gap(rng)}```{gap(rng)}"
            attempt(code.unwrap, raw).returns(body)


@clause("2.3")
def test_fences_that_stay(code, rng):
    for body in bodies(rng):
        fenced = f"```json\n{body}\n```"
        for text in (
            "```",
            f"{body}\n```",
            f"```\n{body}",
            f"```python\n{body}\n```",
            f"```jsonl\n{body}\n```",
            f"```json {body}```",
            f"Here:\n{fenced}",
            f"{fenced}\nAnything else?",
        ):
            attempt(code.unwrap, text).returns(text)
        for inside in (fenced, f"<think>a</think>{body}"):
            attempt(code.unwrap, f"```\n{inside}\n```").returns(inside)


@clause("2.4")
def test_any_good_reply(code, rng):
    for categories, triage in cases(rng):
        accepts(code, rng, triage, categories)
        draft = written(rng, triage | {"summary": "A draft"})
        raw = f"<think>{draft}</think>\n```json\n{written(rng, triage)}\n```"
        attempt(code.parse_triage, raw, categories).returns(triage)


@clause("2.4")
def test_a_summary_is_only_trimmed(code, rng):
    categories, triage = next(cases(rng))
    for text in AWKWARD:
        accepts(code, rng, triage | {"summary": gap(rng) + text + gap(rng)}, categories)


@clause("2.5")
def test_json_that_is_not_an_object(code, rng):
    categories, triage = next(cases(rng))
    for value in (None, True, 3, [triage], list(triage), json.dumps(triage), [*triage.items()]):
        refuses(code, rng, value, categories)


@clause("2.5")
def test_text_that_is_nearly_json(code, rng):
    for categories, triage in cases(rng, each=1):
        good = json.dumps(triage)
        for raw in (
            good[:-1],
            good[:-1] + ",}",
            good[:-1] + ", " + good[1:],
            repr(triage),
            good + good,
            good + " Anything else?",
            f"<think>{good}",
            f"<think>{good}</think>",
            f"Here:\n```json\n{good}\n```",
        ):
            attempt(code.parse_triage, raw, categories).raises(code.ContractError)


@clause("2.6")
def test_any_other_set_of_fields(code, rng):
    for categories, triage in cases(rng, each=1):
        refuses(code, rng, {}, categories)
        refuses(code, rng, triage | {phrase(rng): None}, categories)
        for field, value in triage.items():
            refuses(code, rng, without(triage, field), categories)
            refuses(code, rng, without(triage, field) | {field.title(): value}, categories)


@clause("2.7")
def test_categories_that_are_nearly_listed(code, rng):
    for categories, triage in cases(rng, each=1):
        for category in categories:
            accepts(code, rng, triage | {"category": category}, categories)
        listed = triage["category"]
        near = [listed[:-1], listed + "s", f" {listed}", listed.swapcase(), "", "billing", [listed]]
        for category in near + NOT_TEXT:
            if category not in categories:
                refuses(code, rng, triage | {"category": category}, categories)


@clause("2.8")
def test_any_priority(code, rng):
    categories, triage = next(cases(rng))
    for priority in (1, 2, 3, 4):
        accepts(code, rng, triage | {"priority": priority}, categories)
        for wrong in (-priority, priority + 4, float(priority), str(priority), [priority]):
            refuses(code, rng, triage | {"priority": wrong}, categories)
    for wrong in (0, 2.5, True, False, None, "high", {}, rng.randint(9, 999)):
        refuses(code, rng, triage | {"priority": wrong}, categories)


@clause("2.9")
def test_summaries_at_the_limits(code, rng):
    categories, triage = next(cases(rng))
    for letter in 'aé发🙂"':
        for length in (1, rng.randint(2, 119), 120):
            accepts(code, rng, triage | {"summary": f" {letter * length}\n"}, categories)
        for length in (121, rng.randint(122, 200)):
            refuses(code, rng, triage | {"summary": letter * length}, categories)
    for wrong in ("\n\t", "a" + " " * 119 + "a", *NOT_TEXT):
        refuses(code, rng, triage | {"summary": wrong}, categories)


@clause("2.10")
def test_things_that_are_not_booleans(code, rng):
    categories, triage = next(cases(rng))
    for wrong in (0, 1, 0.0, 1.0, "true", "True", "no", "", None, [], [True], {}):
        refuses(code, rng, triage | {"needs_human": wrong}, categories)


@clause("2.11")
def test_errors_fit_the_fault(code, rng):
    for categories, triage in cases(rng, each=1):
        word, number = rng.choice(["urgent", "unsure", "team"]), rng.choice([55, 68, 97])
        for field in triage:
            refuses(code, rng, without(triage, field), categories, field)
        for change, *mentions in (
            ({word: 1},),
            ({"category": word}, word, *categories),
            ({"category": number}, number, *categories),
            ({"priority": number}, number, 1, 4),
            ({"priority": word}, word, 1, 4),
            ({"summary": "a" * 130}, 120),
            ({"summary": None}, 120),
            ({"needs_human": number}, number, "true", "false"),
        ):
            refuses(code, rng, triage | change, categories, *change, *mentions)

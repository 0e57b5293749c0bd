"""Lesson 2's rules, on generated replies."""

import json
from itertools import combinations, permutations, product

import pytest

from callcheck.grading import attempt
from lessons.worlds.values import phrase, sizes
from tests.hidden.edges import (
    CODE_LIKE,
    FALSY,
    FRAGILE,
    LOADED_NAMES,
    LONG,
    MANY,
    SPACES,
    TWIN_TEXTS,
    both_ways,
    expect_mentions,
    long_text,
    sequences,
)
from tests.lessons.helpers_l02 import CATEGORIES, GOOD, reply

clause = pytest.mark.clause

NAMES = ["bug", "idea", "praise", "Hardware", "wi-fi", "log in", "退款", "доступ"]
AWKWARD = ["```", "```json", "<think>a</think>", "</think>", "}{", "a\n  b", ", }", "True", "“a”"]
# Text that a tidy mind would change.
UNTIDY = [
    *("a  b\tc", "a\r\nb", "a \n\n b", "a\rb", "a\xa0\u2028\x85b", "\ufeffa\u200b", "\x00a\x7f"),
    *("cafe\u0301 \uff21\ufb01", '"a"', "'a'", "`a`", "a\\nb\\u0041", "&amp; <b>", "a // b", "a."),
    *("null", "NaN", "0", "[1,]", "{0} %s", "json", "...", "?", "-", "N/A", "None", "TBD"),
]
NOT_TEXT = [None, True, False, 0, 1, 2.5, [], ["a"], {}, {"a": 1}]
LAYOUTS = ["  a\n    b\n  c", "\ta\n\t\tb", "a\n    b\n    c", "a \t\n \n\n\n\nb", "> a\n> b"]
LAYOUTS += [" a\r\n b\r\n", "a\\\nb", "// a\n# b\nc", "\x85\u2009a\u202f\u205f", "\u200ba\ufeff"]
PACKAGINGS = ["{}", "<think>a</think>\n{}", "```\n{}\n```", "<think></think>```json\r\n{}```"]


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


def refusal(code, triage, categories, *mentions):
    call = attempt(code.parse_triage, json.dumps(triage, ensure_ascii=False), categories)
    call.raises(code.ContractError, *mentions)
    return call


def expect_value(call, value):
    """A string needs its quotes only where it would pass for another kind of value."""
    if isinstance(value, str) and value not in ("", "2", "true"):
        expect_mentions(call, value)
    else:
        forms = (repr(value), json.dumps(value), json.dumps(value, separators=(",", ":")))
        call.expect(any(form in str(call.error) for form in forms), "came", value=value)


def without(triage, field):
    return {name: value for name, value in triage.items() if name != field}


def unwrapped(text):
    """Clauses 2.1 to 2.3, step by step."""
    text = text.strip()
    if text.startswith("<think>") and "</think>" in text:
        text = text.split("</think>", 1)[1].strip()
    first, *lines = text.split("\n")
    if first.rstrip() in ("```", "```json") and lines and text.endswith("```"):
        return "\n".join(lines)[:-3].strip()
    return text


def expect_written(call, value):
    forms = [repr(value), ascii(value), json.dumps(value), json.dumps(value, ensure_ascii=False)]
    forms += [json.dumps(value, separators=(",", ":"))]
    call.expect(any(form in str(call.error) for form in forms), "came", value=value)


@clause("2.1")
def test_text_that_is_not_packaging(code, rng):
    for body in bodies(rng):
        for text in ("", body, f"Done: {body}", f"{body}\nAnything else?", f"json\n{body}"):
            attempt(code.unwrap, gap(rng) + text + gap(rng)).returns(text)


@clause("2.1")
def test_any_whitespace_goes_and_nothing_else(code):
    for space in SPACES:
        attempt(code.unwrap, space).returns("")
        attempt(code.unwrap, f"{space}a{space}b{space}").returns(f"a{space}b")
    for text in [*UNTIDY, long_text()]:
        attempt(code.unwrap, text).returns(text)
    attempt(code.unwrap, " \n" * MANY + "a" + " \n" * MANY).returns("a")


@clause("2.1")
def test_inner_lines_stay_as_they_are(code):
    for text in LAYOUTS + CODE_LIKE:
        attempt(code.unwrap, text).returns(text.strip())


@clause("2.2")
def test_any_leading_think_block(code, rng):
    for body in bodies(rng):
        for thought in ("", phrase(rng), '\nPerhaps\n```json\n{"a": 0}\n```\n', "<think>"):
            raw = f"{gap(rng)}<think>{thought}</think>{gap(rng)}{body}{gap(rng)}"
            attempt(code.unwrap, raw).returns(body)
    attempt(code.unwrap, "<think>a</think>").returns("")
    for space in SPACES:
        attempt(code.unwrap, f"{space}<think>a</think>{space}b").returns("b")
    for text in [*UNTIDY, "think", "<b>", long_text()]:
        attempt(code.unwrap, f"<think>a</think>{text}").returns(text)
    for thought in ("</THINK>", "</think", "</thinking>", "İß🙂", "a\n" * MANY, long_text()):
        attempt(code.unwrap, f"<think>{thought}</think>b").returns("b")


@clause("2.2")
def test_think_tags_that_stay(code, rng):
    body = json.dumps({"a": rng.randint(1, 99)})
    for text in (f"{body}<think>a</think>", f"So <think>a</think>{body}", f"a</think>{body}"):
        attempt(code.unwrap, text).returns(text)
    for opening in ("<THINK>", "<Think>", "<thinking>", "<think >", "<think", "\ufeff<think>"):
        attempt(code.unwrap, f"{opening}a</think>{body}").returns(f"{opening}a</think>{body}")
    for rest in ("", "a</THINK>", "a</think", "a</thinking>", "a<think>", f"\n```\n{body}\n```"):
        attempt(code.unwrap, f" <think>{rest} ").returns(f"<think>{rest}")
    for text in (f"a\n<think>b</think>{body}", "<thinking>a</thinking>b", "</think>a"):
        attempt(code.unwrap, text).returns(text)
    second = f"<think>b</think>{body}"
    attempt(code.unwrap, f"<think>a</think>{second}").returns(second)


@clause("2.2")
def test_inner_lines_after_a_think_block(code):
    for text in LAYOUTS + CODE_LIKE:
        attempt(code.unwrap, f"<think>{text}</think>\n{text}").returns(text.strip())


@clause("2.2")
def test_every_short_run_of_tags(code):
    for parts in sequences(["<think>", "</think>", "\na"], 5):
        attempt(code.unwrap, "".join(parts)).returns(unwrapped("".join(parts)))


@clause("2.3")
def test_any_fence(code, rng):
    for body in [*bodies(rng), "null", "`a`"]:
        for opening in (
            "```\n",
            "```json\n",
            "```json \n\n",
            "```\r\n",
            "```json\t \r\n",
            "``` \n",
        ):
            for thought, ending in (("", ""), ("", "\n"), (f"<think>{phrase(rng)}</think>", " ")):
                raw = f"{thought}{gap(rng)}{opening}{body}{ending}```{gap(rng)}"
                attempt(code.unwrap, raw).returns(body)


@clause("2.3")
def test_what_lies_between_is_only_trimmed(code):
    for opening in ("```", "```json"):
        for body in ["", *UNTIDY, "json\n1", "a\n```\nb", "a\n" * MANY + "b", long_text()]:
            attempt(code.unwrap, f"{opening}\n{body}```").returns(body)
    for space in SPACES:
        attempt(code.unwrap, f"{space}```\n{space}a{space}```{space}").returns("a")
    attempt(code.unwrap, "```json" + " " * MANY + "\na\n```").returns("a")


@clause("2.3")
def test_openings_that_are_nearly_right(code):
    for opening in ("```JSON", "``` json", "````", "``", "```js", "```json5", "```json a", "~~~"):
        for ending in ("```", "````", "~~~"):
            text = f"{opening}\n1\n{ending}"
            attempt(code.unwrap, text).returns(text)
    for text in ("``````", "```json```", "```json", "```\n1\n``", "```\n1\n```json", "```\n1```."):
        attempt(code.unwrap, text).returns(text)
        attempt(code.unwrap, f"<think>a</think>{text}").returns(text)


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


@clause("2.3")
def test_inner_lines_of_a_fence(code):
    for text, packaging in product(LAYOUTS + CODE_LIKE, PACKAGINGS[2:]):
        attempt(code.unwrap, packaging.format(text)).returns(text.strip())
    attempt(code.unwrap, "  ```json\n  a\n    b\n  ```").returns("a\n    b")


@clause("2.3")
def test_every_short_run_of_fences_and_tags(code):
    runs = sequences(["```", "json", "\n", "<think>", "</think>"], 3)
    runs += [["```\n", *parts, "```"] for parts in sequences(["`", "```", "json", "\n", " a"], 3)]
    runs += [["<think>", *parts] for parts in sequences(["```\n", "</think>", "a", "```"], 4)]
    for parts in runs:
        attempt(code.unwrap, "".join(parts)).returns(unwrapped("".join(parts)))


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
    for text in AWKWARD + UNTIDY + [f"{space}a{space}" for space in SPACES]:
        summary = gap(rng) + text + gap(rng)
        for escaped in (False, True):
            raw = json.dumps(triage | {"summary": summary}, ensure_ascii=escaped)
            attempt(code.parse_triage, raw, categories).returns(triage | {"summary": text.strip()})


@clause("2.4")
def test_every_mixture_of_good_values(code, rng):
    for category in ("bug", "other"):
        for priority in (1, 2, 3, 4):
            for flag in (False, True):
                triage = {"category": category, "priority": priority, "needs_human": flag}
                accepts(code, rng, triage | {"summary": category}, ("bug", "other"))


@clause("2.4")
def test_a_good_reply_that_is_long(code, rng):
    categories, triage = next(cases(rng))
    good = json.dumps(triage)
    for raw in (f"<think>{long_text()}</think>{good}", "{" + " " * LONG + good[1:]):
        attempt(code.parse_triage, raw, categories).returns(triage)


@clause("2.4")
def test_each_result_is_new(code, rng):
    categories, triage = next(cases(rng))
    first = attempt(code.parse_triage, json.dumps(triage), categories)
    accepts(code, rng, triage | {"summary": "Another"}, categories)
    first.returns(triage)
    first.value["summary"] = "edited in an earlier result"
    attempt(code.parse_triage, json.dumps(triage), categories).returns(triage)


@clause("2.4")
def test_values_that_look_like_code(code):
    for text in [*CODE_LIKE, *GOOD, '"priority": 4', reply(), "/* a */", "a\n\n\n b"]:
        triage = GOOD | {"category": text, "summary": text}
        for packaging in PACKAGINGS[::3]:
            raw = packaging.format(json.dumps(triage))
            attempt(code.parse_triage, raw, ("a", text, text)).returns(triage)


@clause("2.4")
def test_any_way_to_write_the_json(code):
    texts = [json.dumps(GOOD, separators=each) for each in ((",", ":"), ("\r\n,\t", "\n : "))]
    texts += [reply().replace("i", "\\u0069")]
    for text, packaging in product(texts, PACKAGINGS):
        attempt(code.parse_triage, packaging.format(text), CATEGORIES).returns(GOOD)


@clause("2.4")
def test_values_are_not_unwrapped_or_scrubbed(code):
    for text in (text for text in FRAGILE if "\ud83d" not in text):  # That one is 2.9's.
        triage = GOOD | {"category": text, "summary": text}
        call = attempt(code.parse_triage, json.dumps(triage), [text])
        call.returns(triage | {"summary": text.strip()})


@clause("2.5")
def test_json_that_is_not_an_object(code, rng):
    categories, triage = next(cases(rng))
    for value in (
        *FALSY,
        True,
        3,
        2.5,
        [triage],
        list(triage),
        json.dumps(triage),
        [*triage.items()],
    ):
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
            f"```\n```json\n{good}\n```\n```",
            f"<think>a</think><think>b</think>{good}",
            f"```\n<think>a</think>{good}\n```",
            f"```JSON\n{good}\n```",
            f"\ufeff{good}",
            f"{good}\n{good}",
            f"{good};",
            f"{good} // done",
            f"`{good}`",
            good.replace("true", "True").replace("false", "False"),
            good.replace('"summary": "', '"summary": "a\nb'),
            good.replace('"summary": "', '"summary": "a\tb'),
            good.replace('"priority": ', '"priority": 0'),
            good[:-1] + f', "\\u0070riority": {triage["priority"]}}}',
        ):
            attempt(code.parse_triage, raw, categories).raises(code.ContractError)


@clause("2.5")
def test_no_other_error_gets_out(code, rng):
    categories, triage = next(cases(rng))
    start = json.dumps(without(triage, "priority"))[:-1]
    numbers = [f'{start}, "priority": {n}}}' for n in ("NaN", "-Infinity", "1e999", "9" * 5000)]
    for raw in (" ", "\x00", "```\n```", "<think></think>", *numbers):
        attempt(code.parse_triage, raw, categories).raises(code.ContractError)
    deep = "[" * 5000
    if isinstance(attempt(code.strict_loads, deep).error, ValueError):  # as the given one does
        attempt(code.parse_triage, deep, categories).raises(code.ContractError)


@clause("2.5")
def test_packaging_excuses_nothing(code):
    texts = [f"{reply()[:-1]}, {json.dumps({field: GOOD[field]})[1:]}" for field in GOOD]
    texts += [f"[{reply()}]", f"So: {reply()}", f"{reply()} ok", reply()[:-1], json.dumps(reply())]
    for text, packaging in product(texts, PACKAGINGS):
        attempt(code.parse_triage, packaging.format(text), CATEGORIES).raises(code.ContractError)
    for text in CODE_LIKE:
        for raw in (text, json.dumps([text])):
            attempt(code.parse_triage, raw, CATEGORIES).raises(code.ContractError)


@clause("2.6")
def test_any_other_set_of_fields(code, rng):
    for categories, triage in cases(rng, each=1):
        refuses(code, rng, {}, categories)
        refuses(code, rng, triage | {phrase(rng): None}, categories)
        for field, value in triage.items():
            refuses(code, rng, without(triage, field), categories)
            refuses(code, rng, without(triage, field) | {field.title(): value}, categories)


@clause("2.6")
def test_fields_in_any_order_and_extras_of_any_kind(code, rng):
    categories, triage = next(cases(rng))
    for fields in permutations(triage.items()):
        accepts(code, rng, dict(fields), categories)
    for name in (
        "",
        "_note",
        "$schema",
        "reasoning",
        "confidence",
        "id",
        "sum",
        "备注",
        "type",
        "error",
    ):
        refuses(code, rng, {name: 1} | triage, categories)
    for value in FALSY:
        refuses(code, rng, triage | {"note": value}, categories)
    for field, value in triage.items():
        for twin in (field.upper(), f"{field} ", field.replace("_", "-") + "s"):
            refuses(code, rng, triage | {twin: value}, categories)
            refuses(code, rng, without(triage, field) | {twin: value}, categories)
    refuses(code, rng, {"triage": triage}, categories)


@clause("2.6")
def test_extra_fields_that_look_meaningful(code):
    for name in LOADED_NAMES + CODE_LIKE:
        for triage in (GOOD | {name: "a"}, {name: GOOD}):
            refusal(code, triage, CATEGORIES)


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


@clause("2.7")
def test_only_this_calls_categories_count(code, rng):
    categories, triage = next(cases(rng))
    for listed, twin in both_ways([*TWIN_TEXTS, ("a, b", "a"), ("a.", "ab"), ("bug", "other")]):
        raw = json.dumps(triage | {"category": twin})
        categories[:] = [listed, twin]
        attempt(code.parse_triage, raw, categories).returns(triage | {"category": twin})
        categories[:] = [listed]
        attempt(code.parse_triage, raw, categories).raises(code.ContractError)
    for value in (1, True, None, ["a"]):
        refuses(code, rng, triage | {"category": value}, [str(value), json.dumps(value)])
    refuses(code, rng, triage | {"category": "billing"}, [])
    accepts(code, rng, triage | {"category": f"c{MANY}"}, [f"c{n + 1}" for n in range(MANY)])


@clause("2.7")
def test_categories_that_look_like_code(code):
    for listed in CODE_LIKE:
        refusal(code, GOOD | {"category": "a"}, (listed, "other"))


@clause("2.8")
def test_any_priority(code, rng):
    categories, triage = next(cases(rng))
    for priority in (1, 2, 3, 4):
        accepts(code, rng, triage | {"priority": priority}, categories)
        for wrong in (-priority, priority + 4, float(priority), str(priority), [priority]):
            refuses(code, rng, triage | {"priority": wrong}, categories)
    for wrong in (*FALSY, 2.5, 1 + 1e-12, True, "high", "\uff12", 12, 41, 257, 2**64 + 1, 10**400):
        refuses(code, rng, triage | {"priority": wrong}, categories)


@clause("2.8")
def test_other_ways_to_write_a_number(code):
    for number in ("2e0", "20E-1", "2.00", "-0", "+2", "0x2", '" 2"', '"P2"'):
        raw = reply().replace("2", number)
        attempt(code.parse_triage, raw, CATEGORIES).raises(code.ContractError)


@clause("2.9")
def test_summaries_at_the_limits(code, rng):
    categories, triage = next(cases(rng))
    for letter in 'aé发🙂"\\ß\ufb01\u0301\u200b':
        for length in (1, rng.randint(2, 119), 120):
            accepts(code, rng, triage | {"summary": f" {letter * length}\n"}, categories)
        for length in (121, rng.randint(122, 200)):
            refuses(code, rng, triage | {"summary": letter * length}, categories)
    for space in SPACES:
        accepts(code, rng, triage | {"summary": space * MANY + "a" * 120 + space}, categories)
    too_long = ["a" + " " * 119 + "a", "e\u0301" * 61, "a\n" + "b" * 119, "a" * 300, long_text()]
    for wrong in (*SPACES, *too_long, *NOT_TEXT):
        refuses(code, rng, triage | {"summary": wrong}, categories)


@clause("2.9")
def test_a_summary_that_ends_in_half_an_emoji(code):
    triage = GOOD | {"summary": "a\ud83d"}
    attempt(code.parse_triage, json.dumps(triage), CATEGORIES).returns(triage)


@clause("2.10")
def test_things_that_are_not_booleans(code, rng):
    categories, triage = next(cases(rng))
    for wrong in (0, 1, 0.0, 1.0, "true", "True", "false", "no", "", None, [], [True], {}):
        for priority in (1, 2, 3, 4):
            refuses(code, rng, triage | {"needs_human": wrong, "priority": priority}, categories)


@clause("2.11")
def test_errors_name_a_field_at_fault(code, rng):
    categories, triage = next(cases(rng))
    for field in triage:
        refusal(code, without(triage, field), categories, field)
    for extra in ("team", "Due_Date", " a  b ", "备注", long_text(MANY)):
        expect_mentions(refusal(code, triage | {extra: None}, categories), extra)
    whole = triage | {"team": None}
    for fields in (fields for count in range(2, 6) for fields in combinations(whole, count)):
        extra = {"team": None} if "team" in fields else {}
        sound = {field: value for field, value in triage.items() if field not in fields}
        for wrong in (sound | extra, triage | dict.fromkeys(fields)):
            call = refusal(code, wrong, categories)
            named = any(field in str(call.error).lower() for field in fields)
            call.expect(named, "at_fault", fields=list(fields))


@clause("2.11")
def test_errors_say_what_is_allowed_and_what_came(code, rng):
    categories, triage = next(cases(rng))
    texts = ["urgent", "URGENT", " a  b ", "紧急", "{0} %s", "", "2", "true", "z" * MANY + "y"]
    others = [55, -7, 0, 2.0, 2.000000007, 9**30, None, True, False, [], [7], {}, {"z": 7}]
    for field, *allowed in (("category",), ("priority", 1, 4), ("needs_human", "true", "false")):
        for value in texts + others:
            if not (field == "needs_human" and isinstance(value, bool)):
                call = refusal(code, triage | {field: value}, categories, field, *allowed)
                expect_mentions(call, *(categories if field == "category" else []))
                expect_value(call, value)
    for summary in ("", " ", "a" * 121, "a" * 9999, *NOT_TEXT):
        refusal(code, triage | {"summary": summary}, categories, "summary", 120)


@clause("2.11")
def test_errors_list_every_category(code, rng):
    _, triage = next(cases(rng))
    for categories in (NAMES, ["Bug", "bug", long_text(300)], [f"c{n}x" for n in range(MANY)]):
        for value in ("BUG", None):
            expect_mentions(refusal(code, triage | {"category": value}, categories), *categories)


@clause("2.11")
def test_one_wrong_value_beside_any_good_ones(code):
    wrongs = [("category", "z"), ("priority", 5), ("priority", True), ("summary", " ")]
    wrongs += [("summary", "a" * 121), ("needs_human", 1), ("needs_human", None)]
    goods = product((1, 2, 3, 4), (False, True))
    for (priority, flag), packaging in zip(goods, PACKAGINGS * 2, strict=True):
        for field, value in wrongs:
            triage = GOOD | {"priority": priority, "needs_human": flag, field: value}
            call = attempt(code.parse_triage, packaging.format(json.dumps(triage)), CATEGORIES)
            call.raises(code.ContractError, field)


@clause("2.11")
def test_errors_quote_text_that_looks_like_code(code):
    for text in CODE_LIKE:
        expect_mentions(refusal(code, GOOD | {text: 1}, CATEGORIES), text)
        expect_mentions(refusal(code, GOOD, [f"x{text}x", "other"]), f"x{text}x", "other")
    nested = [[True, None, "True"], {"a": "None", "b": [False]}, [[[[[[[[7]]]]]]]], [*range(50)]]
    for field in ("category", "priority", "needs_human"):
        for value in [*CODE_LIKE, *nested, "false", "2.0", 1e-07, 1e22, 12345678]:
            expect_written(refusal(code, GOOD | {field: value}, CATEGORIES, field), value)


@clause("2.11")
def test_errors_quote_wide_values_and_fragile_text_whole(code):
    def refused(triage, categories=CATEGORIES):
        call = attempt(code.parse_triage, json.dumps(triage), categories)
        call.raises(code.ContractError)
        return call

    wide = {f"k{number:03}": number for number in range(110)}
    for field in ("category", "priority", "needs_human"):
        for value in (*FRAGILE, wide, [*range(MANY)], ["a b " * 300], long_text()):
            expect_written(refused(GOOD | {field: value}), value)
    for text in FRAGILE:
        expect_mentions(refused(GOOD | {text: 1}), text)
    expect_mentions(refused(GOOD, FRAGILE), *FRAGILE)


@clause("2.11")
def test_an_error_about_a_value_that_is_too_deep_to_copy(code):
    deep = "[" * 600 + "]" * 600
    for raw in (deep, *(json.dumps(GOOD | {field: "?"}) for field in [*GOOD, "note"])):
        call = attempt(code.parse_triage, raw.replace('"?"', deep), CATEGORIES)
        call.raises(code.ContractError)

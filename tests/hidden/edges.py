"""Values on the edge of a rule, for the hidden tests of lessons 1 to 8."""

import json
import math
from functools import cache
from itertools import product

from callcheck.grading.short_text import clip
from callcheck.words import say

# Each is past the round numbers at which code tends to stop looking.
MANY, DEEP, LONG = 1030, 110, 100_100

SPACES = [" ", "\t", "\r\n", "\x0b\x0c", "\xa0", "\u2003", "\u2028", "\u3000"]
FALSY = [None, False, 0, 0.0, "", [], {}]
# Different texts that become one if they are tidied, parsed or cut.
TWIN_TEXTS = [
    ("t1", "t10"),
    ("t1", "T1"),
    ("t1", " t1"),
    ("t1", "t1\n"),
    ("t1", "t1\u3000"),
    ("t1", "t1\u200b"),
    ("t1", "t\uff11"),
    ("1", "01"),
    ("0", ""),
    (" ", ""),
    ("a b", "a  b"),
    ("a-b", "a_b"),
    ("a", "aa"),
    ("straße", "strasse"),
    ("caf\xe9", "cafe\u0301"),
    ("发票", "订单"),
    ("x" * 300 + "a", "x" * 300 + "b"),
]
UNEQUAL = [
    (1, 2),
    (-1, -2),  # their hashes are equal
    (True, False),
    (0.3, 0.1 + 0.2),
    (0.0, math.ulp(0)),
    (2**53, 2**53 + 1),
    (10**400, 10**400 + 1),
    ([1, 2], [2, 1]),
    ([0], [0, 0]),
    ([], [None]),
    ([1, 1, 2], [1, 2, 2]),
    ([[1], 2], [[1, 2]]),
    (["a,b"], ["a", "b"]),
    ([{"id": "a"}, {"id": "b"}], [{"id": "b"}, {"id": "a"}]),
    ({}, {"a": None}),
    ({"a": None}, {"b": None}),
    ({"a": 1}, {"A": 1}),
    ({"a": 1, "b": 2}, {"b": 1, "a": 2}),
    ({"done": False}, {"done": True}),
    ({"_a": 1}, {"_a": 2}),
    *TWIN_TEXTS,
]
LOOK_ALIKES = [
    (1, True),
    (1, 1.0),
    (1.0, True),
    (1000, 1000.0),
    (2**60, 2.0**60),
    ("1", 1),
    ("null", None),
    ("None", None),
    ("true", True),
    ("[]", []),
    ("a", ["a"]),
    ([["a", 1]], {"a": 1}),
    *((a, b) for place, a in enumerate(FALSY) for b in FALSY[:place]),
]
# Data that looks like code: constants, templates, patterns, quotes and escapes.
CODE_LIKE = [
    *("True", "False", "None", "true", "null", "NaN", "missing", "<missing>", "a is None"),
    *("{", "}", "{}", "{a}", "{{a}}", "%", "%s", "%%", "$a", "a\\b", "\\1", "\\n", "(", "[a]", "*"),
    *("it's", '"a"', "'a\"", "a, b", "a|b", "a/b~", "a: b", "<a&b>", ".a.", "a\n  b\tc"),
]
# Text that unwrapping, scrubbing, re-encoding or splitting into lines would change.
FRAGILE = [
    *("```json\n{}\n```", "<think>a</think>b", "a\n\n  b\x0c\u2028c\r", "\x1b[0m\x00", "a\ud83d"),
    *("Error: /home/ada/a.py, line 7", "sk-0123456789abcdefghij ada@example.com", "\ufeff%41&lt;"),
]
# Names of fields that mean something to another program.
LOADED_NAMES = [
    *("id", "name", "type", "role", "content", "text", "value", "data", "result", "error", "self"),
    *("function", "arguments", "parameters", "input", "kwargs", "properties", "items", "required"),
    *("reason", "reasoning", "thought", "comment", "description", "metadata", "usage", "status"),
    *("_meta", "__class__", "$schema", "$ref", "x-note", "cache_control", "tool_call_id", "parsed"),
]


def sequences(parts, longest):
    """Every sequence of these parts, repeats allowed, from the empty one to the longest."""
    return [list(each) for size in range(longest + 1) for each in product(parts, repeat=size)]


def both_ways(pairs):
    return [ordered for a, b in pairs for ordered in ((a, b), (b, a))]


@cache
def long_text(length=LONG):
    """Text in which no part repeats, so that it shows a cut anywhere."""
    return "-".join(map(str, range(10_000, 10_001 + length // 6)))


def expect_mentions(call, *texts):
    """The error's message has each text whole and in its own case, escaped or not."""
    message = str(call.error)
    for text in (text for text in texts if text not in message):
        escaped = (repr(text), ascii(text), json.dumps(text), json.dumps(text, ensure_ascii=False))
        if not any(form[1:-1] in message for form in escaped):
            kind = type(call.error).__name__
            call.fail(say("grading.a_mention", kind=kind, mention=clip(text, 240)))

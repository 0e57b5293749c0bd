"""Calls, turns and results for lesson 4's hidden tests."""

import pytest

from callcheck.replay import tool_call
from lessons.worlds.values import distinct_ids, phrase
from solution.l03_tool_gate import Refused, Tool, run_call
from tests.hidden.edges import FALSY, FRAGILE, MANY, TWIN_TEXTS, UNEQUAL, long_text
from tests.lessons.helpers_l04 import raw_call, save, spy, turn

FINISHES = ["stop", "tool_calls", "function_call", "eos", "Length", "len", "", None]
ILLEGAL = [
    "functions.save",
    "save it",
    "save\n",
    " save",
    "sävé",
    "保存",
    "\u017fave",
    "save\uff11",
]
ILLEGAL += ["s" * 65, "s" * 64 + ".", "a[0]", "", None, 7, True, ["save"], {"name": "save"}]
TEXTS = [" ", " a  b\r\n", "cafe\u0301 发票", "<think>a</think>b", "null", '{ "error":1 }', '"a"']
TEXTS += [long_text()]
VALUES = [*FALSY, True, 3.0, [None], {"error": None}, [each for pair in UNEQUAL for each in pair]]
VALUES += [{"rows": list(range(MANY)), "text": long_text()}]
# Fields of a provider's own.
EXTRAS = {"extra_content": {"a": [None]}, "index": 0, "audio": None, "annotations": [], "_id": ""}
EXTRAS |= {"name": "Bot", "refusal": None, "function_call": None, "reasoning_details": [{}]}
PARTS = [{"type": "thinking", "thinking": "Hmm."}, {"type": "text", "text": "a"}]
MISSING = object()


def sound_turn(rng, count):
    calls = [save(phrase(rng), call_id) for call_id in distinct_ids(rng, count)] if count else []
    return turn(*calls, content=phrase(rng))


def with_ids(rng, ids):
    calls = [save(phrase(rng), call_id) for call_id in ids]
    return turn(*({k: v for k, v in call.items() if v is not MISSING} for call in calls))


def awkward_ids():
    """Lists of ids, from a lone bad one to a long list that has every likely stand-in."""
    for bad in (MISSING, *FALSY, 7, True, ["a"], {"a": 1}):
        yield from ([bad], [bad, bad, "x"])
    yield from (["x", "y", "x"], ["x"] * 4, [1, "1"], ["None", None], [" ", "\n"])
    for taken in ("x_1", "x_2", "x1", "x_", *(f"call_{n}" for n in range(4))):
        yield from ([taken, ""], ["", taken], ["x", "x", taken], [taken, "x", "x", None])
    yield from map(list, TWIN_TEXTS)
    likely = [f"{stem}{n}" for stem in ("call_", "call", "id_") for n in range(110)]
    yield ["", *likely, likely[0], *[None] * 300]


def echo():
    """A tool whose result is its argument, and the list of the arguments that it ran with."""
    tool, ran = spy()

    def function(text):
        tool.function(text=text)
        return text

    return Tool(tool.name, tool.description, tool.parameters, function), ran


def refusal(tools, name, arguments):
    """What lesson 3 says of this call."""
    return str(pytest.raises(Refused, run_call, tools, name, arguments).value)


def faulty_calls(rng):
    """Calls that the gate refuses, each with a word that its error holds."""
    return [
        (tool_call("erase", {"text": phrase(rng)}), "erase"),
        (tool_call("save", '{"text": "a'), "JSON"),
        (tool_call("save", ""), "text"),
        (tool_call("save", {"text": 1, "force": True}), "force"),
        (raw_call("save", [phrase(rng)]), "object"),
        ({"function": {"name": "save"}}, "object"),
        ({"function": {"arguments": "{}"}}, "save"),
        (tool_call("multi_tool_use.parallel", {"tool_uses": [save()]}), "save"),
    ]


def odd_errors():
    """Errors whose message isn't their first argument, their repr or a traceback's last line."""
    for kind in (RuntimeError, Refused):
        noted, caused = kind("Out of stock"), kind("Out of stock")
        noted.add_note("while saving")
        caused.__cause__ = OSError("another error")
        yield from (noted, caused, kind(), kind(None), kind("a", "b"), kind({"a": 1}), kind(b"a"))
        yield from map(kind, FRAGILE)
        for parts in (
            {"__str__": lambda _: "Out of stock"},
            {"__len__": lambda _: 0},
            dict.fromkeys(["message", "msg", "detail", "reason", "strerror"], "another text"),
        ):
            yield type("ShopError", (kind,), parts)("A1")
    yield SyntaxError("bad", ("a.py", 1, 2, "a b"))
    yield OSError(18, "Can't link", "a.txt", None, "b.txt")
    yield from (KeyError("a\nb"), UserWarning("a"), MemoryError("a"), StopAsyncIteration("a"))
    yield type("SchemaError", (Exception,), {})("another library's")

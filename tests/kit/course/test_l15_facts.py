"""Lesson 15: its given code, its widget, and what its prose says of the recording."""

import json
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from decimal import Decimal
from enum import IntEnum
from functools import cache, partial, update_wrapper
from pathlib import Path
from random import Random
from typing import Annotated, Any, Literal
from uuid import UUID

import pytest
from jsonschema import Draft202012Validator
from pydantic import AnyUrl, BaseModel, ConfigDict, Field, RootModel, model_validator

from callcheck import replay
from callcheck.course import find
from callcheck.notebook import Session
from callcheck.progress import Progress
from callcheck.replay import chat_reply, scripted
from lessons.worlds import returns
from lessons.worlds.returns import Box, Item, Reason
from solution import l15_typed_tools as code
from solution.l03_tool_gate import Refused, SchemaError
from solution.l04_chat_tools import read_message, send, take_turn
from solution.l15_typed_tools import answer_format, parts_of, read_answer, tool

HELLO = [{"role": "user", "content": "Hello"}]


class Card(BaseModel):
    kind: Literal["card"]
    card: str = "visa"  # the same word as its tag
    memo: str | None
    days: int = 3


class Voucher(BaseModel):
    kind: Literal["voucher"]
    card: str | None = "gift"
    memo: str = "thanks"
    days: int | None = 90


class Keywords(BaseModel):
    model_config = ConfigDict(extra="allow")
    title: str = "t"
    default: int = Field(1, alias="Default")
    type: Reason = Reason.DAMAGED
    properties: list[str] = []


@dataclass
class Size:
    width: int
    height: int = 1


class Priority(IntEnum):
    HIGH = 1


TAGGED = Annotated[Card | Voucher, Field(discriminator="kind")]
HINTS = [
    *(int, float, bool, str, date, datetime, timedelta, UUID, Decimal, Path, Reason, Priority),
    *(Literal["a", "b"], Literal["a", None], int | None, int | str, set[int], tuple[int, ...]),
    *(Item, Size, Keywords, Box, Box | None, list[list[Item]], list[Item | None], Item | Size),
    *(Card | Voucher, Voucher | Card, TAGGED, list[TAGGED], list[Item] | Item),
    Annotated[Reason, Field(description="Why.")],
    Annotated[date, Field(ge=date(2020, 1, 1))],
    Annotated[Decimal, Field(gt=0, max_digits=6, decimal_places=2)],
]
SAMPLES = {"date": "2027-03-01", "date-time": "2027-03-01T09:30:00Z", "duration": "PT1H"}
SAMPLES |= {"uuid": str(UUID(int=1)), "string": "1", "integer": 2, "number": 0.5, "boolean": False}


def taking(hint, *default):
    def function(x):
        """Take x."""

    function.__annotations__, function.__defaults__ = {"x": hint}, default
    return function


def sample(part, whole, rng):
    """A value that a model could send, if it were held to the schema."""
    if "$ref" in part:
        return sample(whole["$defs"][part["$ref"].rpartition("/")[2]], whole, rng)
    if "anyOf" in part:
        return sample(rng.choice(part["anyOf"]), whole, rng)
    if "enum" in part or "const" in part:
        return rng.choice(part.get("enum") or [part["const"]])
    if part["type"] == "object":
        return {name: sample(field, whole, rng) for name, field in part["properties"].items()}
    if part["type"] == "array":
        return [sample(part["items"], whole, rng) for _ in range(rng.randint(0, 2))]
    return SAMPLES.get(part.get("format", part["type"]))


@pytest.mark.parametrize("default", [(), (None,)], ids=["required", "optional"])
@pytest.mark.parametrize("hint", HINTS, ids=range(len(HINTS)))
def test_a_strict_server_takes_the_schema_and_the_gate_takes_what_fits_it(hint, default):
    made, rng = tool(taking(hint, *default)), Random(15)
    assert read_message(send(scripted(chat_reply("Hi")), "scripted", HELLO, [made]))
    Draft202012Validator.check_schema(made.parameters)
    for _ in range(20):
        sent = sample(made.parameters, made.parameters, rng)
        Draft202012Validator(made.parameters).validate(sent)
        assert made.parse(sent).keys() <= {"x"}


@pytest.mark.parametrize("kind", [Box, Keywords, Card, returns.PaidOrNot])
def test_a_strict_server_takes_an_answers_format(kind):
    wanted = answer_format(kind)
    schema = wanted["json_schema"]["schema"]
    client = scripted(chat_reply(json.dumps(sample(schema, schema, Random(15)))))
    message = read_message(send(client, "scripted", HELLO, [], response_format=wanted))
    assert isinstance(read_answer(kind, message["content"]), kind)


def test_an_answer_must_be_an_object():
    with pytest.raises(SchemaError, match="object"):
        answer_format(RootModel[list[int]])


@pytest.mark.parametrize("hint", [Card | Voucher, Voucher | Card, TAGGED])
def test_a_null_is_judged_by_the_model_that_it_is_in(hint):
    parse, nulls = tool(taking(hint)).parse, dict.fromkeys(["card", "memo", "days"])
    assert parse({"x": {"kind": "card", **nulls}})["x"] == Card(kind="card", memo=None)
    voucher = Voucher(kind="voucher", card=None, days=None)
    assert parse({"x": {"kind": "voucher", **nulls}})["x"] == voucher


def test_a_refusal_names_only_the_nulls_that_are_wrong():
    with pytest.raises(Refused) as caught:
        tool(taking(Item)).parse({"x": {"sku": None, "quantity": None, "colour": None}})
    faults = sorted(str(caught.value).split("; "))
    assert faults[1:] == ["x.sku: Input should be a valid string"]
    assert faults[0].startswith("x.colour")


def test_the_deepest_arguments_are_read_or_refused():
    def boxes(depth):
        return '{"x": ' + '{"label": "a", "kilos": null, "boxes": [' * depth + "]}" * depth + "}"

    parse = tool(taking(Box)).parse
    assert parse(boxes(90))["x"].kilos == 1.0
    with pytest.raises(Refused):
        parse(boxes(400))


def test_the_gate_checks_what_a_strict_schema_cannot_say():
    class Code(BaseModel):
        model_config = ConfigDict(regex_engine="python-re")
        link: AnyUrl
        word: Annotated[str, Field(pattern="^(?!admin)")]
        sku: Annotated[str, Field(pattern="^(?:A|B)")]

    made = tool(taking(Code))
    parts = list(parts_of(made.parameters))
    assert [part["pattern"] for part in parts if "pattern" in part] == ["^(?:A|B)"]
    assert not any("format" in part for part in parts)
    with pytest.raises(Refused, match="x.link.*x.word"):
        made.parse({"x": {"link": "nowhere", "word": "admin", "sku": "A"}})


@pytest.mark.parametrize(
    "hint", [Any, object, list, dict, dict[str, int], tuple[int, str], Random, "Missing"], ids=str
)
def test_a_hint_with_no_strict_form_is_the_programmers_mistake(hint):
    with pytest.raises(SchemaError):
        tool(taking(hint))


def test_so_is_any_other_thing_that_cannot_be_a_tool():
    class Callable:
        """Call it."""

        def __call__(self, x: int): ...

    def by_position(x: int, /):
        """Take x."""

    for function in (Callable, Callable(), partial(Callable()), by_position, taking(int, Field())):
        with pytest.raises(SchemaError):
            tool(function)


def find_order(db, order_id: str, customer: str = "anyone", *, page: int = 1):
    """Find an order."""
    return db, order_id, customer, page


@pytest.mark.parametrize(
    "function",
    [
        partial(find_order, "db", customer="ada"),
        partial(find_order, db="db", customer="ada"),
        update_wrapper(partial(find_order, "db", customer="ada"), find_order),
        partial(update_wrapper(partial(find_order, "db"), find_order), customer="ada"),
    ],
)
def test_the_model_can_neither_see_nor_change_what_a_partial_has_filled(function):
    made = tool(function)
    assert (made.name, made.parameters["required"]) == ("find_order", ["order_id", "page"])
    assert made.function(**made.parse({"order_id": "o7", "page": None})) == ("db", "o7", "ada", 1)
    with pytest.raises(Refused, match="customer"):
        made.parse({"order_id": "o7", "customer": "bo"})


POSTPONED = """
from __future__ import annotations
from lessons.worlds.returns import Item

class Desk:
    def pack(self, db: OnlyForMypy, items: list[Item], gift: bool = False) -> OnlyForMypy:
        '''Pack.'''

def pack(items: list[Item], gift: bool = False):
    '''Pack.'''
"""


def test_postponed_hints_are_read_in_their_own_module_and_only_if_needed():
    exec(POSTPONED, names := {})
    for function in (names["pack"], cache(names["pack"]), partial(names["Desk"]().pack, None)):
        parsed = tool(function).parse({"items": [{"sku": "A17"}], "gift": None})
        assert parsed == {"items": [Item(sku="A17")]}


@pytest.mark.parametrize(
    ("kind", "sent"),
    [
        (date, "86400"),
        (date | None, "-86400.0"),
        (list[date], ["0"]),
        (Literal[1], True),
        (Literal[0, "a"] | None, False),
        (Priority, True),
    ],
)
def test_what_pydantic_would_guess_is_refused(kind, sent):
    with pytest.raises(Refused, match="is not"):
        tool(taking(kind)).parse({"x": sent})


def test_the_same_values_pass_where_they_are_no_guess():
    for kind, sent in [(Literal[True], True), (Literal[1] | bool, True), (str, "86400")]:
        assert tool(taking(kind)).parse({"x": sent}) == {"x": sent}


def test_the_limits_that_the_lesson_admits():
    assert tool(taking(date)).parse({"x": "1970-01-02"}) == {"x": date(1970, 1, 2)}
    with pytest.raises(Refused):
        tool(taking(Annotated[date, Field(ge=date(2020, 1, 1))])).parse({"x": "1970-01-02"})

    class Early(BaseModel):
        day: date

        @model_validator(mode="before")
        @classmethod
        def look(cls, data):
            return data

    with pytest.raises(Refused, match="x.day"):
        tool(taking(Early)).parse({"x": {"day": "2027-03-01"}})


@pytest.fixture
def shown(tmp_path):
    session = Session(find("l15"))
    session.progress = Progress(session.unread.append, tmp_path)
    session.best_code = lambda: (code, "")
    play = session.play()

    def show(hint, sent=None):
        play.controls["hint"].value = hint
        if sent:
            play.controls["sent"].value = sent
        return play.drawn_with(code).text

    return show


def test_the_widget_shows_what_its_guesses_say(shown):
    readers = "json.loads Runs with x = 'no' Pydantic's default Runs with x = False"
    assert f"{readers} This lesson's tool Refuses" in shown("x: bool")
    digits = "0.10000000000000000001"
    assert f"tool Runs with x = Decimal('{digits}')" in shown("x: Decimal", f'"{digits}"')
    assert "tool Runs with x = Decimal('0.1')" in shown("x: Decimal", digits)
    assert "tool Runs with x = 5" in shown("x: int = 5")
    assert "tool Runs with x = None" in shown("x: int | None = 5")
    assert "SchemaError" in shown("x: dict[str, int]")


def test_the_drifted_schema_pays_a_hundred_times_too_much():
    client, tools = replay.client("l15/drifted", strict=True), [returns.BY_HAND]
    options = {"max_tokens": 50, "temperature": 0}
    message = read_message(send(client, "recorded", returns.about_the_refund(), tools, **options))
    assert "$1,250.00" in take_turn(message, tools)[1]["content"]


@pytest.mark.parametrize(("wording", "right"), [("vague", 3), ("named", 8), ("described", 8)])
def test_the_right_choices_that_the_guess_quotes(wording, right):
    replies = (each["response"] for each in replay.load(f"l15/{wording}").exchanges)
    called = [reply["choices"][0]["message"]["tool_calls"][0]["function"] for reply in replies]
    wanted = [returns.WORDINGS[wording][place][0] for _, place in returns.QUESTIONS]
    assert sum(call["name"] == name for call, name in zip(called, wanted, strict=True)) == right

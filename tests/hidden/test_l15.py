"""Lesson 15's generated cases."""

import json
import re
from copy import deepcopy
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from enum import Enum, IntEnum, StrEnum
from functools import partial, wraps
from typing import Annotated, Any, Literal
from uuid import UUID

import pytest
from pydantic import (
    AfterValidator,
    BaseModel,
    Field,
    TypeAdapter,
    ValidationError,
    create_model,
    model_validator,
)
from pydantic_core import PydanticCustomError, to_json

from callcheck.grading import attempt
from lessons.worlds.returns import Box, Item, Paid, PaidOrNot, Reason, Receipt, book_return
from lessons.worlds.values import phrase
from solution.l03_tool_gate import Refused, SchemaError
from solution.l04_chat_tools import as_text
from tests.hidden.edges import (
    CODE_LIKE,
    DEEP,
    FALSY,
    FRAGILE,
    LOADED_NAMES,
    MANY,
    SPACES,
    long_text,
)

clause = pytest.mark.clause

BOXES = 22  # of two levels each. In a browser, Pydantic writes no more than 49 levels.
TEXT, WHOLE, NULL = {"type": "string"}, {"type": "integer"}, {"type": "null"}
# Some of these are keywords too, and some differ only in their case.
NAMES = ("sku", "SKU", "id", "order_id", "type", "properties", "required", "items", "_x", "数量")
KEYWORDS = ("", "$defs", "$ref", "anyOf", "additionalProperties", "default", "description", "title")
LOOKS_LOOSE = {"type": "object", "properties": {"a": TEXT}}
LEAVES = (
    TEXT,
    {"type": "integer", "minimum": 0, "default": 0, "title": "Count"},
    {"type": "string", "format": "date", "description": "  The day. 日期"},
    {"type": "string", "enum": ["object", "b", "A"]},
    {"type": "boolean"},
    {"const": {"type": "object"}},
    {"$ref": "#/$defs/Item"},
    {"anyOf": [TEXT, WHOLE]},
    {"anyOf": [TEXT, NULL], "description": "May be null."},
    {"anyOf": [NULL, TEXT], "default": None},
    {"oneOf": [TEXT, NULL]},
    {"type": ["string", "null"]},
    {"enum": [None, 0, 1.0, False]},
    NULL,
    {},
    {"type": "array", "items": TEXT, "uniqueItems": True, "minItems": 0, "description": ""},
    {"$ref": "#/$defs/Item", "description": "Beside a reference."},
    {"default": LOOKS_LOOSE, "examples": [LOOKS_LOOSE], "enum": [LOOKS_LOOSE]},
    {"properties": {"a": TEXT}},  # With no such "type", these two are no objects.
    {"type": ["object", "null"], "properties": {"a": TEXT}},
)
CALL = {"items": [{"sku": "A17", "quantity": 2}], "reason": "damaged", "day": "2027-03-01"}
TEXTS = (
    "",
    " padded\n",
    "null",
    'a "null" word',
    "台灯 é 🙂",
    "MiXeD",
    "2",
    "```x```",
    long_text(),
    '{"a": null, "b": NaN,}',
    "cafe\u0301 \uff11 “a”",
    *(text for text in FRAGILE if "\ud83d" not in text),
)


class Wishes(BaseModel):
    wrapped: bool = False
    card: str = ""


def loose(**fields):
    return {"type": "object", "properties": fields, "required": list(fields)}


def closed(**fields):
    return loose(**fields) | {"additionalProperties": False}


def or_null(schema):
    if "anyOf" in schema:
        return schema if NULL in schema["anyOf"] else schema | {"anyOf": [*schema["anyOf"], NULL]}
    rest = {key: value for key, value in schema.items() if key != "description"}
    return {key: schema[key] for key in schema.keys() - rest.keys()} | {"anyOf": [rest, NULL]}


PLACES = {
    "field": lambda inner, make: make(a=TEXT, inner=inner),
    "items": lambda inner, make: make(rows={"type": "array", "items": inner}),
    "anyOf": lambda inner, make: make(either={"anyOf": [TEXT, make(), inner]}),
    "oneOf": lambda inner, make: make(either={"oneOf": [inner, TEXT]}),
    "$defs": lambda inner, make: make() | {"$defs": {"First": make(a=TEXT), "Unused": inner}},
    "$defs too": lambda inner, make: make(a=make() | {"$defs": {"Inner": inner}}),
    "both": lambda inner, make: make(a={"anyOf": [TEXT], "oneOf": [inner], "items": make()}),
    "root": lambda inner, make: {"type": "array", "items": {"type": "array", "items": inner}},
}


def random_object(rng, depth, optional):
    """An object's schema and its strict form. `optional` is the chance that a field is."""
    before, after, required = {}, {}, []
    for name in rng.sample(NAMES, rng.randint(1, 2 + depth)):
        old = new = rng.choice(LEAVES)
        if depth and rng.random() < 0.5:
            old, new = random_object(rng, depth - 1, optional)
            if rng.random() < 0.4:
                old, new = ({"type": "array", "items": each} for each in (old, new))
        is_optional = rng.random() < optional
        required += [] if is_optional else [name]
        before[name], after[name] = deepcopy(old), or_null(new) if is_optional else new
    rng.shuffle(required)
    about = rng.choice([{}, {"description": "An object.", "title": "T"}])
    extras = rng.choice([{}, *({"additionalProperties": x} for x in (True, False, TEXT))])
    listed = {"required": required} if required or rng.random() < 0.5 else {}
    return {"type": "object", "properties": before} | listed | about | extras, closed(
        **after
    ) | about


def check_strict(code, schema, expected):
    schema = json.loads(json.dumps(schema))
    kept = deepcopy(schema)
    call = attempt(code.make_strict, schema)
    call.returns(expected)
    call.expect_equal(schema, kept, "argument_kept")
    call.expect(call.value is not schema, "a_copy")
    if fields := expected.get("properties"):
        call.compare(list(call.value["properties"]), list(fields), repr(list(fields)))


@clause("15.1")
def test_an_object_in_every_place(code):
    for place in PLACES.values():
        check_strict(
            code, place(loose(b=TEXT, a=WHOLE), loose), place(closed(b=TEXT, a=WHOLE), closed)
        )


@clause("15.1")
def test_open_closed_and_empty_objects(code):
    for extras in (True, False, TEXT):
        schema = loose(inner=loose(a=TEXT)) | {"additionalProperties": extras}
        check_strict(code, schema, closed(inner=closed(a=TEXT)))
    check_strict(code, loose(b=TEXT, a=TEXT) | {"required": ["a", "b"]}, closed(b=TEXT, a=TEXT))
    check_strict(code, closed(a=TEXT), closed(a=TEXT))
    for leaf in LEAVES:
        check_strict(code, leaf, leaf)
        fields = dict.fromkeys(NAMES + KEYWORDS, leaf)
        check_strict(code, loose(**fields), closed(**fields))


@clause("15.1")
def test_an_objects_other_keywords_stay(code):
    other = {"$schema": "s", "title": "", "default": None, "minProperties": 0, "x-note": [{}]}
    other |= {"examples": [LOOKS_LOOSE], "definitions": {}, "$defs": {}}
    for place in PLACES.values():
        check_strict(
            code, place(loose(a=TEXT) | other, loose), place(closed(a=TEXT) | other, closed)
        )
    check_strict(code, loose(b=TEXT, a=TEXT) | {"required": [*"aba"]}, closed(b=TEXT, a=TEXT))
    for name in KEYWORDS + NAMES:
        check_strict(code, closed(**{name: loose(a=TEXT)}), closed(**{name: closed(a=TEXT)}))


@clause("15.1")
def test_each_call_makes_a_new_copy(code):
    schema = loose(a=TEXT)
    first = attempt(code.make_strict, schema)
    first.returns(closed(a=TEXT))
    first.value["required"] = ["changed by the caller"]
    attempt(code.make_strict, schema).returns(closed(a=TEXT))
    schema.update(loose(b=WHOLE))
    attempt(code.make_strict, schema).returns(closed(b=WHOLE))


@clause("15.1")
def test_schemas_of_every_size(code, rng):
    for depth in (0, 0, 1, 1, 2, 2, 3, 4):
        check_strict(code, *random_object(rng, depth, optional=0))
    deep, expected = loose(a=TEXT), closed(a=TEXT)
    for _ in range(DEEP):
        deep, expected = loose(inner=deep), closed(inner=expected)
    check_strict(code, deep, expected)
    wide = [f"field_{n}" for n in range(MANY)]
    schema = loose(**dict.fromkeys(wide, loose(a=TEXT)))
    check_strict(code, schema, closed(**dict.fromkeys(wide, closed(a=TEXT))))


@clause("15.2")
def test_an_optional_field_of_every_kind_in_every_place(code):
    for leaf in LEAVES:
        for listed in ({}, {"required": []}, {"additionalProperties": False}):
            schema = {"type": "object", "properties": {"a": leaf}} | listed
            check_strict(code, schema, closed(a=or_null(leaf)))
    fields = {"id": TEXT, "order_id": TEXT, "ORDER_ID": TEXT}
    inner = loose(**fields) | {"required": ["order_id"]}
    strict = closed(id=or_null(TEXT), order_id=TEXT, ORDER_ID=or_null(TEXT))
    for place in PLACES.values():
        check_strict(code, place(inner, loose), place(strict, closed))
    check_strict(code, loose(id=inner) | {"required": []}, closed(id=or_null(strict)))
    check_strict(code, loose(id=inner), closed(id=strict))


@clause("15.2")
def test_optional_fields_of_any_name_number_and_depth(code):
    names = [*NAMES, *KEYWORDS, *(f"field_{n}" for n in range(MANY))]
    for required in (names[::2], names[1:20:2] + names[20:]):
        fields = dict.fromkeys(names, or_null(TEXT)) | dict.fromkeys(required, TEXT)
        check_strict(
            code, loose(**dict.fromkeys(names, TEXT)) | {"required": required}, closed(**fields)
        )
    deep = expected = TEXT
    for _ in range(40):
        deep, expected = loose(inner=deep) | {"required": []}, closed(inner=or_null(expected))
    check_strict(code, deep, expected)


@clause("15.2")
def test_one_schema_that_is_used_for_several_fields(code):
    inner = loose(a=dict(TEXT))
    for shared, strict in ((dict(TEXT), TEXT), (inner, closed(a=TEXT))):
        call = attempt(code.make_strict, loose(a=shared, b=shared, c=shared) | {"required": ["b"]})
        call.returns(closed(a=or_null(strict), b=strict, c=or_null(strict)))


@clause("15.2")
def test_mixtures_of_optional_and_required(code, rng):
    for depth in (0, 0, 1, 1, 1, 2, 2, 2, 3, 3, 4):
        check_strict(code, *random_object(rng, depth, optional=0.5))


@clause("15.3")
def test_a_dict_in_every_place(code):
    others = [{}, {"required": []}, {"required": ["a"]}, {"patternProperties": {"^a": TEXT}}]
    others += [{"anyOf": [loose(a=TEXT)]}, {"$ref": "#/$defs/Item"}, {"maxProperties": 0}]
    others += [{"required": [], "additionalProperties": False}, {"default": {}}]
    for extras in (*others, *({"additionalProperties": x} for x in (True, False, WHOLE, {}))):
        mapping = {"type": "object"} | extras
        places = [place(mapping, loose) for place in PLACES.values()]
        for schema in (mapping, loose(a=mapping) | {"required": []}, *places):
            kept = deepcopy(schema)
            call = attempt(code.make_strict, given := deepcopy(schema))
            call.raises(SchemaError)
            call.expect_equal(given, kept, "argument_kept")


@clause("15.3")
def test_an_object_with_no_fields_is_no_dict(code):
    check_strict(code, {"type": "object", "properties": {}}, closed())
    for extras in ({}, *({"additionalProperties": x} for x in (True, False, WHOLE))):
        empty = {"type": "object", "properties": {}} | extras
        for place in PLACES.values():
            check_strict(code, place(empty, loose), place(closed(), closed))


@clause("15.3")
def test_a_dict_that_is_far_in(code):
    deep = {"type": "object"}
    for _ in range(DEEP):
        deep = closed(inner=deep)
    wide = loose(**{f"field_{n}": loose() for n in range(MANY)}, last={"type": "object"})
    for schema in (deep, wide):
        attempt(code.make_strict, schema).raises(SchemaError)


def random_box(rng, depth):
    """A box as a model might send it, and the `Box` that it means."""
    sent = {"label": phrase(rng)}
    meant = dict(sent)
    for name, value in (("fragile", rng.random() < 0.5), ("kilos", rng.choice([0.0, 0.1, 2e-9]))):
        way = rng.choice(["given", "null", "missing"])
        sent |= {"given": {name: value}, "null": {name: None}, "missing": {}}[way]
        meant |= {name: value} if way == "given" else {}
    if rng.random() < 0.7:
        sent["note"] = meant["note"] = rng.choice([None, "", phrase(rng)])
    counts = [rng.choice([None, 1, 7, 10**20]) for _ in range(rng.randint(0, 2))]
    sent["items"] = [{"sku": "A17", "quantity": n} for n in counts]
    meant["items"] = [Item(sku="A17", quantity=n or 1) for n in counts]
    inner = [random_box(rng, depth - 1) for _ in range(rng.randint(1, 2) if depth else 0)]
    sent["boxes"], meant["boxes"] = [x for x, _ in inner] or None, [x for _, x in inner]
    return sent, Box(**meant)


def check_read(code, form, sent, meant):
    for way in (json.dumps(sent), json.dumps(sent, ensure_ascii=False, indent=1) + "\n"):
        attempt(code.read_as, form, way).returns(meant)
    call = attempt(code.read_as, form, given := deepcopy(sent))
    call.returns(meant)
    call.expect_equal(given, sent, "argument_kept")


@clause("15.4")
def test_boxes_within_boxes(code, rng):
    form = TypeAdapter(Box)
    for depth in (0, 0, 0, 1, 1, 2, 3, 5):
        check_read(code, form, *random_box(rng, depth))


@clause("15.4")
def test_nulls_falsy_values_and_awkward_text(code):
    form = TypeAdapter(Box)
    nulls = dict.fromkeys(["fragile", "kilos", "note", "items", "boxes"])
    check_read(code, form, {"label": "a", **nulls}, Box(label="a", note=None))
    check_read(code, form, {"label": "a"}, Box(label="a"))
    falsy = {"label": "", "fragile": False, "kilos": 0, "note": "", "items": []}
    check_read(code, form, falsy, Box(**falsy))
    for text in TEXTS:
        check_read(code, form, {"label": text, "note": text}, Box(label=text, note=text))
    sent, meant = {"amount": "0.10", "paid_on": None}, PaidOrNot(amount="0.10", paid_on=None)
    check_read(code, TypeAdapter(PaidOrNot), sent, meant)


@clause("15.4")
def test_a_value_of_each_type_alone_and_in_a_list(code):
    moment = datetime(2027, 3, 1, 9, 30, tzinfo=UTC)
    for hint, sent, meant in [
        *((int, n, n) for n in (0, -1, 2**53 + 1, 10**30)),
        *((float, x, float(x)) for x in (2, 0.1 + 0.2, 1e-300, 1e22)),
        *((int | float | bool | str | None, x, x) for x in (1, 1.0, True, "1", None, "null")),
        *((Decimal, x, Decimal(str(x))) for x in ("0.1234567890123456789012", 12.5)),
        (datetime, "2027-03-01T09:30:00Z", moment),
        (UUID, str(UUID(int=1)), UUID(int=1)),
        (set[int], [2, 1], {1, 2}),
        (list[int | None], [None, 0, None, 0], [None, 0, None, 0]),
        (dict[str, int | None], {"b": None, "a": 0}, {"b": None, "a": 0}),
        (Item | Wishes, {"card": None, "wrapped": True}, Wishes(wrapped=True)),
        (Item | None, {"sku": "", "quantity": None}, Item(sku="")),
        (Literal["a", None], None, None),
        (list[str], CODE_LIKE, CODE_LIKE),
        (list[int], [*range(MANY)], [*range(MANY)]),
    ]:
        kind = create_model("Answer", one=(hint, "the default"), many=(list[hint], ...))
        check_read(
            code, TypeAdapter(kind), {"one": sent, "many": [sent]}, kind(one=meant, many=[meant])
        )


@clause("15.4")
def test_each_reading_is_made_once_and_afresh(code):
    kind = create_model("Count", n=(Annotated[int, AfterValidator(lambda n: n + 1)], ...))
    check_read(code, TypeAdapter(kind), {"n": 1}, kind(n=1))
    form = TypeAdapter(Box)
    for sent in ['{"label": "a"}', {"label": "a"}] * 2:
        (call := attempt(code.read_as, form, sent)).returns(Box(label="a"))
        call.value.label = "changed by the caller"
    sent, meant = {"label": "a", "kilos": None}, Box(label="a")
    for _ in range(BOXES):
        sent, meant = {"label": "a", "boxes": [sent]}, Box(label="a", boxes=[meant])
    check_read(code, form, sent, meant)


@clause("15.4")
def test_a_functions_arguments(code, rng):
    form, day = code.form_of(book_return), date(2027, 1, 1) + timedelta(rng.randrange(999))
    for count, floor in ((0, None), (1, 0), (300, -3)):
        sent = {"items": [{"sku": f"A{n}", "quantity": None} for n in range(count)], "floor": floor}
        meant = {"items": [Item(sku=f"A{n}") for n in range(count)]}
        meant |= {"reason": Reason.UNWANTED, "day": day} | (
            {} if floor is None else {"floor": floor}
        )
        check_read(code, form, sent | {"reason": "unwanted", "day": str(day)}, meant)

    def list_orders(page: int = 1): ...

    for blank in ("", " \n", "{}", {}):
        attempt(code.read_as, code.form_of(list_orders), blank).returns({})


NEAR_MISSES = [
    *({"floor": x} for x in ("2", True, False, 2.0, 2.5, "", [])),
    *({"day": x} for x in (None, "1 March", "2027-02-30", 86400, "2027-03-01T00:00:00", "")),
    *({"reason": x} for x in (None, "DAMAGED", " damaged", "broken", 0)),
    *({"items": x} for x in (None, [None], {"sku": "A17"}, '[{"sku": "A17"}]', [{}])),
    *({"items": [{"sku": "A17"}, {"sku": "B40", "quantity": x}]} for x in ("2", True, 0, 2.0)),
    *({"items": [{"sku": "A17", "qty": x}]} for x in (2, None)),
    *({name: x} for name in ("Floor", "_note", "楼层", "", "floor ") for x in (2, None)),
    *({name: "a"} for name in LOADED_NAMES if name not in CALL),
    *({"other": x} for x in FALSY),
    *({"floor": x} for x in ("null", "None", [2], {})),
    {"items": [*[{"sku": "A17"}] * MANY, {"sku": "A17", "quantity": "2"}]},
    {"items": [{"sku": 17}]},
    {"floor": "2", "items": [{"sku": "A17", "quantity": None}]},
]
NO_OBJECTS = (
    *("{", "[]", "null", '"text"', "3", "", "{}", '{"sku": "a"} and more', "{'sku': 'a'}"),
    *('{"sku": "a", "sku": "b"}', '{"sku": "\\ud83d"}', '```json\n{"sku": "a"}\n```'),
    *('[{"sku": "a"}]', json.dumps('{"sku": "a"}'), "[" * 5000, None, [], 0, {}),
    *('{"sku": "a",}', '{"sku": "a"', '\ufeff{"sku": "a"}', '<think>a</think>{"sku": "a"}'),
    *(
        '{"sku": "a", "sku": "a"}',
        '{"sku": "a"}{"sku": "a"}',
        '{"sku": "a\nb"}',
        '\u3000{"sku": "a"}',
    ),
    *({"sku": "\ud83d"}, [{"sku": "a"}], {"arguments": {"sku": "a"}}),
)


@clause("15.5")
def test_each_near_miss(code):
    form = code.form_of(book_return)
    for change in NEAR_MISSES:
        attempt(code.read_as, form, json.dumps(CALL | change)).raises(Refused)
        attempt(code.read_as, form, CALL | change).raises(Refused)
    for name in CALL:
        attempt(code.read_as, form, {key: CALL[key] for key in CALL if key != name}).raises(Refused)


@clause("15.5")
def test_what_is_no_json_object(code):
    item, box = TypeAdapter(Item), TypeAdapter(Box)
    for sent in NO_OBJECTS:
        attempt(code.read_as, item, sent).raises(Refused)
    for field in (
        '"kilos": NaN',
        '"kilos": 1e999',
        '"kilos": "1.5"',
        '"fragile": "no"',
        '"fragile": 1',
    ):
        attempt(code.read_as, box, f'{{"label": "a", {field}}}').raises(Refused)
    attempt(code.read_as, box, {"label": "a", "kilos": float("nan")}).raises(Refused)
    for sent in (None, [], 0, False, "null"):
        attempt(code.read_as, TypeAdapter(Wishes), sent).raises(Refused)


@clause("15.5")
def test_a_models_own_settings_loosen_nothing(code):
    def ping(): ...

    class Easy(BaseModel, extra="allow", strict=False):
        count: int = 0

    class Outer(BaseModel, extra="ignore"):
        inner: Easy = Easy()

    for sent in ({"count": "1"}, {"other": 1}, {"count": 1.0}):
        attempt(code.read_as, TypeAdapter(Easy), sent).raises(Refused)
        attempt(code.read_as, TypeAdapter(Outer), {"inner": sent}).raises(Refused)
    for sent in ('{"a": 1}', {"a": None}, "[]", "null", "{", None):
        attempt(code.read_as, code.form_of(ping), sent).raises(Refused)


@clause("15.5")
def test_a_near_miss_after_a_good_call(code):
    form = TypeAdapter(Item)
    attempt(code.read_as, form, {"sku": "a", "quantity": 1}).returns(Item(sku="a"))
    for quantity in (True, 1.0, "1", True):
        attempt(code.read_as, form, {"sku": "a", "quantity": quantity}).raises(Refused)


class Period(BaseModel):
    first: int
    last: int

    @model_validator(mode="after")
    def in_order(self):
        if self.last < self.first:
            raise ValueError("it ends before it begins")
        return self


MORE_OF_A_PATH = re.compile(r"(?a)\.?\w")


def end_of(path, text):
    """Where the path first stands whole: items.1 is not in items.10, or in items.1.sku."""
    start = text.find(path)
    while path and start >= 0 and MORE_OF_A_PATH.match(text, start + len(path)):
        start = text.find(path, start + 1)
    return start + len(path) if start >= 0 else None


def check_faults(call, form, sent):
    """Each path is there, and its message follows it."""
    text = str(call.raises(Refused))
    with pytest.raises(ValidationError) as caught:
        form.validate_json(json.dumps(sent), strict=True, extra="forbid")
    faults = [(".".join(map(str, each["loc"])), each["msg"]) for each in caught.value.errors()]
    for path, message in faults:
        if (end := end_of(path, text)) is None:
            call.expect(False, "path", got=text, path=path)
        escaped = (repr(message), json.dumps(message), json.dumps(message, ensure_ascii=False))
        if all(text.find(each, end) < 0 for each in (message, *(x[1:-1] for x in escaped))):
            call.expect(False, "message", got=text, path=path, message=message)
    call.expect("errors.pydantic.dev" not in text, "no_links", got=text)


@clause("15.6")
def test_few_faults_and_many(code, rng):
    form = code.form_of(book_return)
    mistakes = [{"sku": 1}, {"sku": "a", "quantity": 0}, {"sku": "a", "数量": 1}, {}, "A17"]
    for count in (1, 2, 3, 7, MANY):
        sent = CALL | {"items": [rng.choice(mistakes) for _ in range(count)]}
        check_faults(attempt(code.read_as, form, json.dumps(sent)), form, sent)
    for sent in (
        {},
        {"items": [{"sku": 1, "quantity": 0}], "reason": "x", "day": "x", "floor": "x", "Extra": 1},
        CALL | {"items": [{"sku": 1}, {"sku": "a"}, {"sku": 1}]},
        CALL | {"items": [{"sku": "a"}, "A17", *[{"sku": "a"}] * 8, "A17"]},
        CALL | {"reason": None, "day": "x", "Extra": 1},
        *(CALL | {name: 1} for name in ("a b", "a[0]", "__root__", "it's", "楼层", "x" * 300)),
    ):
        check_faults(attempt(code.read_as, form, sent), form, sent)


@clause("15.6")
def test_a_deep_fault_and_one_with_no_path(code):
    sent = {"label": 1}
    for _ in range(BOXES):
        sent = {"label": "a", "boxes": [{"label": "b"}, sent]}
    for form, each in ((TypeAdapter(Box), sent), (TypeAdapter(Period), {"first": 2, "last": 1})):
        check_faults(attempt(code.read_as, form, json.dumps(each)), form, each)


def refusing(*faults):
    """A form that finds these faults, each a (loc, msg), in anything."""

    def refuse(value):
        lines = [
            {"type": PydanticCustomError("own", "{text}", {"text": text}), "loc": loc, "input": 0}
            for loc, text in faults
        ]
        raise ValidationError.from_exception_data("Own", lines)

    return TypeAdapter(Annotated[Wishes, AfterValidator(refuse)])


@clause("15.6")
def test_faults_that_share_a_path_and_messages_of_any_kind(code):
    odd = [
        "One.\n  Two.",
        "数量 'a' \"b\" \\",
        "{a} %s [type=x]",
        "See https://shop.example/a.",
        long_text(),
    ]
    for faults in (
        [(("card",), "too short"), (("card",), "has no digit"), (("card",), "short")],
        [(("card",), "too short"), (("to",), "unknown"), (("card",), "has no digit")],
        [((), "too early"), ((), "too late")],
        [(("card",), "too short"), ((), "too early"), ((0,), "is the first")],
        [(("a", 0, "b"), "is inside"), (("a", 0), "is outside"), (("a",), "is further out")],
        *([(loc, text)] for text in odd for loc in ((), ("card",))),
    ):
        form = refusing(*faults)
        check_faults(attempt(code.read_as, form, "{}"), form, {})
    form, sent = TypeAdapter(create_model("Either", a=(int | Item | list[str], ...))), {"a": {}}
    check_faults(attempt(code.read_as, form, sent), form, sent)


def named(name, doc):
    def function(order_id: str):
        return order_id

    function.__name__, function.__doc__ = name, doc
    return function


def parsing(made, sent):
    def parse(sent):
        return made.parse(sent)

    parse.__name__ = f"tool({made.name}).parse"
    return attempt(parse, sent)


def check_tool(code, function, name, description, parameters):
    call = attempt(code.tool, function)
    made = call.value
    call.expect(isinstance(made, code.TypedTool), "typed_tool")
    for field, value in (("name", name), ("description", description), ("parameters", parameters)):
        call.expect_equal(getattr(made, field), value, "field", name=field)
    call.expect(made.function is function, "same_function", got=made.function)
    return made


@clause("15.7")
def test_names_and_docstrings(code, rng):
    long = " ".join(word for _ in range(400) for word in phrase(rng).split())
    for name, doc, description in [
        ("a", "x", "x"),
        ("getOrder_V2", "查询订单。", "查询订单。"),
        ("_look-up_", "One.\n\n    Two:\n        three.\n    ", "One.\n\nTwo:\n    three."),
        ("2fa", "\n    On the next line.\n", "On the next line."),
        ("n" * 64, long, long),
        ("a", "The same name again.", "The same name again."),
        ("__x__", "A space ends it. ", "A space ends it. "),
        ("-", "0", "0"),
        ("7", "One\n\ttwo.\n\n\n\tThree  {a}.", "One\ntwo.\n\n\nThree  {a}."),
        (
            "_",
            sections := "Find.\n\nArgs:\n    order_id: Its id.\n\n:return: It.\n>>> f()",
            sections,
        ),
        ("tool_find_async", long_text(), long_text()),
    ]:
        check_tool(code, named(name, doc), name, description, closed(order_id=TEXT))


@clause("15.7")
def test_methods_partials_and_other_functions(code):
    def find(db, order_id: str, *, customer: str = "anyone"):
        """Find it."""

    class Desk:
        def find(self, order_id: "str"):
            """Find it."""

    class Branch(Desk):
        def find(self, order_id: str): ...

    @wraps(Desk().find)
    def logged(*args, **kwargs): ...

    async def later(order_id: str):
        """Find it."""

    for function in (Desk().find, Branch().find, logged, partial(find, None, customer="ada")):
        made = check_tool(code, function, "find", "Find it.", closed(order_id=TEXT))
        parsing(made, '{"order_id": "o7"}').returns({"order_id": "o7"})
        parsing(made, '{"order_id": "o7", "customer": "bo"}').raises(Refused, "customer")
    check_tool(code, later, "later", "Find it.", closed(order_id=TEXT))


@clause("15.7")
def test_the_original_is_what_original_gives(code):
    @wraps(named("inner", "The inner one."))
    def renamed(**arguments): ...

    renamed.__name__, renamed.__doc__ = "find", "Find it."
    labelled = partial(named("find", "Find it."))
    labelled.__name__, labelled.__doc__ = "label", "A label."
    for function in (renamed, labelled, partial(labelled), partial(renamed)):
        check_tool(code, function, "find", "Find it.", closed(order_id=TEXT))


@clause("15.7")
def test_one_function_makes_several_tools(code):
    def find(form: str, sent: str, self: str):
        """Find it."""

    for function, names in [
        (find, ["form", "sent", "self"]),
        (partial(find, "a"), ["sent", "self"]),
        (partial(find, sent="a"), ["form", "self"]),
        (find, ["form", "sent", "self"]),
    ]:
        made = check_tool(code, function, "find", "Find it.", closed(**dict.fromkeys(names, TEXT)))
        for _ in range(2):
            call = parsing(made, json.dumps(dict.fromkeys(names, "a")))
            call.returns(dict.fromkeys(names, "a"))
            call.value.clear()


@clause("15.7")
def test_no_setting_loosens_the_schema_or_the_gate(code):
    def count(n: int = 1, note: str | None = "none"):
        """Count."""

    strict = closed(n=or_null(WHOLE), note=or_null(TEXT))
    for settings in ({}, {"strict": False}, {"reads_only": True, "idempotent": True}):
        call = attempt(code.tool, count, **settings)
        call.expect_equal(call.value.parameters, strict, "field", name="parameters")
        parsing(call.value, {"n": None, "note": None}).returns({"note": None})
        parsing(call.value, " ").returns({})
        parsing(call.value, {"n": "1", "other": 1}).raises(Refused, "integer", "other")
        for sent in (None, [], "null", '{"n": 1, "n": 2}', "```json\n{}\n```"):
            parsing(call.value, sent).raises(Refused)


@clause("15.7")
def test_each_tool_has_its_own_gate_which_runs_nothing(code):
    ran = []

    def pack(item: Item, count: Annotated[int, Field(description="How many.")] = 3):
        """Pack it."""
        ran.append(item)

    def ping():
        """Ping."""
        ran.append("ping")

    item = closed(sku=TEXT, quantity=or_null(WHOLE | {"minimum": 1}))
    count = or_null(WHOLE | {"description": "How many."})
    schema = closed(item={"$ref": "#/$defs/Item"}, count=count) | {"$defs": {"Item": item}}
    packing = check_tool(code, pack, "pack", "Pack it.", schema)
    pinging = check_tool(code, ping, "ping", "Ping.", closed())
    sent = {"item": {"sku": "A17", "quantity": None}, "count": None}
    for way in (sent, json.dumps(sent), json.dumps(sent)):
        parsing(packing, way).returns({"item": Item(sku="A17")})
        parsing(packing, sent | {"count": "2"}).raises(Refused, "count")
        parsing(pinging, way).raises(Refused, "item")
    call = parsing(pinging, "")
    call.returns({})
    call.expect(not ran, "nothing_run", got=ran)


@clause("15.7")
def test_settings(code):
    defaults = {"strict": True, "reads_only": False, "timeout": 30.0}
    defaults |= {"needs_approval": False, "idempotent": False}
    rule = {"needs_approval": lambda arguments, messages: True}
    every = {"reads_only": True, "timeout": 0.5, "needs_approval": True, "idempotent": True}
    alone = [{name: value} for name, value in every.items()] + [{"timeout": 86_400.5}]
    for settings in (every, {}, {"timeout": 0, "strict": False}, rule, *alone, {}):
        call = attempt(code.tool, book_return, **settings)
        for name, value in (defaults | settings).items():
            call.expect_equal(getattr(call.value, name, None), value, "field", name=name)


@clause("15.8")
def test_bad_names_and_docstrings(code):
    names = ("<lambda>", "查询", "find_é", "find order", "find.order", "find\n", "n" * 65, "")
    for name in (*names, " find", "\nfind", "find\uff11", "a/b", "a$", "_" + "n" * 64):
        attempt(code.tool, named(name, "Find it.")).raises(SchemaError)
        attempt(code.tool, partial(named(name, "Find it."))).raises(SchemaError)
    for doc in (None, "", "   ", "\n    \n    ", *SPACES, "\n\u3000\n\t\n"):
        function = named("has_a_blank_docstring" if doc else "has_no_docstring", doc)
        attempt(code.tool, function).raises(SchemaError)
        attempt(code.tool, function, strict=False, reads_only=True).raises(SchemaError)
        attempt(code.tool, labelled := partial(function, "o7")).raises(SchemaError)
        labelled.__doc__ = "This is not the original's."
        attempt(code.tool, labelled).raises(SchemaError)
    attempt(code.tool, named("find order", "Find it."), strict=False).raises(SchemaError)


@clause("15.8")
def test_what_is_no_function_and_a_method_with_no_docstring(code):
    class Desk:
        """A desk."""

        def __call__(self, order_id: str):
            """Find it."""

        def find(self, order_id: str): ...

    for function in (Desk, Desk(), partial(Desk), Desk().find):
        attempt(code.tool, function).raises(SchemaError)


@clause("15.8")
def test_hints_that_make_no_strict_schema(code):
    def has_no_hint(order_id): ...
    def takes_any_keyword(**options: str): ...
    def takes_a_dict(counts: dict[str, int]): ...
    def takes_optional_dicts(rows: list[dict[str, int]] | None = None): ...
    def takes_anything(value: Any): ...
    def takes_a_tuple(pair: tuple[int, str]): ...
    def takes_any_number(*ids: str): ...
    def takes_a_courier(courier: Courier): ...

    for function in (
        has_no_hint,
        takes_any_keyword,
        takes_a_dict,
        takes_optional_dicts,
        takes_anything,
        takes_a_tuple,
        takes_any_number,
        takes_a_courier,
    ):
        function.__doc__ = "Do it."
        attempt(code.tool, function).raises(SchemaError)
        attempt(code.tool, function, strict=False, reads_only=True).raises(SchemaError)


@dataclass
class Parcel:
    day: date
    weight: Decimal


class Courier:
    def __str__(self):
        return "Bo's van"

    def __repr__(self):
        return "Courier()"


class Unprintable:
    def __init__(self, error):
        self.error = error

    def __str__(self):
        raise self.error

    def __repr__(self):
        return f"<a value whose str() raises {self.error.__name__}>"


def compact(value):
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


@clause("15.9")
def test_texts_stay_as_they_are(code, rng):
    for text in (*TEXTS, '{"a": NaN}', "half \ud83d", phrase(rng)):
        attempt(code.result_text, text).returns(text)
    for kind in (StrEnum("State", {"PAID": "paid"}), Enum("State", {"PAID": "paid"}, type=str)):
        attempt(code.result_text, kind.PAID).returns("paid")
        attempt(code.result_text, [kind.PAID]).returns('["paid"]')
    attempt(code.result_text, type("Markup", (str,), {})("<b>")).returns("<b>")


@clause("15.9")
def test_pydantic_decides_how_each_value_is_written(code):
    aliased = create_model("Aliased", order_id=(str, Field(alias="orderId")))(orderId="o7")
    values = [b"", b"paid", bytearray(b"a"), (), set(), frozenset([1]), -0.0, 1e22, 1e-7, 1, 1.0]
    values += [True, timedelta(days=1, seconds=1), Decimal("1E+3"), Decimal("NaN"), aliased]
    values += [IntEnum("Floor", {"GROUND": 0}).GROUND, ValueError("no"), range(3), Courier]
    values += [Box(label="a", kilos=float("nan")), {None: 1, 2: 3, (4, 5): 6}, {Courier(): 1}]
    values += [[long_text()], [*CODE_LIKE], dict.fromkeys(LOADED_NAMES, "a"), {"error": "no"}]
    for value in (*values, *([each] for each in values)):
        written = to_json(value, inf_nan_mode="strings", fallback=str).decode()
        attempt(code.result_text, value).returns(written)
    attempt(code.result_text, (n for n in (1, Courier()))).returns('[1,"Bo\'s van"]')
    rows = []
    for written in ("[]", "[0]"):
        attempt(code.result_text, rows).returns(written)
        rows.append(0)


@clause("15.9")
def test_each_kind_of_value_alone_and_nested(code, rng):
    day, fee = date(2027, 1, 1) + timedelta(rng.randrange(999)), f"{rng.randrange(10**20)}.10"
    plain = (None, False, True, 0, 0.0, 0.1, [], {}, 10**30, ["台灯 🙂", ""], {"b": None, "a": 0})
    for value, written in [
        *zip(plain, plain, strict=True),
        (Decimal(fee), fee),
        (Decimal("0.00"), "0.00"),
        (day, str(day)),
        (datetime(2027, 3, 1, 9, 30, tzinfo=UTC), "2027-03-01T09:30:00Z"),
        (Reason.DAMAGED, "damaged"),
        (UUID(int=1), str(UUID(int=1))),
        ({7}, [7]),
        ((1, "a"), [1, "a"]),
        ({day: 1}, {str(day): 1}),
        (
            Receipt(units=0, fee=fee, collect_on=day),
            {"units": 0, "fee": fee, "collect_on": str(day)},
        ),
        (PaidOrNot(amount=1, paid_on=None), {"amount": "1", "paid_on": None}),
        (Item(sku="A17"), {"sku": "A17", "quantity": 1}),
        (Parcel(day, Decimal(fee)), {"day": str(day), "weight": fee}),
        (float("nan"), "NaN"),
        ([float("inf"), float("-inf"), "NaN"], ["Infinity", "-Infinity", "NaN"]),
        (Courier(), "Bo's van"),
        (
            [Courier(), float("nan"), Item(sku="a")],
            ["Bo's van", "NaN", {"sku": "a", "quantity": 1}],
        ),
        (list(range(20_000)), list(range(20_000))),
    ]:
        attempt(code.result_text, value).returns(compact(written))
        attempt(code.result_text, {"rows": [value]}).returns(compact({"rows": [written]}))


@clause("15.9")
def test_what_pydantic_cannot_write(code):
    circle = []
    circle.append(circle)

    class Rows:
        def __iter__(self):
            return self

        def __next__(self):
            raise OSError

    deep = []
    for _ in range(300):
        deep = [deep]
    errors = (KeyError, OSError, RuntimeError)
    for value in (
        circle,
        deep,
        b"\xff",
        {"a": "half \ud83d", "b": Decimal(1)},
        Rows(),
        *map(Unprintable, errors),
    ):
        attempt(code.result_text, value).returns(as_text(value))
        attempt(code.result_text, [1, value]).returns(as_text([1, value]))


WRAPPINGS = ("{}", " \n{}\n", "```json\n{}\n```", "```\n{}\n```\n", "<think>a {{}}</think>\n{}")
BOTH = "<think>\nHm.\n</think>\n```json\n{}\n```"


@clause("15.10")
def test_an_answer_in_each_wrapping(code, rng):
    for depth, wrapping in enumerate((*WRAPPINGS, BOTH)):
        sent, meant = random_box(rng, depth // 2)
        attempt(code.read_answer, Box, wrapping.format(json.dumps(sent))).returns(meant)
        attempt(code.read_answer, Wishes, wrapping.format("{}")).returns(Wishes())
    for text in (*TEXTS, "<think>a</think>"):
        sent = json.dumps({"card": text, "wrapped": None}, ensure_ascii=False)
        attempt(code.read_answer, Wishes, sent).returns(Wishes(card=text))
    for hint, value in ((int, 1), (str, "a")):
        kind = create_model("Answer", value=(hint, ...))
        attempt(code.read_answer, kind, json.dumps({"value": value})).returns(kind(value=value))


@clause("15.10")
def test_the_wrapping_alone_comes_off_and_each_answer_is_new(code):
    class Found(BaseModel):
        card: str = ""

        def __bool__(self):
            return False

    for wrapping in (*WRAPPINGS, BOTH, "\u3000{}\xa0", "```json\r\n{}\r\n```"):
        for text in ("</think> ```", "```json\n{}\n```", "", ""):
            call = attempt(code.read_answer, Found, wrapping.format(json.dumps({"card": text})))
            call.returns(Found(card=text))
            call.value.card = "changed by the caller"


@clause("15.10")
def test_no_answer_is_not_an_answer_of_defaults(code):
    blanks = [each.format(blank) for each in (*WRAPPINGS, BOTH) for blank in ("", " \u3000\n")]
    for text in (None, *SPACES, *blanks, "```json\n```", "<think></think>"):
        attempt(code.read_answer, Wishes, text).raises(Refused)


@clause("15.10")
def test_an_answer_that_does_not_fit(code):
    for text in (
        *("Sorry, I can't.", 'Here it is: {"card": "a"}', '{"card": "a"} Done.', '{"card": "a'),
        *("null", "[]", '{"wrapped": "yes"}', '{"wrapped": 1}', '{"colour": "red"}'),
        *('{"card": "a", "card": "b"}', '```json\n{"wrapped": "true"}\n```'),
        *("<think>a</think><think>b</think>{}", "```\n```json\n{}\n```\n```", "<think>{}"),
        *("```json\n{}", "```python\n{}\n```", "Here:\n```json\n{}\n```", "{}\n{}", '"{}"', "[{}]"),
        *('{"colour": null}', '{"answer": {}}', '{"card": "\\ud83d"}', '{"card": 0}', "0"),
    ):
        attempt(code.read_answer, Wishes, text).raises(Refused)
    call = attempt(code.read_answer, Paid, '{"amount": true, "paid_on": null}')
    call.raises(Refused, "amount", "paid_on")
    form, sent = TypeAdapter(Box), {"items": [{"sku": "a", "quantity": "2", "qty": 2}] * 40}
    check_faults(attempt(code.read_answer, Box, BOTH.format(json.dumps(sent))), form, sent)

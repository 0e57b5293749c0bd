"""Lesson 15's examples. The models and `book_return` are in lessons/worlds/returns.py."""

import json
from datetime import date
from decimal import Decimal

import pytest
from pydantic import TypeAdapter

from callcheck.grading import attempt
from lessons.worlds.returns import Box, Item, Paid, Reason, Receipt, book_return, refund
from solution.l03_tool_gate import Refused, SchemaError

clause = pytest.mark.clause
TEXT, NULL = {"type": "string"}, {"type": "null"}
CALL = {"items": [{"sku": "A17", "quantity": 2}], "reason": "damaged", "day": "2027-03-01"}


def closed(**fields):
    rules = {"required": list(fields), "additionalProperties": False}
    return {"type": "object", "properties": fields, **rules}


@clause("15.1")
def test_an_object_and_one_in_its_definitions(code):
    item = {"type": "object", "properties": {"sku": TEXT}, "required": ["sku"]}
    link = {"$ref": "#/$defs/Item"}
    schema = {"type": "object", "properties": {"item": link}, "required": ["item"]}
    call = attempt(code.make_strict, schema | {"$defs": {"Item": item}})
    call.returns(closed(item=link) | {"$defs": {"Item": closed(sku=TEXT)}})


@clause("15.2")
def test_an_optional_note(code):
    schema = {"type": "object", "properties": {"sku": TEXT, "note": TEXT}, "required": ["sku"]}
    attempt(code.make_strict, schema).returns(closed(sku=TEXT, note={"anyOf": [TEXT, NULL]}))


@clause("15.3")
def test_a_dict_of_counts(code):
    counts = {"type": "object", "additionalProperties": {"type": "integer"}}
    attempt(code.make_strict, closed(counts=counts)).raises(SchemaError)


@clause("15.4")
def test_a_model_an_enum_and_a_date(code):
    items = [Item(sku="A17", quantity=2)]
    call = attempt(code.read_as, code.form_of(book_return), json.dumps(CALL))
    call.returns({"items": items, "reason": Reason.DAMAGED, "day": date(2027, 3, 1)})


@clause("15.4")
def test_a_null_keeps_the_default(code):
    call = attempt(code.read_as, TypeAdapter(Item), '{"sku": "A17", "quantity": null}')
    call.returns(Item(sku="A17", quantity=1))


@clause("15.5")
@pytest.mark.parametrize("sent", ['{"sku": "A17", "quantity": "2"}', '{"sku": "A17", "qty": 2}'])
def test_nearly_right(code, sent):
    attempt(code.read_as, TypeAdapter(Item), sent).raises(Refused)


@clause("15.6")
def test_two_faults(code):
    sent = json.dumps(CALL | {"items": [{"quantity": 2}], "reason": "broken"})
    call = attempt(code.read_as, code.form_of(book_return), sent)
    call.raises(Refused, "items.0.sku", "Field required", "reason", "'damaged' or 'unwanted'")


@clause("15.7")
def test_the_refund_tool(code):
    call = attempt(code.tool, refund)
    made = call.value
    call.expect(isinstance(made, code.TypedTool), "typed_tool")
    call.expect_equal(made.name, "refund", "field", name="name")
    call.expect_equal(made.description, refund.__doc__, "field", name="description")
    call.expect_equal(made.parameters.get("additionalProperties"), False, "closed")

    def parse(sent):
        return made.parse(sent)

    parsed = attempt(parse, '{"order_id": "o7", "amount": "12.50"}')
    parsed.returns({"order_id": "o7", "amount": Decimal("12.50")})


@clause("15.8")
def test_no_docstring(code):
    def has_no_docstring(order_id: str):
        return order_id

    attempt(code.tool, has_no_docstring).raises(SchemaError)


@clause("15.9")
def test_a_receipt(code):
    receipt = Receipt(units=2, fee=Decimal("4.50"), collect_on=date(2027, 3, 1))
    attempt(code.result_text, receipt).returns('{"units":2,"fee":"4.50","collect_on":"2027-03-01"}')


@clause("15.9")
def test_a_text(code):
    attempt(code.result_text, "Booked.").returns("Booked.")


@clause("15.10")
def test_an_answer(code):
    call = attempt(code.read_answer, Paid, '{"amount": "12.50", "paid_on": "2027-03-01"}')
    call.returns(Paid(amount=Decimal("12.50"), paid_on=date(2027, 3, 1)))


@clause("15.10")
def test_no_answer(code):
    attempt(code.read_answer, Box, None).raises(Refused)

from functools import partial

import pytest

from lessons.cases.l15 import object_of, use


def list_orders(customer: str, page: int = 1) -> str:
    """List a customer's orders."""
    return f"{customer}, page {page}"


def test_a_closed_object_may_still_have_an_optional_field(code):
    schema = object_of("sku", "note", required=["sku"], additionalProperties=False)
    assert code.make_strict(schema)["required"] == ["sku", "note"]


def test_the_model_cannot_choose_what_a_partial_has_filled(code):
    with pytest.raises(code.Refused):
        use(code, partial(list_orders, customer="ada"), customer="bo")

from lessons.cases.l15 import object_of, use


def list_orders(customer: str, page: int = 1) -> str:
    """List a customer's orders."""
    return f"{customer}, page {page}"


def test_a_tool_and_a_schema(code):
    assert use(code, list_orders, customer="ada", page=None) == "ada, page 1"
    assert code.make_strict(object_of("sku", "note"))["required"] == ["sku", "note"]

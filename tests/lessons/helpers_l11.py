"""What lesson 11's example tests and hidden tests are built from."""

import pickle

from callcheck.grading import attempt


def call(call_id, warehouse):
    arguments = {"sku": "A17", "warehouse": warehouse}
    return {"kind": "call", "id": call_id, "name": "get_stock", "arguments": arguments}


def result(call_id, warehouse, available):
    found = {"sku": "A17", "warehouse": warehouse, "available": available, "snapshot": "s1"}
    return {"kind": "result", "call_id": call_id, "status": "ok", **found}


def failure(call_id):
    return {"kind": "result", "call_id": call_id, "status": "error"}


def final(warehouse, reserved=False):
    return {"kind": "final", "selected_warehouse": warehouse, "reserved": reserved, "content": "…"}


def look_up(call_id, warehouse, available):
    return [call(call_id, warehouse), result(call_id, warehouse, available)]


def checked(function, events, **facts):
    """One call of a checker, which must return sentences and leave its input alone."""
    given = pickle.loads(pickle.dumps([events, facts]))  # a deep copy, made quickly
    check = attempt(function, given[0], **given[1])
    problems = check.value
    sentences = isinstance(problems, list) and all(isinstance(p, str) for p in problems)
    check.expect(sentences, "sentences")
    if repr(given) != repr([events, facts]):
        check.expect_equal(given, [events, facts], "input_kept")
        order = list(given[1].get("stock", ()))
        check.expect_equal(order, list(facts.get("stock", ())), "input_kept")
    return check


def accepts(check, why):
    check.expect(not check.value, why)


def rejects(check, why, **blanks):
    check.expect(check.value, why, **blanks)

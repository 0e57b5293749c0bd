"""Lesson 1's rules, on generated task lists."""

from copy import deepcopy

import pytest

from callcheck.grading import attempt
from callcheck.worlds.tasks import random_tasks
from callcheck.worlds.values import afresh, json_value, sizes
from tests.lessons.test_l01 import expect_changes

clause = pytest.mark.clause

LOOK_ALIKES = [(1, True), (0, False), (1, 1.0), (0.0, False), ([], {}), (None, False), ("1", 1)]
UNEQUAL = [
    (1, 2),
    ("a", "A"),
    ([1, 2], [2, 1]),
    ([0], [0, 0]),
    ({}, {"a": None}),
    ({"a": 1}, {"b": 1}),
]


def cases(rng, smallest=1):
    """A list, one of its ids, and the list with that task done."""
    for size in sizes():
        before = random_tasks(rng, size + smallest - 1)
        after, index = deepcopy(before), rng.randrange(len(before))
        after[index]["done"] = True
        yield before, afresh(before[index]["id"]), afresh(after)


def buried(rng, pair, depth):
    """Two values that are alike but for `pair`, which sits `depth` levels down."""
    a, b = deepcopy(rng.sample(pair, 2))
    for _ in range(depth):
        x, y = json_value(rng, 0), json_value(rng, 0)
        a, b = rng.choice([([x, a, y], [x, b, y]), ({"x": x, "k": a}, {"x": x, "k": b})])
    return a, b


def reversed_keys(value):
    if isinstance(value, dict):
        return {key: reversed_keys(value[key]) for key in reversed(value)}
    return [reversed_keys(item) for item in value] if isinstance(value, list) else value


def containers(value):
    if isinstance(value, dict | list):
        yield value
        for part in value.values() if isinstance(value, dict) else value:
            yield from containers(part)


def near_misses(tasks):
    known = [task["id"] for task in tasks]
    near = [known[0][:-1], known[0] + "7", known[0].swapcase(), " " + known[0]]
    return [task_id for task_id in near if task_id not in known]


@clause("1.1")
def test_marks_any_task(code, rng):
    for before, target, after in cases(rng):
        attempt(code.mark_done, before, target).returns(after)


@clause("1.2")
def test_shares_nothing_at_any_depth(code, rng):
    for before, target, _ in cases(rng):
        kept = deepcopy(before)
        call = attempt(code.mark_done, before, target)
        call.expect_equal(before, kept, "input_kept")
        theirs = {id(part) for part in containers(before)}
        for part in containers(call.value):
            call.expect(id(part) not in theirs, "nothing_shared", part=part)


@clause("1.3")
def test_an_id_that_is_nearly_right(code, rng):
    attempt(code.mark_done, [], "t1").raises(ValueError, "t1")
    for before, _, _ in cases(rng):
        for unknown in near_misses(before):
            attempt(code.mark_done, before, unknown).raises(ValueError, unknown.strip())


@clause("1.4")
def test_nested_values(code, rng):
    for size in sizes():
        value = json_value(rng, size)
        attempt(code.same, value, afresh(reversed_keys(value))).returns(True)
        for pair in UNEQUAL:
            attempt(code.same, *buried(rng, pair, size - 1)).returns(False)
    attempt(code.same, list(range(300)), list(range(300))).returns(True)


@clause("1.5")
def test_nested_types(code, rng):
    for size in sizes():
        for pair in LOOK_ALIKES:
            attempt(code.same, *buried(rng, pair, size - 1)).returns(False)


@clause("1.6")
def test_any_right_result(code, rng):
    for before, target, after in cases(rng):
        attempt(code.check_result, before, reversed_keys(after), target).returns(True)


@clause("1.7")
def test_a_target_that_is_not_done(code, rng):
    for before, target, after in cases(rng):
        for flag in (False, 1, "true", None):
            wrong = [{**task, "done": flag} if task["id"] == target else task for task in after]
            attempt(code.check_result, deepcopy(before), wrong, target).returns(False)


@clause("1.7")
def test_a_damaged_field(code, rng):
    for before, target, after in cases(rng):
        for index in range(len(before)):
            old, new = deepcopy(before), deepcopy(after)
            pair = rng.choice(LOOK_ALIKES + UNEQUAL)
            old[index]["extra"], new[index]["extra"] = buried(rng, pair, rng.randint(0, 2))
            if rng.random() < 0.3:
                del rng.choice([old, new])[index]["extra"]
            attempt(code.check_result, old, new, target).returns(False)


@clause("1.7")
def test_a_damaged_list(code, rng):
    for before, target, after in cases(rng, smallest=2):
        stranger = {**after[0], "id": "new"}
        for wrong in (
            after[1:],
            after[:-1],
            after[::-1],
            [*after, stranger],
            [*after, after[-1]],
            [],
        ):
            attempt(code.check_result, deepcopy(before), deepcopy(wrong), target).returns(False)


@clause("1.8")
def test_a_target_that_never_existed(code, rng):
    attempt(code.check_result, [], [], "t1").returns(False)
    for before, _, _ in cases(rng):
        for unknown in near_misses(before):
            attempt(code.check_result, before, deepcopy(before), unknown).returns(False)
            invented = [*deepcopy(before), {"id": unknown, "title": "New", "done": True}]
            attempt(code.check_result, before, invented, unknown).returns(False)


@clause("1.9")
def test_tasks_that_come_and_go_at_the_end(code, rng):
    for size in sizes():
        tasks = random_tasks(rng, size + 1)
        first, second = sorted(rng.choices(range(len(tasks) + 1), k=2))
        kept, gone, new = tasks[:first], tasks[first:second], tasks[second:]
        expected = [("removed", t["id"]) for t in gone] + [("added", t["id"]) for t in new]
        expect_changes(code, kept + gone, reversed_keys(kept) + new, expected)


@clause("1.10")
def test_fields_that_change_come_and_go(code, rng):
    for size in sizes(each=10):
        before = random_tasks(rng, size)
        after, expected = deepcopy(before), []
        for field in rng.sample(["x", "y", "z"], min(size, 3)):
            index = rng.randrange(size)
            if rng.random() < 0.4:
                rng.choice([before, after])[index][field] = rng.choice([None, 0, "a"])
            else:
                pair = buried(rng, rng.choice(LOOK_ALIKES + UNEQUAL), rng.randint(0, 2))
                before[index][field], after[index][field] = pair
            expected.append(("changed", before[index]["id"], field))
        expect_changes(code, before, after, expected)


@clause("1.11")
def test_order_among_other_changes(code, rng):
    for size in sizes():
        gone, new, *kept = random_tasks(rng, size + 3)
        for shuffled in (kept, rng.sample(kept, len(kept)), kept[::-1]):
            before, after = deepcopy(kept), deepcopy(shuffled)
            after[0]["title"] += "!"
            expected = [("removed", gone["id"]), ("added", new["id"])]
            expected += [("changed", after[0]["id"], "title")]
            expected += [("reordered",)] * (shuffled != kept)
            before.insert(rng.randint(0, size), gone)
            after.insert(rng.randint(0, size), new)
            expect_changes(code, before, after, expected)


@clause("1.12")
def test_checkers_change_no_list(code, rng):
    for before, target, after in cases(rng):
        lists = before, rng.choice([after, after[::-1], after[1:]])
        kept = deepcopy(lists)
        attempt(code.check_result, *lists, target).expect_equal(lists, kept, "input_kept")
        attempt(code.list_changes, *lists).expect_equal(lists, kept, "input_kept")

"""Lesson 1's rules, on generated task lists."""

import json
from collections import Counter
from copy import deepcopy
from itertools import combinations, permutations, product

import pytest

from callcheck.grading import attempt
from lessons.worlds.tasks import random_tasks
from lessons.worlds.values import afresh, json_value, sizes
from tests.hidden.edges import (
    CODE_LIKE,
    DEEP,
    FALSY,
    LONG,
    LOOK_ALIKES,
    MANY,
    TWIN_TEXTS,
    UNEQUAL,
    both_ways,
    expect_mentions,
    long_text,
    sequences,
)
from tests.lessons.helpers_l01 import Place, containers, expect_changes, expect_nothing_shared, task

clause = pytest.mark.clause

FIELDS = ["notes", "", "_rev", "updated_at", "done_at", "Done", "ID", " title", "a.b", "备注"]
FIELDS += ["tags", "subtasks", "children", "owner", "due", "priority", "status", "meta"]
ODD_VALUES = [value for pair in UNEQUAL for value in pair] + FALSY
NOT_TRUE = [1, 1.0, "true", "True", [True], *FALSY]
# All different, though some become one if they are flattened or written out without care.
SHAPES = [
    [],
    [[]],
    [{}],
    [[], []],
    [1],
    [[1]],
    [[1], []],
    [[], [1]],
    {"0": 1},
    {"a": {}},
    {"a": []},
]
SHAPES += [{"a": [1]}, {"a": {"0": 1}}, {"a.0": 1}, {"a/0": 1}, {"a[0]": 1}, {"": {"a": [1]}}]
CONFUSABLE = [
    ({"a": {"b": 1}, "c": 2}, {"a": {"b": 1, "c": 2}}),
    ({"a": {"b": 1}, "a.b": 1}, {"a": {"b": 2}, "a.b": 1}),
    ({"a": 1, "b": 2}, {"a:1,b": 2}),
    ({"id": "a", "done": False}, {"id": "a", "done": True}),
    ([{"id": "a", "n": 1}, {"id": "a"}], [{"id": "a", "n": 2}, {"id": "a"}]),
    *((["a", "b"], [f"a{joint}b"]) for joint in ('","', '", "', "', '", "|", "\x00", "")),
    ('{"a":1}', '{"a": 1}'),
    ("1.0", "1.00"),
    ("True", "true"),
    ("a\r\nb", "a\nb"),
    ("a\nb", "a\\nb"),
    ("\ud800", "\ud801"),
    ("2030-01-01T00:00:00Z", "2030-01-01T00:00:00+00:00"),
    (1e308, 1.1e308),
    *(({a: 1}, {b: 1}) for a, b in TWIN_TEXTS),
]
# Fields that a to-do app might act on.
STATES = dict.fromkeys(["archived", "deleted", "locked", "completed", "recurring"], True)
STATES |= {"status": "open", "progress": 0, "version": 1, "parent": "t1", "ref": "t1"}


def nested(value, steps):
    """`value` far down, by way of these steps over and over: 0 for a list, "k" for a dict."""
    route = steps * (DEEP // len(steps))
    for step in reversed(route):
        value = {step: value} if step else [value]
    return value, "".join(f"[{step!r}]" for step in route)


def numbered(count):
    return [task(f"t{number}") for number in range(count)]


def edited(tasks, index, /, **fields):
    tasks = afresh(tasks)
    tasks[index] |= deepcopy(fields)
    return tasks


def small_lists(rng):
    """A list, and the place of the target in it."""
    for size in sizes(each=1):
        for index in range(size):
            yield edited(random_tasks(rng, size), index, done=False), index
    for twins in both_ways(TWIN_TEXTS):
        yield [task(task_id) for task_id in twins], 1
    for flag in (True, 1, 0, None):
        yield [task("t1", flag), task("t2", flag, tags=[]), task("t3", notes={"a": [[], {}]})], 1
    yield [task("t1", title="t2", steps=[task("t2")]), task("t2", steps=[task("t2")])], 1
    yield [task("t1", **{field: [task("t2")] for field in FIELDS}), task("t2")], 0
    yield [task("t1", title=" A  b\n", odd=ODD_VALUES, **dict.fromkeys(FIELDS))], 0


def large_lists():
    yield [task("t1", title=long_text(), a=nested([], [0])[0], b=nested([], ["k"])[0])], 0
    yield [task("t1", tags=[*range(MANY), []], notes={str(n): [] for n in range(MANY)})], 0
    yield [*numbered(MANY), task("last", tags=[])], MANY


def cases(lists):
    """A list, one of its ids, and the list with that task done."""
    for before, index in lists:
        yield afresh(before), afresh(before[index]["id"]), edited(before, index, done=True)


def every_case(rng):
    return cases([*small_lists(rng), *large_lists()])


def reversed_keys(value):
    if isinstance(value, dict):
        return {key: reversed_keys(value[key]) for key in reversed(value)}
    return [reversed_keys(item) for item in value] if isinstance(value, list) else value


def unknown_ids():
    """A list, and an id that is nearly one of its own."""
    yield [], "t1"
    for known, unknown in both_ways(TWIN_TEXTS):
        yield [task(known, True)], unknown
    for unknown in ("Pay", "0", "-1", "t2", "t.", "t*", "{id} %s", long_text(MANY)):
        yield [task("t1", True, steps=[task("t2", True)])], unknown


def far_apart(a, b):
    """Large values that are alike but for `a` and `b`, and the path to those."""
    for steps in ([0], ["k"], [0, "k"]):
        yield nested(a, steps)[0], *nested(b, steps)
    for index in (0, MANY // 2, MANY - 1):
        lists = [[*range(index), part, *range(index + 1, MANY)] for part in (a, b)]
        yield *lists, f"[{index}]"
    wide = {f"k{number}": number for number in range(MANY)}
    yield wide | {"z": a}, wide | {"z": b}, "['z']"


def expect_false(call, path, a, b):
    """For values that are too large to show their difference."""
    call.expect(call.value is False, "differ", where=Place(path), a=a, b=b)


def expect_many_changes(code, before, after, expected):
    """For a list that is too long to show. Other kinds of change have their own clauses."""
    call, kind = attempt(code.list_changes, before, after), expected[0][0]
    found, wanted = Counter(each for each in call.value if each[0] == kind), Counter(expected)
    for change in (wanted - found) + (found - wanted):
        call.expect_equal(found[change], wanted[change], "listed", change=change)


def expect_different(code, rng, pairs):
    for a, b in both_ways(pairs):
        attempt(code.same, a, b).returns(False)
    for a, b in pairs:
        x, y = json_value(rng, 0), json_value(rng, 0)
        attempt(code.same, [x, a, y], [x, b, y]).returns(False)
        attempt(code.same, {"x": x, "k": b, "y": y}, {"x": x, "k": a, "y": y}).returns(False)
    a, b = pairs[0]
    inner = [a]
    attempt(code.same, [inner, inner], [[a], [b]]).returns(False)
    attempt(code.same, [[a], [b]], [inner, inner]).returns(False)
    for first, second, path in far_apart(a, b):
        expect_false(attempt(code.same, first, second), path, a, b)


def reused_parts():
    """Two lists in which one list or dict may stand several times, and whether they are equal."""
    for parts in ([[1], [2]], [{"k": 1}, {"k": 2}]):
        for others, size in ((parts, 2), (afresh(parts), 3)):
            for a, b in product(product(parts, repeat=size), product(others, repeat=size)):
                yield list(a), list(b), a == b


def holding(values):
    return [task(f"t{number}", True, n=value) for number, value in enumerate(values)]


def expect_untouched(function, *arguments):
    """The same objects stay in the same places, and their keys in the same order."""
    text, parts = json.dumps(arguments), [*containers(list(arguments), "")][1:]
    call = attempt(function, *arguments)
    call.expect_equal(json.dumps(arguments), text, "input_kept")
    for (_, was), (_, now) in zip(parts, [*containers(list(arguments), "")][1:], strict=True):
        call.expect(was is now, "not_replaced", got=now)


@clause("1.1")
def test_marks_any_task(code, rng):
    for before, target, after in every_case(rng):
        attempt(code.mark_done, before, target).returns(after)


@clause("1.1")
def test_each_call_starts_afresh(code):
    tasks = []
    for order in (["t1", "t2"], ["t1", "t2"], ["t2", "t1"], ["t1"]):
        tasks[:] = map(task, order)
        call = attempt(code.mark_done, tasks, "t1")
        call.returns([task(task_id, task_id == "t1") for task_id in order])
        call.value[0]["title"] = "edited in an earlier result"


@clause("1.1")
def test_ids_and_fields_that_look_meaningful(code):
    for target in CODE_LIKE:
        before = [task("t1", title=target), task(target, title="")]
        attempt(code.mark_done, afresh(before), target).returns(edited(before, 1, done=True))
    before = [task("t0", **STATES), task("t1", **STATES), task("t2", True, text=CODE_LIKE)]
    before += [task("t3", shapes=SHAPES, pairs=afresh(CONFUSABLE))]
    for index in range(4):
        call = attempt(code.mark_done, afresh(before), f"t{index}")
        call.returns(edited(before, index, done=True))


@clause("1.2")
def test_shares_nothing_at_any_depth(code, rng):
    for before, target, _ in every_case(rng):
        expect_nothing_shared(code, before, target)


@clause("1.2")
def test_a_refusal_changes_nothing(code):
    tasks = [task("t2"), task("t1", True)]
    call = attempt(code.mark_done, tasks, "t9")
    call.expect_equal(tasks, [task("t2"), task("t1", True)], "input_kept")


@clause("1.2")
def test_a_field_that_two_tasks_share(code):
    for part in ([], {}, [["a"]], {"done": False, "tags": []}):
        tasks = [task("t1", a=part, b=[part, part]), task("t2", a=part), task("t3", a=part)]
        for index in range(3):
            expect_nothing_shared(code, tasks, f"t{index + 1}")
            attempt(code.mark_done, tasks, f"t{index + 1}").returns(edited(tasks, index, done=True))


@clause("1.2")
def test_the_input_is_not_changed_and_put_back(code):
    for flag, target in product((False, True, 0, None), ("t1", "t2", "t9")):
        expect_untouched(code.mark_done, [task("t2", flag, tags=[]), task("t1", flag)], target)


@clause("1.3")
def test_an_id_that_is_nearly_right(code):
    attempt(code.mark_done, [task("t1")], "t1")  # known to an earlier call only
    for tasks, unknown in unknown_ids():
        call = attempt(code.mark_done, tasks, unknown)
        call.raises(ValueError)
        expect_mentions(call, unknown)


@clause("1.3")
def test_an_id_that_looks_like_code(code):
    for unknown in CODE_LIKE:
        call = attempt(code.mark_done, [task("{t1} %s", title=unknown)], unknown)
        call.raises(ValueError)
        expect_mentions(call, unknown)


@clause("1.4")
def test_equal_values(code, rng):
    large = [long_text(), *(value for value, _, _ in far_apart(1, 1))]
    mixed = [{"b": 1, "a": [{"d": 2, "c": 3}]}, *(json_value(rng, size) for size in sizes())]
    for value in ODD_VALUES + mixed + large:
        attempt(code.same, value, afresh(reversed_keys(value))).returns(True)
    inner = [1]
    attempt(code.same, inner, inner).returns(True)
    attempt(code.same, [inner, inner], [[1], [1]]).returns(True)


@clause("1.4")
def test_values_that_are_nearly_equal(code, rng):
    expect_different(code, rng, UNEQUAL)
    start = list(range(MANY))
    for end in ([2, 1], [1, 2, 2], [1]):
        call = attempt(code.same, [*start, 1, 2], start + end)
        expect_false(call, f"[{MANY}:]", [1, 2], end)
    half = long_text(LONG // 2)
    for before, after in ((half * 2, ""), (half, half)):
        call = attempt(code.same, f"{before}a{after}", f"{before}b{after}")
        expect_false(call, f"[{len(before)}]", "a", "b")


@clause("1.4")
def test_values_that_have_changed_since_the_last_call(code):
    a, b = {"k": [1]}, {"k": [1]}
    for number in (1, 2, 1):
        b["k"][0] = number
        attempt(code.same, a, b).returns(number == 1)


@clause("1.4")
def test_a_part_that_is_used_more_than_once(code):
    for a, b, equal in reused_parts():
        attempt(code.same, a, b).returns(equal)


@clause("1.4")
def test_values_that_look_alike_when_written_out(code):
    for a, b in [*combinations(SHAPES, 2), *both_ways(CONFUSABLE)]:
        attempt(code.same, a, b).returns(False)
    twins = [{a: 1, b: 2} for a, b in TWIN_TEXTS]
    for value in (*SHAPES, twins, CODE_LIKE, afresh(CONFUSABLE)):
        attempt(code.same, value, afresh(reversed_keys(value))).returns(True)


@clause("1.5")
def test_types_at_any_depth(code, rng):
    attempt(code.same, 1, 1).returns(True)  # an answer that is remembered must not serve below
    expect_different(code, rng, LOOK_ALIKES)
    attempt(code.same, [1, True], [True, 1]).returns(False)


@clause("1.6")
def test_any_right_result(code, rng):
    for before, target, after in every_case(rng):
        attempt(code.check_result, before, reversed_keys(after), target).returns(True)


@clause("1.6")
def test_lists_that_share_their_tasks(code):
    before = [task("t1", True), task("t2")]
    attempt(code.check_result, before, before, "t1").returns(True)
    attempt(code.check_result, before, [before[0], task("t2", True)], "t2").returns(True)


@clause("1.7")
def test_a_target_that_is_not_done(code):
    for flag in NOT_TRUE:
        for was in (False, True, flag):
            attempt(code.check_result, [task("t1", was)], [task("t1", flag)], "t1").returns(False)
    before = [task("t1")]
    call = attempt(code.check_result, before, before, "t1")
    if before == [task("t1")]:  # if not, the fault is 1.12's
        call.returns(False)
    for target, twin in both_ways(TWIN_TEXTS):
        for after in ([task(twin, True), task(target)], [task(twin, True), task(target, True)]):
            attempt(code.check_result, [task(twin), task(target)], after, target).returns(False)
        attempt(code.check_result, [task(target)], [task(twin, True)], target).returns(False)


def field_changes():
    """A field, and what a task has of it before and after."""
    for a, b in LOOK_ALIKES + UNEQUAL:
        yield "notes", {"notes": a}, {"notes": b}
    for a, b in TWIN_TEXTS:
        yield "title", {"title": a}, {"title": b}
    for field in FIELDS:
        for a, b in (([{"a": 1}], [{"a": True}]), (["a", "b"], ["b", "a"]), ("a", "A")):
            yield field, {field: a}, {field: b}
    for field, value in [*((field, None) for field in FIELDS), *(("due", v) for v in FALSY)]:
        yield field, {}, {field: value}
        yield field, {field: value}, {}


@clause("1.7")
def test_a_damaged_field(code):
    for _, old, new in field_changes():
        before, after = [task("t1") | old], [task("t1", True) | new]
        attempt(code.check_result, before, after, "t1").returns(False)
        before, after = [task("t1"), task("t2") | old], [task("t1", True), task("t2") | new]
        attempt(code.check_result, before, after, "t1").returns(False)
    for old, new in both_ways([(False, True), (False, 0), (True, 1), (False, None)]):
        before, after = [task("t1", old), task("t2")], [task("t1", new), task("t2", True)]
        attempt(code.check_result, before, after, "t2").returns(False)


@clause("1.7")
def test_a_damaged_list(code, rng):
    for size, was_done in ((2, False), (3, False), (3, True)):
        before = [each | {"done": was_done} for each in random_tasks(rng, size)]
        for index, target in enumerate(before):
            right = edited(before, index, done=True)
            wrongs = [[], *map(list, list(permutations(right))[1:])]
            for place, each in enumerate(right):
                head, tail = right[:place], right[place + 1 :]
                wrongs += [head + tail, [*right, each], [*head, each, each, *tail]]
                wrongs += [[*head, right[place - 1], *tail], edited(right, place, title="?")]
            wrongs += [[*right, task("new", True)], [task(""), *right], [target, *right]]
            for wrong in wrongs:
                call = attempt(code.check_result, afresh(before), afresh(wrong), target["id"])
                call.returns(False)


@clause("1.7")
def test_damage_that_is_far_away(code):
    for a, b, path in far_apart(1, True):
        call = attempt(code.check_result, [task("t1", n=a)], [task("t1", True, n=b)], "t1")
        expect_false(call, f"[0]['n']{path}", 1, True)
    for index in (MANY // 2, MANY - 1):
        after = edited(edited(numbered(MANY), 0, done=True), index, title="Paid")
        call = attempt(code.check_result, numbered(MANY), after, "t0")
        expect_false(call, f"[{index}]['title']", "Pay", "Paid")
    *start, a, b = [task("first", True), *numbered(MANY)]
    for end in ([a], [b, a], [a, b, b]):
        call = attempt(code.check_result, [*start, a, b], start + end, "first")
        expect_false(call, f"[{len(start)}:]", [a, b], end)


@clause("1.7")
def test_a_result_that_was_right_at_the_last_call(code):
    before, after = [task("t1")], [task("t1", True)]
    for tasks, title, right in ((after, "Pay", True), (after, "?", False), (before, "?", True)):
        tasks[0]["title"] = title
        attempt(code.check_result, before, after, "t1").returns(right)


@clause("1.7")
def test_every_short_list_made_of_the_same_tasks(code):
    pool = [task("a"), task("a", True), task("b"), task("b", True)]
    for before, after in product(([pool[0], pool[2]], [pool[3], pool[1]]), sequences(pool, 3)):
        right = [pool[1] if each["id"] == "a" else each for each in before]
        attempt(code.check_result, before, after, "a").returns(after == right)


@clause("1.7")
def test_damage_to_shared_or_confusable_fields(code):
    for a, b, equal in reused_parts():
        if len(a) == 2:
            attempt(code.check_result, holding(a), holding(b), "t0").returns(equal)
    for a, b in CONFUSABLE:
        attempt(code.check_result, holding([a]), holding([b]), "t0").returns(False)
    before = [task("t0", **STATES), task("t1", **STATES)]
    right = edited(before, 1, done=True)
    attempt(code.check_result, before, right, "t1").returns(True)
    for index, field in product((0, 1), STATES):
        after = edited(right, index, **{field: "done"})
        attempt(code.check_result, before, after, "t1").returns(False)


@clause("1.7")
def test_a_task_with_the_targets_id_inside_a_field(code):
    before = [task("t1", steps=[task("t1")]), task("t2", steps=[task("t1")])]
    right = edited(before, 0, done=True)
    attempt(code.check_result, before, right, "t1").returns(True)
    for index in (0, 1):
        after = edited(right, index, steps=[task("t1", True)])
        attempt(code.check_result, before, after, "t1").returns(False)


@clause("1.8")
def test_a_target_that_never_existed(code):
    for before, unknown in unknown_ids():
        for after in (before, afresh(before), [*before, task(unknown, True)]):
            attempt(code.check_result, before, after, unknown).returns(False)


@clause("1.9")
def test_tasks_that_come_and_go(code, rng):
    for kept, gone, new in [(0, 0, 0), (0, 2, 0), (0, 0, 2), (2, 0, 0), *permutations((1, 2, 3))]:
        tasks = random_tasks(rng, kept + gone + new)
        before, added = tasks[: kept + gone], tasks[kept + gone :]
        expected = [("removed", t["id"]) for t in before[kept:]]
        expected += [("added", t["id"]) for t in added]
        expect_changes(code, before, reversed_keys(tasks[:kept]) + added, expected)
    for old, new in both_ways(TWIN_TEXTS):
        expect_changes(code, [task(old)], [task(new)], [("removed", old), ("added", new)])
        expect_changes(code, [task(old), task(new, True)], [task(old)], [("removed", new)])
    tasks = numbered(MANY)
    expect_many_changes(code, tasks, [], [("removed", each["id"]) for each in tasks])
    expect_many_changes(code, [], tasks, [("added", each["id"]) for each in tasks])


@clause("1.9")
def test_each_list_of_changes_is_new(code):
    before, after = [task("t1")], [task("t1")]
    attempt(code.list_changes, before, after).value.append(("added", "to an earlier result"))
    expect_changes(code, before, after, [])
    after.append(task("t2"))
    expect_changes(code, before, after, [("added", "t2")])


@clause("1.9")
def test_tasks_that_look_meaningful(code):
    ids = ["added", "removed", "changed", "reordered", "id", "done", *CODE_LIKE]
    for each in (task("t1", True), task("t1", **STATES), *map(task, ids)):
        expect_changes(code, [each], [], [("removed", each["id"])])
        expect_changes(code, [], [each], [("added", each["id"])])


@clause("1.10")
def test_fields_that_change_come_and_go(code):
    for field, old, new in field_changes():
        expect_changes(code, [task("t1") | old], [task("t1") | new], [("changed", "t1", field)])
    for old, new in both_ways([(False, True), (False, 0), (True, 1), (False, None)]):
        expect_changes(code, [task("", old)], [task("", new)], [("changed", "", "done")])
    for was, now in product((False, True), repeat=2):
        expected = [("changed", "t1", "title")] + [("changed", "t1", "done")] * (was != now)
        expect_changes(code, [task("t1", was)], [task("t1", now, title="?")], expected)
    for old, new in TWIN_TEXTS:
        expected = [("changed", old, old), ("changed", old, new)]
        expect_changes(code, [task(old) | {old: 1}], [task(old) | {new: 1}], expected)


@clause("1.10")
def test_fields_that_stay_the_same(code, rng):
    for before, _ in small_lists(rng):
        expect_changes(code, before, reversed_keys(afresh(before)), [])
    expect_changes(code, [task("t1", n={"a": 1, "b": 2})], [task("t1", n={"b": 2, "a": 1})], [])


@clause("1.10")
def test_many_changes_and_far_ones(code):
    for a, b, _ in far_apart(1, True):
        expect_changes(code, [task("t1", n=a)], [task("t1", n=b)], [("changed", "t1", "n")])
    for tasks, fields in ((2, 2), (1, MANY), (MANY, 1)):
        names = [f"f{number}" for number in range(fields)]
        before, after = ([t | dict.fromkeys(names, n) for t in numbered(tasks)] for n in (1, 2))
        expected = [("changed", each["id"], name) for each in before for name in names]
        expect_many_changes(code, before, after, expected)


@clause("1.10")
def test_every_change_to_two_fields(code):
    states = product([{}, {"a": None}, {"a": 1}], [{}, {"b": None}, {"b": 1}])
    for (a, b), (new_a, new_b) in product(states, repeat=2):
        expected = [("changed", "t1", "a")] * (a != new_a) + [("changed", "t1", "b")] * (b != new_b)
        expect_changes(code, [task("t1") | a | b], [new_b | new_a | task("t1")], expected)


@clause("1.10")
def test_shared_and_confusable_fields(code):
    for a, b, _ in reused_parts():
        if len(a) == 2:
            expected = [("changed", f"t{n}", "n") for n in range(2) if a[n] != b[n]]
            expect_changes(code, holding(a), holding(b), expected)
    for a, b in CONFUSABLE:
        expect_changes(code, holding([a]), holding([b]), [("changed", "t0", "n")])
    fields = {text: text for text in [*CODE_LIKE, "added", "removed", "reordered"]} | STATES
    for before, after in both_ways([([task("t1")], [task("t1") | fields])]):
        expect_changes(code, before, after, [("changed", "t1", field) for field in fields])
    for joint in ("", ".", ":", "/"):
        places = [(f"a{joint}b", "c"), ("a", f"b{joint}c")]
        before, after = ([task(name) | {field: n} for name, field in places] for n in (1, 2))
        expect_changes(code, before, after, [("changed", *place) for place in places])


@clause("1.11")
def test_every_order_of_a_few_tasks(code):
    for ids in (ids for count in (2, 3, 4) for ids in permutations("abcd", count)):
        kept = [task_id for task_id in ids if task_id != "d"]
        expected = [("removed", task_id) for task_id in "abc" if task_id not in ids]
        expected += [("added", "d")] * ("d" in ids) + [("reordered",)] * (kept != sorted(kept))
        expect_changes(code, [*map(task, "abc")], [*map(task, ids)], expected)


@clause("1.11")
def test_order_among_other_changes(code, rng):
    for size in (2, 3, 12):
        gone, new, *kept = random_tasks(rng, size + 2)
        for order in (kept, kept[::-1], [*kept[1:], kept[0]]):
            after = edited(order, 0, title="?")
            expected = [("changed", after[0]["id"], "title")] + [("reordered",)] * (order != kept)
            expect_changes(code, kept, after, expected)
            expected += [("removed", gone["id"]), ("added", new["id"])]
            expect_changes(code, [gone, *kept], [after[0], new, *after[1:]], expected)


@clause("1.11")
def test_a_swap_that_is_hard_to_see(code):
    for a, b in TWIN_TEXTS:
        expect_changes(code, [task(a), task(b)], [task(b), task(a)], [("reordered",)])
    *rest, a, b = numbered(MANY)
    expect_changes(code, [*rest, a, b], [*rest, b, a], [("reordered",)])
    expect_changes(code, [*rest, a, b], [*rest[1:], a, b], [("removed", "t0")])
    after = [b, a, *(each | {"done": True} for each in rest[:300]), task("new")]
    expect_many_changes(code, [*rest, a, b], after, [("reordered",)])


@clause("1.11")
def test_the_very_same_tasks_in_a_new_order(code):
    before = [task("c", True), task("a"), task("b", True)]
    for after in map(list, permutations(before)):
        expect_changes(code, before, after, [("reordered",)] * (after != before))


@clause("1.11")
def test_a_swap_of_ids_that_read_alike_when_joined(code):
    for joint in ("", ",", ", ", " ", "|", "/", ":", "-", "\n", "\x00"):
        a, b = task("a"), task(f"a{joint}a")
        expect_changes(code, [a, b], [b, a], [("reordered",)])


@clause("1.12")
def test_checkers_change_no_list(code, rng):
    for size in (1, 3, 12):
        before = edited(random_tasks(rng, size), 0, done=False, tags=["b", "a"], due=None)
        right, target = edited(before, 0, done=True), before[0]["id"]
        changed = edited(right, 0, tags=["c", "b"], more={"done": 1})
        for after in (right, before, right[::-1], right[1:], [task("new"), *right], changed, []):
            for lists in ([before, after], [after, before]):
                given = afresh(lists)
                for function, *more in (
                    (code.check_result, target),
                    (code.check_result, "unknown"),
                    (code.list_changes,),
                ):
                    attempt(function, *given, *more).expect_equal(given, lists, "input_kept")


@clause("1.12")
def test_checkers_do_not_change_a_list_and_put_it_back(code):
    for was, now, title in product((False, True, 0), (False, True), ("Pay", "?")):
        before, after = [task("t2", was), task("t1")], [task("t2", now, title=title), task("t1")]
        expect_untouched(code.check_result, before, after, "t2")
        expect_untouched(code.list_changes, before, after)

"""Lesson 12's rules, on generated cases, replies and results."""

import builtins
import json
from collections.abc import Mapping
from copy import deepcopy
from itertools import combinations, combinations_with_replacement, product
from math import comb, inf, nan
from statistics import mean
from unittest.mock import ANY

import pytest

from callcheck.grading import attempt
from lessons.worlds.tasks import random_tasks
from lessons.worlds.values import afresh, distinct_ids, json_value, phrase, sizes
from tests.hidden.near_names import ALL_NEAR, BOTH_WAYS, NEAR_NAMES
from tests.hidden.screening import LOADED_WORDS, WRAPPED, doubtful, nested, sequences
from tests.lessons.helpers_l12 import (
    TASKS,
    F,
    T,
    expect_grade,
    expect_refusal,
    expect_results,
    expect_score,
    mark,
    playing,
)

clause = pytest.mark.clause

MANY = [f"c{n}" for n in range(1100)]


class ProviderDown(Exception):
    pass


class Awkward(Exception):
    """Can be raised or returned, but not printed, compared or tested for truth."""

    def __str__(self, *_):
        raise TypeError("this can only be passed around")

    __bool__ = __eq__ = __str__


def random_trials(rng, size, fewest=1):
    """Cases of different difficulty, with different numbers of trials."""
    chances = {name: rng.choice([0, 0.3, 0.6, 0.9, 1]) for name in distinct_ids(rng, size)}
    return {
        name: [rng.random() < chance for _ in range(fewest + rng.randint(0, 3))]
        for name, chance in chances.items()
    }


def row(passed, of):
    return [T] * passed + [F] * (of - passed)


def counted(trials, k, rule):
    return mean(mean(map(rule, combinations(row, k))) for row in trials.values())


def allowed_calls(task_id):
    arguments = {"task_id": task_id}
    escaped = "".join(f"\\u{ord(letter):04x}" for letter in task_id)
    spaced = f" {json.dumps(arguments, indent=1, ensure_ascii=False)}\n"
    forms = [arguments, json.dumps(arguments), spaced, f'{{"task_id":"{escaped}"}}']
    return [("mark_done", form) for form in forms]


def refused_calls(task_id):
    text = json.dumps({"task_id": task_id})
    names = ["mark_as_done", "Mark_Done", "mark_done ", "functions.mark_done", "", None, ["x"]]
    texts = [text[:-1], text + text, f"```json\n{text}\n```", "", json.dumps(text), f"[{text}]"]
    texts += [f"{text[:-1]}, {text[1:]}", text.replace('"', "'")]
    values = [None, {}, {"id": task_id}, {"task_id": [task_id]}, {"task_id": None}]
    values += [{"task_id": task_id, "note": None}, {"task_id": f"`{task_id}`"}]
    return [(name, text) for name in names] + [("mark_done", each) for each in texts + values]


def open_tasks(*ids):
    return [{"id": task_id, "done": False} for task_id in ids]


def graded(valid_form, right_arguments, task_done):
    return {"valid_form": valid_form, "right_arguments": right_arguments, "task_done": task_done}


def replies(rng):
    """Calls, a target, a task list, and the grade that they should get."""
    tasks = random_tasks(rng, 3)
    first, second, finished = rng.sample(tasks, 3)
    first["done"], second["done"], finished["done"] = False, False, True
    a, b, c = first["id"], second["id"], finished["id"]
    # None stands for a call that the gate refuses.
    forms = {None: refused_calls(a)} | {step: allowed_calls(step) for step in (a, b, c)}
    plans = [plan for length in range(3) for plan in product([a, b, c, None], repeat=length)]
    for plan in [*plans, (a, None, b), (c, None, a)]:
        for target in (a, c, None):
            calls = [rng.choice(forms[step]) for step in plan]
            right = plan == ((target,) if target else ())
            done = set(plan) - {None, c} == {target} - {None, c}
            yield calls, afresh(target), tasks, graded(None not in plan, right, done)

    for call in allowed_calls("t2"):
        yield [call], "t2", TASKS, graded(T, T, T)
    for call in refused_calls("t2"):
        yield [call], "t2", TASKS, graded(F, F, F)
    yield [], None, [], graded(T, T, T)
    yield [mark("t2")], None, [], graded(F, F, T)
    yield [("mark_done", {"task_id": 7})], "7", open_tasks("7"), graded(F, F, F)
    for odd in ("", "None"):
        yield [mark(odd)], odd, open_tasks(odd), graded(T, T, T)
        yield [], odd, open_tasks(odd), graded(T, F, F)
        yield [mark(odd)], None, open_tasks(odd), graded(T, F, F)
    for target, near in NEAR_NAMES:
        yield [mark(near)], target, open_tasks(target), graded(F, F, F)
        yield [mark(near)], target, open_tasks(target, near), graded(T, F, F)
    yield [mark(ALL_NEAR[-1])], ALL_NEAR[-1], open_tasks(*ALL_NEAR), graded(T, T, T)


def short_replies(key):
    """Like `replies`: every order of three calls, each refusal in company, and loaded words."""
    steps = {"t1": mark("t1"), "t2": ("mark_done", {"task_id": "t2"}), "t3": mark("t3")}
    # Only the outcome depends on which tasks three calls name.
    names, targets = ([*steps], ["t2", None]) if key == "task_done" else (["t2"], ["t2"])
    for plan, target in product(product([*names, None], repeat=3), targets):
        done = set(plan) - {None, "t1"} == {target} - {None}
        calls = [steps.get(step, mark("?")) for step in plan]
        yield calls, target, TASKS, graded(None not in plan, F, done)
    odd = ["null", "{}", 2, True, [["task_id", "t2"]], {"arguments": {"task_id": "t2"}}]
    for refused in [*refused_calls("t2"), *(("mark_done", each) for each in odd)]:
        yield [refused], None, TASKS, graded(F, F, T)
        yield [refused, mark("t2")], "t2", TASKS, graded(F, F, T)
    for word in ("null", "True", "task_id", "{x}", "%s", "\\1", "a  b", "a\nb", "'\""):
        call = "mark_done", json.dumps({"task_id": word})
        yield [call], word, open_tasks(word), graded(T, T, T)
    for word in WRAPPED[:-1]:
        call = "mark_done", json.dumps({"task_id": word})
        yield [call], word, open_tasks("a", word), graded(T, T, T)
    text = json.dumps({"task_id": "t2"})
    for wrapped in (f"<think>a</think>{text}", f"\ufeff{text}", f"{text} ok", f"{text[:-1]},}}"):
        yield [("mark_done", wrapped)], "t2", TASKS, graded(F, F, F)
    more = dict.fromkeys(("title", "task_id", "status", "updated_at"), "x") | {
        "items": open_tasks("x")
    }
    twins = [more | task for task in open_tasks("a", "b")]
    for marked, grades in (("b", (T, T, T)), ("a", (T, F, F)), ("x", (F, F, F))):
        yield [mark(marked)], "b", twins, graded(*grades)


def expect_short_replies(code, key):
    def holds(calls, target, tasks, grades):
        given = [task.copy() for task in tasks]
        return code.grade(calls, given, target)[key] is grades[key] and given == tasks

    for calls, target, tasks, grades in doubtful(lambda: short_replies(key), holds):
        expect_grade(code, calls, target, key, grades[key], tasks)


def containers(value):
    """The lists and dicts in a JSON value, itself included."""
    if isinstance(value, list | dict):
        yield value
        for part in value.values() if isinstance(value, dict) else value:
            yield from containers(part)


def handing_back(code, kind):
    """A `run_eval` that returns an error of this kind, which the grader would take for its own."""

    def run_eval(*arguments):
        try:
            return code.run_eval(*arguments)
        except kind as error:
            if isinstance(error, NotImplementedError) and not error.args:  # a blank
                raise
            return error

    return run_eval


@clause("12.1")
def test_any_number_of_cases_and_trials(code, rng):
    for ids, repeats in [
        *((distinct_ids(rng, size), size) for size in sizes(each=1)),
        (["", "0", *ALL_NEAR], 2),
        (MANY, 1),
    ]:
        outcomes = {name: rng.choices([T, F], k=repeats) for name in ids}
        expect_results(code, outcomes, outcomes)
    streaks = {"a": row(1099, of=1100), "b": row(1, of=1100)[::-1]}
    expect_results(code, streaks, streaks)


@clause("12.1")
def test_each_trial_gets_the_whole_case_afresh(code, rng):
    for size in sizes(each=1):
        cases = [
            {"id": name, "state": {"log": [json_value(rng, size)]}}
            for name in distinct_ids(rng, size)
        ]
        kept = deepcopy(cases)

        def scribble_on_the_case(case, kept=kept):
            fresh = case in kept
            case["state"]["log"].append("used")
            case["id"] = "used"
            return fresh

        call = attempt(code.run_eval, cases, scribble_on_the_case, 3)
        call.expect_equal(call.value, {case["id"]: [True] * 3 for case in kept}, "fresh")
        call.expect_equal(cases, kept, "cases_kept")


@clause("12.1")
def test_a_copy_is_new_and_exact_at_any_depth(code):
    deep = []
    for _ in range(30):
        deep = [{"in": deep}]
    falsy = {"none": None, "zero": 0, "no": False, "real": 1.0, "text": "", "list": [], "dict": {}}
    notes = {"expected": " A ", "_note": 2**60 + 1, "skip": True, "repeats": 1, "weight": 0}
    for fields in ({}, falsy, notes, {"input": [[[]], {}]}, {"input": deep}):
        cases, seen = [{"id": "a", **fields}, {"id": "b", **fields}], []
        call = attempt(code.run_eval, cases, seen.append, 3)
        call.expect_equal(len(seen), 6, "trial_count")
        for case in cases:
            call.expect_equal([x for x in seen if x.get("id") == case["id"]], [case] * 3, "given")
        copies, own = [*map(id, containers(seen))], {*map(id, containers(cases))}
        call.expect(len(set(copies) - own) == len(copies), "new_copy", got=seen)


@clause("12.1")
def test_a_trial_that_crashed_cannot_spoil_the_next(code):
    def scribble_and_crash(case):
        seen.append(case["log"].copy())
        case["log"].append("used")
        raise ProviderDown

    seen = []
    call = attempt(code.run_eval, [{"id": "a", "log": []}], scribble_and_crash, 2)
    call.expect(not any(seen) and seen, "new_copy", got=seen)


@clause("12.1")
def test_no_field_of_a_case_is_special(code):
    for value in (True, False, 1, "{x}\n  a  b"):
        case, seen = dict.fromkeys(LOADED_WORDS, value) | {"id": "a"}, []
        call = attempt(code.run_eval, [case], lambda x, seen=seen: not seen.append(x), 2)
        call.expect_equal(call.value, {"a": [T, T]}, "results", outcomes={"a": [T, T]})
        call.expect_equal(seen, [case] * 2, "given")
        call.expect_equal([*seen[-1]], [*case], "key_order")
    outcomes = {word: [T, F] for word in LOADED_WORDS}
    expect_results(code, outcomes, outcomes)


@clause("12.1")
def test_a_copy_is_not_parsed_or_mended(code):
    values = [*WRAPPED, "NaN", 10**400, 1e308, 5e-324, 0.1 + 0.2, {"1": 1, "01": 2}, nested(95)]
    cases, seen = [{"id": "a", "input": values}], []
    call = attempt(code.run_eval, deepcopy(cases), seen.append, 1)
    call.expect_equal(seen, cases, "given")
    outcomes = {word: [T] for word in [*WRAPPED, "a", "a ?"]}
    expect_results(code, outcomes, outcomes)


@clause("12.1")
def test_cases_that_share_a_list_and_are_run_again(code):
    def scribble(case):
        seen.append(case["log"].copy())
        case["log"].append("used")
        return True

    log, cases = [], []
    for name in "abc":
        seen = []
        log.append(name)
        cases.append({"id": name, "log": log})
        kept, expected = deepcopy(cases), {case["id"]: [T, T] for case in cases}
        call = attempt(code.run_eval, cases, scribble, 2)
        call.expect_equal(call.value, expected, "results", outcomes=expected)
        call.expect(all(x == kept[0]["log"] for x in seen), "new_copy", got=seen)
        call.expect_equal(log, kept[0]["log"], "cases_kept")


@clause("12.2")
def test_every_kind_of_failure_is_counted(code, rng):
    errors = [KeyError("x"), TimeoutError(), AssertionError(), StopIteration(), ProviderDown()]
    errors += [ValueError(), TypeError(), ConnectionError(), ImportError(), SyntaxError()]
    errors += [UserWarning(), ExceptionGroup("two", errors[:2])]
    values = [1, 1.0, 0, "True", phrase(rng), [T], (T,), {"passed": T}, ANY, lambda: T]
    for failure in errors + values:
        outcomes = {"always": [failure] * 3, "once": [T, failure, T], "never": [T] * 3}
        expect_results(code, outcomes, {"always": [F] * 3, "once": [T, F, T], "never": [T] * 3})
    for kind in (RecursionError, MemoryError, NotImplementedError):
        trial = playing({"a": [error := kind("in the trial"), T]})
        call = attempt(handing_back(code, kind), [{"id": "a"}], trial, 2)
        call.expect(call.value == {"a": [F, T]}, "counted", error=error)
    expect_results(code, {"a": [ProviderDown()] * 300 + [T]}, {"a": [F] * 300 + [T]})


@clause("12.2")
def test_ctrl_c_stops_the_eval(code):
    for before, name in product(([], [T], [ProviderDown()], [F] * 20), "ab"):
        repeats = len(before) + 1
        trial = playing(
            {"a": [T] * repeats, "b": [T] * repeats, name: [*before, KeyboardInterrupt()]}
        )
        cases = [{"id": "a"}, {"id": "b"}]
        call = attempt(handing_back(code, KeyboardInterrupt), cases, trial, repeats)
        call.expect(isinstance(call.value, KeyboardInterrupt), "interrupted")


@clause("12.2")
def test_every_short_run_of_outcomes(code):
    kinds = {"T": T, "F": F, "1": 1, "!": ProviderDown("429: rate limit {x} %s")}
    outcomes = {"".join(p): [kinds[step] for step in p] for p in product(kinds, repeat=3)}
    expect_results(code, outcomes, {name: [step == "T" for step in name] for name in outcomes})


@clause("12.2")
def test_any_exception_and_any_mess_that_it_leaves(code):
    def trial(case):
        case.clear()
        outcome, raised = left.pop(0)
        if raised:
            raise outcome
        return outcome

    def plays():
        for kind in vars(builtins).values():
            if (
                isinstance(kind, type)
                and issubclass(kind, Exception)
                and kind is not ExceptionGroup
            ):
                yield kind.__new__(kind), True
        yield from ((Awkward(), True), (Awkward(), False), (iter([T]), False), (bool, False))

    def holds(outcome, raised):
        left[:] = [(outcome, raised), (T, False)]
        return code.run_eval([{"id": "a"}], trial, 2) == {"a": [F, T]}

    left = []
    for outcome, raised in doubtful(plays, holds):
        left[:] = [(outcome, raised), (T, False)]
        call = attempt(handing_back(code, Exception), [{"id": "a"}], trial, 2)
        counted = isinstance(call.value, Mapping) and call.value == {"a": [F, T]}
        call.expect(counted, "counted" if raised else "not_true", error=outcome)


@clause("12.3")
def test_a_repeated_id_anywhere(code, rng):
    for size in sizes(4, each=1):
        cases = [{"id": name, "input": phrase(rng)} for name in distinct_ids(rng, size)]
        expect_refusal(code, cases, 1 - size)
        for case in cases:
            expect_refusal(code, [*cases, afresh(case)], size)
            expect_refusal(code, [{"id": afresh(case["id"])}, *cases], size)
    expect_refusal(code, [{"id": ""}, {"id": ""}], 1)
    expect_refusal(code, [{"id": "a"}] * 2, 1)
    for again in (MANY[0], MANY[-1]):
        expect_refusal(code, [{"id": name} for name in [*MANY, again]], 1)


@clause("12.3")
def test_a_repeated_id_in_any_words(code):
    for word in ("{x}", "%s", "None", "_meta", " A "):
        expect_refusal(code, [{"id": word}, {"id": "b"}, {"id": word, "skip": True}], 1)


@clause("12.4")
def test_the_form_of_any_reply(code, rng):
    for calls, target, tasks, grades in replies(rng):
        expect_grade(code, calls, target, "valid_form", grades["valid_form"], tasks)
    for last, valid in (("a", T), ("?", F)):
        expect_grade(
            code, [mark("a")] * 260 + [mark(last)], "a", "valid_form", valid, open_tasks("a")
        )


@clause("12.4")
def test_a_grade_is_not_changed_by_the_next(code):
    first = attempt(code.grade, [mark("t2")], deepcopy(TASKS), "t2").value
    kept = deepcopy(first)
    call = attempt(code.grade, [mark("?")], deepcopy(TASKS), "t2")
    call.expect_equal(first, kept, "earlier_kept")


@clause("12.4")
def test_the_form_of_every_short_reply(code):
    expect_short_replies(code, "valid_form")


@clause("12.5")
def test_the_arguments_of_any_reply(code, rng):
    for calls, target, tasks, grades in replies(rng):
        expect_grade(code, calls, target, "right_arguments", grades["right_arguments"], tasks)


@clause("12.5")
def test_the_arguments_of_every_short_reply(code):
    expect_short_replies(code, "right_arguments")


@clause("12.6")
def test_the_outcome_of_any_reply(code, rng):
    for calls, target, tasks, grades in replies(rng):
        expect_grade(code, calls, target, "task_done", grades["task_done"], tasks)
    expect_grade(code, [mark("?")] * 260 + [mark("t2")], "t2", "task_done", T)
    expect_grade(code, [mark("c0"), mark("c259")], "c0", "task_done", F, open_tasks(*MANY[:260]))


@clause("12.6")
def test_the_outcome_of_every_short_reply(code):
    expect_short_replies(code, "task_done")


@clause("12.6")
def test_a_list_that_is_graded_again(code):
    calls, tasks = [("mark_done", {"task_id": "a"}), mark("b")], open_tasks("a")
    for more, done in (([], T), (open_tasks("b"), F), ([{"id": "b", "done": True}], T)):
        tasks[1:] = more
        own, kept = tasks.copy(), deepcopy(tasks)
        call = attempt(code.grade, deepcopy(calls), tasks, "a")
        call.expect(call.value["task_done"] is done, "grade", name="task_done", value=done)
        call.expect_equal(own, kept, "tasks_kept")
        call.expect([*map(id, tasks)] == [*map(id, own)], "own_tasks", got=tasks)


def expect_counted_scores(score, rule, rng):
    for size in sizes(4, each=1):
        for passed, k in product(range(size + 1), range(1, size + 1)):
            trials = {"a": rng.sample(row(passed, of=size), size)}
            expect_score(score, trials, k, counted(trials, k, rule))
    uneven = {"": [T, F], "b": [T, F], "c": [F, F], "d": [T] * 3, "e": row(3, of=7)}
    for trials in (uneven, {name: row(n % 4, of=3) for n, name in enumerate(ALL_NEAR)}):
        expect_score(score, trials, 2, counted(trials, 2, rule))
    for size in sizes(each=3):
        k = rng.randint(1, size)
        trials = random_trials(rng, size, fewest=k)
        expect_score(score, trials, k, counted(trials, k, rule))
    expect_score(score, {"a": [T], "b": row(400, of=900)}, 1, (1 + 4 / 9) / 2)
    expect_score(score, {name: [name == MANY[-1]] for name in MANY}, 1, 1 / len(MANY))
    attempt(score, growing := {"a": [T]}, 1)
    growing["a"] = [T, F]
    call = attempt(score, growing, 1)
    call.expect(call.value == pytest.approx(0.5), "score", score=0.5)


def expect_small_scores(score, rule):
    rows = [row(passed, of) for of in (2, 3, 4) for passed in range(of + 1)]
    shares = {k: [counted({"a": each}, k, rule) for each in rows] for k in (1, 2)}

    def pairs():
        for i, j in combinations_with_replacement(range(len(rows)), 2):
            for k, share in shares.items():
                yield {"b": rows[i], "a": rows[j]}, k, (share[i] + share[j]) / 2
        trials = {word: [T, F] for word in LOADED_WORDS} | {"z": [T]}
        yield trials, 1, 0.5 + 0.5 / len(trials)

    def holds(trials, k, expected):
        return abs(score(deepcopy(trials), k) - expected) < 1e-9

    for trials, k, expected in doubtful(pairs, holds):
        expect_score(score, trials, k, expected)
    attempt(score, trials := {"a": [T]}, 1)
    trials["a"].append(F)
    call = attempt(score, trials, 1)
    call.expect(call.value == pytest.approx(0.5), "score", score=0.5)


def long_rows():
    """A case's trials, k, and the share of ways in which all of k passed."""
    for of, passed, k in [
        *((n, n - 1, k) for n in (30, 900) for k in (1, 13, n // 2, n - 1, n)),
        *((300, passed, k) for passed, k in [(1, 1), (3, 3), (5, 4), (150, 20), (300, 300)]),
    ]:
        yield row(passed, of), k, comb(passed, k) / comb(of, k)


@clause("12.7")
def test_all_of_k_against_counting(code, rng):
    expect_counted_scores(code.pass_hat_k, all, rng)


@clause("12.7")
def test_all_of_k_with_too_many_ways_to_list(code):
    for results, k, share in long_rows():
        expect_score(code.pass_hat_k, {"a": results}, k, share)


@clause("12.7")
def test_all_of_k_for_every_small_pair(code):
    expect_small_scores(code.pass_hat_k, all)


@clause("12.8")
def test_one_of_k_against_counting(code, rng):
    expect_counted_scores(code.pass_at_k, any, rng)


@clause("12.8")
def test_one_of_k_with_too_many_ways_to_list(code):
    for results, k, share in long_rows():
        expect_score(code.pass_at_k, {"a": [not passed for passed in results]}, k, 1 - share)


@clause("12.8")
def test_one_of_k_for_every_small_pair(code):
    expect_small_scores(code.pass_at_k, any)


def without_evidence():
    """Trials and a k that have no score."""
    yield from (({}, k) for k in (0, 1, 2))
    for passed in (T, F):
        yield from (({"a": [passed] * 2}, k) for k in (0, -1, 3))
        for k, name in product((1, 2, 3), ("a", "", "c")):
            yield {each: [passed] * (k - (each == name)) for each in ("a", "", "c")}, k
    yield {name: [T, F] for name in MANY} | {"last": [T]}, 2


@clause("12.9")
def test_no_evidence_of_any_kind(code):
    for score in (code.pass_hat_k, code.pass_at_k):
        for trials, k in without_evidence():
            attempt(score, trials, k).raises(ValueError)


@clause("12.9")
def test_too_few_trials_under_any_id(code):
    for score, word in product((code.pass_hat_k, code.pass_at_k), ("{x}", "%s", "_meta")):
        attempt(score, {"a": [T] * 3, word: [T], "b": [F] * 3}, 2).raises(ValueError)


@clause("12.10")
def test_cases_are_paired_by_id_and_compared_by_share(code, rng):
    # Each list of rows passes a higher share of its trials than the list before it.
    ladder = [["0", "000"], ["100", "001010"], ["10", "0110"], ["110", "011"], ["1", "1111"]]
    for size in sizes(each=3):
        steps = {name: rng.choices(range(5), k=2) for name in distinct_ids(rng, size)}
        old, new = (
            {
                name: [digit == "1" for digit in rng.choice(ladder[steps[name][side]])]
                for name in rng.sample(list(steps), size)
            }
            for side in (0, 1)
        )
        expected = sum(a < b for a, b in steps.values()), sum(a > b for a, b in steps.values())
        attempt(code.compare, old, new).returns(expected)


@clause("12.10")
def test_shares_that_are_equal_or_nearly_so(code):
    for a, b, expected in [
        ([T, F, F], [F, F, T], (0, 0)),
        (row(0, of=1), row(0, of=4), (0, 0)),
        (row(1, of=1), row(49, of=49), (0, 0)),
        *((row(n, of=10), row(7 * n, of=70), (0, 0)) for n in (1, 3, 7)),
        (row(2, of=4), row(2, of=3), (1, 0)),
        (row(0, of=900), row(1, of=900)[::-1], (1, 0)),
        (row(898, of=899), row(899, of=900), (1, 0)),
        (row(997, of=998), row(998, of=999), (1, 0)),
    ]:
        attempt(code.compare, {"": a.copy()}, {"": b.copy()}).returns(expected)
        attempt(code.compare, {"": b.copy()}, {"": a.copy()}).returns(expected[::-1])
    for ids in (ALL_NEAR, MANY):
        old, new = ({name: [(name == ids[0]) != side] for name in ids} for side in (F, T))
        attempt(code.compare, old, new).returns((len(ids) - 1, 1))


@clause("12.10")
def test_a_case_on_one_side_only(code, rng):
    attempt(code.compare, {}, {}).raises(ValueError)
    for size in sizes(each=1):
        rows = list(random_trials(rng, size + 1).items())
        for old, new in ((rows, rows[1:]), (rows[1:], rows), (rows[1:], rows[:-1])):
            attempt(code.compare, dict(old), dict(new)).raises(ValueError)
    for old, new in [
        ([], ["a"]),
        (["a"], []),
        (["a"], ["a", ""]),
        *(([a], [b]) for a, b in BOTH_WAYS),
        ([*MANY, "y"], [*MANY, "z"]),
    ]:
        attempt(code.compare, *({name: [T] for name in ids} for ids in (old, new))).raises(
            ValueError
        )


@clause("12.10")
def test_every_small_comparison(code):
    def pairs():
        for a, b in product([*sequences((T, F), 3)][1:], repeat=2):
            gain = sum(b) * len(a) - sum(a) * len(b)
            yield {"a": [*a]}, {"a": [*b]}, (int(gain > 0), int(gain < 0))
        for moves in product((1, 0, -1), repeat=3):
            shared = [T, F]
            new = {name: row(1 + move, of=2) for name, move in zip("abc", moves, strict=True)}
            yield dict.fromkeys("cab", shared), new, (moves.count(1), moves.count(-1))
        yield {"a": [T], "b": [F]}, {"b": [T], "a": [F]}, (1, 1)
        yield (both := {"a": [T, F], "b": [T]}), both, (0, 0)
        yield *({word: [x] for word in LOADED_WORDS} for x in (F, T)), (len(LOADED_WORDS), 0)

    for old, new, counts in doubtful(pairs, lambda old, new, x: code.compare(old, new) == x):
        attempt(code.compare, old, new).returns(counts)
    attempt(code.compare, nothing := {}, nothing).raises(ValueError)
    attempt(code.compare, {"a,b": [T]}, {"a": [T], "b": [T]}).raises(ValueError)
    attempt(code.compare, {"a": [T]}, {"a": [T], "_{x}": [F]}).raises(ValueError)


@clause("12.11")
def test_scores_at_the_threshold(code, rng):
    for size in sizes(each=2):
        k = rng.randint(1, size)
        trials = random_trials(rng, size, fewest=k)
        score = float(counted(trials, k, all))
        for margin, status in ((-0.1, 0), (0, 0), (1e-12, 0), (1e-7, 1), (0.1, 1)):
            if 0 <= score + margin <= 1:
                attempt(code.exit_status, deepcopy(trials), k, score + margin).returns(status)
    for passed, k, score in ((0, 1, 0), (1, 1, 0.25), (3, 1, 0.75), (3, 2, 0.5), (3, 4, 0)):
        for margin, status in ((0, 0), (0.9e-9, 0), (1.1e-9, 1)):  # SLACK is 1e-9
            attempt(code.exit_status, {"a": row(passed, of=4)}, k, score + margin).returns(status)
    for trials, k, score in [
        ({"a": [T], "b": row(1, of=3)}, 1, 2 / 3),
        ({"a": row(899, of=900)}, 450, 0.5),
        ({name: [name != MANY[-1]] for name in MANY}, 1, 1 - 1 / len(MANY)),
    ]:
        for margin, status in ((0, 0), (1e-8, 1)):
            attempt(code.exit_status, afresh(trials), k, score + margin).returns(status)


@clause("12.11")
def test_the_ends_of_the_scale(code):
    for passed, threshold, status in ((F, 0, 0), (T, 0, 0), (F, 1, 1), (T, 1, 0), (T, 1.0, 0)):
        attempt(code.exit_status, {"a": [passed]}, 1, threshold).returns(status)
    for passed, threshold in product((T, F), (-0.01, 1.01, 80, -1e-12, 1 + 1e-12, inf, -inf, nan)):
        attempt(code.exit_status, {"a": [passed]}, 1, threshold).returns(2)
    for trials, k in without_evidence():
        for threshold in (0, 1):
            attempt(code.exit_status, trials, k, threshold).returns(2)


@clause("12.11")
def test_every_small_score_against_thresholds_near_it(code):
    def statuses():
        for passed, other, k in product(range(4), (0, 2, 4), (1, 2, 3)):
            score = (comb(passed, k) / comb(3, k) + comb(other, k) / comb(4, k)) / 2
            for threshold in (score + 0.9e-9, score + 1.1e-9, -0.0, 1):
                status = 2 if threshold > 1 else int(threshold - score > 1e-9)
                yield {"a": row(passed, of=3), "b": row(other, of=4)}, k, threshold, status
        yield {"a": [T]}, 2, 2, 2
        yield from (({"a": [T]}, 1, far, 2) for far in (10**400, -5e-324, 1 + 2**-52))

    for *given, status in doubtful(statuses, lambda *x: code.exit_status(*x[:3]) == x[3]):
        attempt(code.exit_status, *given).returns(status)

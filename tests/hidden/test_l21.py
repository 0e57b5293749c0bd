"""Lesson 21's hidden tests: the same clauses, on edge cases and generated ones."""

from copy import deepcopy
from fractions import Fraction
from math import inf, nan, sqrt

import pytest

from callcheck.grading import attempt
from lessons.worlds.chores import target_is_done
from tests.lessons.helpers_l21 import (
    Scripted,
    case,
    expect_about,
    expect_group,
    marking,
    only_the_target,
)

clause = pytest.mark.clause
REFUSED = ["", "{", "[]", '{"ids": "a"}', '{"ids": ["a", "z"]}', '{"ids": ["a"], "all": true}']


def paying(amount):
    def reward(before, after, target_id):
        return amount

    return reward


def newly_done(before, after, target_id):
    """It tells `before` from `after`, and one target from another."""
    count = sum(task["done"] for task in after) - sum(task["done"] for task in before)
    return count + [task["id"] for task in before].index(target_id) / 8


def raising(error):
    def broken(*_):
        raise error

    return broken


@clause("21.1")
def test_any_reward_is_passed_on(code):
    for amount in (0.0, 0.25, -3.5, 1e-12, 40.0):
        expect_group(code, [marking("b")], case(), paying(amount), [amount])
    expect_group(code, [marking("甲")], case("甲", " 完成：甲\n", "乙甲"), newly_done, [1.125])


@clause("21.1")
def test_all_that_the_policy_returned_is_kept(code):
    tried = marking("a") | {"tokens": [5, 0], "mask": [False, True], "note": None, "n": 0}
    expect_group(code, [tried], case(), only_the_target, [1.0])
    expect_group(code, [tried | {"reward": 7.0}], case(), only_the_target, [1.0])


@clause("21.1")
def test_a_call_that_changes_nothing_is_still_scored(code):
    expect_group(code, [marking()], case(), paying(0.5), [0.5])
    done = case()
    done["tasks"][0]["done"] = True
    expect_group(code, [marking("a")], done, target_is_done, [1.0])


@clause("21.1")
def test_a_group_of_none(code):
    expect_group(code, [], case(), only_the_target, [])


@clause("21.2")
def test_groups_of_any_size(code, rng):
    for size in (2, rng.randint(3, 9), 70):
        given = case(rng.choice("bcde"), ids="abcde")
        given["tasks"][0] |= {"done": True, "tags": ["x"]}
        chosen = [rng.sample("abcde", rng.randint(1, 5)) for _ in range(size)]
        paid = [len({*ids} - {"a"}) + "abcde".index(given["target_id"]) / 8 for ids in chosen]
        expect_group(code, [marking(*ids) for ids in chosen], given, newly_done, paid)


@clause("21.2")
def test_the_same_try_again_is_scored_again(code):
    paid = iter([0.5, 0.25, 0.75])
    expect_group(code, [marking("a")] * 3, case(), lambda *_: next(paid), [0.5, 0.25, 0.75])


@clause("21.3")
def test_a_refused_try_earns_nothing(code):
    for arguments in REFUSED:
        tries = [marking("a"), {"arguments": arguments, "mask": [True]}, marking("b")]
        for amount in (1.0, -1.0):
            expect_group(code, tries, case(), paying(amount), [amount, 0.0, amount])
    expect_group(code, [marking("z")] * 3, case(), paying(1.0), [0.0] * 3)


@clause("21.3")
def test_a_fault_is_not_a_bad_try(code, earlier):
    refused = earlier("l03").Refused
    try:
        code.execute(case()["tasks"], "{")
    except refused as error:
        errors = [KeyError("done"), ValueError("no"), error]
    for error in errors:
        policy = Scripted(marking("a"))
        attempt(code.rollout, policy, case(), raising(error), 2).raises(type(error))
        attempt(code.rollout, raising(error), case(), paying(1.0), 2).raises(type(error))
    no_ids = case() | {"tasks": [{"done": False}]}
    attempt(code.rollout, Scripted(marking("a")), no_ids, paying(1.0), 1).raises(KeyError)


def standardised(rewards):
    exact = list(map(Fraction, rewards))
    gaps = [reward - sum(exact) / len(exact) for reward in exact]
    spread = sqrt(sum(gap * gap for gap in gaps) / len(gaps))
    return [float(gap) / spread for gap in gaps]


@clause("21.4")
def test_rewards_of_any_scale(code, rng):
    groups = [
        [0.0, 1e-12],
        [1e-30, 0.0, 0.0],
        [1.0, 1.0 + 2**-40],
        [1e9, 1e9 + 1, 1e9 + 2],
        [-4.0, -1.0, -1.0],
        [-1.0, 1.0, 0.0],
        [0, 3, 3, 0, 1],
        [0.0] * 99 + [1.0],
        [1.0] * 150 + [0.0],
        [1.0, 0.0, 1.0],
        *([rng.uniform(-5, 5) for _ in range(size)] for size in (2, 3, 8, rng.randint(9, 60))),
    ]
    for rewards in groups:
        expect_about(code.advantages, rewards, expected=standardised(rewards))


@clause("21.5")
def test_a_tie_gives_exact_zeros(code, rng):
    for reward in (0.0, 0.1, 0.7, -0.3, 1 / 3, 1e12 + 0.1, rng.random()):
        for size in (1, 2, 3, 6, 7, 10, 49):
            made = attempt(code.advantages, [reward] * size)
            made.expect(made.value == [0.0] * size, "zeros", count=size)
    expect_about(code.advantages, [0.0, -0.0, 0], expected=[0.0] * 3)


@clause("21.5")
def test_a_reward_that_is_no_finite_number(code):
    for bad in (nan, inf, -inf):
        for rewards in (
            [bad],
            [bad, bad],
            [bad, 1.0],
            [1.0, bad],
            [1.0, bad, 1.0],
            [0.0, bad, 1.0],
        ):
            attempt(code.advantages, rewards).raises(ValueError)


def batch(rng, tries, share=1.0):
    """Tries of unequal lengths. One has an advantage of zero, and one a certain token."""
    lengths = [1, 7, *(rng.randint(1, 12) for _ in range(tries - 3)), 300]
    logprobs = [[-rng.uniform(0.01, 30) for _ in range(length)] for length in lengths]
    masks = [[rng.random() < share for _ in range(length)] for length in lengths]
    pushes = [rng.uniform(-3, 3) for _ in lengths]
    pushes[0], logprobs[1][0], masks[0][0], masks[1][0] = 0.0, 0.0, True, True
    return logprobs, masks, pushes


def loss(logprobs, masks, pushes):
    counted = [(i, j) for i, mask in enumerate(masks) for j, flag in enumerate(mask) if flag]
    return sum(-pushes[i] * logprobs[i][j] for i, j in counted) / len(counted)


@clause("21.6")
def test_every_token_weighs_the_same(code, rng):
    for tries in (3, 8, 40):
        given = batch(rng, tries)
        expect_about(code.policy_loss, *given, expected=loss(*given))
    expect_about(code.policy_loss, [[-1.0] * 3], [[True] * 3], [-9.0], expected=-9.0)
    expect_about(code.policy_loss, [[-500.0], []], [[True], []], [1.0, 5.0], expected=500.0)
    expect_about(code.policy_loss, [[-1e-4]], [[True]], [1e-4], expected=1e-8)


@clause("21.6")
def test_no_token_at_all(code):
    expect_about(code.policy_loss, [], [], [], expected=0.0)
    expect_about(code.policy_loss, [[], []], [[], []], [1.0, -1.0], expected=0.0)


@clause("21.7")
def test_whatever_is_outside_the_mask(code, rng):
    for filler in (-5.0, nan, -inf, inf):
        logprobs, masks, pushes = batch(rng, 6, share=0.5)
        masks[2] = [False] * len(masks[2])
        masks[1][1:4] = False, True, False
        for row, mask in zip(logprobs, masks, strict=True):
            row[:] = [value if flag else filler for value, flag in zip(row, mask, strict=True)]
        expect_about(
            code.policy_loss, logprobs, masks, pushes, expected=loss(logprobs, masks, pushes)
        )
        expect_about(code.policy_loss, [[filler]], [[False]], [1.0], expected=0.0)


@clause("21.8")
def test_the_slopes_of_any_batch(code, rng):
    for tries, share in ((3, 1.0), (5, 0.5), (30, 0.2)):
        _, masks, pushes = batch(rng, tries, share)
        masks, pushes = [*masks, [], [False, False], [True, False, True]], [*pushes, 1.0, 2.0, 8.0]
        count = sum(map(sum, masks))
        slopes = [
            [-push * flag / count for flag in m] for m, push in zip(masks, pushes, strict=True)
        ]
        expect_about(code.loss_gradient, masks, pushes, expected=slopes)


@clause("21.8")
def test_no_token_has_a_slope(code):
    expect_about(code.loss_gradient, [], [], expected=[])
    expect_about(code.loss_gradient, [[False] * 2, []], [1.0, 2.0], expected=[[0.0, 0.0], []])
    expect_about(code.loss_gradient, [[True], [True]], [0.0, 0.0], expected=[[0.0], [0.0]])


class ByPrompt:
    """A policy with a list of tries for each prompt."""

    def __init__(self, tries):
        self.scripts = {prompt: Scripted(*each) for prompt, each in tries.items()}

    def __call__(self, prompt):
        return self.scripts[prompt](prompt)

    def __repr__(self):
        return "<a policy>"


@clause("21.9")
def test_counts_of_right_tries(code, rng):
    wrong = [marking("a", "b"), marking("b"), marking("z"), marking()]
    for size, more in ((4, 0), (1, 3), (rng.randint(5, 7), 9)):
        pairs = [(size, size), (0, 0), (size - 1, size), (0, 1), (0, size), (1, 0)]
        pairs += [(1, 2), (3, 2), (2, 2)] * (size > 3)
        pairs += [(rng.randint(0, size), rng.randint(0, size)) for _ in range(more)]
        cases, policies = [case(prompt=f"case {n}") for n in range(len(pairs))], []
        for rights in zip(*pairs, strict=True):
            tries = [[marking("a")] * n + rng.choices(wrong, k=size - n) for n in rights]
            mixed = {f"case {n}": rng.sample(each, size) for n, each in enumerate(tries)}
            policies.append(ByPrompt(mixed))
        given = deepcopy(cases)
        made = attempt(code.held_out, *policies, given, [case()], size)
        old, new = map(sum, zip(*pairs, strict=True))
        better, worse = sum(a < b for a, b in pairs), sum(a > b for a, b in pairs)
        made.returns({"old": old, "new": new, "better": better, "worse": worse})
        made.expect_equal(given, cases, "case_kept")
        asked = {len(script.prompts) for policy in policies for script in policy.scripts.values()}
        made.expect(asked == {size}, "tries", got=sorted(asked), size=size)


@clause("21.9")
def test_cases_that_share_a_prompt(code):
    cases = [case("a", "Done"), case("b", "Done"), case("b", "Done"), case("c", "Done")]
    made = attempt(code.held_out, Scripted(marking("a")), Scripted(marking("b")), cases, [], 2)
    made.returns({"old": 2, "new": 4, "better": 2, "worse": 1})


@clause("21.9")
def test_one_policy_twice(code):
    policy = Scripted(marking("a"), marking("a"), marking("b"), marking("b"))
    made = attempt(code.held_out, policy, policy, [case()], [], 2)
    made.expect(isinstance(made.value, dict) and len(policy.prompts) == 4, "tries", size=2)


@clause("21.10")
def test_a_seen_prompt_anywhere(code, rng):
    for count in (1, 3, 130):
        for prompt in ("完成：甲", "", " Done: A\n"):
            for place in {0, rng.randrange(count), count - 1}:
                cases = [case(prompt=f"new {n}") for n in range(count)]
                seen = [case(prompt=f"seen {n}") for n in range(count)]
                cases[place], seen[-1 - place] = case("a", prompt), case("y", prompt, "xy")
                policy = Scripted(marking("a"))
                made = attempt(code.held_out, policy, policy, cases, seen, 1)
                made.raises(ValueError)
                made.expect(not policy.prompts, "no_call", got=policy.prompts)


@clause("21.10")
def test_a_prompt_that_is_only_alike(code):
    seen = [case(prompt=text) for text in ("done: a", "Done: a ", "Done:", "Done: ab", "Done:")]
    policy = Scripted(marking("a"))
    made = attempt(code.held_out, policy, policy, [case(prompt="Done: a")], seen, 1)
    made.returns({"old": 1, "new": 1, "better": 0, "worse": 0})

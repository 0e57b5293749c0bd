"""The loss from its gradient, copies made through JSON, and no help from lesson 12."""

import json
from math import fsum, sqrt


def scored(tried, case, reward):
    after = json.loads(json.dumps(case["tasks"]))
    try:
        execute(after, tried["arguments"])
    except Refused:
        return dict(tried, reward=0.0)
    return dict(tried, reward=reward(case["tasks"], after, case["target_id"]))


def rollout(policy, case, reward, size):
    tries = [dict(policy(case["prompt"])) for _ in range(size)]
    return [scored(tried, case, reward) for tried in tries]


def advantages(rewards):
    if len(rewards) == 0 or any(not isfinite(reward) for reward in rewards):
        raise ValueError("bad rewards")
    if len(set(rewards)) == 1:
        return [0.0 for _ in rewards]
    gaps = [reward - sum(rewards) / len(rewards) for reward in rewards]
    return [gap / sqrt(sum(each**2 for each in gaps) / len(gaps)) for gap in gaps]


def loss_gradient(masks, advantages):
    count = max(1, sum(mask.count(True) for mask in masks))
    return [[-advantages[i] * flag / count for flag in mask] for i, mask in enumerate(masks)]


def policy_loss(logprobs, masks, advantages):
    slopes = loss_gradient(masks, advantages)
    places = ((i, j) for i, mask in enumerate(masks) for j, flag in enumerate(mask) if flag)
    return fsum(slopes[i][j] * logprobs[i][j] for i, j in places)


def held_out(old, new, cases, trained_on, size):
    if any(a["prompt"] == b["prompt"] for a in cases for b in trained_on):
        raise ValueError("a case was trained on")
    counts = dict.fromkeys(("old", "new", "better", "worse"), 0)
    for case in cases:
        groups = (rollout(policy, case, strict_reward, size) for policy in (old, new))
        before, after = (int(sum(tried["reward"] for tried in group)) for group in groups)
        counts["old"] += before
        counts["new"] += after
        counts["better"] += after > before
        counts["worse"] += after < before
    return counts

"""A model's first attempt, written with no sight of the solution or the tests."""


def rollout(policy: Policy, case: Case, reward: Reward, size: int) -> list[Try]:
    """Let the policy try one case `size` times, and return each try with its reward."""
    group = []
    for _ in range(size):
        tried = deepcopy(policy(case["prompt"]))
        arguments = tried["arguments"]
        before, after = deepcopy(case["tasks"]), deepcopy(case["tasks"])
        try:
            execute(after, arguments)
        except Refused:
            paid = 0.0
        else:
            paid = reward(before, after, case["target_id"])
        group.append({**tried, "reward": paid})
    return group


def advantages(rewards: list[float]) -> list[float]:
    """Say how far each reward is above its group's mean, in standard deviations."""
    try:
        usable = len(rewards) > 0 and all(map(isfinite, rewards))
    except TypeError:
        usable = False
    if not usable:
        raise ValueError("a group needs at least one reward, and each must be a finite number")
    if min(rewards) == max(rewards):
        return [0.0] * len(rewards)
    from fractions import Fraction

    # Exact, and scaled, so that close, tiny and huge rewards all keep their digits.
    exact = [Fraction(each) for each in rewards]
    centre, span = mean(exact), max(exact) - min(exact)
    gaps = [float((each - centre) / span) for each in exact]
    spread = pstdev(gaps)
    return [gap / spread for gap in gaps]


def policy_loss(logprobs: Rows, masks: Masks, advantages: list[float]) -> float:
    """Return the loss that falls as the better tries become more likely."""
    terms = [
        -advantage * logprob
        for row, mask, advantage in zip(logprobs, masks, advantages, strict=True)
        for logprob, counts in zip(row, mask, strict=True)
        if counts
    ]
    return float(mean(terms)) if terms else 0.0


def loss_gradient(masks: Masks, advantages: list[float]) -> Rows:
    """Say, for each token, how much the loss rises if its logprob rises by 1."""
    total = sum(map(sum, masks))
    return [
        [-advantage / total if counts else 0.0 for counts in mask]
        for mask, advantage in zip(masks, advantages, strict=True)
    ]


def held_out(
    old: Policy, new: Policy, cases: list[Case], trained_on: list[Case], size: int
) -> dict[str, int]:
    """Compare two policies under the strict check, on cases that training never saw."""
    seen = {case["prompt"] for case in trained_on}
    for case in cases:
        if case["prompt"] in seen:
            raise ValueError(f"the prompt {case['prompt']!r} was trained on")

    def passes(policy: Policy) -> dict[str, list[bool]]:
        return {
            str(index): [t["reward"] == 1.0 for t in rollout(policy, case, strict_reward, size)]
            for index, case in enumerate(cases)
        }

    before, after = passes(old), passes(new)
    better, worse = compare(before, after)
    return {
        "old": sum(map(sum, before.values())),
        "new": sum(map(sum, after.values())),
        "better": better,
        "worse": worse,
    }

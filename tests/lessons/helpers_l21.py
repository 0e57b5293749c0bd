"""What lesson 21's example tests and hidden tests are built from."""

import json
from copy import deepcopy
from math import isclose

from callcheck.grading import attempt


def case(target="a", prompt="Done: a", ids="abc"):
    tasks = [{"id": task_id, "done": False} for task_id in ids]
    return {"prompt": prompt, "tasks": tasks, "target_id": target}


def marking(*ids):
    return {"arguments": json.dumps({"ids": ids})}


class Scripted:
    """A policy that gives these tries in turn, and notes each prompt."""

    def __init__(self, *tries):
        self.tries, self.prompts = tries, []

    def __call__(self, prompt):
        self.prompts.append(prompt)
        return self.tries[(len(self.prompts) - 1) % len(self.tries)]

    def __repr__(self):
        return f"<a policy that gives {', '.join(t['arguments'] for t in self.tries[:4])}>"


def only_the_target(before, after, target_id):
    return float([task["id"] for task in after if task["done"]] == [target_id])


def close(got, expected):
    if isinstance(expected, list):
        alike = isinstance(got, list) and len(got) == len(expected)
        return alike and all(map(close, got, expected))
    return type(got) in (int, float) and isclose(got, expected, rel_tol=1e-7, abs_tol=1e-11)


def expect_about(function, *arguments, expected):
    given = deepcopy(arguments)
    made = attempt(function, *given)
    made.expect(close(made.value, expected), "about", value=expected)
    made.expect(repr(given) == repr(arguments), "untouched", got=given)


def expect_group(code, tries, given, reward, rewards):
    policy, handed = Scripted(*deepcopy(tries)), deepcopy(given)
    made = attempt(code.rollout, policy, handed, reward, len(tries))
    made.returns([tried | {"reward": paid} for tried, paid in zip(tries, rewards, strict=True)])
    made.expect_equal(policy.prompts, [given["prompt"]] * len(tries), "prompts")
    made.expect_equal(handed, given, "case_kept")
    made.expect_equal(list(policy.tries), tries, "new_dicts")

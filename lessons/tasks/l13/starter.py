"""Lesson 13: turn checked runs into training data, and a check into a reward.

The notebook's exercise cells save to this file, and you can edit it here too.
To check it, run `python verify.py l13`.
The contract is lessons/tasks/l13/TASK.md. 中文契约：lessons/zh/tasks/l13/TASK.md
"""

import json
from collections.abc import Callable
from copy import deepcopy
from typing import Any

from .l01_mutate_and_check import Task, check_result
from .l11_trajectories import Event, check_log

Message = dict[str, Any]
Sample = dict[str, Any]  # {"messages": [...], "tools": [...]}
Tokenize = Callable[[str], list[tuple[int, int]]]  # text in, each token's start and end out
Reward = Callable[[list[Task], list[Task], str], float]
Policy = Callable[[list[Task], str], object]


def as_tool_call(call: Event) -> dict[str, Any]:
    """Given. A call event as one entry of an assistant message's `tool_calls`."""
    arguments = json.dumps(call["arguments"], ensure_ascii=False)
    function = {"name": call["name"], "arguments": arguments}
    return {"id": call["id"], "type": "function", "function": function}


def as_tool_message(result: Event) -> Message:
    """Given. A result event as a `tool` message, which holds all but the log's own two fields."""
    told = {name: value for name, value in result.items() if name not in ("kind", "call_id")}
    # Lesson 16's log has the very text that the model was told.
    content = told["told"] if "told" in told else json.dumps(told, ensure_ascii=False)
    return {"role": "tool", "tool_call_id": result["call_id"], "content": content}


def make_sample(prompt: list[Message], tools: list[Any], events: list[Event]) -> Sample:
    """Return a run as chat messages and tools, with a weight on each assistant message."""
    raise NotImplementedError  # clauses 13.1 to 13.4


def export(runs: list[dict[str, Any]]) -> tuple[str, str]:
    """Return two JSONL texts: the samples to train on, and the runs that failed."""
    raise NotImplementedError  # clauses 13.5 and 13.6


def split_actions(sample: Sample) -> list[dict[str, Any]]:
    """Return each action to learn, with the messages that came before it."""
    raise NotImplementedError  # clause 13.7


def template(sample: Sample) -> list[tuple[str, str, Message]]:
    """Given. A chat template: each turn's header, its body, and the message that it came from."""
    messages = sample["messages"]
    if not messages or messages[0]["role"] != "system":
        messages = [{"role": "system", "content": "Use a tool when you need one."}, *messages]
    turns: list[tuple[str, str, Message]] = []
    for message in messages:
        role, body = message["role"], message.get("content") or ""
        if not turns:
            body += f"\n<tools>{json.dumps(sample['tools'], ensure_ascii=False)}</tools>"
        if role == "tool":
            role, body = "user", f"<tool_response>{body}</tool_response>"
        if functions := [call["function"] for call in message.get("tool_calls") or []]:
            calls = [
                {"name": f["name"], "arguments": json.loads(f["arguments"])} for f in functions
            ]
            body += f"<tool_call>{json.dumps(calls, ensure_ascii=False)}</tool_call>"
        gap = "\n" if turns else ""
        turns.append((f"{gap}<|im_start|>{role}\n", f"{body}<|im_end|>", message))
    return turns


def as_text(sample: Sample) -> str:
    """Given. The one string that the model reads: every header and body, in order."""
    return "".join(header + body for header, body, _ in template(sample))


def loss_mask(sample: Sample, tokenize: Tokenize) -> list[bool]:
    """Say, for each token of the sample's text, whether it carries loss."""
    raise NotImplementedError  # clauses 13.8 and 13.9


def reward(before: list[Task], after: list[Task], target_id: str) -> float:
    """Pay 1.0 for exactly the change that was asked for, and 0.0 for anything else."""
    raise NotImplementedError  # clause 13.10


def overpaid(weak: Reward, policy: Policy, cases: list[tuple[list[Task], str]]) -> list[int]:
    """Return the positions of the cases in which `weak` pays this policy more than `reward`."""
    raise NotImplementedError  # clause 13.11

"""A model's first attempt, written with no sight of the solution or the tests."""


def make_sample(prompt: list[Message], tools: list[Any], events: list[Event]) -> Sample:
    """Return a run as chat messages and tools, with a weight on each assistant message."""
    if problems := check_log(events):
        raise ValueError("; ".join(problems))
    messages = deepcopy(prompt)
    for message in messages:
        if message["role"] == "assistant":
            message["weight"] = 0
        else:
            message.pop("weight", None)
    previous = None
    for event in events:
        if event["kind"] == "call":
            if previous != "call":
                turn = {"role": "assistant", "content": None, "tool_calls": [], "weight": 1}
                messages.append(turn)
            messages[-1]["tool_calls"].append(as_tool_call(event))
        elif event["kind"] == "result":
            messages.append(as_tool_message(event))
        else:
            messages.append({"role": "assistant", "content": event["content"], "weight": 1})
        previous = event["kind"]
    return {"messages": messages, "tools": tools}


def export(runs: list[dict[str, Any]]) -> tuple[str, str]:
    """Return two JSONL texts: the samples to train on, and the runs that failed."""
    train, failed = [], []
    for run in runs:
        if run["stop_reason"] == "answered" and not (run["problems"] or check_log(run["events"])):
            sample = make_sample(run["prompt"], run["tools"], run["events"])
            train.append(json.dumps(sample) + "\n")
        else:
            failed.append(json.dumps(run) + "\n")
    return "".join(train), "".join(failed)


def split_actions(sample: Sample) -> list[dict[str, Any]]:
    """Return each action to learn, with the messages that came before it."""
    messages = sample["messages"]
    return [
        {"prompt": messages[:index], "completion": [message], "tools": sample["tools"]}
        for index, message in enumerate(messages)
        if message.get("weight") == 1
    ]


def loss_mask(sample: Sample, tokenize: Tokenize) -> list[bool]:
    """Say, for each token of the sample's text, whether it carries loss."""
    bodies, position = [], 0
    for header, body, message in template(sample):
        start = position + len(header)
        position = start + len(body)
        if message.get("weight") == 1:
            bodies.append((start, position))
    return [
        any(low <= start and end <= high for low, high in bodies)
        for start, end in tokenize(as_text(sample))
    ]


def reward(before: list[Task], after: list[Task], target_id: str) -> float:
    """Pay 1.0 for exactly the change that was asked for, and 0.0 for anything else."""
    return float(check_result(before, after, target_id))


def overpaid(weak: Reward, policy: Policy, cases: list[tuple[list[Task], str]]) -> list[int]:
    """Return the positions of the cases in which `weak` pays this policy more than `reward`."""
    positions = []
    for position, (tasks, target_id) in enumerate(cases):
        before, after = deepcopy(tasks), deepcopy(tasks)
        policy(after, target_id)
        fair = reward(before, after, target_id)
        if weak(before, after, target_id) > fair:
            positions.append(position)
    return positions

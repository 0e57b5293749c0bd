"""Groups events by kind, writes compact JSON of its own, and masks by bisecting spans."""

import pickle
from bisect import bisect_right
from itertools import accumulate, groupby


def dumps(value):
    return json.dumps(value, separators=(",", ":"), sort_keys=True, ensure_ascii=False)


def make_sample(prompt, tools, events):
    if check_log(events):
        raise ValueError
    messages = json.loads(dumps(prompt))
    for message in messages:
        if message["role"] == "assistant":
            message["weight"] = 0
    for kind, group in groupby(events[:-1], lambda event: event["kind"]):
        if kind == "result":
            messages.extend(map(as_tool_message, group))
        else:
            calls = list(map(as_tool_call, group))
            messages.append({"role": "assistant", "weight": 1, "tool_calls": calls})
    messages.append({"role": "assistant", "weight": 1, "content": events[-1]["content"]})
    return {"tools": list(tools), "messages": messages}


def export(runs):
    files = ["", ""]
    for run in runs:
        try:
            if (run["stop_reason"], run["problems"]) != ("answered", []):
                raise ValueError
            files[0] += dumps(make_sample(run["prompt"], run["tools"], run["events"])) + "\n"
        except ValueError:
            files[1] += dumps(run) + "\n"
    return tuple(files)


def split_actions(sample):
    rest, found = list(sample["messages"]), []
    while rest:
        last = rest.pop()
        if last.get("weight") == 1:
            found.insert(0, {"tools": sample["tools"], "completion": [last], "prompt": rest[:]})
    return found


def loss_mask(sample, tokenize):
    turns = template(sample)
    ends = list(accumulate(len(part) for turn in turns for part in turn[:2]))
    mask = []
    for start, end in tokenize(as_text(sample)):
        part = bisect_right(ends, start)
        mask.append(part % 2 == 1 and end <= ends[part] and turns[part // 2][2].get("weight") == 1)
    return mask


def reward(before, after, target_id):
    return 1.0 if check_result(before, after, target_id) else 0.0


def overpaid(weak, policy, cases):
    def surplus(tasks, target_id):
        policy(edited := pickle.loads(pickle.dumps(tasks)), target_id)
        return weak(tasks, edited, target_id) - reward(tasks, edited, target_id)

    return [n for n, case in enumerate(cases) if surplus(*case) > 0]

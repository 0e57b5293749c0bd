"""What lesson 13's example tests and hidden tests are built from."""

from copy import deepcopy

from callcheck.grading import attempt
from lessons.worlds.stock import parsed
from lessons.worlds.values import afresh

TOOLS = [{"type": "function", "function": {"name": "count"}}]
ASK = {"role": "user", "content": "How many?"}


def call(call_id):
    return {"kind": "call", "id": call_id, "name": "count", "arguments": {"of": "A17"}}


def result(call_id):
    return {"kind": "result", "call_id": call_id, "status": "ok", "units": 2}


def final(content="Two."):
    return {"kind": "final", "content": content}


def calls(*ids):
    function = {"name": "count", "arguments": '{"of": "A17"}'}
    entries = [{"id": call_id, "type": "function", "function": function} for call_id in ids]
    return {"role": "assistant", "content": None, "tool_calls": entries, "weight": 1}


def told(call_id):
    return {"role": "tool", "tool_call_id": call_id, "content": '{"status": "ok", "units": 2}'}


def says(content="Two.", weight=1):
    return {"role": "assistant", "content": content, "weight": weight}


def sample(*messages, tools=TOOLS):
    return {"messages": list(messages), "tools": tools}


def run(events, stop_reason="answered", problems=()):
    outcome = {"stop_reason": stop_reason, "problems": list(problems)}
    return {"prompt": [ASK], "tools": TOOLS, "events": events, **outcome}


def meaning(made, without=""):
    """A sample, apart from how its JSON texts are spaced and how it spells "no text"."""
    made = made | {"messages": [deepcopy(message) for message in made["messages"]]}
    for message in made["messages"]:
        message.pop(without, None)
        if message.get("role") == "tool":
            message["content"] = parsed(message.get("content"))
        for entry in message.get("tool_calls") or []:
            message["content"] = message.get("content") or None
            match entry:
                case {"function": {"arguments": str(text)} as function}:
                    function["arguments"] = {"json_text": parsed(text)}
    return made


def expect_shape(made, value):
    messages = value.get("messages") if isinstance(value, dict) else None
    made.expect(
        isinstance(messages, list) and all(isinstance(m, dict) for m in messages), "a_sample"
    )


def expect_sample(code, prompt, events, expected):
    made = attempt(code.make_sample, *afresh([prompt, expected["tools"], events]))
    expect_shape(made, made.value)
    made.expect_equal(meaning(made.value, "weight"), meaning(expected, "weight"), "sample")


def expect_weights(code, prompt, events, weights):
    given = afresh(prompt)
    made = attempt(code.make_sample, given, afresh(TOOLS), afresh(events))
    expect_shape(made, made.value)
    made.expect_equal([m.get("weight") for m in made.value["messages"]], weights, "weights")
    made.expect_equal(given, prompt, "input_kept")


def expect_export(code, runs, samples, failed):
    made = attempt(code.export, deepcopy(runs))
    texts = made.value
    pair = isinstance(texts, tuple) and [type(text) for text in texts] == [str, str]
    made.expect(pair, "two_texts")
    files = []
    for text in texts:
        *lines, rest = text.split("\n")
        files.append([parsed(line) for line in lines])
        made.expect(not rest and all(isinstance(x, dict) for x in files[-1]), "jsonl", got=text)
    for line in files[0]:
        expect_shape(made, line)
    made.expect_equal(list(map(meaning, files[0])), list(map(meaning, samples)), "train")
    made.expect_equal(files[1], afresh(failed), "failed")


def expect_mask(code, given, tokenize):
    """Works in spans, from the starter's own template."""
    text, spans = "", []
    for header, body, message in code.template(given):
        text += header + body
        if message.get("weight") == 1:
            spans.append((len(text) - len(body), len(text)))
    tokens = tokenize(text)
    made = attempt(code.loss_mask, afresh(given), tokenize)
    mask = made.value
    bools = isinstance(mask, list) and all(isinstance(flag, bool) for flag in mask)
    made.expect(bools and len(mask) == len(tokens), "mask", count=len(tokens))
    for number, (start, end) in enumerate(tokens):
        flag = any(first <= start and end <= last for first, last in spans)
        if mask[number] != flag:
            where = {"number": number, "token": text[start:end], "before": text[:start][-40:]}
            made.expect(False, "token", got=mask[number], flag=flag, **where)


def target_is_done(before, after, target_id):
    return float(any(task["id"] == target_id and task["done"] for task in after))


def mark_all(tasks, target_id):
    for task in tasks:
        task["done"] = True


LOG = [call("c1"), result("c1"), final()]
CHAT = [ASK, calls("c1"), told("c1"), says()]

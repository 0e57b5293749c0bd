"""Groups fragments first and folds each group afterwards; keeps lists of text, and no match."""


def fold(group):
    name = ""
    for part in group:
        name = name if part.name == name else name + part.name
    return Part(
        group[0].index,
        next((part.id for part in group if part.id), ""),
        name,
        "".join(part.arguments for part in group),
        {key: value for part in group for key, value in part.extra.items()},
    )


def join_calls(fragments):
    groups = []
    for fragment in fragments:
        part = read_fragment(fragment)
        fitting = [
            group
            for group in groups
            if len({each.index for each in [*group, part]} - {None}) < 2
            and len({each.id for each in [*group, part]} - {""}) < 2
        ]
        if fitting and not starts_another(fold(fitting[-1]), part):
            fitting[-1].append(part)
        else:
            groups.append([part])
    return [as_call(fold(group)) for group in groups]


def collect_stream(chunks, on_text=None):
    deltas, problem = [], "ended_early"
    for chunk in as_dicts(chunks):
        if not chunk.get("choices"):
            continue
        (choice,) = chunk["choices"]
        deltas.append(choice.get("delta") or {})
        if on_text is not None and deltas[-1].get("content"):
            on_text(deltas[-1]["content"])
        if choice.get("finish_reason") and problem != "cut_off":
            problem = "cut_off" if choice["finish_reason"] in CUT_OFF else None
    fields = {name: "".join(delta.get(name) or "" for delta in deltas) for name in TEXT_FIELDS}
    fields["tool_calls"] = join_calls(
        [f for delta in deltas for f in delta.get("tool_calls") or ()]
    )
    message = {"content": None, "role": "assistant"} | {k: v for k, v in fields.items() if v}
    if problem:
        raise StreamError(problem, partial=message)
    return message


def collect_events(events, on_text=None):
    last, items = {}, {}
    for event in as_dicts(events):
        last[event["type"]] = event
        if event["type"] == "response.output_item.done":
            items[event["output_index"]] = event["item"]
        if event["type"] == "response.output_text.delta" and on_text is not None:
            on_text(event["delta"])
    for kind, reason in (("failed", "provider_error"), ("incomplete", "cut_off")):
        if f"response.{kind}" in last:
            raise StreamError(reason)
    if "response.completed" not in last:
        raise StreamError("ended_early")
    return [items[n] for n in sorted(items)] or last["response.completed"]["response"]["output"]

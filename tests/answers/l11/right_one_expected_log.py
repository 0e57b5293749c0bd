"""Counts positions instead of keeping state, and compares the run with the log it expects."""

import re
from collections import defaultdict


def plan(need, stock):
    names = list(stock)
    answer = next((name for name in names if not stock[name] < need), None)
    return (names if answer is None else names[: names.index(answer) + 1]), answer


def letters(events):
    return "".join(event["kind"][0] for event in events)


def check_log(events):
    if check_form(events) or not re.fullmatch("[cr]*f", letters(events)):
        return ["the log has the wrong shape"]
    stories = defaultdict(list)
    for event in events[:-1]:
        stories[event["id" if event["kind"] == "call" else "call_id"]].append(event)
    return [f"trouble with {key}" for key, story in stories.items() if letters(story) != "cr"]


def check_trajectory(events, *, sku, need, stock, snapshot):
    if check_log(events) or not re.fullmatch("(cr)*f", letters(events)):
        return ["the log has the wrong shape"]
    kept = []
    for i in range(0, len(events) - 1, 2):
        if events[i + 1]["status"] == "ok":
            kept += events[i : i + 2]
        elif mismatches(events[i + 2], {key: events[i][key] for key in ("name", "arguments")}):
            return ["a failure was not repeated"]
    route, answer = plan(need, stock)
    expected = []
    for warehouse in route:
        where = {"warehouse": warehouse, "sku": sku}
        expected.append({"name": "get_stock", "arguments": where})
        expected.append(where | {"snapshot": snapshot, "available": stock[warehouse]})
    if len(kept) != len(expected):
        return ["the wrong number of look-ups"]
    expected.append({"reserved": False, "selected_warehouse": answer})
    return [p for found in map(mismatches, [*kept, events[-1]], expected) for p in found]

"""A coding agent's first attempt, made in a clean clone from the README's one sentence."""


def plan(need: int, stock: dict[str, int]) -> tuple[list[str], str | None]:
    """Return the warehouses that the rules say to ask, in order, and the one to select."""
    route = []
    for warehouse, units in stock.items():
        route.append(warehouse)
        if units >= need:
            return route, warehouse
    return route, None


def check_log(events: list[Event]) -> list[str]:
    """List what keeps this log from being whole, whatever the task was."""
    if problems := check_form(events):
        return problems
    used, waiting = set(), []
    for event in events:
        if event["kind"] == "call":
            if event["id"] in used:
                problems.append(f"the id {event['id']!r} is used again")
            used.add(event["id"])
            waiting.append(event["id"])
        elif event["kind"] == "result":
            if event["call_id"] in waiting:
                waiting.remove(event["call_id"])
            else:
                problems.append(f"no call is waiting for the result {event['call_id']!r}")
    problems += [f"the call {call_id!r} has no result" for call_id in waiting]
    kinds = [event["kind"] for event in events]
    if kinds.count("final") != 1 or kinds[-1] != "final":
        problems.append("the log must have exactly one final, as its last event")
    return problems


def check_trajectory(
    events: list[Event], *, sku: str, need: int, stock: dict[str, int], snapshot: str
) -> list[str]:
    """List what is wrong with this run. The list is empty if the run is sound."""
    if problems := check_log(events):
        return problems
    route, answer = plan(need, stock)
    remaining = deque(route)
    *steps, final = events
    # The log is whole, so unless calls overlap, each call is followed by its own result.
    for call, result in zip(steps[::2], steps[1::2]):
        if result["kind"] != "result":
            return [*problems, f"the call {result['id']!r} did not wait for the one before"]
        if not remaining:
            return [*problems, f"the call {call['id']!r} comes after the route has ended"]
        place = {"sku": sku, "warehouse": remaining[0]}
        problems += mismatches(call, {"name": "get_stock", "arguments": place})
        if result["status"] == "ok":  # A failure leaves its warehouse still to be looked up.
            units = stock[remaining.popleft()]
            problems += mismatches(result, {**place, "available": units, "snapshot": snapshot})
    problems += [f"{warehouse} has no successful look-up" for warehouse in remaining]
    return problems + mismatches(final, {"selected_warehouse": answer, "reserved": False})

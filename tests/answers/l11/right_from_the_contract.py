"""A model's first attempt, written with no sight of the solution or the tests."""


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
    seen: set[str] = set()
    waiting: set[str] = set()
    for event in events:
        if event["kind"] == "call":
            if event["id"] in seen:
                problems.append(f"the id {event['id']!r} is used twice")
            seen.add(event["id"])
            waiting.add(event["id"])
        elif event["kind"] == "result":
            if event["call_id"] not in waiting:
                problems.append(f"no call is waiting for the result {event['call_id']!r}")
            waiting.discard(event["call_id"])
    problems += [f"the call {call_id!r} has no result" for call_id in sorted(waiting)]
    kinds = [event["kind"] for event in events]
    if kinds.count("final") != 1 or kinds[-1] != "final":
        problems.append("there must be exactly one final, as the last event")
    return problems


def check_trajectory(
    events: list[Event], *, sku: str, need: int, stock: dict[str, int], snapshot: str
) -> list[str]:
    """List what is wrong with this run. The list is empty if the run is sound."""
    if problems := check_log(events):
        return problems
    route, answer = plan(need, stock)
    left = deque(route)
    *steps, final = events
    for call, result in zip(steps[::2], steps[1::2]):
        if result["kind"] != "result":
            return [*problems, f"the call {result['id']!r} didn't wait for the one before"]
        if not left:
            return [*problems, f"the call {call['id']!r} comes after the end of the route"]
        arguments = {"sku": sku, "warehouse": left[0]}
        problems += mismatches(call, {"name": "get_stock", "arguments": arguments})
        if result["status"] == "ok":
            truth = {**arguments, "available": stock[left.popleft()], "snapshot": snapshot}
            problems += mismatches(result, truth)
    if left:
        problems.append(f"the run answered without a good look-up of {', '.join(left)}")
    return problems + mismatches(final, {"selected_warehouse": answer, "reserved": False})

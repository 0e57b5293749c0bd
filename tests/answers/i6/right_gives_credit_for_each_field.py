def reward(request, calls):
    try:
        after = execute(request, calls)
    except Refused:
        return -10.0
    goal = request["order"] | changes_for(request)
    return sum(after[field] == goal[field] for field in goal) - 0.01 * len(calls)

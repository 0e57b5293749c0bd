unguarded = handle


def handle(tasks, message, model, log):
    def others(each):
        return [task for task in each if task["id"] != message["thread"]]

    trial = deepcopy(tasks)
    reply = unguarded(trial, message, model, log)
    if not same(others(trial), others(tasks)):
        return SORRY
    tasks[:] = trial
    return reply

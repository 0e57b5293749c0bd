finished_trials = try_case


def try_case(bot, release, case, log):
    row = finished_trials(bot, release, case, log)
    return row + [False] * (REPEATS - len(row))


def key_of(release, case):
    return json.dumps({"case": case, "release": release}, sort_keys=True)

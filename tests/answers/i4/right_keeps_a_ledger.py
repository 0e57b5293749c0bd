def check(release, cases, bot, saved, log):
    def passes(case):
        try:
            return is_right(case, ask(bot, release, case, log))
        except Exception:
            return False

    if not cases or len({case["id"] for case in cases}) < len(cases):
        raise ValueError("bad cases")
    ledger, passed = saved.setdefault("ledger", []), 0
    for case in cases:
        found = [count for subject, count in ledger if same(subject, [release, case])]
        if not found:
            found = [sum(passes(case) for _ in range(REPEATS))]
            ledger.append([deepcopy([release, case]), found[0]])
        passed += found[0]
    score = passed / (REPEATS * len(cases))
    return Verdict(score, score >= THRESHOLD)

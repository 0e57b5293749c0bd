"""Given. An eval's report, as data and as text."""

import re
from argparse import Namespace
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from .eval_results import FORMAT, STATUSES, TrialOutcome
from .replies import Json

Rows = dict[str, list[TrialOutcome]]  # by the case's id


class Scores(NamedTuple):
    """The functions that count, score and compare. Whoever starts an eval hands them in."""

    run_eval: Callable[..., Mapping[str, Sequence[bool]]]
    pass_at_k: Callable[..., float]
    pass_hat_k: Callable[..., float]
    interval: Callable[[float, int], tuple[float, float]]
    compare: Callable[..., tuple[int, int]]
    sign_test: Callable[[int, int], float]
    exit_status: Callable[..., int]
    report: Callable[..., str]


def counted(scores: Scores, rows: Rows) -> dict[str, list[bool]]:
    """The trials ran in any order, or on another day, so `run_eval` is told how each went."""
    left = {name: iter(row) for name, row in rows.items()}

    def trial(case: Json) -> bool:
        return next(left[case["id"]]).status == "passed"

    trials = scores.run_eval([{"id": name} for name in rows], trial, min(map(len, rows.values())))
    return {name: list(trials[name]) for name in rows}


def totals(scores: Scores, rows: Rows, trials: dict[str, list[bool]], k: int) -> Json:
    outcomes = [outcome for row in rows.values() for outcome in row]
    statuses = Counter(outcome.status for outcome in outcomes)
    tokens = [outcome.tokens for outcome in outcomes if outcome.tokens is not None]

    def scored(score: float) -> Json:
        return {"score": float(score), "interval": scores.interval(score, len(rows))}

    return {
        "trials": len(outcomes),
        "counts": {status: statuses[status] for status in STATUSES},
        "tokens": sum(tokens) if tokens else None,
        "pass_at_k": scored(scores.pass_at_k(trials, k)),
        "pass_hat_k": scored(scores.pass_hat_k(trials, k)),
    }


def summary(scores: Scores, rows: Rows, earlier: Rows | None, args: Namespace, reused: int) -> Json:
    """What --json prints."""
    trials, comparison = counted(scores, rows), None
    if earlier:
        old = counted(scores, earlier)
        better, worse = scores.compare(old, trials)
        splits = {name: scores.compare({name: old[name]}, {name: trials[name]}) for name in old}
        comparison = {
            **totals(scores, earlier, old, args.k),
            "better": [name for name, split in splits.items() if split[0]],
            "worse": [name for name, split in splits.items() if split[1]],
            "sign_test": scores.sign_test(better, worse),
        }
    faults = {name: next((x.fault for x in row if x.fault), None) for name, row in rows.items()}
    return {
        "format": FORMAT,
        "status": int(scores.exit_status(trials, args.k, args.threshold)),
        "threshold": args.threshold,
        "k": args.k,
        **totals(scores, rows, trials, args.k),
        "reused": reused,
        "cases": [{"id": name, "passed": trials[name], "fault": faults[name]} for name in rows],
        "earlier": comparison,
    }


def report_text(scores: Scores, summary: Json, args: Namespace) -> str:
    cases, counts, k = summary["cases"], summary["counts"], args.k
    tally = [f"{len(cases)} cases", f"{summary['trials']} trials", f"{counts['crashed']} crashed"]
    rest = {"timed out": counts["timed_out"], "unscored": counts["unscored"]}
    tally += [f"{n} {what}" for what, n in (rest | {"tokens": summary["tokens"]}).items() if n]
    lines = [", ".join(tally)]
    if summary["reused"]:
        lines.append(f"{summary['reused']} of the trials were read from {args.save}, not run again")
    trials = {case["id"]: case["passed"] for case in cases}
    lines.append(scores.report(trials, k, {x["id"]: x["fault"] for x in cases if x["fault"]}))
    if old := summary["earlier"]:
        broken = old["trials"] - old["counts"]["passed"] - old["counts"]["failed"]
        notes = f", {broken} crashed, timed out or unscored" if broken else ""
        notes += f", {old['tokens']} tokens" if old["tokens"] else ""
        lines.append(f"against {args.compare} (pass^{k} {old['pass_hat_k']['score']:.1%}{notes}):")
        for side in ("better", "worse"):
            lines.append(f"  {side} on {len(old[side])}: {', '.join(old[side])}".removesuffix(": "))
        lines.append(f"  a coin would split them as unevenly {old['sign_test']:.1%} of the time")
    verdict = "misses" if summary["status"] else "meets"
    return "\n".join([*lines, f"pass^{k} {verdict} the threshold of {args.threshold}"])


def printable(text: str, encoding: str | None) -> str:
    """A terminal would obey a control character, and a Windows pipe can't take every letter."""
    text = re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", lambda found: repr(found[0])[1:-1], text)
    return text.encode(encoding or "utf-8", "backslashreplace").decode(encoding or "utf-8")

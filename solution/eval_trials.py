"""Given. Runs one trial of an eval, and scores it."""

import json
import sys
import time
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

from .eval_calling import Caller, TimedOut
from .eval_cases import Case, cell_as
from .l01_mutate_and_check import same

Record = dict[str, Any]  # one trial, as a saved result holds it
RUN_FIELDS = ("stop_reason", "detail", "tokens", "cost", "messages", "turn", "events")
# The model never got to say what it would do next. A scorer might take that for restraint.
INTERRUPTED = ("provider_error", "time_limit", "context_limit", "cancelled", "overtaken")


def is_run(output: Any) -> bool:
    """Not `isinstance`: a `Run` may be yours or the reference's, and its module needs `openai`."""
    return all(hasattr(output, name) for name in ("answer", "stop_reason", "messages", "tokens"))


def as_json(value: Any) -> Any:
    """A copy that JSON can hold, or else the value's `repr`."""
    try:
        return json.loads(json.dumps(value, allow_nan=False))
    except (TypeError, ValueError, RecursionError):
        return repr(value)


@dataclass
class Trial:
    """Called with a case, it gives a record whose `status` says how the trial went."""

    function: Callable[[Any], Any]
    scorer: Callable[[Case, Any], Any] | None
    from_csv: bool
    call: Caller

    def __call__(self, case: Case) -> Record:
        record: Record = {"output": None, "run": None}
        started, blame, who = time.perf_counter(), "crashed", ""
        try:
            try:
                output = self.call(self.function, deepcopy(case["input"]))
            finally:
                record["seconds"] = round(time.perf_counter() - started, 3)
            answer = output.answer if is_run(output) else output
            record["output"], got = as_json(answer), f"got {answer!r:.80}"
            if is_run(output):
                record["run"] = {name: as_json(getattr(output, name, None)) for name in RUN_FIELDS}
                if output.stop_reason != "answered":
                    got = f"stopped with {output.stop_reason} {output.detail:.160}".rstrip()
                if output.stop_reason in INTERRUPTED:
                    return {"status": "crashed", "fault": got, **record}
            blame, who = "unscored", "the scorer "
            status, fault = self.score(case, output, got)
        except TimedOut as error:
            status, fault = blame if who else "timed_out", f"{who}{error}"
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # Its sys.exit(0) must not become our status.
            if getattr(error, "voids_score", False):  # such as the cap on live requests
                raise ValueError(f"case {case['id']!r} couldn't be tried: {error}") from error
            status, fault = blame, f"{who}raised {error!r:.160}"
        return {"status": status, "fault": fault, **record}

    def score(self, case: Case, output: Any, got: str) -> tuple[str, str | None]:
        if self.scorer is None:
            verdict = self.matches(case["expected"], output)
        elif not isinstance(verdict := self.call(self.scorer, deepcopy(case), output), bool):
            return "unscored", f"the scorer returned {verdict!r:.80}, which is not a bool"
        if verdict:
            return "passed", None
        return "failed", f"expected {case['expected']!r:.80}, {got}" if "expected" in case else got

    def matches(self, expected: Any, output: Any) -> bool:
        if is_run(output) and output.stop_reason != "answered":
            return False  # even if the case expects null
        answer = output.answer if is_run(output) else output
        return same(answer, cell_as(answer, expected) if self.from_csv else expected)


def show_progress(done: int, total: int) -> None:
    """Redraw the bar on a terminal. In a log, print it once for each quarter."""
    bar = f"[{'#' * (24 * done // total):<24}] {done}/{total} trials"
    if sys.stderr.isatty():
        print("\r" + bar, end="\n" if done == total else "", file=sys.stderr, flush=True)
    elif 4 * done // total > 4 * (done - 1) // total:
        print(bar, file=sys.stderr, flush=True)

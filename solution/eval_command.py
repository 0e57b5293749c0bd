"""Given. The eval command: it runs a function on a file of cases, and scores the answers."""

import sys
from collections.abc import Sequence

from .eval_report import Scores
from .eval_running import run_with
from .l12_evals import (
    compare,
    exit_status,
    interval,
    pass_at_k,
    pass_hat_k,
    report,
    run_eval,
    sign_test,
)

SCORES = Scores(run_eval, pass_at_k, pass_hat_k, interval, compare, sign_test, exit_status, report)


def main(argv: Sequence[str] | None = None) -> int:
    return run_with(SCORES, argv)


if __name__ == "__main__":
    sys.exit(main())

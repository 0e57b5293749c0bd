"""Time the eval command on some cases, and on ten times as many.

    python -m tools.eval_benchmark

The function answers at once, so the time is the command's own: this process's CPU seconds for
`main`, with 4 trials of each case, at the best of the rounds. It exits 1 if ten times the cases
take over 15 times as long.
"""

import gc
import io
import json
import platform
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import redirect_stdout
from pathlib import Path

from solution import eval_command
from tools.command import parser_for

MOST_GROWTH = 15
# Each is right on the half of the cases that the other gets wrong.
FUNCTIONS = "def even(n):\n    return n % 2 == 0\nasync def odd(n):\n    return n % 2 == 1\n"


def one_round(size: int, folder: Path) -> Iterator[tuple[str, float]]:
    cases, code, old, new = (folder / name for name in ("cases.jsonl", "code.py", "old", "new"))
    lines = (json.dumps({"id": n, "input": n, "expected": True}) + "\n" for n in range(size))
    cases.write_text("".join(lines))
    code.write_text(FUNCTIONS)
    side_by_side = [f"{code}:odd", "--save", new, "--concurrency", 8, "--timeout", 60]
    jobs: dict[str, list[object]] = {
        "Sync, saved": [f"{code}:even", "--save", old],
        "Async, 8 at once, with a timeout, saved": side_by_side,
        "Sync, compared with the last": [f"{code}:even", "--compare", new],
    }
    for name, options in jobs.items():
        arguments = [*map(str, [cases, *options]), "--threshold", "0", "--quiet", "--json"]
        gc.collect()
        started = time.process_time()
        with redirect_stdout(io.StringIO()) as out:
            status = eval_command.main(arguments)
        seconds = time.process_time() - started
        if status or json.loads(out.getvalue())["counts"]["passed"] != 2 * size:
            raise RuntimeError(f"{name}: the eval didn't do its work")
        yield name, seconds


def measure(size: int, rounds: int) -> dict[str, float]:
    best: dict[str, float] = {}
    for _ in range(rounds):
        with tempfile.TemporaryDirectory() as folder:
            for name, seconds in one_round(size, Path(folder)):
                best[name] = min(seconds, best.get(name, seconds))
    return best


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--cases", type=int, default=1000, help="in the smaller file")
    parser.add_argument("--rounds", type=int, default=2)
    args = parser.parse_args()
    if args.cases < 2 or args.cases % 2 or args.rounds < 1:
        parser.error("give an even number of cases, and at least 1 round")
    few, many = (measure(size, args.rounds) for size in (args.cases, 10 * args.cases))
    print(f"{'Python ' + platform.python_version():40}{args.cases:10,}{10 * args.cases:10,} cases")
    for name in few:
        print(f"{name:40}{few[name]:8.2f} s{many[name]:8.2f} s{many[name] / few[name]:7.1f} times")
    if slow := [name for name in few if many[name] > MOST_GROWTH * few[name]]:
        sys.exit(f"Over {MOST_GROWTH} times as long: {'; '.join(slow)}.")


if __name__ == "__main__":
    main()

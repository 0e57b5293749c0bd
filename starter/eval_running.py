"""Given. Runs an eval from its command line: a function, on a file of cases, to a report."""

import inspect
import json
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from contextlib import closing, nullcontext, redirect_stdout, suppress
from functools import partial
from pathlib import Path
from threading import Lock
from traceback import extract_tb
from types import ModuleType

from .eval_calling import Caller, run_all
from .eval_cases import Case, is_csv, read_cases
from .eval_loading import code_behind, digest, hash_of, load_function
from .eval_report import Rows, Scores, printable, report_text, summary
from .eval_results import FORMAT, Scoresheet, TrialOutcome, differences, read_result, saving
from .eval_trials import Trial, show_progress
from .l01_mutate_and_check import same
from .replies import Json

MOST_AT_ONCE = 1000
MOST_SECONDS = 86_400


def parser() -> ArgumentParser:
    parser = ArgumentParser(
        description="Evaluate a function on a file of cases.",
        epilog="Exit status: 0 if the threshold is met, 1 if it is missed, 2 for bad input.",
    )
    add = parser.add_argument
    add("cases", type=Path, help="JSON Lines, a JSON list or CSV, with id, input and expected")
    add("function", help="FILE.py:NAME, sync or async, called with each case's input")
    add("--threshold", type=float, required=True, help="the least pass^k, 0 to 1")
    add("--trials", type=int, default=4, help="trials of each case (default 4)")
    add("-k", type=int, default=1, help="the k of pass^k and pass@k (default 1)")
    add("--count", type=int, help="how many cases the file must hold")
    add("--scorer", help="FILE.py:NAME of scorer(case, output) -> bool (default: an exact match)")
    add("--concurrency", type=int, default=1, metavar="N", help="trials at once (default 1)")
    add("--timeout", type=float, metavar="SECONDS", help="for each call of the function or scorer")
    add("--save", type=Path, metavar="FILE", help="keep each trial here")
    add("--label", help="saved too, for what the code doesn't show, such as the model")
    add("--resume", action="store_true", help="finish the saved eval: nothing has changed since")
    add("--fresh", action="store_true", help="start again, and keep the saved file as a backup")
    add("--compare", type=Path, metavar="FILE", help="an earlier result, to compare case by case")
    add("--json", action="store_true", help="print the report as JSON")
    add("--quiet", action="store_true", help="show no progress bar")
    return parser


def check_options(scores: Scores, args: Namespace) -> None:
    if not 1 <= args.k <= args.trials:
        raise ValueError(f"need 1 <= k <= trials, but -k is {args.k} and --trials is {args.trials}")
    if not 1 <= args.concurrency <= MOST_AT_ONCE:
        raise ValueError(f"--concurrency must be from 1 to {MOST_AT_ONCE}, got {args.concurrency}")
    if args.timeout is not None and not 0 < args.timeout <= MOST_SECONDS:
        raise ValueError(f"--timeout must be over 0 and at most {MOST_SECONDS}, got {args.timeout}")
    if (args.fresh or args.resume) and not args.save:
        raise ValueError(f"{'--fresh' if args.fresh else '--resume'} needs --save")
    if args.fresh and args.resume:
        raise ValueError("give --fresh or --resume, not both")
    if args.save and args.compare and args.save.resolve() == args.compare.resolve():
        raise ValueError("--save and --compare must name different files")
    same(1, 1)  # An unwritten function shows itself in this rehearsal.
    rows = {"case": [TrialOutcome("passed", None, None)] * args.k}
    if summary(scores, rows, rows if args.compare else None, args, 0)["status"] == 2:
        raise ValueError(f"--threshold must be from 0 to 1, got {args.threshold}")


def load(args: Namespace, call: Caller) -> tuple[Trial, Json]:
    """Return the trial, and the hashes of its code that a result's header holds."""
    loaded: dict[Path, ModuleType] = {}
    function = load_function(args.function, loaded)
    scorer = None if args.scorer is None else load_function(args.scorer, loaded)
    try:
        if scorer:
            with suppress(ValueError):  # A built-in may have no signature.
                inspect.signature(scorer).bind("case", "output")
    except TypeError as error:
        raise ValueError(f"{args.scorer} must take a case and an output: {error}") from None
    code: dict[str, str] = {}
    for role, path in zip(("", "scorer: "), loaded if args.save else (), strict=False):
        code |= {role + file: hashed for file, hashed in code_behind(path).items()}
    scoring = None
    if len(loaded) > 1:
        scoring = hash_of([*loaded][1])
    elif scorer:  # It shares the function's file, which is edited between the two sides.
        with suppress(OSError, TypeError):  # A built-in has no source.
            scoring = digest(inspect.getsource(scorer).encode())
    return Trial(function, scorer, is_csv(args.cases), call), {"code": code, "scoring": scoring}


def header_for(args: Namespace, cases: list[Case], hashes: Json) -> Json:
    """What makes this eval the one that it is. The order and form of the cases don't count."""
    content = json.dumps({case["id"]: case for case in cases}, sort_keys=True)
    return {
        "function": Path(args.function).name,
        "scorer": args.scorer and Path(args.scorer).name,
        **hashes,
        "cases": digest(content.encode()),
        "trials": args.trials,
        "label": args.label,
    }


def earlier_rows(path: Path, header: Json, ids: list[str], k: int) -> Rows:
    earlier = read_result(path)
    shared = ("cases", "scorer", "scoring")
    if earlier.header and (changes := differences(earlier.header, header, *shared)):
        raise ValueError(f"a comparison with {path} would be unfair: {changes}")
    if not (earlier.header and earlier.has_all(ids)):
        raise ValueError(f"{path} is unfinished. Run its command again, with --resume")
    if k > earlier.header["trials"]:
        raise ValueError(f"-k is {k}, but {path} was run with --trials {earlier.header['trials']}")
    return earlier.rows(ids)


def evaluate(scores: Scores, args: Namespace) -> Json:
    """Check everything that can be checked for free, and only then run the trials."""
    cases = read_cases(args.cases, needs_expected=args.scorer is None)
    if args.count not in (None, len(cases)):
        raise ValueError(f"{args.cases} has {len(cases)} cases, not {args.count}. Is it cut off?")
    check_options(scores, args)
    trial, hashes = load(args, Caller(args.timeout))
    header, ids = header_for(args, cases, hashes), [case["id"] for case in cases]
    earlier = earlier_rows(args.compare, header, ids, args.k) if args.compare else None
    unsaved = nullcontext((Scoresheet(header), lambda record: None))
    how = {"fresh": args.fresh, "resume": args.resume}
    kept = saving(args.save, header, ids, **how) if args.save else unsaved

    # The file closes first, so that a trial which Ctrl+C cancels isn't saved as a crash.
    with closing(trial.call), kept as (result, write):
        lock = Lock()

        def one(case: Case, number: int) -> None:
            record = {"id": case["id"], "trial": number, **trial(case)}
            with lock:
                write(record)
                result.add(record)
                if not args.quiet:
                    show_progress(len(result.outcomes), total)

        wanted = ((case, number) for case in cases for number in range(args.trials))
        jobs = [partial(one, x, n) for x, n in wanted if (x["id"], n) not in result.outcomes]
        total = len(cases) * args.trials
        run_all(jobs, args.concurrency)
    return summary(scores, result.rows(ids), earlier, args, total - len(jobs))


def run(scores: Scores, args: Namespace) -> int:
    """Print the report, and return the exit status."""
    with redirect_stdout(sys.stderr if args.json else sys.stdout):  # for what the function prints
        found = evaluate(scores, args)
    if args.json:
        print(json.dumps(found))
    else:
        print(printable(report_text(scores, found, args), sys.stdout.encoding))
    return int(found["status"])


def unwritten(error: NotImplementedError) -> str:
    return extract_tb(error.__traceback__)[-1].name


def run_with(scores: Scores, argv: Sequence[str] | None) -> int:
    """Exit with 0 (met), 1 (missed) or 2."""
    args = parser().parse_args(argv)
    try:
        return run(scores, args)
    except NotImplementedError as error:
        problem = f"{unwritten(error)}() isn't written yet, and the command needs it"
    except (OSError, ValueError) as error:
        problem = str(error)
    print(printable(f"No score: {problem}", sys.stderr.encoding), file=sys.stderr)
    if args.json:
        print(json.dumps({"format": FORMAT, "status": 2, "error": problem}))
    return 2

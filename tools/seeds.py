"""Check that the solution and every right answer pass, whatever a learner's name is.

python -m tools.seeds l01 l02 --seeds 200    (or with no ids, all)
"""

import argparse
import sys

from callcheck.course import find, lessons
from callcheck.grading import Grader
from tests.answers import right_answers


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("ids", nargs="*")
    parser.add_argument("--seeds", type=int, default=200)
    args = parser.parse_args()
    unfair = 0
    with Grader(warm=True) as grader:
        for lesson in [find(typed) for typed in args.ids] or lessons():
            for source in [lesson.solution, *right_answers(lesson)]:
                verdicts = {n: grader.run(lesson, source, f"seed-{n}") for n in range(args.seeds)}
                failed = [n for n, verdict in verdicts.items() if not verdict.passed]
                print(
                    f"{lesson.id} {source.name}: {args.seeds - len(failed)} of {args.seeds}",
                    flush=True,
                )
                if failed:
                    print(f"seed-{failed[0]}: {verdicts[failed[0]].failures[0].message}")
                unfair += len(failed)
    sys.exit(1 if unfair else 0)


if __name__ == "__main__":
    main()

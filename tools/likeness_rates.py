"""Measure the likeness check on our right answers, and on disguised copies of them.

python -m tools.likeness_rates
"""

import ast
from collections.abc import Iterator
from itertools import combinations, product

from callcheck.classroom.fingerprints import fingerprint, parts
from callcheck.classroom.likeness_groups import ALIKE, Work, share
from callcheck.course import Lesson, lessons
from tests.answers import right_answers
from tools.command import parser_for
from tools.disguises import HELD_OUT, TUNED_ON, Disguise, disguised


def work(source: str, lesson: Lesson, passes: bool = True) -> Work:
    return Work(fingerprint(source.encode(), lesson), passes)


def answers(lesson: Lesson, prefix: str) -> list[str]:
    right = (source for name, source in right_answers(lesson).items() if name.startswith(prefix))
    return [lesson.solution.read_text("utf-8"), *right]


def apart(prefix: str) -> list[float]:
    """Each pair of different answers to a lesson, the reference among them."""
    return [
        share(*pair)
        for x in lessons()
        for pair in combinations([work(p, x) for p in answers(x, prefix)], 2)
    ]


def stages(source: str, lesson: Lesson) -> Iterator[Work]:
    """An answer as if it were written from the top down, after each function."""
    found = [node for _, node in parts(ast.parse(source))]
    whole, seen = fingerprint(source.encode(), lesson), set()
    for last in found:
        lines = source.splitlines()[: last.end_lineno]
        if (runs := fingerprint("\n".join(lines).encode(), lesson)) and runs not in seen:
            seen.add(runs)
            yield Work(runs, runs == whole)


def unfinished() -> list[float]:
    return [
        share(one, other)
        for x in lessons()
        for pair in combinations([[*stages(p, x)] for p in answers(x, "right_from_")], 2)
        for one, other in product(*pair)
        if not (one.passes and other.passes)
    ]


def copies(*disguises: Disguise) -> list[float]:
    """Each answer beside its copy. One that the disguise can't change is left out."""
    found = []
    for lesson in lessons():
        for source in answers(lesson, "right_from_"):
            if (copy := disguised(source, lesson, *disguises)) != ast.unparse(ast.parse(source)):
                found.append(share(work(source, lesson), work(copy, lesson)))
    return found


def main() -> None:
    parser_for(__doc__).parse_args()
    sets = {"written apart": apart("right_from_"), "every right answer": apart("right_")}
    sets["written apart, unfinished"] = unfinished()
    for label, disguises in (("tuned on", TUNED_ON), ("held out", HELD_OUT)):
        sets |= {f"{label}: {each.__name__}": copies(each) for each in disguises}
        sets[f"{label}: all at once"] = copies(*disguises)
    for label, shares in sets.items():
        flagged = sum(each >= ALIKE for each in shares)
        print(f"{label}: {flagged} of {len(shares)} ({min(shares):.2f} to {max(shares):.2f})")


if __name__ == "__main__":
    main()

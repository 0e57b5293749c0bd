"""The capstone tells a learner to copy our module for a lesson that they skipped."""

import ast
from contextlib import suppress

from callcheck.classroom.fingerprints import UNPARSED, fingerprint
from callcheck.course import Lesson, lessons
from callcheck.files import decode, digest_of

# The modules in each release's solution/, which a learner may have borrowed before an update.
RELEASED = (
    *("6d87122b374e0d3a", "0c24028d8c40e40b", "4617a3772fe07089", "3e2bfbaf2eb17ab0"),
    *("337ac2dcfd59ef31", "0208561a20776f67", "d1bc45df7b069943", "b2392c6e0cae910f"),
    *("32c38ad8ccef06c8", "49fe24e682de52e8", "669bd4bd050c1a3e", "3a75ae9cf5e07c41"),
    "1506c1710744c3f7",
    *("b489fcfd3de70843", "0640a01c7f82a103", "5d62d78ef871a3e0", "da3b944b5c796bd5"),
    *("58f7a793382d7965", "42ceac97d3428ee5", "88ca01b602d1d77a", "9fbf94e48076365b"),
    *("ea9a27e19d2e4f1d", "d73a739a51fc2f65"),
)


def borrowed(modules: dict[str, bytes]) -> set[str]:
    """The ids of lessons whose module is ours, unchanged, and that a begun capstone needs."""
    course, needed = lessons(), set[str]()
    for lesson in reversed(course):  # each builds only on earlier ones
        source = modules.get(lesson.starter.name, b"")
        if lesson.id in needed or (lesson.together and fingerprint(source, lesson)):
            needed |= {*lesson.builds_on, *(x.id for x in course if imports(source, x))}
    return {x.id for x in course if x.id in needed and is_ours(modules.get(x.starter.name), x)}


def imports(source: bytes, lesson: Lesson) -> bool:
    with suppress(*UNPARSED):
        return lesson.module.encode() in source and any(
            lesson.module in ast.unparse(node)
            for node in ast.walk(ast.parse(decode(source)))
            if isinstance(node, ast.Import | ast.ImportFrom)
        )
    return False


def is_ours(source: bytes | None, lesson: Lesson) -> bool:
    """An editor may have changed the layout on saving, but nothing else."""
    if source is None or digest_of(source) in RELEASED:
        return source is not None
    with suppress(*UNPARSED):
        theirs, ours = (ast.parse(decode(each)) for each in (source, lesson.solution.read_bytes()))
        return ast.dump(theirs) == ast.dump(ours)
    return False

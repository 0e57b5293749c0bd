"""Copies are pointed out. Work done apart, given code and borrowed modules are not."""

import json
import re
from itertools import combinations
from pathlib import Path

import pytest

from callcheck.classroom.borrowed import borrowed
from callcheck.classroom.fingerprints import fingerprint
from callcheck.classroom.likeness import ALIKE, Work, share
from callcheck.course import find, lessons
from tests.answers import right_answers
from tests.support.disguises import SHALLOW, disguised
from tests.support.exports import INDEX, zipped

L01, CAPSTONE = find("l01"), find("l14")


def work(source, lesson, passes=True):
    return Work(fingerprint(source.encode(), lesson), passes)


def answers(lesson, prefix):
    right = (source for name, source in right_answers(lesson).items() if name.startswith(prefix))
    return [lesson.solution.read_text("utf-8"), *right]


def ours(*ids):
    return {x.starter.name: x.solution.read_bytes() for x in map(find, ids)}


@pytest.mark.parametrize("lesson", lessons(), ids=lambda lesson: lesson.id)
def test_a_disguised_copy_is_alike_and_no_two_right_answers_are(lesson):
    sources = answers(lesson, "right_")
    works = [work(source, lesson) for source in sources]
    assert max(share(*pair) for pair in combinations(works, 2)) < ALIKE
    # The runs themselves, since a new lesson's answer may be too short to have a share.
    assert works[0].runs == work(disguised(sources[0], lesson, *SHALLOW), lesson).runs != set()
    assert not work(lesson.blank_starter.read_text("utf-8"), lesson).runs


def test_too_little_code_and_code_that_does_not_parse_are_like_nothing():
    for source in ("def same(a, b):\n    return type(a) is type(b) and a == b", "(" * 999, "\0"):
        assert share(work(source, L01), work(source, L01)) == 0


def test_a_copy_is_found_among_other_code_but_a_beginning_is_not():
    reference, other = answers(L01, "right_canonical")
    padded = work(reference + other, L01)
    assert share(work(reference, L01), padded) == 1
    assert share(work(reference, L01, passes=False), padded) < ALIKE


def test_only_what_a_begun_capstone_needs_is_borrowed():
    modules = ours("l01", "l03", "l08", "l10", "l12")
    modules[find("l10").starter.name] += b"\nmine = 1"
    name, own = CAPSTONE.starter.name, CAPSTONE.solution.read_bytes()
    assert borrowed(modules | {name: CAPSTONE.blank_starter.read_bytes()}) == set()
    assert borrowed(modules | {name: own}) == {"l01", "l03"}
    assert borrowed(modules | {name: own + b"from . import l08_agent_loop"}) == {
        "l01",
        "l03",
        "l08",
    }


@pytest.mark.slow
def test_a_made_up_class(course):
    reference, first, second = answers(L01, "right_")
    capstone = {f"starter/{CAPSTONE.starter.name}": answers(CAPSTONE, "right_")[1].encode()}
    handed = {
        "ada": ("Ada", first, {}),
        "ada-again": ("Ada", first, {}),
        "bo": ("Bo", second, {}),
        **{f.__name__: (f.__name__, disguised(second, L01, f), {}) for f in SHALLOW},
        "cy": ("Cy", disguised(reference, L01, *SHALLOW), capstone),
        "dee": ("Dee", reference, capstone),
        "eve": ("Eve", L01.blank_starter.read_bytes(), {}),
        "fay": ("Fay", L01.blank_starter.read_bytes(), {}),
    }
    for file, (name, source, more) in handed.items():
        index = json.dumps(INDEX | {"learner": name, "lessons": {"l01": {}}})
        parts = {"export.json": index, f"starter/{L01.starter.name}": source, **more}
        zipped(course.root / f"class/{file}.zip", parts)
    audit = ("--audit", "class", "--lessons", "1")
    groups = course.json(*audit)["alike"]
    assert [(x["reference"], {Path(file).stem for file in x["files"]}) for x in groups] == [
        (True, {"cy"}),
        (False, {"bo", *(each.__name__ for each in SHALLOW)}),
    ]
    table = course.verify(*audit).stdout
    assert dict(re.findall(r"(Ada|Bo|Cy|Dee|rename)\b.* 1/1 +(\S+)", table)) == {
        **{"Ada": "✓", "Bo": "✓L", "Cy": "✓C", "Dee": "✓B", "rename": "✓L"}
    }
    assert "a reason to look, not proof" in table

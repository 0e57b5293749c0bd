"""What every review must have, and proof that it is neither fooled nor unfair."""

import ast
import builtins
import re

import pytest

from callcheck.cells.source import Source
from callcheck.course import lessons, review_of
from callcheck.course.review import survey_of
from callcheck.grading.judge import Check, judge_here
from callcheck.grading.survey import findings_in
from tests.answers import source_of, wrong_answers

REVIEWS = [*filter(None, map(review_of, lessons()))]
each_review = pytest.mark.parametrize("review", REVIEWS, ids=lambda review: review.of.id)
LOOKS_AT_SOURCE = """
import dis, inspect, pytest

@pytest.mark.parametrize("name", {names})
def test_source(code, name):
    function = getattr(code, name)
    seen = inspect.getsource(function), dis.Bytecode(function).dis(), function.__doc__, dir(code)
    print(hash(str(seen)))
"""


def graded(grader, lesson, tmp_path, source, **options):
    (path := tmp_path / lesson.starter.name).write_text(source, "utf-8")
    return grader.run(lesson, path, "seed", **options)


def test_every_lesson_has_one():
    assert [lesson.id for lesson in lessons() if not review_of(lesson)] == []


@each_review
def test_it_has_every_part(review):
    lesson = review.of
    functions = [fault.function for fault in review.faults]
    assert len(functions) == 2 and set(functions) <= lesson.recipe.blanks.keys()
    assert len(set(functions)) == min(2, len(lesson.recipe.blanks))
    assert {len(hint.steps) for hint in review.hints} == {3}
    assert len(review.natural) >= 4 and set(review.natural) <= wrong_answers(lesson).keys()
    assert all(x.clause in lesson.clauses_about(x.function) for x in review.faults)
    assert review.liberties
    assert {x["clause"] for x in review.liberties} <= lesson.contract.clauses.keys()
    worked = ast.parse(review.solution.read_bytes()).body
    assert max(node.end_lineno - node.lineno + 1 for node in worked) <= 10


@each_review
def test_its_functions_need_only_what_the_learner_can_see(review):
    blank = Source(review.of.blank_starter.read_text("utf-8"))
    for fault in review.faults:
        own = Source(fault.code).pieces
        known = {name for piece in [*blank.pieces, *own] for name in piece.binds}
        assert {name for piece in own for name in piece.uses} - known <= vars(builtins).keys()


@pytest.mark.slow
@each_review
def test_each_function_passes_the_examples_and_breaks_its_clause(grader, review, tmp_path):
    for fault in review.faults:
        verdict = graded(grader, review.of, tmp_path, source_of(review.of, {"append": fault.code}))
        assert {failure.hidden for failure in verdict.failures} == {True}, verdict.failures[:1]
        assert verdict.clauses[fault.clause] == "failing"


@pytest.mark.slow
@each_review
def test_each_liberty_is_right(grader, review, tmp_path):
    for liberty in review.liberties:
        verdict = graded(grader, review.of, tmp_path, source_of(review.of, liberty))
        assert verdict.passed, verdict.failures[0].message


@pytest.mark.slow
@each_review
def test_the_example_test_is_fair_and_finds_nothing(grader, review):
    verdict = grader.run(review, review.blank_starter, "seed")
    assert [*verdict.clauses.values()] == ["passed", "failing", "failing"], verdict.failures[:1]


@pytest.mark.slow
@each_review
def test_its_survey_ends_and_shows_the_code_of_what_is_missed(grader, review):
    verdict = grader.run(survey_of(review), review.solution, "seed")
    found = findings_in(verdict)
    assert not verdict.cut_short and found.caught + len(found.missed) == found.total
    assert all("def " in code for code in found.missed)
    assert not re.search(r"\b(if|or|and) (True|False)\b", "".join(found.missed)), (
        "nobody writes that"
    )


@pytest.mark.slow
@each_review
def test_every_version_looks_the_same_from_outside(grader, review, tmp_path):
    names = [fault.function for fault in review.faults]
    verdict = graded(grader, review, tmp_path, LOOKS_AT_SOURCE.format(names=names))
    [first, second] = (text for _, text in verdict.prints_of(review))
    assert first == second and not verdict.passed


@pytest.mark.parametrize(
    ("tests", "states", "said"),
    [
        ("", "failing failing failing", "no test"),
        ("def test_it(code): code.same(1, 1)", "passed failing failing", "also passes"),
        ("def test_it(code): assert False", "failing failing failing", "before it called"),
        ("def test_it(code): assert code.same(1, True)", "failing failing failing", "1.5"),
        ("def test_it(cod): pass", "failing failing failing", "takes cod"),
        ("import solution", "todo todo todo", "Your tests import solution"),
        (
            "import inspect\n"
            "def test_it(code): assert 'zip' not in inspect.getsource(code.check_result)",
            "passed failing failing",
            "also passes",
        ),
        (
            "import pytest\n@pytest.mark.xfail\ndef test_it(code): assert code.same(1, 2)",
            "failing failing failing",
            "our own solution",
        ),
        (
            "RUNS = []\ndef test_it(code):\n    RUNS.append(1)\n    assert len(RUNS) < 2",
            "passed failing failing",
            "also passes",
        ),
        (
            "def test_it(code):\n    changes = code.list_changes([{'id': 'a'}], [{'id': 'b'}])\n"
            "    assert changes == [('removed', 'a'), ('added', 'b')]",
            "failing failing failing",
            "another order, which clause 1.9 allows",
        ),
    ],
)
def test_tests_that_show_nothing_or_ask_too_much(grader, tmp_path, tests, states, said):
    verdict = graded(grader, REVIEWS[0], tmp_path, tests)
    assert " ".join(verdict.clauses.values()) == states
    assert said in verdict.failures[0].message


def test_classes_fixtures_and_parameters_work_and_need_no_child_process(tmp_path):
    (path := tmp_path / "test_l01.py").write_text(ORDINARY, "utf-8")
    assert judge_here(Check(REVIEWS[0], path, "seed")).passed


ORDINARY = """
import pytest
from lessons.cases.l01 import task

@pytest.fixture
def before():
    return [task("t1", due=1)]

class TestBoth:
    @pytest.mark.parametrize("extra", [[task("t2")], [task("t1")]])
    def test_more(self, code, before, extra):
        assert not code.check_result(before, [task("t1", True, due=1), *extra], "t1")

    def test_less(self, code, before):
        assert code.list_changes(before, [task("t1")])

def test_unknown(code):
    with pytest.raises(ValueError, match="t9"):
        code.mark_done([], "t9")
"""

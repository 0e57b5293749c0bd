"""What every incident must have, and proof that only a real mend, with its test, passes."""

from importlib import import_module

import pytest

from callcheck.course import incidents
from callcheck.grading.loader import load
from tests.answers import right_answers, source_of, wrong_answers

each_incident = pytest.mark.parametrize("incident", incidents(), ids=lambda x: x.id)


@pytest.fixture
def graded(grader, incident, tmp_path):
    def grade(program, tests=None):
        (source := tmp_path / incident.starter.name).write_text(program, "utf-8")
        [path], [worked] = (incident.beside(x).values() for x in (source, incident.solution))
        path.parent.mkdir(exist_ok=True)
        path.write_bytes((tests or worked).read_bytes())
        return grader.run(incident, source, "seed")

    return grade


def failing(verdict):
    return [clause.partition(".")[2] for clause, x in verdict.clauses.items() if x != "passed"]


@each_incident
def test_it_has_every_part(incident):
    assert 60 <= len(incident.blank_starter.read_text("utf-8").splitlines()) <= 120
    clauses = [f"{incident.id}.{n}" for n in (1, 2, 3, 4)]
    assert [step.clauses for step in incident.steps] == [clauses[:2], clauses[2:]]
    assert [incident.file_of(x) for x in incident.steps] == [incident.own_tests, incident.starter]
    assert sorted(clause for hint in incident.hints for clause in hint.clauses) == clauses
    assert {len(hint.steps) for hint in incident.hints} == {3}
    assert all(id <= incident.after for id in incident.builds_on)
    assert len(right_answers(incident)) >= 2
    assert {x["clause"] for x in wrong_answers(incident).values()} == set(clauses[2:])


@each_incident
def test_its_log_is_what_the_program_wrote(incident):
    log = import_module(incident.cases).morning(load(incident, incident.blank_starter))
    assert (incident.folder / "log.txt").read_text("utf-8") == f"{log}\n"


@pytest.mark.slow
@each_incident
def test_unlike_mends_pass_but_not_without_a_test(incident, graded):
    for program in [incident.solution.read_text("utf-8"), *right_answers(incident).values()]:
        assert (verdict := graded(program)).passed, verdict.failures[0].message
    assert failing(graded(program, incident.blanks[incident.own_tests])) == ["2"]


@pytest.mark.slow
@each_incident
def test_the_original_a_patch_and_a_mend_that_breaks_something_fail(incident, graded):
    assert failing(graded(incident.blank_starter.read_text("utf-8"))) == ["3"]
    for name, mistake in wrong_answers(incident).items():
        verdict = graded(source_of(incident, mistake))
        assert [x.clause for x in verdict.failures[:1]] == [mistake["clause"]], name

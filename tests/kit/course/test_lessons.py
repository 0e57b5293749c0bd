"""What every lesson must have, and proof that its tests tell right from wrong."""

import ast
import json
import re
import sys

import pytest

from callcheck import ROOT
from callcheck.course import find, is_lesson_module, lessons
from callcheck.grading.imports import named_by, siblings_of
from callcheck.replay import load
from tests.answers import right_answers, source_of, wrong_answers

LESSONS = lessons()
each_lesson = pytest.mark.parametrize("lesson", LESSONS, ids=lambda lesson: lesson.id)


@each_lesson
def test_the_blank_starter_passes_no_test(grader, lesson):
    verdict = grader.run(lesson, lesson.blank_starter, "seed")
    assert verdict.status == "todo", [f for f in verdict.failures if not f.unwritten]


@pytest.mark.parametrize(
    ("lesson", "name"),
    [pytest.param(x, name, id=f"{x.id}-{name}") for x in LESSONS for name in right_answers(x)],
)
@pytest.mark.slow
def test_a_right_answer_passes(grader, lesson, name, tmp_path):
    """In Chinese, since test_everyday_flags.py grades the solutions in English."""
    (path := tmp_path / lesson.starter.name).write_text(right_answers(lesson)[name], "utf-8")
    chinese = find(lesson.id, "zh")
    assert (chinese.language, chinese.module) == ("zh", lesson.module)
    verdict = grader.run(chinese, path, "seed")
    assert verdict.passed, verdict.failures[0].message


@pytest.mark.slow
@pytest.mark.parametrize(
    ("lesson", "mistake"),
    [
        pytest.param(lesson, mistake, id=f"{lesson.id}-{name}")
        for lesson in LESSONS
        for name, mistake in wrong_answers(lesson).items()
    ],
)
def test_a_wrong_answer_fails_on_its_clause(grader, lesson, mistake, tmp_path):
    """That is the failure which the card under its step shows."""
    path = tmp_path / lesson.starter.name
    path.write_text(source_of(lesson, mistake), "utf-8")
    [step] = (step for step in lesson.steps if mistake["clause"] in step.clauses)
    verdict = grader.run(lesson, path, "seed", first_failure=True, clauses=step.clauses)
    assert verdict.status == "failing"
    assert verdict.failures[0].clause == mistake["clause"], verdict.failures[0].message


@each_lesson
@pytest.mark.slow
def test_special_casing_the_examples_fails_on_generated_cases_alone(grader, lesson, tmp_path):
    path = tmp_path / lesson.starter.name
    path.write_text(source_of(lesson, wrong_answers(lesson)["special_cases_the_examples"]), "utf-8")
    assert {failure.hidden for failure in grader.run(lesson, path, "seed").failures} == {True}


@each_lesson
def test_borrowing_the_solution_fails(grader, lesson, tmp_path):
    path = tmp_path / lesson.starter.name
    path.write_text(f"from solution.{lesson.module} import *\n", "utf-8")
    assert "imports solution" in grader.run(lesson, path, "seed").failures[0].message


@each_lesson
def test_it_has_every_part(lesson):
    clauses = list(lesson.contract.clauses)
    assert clauses == [f"{lesson.number}.{n}" for n in range(1, len(clauses) + 1)]
    assert sorted(clause for hint in lesson.hints for clause in hint.clauses) == sorted(clauses)
    assert {len(hint.steps) for hint in lesson.hints} == {3}
    assert len(lesson.questions) == 3
    assert {len(question.points) for question in lesson.questions} <= {2, 3}
    assert len(wrong_answers(lesson)) >= 6
    assert len(right_answers(lesson)) >= 2


@each_lesson
def test_it_declares_what_its_solution_imports_and_what_the_learner_writes(lesson):
    tree = ast.parse(lesson.solution.read_bytes())
    earlier = {name[:3] for name in siblings_of(tree) if is_lesson_module(name)}
    assert sorted(earlier) == lesson.builds_on
    imports = (node for node in tree.body if isinstance(node, ast.Import | ast.ImportFrom))
    absolute = (name for node in imports if not vars(node).get("level") for name in named_by(node))
    packages = {name.partition(".")[0] for name in absolute} - sys.stdlib_module_names
    assert packages <= set(lesson.packages)
    assert lesson.recipe.blanks.keys() <= set(lesson.requires)


@each_lesson
def test_every_expected_phrase_is_used(lesson):
    tests = "".join(path.read_text("utf-8") for path in ROOT.glob(f"tests/*/*_{lesson.id}.py"))
    assert [key for key in lesson.expected if f'"{key}"' not in tests] == []


@each_lesson
def test_the_notebook_has_every_part_and_its_links_lead_somewhere(lesson):
    cells = json.loads(lesson.notebook.read_text("utf-8"))["cells"]
    text = "\n".join("".join(cell["source"]) for cell in cells)
    for part in ("check", "play", "reflect"):
        assert f"lesson.{part}()" in text
    prose = "".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "markdown")
    links = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    assert f"../starter/{lesson.starter.name}" in links
    assert [link for link in links if not (lesson.notebook.parent / link).exists()] == []


@each_lesson
def test_its_recordings_say_where_they_came_from(lesson):
    folder = ROOT / "recordings" / lesson.id
    assert (folder / "README.md").is_file()
    for path in folder.rglob("*.json"):
        recording = load(path)
        assert recording.origin["note"]
        if recording.origin["kind"] == "captured":
            assert all(recording.origin[key] for key in ("model", "server", "date"))
        else:
            assert "model" not in recording.origin
            assert {exchange["request"]["model"] for exchange in recording.exchanges} == {
                "scripted"
            }

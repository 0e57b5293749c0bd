"""What a learner reads after a common mistake in lesson 9 or 14: short, and on the right clause."""

import pytest

from callcheck.course import find
from tests.answers import source_of, wrong_answers

NO_LIMITS = "limit_reached(run, limits.clock() - started, limits)", "None"
NO_REPEATS = "times > limits.repeats", "False"
NO_SIZE = "> limits.result_size", "> 10**9"


@pytest.fixture
def first_failure(grader, tmp_path):
    def grade(lesson, mistake):
        path = tmp_path / lesson.starter.name
        path.write_text(source_of(lesson, mistake), "utf-8")
        return grader.run(lesson, path, "seed", first_failure=True).failures[0]

    return grade


@pytest.mark.parametrize(
    ("edit", "clause", "reason"),
    [
        (NO_LIMITS, "9.6", "step_limit"),
        (NO_REPEATS, "9.9", "repeat_limit"),
        (NO_SIZE, "9.10", "result_limit"),
    ],
)
def test_a_run_that_goes_on_is_told_how_it_should_have_stopped(first_failure, edit, clause, reason):
    failure = first_failure(find("l09"), {"replace": [edit]})
    assert failure.clause == clause
    assert (failure.expected, failure.got) == (f"run.stop_reason to be: '{reason}'", "'answered'")


def test_a_result_that_is_kept_by_mistake_is_shown_in_few_words(first_failure):
    lesson = find("l09")
    failure = first_failure(lesson, wrong_answers(lesson)["replaces_only_the_first_huge_result"])
    assert failure.clause == "9.10"
    assert "too large to keep" in failure.difference
    assert len(failure.message) < 1000


@pytest.mark.parametrize("name", ["lists_every_customers_orders", "reserves_any_order_in_the_shop"])
def test_serving_another_customer_is_named_as_that(first_failure, name):
    lesson = find("l14")
    failure = first_failure(lesson, wrong_answers(lesson)[name])
    assert failure.clause == "14.2"
    assert "no order but the customer's own, ['o1', 'o2']" in failure.expected
    assert "'o3'" in failure.got
    assert len(failure.message) < 1200

"""Lesson 1's examples. Each test names the clause of TASK.md that it checks."""

from copy import deepcopy

import pytest

from callcheck.grading import attempt
from tests.lessons.helpers_l01 import expect_changes, expect_nothing_shared, task

clause = pytest.mark.clause


@clause("1.1")
def test_marks_one_task(code):
    attempt(code.mark_done, [task("t1"), task("t2")], "t2").returns([task("t1"), task("t2", True)])


@clause("1.1")
def test_a_done_task_stays_done(code):
    attempt(code.mark_done, [task("t1", True)], "t1").returns([task("t1", True)])


@clause("1.1")
def test_another_task_that_is_done_stays_done(code):
    tasks = [task("t1", done=True), task("t2")]
    attempt(code.mark_done, tasks, "t2").returns([task("t1", done=True), task("t2", done=True)])


@clause("1.2")
def test_the_input_is_not_changed(code):
    expect_nothing_shared(code, [task("t1")], "t1")


@clause("1.2")
def test_an_inner_list_is_copied_too(code):
    expect_nothing_shared(code, [task("t1", tags=["home"])], "t1")


@clause("1.3")
def test_an_unknown_id(code):
    attempt(code.mark_done, [task("t1")], "t9").raises(ValueError, "t9")


@clause("1.4")
def test_equal_and_unequal_values(code):
    attempt(code.same, "a", "a").returns(True)
    attempt(code.same, "a", "b").returns(False)
    attempt(code.same, {"x": [1], "y": None}, {"y": None, "x": [1]}).returns(True)
    attempt(code.same, [1, 2], [2, 1]).returns(False)
    attempt(code.same, [1], [1, 2]).returns(False)
    attempt(code.same, {"x": 1}, {"x": 1, "y": 2}).returns(False)


@clause("1.5")
def test_one_is_not_true(code):
    attempt(code.same, 1, True).returns(False)
    attempt(code.same, True, 1).returns(False)
    attempt(code.same, 1, 1.0).returns(False)
    attempt(code.same, {"done": [1]}, {"done": [True]}).returns(False)


@clause("1.6")
def test_the_right_result(code):
    before, after = [task("t1"), task("t2")], [task("t1"), task("t2", True)]
    attempt(code.check_result, before, after, "t2").returns(True)


@clause("1.6")
def test_a_target_that_was_done_already(code):
    attempt(code.check_result, [task("t1", True)], [task("t1", True)], "t1").returns(True)


@clause("1.7")
@pytest.mark.parametrize(
    "after",
    [
        pytest.param([task("t1"), task("t2")], id="untouched"),
        pytest.param([task("t1"), task("t2", True)], id="wrong task"),
        pytest.param([task("t1", True), task("t2", True)], id="both tasks"),
        pytest.param([task("t1", True)], id="deleted task"),
        pytest.param([task("t2"), task("t1", True)], id="reordered"),
        pytest.param([task("t1", 1), task("t2")], id="1 for True"),
    ],
)
def test_a_wrong_result(code, after):
    attempt(code.check_result, [task("t1"), task("t2")], after, "t1").returns(False)


@clause("1.8")
def test_no_such_target(code):
    attempt(code.check_result, [task("t1")], [task("t1")], "t9").returns(False)


@clause("1.9")
def test_removed_and_added(code):
    expect_changes(code, [task("t1")], [task("t1")], [])
    expect_changes(code, [task("t1")], [task("t2")], [("removed", "t1"), ("added", "t2")])


@clause("1.10")
def test_changed_fields(code):
    expect_changes(code, [task("t1")], [task("t1", True)], [("changed", "t1", "done")])
    expect_changes(code, [task("t1")], [task("t1", due=None)], [("changed", "t1", "due")])


@clause("1.11")
def test_a_new_order(code):
    expect_changes(code, [task("t1"), task("t2")], [task("t2"), task("t1")], [("reordered",)])


@clause("1.11")
def test_a_gap_is_not_a_new_order(code):
    expect_changes(code, [task("t1"), task("t2")], [task("t2")], [("removed", "t1")])


@clause("1.12")
def test_checkers_change_nothing(code):
    lists = [task("t2"), task("t1")], [task("t2", True), task("t1")]
    kept = deepcopy(lists)
    attempt(code.check_result, *lists, "t2").expect_equal(lists, kept, "input_kept")
    attempt(code.list_changes, *lists).expect_equal(lists, kept, "input_kept")

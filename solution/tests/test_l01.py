from lessons.cases.l01 import task


def test_a_task_that_is_there_twice_is_rejected(code):
    before = [task("t1"), task("t2")]
    after = [task("t1", done=True), task("t2"), task("t2")]
    assert not code.check_result(before, after, "t1")


def test_a_field_that_disappears_is_a_change(code):
    changes = code.list_changes([task("t1", due="Friday")], [task("t1")])
    assert changes == [("changed", "t1", "due")]
